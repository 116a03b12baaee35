// What changed between two sets of cases, for `versus` and `compare`. docs/compare.md gives the method.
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
    bool times, counts, allows_missing;
};

struct count_change {
    const char *name;
    json_int_t old, new;
    bool regression;
};

struct row {
    const struct result_case *old, *new; // one is NULL if the case was added or is missing
    enum verdict verdict;
    double old_value, new_value; // as measured, or NAN
    double drift;                // the factor by which the machine itself slowed
    struct estimate change;      // new_value / drift / old_value; NAN if the two were not compared
    GArray *counts;              // of struct count_change, for the counts that differ
    bool has_gated_count, regression;
};

struct comparison {
    const struct result *old, *new;
    const char *old_name, *new_name; // the sides of `versus`; NULL for stored results
    bool is_one_pair;                // of contenders, so that a case's name needs no strategy
    struct gate gate;
    GPtrArray *rows;  // once finished: by verdict, then by size of change
    GPtrArray *notes; // sentences, not escaped
    size_t totals[VERDICT_COUNT], matched, regressions;
    size_t undecided; // measured on both sides, and neither passed nor failed by the gate
};

// The comparison borrows both results, and starts with notes on how their contexts differ.
struct comparison *comparison_new(const struct result *old, const struct result *new, struct gate gate);
void comparison_free(struct comparison *comparison);
typedef struct comparison Comparison;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

// Either case may be NULL. A row whose samples can be compared is inconclusive until they are judged.
struct row *comparison_add(struct comparison *comparison, const struct result_case *old,
                           const struct result_case *new);

// Takes a row back to that state, as after one of its cases has failed.
void comparison_reset_row(const struct comparison *comparison, struct row *row);

// Compares the counts, applies the gate and sorts the rows.
void comparison_finish(struct comparison *comparison);

void comparison_note(struct comparison *comparison, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *verdict_name(enum verdict verdict);

static inline const struct result_case *row_case(const struct row *row)
{
    return row->new ? row->new : row->old;
}

static inline bool row_is_measured(const struct row *row)
{
    return row->verdict >= VERDICT_SLOWER && row->verdict <= VERDICT_UNCHANGED;
}

static inline bool row_is_time(const struct row *row)
{
    return g_str_equal(row_case(row)->unit, "ns");
}

// Whether the gate goes by the row's verdict, and not by its counts alone.
static inline bool gate_takes_verdict(struct gate gate, const struct row *row)
{
    return gate.times || !row_is_measured(row) || !row_is_time(row);
}
