// tuned's cache: one cuckoo table for each class, in which an entry is one word, the IMP xor the selector.
//
// Xor with the right selector leaves the IMP, and with any other leaves bits above 48. So a lookup reads both
// of a selector's slots and takes the smaller result, with no branch to mispredict. Because an entry is one
// word, it can be moved or removed under a reader, who at worst misses and takes the lock.
#pragma once

#include "context.h"

enum {
    MOST_MOVES = 24,
    RESERVED = 1, // an entry with tag 0, which no selector has
    SPARSEST = 16 // slots for each entry; below this load, an entry that will not fit is dropped instead
};

#define IMP_LIMIT ((uintptr_t)1 << TAG_SHIFT)

struct cache {
    uint32_t mask, count;
    _Atomic uintptr_t entries[];
};

static const uintptr_t one_empty_slot[2];
#define EMPTY_CACHE ((const struct cache *)one_empty_slot)

// Kept in memory, so that the hit path can test against it in one instruction.
__attribute__((used)) static uintptr_t imp_limit = IMP_LIMIT;

// A class's first cache word holds the address of the entries above the mask, so that one load gives a reader
// both. A large table, whose mask does not fit, shows a mask of 0 and keeps slot 0 from matching.
DB_INLINE uintptr_t cache_word(const struct cache *cache)
{
    return (uintptr_t)cache->entries << 16 | (cache->mask > UINT16_MAX ? 0 : cache->mask);
}

DB_INLINE uintptr_t load_cache_word(const db_class *cls)
{
    return atomic_load_explicit(&cls->cache[0], memory_order_acquire);
}

DB_INLINE struct cache *cache_of(const db_class *cls)
{
    return (struct cache *)(load_cache_word(cls) >> 16) - 1;
}

DB_INLINE uintptr_t entry_at(const struct cache *cache, uint32_t slot)
{
    return atomic_load_explicit(&cache->entries[slot], memory_order_acquire);
}

DB_INLINE void set_entry(struct cache *cache, uint32_t slot, uintptr_t entry)
{
    atomic_store_explicit(&cache->entries[slot], entry, memory_order_release);
}

// In a large table, each of a selector's 16-bit slots is extended by the other.
DB_INLINE uint32_t widen_slot(uint32_t slot, uint32_t other)
{
    return (uint16_t)slot | (uint32_t)(uint16_t)other >> 1 << 16;
}

DB_INLINE uint32_t first_slot(const struct cache *cache, db_selector selector)
{
    return widen_slot((uint32_t)selector, (uint32_t)selector >> SECOND_SLOT_SHIFT) & cache->mask;
}

DB_INLINE uint32_t second_slot(const struct cache *cache, db_selector selector)
{
    return widen_slot((uint32_t)selector >> SECOND_SLOT_SHIFT, (uint32_t)selector) & cache->mask;
}

// The IMP if the slot holds the selector, and otherwise at least IMP_LIMIT.
DB_INLINE uintptr_t read_slot(uintptr_t word, db_selector selector, unsigned slot_shift)
{
    _Atomic uintptr_t *entries = (_Atomic uintptr_t *)(word >> 16);
    uint32_t slot = (uint32_t)selector >> slot_shift & (uint16_t)word;
    return atomic_load_explicit(&entries[slot], memory_order_acquire) ^ selector;
}

DB_INLINE bool probe_cache(const db_class *cls, db_selector selector, db_imp *imp, size_t *probes)
{
    const struct cache *cache = cache_of(cls);
    uintptr_t found = smaller_of(entry_at(cache, first_slot(cache, selector)) ^ selector,
                                 entry_at(cache, second_slot(cache, selector)) ^ selector);
    *probes += 2;
    *imp = (db_imp)found;
    return found < IMP_LIMIT;
}

DB_INLINE bool is_large_or_empty(const db_class *cls)
{
    return DB_UNLIKELY(!(uint16_t)load_cache_word(cls));
}

// Need not wait for the table's header, but finds nothing in a large one.
DB_INLINE bool probe_quickly(const db_class *cls, db_selector selector, db_imp *imp, size_t *probes)
{
    uintptr_t word = load_cache_word(cls);
    uintptr_t found = smaller_of(read_slot(word, selector, 0), read_slot(word, selector, SECOND_SLOT_SHIFT));
    *probes += 2;
    *imp = (db_imp)found;
    return found < imp_limit;
}

static size_t cache_bytes(size_t slots)
{
    return sizeof(struct cache) + slots * sizeof(uintptr_t);
}

static void reserve_slot_zero(struct cache *cache)
{
    if (cache->mask > UINT16_MAX)
        set_entry(cache, 0, RESERVED);
}

static struct cache *allocate_cache(db_runtime *runtime, uint32_t slots)
{
    struct cache *cache = db_shared_allocate(runtime, cache_bytes(slots));
    if (!cache)
        return NULL;
    cache->mask = slots - 1;
    reserve_slot_zero(cache);
    return cache;
}

static void replace_cache(db_class *cls, const struct cache *cache)
{
    struct cache *old = cache_of(cls);
    atomic_store_explicit(&cls->cache[0], cache_word(cache), memory_order_release);
    if (old->mask)
        db_shared_retire(cls->runtime, old, cache_bytes((size_t)old->mask + 1));
}

// Enough of an entry's selector to give its slots.
DB_INLINE db_selector selector_in(const struct cache *cache, uint32_t slot, uintptr_t entry)
{
    return make_selector(number_at((uint32_t)(entry >> TAG_SHIFT), slot, cache->mask), 0);
}

// Where an entry goes in a table twice the size. It keeps its choice of slot and only gains an index bit, so
// doubling meets no collision.
DB_INLINE uint32_t doubled_slot(const struct cache *old, const struct cache *cache, uint32_t slot,
                                uintptr_t entry, uint32_t new_bit)
{
    uint32_t tag = (uint32_t)(entry >> TAG_SHIFT);
    uint32_t first = first_slot_of_tag(tag), second = second_slot_of_tag(tag);
    if (DB_UNLIKELY(new_bit > UINT16_MAX)) {
        first = first_slot(cache, selector_in(old, slot, entry));
        second = second_slot(cache, selector_in(old, slot, entry));
    }
    return slot | (slot_like(first, second, slot) & new_bit);
}

static struct cache *double_cache(db_class *cls)
{
    const struct cache *old = cache_of(cls);
    uint32_t slots = old->mask + 1;
    struct cache *cache = slots <= INT32_MAX ? allocate_cache(cls->runtime, 2 * slots) : NULL;
    if (!cache)
        return NULL;
    cache->count = old->count;
    for (uint32_t slot = 0; slot < slots; slot++) {
        uintptr_t entry = entry_at(old, slot);
        set_entry(cache, doubled_slot(old, cache, slot, entry, slots), entry);
    }
    reserve_slot_zero(cache);
    replace_cache(cls, cache);
    return cache;
}

// Places *entry, moving others aside. If one is left over, returns false with it and its selector.
DB_INLINE bool displace_entries(struct cache *cache, db_selector *selector, uintptr_t *entry)
{
    uint32_t slot = first_slot(cache, *selector);
    slot = entry_at(cache, slot) ? second_slot(cache, *selector) : slot;
    for (uint32_t moves = 0; moves <= MOST_MOVES && moves <= cache->count; moves++) {
        uintptr_t displaced = entry_at(cache, slot);
        if (displaced != RESERVED) {
            set_entry(cache, slot, *entry);
            if (!displaced) {
                cache->count++;
                return true;
            }
            *entry = displaced;
            *selector = selector_in(cache, slot, displaced);
        }
        slot ^= first_slot(cache, *selector) ^ second_slot(cache, *selector);
    }
    return false;
}

// The class's spare bits are 0 until it is listed, and then the size at which its next table starts.
DB_INLINE struct cache *start_cache(db_class *cls)
{
    uint32_t *starting_slots = &cls->state->strategy_bits;
    if (!*starting_slots && !list_caching_class(cls))
        return NULL;
    uint32_t fewest = fewest_slots(selectors_of(cls->runtime)->number_limit);
    *starting_slots = *starting_slots > fewest ? *starting_slots : fewest;
    struct cache *cache = allocate_cache(cls->runtime, *starting_slots);
    if (cache)
        atomic_store_explicit(&cls->cache[0], cache_word(cache), memory_order_release);
    return cache;
}

// Two choices of slot run out at about half full. Until an entry needs another to move, fuller is fine.
__attribute__((noinline)) static void insert_with_effort(db_class *cls, db_selector selector, uintptr_t entry)
{
    struct cache *cache = cache_of(cls);
    if (cache->count > (uint64_t)cache->mask * 9 / 16 && !(cache = double_cache(cls)))
        return;
    while (!displace_entries(cache, &selector, &entry) && cache->count >= cache->mask / SPARSEST &&
           (cache = double_cache(cls)))
        continue;
}

DB_INLINE void insert_entry(db_class *cls, db_selector selector, db_imp imp)
{
    struct cache *cache = cache_of(cls);
    if (DB_UNLIKELY(!cache->mask) && !(cache = start_cache(cls)))
        return;
    uint32_t first = first_slot(cache, selector), second = second_slot(cache, selector);
    uintptr_t in_first = entry_at(cache, first), in_second = entry_at(cache, second);
    if (DB_UNLIKELY(smaller_of(in_first ^ selector, in_second ^ selector) < IMP_LIMIT))
        return;
    if (DB_UNLIKELY(smaller_of(in_first, in_second))) {
        insert_with_effort(cls, selector, (uintptr_t)imp ^ selector);
        return;
    }
    set_entry(cache, in_first ? second : first, (uintptr_t)imp ^ selector);
    cache->count++;
}

// The selector is in the cache.
static void remove_entry(db_class *cls, db_selector selector)
{
    struct cache *cache = cache_of(cls);
    uint32_t first = first_slot(cache, selector);
    set_entry(cache, (entry_at(cache, first) ^ selector) < IMP_LIMIT ? first : second_slot(cache, selector),
              0);
    cache->count--;
    DB_OBSERVE(cls->runtime, DB_EVENT_ENTRY_CHANGED, .cls = cls, .selector = selector);
}

static void flush_cache(db_class *cls)
{
    const struct cache *cache = cache_of(cls);
    if (!cache->mask)
        return;
    if (cache->count)
        DB_OBSERVE(cls->runtime, DB_EVENT_CACHE_FLUSHED, .cls = cls);
    cls->state->strategy_bits = cache->mask + 1;
    replace_cache(cls, EMPTY_CACHE);
}
