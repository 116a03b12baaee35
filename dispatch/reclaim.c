// Frees replaced cache tables once no thread can still be reading them.
//
// The garbage so far is sealed by starting a new epoch, and freed once every other thread has reached it. A
// registered thread says so at its checkpoints. Any other is watched through its mark: see readers.h. This is
// not liburcu's because that can only block, while a writer here holds the lock that readers may be waiting
// for.
#include "internal.h"
#include "readers.h"

#include <sched.h>
#include <string.h>

enum {
    FIRST_GARBAGE_SLOTS = 128,
    BATCH_BYTES = 32 * 1024, // objc4's threshold, and enough to be worth a call to the kernel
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
    if (capacity > UINT32_MAX)
        return false;
    struct db_retired *items = db_reallocate(&runtime->head.heap, garbage->items,
                                             garbage->capacity * sizeof *items, capacity * sizeof *items);
    if (!items)
        return false;
    garbage->items = items;
    garbage->capacity = (uint32_t)capacity;
    return true;
}

static void free_block(db_runtime *runtime, void *block, size_t bytes)
{
    if (runtime->traits.pools_small_blocks)
        db_block_pool_free(&runtime->head.heap, &runtime->small_blocks, block, bytes);
    else
        db_free(&runtime->head.heap, block, bytes);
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

bool db_is_registered(const db_runtime *runtime, pthread_t identity)
{
    const db_thread *thread = runtime->garbage.threads;
    while (thread && !pthread_equal(thread->identity, identity))
        thread = thread->next;
    return thread != NULL;
}

// Gives 0 if the readers cannot be watched, and so nothing may be freed.
static uint64_t start_epoch(const db_runtime *runtime)
{
    uint64_t epoch = atomic_fetch_add(&db_epoch, 1) + 1;
    return db_flush_reader_marks(runtime) ? epoch : 0;
}

// The calling thread is not in a cache probe, so only the others count.
static bool registered_threads_have_reached(const db_runtime *runtime, uint64_t epoch)
{
    for (const db_thread *thread = runtime->garbage.threads; thread; thread = thread->next)
        if (!pthread_equal(thread->identity, pthread_self()) &&
            atomic_load_explicit(&thread->seen_epoch, memory_order_acquire) < epoch)
            return false;
    return true;
}

static void free_sealed(db_runtime *runtime)
{
    const struct db_garbage *garbage = &runtime->garbage;
    if (garbage->sealed_count && registered_threads_have_reached(runtime, garbage->sealed_epoch) &&
        db_readers_have_reached(runtime, garbage->sealed_epoch))
        free_oldest(runtime, garbage->sealed_count);
}

void db_collect_garbage(db_runtime *runtime)
{
    struct db_garbage *garbage = &runtime->garbage;
    if (registered_threads_have_reached(runtime, UINT64_MAX) && !db_has_other_readers()) {
        free_oldest(runtime, garbage->count);
        return;
    }
    free_sealed(runtime);
    if (garbage->count && !garbage->sealed_count && (garbage->sealed_epoch = start_epoch(runtime))) {
        garbage->sealed_count = (uint32_t)garbage->count;
        free_sealed(runtime);
    }
}

// For a block that there is no memory to list. No thread is registered, and no reader blocks, so the wait is
// short.
static void wait_and_free(db_runtime *runtime, void *block, size_t bytes)
{
    uint64_t epoch = start_epoch(runtime);
    if (!epoch)
        return;
    while (!db_readers_have_reached(runtime, epoch))
        sched_yield();
    free_block(runtime, block, bytes);
}

// While threads are registered, the list always has a slot for every live block, so retiring cannot fail.
void *db_shared_allocate(db_runtime *runtime, size_t bytes)
{
    struct db_garbage *garbage = &runtime->garbage;
    if (garbage->threads && !reserve_slots(runtime, garbage->count + garbage->live_blocks + 1))
        return NULL;
    void *block = runtime->traits.pools_small_blocks
                      ? db_block_pool_allocate(&runtime->head.heap, &runtime->small_blocks, bytes)
                      : db_allocate_zeroed(&runtime->head.heap, bytes);
    garbage->live_blocks += block != NULL;
    return block;
}

void db_shared_retire(db_runtime *runtime, void *block, size_t bytes)
{
    struct db_garbage *garbage = &runtime->garbage;
    if (!block)
        return;
    garbage->live_blocks--;
    bool batched = runtime->traits.batches_garbage || db_has_other_readers();
    if (!batched && !garbage->threads) {
        free_block(runtime, block, bytes);
    } else if (!reserve_slots(runtime, garbage->count + 1)) {
        wait_and_free(runtime, block, bytes);
    } else {
        garbage->items[garbage->count++] = (struct db_retired){block, bytes};
        garbage->bytes += bytes;
        if (!batched || garbage->bytes >= BATCH_BYTES)
            db_collect_garbage(runtime);
    }
}

void db_release_garbage(db_runtime *runtime)
{
    struct db_garbage *garbage = &runtime->garbage;
    free_oldest(runtime, garbage->count);
    db_free(&runtime->head.heap, garbage->items, garbage->capacity * sizeof *garbage->items);
}

db_thread *db_thread_register(db_runtime *runtime)
{
    if (!runtime)
        return NULL;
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
    if (thread)
        atomic_store_explicit(&thread->seen_epoch, atomic_load_explicit(&db_epoch, memory_order_acquire),
                              memory_order_release);
}

void db_thread_unregister(db_thread *thread)
{
    if (!thread)
        return;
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
