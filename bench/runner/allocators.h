// The allocators that a worker can run under.
#pragma once

#include "harness/suite.h"
#include "runner/worker_process.h"

// Every string in an allocator lasts as long as the process.
struct allocator {
    const char *name;
    const char *preload;       // NULL for the system's
    const char *older_preload; // tried next, if the library's file name differs between systems
    const char *package;       // Debian's, if it is a known one
    const char *version;       // once a worker has loaded it
    const char *hash;          // likewise
};

// Ends with a null name.
extern const struct allocator known_allocators[];

// Takes the name of a known allocator, or the path of a library.
bool allocator_find(const char *typed, struct allocator *allocator, GError **error);

// Has a worker confirm that the allocator loads and serves malloc, and sets its version and `preload`.
bool allocator_probe(struct allocator *allocator, struct worker_limits limits, GError **error);
