// Many small blocks that are all freed together. Ready for use when zeroed.
#pragma once

#include <dispatchbench/heap.h>

struct db_arena {
    struct db_arena_chunk *newest;
    size_t used; // of the newest chunk
};

// Zeroed memory. `alignment` is a power of two, at most 16.
void *db_arena_allocate(db_heap *heap, struct db_arena *arena, size_t bytes, size_t alignment);
void db_arena_release(db_heap *heap, struct db_arena *arena);
