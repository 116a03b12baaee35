// objc4's namedSelectors: a set of names in which the first address seen for a name stands for it.
// Ready for use when zeroed, given its kind.
#pragma once

#include "traits.h"

struct db_name_set {
    const char **slots;
    size_t count, capacity;
    enum db_name_table kind;
};

bool db_name_set_reserve(db_heap *heap, struct db_name_set *set, size_t count);
const char *db_name_set_find(const struct db_name_set *set, const char *name);

// Replaces each of `count` addresses of names, `stride` bytes apart, by the one that stands for it.
bool db_name_set_unique(db_heap *heap, struct db_name_set *set, void *addresses, size_t count, size_t stride);

void db_name_set_release(db_heap *heap, struct db_name_set *set);
