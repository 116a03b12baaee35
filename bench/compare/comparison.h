// What changed between two results. docs/compare.md gives the method.
#pragma once

#include "results/statistics.h"

// In the order that they are listed.
enum verdict {
    VERDICT_NEWLY_FAILING,
    VERDICT_SLOWER, // or larger, for bytes
    VERDICT_FASTER,
    VERDICT_INCONCLUSIVE,
    VERDICT_UNCHANGED,
    VERDICT_FIXED,
    VERDICT_STILL_FAILING,
    VERDICT_CHANGED, // the workload has the same name and other contents
    VERDICT_MISSING,
    VERDICT_ADDED,
    VERDICT_COUNT
};

// What counts as a regression. A case that newly fails always does.
struct gate {
    double threshold; // 0.05 is 5%
    bool times, counts;
};

struct count_change {
    const char *name;
    json_int_t old, new;
    bool regression;
};

struct row {
    const struct result_case *old, *new; // one is NULL if the case was added or is missing
    enum verdict verdict;
    struct estimate change; // new / old with drift taken out; NAN if the two were not compared
    double drift;           // the factor that was taken out
    GArray *counts;         // of struct count_change, for the counts that differ
    bool regression;
};

struct comparison {
    const struct result *old, *new;
    struct gate gate;
    GPtrArray *rows;  // by verdict, then by size of change
    GPtrArray *notes; // sentences, not escaped
    size_t totals[VERDICT_COUNT], matched, regressions;
};

// The comparison borrows both results.
struct comparison *comparison_new(const struct result *old, const struct result *new, struct gate gate);
void comparison_free(struct comparison *comparison);

void comparison_note(struct comparison *comparison, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *verdict_name(enum verdict verdict);

// Sets the change, drift and verdict of each of `rows`, which are the cases that are ok in both results.
void judge_samples(struct comparison *comparison, GPtrArray *rows);

// `all` lists the unchanged and inconclusive cases too.
void comparison_print(const struct comparison *comparison, bool markdown, bool all);
void comparison_print_json(const struct comparison *comparison);

static inline const struct result_case *row_case(const struct row *row)
{
    return row->new ? row->new : row->old;
}
