// What tuned keeps for each runtime: its selectors, and the classes that a change may have to look at.
#pragma once

#include "selector_table.h"

#ifdef WITHOUT
#include "../objc4_cache.h"
#endif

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
#ifdef WITHOUT
    struct model_context model; // first, where objc4's cache looks for it
#endif
    struct class_batch *caching_classes; // every class that has a cache, and some that had one
    size_t caching_class_count;
    struct selector_table selectors;
};

// What tuned keeps in a realized class's spare bits.
struct __attribute__((may_alias)) class_notes {
    uint8_t size_bits;        // the logarithm of the size at which its next cache starts
    uint8_t idle_changes : 7; // wide changes since its cache last gained an entry
    bool is_listed : 1;       // among the caching classes
    uint16_t scan_cost;       // of the long scans of its index so far
};
_Static_assert(sizeof(struct class_notes) == sizeof(uint32_t), "the notes must fill the spare bits");

DB_INLINE struct class_notes *notes_of(const db_class *cls)
{
    return (struct class_notes *)&cls->state->strategy_bits;
}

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
    notes_of(cls)->is_listed = true;
    return true;
}

// The newest class takes its place, so a walk from the newest to the oldest may carry on.
static void unlist_caching_class(db_runtime *runtime, db_class **place)
{
    struct tuned_context *context = context_of(runtime);
    struct class_batch *newest = context->caching_classes;
    notes_of(*place)->is_listed = false;
    *place = newest->classes[--newest->count];
    context->caching_class_count--;
    if (!newest->count) {
        context->caching_classes = newest->older;
        db_shared_retire(runtime, newest, sizeof *newest);
    }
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
