// Finds the known name that a mistyped one most likely meant, and a free name for one that is taken.
#pragma once

#include <glib.h>
#include <stdbool.h>

struct suggestion {
    const char *typed;
    const char *nearest; // NULL until a candidate has been offered
    size_t distance;
};

// Keeps `candidate` if it is nearer than the best so far, by edit distance with case ignored.
void suggestion_offer(struct suggestion *suggestion, const char *candidate);

// Sets *error for a `kind` of name that is none of `known`, which is an array of strings, and returns false.
bool unknown_name(GError **error, const char *kind, const char *typed, const GPtrArray *known);

// The same for the first unknown name in a list, which ends with NULL or is NULL.
bool names_are_known(const char *const *typed, const char *kind, GPtrArray *known, GError **error);

// `name`, or else the first of "name-2", "name-3", ... that is not among `taken`. It is interned, and UTF-8.
const char *distinct_name(const char *name, GPtrArray *taken);
