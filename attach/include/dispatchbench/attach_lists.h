// attachLists on its own, for measuring it apart from any class.
#pragma once

#include <dispatchbench/heap.h>

// Puts `count` lists at the front of the array, in the order given. Adds the bytes of old list pointers
// that it moved to *bytes_moved. After a failure the array is as it was.
db_status db_attach_lists(db_heap *heap, db_policy policy, db_list_array *array, void *const *lists,
                          size_t count, size_t *bytes_moved);

// Frees the array's block, not its lists.
void db_list_array_release(db_heap *heap, db_list_array *array);

// "realloc-memmove", "malloc-copy" or "headroom".
const char *db_policy_name(db_policy policy);
