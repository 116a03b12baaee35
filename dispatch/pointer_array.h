// A growing array of pointers. Ready for use when zeroed.
#pragma once

#include <dispatchbench/heap.h>

struct db_pointer_array {
    void **items;
    size_t count, capacity;
};

// Makes room for `extra` more items, so that `items[count++] = item` cannot fail.
bool db_array_reserve(db_heap *heap, struct db_pointer_array *array, size_t extra);
void db_array_release(db_heap *heap, struct db_pointer_array *array);
