// Puts a report's files into its folder. A list kept there, with each file's checksum, tells a later report
// which files are ours and unchanged: only those are ever removed.
#pragma once

#include <glib.h>
#include <stdbool.h>

struct output {
    const char *name; // relative to the folder
    const char *contents;
    size_t size;
};

// `edition` stands for what was reported. Files of the same edition stay, so that formats can be added one at
// a time.
bool folder_update(const char *folder, const GPtrArray *outputs, const char *edition, GError **error);
