#include "report/content/ranking.h"

#include <math.h>

static struct pool *pool_of(const struct entry *entry)
{
    return entry->topic->machine->pool;
}

static const struct standing *standing_of(const struct ranking *ranking, const char *contender)
{
    FOR_EACH (struct standing, standing, ranking->standings)
        if (same(standing->contender, contender))
            return standing;
    return NULL;
}

// A mean over fewer workloads than the others' could not be compared with theirs.
static struct estimate mean_of(const GPtrArray *entries, guint workloads)
{
    if (entries->len == 1 && workloads == 1)
        return first_entry(entries)->value;
    double mean = entries->len == workloads ? 1 : NAN;
    FOR_EACH (struct entry, entry, entries)
        mean *= pow(entry->value.value, 1.0 / workloads);
    return (struct estimate){mean, 0, INFINITY};
}

static int compare_standings(const void *first, const void *second)
{
    const struct standing *left = *(struct standing *const *)first,
                          *right = *(struct standing *const *)second;
    int order = 2 * ((left->kind == KIND_LIMIT) - (right->kind == KIND_LIMIT)) + !!isnan(left->value.value) -
                !!isnan(right->value.value);
    return order ? order
                 : (left->value.value > right->value.value) - (left->value.value < right->value.value);
}

struct ranking *ranking_new(const GPtrArray *entries)
{
    struct pool *pool = pool_of(first_entry(entries));
    struct ranking *ranking =
        POOL_COPY(pool, struct ranking, first_entry(entries), pool_list(pool), pool_list(pool), NULL);
    FOR_EACH (struct entry, entry, entries)
        list_add_once(ranking->workloads, entry->measured->workload);
    const GPtrArray *groups = entries_group(entries, WORKLOAD, NULL);
    FOR_EACH (GPtrArray, group, groups)
        g_ptr_array_add(ranking->standings,
                        POOL_COPY(pool, struct standing, first_entry(group)->contender,
                                  first_entry(group)->kind, group, mean_of(group, ranking->workloads->len)));
    g_ptr_array_sort(ranking->standings, compare_standings);
    const char *baseline = ranking->sample->topic->machine->baseline;
    ranking->reference =
        baseline ? ranking_find(ranking, baseline) : ranking_best(ranking, KIND_COMPETING, NULL);
    return ranking;
}

GPtrArray *rankings_of(const GPtrArray *entries, bool pooled)
{
    GPtrArray *groups = entries_group(entries, CONTENDER, pooled ? WORKLOAD : NULL);
    for (guint index = 0; index < groups->len; index++)
        groups->pdata[index] = ranking_new(groups->pdata[index]);
    return groups;
}

const char *ranking_workloads(const struct ranking *ranking)
{
    const struct machine *machine = ranking->sample->topic->machine;
    GPtrArray *names = pool_list(machine->pool);
    FOR_EACH (char, workload, ranking->workloads)
        list_add_once(names, describe_workload(machine, workload));
    return describe_list(machine->pool, names);
}

const struct standing *ranking_find(const struct ranking *ranking, const char *contender)
{
    const struct standing *standing = standing_of(ranking, contender);
    return standing && !isnan(standing->value.value) ? standing : NULL;
}

const struct standing *ranking_best(const struct ranking *ranking, unsigned kinds,
                                    const struct standing *except)
{
    FOR_EACH (struct standing, standing, ranking->standings)
        if (standing != except && (standing->kind & kinds) && !isnan(standing->value.value))
            return standing;
    return NULL;
}

struct estimate standing_ratio(const struct standing *numerator, const struct standing *denominator)
{
    guint count = numerator && denominator ? MIN(numerator->entries->len, denominator->entries->len) : 0;
    g_autofree const struct result_case **cases = g_new(const struct result_case *, 2 * count + 1);
    for (guint index = 0; index < count; index++) {
        cases[index] = ((const struct entry *)numerator->entries->pdata[index])->measured;
        cases[count + index] = ((const struct entry *)denominator->entries->pdata[index])->measured;
    }
    return cases_ratio(cases, cases + count, count);
}

const char *standing_range(const struct standing *numerator, const struct standing *denominator)
{
    double least = INFINITY, most = 0;
    guint count = MIN(numerator->entries->len, denominator->entries->len);
    for (guint index = 0; count > 1 && index < count; index++) {
        double ratio = ((const struct entry *)numerator->entries->pdata[index])->value.value /
                       ((const struct entry *)denominator->entries->pdata[index])->value.value;
        least = fmin(least, ratio);
        most = fmax(most, ratio);
    }
    if (!isfinite(least + most))
        return "";
    struct formatted low = format_ratio(least), high = format_ratio(most);
    return pool_text(pool_of(first_entry(numerator->entries)), "%.*s–%.*s", (int)strlen(low.text) - 1,
                     low.text, (int)strlen(high.text) - 1, high.text);
}

static const char *describe_against(struct pool *pool, const struct standing *standing,
                                    const struct standing *other)
{
    const char *ratio = standing == other ? "" : ratio_text(pool, standing_ratio(standing, other));
    return *ratio ? pool_join(pool, ratio, ", ", standing_range(standing, other)) : "";
}

struct cell ranking_cell(const struct ranking *ranking, const char *contender, const GPtrArray *rows)
{
    const struct topic *topic = ranking->sample->topic;
    struct pool *pool = topic->machine->pool;
    const struct standing *standing = standing_of(ranking, contender), *reference = ranking->reference;
    if (!standing)
        return entry_cell(NULL);
    FOR_EACH (struct entry, entry, standing->entries)
        if (entry->measured->status != CASE_OK)
            return entry_cell(entry);
    struct cell cell = number_cell(pool, standing->value.value, topic->unit);
    if (isnan(cell.value))
        return cell;
    cell.strong = standing == ranking_best(ranking, KIND_COMPETING, NULL) &&
                  ranking_best(ranking, KIND_COMPETING, standing);
    cell.detail = standing != reference      ? describe_against(pool, standing, reference)
                  : topic->machine->baseline ? "baseline"
                  : cell.strong              ? "best"
                                             : "";
    cell.ratio = reference ? cell.value / reference->value.value : 0;
    GString *ratios = rows ? g_string_new(NULL) : NULL;
    for (guint row = 0; rows && row < rows->len; row++)
        g_string_append_printf(ratios, "%s|",
                               describe_against(pool, standing, ranking_find(ranking, rows->pdata[row])));
    cell.ratios = rows ? pool_keep(pool, g_string_free(ratios, FALSE)) : NULL;
    return cell;
}

GPtrArray *rankings_rows(struct pool *pool, const GPtrArray *rankings)
{
    GPtrArray *rows = pool_list(pool);
    for (int limits = 0; limits < 2; limits++)
        FOR_EACH (struct ranking, ranking, rankings)
            FOR_EACH (struct standing, standing, ranking->standings)
                if ((standing->kind == KIND_LIMIT) == limits)
                    list_add_once(rows, standing->contender);
    return rows;
}

struct table *rankings_table(struct pool *pool, const GPtrArray *rankings)
{
    struct table *table = TABLE_NEW(pool, "Contender");
    FOR_EACH (struct ranking, ranking, rankings) {
        const struct entry *sample = ranking->sample;
        const char *setting = describe_setting(sample, WORKLOAD, NULL);
        if (!same(ranking_workloads(ranking), ranking_workloads(rankings->pdata[0])))
            setting = pool_join(pool, setting, ", ", pool_text(pool, "on %s", ranking_workloads(ranking)));
        table_add_cell(pool, table,
                       (struct cell){sample->topic->name,
                                     .detail = pool_join(pool, sample->topic->is_stress ? "stress" : "", ", ",
                                                         setting)});
    }
    const GPtrArray *rows = rankings_rows(pool, rankings);
    FOR_EACH (char, contender, rows) {
        table_add_row(pool, table);
        table_add_cell(pool, table, (struct cell){contender, .contender = contender});
        FOR_EACH (struct ranking, ranking, rankings)
            table_add_cell(pool, table, ranking_cell(ranking, contender, rows));
    }
    return table;
}
