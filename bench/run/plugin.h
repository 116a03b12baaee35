// Plug-ins: a user's strategy, as one C file or a shared library.
#pragma once

#include <dispatchbench/types.h>
#include <glib.h>

// The absolute path of the plug-in's library. A path that ends in ".c" is first compiled into `folder`, with
// the flags of the built-in strategies; the compiler's messages go to standard error. Runs no plug-in code.
char *plugin_build(const char *path, const char *folder, GError **error);

// Builds the plug-in if need be, loads it into this process for good, and checks its version and entry
// points.
const db_strategy *plugin_load(const char *path, GError **error);
