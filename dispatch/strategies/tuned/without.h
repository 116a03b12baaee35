// tuned with parts left out, to show what each buys. Build tuned.c as a plug-in with WITHOUT defined as one
// of the words below. That part and all before it are then replaced by objc4's way of doing the same job.
//
// The order is forced. Only tuned's cache can drop single entries, objc4's cache needs the word of the class
// that holds the index, and tuned's cache needs the slots that its own selectors carry.
#pragma once

enum part {
    PART_nothing,
    PART_invalidation,  // a change empties the caches of all subclasses
    PART_index,         // lists are uniqued and sorted in place, and searched by halves
    PART_cache,         // objc4-951's
    PART_selector_table // a selector is the address of its name
};

#define PART(word) PART_##word
#define LAST_LEFT_OUT(word) PART(word)
#define HAS(word) (PART(word) > LAST_LEFT_OUT(WITHOUT))

DB_INLINE bool buckets(const db_class *cls, db_selector selector, db_imp *imp, size_t *probes)
{
    return probe_cache(&variant_951, cls, selector, imp, probes);
}
DB_DEFINE_ENTRY_POINTS(buckets)

static void fill_bucket(db_class *cls, db_selector selector, db_imp imp)
{
    fill_cache(&variant_951, cls, selector, imp);
}

static void erase_buckets(db_class *cls)
{
    erase_cache(&variant_951, cls);
}

static void release_buckets(db_class *cls)
{
    release_cache(&variant_951, cls);
}

static void flush_affected(db_runtime *runtime, const struct db_change *change)
{
    if (HAS(index) && change->kind == DB_LISTS_ATTACHED)
        extend_index(change->cls, change->list_count);
    db_visit_affected(runtime, change, HAS(cache) ? flush_cache : erase_buckets);
}

// Uniques the names in tuned's own table, a batch at a time.
static bool sort_by_names(db_runtime *runtime, db_method_list *list)
{
    for (size_t done = 0; done < list->count; done += REGISTRATION_BATCH) {
        db_selector batch[REGISTRATION_BATCH];
        size_t count = smaller_of(list->count - done, REGISTRATION_BATCH);
        for (size_t index = 0; index < count; index++)
            batch[index] = (db_selector)list->methods[done + index].name;
        if (!register_references(runtime, batch, count, list->count - done))
            return false;
        for (size_t index = 0; index < count; index++)
            list->methods[done + index].name = selector_name(runtime, batch[index]);
    }
    return db_sort_list(runtime, list);
}

DB_INLINE db_method *search_sorted_lists(db_class *cls, db_selector selector)
{
    db_selector name = HAS(selector_table) ? (db_selector)selector_name(cls->runtime, selector) : selector;
    return db_search_lists(cls, name, db_search_sorted_list);
}

static db_imp search_sorted_chain(db_class *cls, db_selector selector)
{
    return db_search_chain(cls, selector, HAS(cache) ? probe_quickly : buckets, search_sorted_lists);
}

static void release_parts(db_runtime *runtime)
{
    release_empty_tables(&variant_951, runtime);
    release(runtime);
}

DB_STRATEGY(tuned) = {
    .version = DB_STRATEGY_VERSION,
    .name = "tuned-parts",
    .summary = "tuned, with objc4's in place of its parts up to the one that WITHOUT names",
    .policy = DB_POLICY_HEADROOM,
    .context_bytes = sizeof(struct tuned_context),
    .release = release_parts,

    .invalidate = HAS(invalidation) ? invalidate : flush_affected,

    .prepare_list = HAS(index) ? NULL : (HAS(selector_table) ? sort_by_names : db_unique_and_sort_list),
    .prelink_class = HAS(index) ? prelink_index : NULL,
    .search_class = HAS(index) ? search_class : search_sorted_lists,
    .search_chain = HAS(index) ? search_chain : search_sorted_chain,

    .empty_cache = {(uintptr_t)shared_empty_table},
    .compute_empty_cache = HAS(cache) ? compute_empty_cache : NULL,
    .lookup = HAS(cache) ? lookup : buckets_lookup,
    .send = HAS(cache) ? send : buckets_send,
    .cached = HAS(cache) ? cached : buckets_cached,
    .fill = HAS(cache) ? fill : fill_bucket,
    .release_class = HAS(cache) ? release_class : release_buckets,

    .selectors = HAS(selector_table) ? &numbered_selectors : NULL,
};
