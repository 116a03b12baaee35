// Decides which differences fail the gate.
#include "comparison/comparison.h"

#include <math.h>

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[VERDICT_COUNT] = {
        "newly_failing", "slower",        "faster",  "inconclusive", "unchanged",
        "fixed",         "still_failing", "changed", "missing",      "added"};
    return names[verdict];
}

void comparison_note(struct comparison *comparison, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(comparison->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static char *value_text(const json_t *value)
{
    return json_is_string(value) ? g_strdup(json_string_value(value))
           : value               ? g_strdup_printf("%lld", json_integer_value(value))
                                 : g_strdup("unknown");
}

static void note_difference(struct comparison *comparison, const char *name, const json_t *old,
                            const json_t *new)
{
    g_autofree char *before = value_text(old), *after = value_text(new);
    if (strcmp(before, after) != 0)
        comparison_note(comparison, "Different %s: was %s, now %s.", name, before, after);
}

static void note_contexts(struct comparison *comparison)
{
    static const char *const keys[][2] = {
        {"cpu", "CPU"},           {"cores", "number of cores"}, {"system", "system"},
        {"compiler", "compiler"}, {"flags", "compiler flags"},  {"seed", "seed"},
        {"mode", "mode"}};
    json_t *old = comparison->old->context, *new = comparison->new->context, *version;
    for (size_t index = 0; index < G_N_ELEMENTS(keys); index++)
        note_difference(comparison, keys[index][1], json_object_get(old, keys[index][0]),
                        json_object_get(new, keys[index][0]));
    const char *library;
    json_object_foreach (json_object_get(old, "libraries"), library, version) {
        const json_t *now = json_object_get(json_object_get(new, "libraries"), library);
        if (now)
            note_difference(comparison, library, version, now);
    }
    if (json_is_true(json_object_get(old, "interrupted")))
        comparison_note(comparison, "The old run was interrupted.");
    if (json_is_true(json_object_get(new, "interrupted")))
        comparison_note(comparison, "The new run was interrupted.");
}

// Cases that are ok in both results stay inconclusive until their samples are judged.
static enum verdict match(const struct comparison *comparison, const struct result_case *old,
                          const struct result_case *new)
{
    if (!old || !new)
        return old ? VERDICT_MISSING : VERDICT_ADDED;
    if (old->unit != new->unit || strcmp(result_workload_digest(comparison->old, old->workload),
                                         result_workload_digest(comparison->new, new->workload)) != 0)
        return VERDICT_CHANGED;
    if (old->status == CASE_OK)
        return new->status == CASE_OK ? VERDICT_INCONCLUSIVE : VERDICT_NEWLY_FAILING;
    return new->status == CASE_OK ? VERDICT_FIXED : VERDICT_STILL_FAILING;
}

void comparison_reset_row(const struct comparison *comparison, struct row *row)
{
    *row = (struct row){row->old,
                        row->new,
                        match(comparison, row->old, row->new),
                        case_median(row->old).value,
                        case_median(row->new).value,
                        .drift = 1,
                        .change = {NAN, NAN, NAN},
                        .counts = row->counts};
}

struct row *comparison_add(struct comparison *comparison, const struct result_case *old,
                           const struct result_case *new)
{
    struct row *row = g_new(struct row, 1);
    *row = (struct row){old, new, .counts = g_array_new(FALSE, FALSE, sizeof(struct count_change))};
    comparison_reset_row(comparison, row);
    g_ptr_array_add(comparison->rows, row);
    return row;
}

static void row_free(void *row)
{
    g_array_unref(((struct row *)row)->counts);
    g_free(row);
}

// Counts are totals over the case's number of operations, so they are judged per operation.
static double per_operation(const struct result_case *entry, json_int_t count)
{
    return (double)count / (double)MAX(1, json_integer_value(json_object_get(entry->counts, "operations")));
}

static bool addresses_vary(const struct comparison *comparison)
{
    return json_is_false(json_object_get(comparison->old->context, "fixed_addresses")) ||
           json_is_false(json_object_get(comparison->new->context, "fixed_addresses"));
}

// Hash collisions follow addresses, so these two counts repeat only if the addresses do. Three others only
// say how large the case is.
static bool is_gated(const struct comparison *comparison, const char *count)
{
    if (g_strv_contains((const char *[]){"operations", "sends", "overrides", NULL}, count))
        return false;
    bool follows_addresses = strcmp(count, "probes") == 0 || strcmp(count, "classes_visited") == 0;
    return comparison->gate.counts && !(follows_addresses && addresses_vary(comparison));
}

static void compare_counts(const struct comparison *comparison, struct row *row)
{
    const char *name;
    json_t *old;
    json_object_foreach (row->old->counts, name, old) {
        const json_t *new = json_object_get(row->new->counts, name);
        row->has_gated_count |= new &&is_gated(comparison, name);
        if (!new || (json_equal(old, new) && per_operation(row->old, 1) == per_operation(row->new, 1)))
            continue;
        struct count_change change = {name, json_integer_value(old), json_integer_value(new), false};
        double before = per_operation(row->old, change.old), after = per_operation(row->new, change.new);
        change.regression =
            is_gated(comparison, name) && after - before > fabs(before) * comparison->gate.threshold;
        row->regression |= change.regression;
        g_array_append_val(row->counts, change);
    }
}

static int compare_rows(const void *left_pointer, const void *right_pointer)
{
    const struct row *left = *(struct row *const *)left_pointer, *right = *(struct row *const *)right_pointer;
    if (left->verdict != right->verdict)
        return (int)left->verdict - (int)right->verdict;
    double left_size = fabs(log(left->change.value)), right_size = fabs(log(right->change.value));
    return (left_size < right_size) - (left_size > right_size);
}

struct comparison *comparison_new(const struct result *old, const struct result *new, struct gate gate)
{
    struct comparison *comparison = g_new(struct comparison, 1);
    *comparison =
        (struct comparison){old, new, .gate = gate, .rows = g_ptr_array_new_with_free_func(row_free),
                            .notes = g_ptr_array_new_with_free_func(g_free)};
    note_contexts(comparison);
    if (gate.counts && addresses_vary(comparison))
        comparison_note(
            comparison,
            "probes and classes_visited are not gated, as a run could not turn address randomization off.");

    return comparison;
}

static bool has_lost_simulation(const struct comparison *comparison, const struct row *row)
{
    return comparison->gate.counts && !comparison->gate.allows_missing && row_is_measured(row) &&
           json_object_get(row->old->counts, simulated_counts[0]) &&
           !json_object_get(row->new->counts, simulated_counts[0]);
}

void comparison_finish(struct comparison *comparison)
{
    struct gate gate = comparison->gate;
    size_t unsimulated = 0, uncounted = 0;
    for (size_t index = 0; index < comparison->rows->len; index++) {
        struct row *row = comparison->rows->pdata[index];
        if (row_is_measured(row))
            compare_counts(comparison, row);
        bool by_verdict = gate_takes_verdict(gate, row),
             is_unsimulated = has_lost_simulation(comparison, row);
        row->regression |= row->verdict == VERDICT_NEWLY_FAILING ||
                           (row->verdict == VERDICT_SLOWER && by_verdict) ||
                           (row->verdict == VERDICT_MISSING && !gate.allows_missing) || is_unsimulated;
        unsimulated += is_unsimulated;
        uncounted += !by_verdict && !row->has_gated_count;
        comparison->undecided +=
            !row->regression && (by_verdict ? row->verdict == VERDICT_INCONCLUSIVE : !row->has_gated_count);
        comparison->regressions += row->regression;
        comparison->matched += row->verdict < VERDICT_CHANGED;
        comparison->totals[row->verdict]++;
    }
    if (comparison->totals[VERDICT_MISSING] > 0 && !gate.allows_missing)
        comparison_note(comparison,
                        "Missing cases fail the gate. Narrow it, as with --metric, or give --allow-missing.");
    if (unsimulated > 0)
        comparison_note(comparison,
                        "Cases that lost their simulated counts fail the gate: %zu. Measure them with "
                        "--simulate, or give --allow-missing.",
                        unsimulated);
    if (uncounted > 0)
        comparison_note(comparison,
                        "Some times have no counts to gate. A real runtime has them only with --simulate.");
    g_ptr_array_sort(comparison->rows, compare_rows);
}

void comparison_free(struct comparison *comparison)
{
    g_ptr_array_unref(comparison->rows);
    g_ptr_array_unref(comparison->notes);
    g_free(comparison);
}
