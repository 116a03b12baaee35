// Any bytes, as a message log with and without a workload, give a trace that can be replayed or an error.
#include "workload/prepare.h"
#include "workload/resolver.h"

#include <sys/mman.h>
#include <unistd.h>

static void prepare_and_check(const char *name, const char *path)
{
    struct preparation preparation;
    g_autoptr(GError) error = NULL;
    g_autoptr(Workload) workload = workload_prepare(name, path, 1, &preparation, &error);
    g_assert((workload == NULL) == (error != NULL));
    if (!workload)
        return;
    g_autoptr(Resolver) resolver = resolver_new(workload);
    for (size_t index = 0; index < workload->send_count; index++)
        g_assert(resolver_find(resolver, workload->messages[workload->sends[index]], ALL_IMAGES));
    g_assert(preparation.agreed + preparation.differed == workload->send_count + preparation.unanswered);
    g_autofree char *description = preparation_describe(workload, &preparation);
    g_assert(g_utf8_validate(description, -1, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("log", 0);
    ssize_t written = write(file, data, size);
    g_assert(written == (ssize_t)size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    prepare_and_check(NULL, path);
    prepare_and_check("family", path);
    close(file);
    return 0;
}
