// Measures one case: builds its trials, times and checks them, and counts their work in an untimed pass.
#pragma once

#include "harness/trial.h"

// Where the state for each timing comes from.
enum repetition {
    REPEAT_AS_IT_IS, // the region leaves its state as it found it
    REPEAT_REWOUND,  // `rewind` puts it back
    REPEAT_REBUILT,  // a new runtime each time; for strategies only
    REPEAT_FORKED    // a new process each time, which builds its own state
};

typedef void trial_step(struct trial *trial);

// The steps of a trial, and how often it is repeated.
struct timing {
    const void *context;
    db_policy policy;
    enum repetition repetition;
    size_t runtimes; // for a region too short to time alone: run it in so many runtimes, as one batch

    // Only `region` is timed. The others may be NULL.
    trial_step *prepare, *rewind, *region, *check;

    // For REPEAT_FORKED, in place of `region`: takes the sample itself, timing its parts with time_step().
    double (*sample)(struct trial *trial);

    size_t operations; // in the region; the sample is divided by it
    double seconds;    // to spend on repeats, in a default run; 0 for none
    bool uncounted;    // skip the pass with an observer
};

// Gives the job's case its sample and counts, or its failure.
void job_time(struct job *job, const struct scenario *scenario, struct timing timing);

// The time of one step that cannot be repeated.
double time_step(trial_step *step, struct trial *trial);

uint64_t allocator_calls(struct db_heap_counts counts);
