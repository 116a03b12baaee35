// Temporary files and folders, which are removed when the program exits or a signal such as Ctrl-C ends it.
// Call these on the main thread.
#pragma once

#include <glib.h>

// Makes dispatchbench-PURPOSE-XXXXXX under TMPDIR, for files but not for other folders.
const char *temporary_folder(const char *purpose, GError **error);

// As g_mkstemp_full, for writing. Renaming the file keeps it.
int temporary_file(char *template, int mode);

// Removes either kind early. It leaves errno alone.
void temporary_remove(const char *path);
