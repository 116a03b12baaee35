#include "pointer_array.h"

bool db_array_reserve(db_heap *heap, struct db_pointer_array *array, size_t extra)
{
    if (array->count + extra <= array->capacity)
        return true;
    size_t capacity = 2 * array->count + extra;
    void **items =
        db_reallocate(heap, array->items, array->capacity * sizeof *items, capacity * sizeof *items);
    if (!items)
        return false;
    array->items = items;
    array->capacity = capacity;
    return true;
}

void db_array_release(db_heap *heap, struct db_pointer_array *array)
{
    db_free(heap, array->items, array->capacity * sizeof *array->items);
    *array = (struct db_pointer_array){0};
}
