#pragma once

#include "harness/job.h"

// Races both of a strategy's entries on several threads, while categories keep making its answers stale.
// A race can be missed, but one that is reported happened.
struct reading check_on_threads(const struct contender *contender, uint64_t seed);
