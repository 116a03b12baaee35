// tuned's index of one class's own methods, across all its lists. The lists are never sorted or written.
//
// It starts as the names' fingerprints in search order, two bytes a method, which a search scans with vector
// compares and confirms by name. A class that is both large and often searched trades that for a hash table.
// Lists attached since the last search are added by the next one.
#pragma once

#include "selector_table.h"

enum {
    LANES = sizeof(pair_vector) / sizeof(uint16_t),
    SHORT_SCAN_METHODS = 128,
    SCAN_TURNS_PER_METHOD = 4, // about what hashing a method costs
    GROUP_LANES = 2 * LANES
};

// Scanned, the fingerprints fill the end, after zeros. Hashed, a method's address for each follows them.
struct method_index {
    uint32_t list_count : 30; // the oldest lists, which it covers
    bool is_hashed : 1;
    bool is_ready : 1; // nothing has been attached since it was brought up to date, and hashing is not due
    uint32_t count, capacity;
    uint32_t scan_turns; // in scans longer than SHORT_SCAN_METHODS
    _Alignas(8) uint16_t fingerprints[];
};

DB_INLINE struct method_index *index_of(const db_class *cls)
{
    return (struct method_index *)atomic_load_explicit(&cls->cache[1], memory_order_relaxed);
}

// Once scanning has cost as much as building the table would.
DB_INLINE bool is_hashing_due(const struct method_index *index)
{
    return index->scan_turns >= (uint64_t)index->count * SCAN_TURNS_PER_METHOD;
}

DB_INLINE db_method **hashed_methods(struct method_index *index)
{
    return (db_method **)(index->fingerprints + index->capacity);
}

static size_t index_bytes(size_t capacity, bool hashed)
{
    return sizeof(struct method_index) + capacity * (sizeof(uint16_t) + (hashed ? sizeof(db_method *) : 0));
}

static struct method_index *allocate_index(db_class *cls, size_t count, bool hashed)
{
    size_t step = hashed ? GROUP_LANES : LANES, capacity = (count + step - 1) & -step;
    struct method_index *index =
        capacity <= INT32_MAX ? db_shared_allocate(cls->runtime, index_bytes(capacity, hashed)) : NULL;
    if (index)
        *index = (struct method_index){.capacity = (uint32_t)capacity, .is_hashed = hashed};
    return index;
}

static void replace_index(db_class *cls, struct method_index *index)
{
    struct method_index *old = index_of(cls);
    if (old)
        db_shared_retire(cls->runtime, old, index_bytes(old->capacity, old->is_hashed));
    atomic_store_explicit(&cls->cache[1], (uintptr_t)index, memory_order_relaxed);
}

DB_INLINE void outdate_index(db_class *cls)
{
    if (index_of(cls))
        index_of(cls)->is_ready = false;
}

// Names in one image are usually the same string.
DB_INLINE bool is_named(const db_method *method, const char *name)
{
    return method->name == name || strcmp(method->name, name) == 0;
}

// A candidate is a slot with the right fingerprint. A search starts at this slot.
DB_INLINE uint32_t starting_slot(const struct method_index *index, uint16_t fingerprint)
{
    if (!index->is_hashed)
        return 0;
    return (uint32_t)((uint64_t)fingerprint * (index->capacity / GROUP_LANES) >> 16) * GROUP_LANES;
}

// Moves *slot on to a candidate, or returns false with it at the empty slot that ends the search.
DB_INLINE bool next_hashed(const struct method_index *index, uint16_t fingerprint, uint32_t *slot)
{
    for (uint32_t skipped = *slot % GROUP_LANES, group = *slot - skipped;;
         group += GROUP_LANES, skipped = 0) {
        group = group < index->capacity ? group : 0;
        const uint16_t *low = index->fingerprints + group;
        uint32_t alike = pairs_equal(low, low + LANES, fingerprint) >> skipped << skipped;
        uint32_t found = alike | pairs_equal(low, low + LANES, 0);
        if (DB_LIKELY(found)) {
            *slot = group + first_lane(found);
            return alike;
        }
    }
}

// A second vector that would pass the end repeats the first instead.
DB_INLINE bool next_scanned(struct method_index *index, uint16_t fingerprint, uint32_t *slot)
{
    const uint16_t *all = index->fingerprints;
    size_t last = index->capacity - LANES, skipped = *slot % LANES, group = *slot - skipped;
    uint32_t alike = 0;
    for (; group <= last; group += GROUP_LANES, skipped = 0) {
        alike = pairs_equal(all + group, all + smaller_of(group + LANES, last), fingerprint) >>
                skipped << skipped;
        if (alike)
            break;
    }
    if (DB_UNLIKELY(group > *slot + SHORT_SCAN_METHODS)) {
        // A match also means walking the lists to its method.
        index->scan_turns += (uint32_t)(group - *slot) / GROUP_LANES + (alike ? index->list_count : 0);
        index->is_ready = !is_hashing_due(index);
    }
    if (!alike)
        return false;
    *slot = (uint32_t)group + first_lane(alike);
    return *slot < index->capacity;
}

DB_INLINE bool next_candidate(struct method_index *index, uint16_t fingerprint, uint32_t *slot)
{
    return index->is_hashed ? next_hashed(index, fingerprint, slot) : next_scanned(index, fingerprint, slot);
}

static void put_hashed(struct method_index *index, uint16_t fingerprint, db_method *method, bool overriding)
{
    uint32_t slot = starting_slot(index, fingerprint);
    while (next_hashed(index, fingerprint, &slot) && !is_named(hashed_methods(index)[slot], method->name))
        slot++;
    if (overriding || !index->fingerprints[slot])
        hashed_methods(index)[slot] = method;
    index->fingerprints[slot] = fingerprint;
}

static void convert_to_hashed(db_class *cls, struct db_lists lists)
{
    const struct method_index *scanned = index_of(cls);
    struct method_index *hashed = allocate_index(cls, (size_t)scanned->count * 3 / 2 + 1, true);
    if (!hashed)
        return;
    hashed->list_count = scanned->list_count;
    hashed->count = scanned->count;
    const uint16_t *fingerprint = scanned->fingerprints + (scanned->capacity - scanned->count);
    for (size_t item = 0; item < lists.count; item++) {
        db_method_list *list = lists.items[item];
        for (uint32_t entry = 0; entry < list->count; entry++)
            put_hashed(hashed, *fingerprint++, &list->methods[entry], false);
    }
    replace_index(cls, hashed);
}

static size_t count_methods(struct db_lists lists, size_t list_count)
{
    size_t count = 0;
    for (size_t item = 0; item < list_count; item++)
        count += ((const db_method_list *)lists.items[item])->count;
    return count;
}

// Returns the index with room for the lists that it does not cover, or NULL when out of memory.
static struct method_index *make_room(db_class *cls, struct db_lists lists)
{
    struct method_index *old = index_of(cls);
    size_t kept = old ? old->count : 0;
    size_t count = kept + count_methods(lists, lists.count - (old ? old->list_count : 0));
    if (old && count <= (old->is_hashed ? old->capacity / 8 * 7 : old->capacity))
        return old;
    struct method_index *index = allocate_index(cls, count + kept / 4, false);
    if (!index)
        return NULL;
    if (old && !old->is_hashed) {
        index->list_count = old->list_count;
        index->count = old->count;
        index->scan_turns = old->scan_turns;
        memcpy(index->fingerprints + (index->capacity - kept), old->fingerprints + (old->capacity - kept),
               kept * sizeof(uint16_t));
    }
    replace_index(cls, index);
    return index;
}

static struct method_index *update_index(db_class *cls, struct db_lists lists)
{
    struct method_index *index = make_room(cls, lists);
    uint64_t seed = db_hash_seed(cls->runtime);
    for (; index && index->list_count < lists.count; index->list_count++) {
        db_method_list *list = lists.items[lists.count - 1 - index->list_count];
        index->count += list->count;
        if (index->is_hashed) {
            for (db_method *method = list->methods + list->count; method-- > list->methods;)
                put_hashed(index, fingerprint_of_hash(db_seeded_name_hash(method->name, seed)), method, true);
            continue;
        }
        uint16_t *fingerprints = index->fingerprints + (index->capacity - index->count);
        for (uint32_t entry = 0; entry < list->count; entry++)
            fingerprints[entry] = fingerprint_of_hash(db_seeded_name_hash(list->methods[entry].name, seed));
    }
    return index;
}

DB_INLINE db_method *method_at(const db_class *cls, struct method_index *index, uint32_t slot)
{
    if (index->is_hashed)
        return hashed_methods(index)[slot];
    size_t position = slot - (index->capacity - index->count);
    if (!cls->state->attached)
        return &((db_method_list *)cls->base[DB_METHODS].word)->methods[position];
    void *const *item = db_class_lists(cls, DB_METHODS).items;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a class with a candidate has a list
    for (; position >= ((db_method_list *)*item)->count; item++)
        position -= ((db_method_list *)*item)->count;
    return &((db_method_list *)*item)->methods[position];
}

// With no memory for an index, the answer must still be right.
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

// The class's index, ready to search. NULL if it has no methods, or when out of memory.
__attribute__((noinline)) static struct method_index *renew_index(db_class *cls)
{
    struct db_lists lists = db_class_lists(cls, DB_METHODS);
    struct method_index *index = lists.count ? update_index(cls, lists) : NULL;
    if (!index)
        return NULL;
    if (is_hashing_due(index)) {
        index->scan_turns = 0;
        convert_to_hashed(cls, lists);
    }
    index_of(cls)->is_ready = true;
    return index_of(cls);
}

static db_method *search_index(db_class *cls, uint16_t fingerprint, const char *name)
{
    struct method_index *index = index_of(cls);
    if ((!index || !index->is_ready) && !(index = renew_index(cls)))
        return scan_names(db_class_lists(cls, DB_METHODS), name);
    for (uint32_t slot = starting_slot(index, fingerprint); next_candidate(index, fingerprint, &slot); slot++)
        if (is_named(method_at(cls, index, slot), name))
            return method_at(cls, index, slot);
    return NULL;
}
