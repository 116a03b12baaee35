// Contenders ranked at one point of one metric. Every ratio between contenders in a report comes from here.
#pragma once

#include "report/content/words.h"

struct standing {
    const char *contender;
    enum contender_kind kind;
    GPtrArray *entries;    // one for each workload that it ran
    struct estimate value; // their geometric mean; NAN if it failed or lacks a workload
};

struct ranking {
    const struct entry *sample; // any one of its entries, for the topic and the setting
    GPtrArray *workloads;
    GPtrArray *standings;             // lowest first, then those with no value, and then the limits
    const struct standing *reference; // the baseline, or the best if there is none; NULL if that has no value
};

// `entries` is not empty, and they differ only in their contender and workload.
struct ranking *ranking_new(const GPtrArray *entries);

// One ranking for each point among the entries. With `pooled`, each covers all of their workloads.
GPtrArray *rankings_of(const GPtrArray *entries, bool pooled);

// "textedit and app (made-up trace)".
const char *ranking_workloads(const struct ranking *ranking);

// NULL unless the contender has a value.
const struct standing *ranking_find(const struct ranking *ranking, const char *contender);

// The lowest of those kinds, leaving out `except`. NULL if none has a value.
const struct standing *ranking_best(const struct ranking *ranking, unsigned kinds,
                                    const struct standing *except);

// Whether the best is ahead of every other contender beyond noise, wherever the two both ran.
bool ranking_has_leader(const struct ranking *ranking);

// Over the workloads that both ran. Either may be NULL. The value is the ratio of the two as they are
// printed, so that a reader who divides them gets the same.
struct estimate standing_ratio(const struct standing *numerator, const struct standing *denominator);

// "0.950–1.40", the least and greatest ratio on any one workload; "" if there is only one, and "on 1 of 4" if
// the numerator lacks some.
const char *standing_range(const struct standing *numerator, const struct standing *denominator);

// The contender's value, with its ratio to the reference. If `rows`, a list of names, is given, the cell also
// has its ratio to each of them, so that a page can change the baseline without any statistics of its own.
struct cell ranking_cell(const struct ranking *ranking, const char *contender, const GPtrArray *rows);

// The contenders of any of the rankings, in the order of the first that has them, with the limits last.
GPtrArray *rankings_rows(struct pool *pool, const GPtrArray *rankings);

// A table with a column for each ranking.
struct table *rankings_table(struct pool *pool, const GPtrArray *rankings);
