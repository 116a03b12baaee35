#include "record/preload/recorder.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct spool *spool;
size_t spool_size;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static THREAD_LOCAL bool in_batch;
static size_t journal_size;
static uint64_t batch_start, clock_cost;

uint64_t clock_nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void *map_file(const char *path, size_t *size)
{
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return NULL;
    *size = (size_t)lseek(file, 0, SEEK_END);
    void *contents = mmap(NULL, *size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (contents == MAP_FAILED)
        return NULL;
    madvise(contents, *size, MADV_DONTDUMP);
    return contents;
}

// The part of two readings' cost that falls outside them is as much as falls between them.
static void measure_clock(void)
{
    clock_cost = UINT64_MAX;
    for (int attempt = 0; attempt < 16; attempt++) {
        uint64_t start = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
        uint64_t cost = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start;
        clock_cost = cost < clock_cost ? cost : clock_cost;
    }
}

void journal_open(const char *path)
{
    size_t header_size;
    const char *last_slash = strrchr(path, '/');
    struct spool_header *header = last_slash ? map_file(path, &header_size) : NULL;
    if (!header)
        return;
    size_t index = atomic_fetch_add(&header->process_count, 1);
    int file = index < SPOOL_PROCESSES ? header->files[index] : -1;
    munmap(header, header_size);
    if (file < 0 || !sends_open())
        return;
    char spool_path[64];
    snprintf(spool_path, sizeof spool_path, "%.*s/%d", (int)(last_slash - path), path, file);
    measure_clock();
    spool = map_file(spool_path, &spool_size);
}

bool journal_begin(void)
{
    if (!spool || spool->full || in_batch)
        return false;
    in_batch = true;
    uint64_t start = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    pthread_mutex_lock(&mutex);
    batch_start = start;
    return true;
}

void journal_end(void)
{
    if (journal_size <= spool_journal_limit(spool_size))
        atomic_store_explicit(&spool->journal_size, (unsigned)journal_size, memory_order_release);
    spool->batch_time += clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - batch_start + clock_cost;
    pthread_mutex_unlock(&mutex);
    in_batch = false;
}

const char *journal_add(enum event_kind kind, uint32_t number, const void *address, const char *first,
                        const char *second)
{
    size_t start = journal_size;
    journal_size += EVENT_HEADER_SIZE + strlen(first) + 1 + strlen(second) + 1;
    if (journal_size > spool_journal_limit(spool_size)) {
        spool->full = true;
        return NULL;
    }
    char *event = spool->data + start;
    *event = (char)kind;
    memcpy(event + 1, &number, sizeof number);
    uint64_t wide_address = (uintptr_t)address;
    memcpy(event + 1 + sizeof number, &wide_address, sizeof wide_address);
    stpcpy(stpcpy(event + EVENT_HEADER_SIZE, first) + 1, second);
    return event + EVENT_HEADER_SIZE;
}
