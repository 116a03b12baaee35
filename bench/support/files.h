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

// Whether both names lead to one existing file or folder, however they are spelled or linked.
bool file_is_same(const char *path, const char *other);

// Refuses, as bad input, an output that is one of `inputs` or cannot be written. The list ends with NULL, and
// may hold names that are not files. Call it before the work that makes the contents.
bool file_check_output(const char *path, const char *const *inputs, GError **error);

// Writes through symbolic links, devices and FIFOs. A regular file keeps its mode and owner, and is replaced
// atomically: after a failure, such as a full disk, the old contents are intact. Call it on the main thread.
bool file_write(const char *path, const void *contents, size_t size, GError **error);

// Creates a folder and its parents.
bool folder_create(const char *path, GError **error);

// The path of a file that ships with the program, such as "workloads/textedit.json.gz".
char *bundled_path(const char *relative_path);
