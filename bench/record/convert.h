// Turns what a recorded process left in its spool into a workload.
#pragma once

#include "record/spool.h"
#include "workload/workload.h"

// A spool for each program that the process ran, in order.
struct recorded_process {
    const struct spool *spools[SPOOL_PROCESSES];
    size_t program_count, spool_size;
};

// The process could have overwritten its spools, so nothing in them is trusted. `lost_sends` counts those
// whose message was not wholly written down.
struct workload *spool_convert(const struct recorded_process *process, uint64_t *lost_sends, GError **error);

// Returns one of a spool's names as valid UTF-8.
char *spool_name(const char name[PROGRAM_NAME_SIZE]);
