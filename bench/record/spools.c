#include "record/spools.h"

#include "support/error.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

// Each spool is a file of its own, because `ulimit -f` holds for files in memory too.
bool spools_create(struct spools *spools, GError **error)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    spools->size = MIN(limit.rlim_cur, SPOOL_SIZE);
    if (spools->size < SMALLEST_SPOOL)
        return failure(error, "cannot start recording: 'ulimit -f' must allow files of %d KiB",
                       SMALLEST_SPOOL >> 10);
    struct spool_header header = {0};
    bool made = true;
    for (size_t index = 0; made && index < SPOOL_PROCESSES; index++) {
        int file = header.files[index] = spools->files[index] =
            memfd_create("dispatchbench-spool", MFD_CLOEXEC);
        made = file >= 0 && ftruncate(file, (off_t)spools->size) == 0;
    }
    spools->header_file = made ? memfd_create("dispatchbench-spools", MFD_CLOEXEC) : -1;
    return (spools->header_file >= 0 &&
            write(spools->header_file, &header, sizeof header) == sizeof header) ||
           failure(error, "cannot start recording: %s", g_strerror(errno));
}

static uint64_t chunks_of_process(const struct spools *spools, pid_t process)
{
    uint64_t count = 0;
    for (size_t index = 0; index < SPOOL_PROCESSES; index++)
        if (spools->heads[index] && spools->heads[index]->process == process)
            count += spools->heads[index]->chunk_count;
    return count;
}

bool spools_read(struct spools *spools, GError **error)
{
    struct spool_header header = {0};
    if (pread(spools->header_file, &header, sizeof header, 0) < 0)
        return failure(error, "cannot read the recording: %s", g_strerror(errno));
    spools->claimed = header.process_count;
    for (size_t index = 0; index < MIN(spools->claimed, SPOOL_PROCESSES); index++) {
        struct spool head;
        if (pread(spools->files[index], &head, sizeof head, 0) == sizeof head && head.journal_size > 0)
            spools->heads[index] = memcpy(g_aligned_alloc(1, sizeof head, SPOOL_PAGE), &head, sizeof head);
    }

    const struct spool *busiest = NULL;
    for (size_t index = 0; index < SPOOL_PROCESSES; index++) {
        const struct spool *head = spools->heads[index];
        if (head && (!busiest ||
                     chunks_of_process(spools, head->process) > chunks_of_process(spools, busiest->process)))
            busiest = head;
    }
    spools->busiest.spool_size = spools->size;
    for (size_t index = 0; busiest && index < SPOOL_PROCESSES; index++) {
        if (!spools->heads[index] || spools->heads[index]->process != busiest->process)
            continue;
        const struct spool *spool = mmap(NULL, spools->size, PROT_READ, MAP_SHARED, spools->files[index], 0);
        if (spool == MAP_FAILED)
            return failure(error, "cannot read the recording: %s", g_strerror(errno));
        spools->busiest.spools[spools->busiest.program_count++] = spool;
    }
    return true;
}

void spools_clear(struct spools *spools)
{
    for (size_t index = 0; index < SPOOL_PROCESSES; index++)
        g_aligned_free(spools->heads[index]);
    for (size_t index = 0; index < spools->busiest.program_count; index++)
        munmap((void *)spools->busiest.spools[index], spools->size);
}
