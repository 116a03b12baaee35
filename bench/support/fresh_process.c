#include "support/fresh_process.h"

#include <errno.h>
#include <glib.h>
#include <link.h>
#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void end_like(int status)
{
    if (WIFSIGNALED(status)) {
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    _exit(WIFEXITED(status) && WEXITSTATUS(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
}

void in_fresh_process(void (*work)(void *context), void *context, void *result, size_t result_bytes)
{
    // The last byte tells a copy that finished from one in which a contender called exit(0).
    char *shared = mmap(NULL, result_bytes + 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = shared == MAP_FAILED ? -1 : fork();
    if (child < 0)
        g_error("cannot start a fresh process: %s", g_strerror(errno));
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        work(context);
        memcpy(shared, result, result_bytes);
        shared[result_bytes] = 1;
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (!shared[result_bytes])
        end_like(status);
    memcpy(result, shared, result_bytes);
    munmap(shared, result_bytes + 1);
}

static int map_code(struct dl_phdr_info *library, size_t size G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    for (const ElfW(Phdr) *segment = library->dlpi_phdr; segment < library->dlpi_phdr + library->dlpi_phnum;
         segment++) {
        uintptr_t start = library->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            madvise((void *)(start - start % page), segment->p_memsz + start % page, MADV_POPULATE_READ);
    }
    return 0;
}

void settle_process(void)
{
    dl_iterate_phdr(map_code, NULL);
    malloc_trim(0);
}

// A sanitizer replaces malloc, and mallinfo2 does not see it.
size_t sanitizer_live_bytes(void) __asm__("__sanitizer_get_current_allocated_bytes") __attribute__((weak));

static size_t live_heap_bytes(void)
{
    if (sanitizer_live_bytes)
        return sanitizer_live_bytes();
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

struct growth {
    void (*work)(void *context);
    void *context;
    size_t bytes;
};

static void *measure_growth(void *context)
{
    struct growth *growth = context;
    g_free(g_malloc(1)); // makes the arena
    size_t before = live_heap_bytes();
    growth->work(growth->context);
    size_t after = live_heap_bytes();
    growth->bytes = MAX(after, before) - before;
    return NULL;
}

// A new thread gets a new arena. With the highest threshold, large blocks stay in it, not rounded up to
// pages.
size_t in_empty_arena(void (*work)(void *context), void *context)
{
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    struct growth growth = {work, context, 0};
    g_thread_join(g_thread_new("measured", measure_growth, &growth));
    return growth.bytes;
}
