// Small blocks that are freed one by one, with no header and no call to the allocator for each. Larger ones
// pass through to the heap. Ready for use when zeroed.
#pragma once

#include "arena.h"

#include <string.h>

enum {
    POOL_STEP_BYTES = 8,
// Under a sanitizer every block is the allocator's own, so that misuse of any is seen.
#ifdef DB_SANITIZED
    LARGEST_POOLED_BYTES = 0
#else
    LARGEST_POOLED_BYTES = 528
#endif
};

struct db_block_pool {
    struct db_arena arena;
    void *free_blocks[LARGEST_POOLED_BYTES / POOL_STEP_BYTES + 1]; // by size, linked by their first word
};

// Zeroed, and aligned to 8 bytes.
static inline void *db_block_pool_allocate(db_heap *heap, struct db_block_pool *pool, size_t bytes)
{
    if (bytes > LARGEST_POOLED_BYTES)
        return db_allocate_zeroed(heap, bytes);
    size_t steps = (bytes + POOL_STEP_BYTES - 1) / POOL_STEP_BYTES;
    void **block = pool->free_blocks[steps];
    if (!block)
        return db_arena_allocate(heap, &pool->arena, steps * POOL_STEP_BYTES, POOL_STEP_BYTES);
    pool->free_blocks[steps] = *block;
    return memset(block, 0, bytes);
}

static inline void db_block_pool_free(db_heap *heap, struct db_block_pool *pool, void *block, size_t bytes)
{
    if (bytes > LARGEST_POOLED_BYTES) {
        db_free(heap, block, bytes);
        return;
    }
    void **first = &pool->free_blocks[(bytes + POOL_STEP_BYTES - 1) / POOL_STEP_BYTES];
    *(void **)block = *first;
    *first = block;
}
