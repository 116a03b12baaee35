// The spools of one recording, as `dispatchbench record` holds them.
#pragma once

#include "record/convert.h"

struct spools {
    int header_file, files[SPOOL_PROCESSES];
    size_t size; // of each

    // Filled in by spools_read().
    unsigned claimed;                     // how many programs asked for one, which may be more than there are
    struct spool *heads[SPOOL_PROCESSES]; // copies without the data; NULL for one that is not in use
    struct recorded_process busiest;      // has no programs if nothing was recorded
};

bool spools_create(struct spools *spools, GError **error);

// A script may start several processes. The one that sent the most is taken to be the one meant.
bool spools_read(struct spools *spools, GError **error);
void spools_clear(struct spools *spools);

// Names on standard error whatever the recording of the busiest process leaves out.
void print_omissions(const struct spools *spools, size_t send_count, uint64_t lost_sends);
