// The workload file: what its reader and writer share.
#pragma once

#include "workload/workload.h"

#define WORKLOAD_FORMAT "dispatchbench-workload"
enum {
    // A file that uses nothing of version 2 is written as version 1, which every release reads.
    WORKLOAD_VERSION = 2
};

// In the order of enum member_kind.
#define MEMBER_KEYS "instance_methods", "class_methods", "protocols", "properties", "class_properties"

// Reads a workload's JSON. `path` names it in errors, and names a workload that has no name.
struct workload *workload_parse(const char *text, size_t size, const char *path, GError **error);

// A trace's sends are stored as base64 of one Zstandard frame of LEB128 numbers, each below `limit`.
typedef void text_writer(void *destination, const char *text, size_t size);
void sends_encode(const uint32_t *sends, size_t count, text_writer *write, void *destination);
bool sends_decode(struct workload *workload, const char *text, size_t count, uint32_t limit, GError **error);
