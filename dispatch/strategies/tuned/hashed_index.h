// The index of a class that is both large and often searched: a hash table of its methods' addresses.
#pragma once

#include "selector.h"

enum {
    LANES = sizeof(pair_vector) / sizeof(uint16_t),
    GROUP_LANES = 2 * LANES
};

// A method's address for each fingerprint follows them.
struct hashed_index {
    uint32_t count, capacity;
    uint16_t fingerprints[];
};

// Names in one image are usually the same string.
DB_INLINE bool is_named(const db_method *method, const char *name)
{
    return method->name == name || strcmp(method->name, name) == 0;
}

DB_INLINE db_method **hashed_methods(struct hashed_index *index)
{
    return (db_method **)(index->fingerprints + index->capacity);
}

static size_t hashed_bytes(size_t capacity)
{
    return sizeof(struct hashed_index) + capacity * (sizeof(uint16_t) + sizeof(db_method *));
}

static struct hashed_index *allocate_hashed(db_runtime *runtime, size_t count)
{
    size_t capacity = (count * 5 / 4 / GROUP_LANES + 1) * GROUP_LANES;
    struct hashed_index *index =
        capacity <= INT32_MAX ? db_shared_allocate(runtime, hashed_bytes(capacity)) : NULL;
    if (index)
        index->capacity = (uint32_t)capacity;
    return index;
}

DB_INLINE bool has_room_for(const struct hashed_index *index, size_t count)
{
    return index->count + count <= index->capacity / 8 * 7;
}

// The slot of the method with this name, or the empty one where it would go.
DB_INLINE uint32_t hashed_slot(struct hashed_index *index, uint16_t fingerprint, const char *name)
{
    uint32_t group = (uint32_t)((uint64_t)fingerprint * (index->capacity / GROUP_LANES) >> 16) * GROUP_LANES;
    for (;; group = group + GROUP_LANES < index->capacity ? group + GROUP_LANES : 0) {
        const uint16_t *low = index->fingerprints + group;
        for (uint32_t alike = pairs_equal(low, low + LANES, fingerprint); alike; alike = without_first(alike))
            if (DB_LIKELY(is_named(hashed_methods(index)[group + first_lane(alike)], name)))
                return group + first_lane(alike);
        uint32_t empty = pairs_equal(low, low + LANES, 0);
        if (DB_LIKELY(empty))
            return group + first_lane(empty);
    }
}

// Inlined, it would make every search slower, by up to a half with gcc.
__attribute__((noinline)) static db_method *search_hashed(struct hashed_index *index, uint16_t fingerprint,
                                                          const char *name)
{
    return hashed_methods(index)[hashed_slot(index, fingerprint, name)];
}

static void put_hashed(struct hashed_index *index, db_method *method, uint64_t seed, bool overriding)
{
    uint16_t fingerprint = fingerprint_of_hash(db_seeded_name_hash(method->name, seed));
    uint32_t slot = hashed_slot(index, fingerprint, method->name);
    if (overriding || !index->fingerprints[slot])
        hashed_methods(index)[slot] = method;
    index->fingerprints[slot] = fingerprint;
    index->count++;
}

// Goes in search order, so that the methods which a scan would find soonest get the nearest slots.
static void fill_hashed(struct hashed_index *index, struct db_lists lists, uint64_t seed)
{
    for (size_t item = 0; item < lists.count; item++) {
        db_method_list *list = lists.items[item];
        for (uint32_t entry = 0; entry < list->count; entry++)
            put_hashed(index, &list->methods[entry], seed, false);
    }
}

// Goes backwards, so that whichever method a search should find is the last of its name to be written.
static void add_hashed(struct hashed_index *index, struct db_lists lists, uint64_t seed)
{
    while (lists.count--) {
        db_method_list *list = lists.items[lists.count];
        for (uint32_t entry = list->count; entry--;)
            put_hashed(index, &list->methods[entry], seed, true);
    }
}
