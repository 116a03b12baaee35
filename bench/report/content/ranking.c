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

// The entries of the two, in turn, on each workload that both ran.
static GPtrArray *shared_entries(const struct standing *first, const struct standing *second)
{
    GPtrArray *pairs = g_ptr_array_new();
    if (!first || !second)
        return pairs;
    FOR_EACH (struct entry, one, first->entries)
        FOR_EACH (struct entry, other, second->entries)
            if (same(one->measured->workload, other->measured->workload)) {
                g_ptr_array_add(pairs, one);
                g_ptr_array_add(pairs, other);
                break;
            }
    return pairs;
}

struct estimate standing_ratio(const struct standing *numerator, const struct standing *denominator)
{
    g_autoptr(GPtrArray) pairs = shared_entries(numerator, denominator);
    guint count = pairs->len / 2;
    g_autofree const struct result_case **cases = g_new(const struct result_case *, pairs->len + 1);
    for (guint index = 0; index < pairs->len; index++)
        cases[index % 2 * count + index / 2] = ((const struct entry *)pairs->pdata[index])->measured;
    struct estimate ratio = cases_ratio(cases, cases + count, count);
    const char *unit = count > 0 ? cases[0]->unit : "";
    double printed =
        count > 0 ? as_printed(numerator->value.value, unit) / as_printed(denominator->value.value, unit)
                  : NAN;
    ratio.value = isfinite(printed + ratio.value) ? printed : ratio.value;
    return ratio;
}

bool ranking_has_leader(const struct ranking *ranking)
{
    const struct standing *best = ranking_best(ranking, KIND_COMPETING, NULL);
    FOR_EACH (struct standing, other, ranking->standings)
        if (other != best && other->kind != KIND_LIMIT && standing_ratio(other, best).low <= 1)
            return false;
    return best != NULL;
}

const char *standing_range(const struct standing *numerator, const struct standing *denominator)
{
    struct pool *pool = pool_of(first_entry(numerator->entries));
    g_autoptr(GPtrArray) pairs = shared_entries(numerator, denominator);
    guint count = pairs->len / 2;
    double least = INFINITY, most = 0;
    for (guint index = 0; index < pairs->len; index += 2) {
        const struct entry *above = pairs->pdata[index], *below = pairs->pdata[index + 1];
        least = fmin(least, above->value.value / below->value.value);
        most = fmax(most, above->value.value / below->value.value);
    }
    if (count < denominator->entries->len)
        return pool_text(pool, "on %u of %u", count, denominator->entries->len);
    if (count < 2 || !isfinite(least + most))
        return "";
    struct formatted low = format_ratio(least), high = format_ratio(most);
    return pool_text(pool, "%.*s–%.*s", (int)strlen(low.text) - 1, low.text, (int)strlen(high.text) - 1,
                     high.text);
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
