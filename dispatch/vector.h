// A growing array of pointers. Ready for use when zeroed.
#pragma once

#include <dispatchbench/heap.h>

struct db_vector {
    void **items;
    size_t count, capacity;
};

// Makes room for `extra` more items, so that `items[count++] = item` cannot fail.
bool db_vector_reserve(db_heap *heap, struct db_vector *vector, size_t extra);
void db_vector_release(db_heap *heap, struct db_vector *vector);
