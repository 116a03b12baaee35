#include "vector.h"

bool db_vector_reserve(db_heap *heap, struct db_vector *vector, size_t extra)
{
    if (vector->count + extra <= vector->capacity)
        return true;
    size_t capacity = 2 * vector->count + extra;
    void **items =
        db_reallocate(heap, vector->items, vector->capacity * sizeof *items, capacity * sizeof *items);
    if (!items)
        return false;
    vector->items = items;
    vector->capacity = capacity;
    return true;
}

void db_vector_release(db_heap *heap, struct db_vector *vector)
{
    db_free(heap, vector->items, vector->capacity * sizeof *vector->items);
    *vector = (struct db_vector){0};
}
