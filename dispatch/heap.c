#include <dispatchbench/heap.h>
#include <stdlib.h>

static bool is_allowed(const db_heap *heap, size_t bytes)
{
    return !heap->gate.allow || heap->gate.allow(heap->gate.context, bytes);
}

static void *count_block(db_heap *heap, uint64_t *calls, void *block, size_t old_bytes, size_t bytes)
{
    if (block) {
        ++*calls;
        heap->counts.live_bytes += (uint64_t)bytes - old_bytes;
    }
    return block;
}

void *db_allocate(db_heap *heap, size_t bytes)
{
    return count_block(heap, &heap->counts.mallocs, is_allowed(heap, bytes) ? malloc(bytes) : NULL, 0, bytes);
}

void *db_allocate_zeroed(db_heap *heap, size_t bytes)
{
    return count_block(heap, &heap->counts.callocs, is_allowed(heap, bytes) ? calloc(1, bytes) : NULL, 0,
                       bytes);
}

void *db_reallocate(db_heap *heap, void *block, size_t old_bytes, size_t bytes)
{
    return count_block(heap, &heap->counts.reallocs, is_allowed(heap, bytes) ? realloc(block, bytes) : NULL,
                       old_bytes, bytes);
}

void db_free(db_heap *heap, void *block, size_t bytes)
{
    if (!block)
        return;
    heap->counts.frees++;
    heap->counts.live_bytes -= bytes;
    free(block);
}
