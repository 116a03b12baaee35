#include "pointer_map.h"

enum {
    FIRST_CAPACITY = 4
};

static uint32_t home_index(const struct db_pointer_map *map, uintptr_t inverted_key)
{
    return (uint32_t)((inverted_key * UINT64_C(0x9E3779B97F4A7C15)) >> 32) & (map->capacity - 1);
}

static struct db_map_slot *find_slot(const struct db_pointer_map *map, uintptr_t inverted_key)
{
    uint32_t index = home_index(map, inverted_key);
    while (map->slots[index].inverted_key && map->slots[index].inverted_key != inverted_key)
        index = (index + 1) & (map->capacity - 1);
    return &map->slots[index];
}

union db_map_value *db_map_find(const struct db_pointer_map *map, const void *key)
{
    struct db_map_slot *slot = map->count ? find_slot(map, ~(uintptr_t)key) : NULL;
    return slot && slot->inverted_key ? &slot->value : NULL;
}

bool db_map_reserve(db_heap *heap, struct db_pointer_map *map, size_t count)
{
    size_t capacity = map->capacity ? map->capacity : FIRST_CAPACITY;
    while (count > capacity / 4 * 3)
        capacity *= 2;
    if (capacity == map->capacity)
        return true;
    struct db_pointer_map grown = {NULL, map->count, (uint32_t)capacity};
    if (capacity > UINT32_MAX || !(grown.slots = db_allocate_zeroed(heap, capacity * sizeof *grown.slots)))
        return false;
    for (uint32_t index = 0; index < map->capacity; index++)
        if (map->slots[index].inverted_key)
            *find_slot(&grown, map->slots[index].inverted_key) = map->slots[index];
    db_map_release(heap, map);
    *map = grown;
    return true;
}

union db_map_value *db_map_insert(db_heap *heap, struct db_pointer_map *map, const void *key)
{
    union db_map_value *value = db_map_find(map, key);
    if (value || !db_map_reserve(heap, map, (size_t)map->count + 1))
        return value;
    struct db_map_slot *slot = find_slot(map, ~(uintptr_t)key);
    slot->inverted_key = ~(uintptr_t)key;
    map->count++;
    return &slot->value;
}

// Later entries move back into the hole, so there are no tombstones to pile up.
void db_map_remove(struct db_pointer_map *map, union db_map_value *value)
{
    uint32_t mask = map->capacity - 1;
    uint32_t hole = (uint32_t)((size_t)((char *)value - (char *)map->slots) / sizeof *map->slots);
    for (uint32_t index = (hole + 1) & mask; map->slots[index].inverted_key; index = (index + 1) & mask) {
        uint32_t home = home_index(map, map->slots[index].inverted_key);
        if (((index - home) & mask) >= ((index - hole) & mask)) {
            map->slots[hole] = map->slots[index];
            hole = index;
        }
    }
    map->slots[hole] = (struct db_map_slot){0};
    map->count--;
}

void db_map_release(db_heap *heap, struct db_pointer_map *map)
{
    db_free(heap, map->slots, map->capacity * sizeof *map->slots);
    *map = (struct db_pointer_map){0};
}
