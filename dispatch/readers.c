#include "readers.h"

#include "internal.h"

#ifdef __linux__
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

_Thread_local struct db_reader db_this_reader;
_Alignas(64) _Atomic uint64_t db_epoch = 1;

static _Alignas(64) struct {
    pthread_mutex_t lock; // nothing is locked inside it
    struct db_reader *first;
    pthread_key_t exit_key;
    bool is_ready;
} readers = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void lock_readers(void)
{
    pthread_mutex_lock(&readers.lock);
}

static void unlock_readers(void)
{
    pthread_mutex_unlock(&readers.lock);
}

static void link_reader(struct db_reader *reader)
{
    reader->next = readers.first;
    reader->link = &readers.first;
    if (reader->next)
        reader->next->link = &reader->next;
    readers.first = reader;
}

static void end_reader(void *ending)
{
    struct db_reader *reader = ending;
    lock_readers();
    *reader->link = reader->next;
    if (reader->next)
        reader->next->link = reader->link;
    unlock_readers();
    reader->mark = 0;
    reader->has_ended = true;
}

// Only the forking thread lives on in the child.
static void forget_other_readers(void)
{
    readers.first = NULL;
    if (db_is_listed_reader())
        link_reader(&db_this_reader);
    unlock_readers();
}

static void set_up(void)
{
    readers.is_ready = pthread_key_create(&readers.exit_key, end_reader) == 0 &&
                       pthread_atfork(lock_readers, unlock_readers, forget_other_readers) == 0;
}

bool db_list_this_reader(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    struct db_reader *reader = &db_this_reader;
    if (reader->has_ended || !readers.is_ready || pthread_setspecific(readers.exit_key, reader) != 0)
        return false;
    reader->identity = pthread_self();
    db_stop_reading();
    lock_readers();
    link_reader(reader);
    unlock_readers();
    return true;
}

bool db_has_other_readers(void)
{
    if (DB_KNOWN_SINGLE_THREADED)
        return false;
    lock_readers();
    bool found = readers.first && (readers.first != &db_this_reader || readers.first->next);
    unlock_readers();
    return found;
}

static bool any_mark_at_most(const db_runtime *runtime, uint64_t limit)
{
    lock_readers();
    const struct db_reader *reader = readers.first;
    while (reader &&
           (reader == &db_this_reader || atomic_load_explicit(&reader->mark, memory_order_acquire) > limit ||
            db_is_registered(runtime, reader->identity)))
        reader = reader->next;
    unlock_readers();
    return reader != NULL;
}

#ifdef __linux__
static bool membarrier(int command)
{
    return syscall(SYS_membarrier, command, 0, 0) == 0;
}

// The kernel refuses a process's first barrier, until it has been told to expect them.
static bool fence_every_thread(void)
{
    return membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED) ||
           (membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) &&
            membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED));
}
#else
static bool fence_every_thread(void)
{
    return false;
}
#endif

bool db_flush_reader_marks(const db_runtime *runtime)
{
    return !any_mark_at_most(runtime, DB_NOT_READING) || fence_every_thread();
}

bool db_readers_have_reached(const db_runtime *runtime, uint64_t epoch)
{
    return !any_mark_at_most(runtime, epoch - 1);
}
