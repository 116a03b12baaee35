// Plug-ins: a user's strategy, as one C file or a shared library.
#pragma once

#include "support/files.h"

#include <dispatchbench/types.h>

static inline bool plugin_is_source(const char *path)
{
    return g_str_has_suffix(path, ".c");
}

// The absolute path of the plug-in's library. A source file is compiled with the flags of the built-in
// strategies and the macros of `build`, which may be NULL, and the compiler's messages go to standard error.
// Equal libraries get equal paths. Runs no plug-in code.
const char *plugin_build(const char *path, json_t *build, GError **error);

// Loads a library into this process for good, and checks its version and entry points.
const db_strategy *plugin_open(const char *library, GError **error);

// Both of the above.
const db_strategy *plugin_load(const char *path, json_t *build, GError **error);
