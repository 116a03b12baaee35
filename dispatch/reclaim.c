// Frees replaced cache tables once no thread can still be reading them.
//
// objc4 asks the kernel where each thread is. Here threads say so themselves, at checkpoints, which is
// quiescent-state reclamation and costs a cache hit nothing. It is not liburcu's because that one is shared
// by the whole process and can only block, while a writer here holds the lock that readers may be waiting
// for.
#include "internal.h"

#include <string.h>

enum {
    FIRST_GARBAGE_SLOTS = 128,
    OBJC4_COLLECTION_BYTES = 32 * 1024,
    CACHE_LINE_BYTES = 64
};

struct db_retired {
    void *block;
    size_t bytes;
};

struct db_thread {
    _Atomic uint64_t seen_epoch;
    db_runtime *runtime;
    pthread_t identity;
    db_thread *next;
    char padding[CACHE_LINE_BYTES]; // keeps two threads' checkpoints off one cache line
};

static bool reserve_slots(db_runtime *runtime, size_t count)
{
    struct db_garbage *garbage = &runtime->garbage;
    if (count <= garbage->capacity)
        return true;
    size_t capacity = garbage->capacity ? garbage->capacity : FIRST_GARBAGE_SLOTS;
    while (capacity < count)
        capacity *= 2;
    struct db_retired *items = db_reallocate(&runtime->head.heap, garbage->items,
                                             garbage->capacity * sizeof *items, capacity * sizeof *items);
    if (!items)
        return false;
    garbage->items = items;
    garbage->capacity = capacity;
    return true;
}

static void free_block(db_runtime *runtime, void *block, size_t bytes)
{
    if (db_models_objc4(runtime))
        db_free(&runtime->head.heap, block, bytes);
    else
        db_block_pool_free(&runtime->head.heap, &runtime->small_blocks, block, bytes);
}

static void free_oldest(db_runtime *runtime, size_t count)
{
    struct db_garbage *garbage = &runtime->garbage;
    if (!count)
        return;
    for (size_t index = 0; index < count; index++) {
        free_block(runtime, garbage->items[index].block, garbage->items[index].bytes);
        garbage->bytes -= garbage->items[index].bytes;
    }
    garbage->count -= count;
    garbage->sealed_count = 0;
    memmove(garbage->items, garbage->items + count, garbage->count * sizeof *garbage->items);
}

// The calling thread is not in a cache probe, so only the others count.
void db_collect_garbage(db_runtime *runtime)
{
    struct db_garbage *garbage = &runtime->garbage;
    uint64_t epoch = atomic_load_explicit(&garbage->epoch, memory_order_relaxed);
    bool alone = true, all_caught_up = true;
    for (db_thread *thread = garbage->threads; thread; thread = thread->next) {
        if (pthread_equal(thread->identity, pthread_self()))
            continue;
        alone = false;
        all_caught_up &= atomic_load_explicit(&thread->seen_epoch, memory_order_acquire) == epoch;
    }
    if (all_caught_up)
        free_oldest(runtime, alone ? garbage->count : garbage->sealed_count);
    if (garbage->count && !garbage->sealed_count) {
        garbage->sealed_count = garbage->count;
        atomic_store_explicit(&garbage->epoch, epoch + 1, memory_order_release);
    }
}

// While threads are registered, the list always has a slot for every live block, so retiring cannot fail.
void *db_shared_allocate(db_runtime *runtime, size_t bytes)
{
    struct db_garbage *garbage = &runtime->garbage;
    if (garbage->threads && !reserve_slots(runtime, garbage->count + garbage->live_blocks + 1))
        return NULL;
    void *block = db_models_objc4(runtime)
                      ? db_allocate_zeroed(&runtime->head.heap, bytes)
                      : db_block_pool_allocate(&runtime->head.heap, &runtime->small_blocks, bytes);
    garbage->live_blocks += block != NULL;
    return block;
}

void db_shared_retire(db_runtime *runtime, void *block, size_t bytes)
{
    struct db_garbage *garbage = &runtime->garbage;
    if (!block)
        return;
    garbage->live_blocks--;
    bool listed = garbage->threads || db_models_objc4(runtime);
    if (!listed || !reserve_slots(runtime, garbage->count + 1)) {
        free_block(runtime, block, bytes);
        return;
    }
    garbage->items[garbage->count++] = (struct db_retired){block, bytes};
    garbage->bytes += bytes;
    if (!db_models_objc4(runtime) || garbage->bytes >= OBJC4_COLLECTION_BYTES)
        db_collect_garbage(runtime);
}

void db_release_garbage(db_runtime *runtime)
{
    struct db_garbage *garbage = &runtime->garbage;
    free_oldest(runtime, garbage->count);
    db_free(&runtime->head.heap, garbage->items, garbage->capacity * sizeof *garbage->items);
}

db_thread *db_thread_register(db_runtime *runtime)
{
    struct db_garbage *garbage = &runtime->garbage;
    db_lock(runtime);
    db_thread *thread = reserve_slots(runtime, garbage->count + garbage->live_blocks)
                            ? db_allocate_zeroed(&runtime->head.heap, sizeof *thread)
                            : NULL;
    if (thread) {
        thread->runtime = runtime;
        thread->identity = pthread_self();
        thread->next = garbage->threads;
        garbage->threads = thread;
        db_thread_checkpoint(thread);
    }
    db_unlock(runtime);
    return thread;
}

void db_thread_checkpoint(db_thread *thread)
{
    uint64_t epoch = atomic_load_explicit(&thread->runtime->garbage.epoch, memory_order_acquire);
    atomic_store_explicit(&thread->seen_epoch, epoch, memory_order_release);
}

void db_thread_unregister(db_thread *thread)
{
    db_runtime *runtime = thread->runtime;
    db_lock(runtime);
    db_thread **link = &runtime->garbage.threads;
    while (*link != thread)
        link = &(*link)->next;
    *link = thread->next;
    db_free(&runtime->head.heap, thread, sizeof *thread);
    db_collect_garbage(runtime);
    db_unlock(runtime);
}
