// What tuned keeps for each runtime: its selectors, and the classes that a change may have to look at.
#pragma once

#include "selector_table.h"

enum {
    CLASSES_PER_BATCH = 62
};

// Batches are linked, newest first, so that the list grows without copying or spare room.
struct class_batch {
    struct class_batch *older;
    size_t count;
    db_class *classes[CLASSES_PER_BATCH];
};

struct tuned_context {
    struct class_batch *caching_classes; // every class that has ever had a cache
    size_t caching_class_count;
    struct selector_table selectors;
};

DB_INLINE struct tuned_context *context_of(db_runtime *runtime)
{
    return db_context(runtime);
}

DB_INLINE struct selector_table *selectors_of(db_runtime *runtime)
{
    return &context_of(runtime)->selectors;
}

DB_INLINE bool list_caching_class(db_class *cls)
{
    struct tuned_context *context = context_of(cls->runtime);
    struct class_batch *batch = context->caching_classes;
    if (!batch || batch->count == CLASSES_PER_BATCH) {
        if (!(batch = db_shared_allocate(cls->runtime, sizeof *batch)))
            return false;
        batch->older = context->caching_classes;
        context->caching_classes = batch;
    }
    batch->classes[batch->count++] = cls;
    context->caching_class_count++;
    return true;
}

static void release_caching_classes(db_runtime *runtime)
{
    for (struct class_batch *batch = context_of(runtime)->caching_classes, *older; batch; batch = older) {
        older = batch->older;
        db_shared_retire(runtime, batch, sizeof *batch);
    }
}

DB_INLINE const char *selector_name(db_runtime *runtime, db_selector selector)
{
    return name_of_number(selectors_of(runtime), number_of(selector));
}

static db_selector find_selector(db_runtime *runtime, const char *name)
{
    uint64_t hash = db_seeded_name_hash(name, db_hash_seed(runtime));
    uint32_t number = find_number(selectors_of(runtime), selectors_of(runtime)->segment_count, name, hash);
    return number ? make_selector(number, fingerprint_of_hash(hash)) : 0;
}
