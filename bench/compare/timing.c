// Tells a change in time from noise and from the machine's drift. All work on times is on logarithms.
//
// Drift is read from references: the limits and real runtimes, which a change to the strategies leaves alone.
// They never agree exactly, and one may itself be what changed, so an interval covers all of their readings.
// The other strategies show better how a given case feels the drift, but they may share the change under
// test. So they can only scale what the references saw, and explain nothing when those saw no drift.
#include "compare/comparison.h"
#include "results/format.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>

// A few rounds can agree by luck: some cases have a fast and a slow mode, drawn anew in each process. So no
// case is taken to be steadier than this share of its metric's cases, which also lend it some degrees of
// freedom.
static const double NOISE_QUANTILE = 0.9, BORROWED_FREEDOM = 4;

// How far one case's time moved between the runs.
struct shift {
    struct row *row;
    double mean, variance, freedom;
};

// Sets of cases around a given one, nearest first. Each stays on one pair of machines.
enum scope {
    SAME_POINT,
    SAME_METRIC,
    SAME_SUITE,
    SAME_MACHINES,
    SCOPE_COUNT
};

struct group {
    GPtrArray *shifts;
    bool summarized;
    double mean, variance, high_variance; // the median of each, and the NOISE_QUANTILE of the variances
};

struct evidence {
    GHashTable *by_reference; // a reference's name -> its groups
    GHashTable *strategies;   // the groups of the cases that are not references
    GHashTable *everyone;
};

struct drift {
    double value, low, high, variance;
};

static struct trimmed_mean log_mean(const struct result_case *entry)
{
    g_autofree double *logs = g_new(double, entry->samples->len);
    for (size_t index = 0; index < entry->samples->len; index++)
        logs[index] = log(fmax(case_samples(entry)[index], 1e-9));
    return trimmed_mean(logs, entry->samples->len);
}

// Yuen's test: Welch's, on trimmed means.
static struct shift measure_shift(struct row *row)
{
    struct trimmed_mean old = log_mean(row->old), new = log_mean(row->new);
    struct shift shift = {row, new.mean - old.mean, old.variance + new.variance,
                          fmin(old.freedom, new.freedom)};
    if (shift.freedom > 0 && shift.variance > 0)
        shift.freedom = 1 / (pow(old.variance / shift.variance, 2) / old.freedom +
                             pow(new.variance / shift.variance, 2) / new.freedom);
    return shift;
}

static void group_free(void *group)
{
    g_ptr_array_unref(((struct group *)group)->shifts);
    g_free(group);
}

static GHashTable *groups_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, group_free);
}

static char *group_key(const struct row *row, enum scope scope)
{
    const struct result_case *entry = row->new;
    g_autofree char *cases =
        case_key((struct case_identity){.suite = scope <= SAME_SUITE ? entry->suite : NULL,
                                        .metric = scope <= SAME_METRIC ? entry->metric : NULL,
                                        .workload = scope == SAME_POINT ? entry->workload : NULL,
                                        .params = scope == SAME_POINT ? entry->params : NULL});
    // Labels are interned, so their addresses tell them apart.
    return g_strdup_printf("%d %p %p %s", scope, (const void *)row->old->machine,
                           (const void *)entry->machine, cases);
}

static void groups_add(GHashTable *groups, struct shift *shift, enum scope scope)
{
    g_autofree char *key = group_key(shift->row, scope);
    struct group *group = g_hash_table_lookup(groups, key);
    if (!group) {
        group = g_new0(struct group, 1);
        group->shifts = g_ptr_array_new();
        g_hash_table_insert(groups, g_steal_pointer(&key), group);
    }
    g_ptr_array_add(group->shifts, shift);
}

// The cases of one scope around a row, or NULL if there are none.
static const struct group *groups_find(GHashTable *groups, const struct row *row, enum scope scope)
{
    g_autofree char *key = group_key(row, scope);
    struct group *group = g_hash_table_lookup(groups, key);
    if (!group || group->summarized)
        return group;
    size_t count = group->shifts->len;
    g_autofree double *means = g_new(double, count), *variances = g_new(double, count);
    for (size_t index = 0; index < count; index++) {
        const struct shift *shift = group->shifts->pdata[index];
        means[index] = shift->mean;
        variances[index] = shift->variance;
    }
    gsl_sort(variances, 1, count);
    *group = (struct group){group->shifts, true, median(means, count), median(variances, count),
                            variances[(size_t)(NOISE_QUANTILE * (double)(count - 1))]};
    return group;
}

static void evidence_add(struct evidence *evidence, struct shift *shift, const struct result *result)
{
    const char *strategy = shift->row->new->strategy;
    groups_add(evidence->everyone, shift, SAME_METRIC);
    if (!(result_strategy_kind(result, strategy) & (KIND_LIMIT | KIND_RUNTIME))) {
        groups_add(evidence->strategies, shift, SAME_POINT);
        return;
    }
    if (!g_hash_table_contains(evidence->by_reference, strategy))
        g_hash_table_insert(evidence->by_reference, (char *)strategy, groups_new());
    for (enum scope scope = 0; scope < SCOPE_COUNT; scope++)
        groups_add(g_hash_table_lookup(evidence->by_reference, strategy), shift, scope);
}

static void drift_cover(struct drift *drift, double value)
{
    drift->low = fmin(drift->low, value);
    drift->high = fmax(drift->high, value);
}

// Each reference but the row's own is read from its cases nearest to the row.
static struct drift read_references(const struct evidence *evidence, const struct row *row)
{
    size_t most = g_hash_table_size(evidence->by_reference), count = 0;
    g_autofree double *means = g_new(double, most), *variances = g_new(double, most);
    GHashTableIter references;
    void *name, *groups;
    for (g_hash_table_iter_init(&references, evidence->by_reference);
         g_hash_table_iter_next(&references, &name, &groups);) {
        const struct group *group = NULL;
        for (enum scope scope = 0; name != row->new->strategy && !group &&scope < SCOPE_COUNT; scope++)
            group = groups_find(groups, row, scope);
        if (group) {
            means[count] = group->mean;
            variances[count++] = group->variance / group->shifts->len;
        }
    }
    if (count == 0)
        return (struct drift){0};
    struct drift drift = {median(means, count), .variance = median(variances, count) / (double)count};
    gsl_stats_minmax(&drift.low, &drift.high, means, 1, count);
    if (count == 1) // nothing confirms that it was the machine that changed
        drift_cover(&drift, 0);
    return drift;
}

static struct drift estimate_drift(const struct evidence *evidence, const struct row *row)
{
    struct drift drift = read_references(evidence, row);
    const struct group *point = groups_find(evidence->strategies, row, SAME_POINT);
    g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t index = 0; point && index < point->shifts->len; index++) {
        const struct shift *other = point->shifts->pdata[index];
        if (other->row->new->strategy != row->new->strategy)
            g_array_append_val(others, other->mean);
    }
    if (others->len > 0) {
        double felt = median((const double *)(const void *)others->data, others->len);
        drift_cover(&drift, CLAMP(felt, fmin(0, 2 * drift.value), fmax(0, 2 * drift.value)));
    }
    return drift;
}

// `alone` is the case's own 95% interval, and the row's change the wider one that allows for all the cases.
static enum verdict decide(const struct row *row, struct estimate alone, double threshold)
{
    double limit = 1 + threshold;
    if (alone.low > limit && row->change.low > 1)
        return VERDICT_SLOWER;
    if (alone.high < 1 / limit && row->change.high < 1)
        return VERDICT_FASTER;
    return alone.low >= 1 / limit && alone.high <= limit ? VERDICT_UNCHANGED : VERDICT_INCONCLUSIVE;
}

static struct estimate change_within(double shift, struct drift drift, double margin)
{
    return (struct estimate){exp(shift - drift.value), exp(shift - drift.high - margin),
                             exp(shift - drift.low + margin)};
}

static bool same_samples(const struct row *row)
{
    const GArray *old = row->old->samples, *new = row->new->samples;
    return old->len == new->len &&memcmp(old->data, new->data, old->len * sizeof(double)) == 0;
}

static void judge_time(const struct evidence *evidence, const struct shift *shift, size_t case_count,
                       double threshold)
{
    struct row *row = shift->row;
    struct drift drift = estimate_drift(evidence, row);
    const struct group *metric = groups_find(evidence->everyone, row, SAME_METRIC);
    double error = sqrt(fmax(shift->variance, metric->high_variance) + drift.variance);
    double freedom = shift->freedom + fmin(BORROWED_FREEDOM, metric->shifts->len - 1);
    double alone = INFINITY, together = INFINITY;
    if (same_samples(row) && drift.low == 0 && drift.high == 0) { // one measurement, seen twice
        alone = together = 0;
    } else if (shift->freedom > 0) {
        alone = error * gsl_cdf_tdist_Qinv(0.025, freedom);
        together = error * gsl_cdf_tdist_Qinv(0.025 / (double)case_count, freedom); // Bonferroni
    }
    row->drift = exp(drift.value);
    row->change = change_within(shift->mean, drift, together);
    row->verdict = decide(row, change_within(shift->mean, drift, alone), threshold);
}

static double quotient(double new, double old)
{
    return new == old ? 1 : new / old;
}

// Bytes do not drift. If an allocator's count wavers, the interval covers every pair of samples.
static void judge_bytes(struct row *row, double threshold)
{
    double old_least, old_most, new_least, new_most;
    gsl_stats_minmax(&old_least, &old_most, case_samples(row->old), 1, row->old->samples->len);
    gsl_stats_minmax(&new_least, &new_most, case_samples(row->new), 1, row->new->samples->len);
    row->change = (struct estimate){quotient(case_median(row->new).value, case_median(row->old).value),
                                    quotient(new_least, old_most), quotient(new_most, old_least)};
    row->verdict = decide(row, row->change, threshold);
}

static void note_timing(struct comparison *comparison, const struct evidence *evidence, const GArray *shifts)
{
    g_autofree double *drifts = g_new(double, shifts->len), *reaches = g_new(double, shifts->len);
    for (size_t index = 0; index < shifts->len; index++) {
        const struct row *row = g_array_index(shifts, struct shift, index).row;
        drifts[index] = row->drift;
        reaches[index] = row->change.value / row->change.low;
    }
    double drift = median(drifts, shifts->len), reach = median(reaches, shifts->len);
    if (g_hash_table_size(evidence->by_reference) == 0)
        comparison_note(comparison,
                        "Drift cannot be told from change, as the runs share no floor or real runtime.");
    else if (fabs(drift - 1) >= 0.01)
        comparison_note(
            comparison,
            "The machine drifted by %s, going by the limits and real runtimes; changes leave that out.",
            format_change(drift).text);
    if (isinf(reach))
        comparison_note(comparison, "One round cannot show a change in time; use --rounds.");
    else if (reach > 1.1)
        comparison_note(comparison,
                        "In a typical case, noise would hide a change of up to %s; more --rounds or a "
                        "quieter machine would help.",
                        format_change(reach).text);
}

void judge_samples(struct comparison *comparison, GPtrArray *rows)
{
    g_autoptr(GArray) shifts = g_array_new(FALSE, FALSE, sizeof(struct shift));
    for (size_t index = 0; index < rows->len; index++) {
        struct row *row = rows->pdata[index];
        if (strcmp(row->new->unit, "bytes") == 0)
            judge_bytes(row, comparison->gate.threshold);
        else
            g_array_append_vals(shifts, (struct shift[]){measure_shift(row)}, 1);
    }
    if (shifts->len == 0)
        return;
    g_autoptr(GHashTable) by_reference =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GHashTable) strategies = groups_new(), everyone = groups_new();
    struct evidence evidence = {by_reference, strategies, everyone};
    for (size_t index = 0; index < shifts->len; index++)
        evidence_add(&evidence, &g_array_index(shifts, struct shift, index), comparison->new);
    for (size_t index = 0; index < shifts->len; index++)
        judge_time(&evidence, &g_array_index(shifts, struct shift, index), shifts->len,
                   comparison->gate.threshold);
    note_timing(comparison, &evidence, shifts);
}
