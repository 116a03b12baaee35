// A job as a suite sees it: in a worker, with one contender, measuring one of its cases.
#pragma once

#include "contenders/contender.h"
#include "harness/axis.h"

enum {
    MOST_MISSED = 3,
    MOST_SLICES = 15
};

// A class or a selector, and how many of a region's misses were its own. Unused if that is 0.
struct missed {
    char name[120]; // may be cut inside a character
    uint64_t misses;
};

// What measuring a case found. It holds no pointer to the heap, so it can come back from another process.
struct reading {
    enum case_status status;
    double value;
    double slices[MOST_SLICES]; // of which `value` is the median, if the case took turns
    size_t slice_count;
    struct {
        const char *name; // a literal
        uint64_t value;
    } counts[24];
    size_t count_count;
    struct most_missed {
        struct missed classes[MOST_MISSED], selectors[MOST_MISSED];
    } missed;
    char message[512]; // may be cut inside a character
};

// The first failure stands. `status` is CASE_FAILED or CASE_WRONG_ANSWER.
void reading_fail(struct reading *reading, enum case_status status, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void reading_count(struct reading *reading, const char *name, uint64_t value);

struct job {
    enum run_mode mode;
    uint64_t seed;     // of all that the suite makes up; it differs from round to round
    bool wants_counts; // true in the first round only
    const struct contender *contender;
    const struct workload *workload; // prepared, or NULL

    // The present case.
    const char *metric;
    const json_t *params;
    struct reading reading;
    char **steps; // that show a wrong answer in `explain`, or NULL
};

static inline bool job_measures(const struct job *job, const char *metric)
{
    return g_str_equal(job->metric, metric);
}

// Scales a time meant for a default run.
double seconds_for(const struct job *job, double seconds);
