// How a suite declares its metrics. The planner, `list`, option checking and the report all read this, and
// docs/developing.md defines the words.
#pragma once

#include "harness/candidate.h"
#include "harness/job.h"

#define SYSTEM_ALLOCATOR "system"

enum {
    MOST_AXES = 4
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the fields are grouped by meaning
struct metric {
    const char *name;
    const char *unit;        // "ns" or "bytes"
    const char *title;       // "Warm lookup"
    const char *quantity;    // what one value is: "Time per send"
    const char *explanation; // what is measured, and how to read its plots
    bool is_stress;          // harsher than any recorded program, and so never a headline
    const struct axis *axes[MOST_AXES + 1];

    // For points that are too large together, though each is within its axis's range.
    bool (*fits)(const json_t *params);
    const char *limit;

    unsigned needs;                    // a contender's abilities
    bool has_no_contender;             // it is measured once, under the strategy name "none"
    const struct contender *companion; // a limit of its own, which takes part if anything else does

    enum {
        MADE_UP_CLASSES,
        FIRST_WORKLOAD, // or every one that the user named
        EVERY_WORKLOAD  // but only the first in a quick run that the user has not narrowed
    } workloads;
    enum {
        FIRST_ALLOCATOR,
        EVERY_ALLOCATOR,
        SYSTEM_ALLOCATOR_ONLY
    } allocators;

    // False leaves out a case that the fields above allow. May be NULL.
    bool (*is_wanted)(const struct candidate *candidate);

    const char *group;       // a suite's metrics with the same group, or none, share their jobs
    const char *environment; // one more "NAME=VALUE" for their workers, or NULL

    // Runs in a worker, and gives the job's present case a sample or a failure.
    void (*measure)(struct job *job);
};

struct suite {
    const char *name, *summary;
    const struct metric *metrics[4]; // an array for each source file, ended by a metric with no name

    // A program that it needs, which is also the name of its Debian package, and a way to get its version.
    const char *tool;
    char *(*tool_version)(GError **error);
};

// NULL past the last, and for an unknown name.
const struct metric *suite_metric(const struct suite *suite, size_t index);
const struct metric *suite_metric_named(const struct suite *suite, const char *name);

// The words that a report needs, for a result's context.
json_t *metric_describe(const struct metric *metric);
