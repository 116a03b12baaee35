// tuned: our design, built to win on time and on bytes.
//
// It does nothing for a name until it must. A selector costs about six bytes until it is sent, lists are
// never uniqued, sorted or written, and a change removes only the answers that it names: a category of
// selectors that no cache has ever held walks no classes at all. Its weak spot is a change to a selector in
// use near the root, which looks at every cache.
#include "tuned/entry_points.h"
#include "tuned/invalidation.h"

// A table with too few slots could mistake a new selector for an old one with the same tag.
static void flush_small_caches(db_runtime *runtime, uint32_t old_number_limit)
{
    uint32_t slots = fewest_slots(selectors_of(runtime)->number_limit);
    if (slots == fewest_slots(old_number_limit))
        return;
    for (struct class_batch *batch = context_of(runtime)->caching_classes; batch; batch = batch->older)
        for (size_t index = 0; index < batch->count; index++)
            if (cache_of(batch->classes[index])->mask < slots - 1)
                flush_cache(batch->classes[index]);
}

static bool register_references(db_runtime *runtime, db_selector *references, size_t count, size_t expected)
{
    uint32_t old_number_limit = selectors_of(runtime)->number_limit;
    size_t done = register_names(db_runtime_heap(runtime), selectors_of(runtime), references, count, expected,
                                 db_hash_seed(runtime));
    flush_small_caches(runtime, old_number_limit);
    for (size_t index = 0; done < count && index < done; index++)
        references[index] = (db_selector)selector_name(runtime, references[index]);
    return done == count;
}

static db_method *search_class(db_class *cls, db_selector selector)
{
    DB_OBSERVE(cls->runtime, DB_EVENT_INDEX_SEARCHED, .cls = cls, .selector = selector);
    return search_index(cls, fingerprint_of(selector), selector_name(cls->runtime, selector));
}

__attribute__((noinline)) static db_imp search_carefully(db_class *cls, db_selector selector)
{
    return db_search_chain(cls, selector, probe_quickly, search_class);
}

// The same, for the usual case: no observer, and a first candidate that is the method.
static db_imp search_chain(db_class *cls, db_selector selector)
{
    if (db_is_observed(cls->runtime))
        return search_carefully(cls, selector);
    const char *name = selector_name(cls->runtime, selector);
    db_imp imp;
    size_t probes = 0;
    do {
        struct method_index *index = index_of(cls);
        if (DB_UNLIKELY(!index || !index->is_ready)) {
            bool has_methods = cls->state->attached || cls->base[DB_METHODS].word;
            if (has_methods && !renew_index(cls))
                return search_carefully(cls, selector);
            index = index_of(cls);
        }
        uint32_t slot = index ? starting_slot(index, fingerprint_of(selector)) : 0;
        if (index && next_candidate(index, fingerprint_of(selector), &slot)) {
            const db_method *method = method_at(cls, index, slot);
            return DB_LIKELY(is_named(method, name)) ? method->imp : search_carefully(cls, selector);
        }
        if (!(cls = cls->superclass))
            return db_forward;
    } while (!probe_quickly(cls, selector, &imp, &probes));
    return imp;
}

static void fill(db_class *cls, db_selector selector, db_imp imp)
{
    *mark_of_number(selectors_of(cls->runtime), number_of(selector)) |= WAS_CACHED;
    if (DB_LIKELY((uintptr_t)imp < IMP_LIMIT))
        insert_entry(cls, selector, imp);
}

static void compute_empty_cache(uintptr_t words[2])
{
    words[0] = cache_word(EMPTY_CACHE);
}

static bool prelink_class(db_class *cls)
{
    struct db_lists lists = db_list_array_view(&cls->base[DB_METHODS]);
    return !lists.count || update_index(cls, lists);
}

static void release_class(db_class *cls)
{
    replace_cache(cls, EMPTY_CACHE);
    replace_index(cls, NULL);
}

static void release(db_runtime *runtime)
{
    release_caching_classes(runtime);
    release_selector_table(db_runtime_heap(runtime), selectors_of(runtime));
}

DB_STRATEGY(tuned) = {
    .version = DB_STRATEGY_VERSION,
    .name = "tuned",
    .summary = "one-word cuckoo caches over untouched lists; a change removes only what it names",
    .policy = DB_POLICY_HEADROOM,
    .context_bytes = sizeof(struct tuned_context),
    .compute_empty_cache = compute_empty_cache,
    .lookup = lookup,
    .send = send,
    .cached = cached,
    .fill = fill,
    .invalidate = invalidate,
    .search_class = search_class,
    .search_chain = search_chain,
    .prelink_class = prelink_class,
    .release_class = release_class,
    .release = release,
    .selectors = &(const struct db_selector_hooks){register_references, find_selector, selector_name},
};
