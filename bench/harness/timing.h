// Runs one case: builds its state, times it, checks its answers, and counts its work in an untimed pass.
#pragma once

#include "harness/trial.h"

// Where the state for each timing comes from.
enum repetition {
    REPEAT_AS_IT_IS, // the region leaves its state as it found it
    REPEAT_REWOUND,  // `rewind` puts it back
    REPEAT_REBUILT,  // a new runtime each time; for strategies only
    REPEAT_FORKED    // a new process each time, which builds its own state
};

typedef void session_step(struct session *session);

struct experiment {
    const void *context;
    db_policy policy;
    enum repetition repetition;
    size_t runtimes; // for a region too short to time alone: run it in so many runtimes, as one batch

    // Only `region` is timed. The others may be NULL.
    session_step *prepare, *rewind, *region, *check;

    // For REPEAT_FORKED, in place of `region`: takes the sample itself.
    double (*sample)(struct session *session);

    size_t operations; // in the region; the sample is divided by it
    double seconds;    // to spend on repeats, in a default run; 0 for none
    bool steadied;     // REPEAT_FORKED: outlast `seconds`, within reason, to get a median of three
    bool uncounted;    // skip the pass with an observer
};

// Gives the trial its sample and counts, or its failure.
void experiment_run(const struct job *job, struct trial *trial, const struct scenario *scenario,
                    struct experiment experiment);

// The time of one step that cannot be repeated.
double time_step(session_step *step, struct session *session);

uint64_t allocator_calls(struct db_heap_counts counts);

// Scales a time meant for a default run.
double seconds_for(const struct job *job, double seconds);
