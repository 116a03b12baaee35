// Whole-file input and output. Every error names the file.
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

// Reads a plain or gzip file of at most `limit` bytes once unpacked.
GBytes *file_read(const char *path, size_t limit, GError **error);

// Parses a plain or gzip JSON file, which may start with a byte order mark. Duplicate keys are an error.
json_t *file_read_json(const char *path, size_t limit, GError **error);

// Replaces the file atomically: after a failure, such as a full disk, the old contents are intact.
bool file_write(const char *path, const void *contents, size_t size, GError **error);

// Creates a folder and its parents.
bool folder_create(const char *path, GError **error);

// The path of a file that ships with the program, such as "workloads/textedit.json.gz".
char *bundled_path(const char *relative_path);
