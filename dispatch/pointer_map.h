// An open-addressed map from addresses to 16-byte values. Ready for use when zeroed.
#pragma once

#include <dispatchbench/heap.h>

// The map itself is 16 bytes, so that it can be the value of another.
struct db_pointer_map {
    struct db_map_slot *slots;
    uint32_t count, capacity;
};

struct db_map_slot {
    uintptr_t inverted_key; // so that 0 means empty and NULL is a valid key
    union db_map_value {
        struct db_pointer_map map;
        db_imp imp;
        const db_selector *reference;
        struct {
            void *pointer;
            uint32_t count, capacity;
        } array;
        struct {
            db_object *object;
            uint32_t policy;
        } association;
    } value;
};

// Both results are valid until the map next changes. A new key's value is zeroed.
union db_map_value *db_map_find(const struct db_pointer_map *map, const void *key);
union db_map_value *db_map_insert(db_heap *heap, struct db_pointer_map *map, const void *key);

bool db_map_reserve(db_heap *heap, struct db_pointer_map *map, size_t count);
void db_map_remove(struct db_pointer_map *map, union db_map_value *value);
void db_map_release(db_heap *heap, struct db_pointer_map *map);
