#include "name_set.h"

#include "name_hash.h"

enum {
    FIRST_CAPACITY = 64,
    BATCH = 32
};

DB_INLINE size_t words_per_slot(enum db_name_table kind)
{
    return kind == DB_NX_MAP_TABLE ? 2 : 1;
}

// Up to 8 bytes of a name, the first in the lowest bits.
DB_INLINE uint64_t load_bytes(const char *bytes, size_t count)
{
    uint64_t word = 0;
    if (count == sizeof word) {
        memcpy(&word, bytes, sizeof word);
        return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? word : __builtin_bswap64(word);
    }
    while (count--)
        word = word << 8 | (unsigned char)bytes[count];
    return word;
}

// Eight rounds of h = 257h + byte, with no round waiting for the one before.
DB_INLINE uint32_t mix_dense(uint32_t hash, uint64_t word)
{
    const uint32_t two_rounds = 257 * 257, four_rounds = two_rounds * two_rounds;
    const uint64_t lanes = 0x000000FF000000FF;
    uint64_t first = (word & lanes) * 257 + (word >> 8 & lanes);
    uint64_t second = (word >> 16 & lanes) * 257 + (word >> 24 & lanes);
    return hash * (four_rounds * four_rounds) +
           ((uint32_t)first * two_rounds + (uint32_t)second) * four_rounds +
           (uint32_t)(first >> 32) * two_rounds + (uint32_t)(second >> 32);
}

// Zero bytes in front change nothing, so the odd bytes go first, and the rest are whole words.
DB_INLINE uint32_t dense_set_hash(const char *name, size_t length)
{
    size_t odd = length % 8;
    uint64_t first = length < 8 ? load_bytes(name, length) : load_bytes(name, 8);
    uint32_t hash = mix_dense(0, first << 8 << 8 * (7 - odd));
    for (size_t at = odd; at < length; at += 8)
        hash = mix_dense(hash, load_bytes(name + at, 8));
    return hash;
}

// Each byte is xored into one of four positions, in rotation.
DB_INLINE uint32_t map_table_hash(const char *name, size_t length)
{
    uint64_t hash =
        length < 8 ? load_bytes(name, length) : load_bytes(name + length - 8, 8) >> 8 >> 8 * (7 - length % 8);
    for (size_t at = 0; at + 8 <= length; at += 8)
        hash ^= load_bytes(name + at, 8);
    return (uint32_t)(hash ^ hash >> 32);
}

DB_INLINE size_t hash_name(enum db_name_table kind, const char *name)
{
    if (kind == DB_PLAIN_NAME_TABLE)
        return db_name_hash(name);
    uint32_t hash =
        kind == DB_DENSE_SET ? dense_set_hash(name, strlen(name)) : map_table_hash(name, strlen(name));
    // Neither hash has good low bits, and the models should not lose by that.
    return (hash * UINT64_C(0x9E3779B97F4A7C15)) >> 32;
}

DB_INLINE const char **slot_at(const struct db_name_set *set, enum db_name_table kind, size_t index)
{
    return &set->slots[(index & (set->capacity - 1)) * words_per_slot(kind)];
}

// The slot that holds the name, or the empty one where it belongs.
DB_INLINE const char **find_hashed(const struct db_name_set *set, enum db_name_table kind, const char *name,
                                   size_t hash)
{
    for (size_t index = hash, step = 1;; index += step++) {
        const char **slot = slot_at(set, kind, index);
        if (!*slot || *slot == name || strcmp(*slot, name) == 0)
            return slot;
    }
}

DB_INLINE const char **find_slot(const struct db_name_set *set, enum db_name_table kind, const char *name)
{
    return find_hashed(set, kind, name, hash_name(kind, name));
}

// For a name known to be absent, which need not be compared with those on the way.
static const char **free_slot(const struct db_name_set *set, const char *name)
{
    size_t index = hash_name(set->kind, name);
    for (size_t step = 1; *slot_at(set, set->kind, index);)
        index += step++;
    return slot_at(set, set->kind, index);
}

static size_t table_bytes(const struct db_name_set *set)
{
    return set->capacity * words_per_slot(set->kind) * sizeof *set->slots;
}

static bool has_room(size_t capacity, size_t count)
{
    return count <= capacity / 4 * 3;
}

bool db_name_set_reserve(db_heap *heap, struct db_name_set *set, size_t count)
{
    if (set->slots && has_room(set->capacity, count))
        return true;
    struct db_name_set grown = {.count = set->count, .capacity = FIRST_CAPACITY, .kind = set->kind};
    while (!has_room(grown.capacity, count))
        grown.capacity *= 2;
    // Written now, as objc4's tables are: a page from calloc would fault once when probed and again when
    // filled.
    grown.slots = db_allocate(heap, table_bytes(&grown));
    if (!grown.slots)
        return false;
    memset(grown.slots, 0, table_bytes(&grown));
    for (size_t index = 0; set->slots && index < set->capacity; index++) {
        const char *name = set->slots[index * words_per_slot(set->kind)];
        if (name)
            *free_slot(&grown, name) = name;
    }
    db_name_set_release(heap, set);
    *set = grown;
    return true;
}

const char *db_name_set_find(const struct db_name_set *set, const char *name)
{
    return set->slots ? *find_slot(set, set->kind, name) : NULL;
}

DB_INLINE bool unique_name(db_heap *heap, struct db_name_set *set, enum db_name_table kind, char *address,
                           const char *name, size_t hash)
{
    const char **slot = find_hashed(set, kind, name, hash);
    if (!*slot) {
        if (DB_UNLIKELY(!has_room(set->capacity, set->count + 1))) {
            if (!db_name_set_reserve(heap, set, set->count + 1))
                return false;
            slot = find_hashed(set, kind, name, hash);
        }
        *slot = name;
        set->count++;
    }
    memcpy(address, slot, sizeof name);
    return true;
}

// Works in batches, so that the cache misses of the names, of their slots and of the names in those overlap.
DB_INLINE bool unique_names(db_heap *heap, struct db_name_set *set, enum db_name_table kind, char *address,
                            size_t count, size_t stride)
{
    for (size_t size; (size = count < BATCH ? count : BATCH); count -= size) {
        const char *names[BATCH];
        size_t hashes[BATCH];
        for (size_t index = 0; index < size; index++) {
            memcpy(&names[index], address + index * stride, sizeof *names);
            __builtin_prefetch(names[index]);
        }
        for (size_t index = 0; index < size; index++) {
            hashes[index] = hash_name(kind, names[index]);
            __builtin_prefetch(slot_at(set, kind, hashes[index]));
        }
        for (size_t index = 0; index < size; index++)
            __builtin_prefetch(*slot_at(set, kind, hashes[index]));
        for (size_t index = 0; index < size; index++, address += stride)
            if (!unique_name(heap, set, kind, address, names[index], hashes[index]))
                return false;
    }
    return true;
}

bool db_name_set_unique(db_heap *heap, struct db_name_set *set, void *addresses, size_t count, size_t stride)
{
    if (!set->slots && !db_name_set_reserve(heap, set, count))
        return false;
    if (set->kind == DB_NX_MAP_TABLE)
        return unique_names(heap, set, DB_NX_MAP_TABLE, addresses, count, stride);
    if (set->kind == DB_DENSE_SET)
        return unique_names(heap, set, DB_DENSE_SET, addresses, count, stride);
    return unique_names(heap, set, DB_PLAIN_NAME_TABLE, addresses, count, stride);
}

void db_name_set_release(db_heap *heap, struct db_name_set *set)
{
    db_free(heap, set->slots, table_bytes(set));
}
