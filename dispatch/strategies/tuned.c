// tuned: our design, built to win on time and on bytes.
//
// It does nothing for a name until it must. A selector costs about six bytes until it is sent, lists are
// never uniqued, sorted or written, and a change removes only the answers that it names: a category of
// selectors that no cache has ever held walks no classes at all. Its weak spot is a change to a selector in
// use near the root, which looks at every class below.
#include "tuned/entry_points.h"
#include "tuned/method_index.h"

enum {
    MOST_STALE_SELECTORS = 8 // past this, flushing is cheaper than probing for each
};

DB_INLINE const char *selector_name(db_runtime *runtime, db_selector selector)
{
    return name_of_number(db_context(runtime), number_of(selector));
}

static db_selector find_selector(db_runtime *runtime, const char *name)
{
    uint64_t hash = db_name_hash(name);
    const struct selector_table *table = db_context(runtime);
    uint32_t number = find_number(table, table->segment_count, name, hash);
    return number ? make_selector(number, fingerprint_of_hash(hash)) : 0;
}

// A table with too few slots could mistake a new selector for an old one with the same tag.
static void flush_small_caches(db_runtime *runtime, uint32_t old_number_limit)
{
    uint32_t slots = fewest_slots(((struct selector_table *)db_context(runtime))->number_limit);
    if (slots <= FIRST_SLOTS || slots == fewest_slots(old_number_limit))
        return;
    for (db_class *cls = db_first_class(runtime, NULL); cls; cls = db_next_class(cls, NULL))
        if (cache_of(cls)->mask < slots - 1)
            flush_cache(cls);
}

static bool register_references(db_runtime *runtime, db_selector *references, size_t count, size_t expected)
{
    uint32_t old_number_limit = ((struct selector_table *)db_context(runtime))->number_limit;
    size_t done = register_names(db_runtime_heap(runtime), db_context(runtime), references, count, expected);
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

// db_search_chain, with the name fetched once and no events on the way.
static db_imp search_chain(db_class *cls, db_selector selector)
{
    if (db_is_observed(cls->runtime))
        return db_search_chain(cls, selector, probe_quickly, search_class);
    const struct selector_table *table = db_context(cls->runtime);
    const char *name = name_of_number(table, number_of(selector));
    __builtin_prefetch(mark_of_number(table, number_of(selector)), 1); // for the fill that follows
    db_imp imp;
    size_t probes = 0;
    do {
        const db_method *method = search_index(cls, fingerprint_of(selector), name);
        if (method)
            return method->imp;
        if (!(cls = cls->superclass))
            return db_forward;
    } while (!probe_quickly(cls, selector, &imp, &probes));
    return imp;
}

static void fill(db_class *cls, db_selector selector, db_imp imp)
{
    const struct selector_table *table = db_context(cls->runtime);
    *mark_of_number(table, number_of(selector)) |= WAS_CACHED;
    if (DB_LIKELY((uintptr_t)imp < IMP_LIMIT))
        insert_entry(table, cls, selector, imp);
}

// The name's selector if any cache has ever held it, else 0.
static db_selector once_cached_selector(db_runtime *runtime, const char *name)
{
    db_selector selector = find_selector(runtime, name);
    return selector && *mark_of_number(db_context(runtime), number_of(selector)) & WAS_CACHED ? selector : 0;
}

static void remove_below(db_class *top, const db_selector *selectors, size_t count, db_imp only_imp)
{
    for (db_class *cls = top; cls; cls = db_next_class(cls, top)) {
        DB_OBSERVE(cls->runtime, DB_EVENT_CLASS_VISITED, .cls = cls);
        for (size_t index = 0; index < count; index++)
            remove_entry(cls, selectors[index], only_imp);
    }
}

static void remove_overridden(db_runtime *runtime, const struct db_change *change)
{
    db_selector stale[MOST_STALE_SELECTORS + 1];
    size_t count = 0;
    outdate_index(change->cls);
    struct db_lists lists = db_class_lists(change->cls, DB_METHODS);
    for (size_t item = 0; item < change->list_count; item++) {
        const db_method_list *list = lists.items[item];
        for (uint32_t entry = 0; entry < list->count && count <= MOST_STALE_SELECTORS; entry++)
            if ((stale[count] = once_cached_selector(runtime, list->methods[entry].name)))
                count++;
    }
    if (count > MOST_STALE_SELECTORS)
        db_visit_affected(runtime, change, flush_cache);
    else if (count)
        remove_below(change->cls, stale, count, NULL);
}

static void invalidate(db_runtime *runtime, const struct db_change *change)
{
    if (change->kind == DB_LISTS_ATTACHED)
        remove_overridden(runtime, change);
    else if (!change->method_count)
        db_visit_affected(runtime, change, flush_cache);
    for (size_t index = 0; index < change->method_count; index++) {
        const struct db_changed_method *changed = &change->methods[index];
        db_selector selector = once_cached_selector(runtime, changed->method->name);
        if (selector)
            remove_below(changed->owner, &selector, 1, changed->old_imp);
    }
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
    release_selector_table(db_runtime_heap(runtime), db_context(runtime));
}

DB_STRATEGY(tuned) = {
    .version = DB_STRATEGY_VERSION,
    .name = "tuned",
    .summary = "one-word cuckoo caches over untouched lists; a change removes only what it names",
    .policy = DB_POLICY_HEADROOM,
    .context_bytes = sizeof(struct selector_table),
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
