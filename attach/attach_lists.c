// attachLists: new lists go at the front, and only pointers move. The policies differ in how the block grows.
#include "attach_internal.h"

#include <string.h>

static size_t block_bytes(size_t capacity)
{
    return sizeof(struct db_list_block) + capacity * sizeof(void *);
}

static struct db_list_block *block_of(const db_list_array *array)
{
    return (uintptr_t)array->word & 1 ? (void *)((char *)array->word - 1) : NULL;
}

// 680: the block grows by exactly what is added, in place if the allocator can, and the old lists slide up.
static struct db_list_block *grow_in_place(db_heap *heap, struct db_list_block *block, size_t capacity)
{
    block = db_reallocate(heap, block, block_bytes(block->capacity), block_bytes(capacity));
    if (block)
        memmove(block->slots + capacity - block->count, block->slots + block->capacity - block->count,
                block->count * sizeof(void *));
    return block;
}

static struct db_list_block *copy_to_new_block(db_heap *heap, db_list_array *array, size_t capacity)
{
    struct db_lists old = db_list_array_view(array);
    struct db_list_block *block = db_allocate(heap, block_bytes(capacity));
    if (block) {
        memcpy(block->slots + capacity - old.count, old.items, old.count * sizeof(void *));
        db_list_array_release(heap, array);
    }
    return block;
}

db_status db_attach_lists(db_heap *heap, db_policy policy, db_list_array *array, void *const *lists,
                          size_t count, size_t *bytes_moved)
{
    if (count == 0)
        return DB_OK;
    if (!heap || !array || !lists || !lists[0])
        return DB_INVALID_ARGUMENT;
    if (count == 1 && !array->word) {
        array->word = lists[0];
        return DB_OK;
    }
    size_t old_count = db_list_array_view(array).count, total = old_count + count;
    struct db_list_block *block = block_of(array);
    if (!block || total > block->capacity) {
        bool exact = policy == DB_POLICY_REALLOC_MEMMOVE || policy == DB_POLICY_MALLOC_COPY;
        size_t capacity = exact ? total : total + old_count;
        if (capacity > UINT32_MAX)
            return DB_NO_MEMORY;
        block = block && policy == DB_POLICY_REALLOC_MEMMOVE ? grow_in_place(heap, block, capacity)
                                                             : copy_to_new_block(heap, array, capacity);
        if (!block)
            return DB_NO_MEMORY;
        block->capacity = (uint32_t)capacity;
        array->word = (char *)block + 1;
        if (bytes_moved)
            *bytes_moved += old_count * sizeof(void *);
    }
    block->count = (uint32_t)total;
    memcpy(block->slots + block->capacity - total, lists, count * sizeof(void *));
    return DB_OK;
}

void db_detach_lists(db_list_array *array, size_t count)
{
    struct db_list_block *block = block_of(array);
    if (block)
        block->count -= (uint32_t)count;
    else if (count)
        array->word = NULL;
}

void db_list_array_release(db_heap *heap, db_list_array *array)
{
    struct db_list_block *block = block_of(array);
    if (block)
        db_free(heap, block, block_bytes(block->capacity));
    array->word = NULL;
}

const char *db_policy_name(db_policy policy)
{
    if (policy == DB_POLICY_REALLOC_MEMMOVE)
        return "realloc-memmove";
    return policy == DB_POLICY_MALLOC_COPY ? "malloc-copy" : "headroom";
}
