// Where the measured code came from: hashes of its files, and commits.
#pragma once

#include <glib.h>

// The SHA-256 of a file, or of the loaded library that holds an address. NULL if it cannot be read.
char *file_hash(const char *path);
char *library_hash(const void *address);

// The commit of the first plug-in that git tracks, or else the one that this program was built from, with
// "-dirty" after it if files had changed. NULL if there is neither. The list ends with NULL, or is NULL.
char *measured_commit(const char *const *plugins);

// What a program prints, without the space around it. NULL if it is missing or fails.
char *program_output(const char *const *arguments);
