// What the runner and a suite know of each other.
//
// In the main process a suite plans: it lists its cases, grouped into jobs. In every round each job gets a
// fresh worker process, with one entrant and one allocator, where the suite measures the job's cases.
#pragma once

#include "support/files.h"
#include "workload/workload.h"

#include <dispatchbench/types.h>

enum run_mode {
    MODE_QUICK,
    MODE_DEFAULT,
    MODE_FULL
};

enum entrant_kind {
    ENTRANT_OURS,     // tuned
    ENTRANT_MODEL,    // objc4-*
    ENTRANT_BASELINE, // the library's other strategies
    ENTRANT_LIMIT,    // floor and empty-call
    ENTRANT_RUNTIME,  // a real library
    ENTRANT_PLUGIN
};

// Something that can be named in --strategy.
struct entrant {
    const char *name, *summary;
    enum entrant_kind kind;
    const char *library;         // what to dlopen, for a real runtime or a plug-in; otherwise NULL
    const db_strategy *strategy; // set if entrant_is_strategy(), but for a plug-in only in a worker
};

// Whether it runs on our own runtime. A suite treats a plug-in as it treats a built-in strategy.
static inline bool entrant_is_strategy(const struct entrant *entrant)
{
    return entrant->kind != ENTRANT_LIMIT && entrant->kind != ENTRANT_RUNTIME;
}

#define SYSTEM_ALLOCATOR "system"

// Planning

// Each list ends with NULL and has at least one item.
struct plan {
    enum run_mode mode;
    uint64_t seed;
    const struct entrant *const *entrants;
    const char *const *allocators; // the first is the one to use where allocators are not swept
    const struct workload *const *workloads;
    bool entrants_chosen, allocators_chosen; // named by the user, so leave none out to save time
};

struct job_description {
    const struct entrant *entrant;   // NULL for cases whose strategy is "none"
    const char *allocator;           // NULL for the plan's first; SYSTEM_ALLOCATOR is always allowed
    const struct workload *workload; // NULL if the suite makes its own classes
    const char *group;               // a suite's jobs with the same group and workload run next to each other
    const char *environment;         // one more "NAME=VALUE" for the worker, or NULL
};

// Starts a job, and copies the strings. A job with no cases, perhaps because of --metric, is dropped.
void plan_job(struct plan *plan, struct job_description description);

// Adds a case to the latest job. `unit` is "ns" or "bytes". Takes over `params`, which may be NULL.
void plan_case(struct plan *plan, const char *metric, const char *unit, json_t *params);

// Records the point around which the suite varies one axis at a time. Takes over `params`.
void plan_centre(struct plan *plan, json_t *params);

// Measuring

struct job {
    enum run_mode mode;
    uint64_t seed; // the same in every round
    unsigned round;
    bool wants_counts; // true in the first round only
    const struct entrant *entrant;
    const char *allocator;
    const struct workload *workload; // prepared, or NULL
    const char *group;
};

// One case in one round.
struct trial {
    const char *metric;
    json_t *params;
};

// Ends the previous trial, which must have had a sample or a failure, and starts the next, in the order
// planned. Returns NULL after the last. Any case may be missing, because of --metric or an earlier failure.
//
// A crash or a hang fails the trial under way, and the rest go to a new worker. Before the first trial, it
// fails them all.
struct trial *job_next(struct job *job);

// A parameter that the case lacks is 0, "" or false.
size_t trial_number(const struct trial *trial, const char *param);
const char *trial_text(const struct trial *trial, const char *param);
bool trial_flag(const struct trial *trial, const char *param);

void trial_sample(struct trial *trial, double value);
void trial_count(struct trial *trial, const char *name, uint64_t value); // ignored unless counts are wanted

// The first failure stands, and discards the sample. `steps` are for `explain`, end with NULL, and may be
// NULL.
void trial_fail(struct trial *trial, const char *format, ...) G_GNUC_PRINTF(2, 3);
void trial_wrong_answer(struct trial *trial, const char *const *steps, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

struct suite {
    const char *name, *summary;
    void (*plan)(struct plan *plan);
    void (*measure)(struct job *job); // loops over job_next()
};

extern const struct suite lookup_suite, cache_suite, attach_suite, replay_suite, launch_suite, mutate_suite,
    threads_suite;

// Run by `audit`, and not offered by `run`.
extern const struct suite audit_suite;
