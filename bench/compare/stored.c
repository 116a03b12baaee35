// Between two runs the machine's own speed drifts. That is read from references: the limits, and real
// runtimes whose library has the same hash in both. They never agree exactly, so an interval covers all their
// readings.
#include "compare/stored.h"

#include "comparison/shift.h"
#include "results/format.h"

#include <gsl/gsl_statistics.h>
#include <math.h>

// A few rounds can agree by luck. So no case is taken to be steadier than this share of its metric's cases,
// which also lend it some degrees of freedom.
static const double NOISE_QUANTILE = 0.75, BORROWED_FREEDOM = 4;
static const double SLIGHT_DRIFT = 0.01;

static bool shares_layouts(const struct comparison *comparison)
{
    const json_t *old = comparison->old->context, *new = comparison->new->context;
    return json_equal(json_object_get(old, "layouts"), json_object_get(new, "layouts")) &&
           json_equal(json_object_get(old, "seed"), json_object_get(new, "seed"));
}

static struct trimmed_mean log_mean(const struct result_case *entry)
{
    g_autofree double *logs = g_new(double, entry->samples->len);
    for (size_t index = 0; index < entry->samples->len; index++)
        logs[index] = log(fmax(case_samples(entry)[index], 1e-9));
    return trimmed_mean(logs, entry->samples->len);
}

// Round by round if they share layouts. Otherwise Yuen's test, which is Welch's on trimmed means.
static struct trimmed_mean measure_shift(const struct comparison *comparison, const struct row *row)
{
    if (shares_layouts(comparison)) {
        g_autofree double *ratios = NULL;
        size_t count = log_ratios(row, &ratios);
        return trimmed_mean(ratios, count);
    }
    struct trimmed_mean old = log_mean(row->old), new = log_mean(row->new);
    struct trimmed_mean shift = {new.mean - old.mean, old.variance + new.variance,
                                 fmin(old.freedom, new.freedom)};
    if (shift.freedom > 0 && shift.variance > 0)
        shift.freedom = 1 / (pow(old.variance / shift.variance, 2) / old.freedom +
                             pow(new.variance / shift.variance, 2) / new.freedom);
    return shift;
}

// Numbers gathered under keys.
static GHashTable *groups_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
}

// The labels of machines are interned, so their addresses tell them apart.
static GArray *group_of(GHashTable *groups, const struct row *row, const char *name, const char *suite)
{
    g_autofree char *key = g_strdup_printf("%p %p %s\xFF%s", (const void *)row->old->machine,
                                           (const void *)row->new->machine, name, suite);
    GArray *group = g_hash_table_lookup(groups, key);
    if (!group)
        g_hash_table_insert(groups, g_steal_pointer(&key), group = g_array_new(FALSE, FALSE, sizeof(double)));
    return group;
}

static double *numbers(const GArray *group)
{
    return (double *)(void *)group->data;
}

static double quantile(GArray *group, double share)
{
    return gsl_stats_select(numbers(group), 1, group->len, (size_t)lround(share * (group->len - 1)));
}

struct evidence {
    GPtrArray *references; // their names
    GHashTable *shifts;    // of a reference's cases, by suite and under ""
    GHashTable *variances; // of a metric's cases
};

static bool is_reference(const struct comparison *comparison, const char *strategy)
{
    enum contender_kind kind = result_strategy_kind(comparison->new, strategy);
    return kind == KIND_LIMIT ||
           (kind == KIND_RUNTIME &&
            json_equal(json_object_get(json_object_get(comparison->old->context, "hashes"), strategy),
                       json_object_get(json_object_get(comparison->new->context, "hashes"), strategy)));
}

static void gather(struct evidence *evidence, const struct comparison *comparison)
{
    g_autoptr(Comparison) whole = comparison_new(comparison->old, comparison->new, comparison->gate);
    for (size_t index = 0; index < whole->new->cases->len; index++) {
        const struct result_case *entry = result_case_at(whole->new, index);
        const struct row *row = comparison_add(whole, result_find(whole->old, case_identity(entry)), entry);
        if (!row_is_measured(row) || !row_is_time(row))
            continue;
        struct trimmed_mean shift = measure_shift(whole, row);
        g_array_append_val(group_of(evidence->variances, row, entry->metric, entry->suite), shift.variance);
        if (!is_reference(whole, entry->strategy))
            continue;
        if (!g_ptr_array_find(evidence->references, entry->strategy, NULL))
            g_ptr_array_add(evidence->references, (char *)entry->strategy);
        g_array_append_val(group_of(evidence->shifts, row, entry->strategy, entry->suite), shift.mean);
        g_array_append_val(group_of(evidence->shifts, row, entry->strategy, ""), shift.mean);
    }
}

// Each reference but the row's own is read in the row's suite, or failing that in all of them.
static void take_out_drift(const struct evidence *evidence, struct row *row, struct shift *shift)
{
    g_autoptr(GArray) readings = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint index = 0; index < evidence->references->len; index++) {
        const char *name = evidence->references->pdata[index];
        GArray *group = group_of(evidence->shifts, row, name, row->new->suite);
        group = group->len ? group : group_of(evidence->shifts, row, name, "");
        if (name != row->new->strategy && group->len > 0)
            g_array_append_vals(readings, &(double){median(numbers(group), group->len)}, 1);
    }
    if (readings->len == 0)
        return;
    double drift = median(numbers(readings), readings->len), least, most;
    if (readings->len == 1) // nothing confirms that it was the machine that changed
        g_array_append_vals(readings, &(double){0}, 1);
    gsl_stats_minmax(&least, &most, numbers(readings), 1, readings->len);
    // Drift that is slight, or that the references do not agree on, only widens the interval.
    drift = (least > 0 || most < 0) && fabs(drift) >= SLIGHT_DRIFT ? drift : 0;
    row->drift = exp(drift);
    shift->centre.mean -= drift;
    shift->below = fmax(0, most - drift);
    shift->above = fmax(0, drift - least);
}

static bool has_same_samples(const struct row *row)
{
    const GArray *old = row->old->samples, *new = row->new->samples;
    return old->len == new->len &&memcmp(old->data, new->data, old->len * sizeof(double)) == 0;
}

static struct shift time_shift(const struct evidence *evidence, struct row *row, struct trimmed_mean centre)
{
    if (has_same_samples(row)) // one measurement, seen twice
        return (struct shift){.centre = {.freedom = 1}};
    GArray *metric = group_of(evidence->variances, row, row->new->metric, row->new->suite);
    centre.variance = fmax(centre.variance, quantile(metric, NOISE_QUANTILE));
    if (centre.freedom > 0)
        centre.freedom += fmin(BORROWED_FREEDOM, metric->len - 1);
    struct shift shift = {.centre = centre};
    take_out_drift(evidence, row, &shift);
    return shift;
}

static void note_timing(struct comparison *comparison, const struct evidence *evidence, GArray *drifts,
                        GArray *reaches)
{
    double drift = quantile(drifts, 0.5), reach = quantile(reaches, 0.5);
    if (evidence->references->len == 0)
        comparison_note(
            comparison,
            "Drift cannot be told from change, as the runs share no limit or unchanged real runtime.");
    else if (drift != 1)
        comparison_note(comparison,
                        "The machine drifted by %s, going by the limits and unchanged real runtimes; changes "
                        "leave that out.",
                        format_change(drift).text);
    if (!comparison->gate.times)
        return;
    if (isinf(reach))
        comparison_note(comparison,
                        "One round cannot show a change in time; use --rounds, or 'dispatchbench versus'.");
    else if (reach > 1 + comparison->gate.threshold)
        comparison_note(
            comparison,
            "In a typical case, noise would hide a change of %s; 'dispatchbench versus' sees smaller ones.",
            format_change(reach).text);
}

void judge_stored(struct comparison *comparison)
{
    g_autoptr(GPtrArray) references = g_ptr_array_new();
    g_autoptr(GHashTable) shifts = groups_new(), variances = groups_new();
    struct evidence evidence = {references, shifts, variances};
    gather(&evidence, comparison);

    g_autoptr(GArray) drifts = g_array_new(FALSE, FALSE, sizeof(double)),
                      reaches = g_array_new(FALSE, FALSE, sizeof(double));
    struct rule rule = {comparison->gate.threshold, .looks = 1};
    for (guint index = 0; index < comparison->rows->len; index++)
        rule.cases += row_is_measured(comparison->rows->pdata[index]);
    for (guint index = 0; index < comparison->rows->len; index++) {
        struct row *row = comparison->rows->pdata[index];
        if (!row_is_measured(row))
            continue;
        struct trimmed_mean centre = measure_shift(comparison, row);
        row_judge(row,
                  row_is_time(row) ? time_shift(&evidence, row, centre) : (struct shift){.centre = centre},
                  rule);
        if (!row_is_time(row))
            continue;
        g_array_append_val(drifts, row->drift);
        g_array_append_vals(reaches, &(double){row->change.value / row->change.low}, 1);
    }
    if (drifts->len > 0)
        note_timing(comparison, &evidence, drifts, reaches);
}
