// What tuned does about a change: it removes the answers that the change names, and keeps the rest.
#pragma once

#include "cache.h"
#include "method_index.h"

enum {
    MOST_STALE_ANSWERS = 64, // past this, flushing is cheaper than probing for each
    WIDE_CHANGE_ANSWERS = 8, // from here, probing a cache costs about as much as refilling an entry of it
    MOST_IDLE_CHANGES = 4,
    TREE_STEP_COST = 16 // a step in the class tree waits for memory; steps along an array overlap
};

// Entries for `selector` in the caches of `top` and its descendants; if `imp` is set, only those that hold
// it.
struct stale_answer {
    db_class *top;
    db_selector selector;
    db_imp imp;
};

// The name's selector if any cache has ever held it, else 0.
static db_selector once_cached_selector(db_runtime *runtime, const char *name)
{
    db_selector selector = find_selector(runtime, name);
    return selector && *mark_of_number(selectors_of(runtime), number_of(selector)) & WAS_CACHED ? selector
                                                                                                : 0;
}

static bool descends_from(const db_class *cls, const db_class *top)
{
    while (cls && cls != top)
        cls = cls->superclass;
    return cls != NULL;
}

// A cache that gains nothing while wide changes go by is probably out of use. It is flushed, so that a run of
// them costs in proportion to the caches in use.
DB_INLINE void remove_from(db_class *cls, const struct stale_answer *stale, size_t count, bool known_below)
{
    const struct cuckoo cache = cache_of(cls);
    if (count >= WIDE_CHANGE_ANSWERS && (!cache.mask || ++notes_of(cls)->idle_changes > MOST_IDLE_CHANGES)) {
        flush_cache(cls);
        return;
    }
    for (const struct stale_answer *answer = stale; answer < stale + count; answer++) {
        uintptr_t found = read_slots(cache, answer->selector);
        if (DB_UNLIKELY(found < IMP_LIMIT) && (!answer->imp || (db_imp)found == answer->imp) &&
            (known_below || descends_from(cls, answer->top)))
            remove_entry(cls, answer->selector);
    }
}

// Gives up, with false, once it would have been quicker to look at every cache.
static bool remove_from_subtree(db_runtime *runtime, const struct stale_answer *stale, size_t count)
{
    size_t steps = context_of(runtime)->caching_class_count / TREE_STEP_COST + TREE_STEP_COST;
    db_class *cls = stale->top;
    for (; cls && steps--; cls = db_next_class(cls, stale->top)) {
        DB_OBSERVE(runtime, DB_EVENT_CLASS_VISITED, .cls = cls);
        remove_from(cls, stale, count, true);
    }
    return !cls;
}

static void remove_from_every_cache(db_runtime *runtime, const struct stale_answer *stale, size_t count)
{
    for (struct class_batch *batch = context_of(runtime)->caching_classes, *older; batch; batch = older) {
        older = batch->older;
        for (size_t index = batch->count; index--;) {
            db_class *cls = batch->classes[index];
            __builtin_prefetch((older ? older : batch)->classes[index]->cache); // an older batch is full
            DB_OBSERVE(runtime, DB_EVENT_CLASS_VISITED, .cls = cls);
            if (cache_of(cls).mask)
                remove_from(cls, stale, count, false);
            else
                unlist_caching_class(runtime, &batch->classes[index]);
        }
    }
}

static void remove_stale(db_runtime *runtime, const struct stale_answer *stale, size_t count)
{
    while (count) {
        size_t together = stale[0].top == stale[count - 1].top ? count : 1;
        if (!remove_from_subtree(runtime, stale, together)) {
            remove_from_every_cache(runtime, stale, count);
            return;
        }
        stale += together;
        count -= together;
    }
}

// Returns how many it found, stopping at one more than MOST_STALE_ANSWERS.
static size_t find_stale(db_runtime *runtime, const struct db_change *change, struct stale_answer *stale)
{
    size_t count = 0;
    for (size_t index = 0; index < change->method_count; index++) {
        const struct db_changed_method *changed = &change->methods[index];
        stale[count] = (struct stale_answer){
            changed->owner, once_cached_selector(runtime, changed->method->name), changed->old_imp};
        count += stale[count].selector != 0;
    }
    for (size_t item = 0; item < change->list_count; item++) {
        const db_method_list *list = db_class_lists(change->cls, DB_METHODS).items[item];
        for (uint32_t entry = 0; entry < list->count && count <= MOST_STALE_ANSWERS; entry++) {
            stale[count] = (struct stale_answer){
                change->cls, once_cached_selector(runtime, list->methods[entry].name), NULL};
            count += stale[count].selector != 0;
        }
    }
    return count;
}

static void invalidate(db_runtime *runtime, const struct db_change *change)
{
    if (change->kind == DB_LISTS_ATTACHED)
        extend_index(change->cls, change->list_count);
    struct stale_answer stale[MOST_STALE_ANSWERS + 1];
    size_t count = find_stale(runtime, change, stale);
    if (change->kind == DB_SUPERCLASS_CHANGED || change->kind == DB_FLUSH_REQUESTED ||
        count > MOST_STALE_ANSWERS)
        db_visit_affected(runtime, change, flush_cache);
    else
        remove_stale(runtime, stale, count);
}
