// A libFuzzer target for the Mach-O reader. docs/import.md says how to run it.
#include "fuzz_macho.h"

#include "macho/binary.h"
#include "macho/link.h"
#include "macho/load_order.h"
#include "support/error.h"

bool imports(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) contents = g_bytes_new(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Workload) workload = NULL;
    struct binary *binary = binary_read("input", contents, (struct architecture_choice){0}, &error);
    if (binary) {
        g_autoptr(GPtrArray) binaries = g_ptr_array_new_with_free_func((GDestroyNotify)binary_free);
        g_autoptr(GPtrArray) renamed = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(binaries, binary);
        sort_into_load_order(binaries);
        workload = link_binaries("input", binaries, NULL, renamed, &error);
    }
    if (workload ? error != NULL : !g_error_matches(error, BENCH_ERROR, STATUS_BAD_INPUT))
        abort();
    return workload != NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    imports(data, size);
    return 0;
}
