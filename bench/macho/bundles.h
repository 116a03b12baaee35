// Finds the binaries in .app, .framework, .bundle, .xcarchive and .xcframework folders.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Something in a folder that is, or should have been, code.
struct left_out {
    char *path;
    const char *reason;
};

struct found_files {
    GPtrArray *binaries;       // paths; there is at least one, and none appears twice
    GPtrArray *property_lists; // paths
    GArray *left_out;          // of struct left_out; with `binaries`, it covers every Mach-O file
};

// Finds the files among `paths`, which ends with NULL, and for each folder its executable and the frameworks,
// libraries and plug-in bundles that it embeds. `architecture` may be NULL. Clear `found` even on failure.
bool find_binaries(char *const *paths, const char *architecture, struct found_files *found, GError **error);
void found_files_clear(struct found_files *found);

void leave_out(struct found_files *found, const char *path, const char *reason);

// Whether a path is a regular file that starts like a Mach-O one. A pipe is not opened.
bool is_macho_file(const char *path);

// "Build/Mail.app/" gives "Mail".
char *name_without_extension(const char *path);
