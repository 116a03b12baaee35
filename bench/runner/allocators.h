// What can be named on the command line: suites, allocators and entrants.
#pragma once

#include "harness/suite.h"
#include "runner/worker_process.h"

// Ends with NULL.
extern const struct suite *const suites[];

const struct suite *suite_named(const char *name, GError **error);

// Sets *error for a `kind` of name that is none of `known`, which is an array of strings.
bool unknown_name(GError **error, const char *kind, const char *typed, const GPtrArray *known);

// `name`, or else the first of "name-2", "name-3", ... that is not among `taken`. It is interned, and UTF-8.
const char *distinct_name(const char *name, GPtrArray *taken);

// Every string in an allocator or an entrant lasts as long as the process.
struct allocator {
    const char *name;
    const char *preload;       // NULL for the system's
    const char *older_preload; // tried next, if the library's file name differs between systems
    const char *package;       // Debian's, if it is a known one
    const char *version;       // once a worker has loaded it
};

// Ends with a null name.
extern const struct allocator known_allocators[];

// Takes the name of a known allocator, or the path of a library.
bool allocator_find(const char *typed, struct allocator *allocator, GError **error);

// Has a worker confirm that the allocator loads and serves malloc, and sets its version and `preload`.
bool allocator_probe(struct allocator *allocator, struct worker_limits limits, GError **error);

// An array of struct entrant: the library's strategies, the two limits and GCC's runtime.
GPtrArray *built_in_entrants(void);

const char *entrant_kind_name(enum entrant_kind kind);

// Has a worker load a real runtime or a plug-in, and returns its reply.
json_t *entrant_probe(const struct entrant *entrant, struct worker_limits limits, GError **error);

#define GCC_RUNTIME_PACKAGE "libobjc4"
