#include "record/preload/recorder.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct spool *spool;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static THREAD_LOCAL bool in_batch;
static size_t journal_size;

// The program and its children then see the environment that they would have had alone.
static void leave_environment(void)
{
    unsetenv(SPOOL_VARIABLE);
    Dl_info library;
    char *list = getenv("LD_PRELOAD");
    char *entry = list && dladdr(&spool, &library) ? strstr(list, library.dli_fname) : NULL;
    if (!entry)
        return;
    const char *rest = entry + strlen(library.dli_fname);
    if (entry == list && !*rest) {
        unsetenv("LD_PRELOAD");
        return;
    }
    rest += *rest == ':';
    memmove(entry, rest, strlen(rest) + 1);
}

static void *map_part(int file, off_t offset, size_t size)
{
    void *part = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
    if (part == MAP_FAILED)
        return NULL;
    madvise(part, size, MADV_DONTDUMP);
    return part;
}

static struct spool *claim_spool(int file)
{
    struct spool_header *header = map_part(file, 0, SPOOL_HEADER_SIZE);
    if (!header)
        return NULL;
    size_t index = atomic_fetch_add(&header->process_count, 1);
    munmap(header, SPOOL_HEADER_SIZE);
    if (index >= SPOOL_PROCESSES || !sends_open())
        return NULL;
    return map_part(file, spool_offset(index), sizeof(struct spool));
}

static void stop_in_child(void)
{
    spool = NULL;
}

void journal_open(void)
{
    const char *path = getenv(SPOOL_VARIABLE);
    if (!path)
        return;
    int file = open(path, O_RDWR | O_CLOEXEC);
    leave_environment();
    if (file < 0)
        return;
    spool = claim_spool(file);
    close(file);
    if (spool) {
        strncpy(spool->program, program_invocation_short_name, sizeof spool->program - 1);
        pthread_atfork(NULL, NULL, stop_in_child);
    }
}

bool journal_begin(void)
{
    if (!spool || spool->full || in_batch)
        return false;
    in_batch = true;
    pthread_mutex_lock(&mutex);
    return true;
}

void journal_end(void)
{
    if (journal_size <= JOURNAL_SIZE)
        atomic_store_explicit(&spool->journal_size, (unsigned)journal_size, memory_order_release);
    pthread_mutex_unlock(&mutex);
    in_batch = false;
}

const char *journal_add(enum event_kind kind, uint32_t number, const char *first, const char *second)
{
    size_t start = journal_size;
    journal_size += EVENT_HEADER_SIZE + strlen(first) + 1 + strlen(second) + 1;
    if (journal_size > JOURNAL_SIZE) {
        spool->full = true;
        return NULL;
    }
    char *event = spool->journal + start;
    *event = (char)kind;
    memcpy(event + 1, &number, sizeof number);
    stpcpy(stpcpy(event + EVENT_HEADER_SIZE, first) + 1, second);
    return event + EVENT_HEADER_SIZE;
}
