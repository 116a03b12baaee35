// Turns what a recorded process left in its spool into a workload.
#pragma once

#include "record/spool.h"
#include "workload/workload.h"

// The process could have overwritten its spool, so nothing in it is trusted. `lost_sends` counts those
// whose message was not wholly written down.
struct workload *spool_convert(const struct spool *spool, uint64_t *lost_sends, GError **error);
