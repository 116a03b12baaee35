#pragma once

#include "harness/timing.h"
#include "support/fresh_process.h"

#define MEMORY_EXPLANATION                                                                                   \
    "Live heap, plus method lists rewritten in place, whose pages a real process could otherwise share."

// The bytes that a contender holds once it is warm, less those that it held after `prepare`, which may be
// NULL. The worker must run on the system's allocator, with NO_THREAD_CACHE.
void measure_memory(struct job *job, trial_step *prepare);
