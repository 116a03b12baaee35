// tuned's cache: one cuckoo table for each class, in which an entry is one word, the IMP xor the selector.
//
// Xor with the right selector leaves the IMP, and with any other leaves bits above 48. So a lookup reads both
// of a selector's slots and takes the smaller result, with no branch to mispredict. Because an entry is one
// word, it can be moved or removed under a reader, who at worst misses and takes the lock.
#pragma once

#include "context.h"

enum {
    MOVES_PER_SIZE_BIT = 3, // chains of displaced entries grow with the logarithm of a table's size
    SPARSEST = 16 // slots for each entry; below this load, an entry that will not fit is dropped instead
};

#define IMP_LIMIT ((uintptr_t)1 << TAG_SHIFT)

struct cuckoo {
    _Atomic uintptr_t *entries;
    uint32_t mask;
};

static _Atomic uintptr_t one_empty_slot;
#define EMPTY_CACHE ((struct cuckoo){&one_empty_slot, 0})

// Kept in memory, so that the hit path can test against it in one instruction.
__attribute__((used)) static uintptr_t imp_limit = IMP_LIMIT;

DB_INLINE uintptr_t entry_at(struct cuckoo cache, uint32_t slot)
{
    return atomic_load_explicit(&cache.entries[slot], memory_order_acquire);
}

DB_INLINE void set_entry(struct cuckoo cache, uint32_t slot, uintptr_t entry)
{
    atomic_store_explicit(&cache.entries[slot], entry, memory_order_release);
}

DB_INLINE bool is_large(struct cuckoo cache)
{
    return DB_UNLIKELY(cache.mask > UINT16_MAX);
}

// A class's first cache word holds the address of the entries above the mask, so that one load gives a reader
// both. A large table's mask does not fit. It shows 0 there, and keeps the mask in slot 0, where it has tag 0
// and matches no selector.
DB_INLINE uintptr_t cache_word(struct cuckoo cache)
{
    return (uintptr_t)cache.entries << 16 | (is_large(cache) ? 0 : cache.mask);
}

// The cache as far as its word shows it, in which nothing is found if it is large.
DB_INLINE struct cuckoo shown_cache(const db_class *cls)
{
    uintptr_t word = atomic_load_explicit(&cls->cache[0], memory_order_acquire);
    return (struct cuckoo){(_Atomic uintptr_t *)(word >> 16), (uint16_t)word};
}

DB_INLINE struct cuckoo cache_of(const db_class *cls)
{
    struct cuckoo cache = shown_cache(cls);
    if (DB_UNLIKELY(!cache.mask))
        cache.mask = (uint32_t)entry_at(cache, 0);
    return cache;
}

// A large table is blocks of 65,536 slots, and both of a selector's are in the one that starts here.
DB_INLINE uint32_t block_of_tag(struct cuckoo cache, uint32_t tag)
{
    return is_large(cache) ? tag * 0x85EBCA6BU >> 16 << 16 : 0;
}

DB_INLINE uint32_t first_slot(struct cuckoo cache, db_selector selector)
{
    return (block_of_tag(cache, tag_of(selector)) | (uint16_t)selector) & cache.mask;
}

DB_INLINE uint32_t second_slot(struct cuckoo cache, db_selector selector)
{
    return (block_of_tag(cache, tag_of(selector)) | (uint32_t)selector >> SECOND_SLOT_SHIFT) & cache.mask;
}

// The IMP if the cache holds the selector, and otherwise at least IMP_LIMIT.
DB_INLINE uintptr_t read_slots(struct cuckoo cache, db_selector selector)
{
    return smaller_of(entry_at(cache, first_slot(cache, selector)) ^ selector,
                      entry_at(cache, second_slot(cache, selector)) ^ selector);
}

DB_INLINE bool probe_quickly(const db_class *cls, db_selector selector, db_imp *imp, size_t *probes)
{
    *probes += 2;
    *imp = (db_imp)read_slots(shown_cache(cls), selector);
    return (uintptr_t)*imp < imp_limit;
}

DB_INLINE size_t size_bits(struct cuckoo cache)
{
    return (size_t)(32 - __builtin_clz(cache.mask));
}

static size_t cache_bytes(struct cuckoo cache)
{
    return ((size_t)cache.mask + 1) * sizeof *cache.entries;
}

DB_INLINE bool allocate_entries(db_runtime *runtime, struct cuckoo *cache)
{
    return (cache->entries = db_shared_allocate(runtime, cache_bytes(*cache))) != NULL;
}

DB_INLINE void replace_cache(db_class *cls, struct cuckoo old, struct cuckoo cache)
{
    if (is_large(cache))
        set_entry(cache, 0, cache.mask);
    atomic_store_explicit(&cls->cache[0], cache_word(cache), memory_order_release);
    if (old.mask)
        db_shared_retire(cls->runtime, old.entries, cache_bytes(old));
}

// Where an entry goes in a table twice the size. It keeps its choice of slot and only gains an index bit, so
// doubling meets no collision.
DB_INLINE uint32_t doubled_slot(struct cuckoo doubled, uint32_t slot, uintptr_t entry)
{
    uint32_t tag = tag_of(entry), first = first_slot_of_tag(tag), is_second = (first ^ slot) & 1;
    uint32_t whole = is_large(doubled) ? block_of_tag(doubled, tag) : first ^ (step_of_tag(tag) & -is_second);
    return slot | (whole & (doubled.mask / 2 + 1));
}

// An empty slot is copied like any other, which costs less than a branch.
DB_INLINE bool double_cache(db_class *cls, struct cuckoo *cache)
{
    const struct cuckoo old = *cache;
    struct cuckoo doubled = {NULL, 2 * old.mask + 1};
    if (old.mask > INT32_MAX || !allocate_entries(cls->runtime, &doubled))
        return false;
    for (uint32_t slot = is_large(old); slot <= old.mask; slot++) {
        uintptr_t entry = entry_at(old, slot);
        atomic_init(&doubled.entries[doubled_slot(doubled, slot, entry)], entry);
    }
    replace_cache(cls, old, doubled);
    *cache = doubled;
    return true;
}

// Puts *entry in the slot, and whatever was there in its own other slot, and so on. If one is left over,
// returns false with it and a slot that it may have.
DB_INLINE bool displace_entries(struct cuckoo cache, uint32_t *slot, uintptr_t *entry)
{
    for (size_t moves = smaller_of((size_t)cache.mask + 1, size_bits(cache) * MOVES_PER_SIZE_BIT); moves;
         moves--) {
        if (!is_large(cache) || *slot) {
            uintptr_t displaced = entry_at(cache, *slot);
            set_entry(cache, *slot, *entry);
            if (!displaced)
                return true;
            *entry = displaced;
        }
        *slot ^= step_of_tag(tag_of(*entry)) & cache.mask;
    }
    return false;
}

static bool is_too_sparse_to_grow(struct cuckoo cache)
{
    uint32_t needed = cache.mask / SPARSEST;
    for (uint32_t slot = 0; needed && slot <= cache.mask; slot++)
        needed -= entry_at(cache, slot) != 0;
    return needed;
}

// A table grows only when an entry will not fit. That is at about half full, and later in a small one.
__attribute__((noinline)) static void insert_with_effort(db_class *cls, uint32_t slot, uintptr_t entry)
{
    struct cuckoo cache = cache_of(cls);
    while (!displace_entries(cache, &slot, &entry) && !is_too_sparse_to_grow(cache) &&
           double_cache(cls, &cache))
        slot = doubled_slot(cache, slot, entry);
}

__attribute__((noinline)) static struct cuckoo start_cache(db_class *cls)
{
    if (!notes_of(cls)->is_listed && !list_caching_class(cls))
        return EMPTY_CACHE;
    uint32_t fewest = fewest_slots(selectors_of(cls->runtime)->number_limit);
    struct cuckoo cache = {NULL, (fewest - 1) | (uint32_t)((UINT64_C(1) << notes_of(cls)->size_bits) - 1)};
    if (!allocate_entries(cls->runtime, &cache))
        return EMPTY_CACHE;
    replace_cache(cls, EMPTY_CACHE, cache);
    return cache;
}

DB_INLINE void insert_entry(db_class *cls, db_selector selector, db_imp imp)
{
    struct cuckoo cache = cache_of(cls);
    if (DB_UNLIKELY(!cache.mask) && !(cache = start_cache(cls)).mask)
        return;
    uint32_t first = first_slot(cache, selector), second = second_slot(cache, selector);
    uintptr_t in_first = entry_at(cache, first), in_second = entry_at(cache, second);
    if (DB_UNLIKELY(smaller_of(in_first ^ selector, in_second ^ selector) < IMP_LIMIT))
        return;
    if (DB_UNLIKELY(smaller_of(in_first, in_second)))
        insert_with_effort(cls, second, (uintptr_t)imp ^ selector);
    else
        set_entry(cache, in_first ? second : first, (uintptr_t)imp ^ selector);
}

// The selector is in the cache.
static void remove_entry(db_class *cls, db_selector selector)
{
    struct cuckoo cache = cache_of(cls);
    uint32_t first = first_slot(cache, selector);
    set_entry(cache, (entry_at(cache, first) ^ selector) < IMP_LIMIT ? first : second_slot(cache, selector),
              0);
    DB_OBSERVE(cls->runtime, DB_EVENT_ENTRY_CHANGED, .cls = cls, .selector = selector);
}

static void flush_cache(db_class *cls)
{
    struct cuckoo cache = cache_of(cls);
    if (!cache.mask)
        return;
    DB_OBSERVE(cls->runtime, DB_EVENT_CACHE_FLUSHED, .cls = cls);
    notes_of(cls)->size_bits = (uint8_t)size_bits(cache);
    replace_cache(cls, cache, EMPTY_CACHE);
}
