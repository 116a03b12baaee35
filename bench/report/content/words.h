// How a report names and explains things. Suites, metrics and parameters that it does not know keep their
// names.
#pragma once

#include "report/machine.h"
#include "results/format.h"

struct metric_words {
    const char *name;
    const char *title;
    const char *axis;    // what one value is
    const char *reading; // how to read its plots
};

struct metric_words metric_words(const char *metric);
const char *suite_summary(const char *suite);

// Places in the report. Unknown names share the last.
size_t suite_rank(const char *suite);
size_t metric_rank(const char *metric);

// The label of an axis that varies this parameter.
const char *parameter_title(const char *name);

// "16 lists, absent method". Leaves out the parameters that have a key in `except`, which may be NULL.
const char *describe_params(struct pool *pool, json_t *params, const json_t *except);

// The text, and the machine's name if the report has several.
const char *on_machine(const struct machine *machine, const char *text);

// "textedit", or "app (made-up trace)".
const char *describe_workload(const struct machine *machine, const char *workload);

// All that tells a case from its neighbours but its suite, metric and contender. `except` may have keys for
// parameters, "allocator" and "workload".
const char *describe_setting(const struct machine *machine, const struct result_case *entry,
                             const json_t *except);

// "lookup search (16 lists, absent method)".
const char *describe_contest(const struct machine *machine, const struct result_case *entry);

// "1.70 ns to 1.85 ns" for a unit, or "1.90x to 2.20x" for NULL. "" if the value is exact or has no interval.
const char *describe_interval(struct pool *pool, struct estimate estimate, const char *unit);

// "2.10x (95% interval 1.90x to 2.20x)", with the words of `relation` after the first figure.
const char *describe_ratio(struct pool *pool, struct estimate ratio, const char *relation);

// "failed" or "wrong answer".
const char *describe_failure(const struct result_case *entry);

// "a", "a and b", "a, b and c".
const char *describe_list(struct pool *pool, const GPtrArray *names);

// The value of a case with its unit, or its failure.
const char *describe_value(struct pool *pool, const struct result_case *entry);
