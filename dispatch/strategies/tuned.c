// tuned: our design, built to win on time and on bytes.
//
// It does nothing for a name until it must. A selector costs about six bytes until it is sent, lists are
// never uniqued, sorted or written, and a change removes only the answers that it names: a category of
// selectors that no cache has ever held walks no classes at all. Its weak spots are a miss, which must read
// the selector's name, and a change to a selector in use near the root, which looks at every cache.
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
            if (cache_of(batch->classes[index]).mask < slots - 1)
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

__attribute__((noinline)) static db_imp search_observed(db_class *cls, db_selector selector)
{
    return db_search_chain(cls, selector, probe_quickly, search_class);
}

// The same, for the usual case of no observer.
static db_imp search_chain(db_class *cls, db_selector selector)
{
    if (db_is_observed(cls->runtime))
        return search_observed(cls, selector);
    const char *name = selector_name(cls->runtime, selector);
    db_imp imp;
    size_t probes = 0;
    do {
        const db_method *method = search_index_quickly(cls, fingerprint_of(selector), name);
        if (method)
            return method->imp;
        if (!(cls = cls->superclass))
            return db_forward;
    } while (!probe_quickly(cls, selector, &imp, &probes));
    return imp;
}

static void fill(db_class *cls, db_selector selector, db_imp imp)
{
    *mark_of_number(selectors_of(cls->runtime), number_of(selector)) |= WAS_CACHED;
    notes_of(cls)->idle_changes = 0;
    if (DB_LIKELY((uintptr_t)imp < IMP_LIMIT))
        insert_entry(cls, selector, imp);
}

static void compute_empty_cache(uintptr_t words[2])
{
    words[0] = cache_word(EMPTY_CACHE);
    words[1] = index_word(NO_INDEX);
}

static void release_class(db_class *cls)
{
    replace_cache(cls, cache_of(cls), EMPTY_CACHE);
    drop_index(cls);
}

static void release(db_runtime *runtime)
{
    release_caching_classes(runtime);
    release_selector_table(db_runtime_heap(runtime), selectors_of(runtime));
}

static const struct db_selector_hooks numbered_selectors = {register_references, find_selector,
                                                            selector_name};

#ifdef WITHOUT
#include "tuned/without.h"
#else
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
    .prelink_class = prelink_index,
    .release_class = release_class,
    .release = release,
    .selectors = &numbered_selectors,
};
#endif
