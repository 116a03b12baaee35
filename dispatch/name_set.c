#include "name_set.h"

#include "name_hash.h"

enum {
    FIRST_CAPACITY = 64
};

// 680's NXMapTable keeps a value beside each key; 951's DenseSet keeps keys alone.
DB_INLINE size_t words_per_slot(enum db_rules rules)
{
    return rules == DB_RULES_680 ? 2 : 1;
}

DB_INLINE size_t hash_name(enum db_rules rules, const char *name)
{
    if (rules == DB_RULES_DEFAULT)
        return db_name_hash(name);
    uint32_t hash = 0;
    const unsigned char *bytes = (const unsigned char *)name;
    if (rules == DB_RULES_951) {
        for (; *bytes; bytes++)
            hash = 257 * hash + *bytes;
    } else {
        size_t length = strlen(name), at = 0;
        for (uint32_t word; at + sizeof word <= length; at += sizeof word) {
            memcpy(&word, bytes + at, sizeof word);
            hash ^= word;
        }
        for (; at < length; at++)
            hash ^= (uint32_t)bytes[at] << (8 * (at % 4));
    }
    // Neither hash has good low bits, and the models should not lose by that.
    return (hash * UINT64_C(0x9E3779B97F4A7C15)) >> 32;
}

// The slot that holds the name, or the empty one where it belongs.
DB_INLINE const char **find_slot(const struct db_name_set *set, enum db_rules rules, const char *name)
{
    size_t index = hash_name(rules, name);
    for (size_t step = 1;; index += step++) {
        const char **slot = &set->slots[(index & (set->capacity - 1)) * words_per_slot(rules)];
        if (!*slot || *slot == name || strcmp(*slot, name) == 0)
            return slot;
    }
}

static size_t table_bytes(const struct db_name_set *set)
{
    return set->capacity * words_per_slot(set->rules) * sizeof *set->slots;
}

static bool has_room(size_t capacity, size_t count)
{
    return count <= capacity / 4 * 3;
}

bool db_name_set_reserve(db_heap *heap, struct db_name_set *set, size_t count)
{
    if (set->slots && has_room(set->capacity, count))
        return true;
    struct db_name_set grown = {.count = set->count, .capacity = FIRST_CAPACITY, .rules = set->rules};
    while (!has_room(grown.capacity, count))
        grown.capacity *= 2;
    grown.slots = db_allocate_zeroed(heap, table_bytes(&grown));
    if (!grown.slots)
        return false;
    for (size_t index = 0; set->slots && index < set->capacity; index++) {
        const char *name = set->slots[index * words_per_slot(set->rules)];
        if (name)
            *find_slot(&grown, grown.rules, name) = name;
    }
    db_name_set_release(heap, set);
    *set = grown;
    return true;
}

const char *db_name_set_find(const struct db_name_set *set, const char *name)
{
    return set->slots ? *find_slot(set, set->rules, name) : NULL;
}

DB_INLINE bool unique_names(db_heap *heap, struct db_name_set *set, enum db_rules rules, char *address,
                            size_t count, size_t stride)
{
    for (; count; count--, address += stride) {
        const char *name;
        memcpy(&name, address, sizeof name);
        const char **slot = find_slot(set, rules, name);
        if (!*slot) {
            if (DB_UNLIKELY(!has_room(set->capacity, set->count + 1))) {
                if (!db_name_set_reserve(heap, set, set->count + 1))
                    return false;
                slot = find_slot(set, rules, name);
            }
            *slot = name;
            set->count++;
        }
        memcpy(address, slot, sizeof name);
    }
    return true;
}

bool db_name_set_unique(db_heap *heap, struct db_name_set *set, void *addresses, size_t count, size_t stride)
{
    if (!set->slots && !db_name_set_reserve(heap, set, count))
        return false;
    if (set->rules == DB_RULES_680)
        return unique_names(heap, set, DB_RULES_680, addresses, count, stride);
    if (set->rules == DB_RULES_951)
        return unique_names(heap, set, DB_RULES_951, addresses, count, stride);
    return unique_names(heap, set, DB_RULES_DEFAULT, addresses, count, stride);
}

void db_name_set_release(db_heap *heap, struct db_name_set *set)
{
    db_free(heap, set->slots, table_bytes(set));
}
