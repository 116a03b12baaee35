#include "comparison/request.h"

#include <math.h>
#include <stdio.h>

static json_t *number_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *row_to_json(const struct row *row)
{
    json_t *counts = json_object();
    for (size_t index = 0; index < row->counts->len; index++) {
        struct count_change change = g_array_index(row->counts, struct count_change, index);
        json_object_set_new(counts, change.name,
                            json_pack("{sI sI sb sb}", "old", change.old, "new", change.new, "regression",
                                      change.regression, "simulated",
                                      g_strv_contains(simulated_counts, change.name)));
    }
    const struct result_case *entry = row_case(row);
    json_t *object = json_pack("{ss ss ss ss ss sO ss ss sb ss* so sO*}", "suite", entry->suite, "metric",
                               entry->metric, "workload", entry->workload, "strategy", entry->strategy,
                               "allocator", entry->allocator, "params", entry->params, "unit", entry->unit,
                               "verdict", verdict_name(row->verdict), "regression", row->regression, "error",
                               entry->error, "counts", counts, "missed", entry->missed);
    json_object_set_new(object, "rounds", json_integer(entry->samples->len));
    json_object_set_new(object, "old", number_or_null(row->old_value));
    json_object_set_new(object, "new", number_or_null(row->new_value));
    json_object_set_new(object, "drift", number_or_null(row->drift));
    json_object_set_new(object, "ratio", number_or_null(row->change.value));
    json_object_set_new(object, "low", number_or_null(row->change.low));
    json_object_set_new(object, "high", number_or_null(row->change.high));
    return object;
}

void comparison_print_json(const struct comparison *comparison)
{
    json_t *totals = json_object(), *notes = json_array(), *cases = json_array();
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        json_object_set_new(totals, verdict_name(verdict),
                            json_integer((json_int_t)comparison->totals[verdict]));
    for (size_t index = 0; index < comparison->notes->len; index++)
        json_array_append_new(notes, json_string(comparison->notes->pdata[index]));
    for (size_t index = 0; index < comparison->rows->len; index++)
        json_array_append_new(cases, row_to_json(comparison->rows->pdata[index]));
    g_autoptr(json_t) root = json_pack(
        "{ss si sf sI sI so so so}", "format", "dispatchbench-comparison", "version", 1, "threshold",
        comparison->gate.threshold * 100, "regressions", (json_int_t)comparison->regressions, "undecided",
        (json_int_t)comparison->undecided, "totals", totals, "notes", notes, "cases", cases);
    json_dumpf(root, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(10));
    putchar('\n');
}
