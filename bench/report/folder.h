// The one way in which a folder is written. A list kept there, with each file's checksum, tells which files
// are ours and unedited. Only those are ever replaced, moved or removed.
#pragma once

#include "support/files.h"

#define FOLDER_RESULTS "results.json"

struct folder {
    char *path;
    int lock;    // the open folder, held against other processes
    bool is_new; // made by folder_open
};

struct folder_file {
    const char *name; // relative to the folder
    const char *contents;
    size_t size;
};

// Creates the folder if need be, and keeps other commands out of it. Hold it while calling the functions
// below.
struct folder *folder_open(const char *path, GError **error);

// Removes a new folder that is still empty.
void folder_close(struct folder *folder);
typedef struct folder Folder;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Folder, folder_close)

// Refuses if one of `names` cannot be written or is the user's file, or if one of those or of our files is
// among `inputs`. Both lists end with NULL.
bool folder_check(const char *folder, const char *const *names, const char *const *inputs, GError **error);

// Writes all the files, or none if one would replace the user's. `edition` stands for what a report shows:
// files of other editions are removed, and those of the same one stay, so that formats can be added one at a
// time. With NULL nothing is removed.
bool folder_update(const char *folder, const GPtrArray *files, const char *edition, GError **error);

// The same for files that are no part of a report. They have a list of their own, so both can share a folder.
struct folder_kind {
    const char *list_name;
    const char *pattern; // a regular expression for every name that may be ours
};
bool folder_update_kind(const struct folder_kind *kind, const char *folder, const GPtrArray *files,
                        const char *edition, GError **error);

// Moves our files to a new subfolder, and sets *earlier to its path if there were any. The results also stay
// where they are until they are replaced.
bool folder_set_aside(const char *folder, char **earlier, GError **error);

// Creates the first of "STEM", "STEM-2", ... that does not exist, and returns its path.
char *folder_create_numbered(const char *stem, GError **error);
