// What tuned keeps for each runtime.
#pragma once

#include "selector_table.h"

struct class_array {
    db_class **items;
    size_t count, capacity;
};

struct tuned_context {
    struct selector_table selectors;
    struct class_array caching_classes; // every class that has ever had a cache
};

DB_INLINE struct selector_table *selectors_of(db_runtime *runtime)
{
    return &((struct tuned_context *)db_context(runtime))->selectors;
}

DB_INLINE struct class_array *caching_classes(db_runtime *runtime)
{
    return &((struct tuned_context *)db_context(runtime))->caching_classes;
}

static void release_caching_classes(db_runtime *runtime)
{
    const struct class_array *classes = caching_classes(runtime);
    db_shared_retire(runtime, classes->items, classes->capacity * sizeof *classes->items);
}

DB_INLINE bool reserve_caching_class(db_runtime *runtime)
{
    struct class_array *classes = caching_classes(runtime);
    if (classes->count < classes->capacity)
        return true;
    size_t capacity = classes->count + classes->count / 2 + 4;
    db_class **items = db_shared_allocate(runtime, capacity * sizeof *items);
    if (!items)
        return false;
    if (classes->count) {
        memcpy(items, classes->items, classes->count * sizeof *items);
        release_caching_classes(runtime);
    }
    *classes = (struct class_array){items, classes->count, capacity};
    return true;
}

DB_INLINE const char *selector_name(db_runtime *runtime, db_selector selector)
{
    return name_of_number(selectors_of(runtime), number_of(selector));
}

static db_selector find_selector(db_runtime *runtime, const char *name)
{
    uint64_t hash = db_name_hash(name);
    uint32_t number = find_number(selectors_of(runtime), selectors_of(runtime)->segment_count, name, hash);
    return number ? make_selector(number, fingerprint_of_hash(hash)) : 0;
}
