// The one place where the library allocates, counts and can be made to fail.
#pragma once

#include <dispatchbench/types.h>

// Asked before each allocation; false makes it fail. Threads may call it at the same time.
struct db_allocation_gate {
    bool (*allow)(void *context, size_t bytes);
    void *context;
};

struct db_heap_counts {
    uint64_t mallocs, callocs, reallocs, frees;
    uint64_t live_bytes; // as requested, without the allocator's overhead
};

// Ready for use when zeroed. It has no lock: its owner keeps threads apart.
typedef struct db_heap {
    struct db_allocation_gate gate;
    struct db_heap_counts counts;
} db_heap;

void *db_allocate(db_heap *heap, size_t bytes);
void *db_allocate_zeroed(db_heap *heap, size_t bytes);
void *db_reallocate(db_heap *heap, void *block, size_t old_bytes, size_t bytes);
void db_free(db_heap *heap, void *block, size_t bytes);
