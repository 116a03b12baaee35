// Which threads are reading a cache, for those that have not registered to say so themselves.
//
// A thread marks itself for the length of each probe, with plain stores to a word of its own. A writer that
// wants to free a table pays for the ordering, as objc4 does, with one call to the kernel. Threads belong to
// the process, so this is the one thing that runtimes share.
#pragma once

#include <dispatchbench/strategy.h>
#include <pthread.h>

#ifdef __GLIBC__
#include <sys/single_threaded.h>
#define DB_KNOWN_SINGLE_THREADED __libc_single_threaded
#else
#define DB_KNOWN_SINGLE_THREADED false
#endif

#define DB_NOT_READING UINT64_MAX // later than any epoch

struct db_reader {
    _Atomic uint64_t mark; // 0 until the thread is listed; during a read, the epoch at which it began
    pthread_t identity;
    struct db_reader *next, **link;
    bool has_ended;
};

#pragma GCC visibility push(hidden)
extern _Thread_local struct db_reader db_this_reader __attribute__((tls_model("initial-exec")));
extern _Atomic uint64_t db_epoch;
#pragma GCC visibility pop

// False if the thread cannot be listed, as when it is exiting. It must then read only under the lock.
bool db_list_this_reader(void);

DB_INLINE bool db_is_listed_reader(void)
{
    return DB_LIKELY(atomic_load_explicit(&db_this_reader.mark, memory_order_relaxed));
}

// For a listed thread, which must not block until it stops.
DB_INLINE void db_start_reading(void)
{
    atomic_store_explicit(&db_this_reader.mark, atomic_load_explicit(&db_epoch, memory_order_acquire),
                          memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
}

DB_INLINE void db_stop_reading(void)
{
    atomic_store_explicit(&db_this_reader.mark, DB_NOT_READING, memory_order_release);
}

DB_INLINE bool db_is_reading(void)
{
    uint64_t mark = atomic_load_explicit(&db_this_reader.mark, memory_order_relaxed);
    return mark && mark != DB_NOT_READING;
}

// If not, a thread that reads later will see all that this one has written.
bool db_has_other_readers(void);

// These two leave out the calling thread, and those that are registered with the runtime.

// Makes visible the mark of each read under way. False if the kernel refuses.
bool db_flush_reader_marks(const db_runtime *runtime);

// Whether every read that began before `epoch` is over. The marks must have been flushed since it began.
bool db_readers_have_reached(const db_runtime *runtime, uint64_t epoch);
