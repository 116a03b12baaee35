// tuned's index of one class's own methods, across all its lists. The lists are never sorted or written.
//
// It starts as the names' fingerprints in search order, two bytes a method, which a search scans with vector
// compares and confirms by name. A class that is both large and often searched trades that for a hash table.
#pragma once

#include "context.h"
#include "hashed_index.h"

// A class's second cache word holds an address above a 16-bit form. Unless the index is HASHED, the form has
// the number of fingerprints, and the address is their end. They fill the end of their block, after zeros.
enum {
    MOST_SCANNED = (1 << 14) - 1,
    UNFINISHED = 1 << 14, // it covers no list, or only the class's own if that was prelinked
    HASHED = 1 << 15,

    SHORT_SCAN_METHODS = 128,
    HASHING_COST = 512 // in scans, with the page faults of 12 bytes a method
};

struct method_index {
    void *address;
    uint32_t form;
};

#define NO_INDEX ((struct method_index){NULL, UNFINISHED})

DB_INLINE uintptr_t index_word(struct method_index index)
{
    return (uintptr_t)index.address << 16 | index.form;
}

DB_INLINE struct method_index index_of(const db_class *cls)
{
    uintptr_t word = atomic_load_explicit(&cls->cache[1], memory_order_relaxed);
    return (struct method_index){(void *)(word >> 16), (uint16_t)word};
}

DB_INLINE void set_index(db_class *cls, struct method_index index)
{
    atomic_store_explicit(&cls->cache[1], index_word(index), memory_order_relaxed);
}

// Whole vectors, and in a large index up to an eighth to spare, so that adding lists copies little.
DB_INLINE size_t scanned_capacity(size_t count)
{
    size_t step = count <= SHORT_SCAN_METHODS ? LANES : (size_t)1 << (28 - __builtin_clz((uint32_t)count));
    return (count + step - 1) & -step;
}

static void drop_index(db_class *cls)
{
    struct method_index index = index_of(cls);
    size_t capacity = scanned_capacity(index.form & MOST_SCANNED);
    if (index.form == HASHED)
        db_shared_retire(cls->runtime, index.address,
                         hashed_bytes(((struct hashed_index *)index.address)->capacity));
    else if (capacity)
        db_shared_retire(cls->runtime, (uint16_t *)index.address - capacity, capacity * sizeof(uint16_t));
    set_index(cls, NO_INDEX);
}

static size_t count_methods(struct db_lists lists)
{
    size_t count = 0;
    for (size_t item = 0; item < lists.count; item++)
        count += ((const db_method_list *)lists.items[item])->count;
    return count;
}

// Puts the lists in front of those that the index covers. False if they are too long, or when out of memory.
static bool add_scanned(db_class *cls, struct db_lists lists)
{
    uint16_t *end = index_of(cls).address;
    size_t kept = index_of(cls).form & MOST_SCANNED, count = kept + count_methods(lists);
    if (count > MOST_SCANNED)
        return false;
    if (count > scanned_capacity(kept)) {
        uint16_t *block = db_shared_allocate(cls->runtime, scanned_capacity(count) * sizeof *block);
        if (!block)
            return false;
        block += scanned_capacity(count);
        if (kept) {
            memcpy(block - kept, end - kept, kept * sizeof *end);
            drop_index(cls);
        }
        end = block;
    }
    set_index(cls, (struct method_index){end, (uint32_t)count});
    uint64_t seed = db_hash_seed(cls->runtime);
    for (size_t item = 0; item < lists.count; item++) {
        const db_method_list *list = lists.items[item];
        for (const db_method *method = list->methods; method < list->methods + list->count; method++)
            *(end - count--) = fingerprint_of_hash(db_seeded_name_hash(method->name, seed));
    }
    return true;
}

// A table that replaces a full one has room for as many methods again.
static bool make_hashed(db_class *cls)
{
    struct db_lists lists = db_class_lists(cls, DB_METHODS);
    struct hashed_index *hashed =
        allocate_hashed(cls->runtime, count_methods(lists) * (index_of(cls).form == HASHED ? 2 : 1));
    if (!hashed)
        return false;
    fill_hashed(hashed, lists, db_hash_seed(cls->runtime));
    drop_index(cls);
    set_index(cls, (struct method_index){hashed, HASHED});
    return true;
}

static bool prelink_index(db_class *cls)
{
    struct db_lists own = db_list_array_view(&cls->base[DB_METHODS]);
    if (index_of(cls).form != UNFINISHED || count_methods(own) > MOST_SCANNED)
        return true;
    if (!add_scanned(cls, own))
        return false;
    set_index(cls, (struct method_index){index_of(cls).address, index_of(cls).form | UNFINISHED});
    return true;
}

// The class's first `count` lists are new. An index that cannot take them is made again when next needed.
static void extend_index(db_class *cls, size_t count)
{
    struct db_lists lists = {db_class_lists(cls, DB_METHODS).items, count};
    struct method_index index = index_of(cls);
    if (index.form & UNFINISHED)
        return;
    if (index.form == HASHED && has_room_for(index.address, count_methods(lists)))
        add_hashed(index.address, lists, db_hash_seed(cls->runtime));
    else if (index.form == HASHED ? !make_hashed(cls) : !add_scanned(cls, lists))
        drop_index(cls);
}

static bool finish_index(db_class *cls)
{
    struct db_lists lists = db_class_lists(cls, DB_METHODS);
    lists.count -= index_of(cls).form != UNFINISHED;
    return add_scanned(cls, lists) || make_hashed(cls);
}

// Hashes the index once scanning has cost as much as that will. A match also means walking the lists.
__attribute__((noinline)) static void charge_long_scan(db_class *cls, size_t count)
{
    size_t cost =
        notes_of(cls)->scan_cost + 1 + db_class_lists(cls, DB_METHODS).count * GROUP_LANES / 2 / count;
    notes_of(cls)->scan_cost = cost < HASHING_COST ? (uint16_t)cost : 0;
    if (cost >= HASHING_COST)
        make_hashed(cls);
}

// The method whose fingerprint is `distance` from the end. The class's own list is last, and most used.
DB_INLINE db_method *method_at(const db_class *cls, struct method_index index, size_t distance)
{
    db_method_list *own = cls->base[DB_METHODS].word;
    if (own && distance <= own->count)
        return &own->methods[own->count - distance];
    size_t position = index.form - distance;
    void *const *item = db_class_lists(cls, DB_METHODS).items;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a class with a fingerprint has a list
    for (; position >= ((db_method_list *)*item)->count; item++)
        position -= ((db_method_list *)*item)->count;
    return &((db_method_list *)*item)->methods[position];
}

// How far from the end the first such fingerprint is, or 0. A second vector that would pass the end repeats
// the first instead.
DB_INLINE size_t scan_fingerprints(struct method_index index, uint16_t fingerprint)
{
    const uint16_t *end = index.address;
    for (ptrdiff_t left = (index.form + LANES - 1) / LANES * LANES; left > 0; left -= GROUP_LANES) {
        uint32_t alike = pairs_equal(end - left, end - (left > LANES ? left - LANES : left), fingerprint);
        if (alike)
            return (size_t)left - first_lane(alike);
    }
    return 0;
}

// With no index, the answer must still be right.
static db_method *scan_names(struct db_lists lists, const char *name)
{
    for (size_t item = 0; item < lists.count; item++) {
        db_method_list *list = lists.items[item];
        for (uint32_t entry = 0; entry < list->count; entry++)
            if (is_named(&list->methods[entry], name))
                return &list->methods[entry];
    }
    return NULL;
}

// Searches an index of any form.
__attribute__((noinline)) static db_method *search_index(db_class *cls, uint16_t fingerprint,
                                                         const char *name)
{
    if (index_of(cls).form & UNFINISHED && !finish_index(cls))
        return scan_names(db_class_lists(cls, DB_METHODS), name);
    if (index_of(cls).form > SHORT_SCAN_METHODS && index_of(cls).form != HASHED)
        charge_long_scan(cls, index_of(cls).form);
    struct method_index index = index_of(cls);
    if (index.form == HASHED)
        return search_hashed(index.address, fingerprint, name);
    for (size_t distance = scan_fingerprints(index, fingerprint); distance; distance--)
        if (*((uint16_t *)index.address - distance) == fingerprint &&
            is_named(method_at(cls, index, distance), name))
            return method_at(cls, index, distance);
    return NULL;
}

// The same, sooner in the usual cases: a scan whose first match is the method, and a hash table.
DB_INLINE db_method *search_index_quickly(db_class *cls, uint16_t fingerprint, const char *name)
{
    struct method_index index = index_of(cls);
    if (DB_LIKELY(index.form <= MOST_SCANNED)) {
        size_t distance = scan_fingerprints(index, fingerprint);
        db_method *method = distance ? method_at(cls, index, distance) : NULL;
        if (DB_UNLIKELY(index.form - distance > SHORT_SCAN_METHODS))
            charge_long_scan(cls, index.form);
        if (!method || DB_LIKELY(is_named(method, name)))
            return method;
    } else if (index.form == HASHED) {
        return search_hashed(index.address, fingerprint, name);
    }
    return search_index(cls, fingerprint, name);
}
