// What one machine measured, sorted and grouped for a report. Times are only ever compared within a machine.
#pragma once

#include "report/pool.h"
#include "results/statistics.h"

// The cases of one metric on one workload.
struct topic {
    const struct machine *machine;
    const char *suite, *metric, *workload;
    GPtrArray *cases;
    json_t *centre;        // a value for each integer parameter, at which it rests while another varies
    const char *allocator; // the one under which strategies are compared
    GPtrArray *contests;   // lists of cases that differ only in their contender
    GPtrArray *headlines;  // the contests that stand for the whole topic
};

struct machine {
    struct pool *pool;
    const char *name;      // "machine 2", or "" if the report has no other
    struct result *result; // a copy, without home folders or host labels
    GPtrArray *cases;      // in the order of the report
    GPtrArray *topics;
};

// One machine for each result, or for each part of a merged one. Unreference the list before the pool goes.
GPtrArray *machines_new(struct pool *pool, const struct result *const *results, size_t count);

// NULL if there is none.
const struct topic *machine_topic(const struct machine *machine, const char *suite, const char *metric,
                                  const char *workload);

// Lists of neighbouring topics that share a suite and a workload.
GPtrArray *machine_chapters(const struct machine *machine);

bool workload_is_made_up(const struct machine *machine, const char *workload);

// Who competes in a case: its strategy, or its attach policy where no strategy takes part.
const char *case_contender(const struct result_case *entry);

// Cases that differ only in the two things named, which may be NULL, in order of first appearance. A name is
// "contender", "allocator" or that of a parameter.
GPtrArray *cases_group(struct pool *pool, const GPtrArray *cases, const char *first, const char *second);

// Whether each integer parameter but `axis`, which may be NULL, is at the topic's centre.
bool case_is_central(const struct topic *topic, const struct result_case *entry, const char *axis);

// Whether the case belongs to the comparison of contenders rather than to a sweep of allocators or policies.
bool case_is_plain(const struct topic *topic, const struct result_case *entry);

enum contender_kind strategy_kind(const struct machine *machine, const char *strategy);

// The case of those kinds with the lowest median, leaving out `except`. NULL if none of them succeeded.
const struct result_case *contest_best(const struct machine *machine, const GPtrArray *contest,
                                       unsigned kinds, const struct result_case *except);

// The best of the competing cases that beat `loser` beyond noise, or NULL. `loser` may be NULL or have
// failed.
const struct result_case *contest_winner_over(const struct machine *machine, const GPtrArray *contest,
                                              const struct result_case *loser);

// The contender's case, whether or not it succeeded, or NULL.
const struct result_case *contest_find(const GPtrArray *contest, const char *contender);

static inline const struct result_case *first_case(const GPtrArray *cases)
{
    return cases->pdata[0];
}

static inline const char *chapter_suite(const GPtrArray *chapter)
{
    return ((const struct topic *)chapter->pdata[0])->suite;
}

// The case if it is there and did not fail, or else NULL.
static inline const struct result_case *succeeded(const struct result_case *entry)
{
    return entry && entry->status == CASE_OK ? entry : NULL;
}

static inline double case_value(const struct result_case *entry)
{
    return median(case_samples(entry), entry->samples->len);
}

static inline bool same(const char *first, const char *second)
{
    return g_strcmp0(first, second) == 0;
}
