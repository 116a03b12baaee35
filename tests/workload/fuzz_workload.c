// Any bytes give an error, or a workload whose every index can be followed.
#include "workload/format.h"
#include "workload/prepare.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Workload) workload = workload_parse((const char *)data, size, "input", &error);
    g_assert((workload == NULL) == (error != NULL));
    if (!workload)
        return 0;
    struct preparation preparation = {0};
    workload_count_agreement(workload, &preparation);
    g_assert(preparation.agreed + preparation.differed <= workload->send_count);
    workload_digest(workload);
    return 0;
}
