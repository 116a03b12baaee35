// The tables of measurements.
#include "report/parts.h"
#include "report/scale.h"
#include "report/words.h"

#include <math.h>

static const char *caption_on(const struct machine *machine, const char *caption)
{
    return pool_join(machine->pool, caption, ", on ", machine->name);
}

// A failure has no value, so that sorting cannot put it among the fast.
struct cell value_cell(struct pool *pool, const struct result_case *entry)
{
    if (!entry)
        return (struct cell){.text = "–", .numeric = true, .value = NAN};
    return (struct cell){.text = describe_value(pool, entry),
                         .numeric = true,
                         .value = case_value(entry),
                         .failed = entry->status != CASE_OK};
}

const char *ratio_text(struct pool *pool, struct estimate ratio)
{
    return pool_text(pool, "%s%s",
                     ratio_is_clear(ratio) || ratio.low == ratio.high || isnan(ratio.value) ? "" : "≈",
                     format_ratio(ratio.value).text);
}

static struct cell ratio_cell(struct pool *pool, struct estimate ratio, const char *detail)
{
    return (struct cell){.text = ratio_text(pool, ratio),
                         .detail = *detail ? detail : NULL,
                         .numeric = true,
                         .value = ratio.value};
}

static struct cell heat_cell(const struct machine *machine, const GPtrArray *contest, const char *contender)
{
    static const double bounds[HEAT_LEVELS - 1] = {1.05, 1.25, 2, 4, 16};
    const struct result_case *entry = contest_find(contest, contender);
    const struct result_case *best = contest_best(machine, contest, KIND_COMPETING, NULL);
    struct cell cell = value_cell(machine->pool, entry);
    if (!entry || cell.failed || strategy_kind(machine, entry->strategy) == KIND_LIMIT)
        return cell;
    struct estimate ratio = case_ratio(entry, best);
    cell.strong = entry == best;
    cell.detail = cell.strong ? "best" : ratio_text(machine->pool, ratio);
    cell.heat = 1;
    while (!cell.strong && cell.heat < HEAT_LEVELS && !(ratio.value < bounds[cell.heat - 1]))
        cell.heat++;
    return cell;
}

// The parameters on which all the contests agree.
static json_t *shared_params(const GPtrArray *contests)
{
    json_t *shared = json_copy(first_case(contests->pdata[0])->params), *value;
    const char *name;
    void *next;
    FOR_EACH (GPtrArray, contest, contests)
        json_object_foreach_safe (shared, next, name, value)
            if (!json_equal(value, json_object_get(first_case(contest)->params, name)))
                json_object_del(shared, name);
    return shared;
}

// Those who compete come first, in the order of the contests, and then the limits.
static GPtrArray *contenders_in(const struct machine *machine, const GPtrArray *contests)
{
    GPtrArray *names = pool_list(machine->pool);
    for (unsigned kind = KIND_OURS; kind <= KIND_LIMIT; kind <<= 1)
        FOR_EACH (GPtrArray, contest, contests)
            FOR_EACH (struct result_case, entry, contest)
                if (strategy_kind(machine, entry->strategy) == kind)
                    list_add_once(names, case_contender(entry));
    return names;
}

static void add_heat_table(struct document *document, const struct topic *topic, const GPtrArray *contests,
                           bool policies)
{
    struct pool *pool = document->pool;
    const struct machine *machine = topic->machine;
    if (contests->len == 0)
        return;
    g_autoptr(json_t) shared = shared_params(contests);
    if (policies)
        json_object_del(shared, "policy");
    const char *caption = pool_join(pool, topic->suite, " of ", describe_workload(machine, topic->workload));
    caption = pool_join(pool, caption, ": ", describe_params(pool, shared, NULL));

    json_object_update_new(shared, json_pack("{snsn}", "workload", "policy"));
    struct table *table = TABLE_NEW(pool, policies ? "Policy" : "Strategy");
    FOR_EACH (GPtrArray, contest, contests) {
        const char *setting = describe_setting(machine, first_case(contest), shared);
        table_add_cell(pool, table,
                       (struct cell){first_case(contest)->metric, .detail = *setting ? setting : NULL});
    }
    const GPtrArray *contenders = contenders_in(machine, contests);
    FOR_EACH (char, contender, contenders) {
        table_add_row(pool, table);
        table_add_text(pool, table, contender);
        FOR_EACH (GPtrArray, contest, contests)
            table_add_cell(pool, table, heat_cell(machine, contest, contender));
    }
    document_add_table(document, caption_on(machine, caption), table);
}

void add_heat_map(struct document *document, const GPtrArray *chapter, bool with_variants)
{
    GPtrArray *plain = pool_list(document->pool), *variants = pool_list(document->pool);
    GPtrArray *policies = pool_list(document->pool);
    FOR_EACH (struct topic, topic, chapter)
        FOR_EACH (GPtrArray, contest, topic->headlines) {
            const struct result_case *first = first_case(contest);
            bool variant = same(topic->suite, "replay") && json_object_size(first->params) > 0;
            g_ptr_array_add(variant                                        ? variants
                            : same(case_contender(first), first->strategy) ? plain
                                                                           : policies,
                            contest);
        }
    add_heat_table(document, chapter->pdata[0], plain, false);
    add_heat_table(document, chapter->pdata[0], policies, true);
    if (with_variants || plain->len == 0)
        add_heat_table(document, chapter->pdata[0], variants, false);
}

void add_rival_table(struct document *document, const struct machine *machine)
{
    struct pool *pool = document->pool;
    struct table *table = TABLE_NEW(pool, "Workload", "Metric", "tuned", "Best rival", "Its value",
                                    "Rival ÷ tuned", "95% interval");
    FOR_EACH (struct topic, topic, machine->topics)
        FOR_EACH (GPtrArray, contest, topic->headlines) {
            const struct result_case *ours = contest_find(contest, "tuned");
            const struct result_case *rival = contest_best(machine, contest, KIND_RIVALS, NULL);
            if (!same(topic->suite, "replay") || !ours || !rival || json_object_size(ours->params) > 0)
                continue;
            struct estimate ratio = case_ratio(rival, ours);
            table_add_row(pool, table);
            table_add_text(pool, table, describe_workload(machine, topic->workload));
            table_add_text(pool, table, topic->metric);
            table_add_cell(pool, table, value_cell(pool, ours));
            table_add_text(pool, table, rival->strategy);
            table_add_cell(pool, table, value_cell(pool, rival));
            table_add_cell(pool, table, ratio_cell(pool, ratio, ""));
            table_add_text(pool, table, describe_interval(pool, ratio, NULL));
        }
    document_add_table(
        document,
        caption_on(machine, "tuned against the best model or real runtime (above 1x, tuned is ahead)"),
        table);
}

static void add_loss(struct table *table, const struct machine *machine, const GPtrArray *contest)
{
    struct pool *pool = machine->pool;
    const struct result_case *winner = contest_winner_over(machine, contest, contest_find(contest, "tuned"));
    if (!winner)
        return;
    const struct result_case *ours = contest_find(contest, "tuned");
    struct estimate ratio = case_ratio(ours, winner);
    table_add_row(pool, table);
    table_add_text(pool, table, describe_contest(machine, ours));
    table_add_text(pool, table, winner->strategy);
    table_add_cell(pool, table, value_cell(pool, winner));
    table_add_cell(pool, table, value_cell(pool, ours));
    table_add_cell(pool, table, ratio_cell(pool, ratio, describe_interval(pool, ratio, NULL)));
}

void add_loss_tables(struct document *document, const struct machine *machine)
{
    for (int folded = 0; folded < 2; folded++) {
        struct table *table =
            TABLE_NEW(document->pool, "Case", "Winner", "Its value", "tuned", "tuned ÷ winner");
        table->folded = folded;
        FOR_EACH (struct topic, topic, machine->topics)
            FOR_EACH (GPtrArray, contest, topic->contests)
                if (same(topic->suite, "replay") != table->folded)
                    add_loss(table, machine, contest);
        const char *caption =
            pool_text(document->pool, "Where another strategy beats tuned beyond noise, in %s",
                      folded ? "the other suites" : "replay");
        document_add_table(document, caption_on(machine, caption), table);
    }
}

static const char *digest_of(const struct machine *machine, const struct result_case *entry)
{
    return result_workload_digest(machine->result, entry->workload);
}

// A workload of the same name may hold something else on another machine. That is not the same case.
static const struct result_case *counterpart(const struct machine *other, const struct machine *machine,
                                             const struct result_case *entry)
{
    return same(digest_of(other, entry), digest_of(machine, entry))
               ? result_find(other->result, case_identity(entry))
               : NULL;
}

static void add_machines_row(struct table *table, const GPtrArray *machines, const struct machine *machine,
                             const struct result_case *entry)
{
    struct pool *pool = machine->pool;
    const struct machine *first = NULL;
    int count = 0;
    FOR_EACH (struct machine, other, machines)
        if (counterpart(other, machine, entry) && count++ == 0)
            first = other;
    if (first != machine || count < 2)
        return;
    table_add_row(pool, table);
    table_add_text(pool, table, describe_contest(machine, entry));
    table_add_text(pool, table, case_contender(entry));
    FOR_EACH (struct machine, other, machines)
        table_add_cell(pool, table, value_cell(pool, counterpart(other, machine, entry)));
}

void add_side_by_side(struct document *document, const GPtrArray *machines)
{
    for (int folded = 0; folded < 2; folded++) {
        struct table *table = TABLE_NEW(document->pool, "Case", "Strategy");
        table->folded = folded;
        FOR_EACH (struct machine, machine, machines) {
            const char *cpu = result_context_text(machine->result, "cpu");
            table_add_cell(document->pool, table, (struct cell){machine->name, .detail = *cpu ? cpu : NULL});
        }
        FOR_EACH (struct machine, machine, machines)
            FOR_EACH (struct result_case, entry, machine->cases) {
                bool headline =
                    same(entry->suite, "replay") && json_object_size(entry->params) == 0 &&
                    case_is_plain(machine_topic(machine, entry->suite, entry->metric, entry->workload),
                                  entry);
                if (headline != table->folded)
                    add_machines_row(table, machines, machine, entry);
            }
        document_add_table(
            document, folded ? "The other cases that several machines ran" : "replay on each machine", table);
    }
}

static struct cell count_cell(struct pool *pool, const struct result_case *entry, const char *name)
{
    const json_t *count = json_object_get(entry->counts, name);
    if (!count || entry->status != CASE_OK)
        return value_cell(pool, NULL);
    double value = json_number_value(count);
    return (struct cell){pool_text(pool, "%s", format_bytes(value).text), .numeric = true, .value = value};
}

void add_memory_table(struct document *document, const struct topic *topic)
{
    struct pool *pool = document->pool;
    FOR_EACH (GPtrArray, contest, topic->headlines) {
        struct table *table = TABLE_NEW(pool, "Strategy", "Heap", "Rewritten lists", "Total");
        table->folded = json_object_size(first_case(contest)->params) > 0;
        FOR_EACH (struct result_case, entry, contest) {
            table_add_row(pool, table);
            table_add_text(pool, table, entry->strategy);
            table_add_cell(pool, table, count_cell(pool, entry, "heap_bytes"));
            table_add_cell(pool, table, count_cell(pool, entry, "rewritten_bytes"));
            table_add_cell(pool, table, value_cell(pool, entry));
        }
        const char *setting = describe_setting(topic->machine, first_case(contest), NULL);
        document_add_table(
            document, caption_on(topic->machine, pool_join(pool, "The two parts of memory", ": ", setting)),
            table);
    }
}

static const char *describe_counts(struct pool *pool, json_t *counts)
{
    const char *text = "", *name;
    json_t *count;
    json_object_foreach (counts, name, count)
        text = pool_join(pool, text, ", ",
                         pool_text(pool, "%s %s", name, format_count(json_number_value(count)).text));
    return text;
}

void add_case_table(struct document *document, const struct machine *machine, const char *suite)
{
    struct pool *pool = document->pool;
    struct table *table =
        TABLE_NEW(pool, "Strategy", "Metric", "Setting", "Median", "95% interval", "Exact counts");
    table->folded = true;
    FOR_EACH (struct result_case, entry, machine->cases) {
        if (!same(entry->suite, suite))
            continue;
        table_add_row(pool, table);
        table_add_text(pool, table, entry->strategy);
        table_add_text(pool, table, entry->metric);
        table_add_text(pool, table, describe_setting(machine, entry, NULL));
        table_add_cell(pool, table, value_cell(pool, entry));
        table_add_text(pool, table, describe_interval(pool, case_median(entry), entry->unit));
        table_add_text(pool, table, describe_counts(pool, entry->counts));
    }
    const char *caption = pool_text(pool, "Every case of %s (%u)", suite, table->rows->len - 1);
    document_add_table(document, caption_on(machine, caption), table);
}
