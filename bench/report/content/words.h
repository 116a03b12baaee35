// How a report says settings, values and ratios. Axes that a result has no words for keep their names.
#pragma once

#include "report/formats/document.h"
#include "report/topics.h"
#include "results/format.h"

// The label of a plot's axis that varies this key of a point.
const char *axis_title(const struct topic *topic, const char *axis);

// Where the entry is on one axis: "16 lists".
const char *describe_place(const struct entry *entry, const char *axis);

// "textedit, 16 lists, absent method, jemalloc". Leaves out the two keys, which may be NULL, the contender,
// the system's allocator and the axes that the case itself leaves out.
const char *describe_setting(const struct entry *entry, const char *first, const char *second);

// "lookup search (16 lists, absent method)".
const char *describe_case(const struct entry *entry);

// "textedit", or "app (made-up trace)".
const char *describe_workload(const struct machine *machine, const char *workload);

// The text, and the name of the machine or run if the report has several.
const char *on_machine(const struct machine *machine, const char *text);

// "a", "a and b", "a, b and c".
const char *describe_list(struct pool *pool, const GPtrArray *names);

// The value with its unit, "failed" or "wrong answer".
const char *describe_value(const struct entry *entry);

// "1.70 ns to 1.85 ns" for a unit, or "1.90x to 2.20x" for NULL. "" if the value is exact or has no interval.
const char *describe_interval(struct pool *pool, struct estimate estimate, const char *unit);

// "1.79 ns (95% interval 1.70 ns to 1.85 ns)".
const char *describe_estimate(struct pool *pool, struct estimate estimate, const char *unit);

// "a to b", or "a" if they are the same.
const char *describe_span(struct pool *pool, const char *least, const char *most);

enum certainty {
    CLEAR,    // the ratio's interval leaves out 1, or it is exact
    CLOSE,    // the interval includes 1, and is narrow
    UNDECIDED // it includes 1, and also differences that matter
};
enum certainty ratio_certainty(struct estimate ratio);

// "2.10x", "≈1.02x" or "1.40x?" by its certainty, and "" for NAN.
const char *ratio_text(struct pool *pool, struct estimate ratio);

#define RATIO_MARKS "≈ is equal within noise, and ? is too noisy to tell"

// A cell with no number shows a dash and has no value, so that sorting cannot put it among the fast. A NULL
// unit means a plain count, and `entry` may be NULL.
struct cell number_cell(struct pool *pool, double value, const char *unit);
struct cell entry_cell(const struct entry *entry);
