// Plug-ins: a user's strategy, as one C file or a shared library.
#pragma once

#include <dispatchbench/types.h>
#include <glib.h>

// The absolute path of the plug-in's library, which lasts until this process exits. A path that ends in ".c"
// is compiled with the flags of the built-in strategies, and the compiler's messages go to standard error.
// Runs no plug-in code.
const char *plugin_build(const char *path, GError **error);

// Loads a library into this process for good, and checks its version and entry points.
const db_strategy *plugin_open(const char *library, GError **error);

// Both of the above.
const db_strategy *plugin_load(const char *path, GError **error);
