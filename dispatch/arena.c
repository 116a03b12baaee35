#include "arena.h"

// Chunks double, so that a tiny arena stays tiny, up to a size that wastes little in a large one.
enum {
    FIRST_CHUNK_BYTES = 256,
    LARGEST_CHUNK_BYTES = 8192
};

struct db_arena_chunk {
    struct db_arena_chunk *older;
    size_t capacity;
    _Alignas(16) char bytes[];
};

void *db_arena_allocate(db_heap *heap, struct db_arena *arena, size_t bytes, size_t alignment)
{
    size_t start = (arena->used + alignment - 1) & ~(alignment - 1);
    if (!arena->newest || start + bytes > arena->newest->capacity) {
        size_t capacity = arena->newest ? 2 * arena->newest->capacity : FIRST_CHUNK_BYTES;
        capacity = capacity < LARGEST_CHUNK_BYTES ? capacity : LARGEST_CHUNK_BYTES;
        capacity = capacity > bytes ? capacity : bytes;
        struct db_arena_chunk *chunk = db_allocate_zeroed(heap, sizeof *chunk + capacity);
        if (!chunk)
            return NULL;
        chunk->older = arena->newest;
        chunk->capacity = capacity;
        arena->newest = chunk;
        start = 0;
    }
    arena->used = start + bytes;
    return arena->newest->bytes + start;
}

void db_arena_release(db_heap *heap, struct db_arena *arena)
{
    while (arena->newest) {
        struct db_arena_chunk *chunk = arena->newest;
        arena->newest = chunk->older;
        db_free(heap, chunk, sizeof *chunk + chunk->capacity);
    }
}
