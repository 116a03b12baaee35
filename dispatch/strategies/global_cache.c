// One cache for all classes, keyed by class and selector, as in Smalltalk-80 and early CRuby.
//
// Invariant: an entry is written once and never changed, so a reader needs no lock and no version check.
// Unlike the classic fixed table, this one grows instead of evicting, so a warm send never misses.
// Memory: 24 bytes a slot, in a table at most half full. Lists are uniqued and sorted in place.
// Invalidation: any change, to any class, drops the whole table.
#include <dispatchbench/strategy.h>

struct entry {
    _Atomic db_selector selector; // written last; 0 while the slot is free
    const db_class *cls;
    db_imp imp;
};

// A table is one word, so that one load gives a reader its address and its size. The top byte is the shift
// that turns a hash into an index.
#define TABLE(entries, shift) ((uintptr_t)(entries) + ((uintptr_t)(shift) << 56))

enum {
    SLOTS_PER_ENTRY = 2,
    SMALLEST_TABLE_BITS = 4
};

static const struct entry no_entries[2];
#define EMPTY_TABLE TABLE(no_entries, 63)

// A class's cache[0] points here until its first fill, and from then on at the runtime's `table`.
static _Atomic uintptr_t no_table = EMPTY_TABLE;

struct cache {
    _Atomic uintptr_t table;
    size_t count;
    size_t last_count; // when the last table was dropped: the next one starts with room for as many
};

DB_INLINE struct entry *entries_of(uintptr_t table)
{
    return (struct entry *)(table << 8 >> 8);
}

static size_t capacity_of(uintptr_t table)
{
    return (size_t)1 << (64 - (table >> 56));
}

// Sets *slot to the pair's entry, or else to the free slot where it belongs.
DB_INLINE bool find(uintptr_t table, const db_class *cls, db_selector selector, struct entry **slot,
                    size_t *probes)
{
    // Classes and names both lie in dense runs, so the class is shifted clear of the name's low bits.
    size_t index = (selector + ((uintptr_t)cls << 20)) * 0x9E3779B97F4A7C15 >> (table >> 56);
    for (;; index = (index + 1) & (capacity_of(table) - 1)) {
        struct entry *entry = *slot = &entries_of(table)[index];
        db_selector found = atomic_load_explicit(&entry->selector, memory_order_acquire);
        ++*probes;
        if (DB_LIKELY(found == selector) && DB_LIKELY(entry->cls == cls))
            return true;
        if (!found)
            return false;
    }
}

DB_INLINE bool probe(const db_class *cls, db_selector selector, db_imp *imp, size_t *probes)
{
    _Atomic uintptr_t *table = (void *)atomic_load_explicit(&cls->cache[0], memory_order_acquire);
    struct entry *entry;
    if (DB_UNLIKELY(!find(atomic_load_explicit(table, memory_order_acquire), cls, selector, &entry, probes)))
        return false;
    *imp = entry->imp;
    return true;
}

DB_DEFINE_ENTRY_POINTS(probe)

static bool insert(uintptr_t table, const db_class *cls, db_selector selector, db_imp imp)
{
    struct entry *entry;
    size_t probes = 0;
    if (find(table, cls, selector, &entry, &probes))
        return false;
    entry->cls = cls;
    entry->imp = imp;
    atomic_store_explicit(&entry->selector, selector, memory_order_release);
    return true;
}

static void replace_table(db_runtime *runtime, uintptr_t table)
{
    struct cache *cache = db_context(runtime);
    uintptr_t old = cache->table;
    atomic_store_explicit(&cache->table, table, memory_order_release);
    if (cache->count)
        db_shared_retire(runtime, entries_of(old), capacity_of(old) * sizeof(struct entry));
}

static bool grow(db_runtime *runtime)
{
    const struct cache *cache = db_context(runtime);
    size_t wanted = cache->count ? cache->count + 1 : cache->last_count;
    unsigned bits = SMALLEST_TABLE_BITS;
    while (((size_t)1 << bits) < wanted * SLOTS_PER_ENTRY)
        bits++;
    struct entry *entries = db_shared_allocate(runtime, sizeof *entries << bits);
    if (!entries)
        return false;
    uintptr_t old = cache->table, table = TABLE(entries, 64 - bits);
    size_t left = cache->count;
    for (const struct entry *entry = entries_of(old); left; entry++)
        if (entry->selector)
            left -= insert(table, entry->cls, entry->selector, entry->imp);
    replace_table(runtime, table);
    return true;
}

static void fill(db_class *cls, db_selector selector, db_imp imp)
{
    struct cache *cache = db_context(cls->runtime);
    bool has_room = cache->count && (cache->count + 1) * SLOTS_PER_ENTRY <= capacity_of(cache->table);
    if (!has_room && !grow(cls->runtime))
        return;
    cache->count += insert(cache->table, cls, selector, imp);
    if (cls->cache[0] != (uintptr_t)&cache->table)
        atomic_store_explicit(&cls->cache[0], (uintptr_t)&cache->table, memory_order_release);
}

static void drop_table(db_runtime *runtime)
{
    struct cache *cache = db_context(runtime);
    replace_table(runtime, EMPTY_TABLE);
    cache->last_count = cache->count;
    cache->count = 0;
}

static void invalidate(db_runtime *runtime, const struct db_change *change)
{
    (void)change;
    const struct cache *cache = db_context(runtime);
    if (!cache->count)
        return;
    drop_table(runtime);
    DB_OBSERVE(runtime, DB_EVENT_CACHE_FLUSHED, .cls = NULL);
}

static inline db_method *search_class(db_class *cls, db_selector selector)
{
    return db_search_lists(cls, selector, db_search_sorted_list);
}

static db_imp search_chain(db_class *cls, db_selector selector)
{
    return db_search_chain(cls, selector, probe, search_class);
}

DB_STRATEGY(global_cache) = {.name = "global-cache",
                             .summary = "one table for all classes, emptied by any change",
                             .context_bytes = sizeof(struct cache),
                             .empty_cache = {(uintptr_t)&no_table},
                             DB_ENTRY_POINTS(probe),
                             .fill = fill,
                             .invalidate = invalidate,
                             .prepare_list = db_unique_and_sort_list,
                             .search_class = search_class,
                             .search_chain = search_chain,
                             .release = drop_table};
