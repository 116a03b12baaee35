// A run: the chosen suites, measured round by round into a result.
#pragma once

#include "harness/turns.h"
#include "results/result.h"
#include "runner/allocators.h"
#include "suites/suites.h"
#include "workload/prepare.h"

// The strategy of a case that has no contender.
#define NO_CONTENDER "none"

// As on the command line. Each list ends with NULL, and a list that is NULL or a number that is 0 asks for
// the default. The seed has none.
struct run_options {
    const char *const *suites, *const *metrics, *const *strategies, *const *allocators;
    const struct suite *only_suite; // in place of `suites`, for one that `run` does not offer
    const char *const *runtimes;    // "NAME=LIBRARY"
    const char *const *plugins;
    json_t *sweeps;       // by axis: its points, as typed
    json_t *definitions;  // by macro: an array of its values
    const char *baseline; // the contender to which ratios are given
    const char *label;
    bool simulate;
    enum run_mode mode; // note that 0 is MODE_QUICK
    unsigned rounds;
    uint64_t seed;
    struct worker_limits limits;
    bool quiet;   // show no progress and no notes
    bool is_side; // of `versus`, which shows the progress itself
};

// Measures workloads that are prepared and have distinct names, and writes no file. The list ends with NULL.
// A case that fails is in the result, and is not an error.
struct result *run_suites(const struct run_options *options, const struct workload *const *workloads,
                          GError **error);

// The same, step by step

struct run_workload {
    const char *name; // distinct within the run
    int descriptor;
    struct workload *mapped;
    struct preparation preparation;
    bool is_default; // the user named none
    bool is_used;    // by some job
};

struct chosen_metric {
    const struct suite *suite;
    const struct metric *metric;
    json_t *points;
};

struct planned_job {
    const struct suite *suite;
    const struct contender *contender;
    const struct allocator *allocator;
    struct run_workload *workload;
    const char *group, *environment;
    GPtrArray *cases; // of struct result_case
    double seconds;   // that it last took, or 0
};

struct run {
    struct run_options options; // with the defaults filled in
    GArray *metrics;            // of struct chosen_metric
    GPtrArray *contenders;
    GPtrArray *allocators; // the first `allocator_count` are the chosen ones; the system's is always here
    size_t allocator_count;
    GPtrArray *workloads;    // of struct run_workload
    GPtrArray *groups;       // of arrays of struct planned_job, whose cases are compared with each other
    GHashTable *shown_wrong; // contenders whose failure the user has been shown
    struct result *result;
    unsigned finished_rounds;
    const char *simulation_file; // with --simulate, where Valgrind writes
};

// Resolves every name, builds the plug-ins, and has workers try the allocators and libraries. The lists in
// `options` must outlive the run.
struct run *run_new(const struct run_options *options, GError **error);

// Whether a chosen metric would use one more default workload.
bool run_wants_workload(const struct run *run);

// Copies the workload. `preparation` may be NULL.
struct run_workload *run_add_workload(struct run *run, const struct workload *workload,
                                      const struct preparation *preparation, GError **error);

// Lists the jobs and their cases. Call it once, after adding the workloads.
bool run_plan(struct run *run, GError **error);

// Checks each plug-in's answers against linear's, and fails the cases of one that is wrong. The workload that
// shows it goes into `folder`, unless that is NULL.
void run_check_plugins(struct run *run, const char *folder);

// Measures the rounds, and calls `finished_round`, unless it is NULL, after each. An interruption ends it
// early without an error, and leaves the samples of the finished rounds.
typedef bool round_function(const struct run *run, void *context, GError **error);
bool run_measure(struct run *run, round_function *finished_round, void *context, GError **error);

// Replaces a case's samples with one in that round's layout, from a worker of its own, or fails the case.
// With `turns`, the worker takes turns with another, and its slices are returned. Otherwise NULL is.
json_t *run_sample_case(const struct run *run, struct result_case *entry, unsigned round,
                        const struct turns *turns);

// Everything that a round makes up or lays out comes from this. The first round, which counts, has the run's.
static inline uint64_t round_seed(uint64_t run_seed, unsigned round)
{
    return run_seed + round * 0x9E3779B97F4A7C15;
}

// For each strategy that a suite found wrong on a workload, writes the workload into `folder` and shows the
// command that replays the steps.
bool run_show_wrong_answers(struct run *run, const char *folder, GError **error);

// A line on standard error, unless the run is quiet.
void run_note(const struct run *run, const char *format, ...) G_GNUC_PRINTF(2, 3);

void run_free(struct run *run);
typedef struct run Run;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

struct worker_limits default_limits(enum run_mode mode);
