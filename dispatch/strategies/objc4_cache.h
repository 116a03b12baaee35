// The method cache of Apple's objc4, in three variants that share this one implementation. Every function
// takes the variant as a constant, so each is compiled as if written for it alone.
//
// One open-addressed table of (selector, IMP) buckets for each class. Entries are never removed singly: a
// full table is replaced by an empty one twice the size, and a flush by a shared empty one of the same size.
// A reader may pair an old mask with a new table, which is safe because a cache never shrinks.
#pragma once

#include <dispatchbench/strategy.h>

// How the variants differ. Each trait left false is as in 951 on x86-64.
struct variant {
    bool imp_comes_first;       // in a bucket
    bool stores_plain_imp;      // instead of the IMP xor its class
    bool folds_hash;            // mixes higher bits of the selector into the index
    bool probes_down;           // and so needs no end marker
    bool packs_mask;            // into the top of the table's address
    bool has_marker_past_end;   // instead of in the last bucket
    bool fills_densely;         // to 7/8, and small tables to the brim, instead of to 3/4
    bool checks_before_growth;  // that the entry is not there already
    bool erases_on_any_swizzle; // instead of only the caches that hold the old answer
    bool flushes_isa_too;       // of anything but a root; for a metaclass, that is every metaclass
    uint32_t first_capacity, largest_capacity;
};

static const struct variant variant_680 = {.stores_plain_imp = true,
                                           .has_marker_past_end = true,
                                           .checks_before_growth = true,
                                           .erases_on_any_swizzle = true,
                                           .flushes_isa_too = true,
                                           .first_capacity = 4,
                                           .largest_capacity = 1U << 31};
static const struct variant variant_951 = {.first_capacity = 4, .largest_capacity = 1U << 16};
static const struct variant variant_951_arm64 = {.imp_comes_first = true,
                                                 .folds_hash = true,
                                                 .probes_down = true,
                                                 .packs_mask = true,
                                                 .fills_densely = true,
                                                 .first_capacity = 2,
                                                 .largest_capacity = 1U << 16};

enum {
    END_MARKER = 1, // its IMP is the address of the first bucket
    TOMBSTONE = 2,
    SHARED_EMPTY_CAPACITY = 1024,
    PACKED_MASK_SHIFT = 48
};

struct bucket {
    _Atomic uintptr_t words[2];
};

// A class's two cache words, unpacked. On x86-64 they hold the buckets, then the mask and the occupied
// count; on arm64 the mask is in the top of the first.
struct cache {
    struct bucket *buckets;
    uint32_t mask, occupied;
};

struct model_context {
    struct bucket *large_empty_tables[32]; // by the logarithm of their capacity
};

static struct bucket shared_empty_table[SHARED_EMPTY_CAPACITY + 1];

DB_INLINE _Atomic uintptr_t *selector_word(const struct variant *variant, struct bucket *bucket)
{
    return &bucket->words[variant->imp_comes_first];
}

DB_INLINE _Atomic uintptr_t *imp_word(const struct variant *variant, struct bucket *bucket)
{
    return &bucket->words[!variant->imp_comes_first];
}

// Its own inverse.
DB_INLINE uintptr_t scramble(const struct variant *variant, const db_class *cls, uintptr_t imp)
{
    return variant->stores_plain_imp ? imp : imp ^ (uintptr_t)cls;
}

DB_INLINE uint32_t home_index(const struct variant *variant, db_selector selector, uint32_t mask)
{
    return (uint32_t)(variant->folds_hash ? selector ^ (selector >> 7) : selector) & mask;
}

DB_INLINE uint32_t next_index(const struct variant *variant, uint32_t index, uint32_t mask)
{
    return (variant->probes_down ? index - 1 : index + 1) & mask;
}

DB_INLINE uint32_t capacity_of(struct cache cache)
{
    return cache.mask ? cache.mask + 1 : 0;
}

DB_INLINE size_t table_bytes(const struct variant *variant, uint32_t capacity)
{
    return sizeof(struct bucket) * ((size_t)capacity + variant->has_marker_past_end);
}

DB_INLINE uint32_t most_entries(const struct variant *variant, uint32_t capacity)
{
    if (variant->fills_densely)
        return capacity <= 8 ? capacity : capacity / 8 * 7;
    return capacity / 4 * 3 - !variant->has_marker_past_end;
}

DB_INLINE struct cache unpack_mask(uintptr_t word)
{
    return (struct cache){(struct bucket *)(word & (((uintptr_t)1 << PACKED_MASK_SHIFT) - 1)),
                          (uint32_t)(word >> PACKED_MASK_SHIFT), 0};
}

DB_INLINE struct cache load_cache(const struct variant *variant, const db_class *cls)
{
    uintptr_t sizes = atomic_load_explicit(&cls->cache[1], memory_order_acquire);
    uintptr_t table = atomic_load_explicit(&cls->cache[0], memory_order_acquire);
    struct cache cache = {(struct bucket *)table, (uint32_t)sizes, 0};
    if (variant->packs_mask)
        cache = unpack_mask(table);
    cache.occupied = (uint32_t)(sizes >> 32);
    return cache;
}

DB_INLINE void store_cache(const struct variant *variant, db_class *cls, struct cache cache)
{
    uintptr_t packed_mask = variant->packs_mask ? (uintptr_t)cache.mask << PACKED_MASK_SHIFT : 0;
    atomic_store_explicit(&cls->cache[0], (uintptr_t)cache.buckets | packed_mask, memory_order_release);
    atomic_store_explicit(&cls->cache[1], (uintptr_t)cache.occupied << 32 | cache.mask, memory_order_release);
}

DB_INLINE bool probe_cache(const struct variant *variant, const db_class *cls, db_selector selector,
                           db_imp *imp, size_t *probes)
{
    struct cache cache = variant->packs_mask
                             ? unpack_mask(atomic_load_explicit(&cls->cache[0], memory_order_acquire))
                             : load_cache(variant, cls);
    struct bucket *home = cache.buckets + home_index(variant, selector, cache.mask), *bucket = home;
    for (;;) {
        ++*probes;
        uintptr_t found = atomic_load_explicit(selector_word(variant, bucket), memory_order_acquire);
        if (DB_LIKELY(found == selector))
            break;
        if (!found)
            return false;
        if (!variant->probes_down) {
            bucket = DB_UNLIKELY(found == END_MARKER) ? cache.buckets : bucket + 1;
            continue;
        }
        bucket = DB_UNLIKELY(bucket == cache.buckets) ? bucket + cache.mask : bucket - 1;
        if (bucket == home)
            return false;
    }
    *imp =
        (db_imp)scramble(variant, cls, atomic_load_explicit(imp_word(variant, bucket), memory_order_relaxed));
    return true;
}

// Swaps in a fresh table, dropping every entry.
DB_INLINE bool reallocate_cache(const struct variant *variant, db_class *cls, struct cache *cache,
                                uint32_t capacity)
{
    struct bucket *buckets = db_shared_allocate(cls->runtime, table_bytes(variant, capacity));
    if (!buckets)
        return false;
    if (!variant->probes_down) {
        struct bucket *marker = &buckets[variant->has_marker_past_end ? capacity : capacity - 1];
        atomic_init(selector_word(variant, marker), END_MARKER);
        atomic_init(imp_word(variant, marker), (uintptr_t)buckets);
    }
    struct cache old = *cache;
    *cache = (struct cache){buckets, capacity - 1, 0};
    store_cache(variant, cls, *cache);
    if (old.occupied)
        db_shared_retire(cls->runtime, old.buckets, table_bytes(variant, capacity_of(old)));
    return true;
}

DB_INLINE void fill_cache(const struct variant *variant, db_class *cls, db_selector selector, db_imp imp)
{
    db_imp present;
    size_t probes = 0;
    if (variant->checks_before_growth && probe_cache(variant, cls, selector, &present, &probes))
        return;

    struct cache cache = load_cache(variant, cls);
    uint32_t capacity = capacity_of(cache);
    if (!cache.occupied || cache.occupied >= most_entries(variant, capacity)) {
        if (!capacity)
            capacity = variant->first_capacity;
        else if (cache.occupied && capacity < variant->largest_capacity)
            capacity *= 2;
        if (!reallocate_cache(variant, cls, &cache, capacity))
            return;
    }

    uint32_t index = home_index(variant, selector, cache.mask);
    for (uintptr_t found;
         (found = atomic_load_explicit(selector_word(variant, &cache.buckets[index]), memory_order_relaxed));
         index = next_index(variant, index, cache.mask))
        if (found == selector)
            return;
    struct bucket *bucket = &cache.buckets[index];
    atomic_store_explicit(imp_word(variant, bucket), scramble(variant, cls, (uintptr_t)imp),
                          memory_order_relaxed);
    atomic_store_explicit(selector_word(variant, bucket), selector, memory_order_release);
    cache.occupied++;
    store_cache(variant, cls, cache);
}

static struct bucket *large_empty_table(const struct variant *variant, db_runtime *runtime, uint32_t capacity)
{
    struct model_context *context = db_context(runtime);
    struct bucket **table = &context->large_empty_tables[__builtin_ctz(capacity)];
    if (!*table)
        *table = db_allocate_zeroed(db_runtime_heap(runtime), table_bytes(variant, capacity));
    return *table;
}

// With no memory for an empty table, objc4 would crash. This makes the entries unmatchable instead, and
// marks the table full so that the next fill replaces it.
static void spoil_entries(const struct variant *variant, db_class *cls, struct cache cache)
{
    for (uint32_t index = 0; index <= cache.mask; index++) {
        _Atomic uintptr_t *selector = selector_word(variant, &cache.buckets[index]);
        if (atomic_load_explicit(selector, memory_order_relaxed) > END_MARKER)
            atomic_store_explicit(selector, TOMBSTONE, memory_order_release);
    }
    cache.occupied = most_entries(variant, capacity_of(cache));
    store_cache(variant, cls, cache);
}

DB_INLINE void erase_cache(const struct variant *variant, db_class *cls)
{
    struct cache cache = load_cache(variant, cls);
    if (!cache.occupied)
        return;
    DB_OBSERVE(cls->runtime, DB_EVENT_CACHE_FLUSHED, .cls = cls);
    uint32_t capacity = capacity_of(cache);
    struct bucket *empty = capacity <= SHARED_EMPTY_CAPACITY
                               ? shared_empty_table
                               : large_empty_table(variant, cls->runtime, capacity);
    if (!empty) {
        spoil_entries(variant, cls, cache);
        return;
    }
    store_cache(variant, cls, (struct cache){empty, cache.mask, 0});
    db_shared_retire(cls->runtime, cache.buckets, table_bytes(variant, capacity));
}

DB_INLINE void release_cache(const struct variant *variant, db_class *cls)
{
    struct cache cache = load_cache(variant, cls);
    if (cache.occupied)
        db_shared_retire(cls->runtime, cache.buckets, table_bytes(variant, capacity_of(cache)));
}

DB_INLINE void release_empty_tables(const struct variant *variant, db_runtime *runtime)
{
    struct model_context *context = db_context(runtime);
    for (uint32_t logarithm = 0; logarithm < 32; logarithm++)
        db_free(db_runtime_heap(runtime), context->large_empty_tables[logarithm],
                table_bytes(variant, 1U << logarithm));
}
