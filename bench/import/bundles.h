// Finds the binaries in .app, .framework and .bundle folders.
#pragma once

#include <glib.h>

// The files among `paths`, which ends with NULL, and for each folder its executable and the frameworks,
// libraries and plug-in bundles that it embeds. There is at least one, and none appears twice.
GPtrArray *find_binaries(char *const *paths, GError **error);

// "Build/Mail.app/" gives "Mail".
char *name_without_extension(const char *path);
