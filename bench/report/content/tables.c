// The tables of measurements.
#include "report/content/parts.h"
#include "report/content/words.h"
#include "report/plots/scale.h"

#include <math.h>

void add_rival_table(struct document *document, const struct machine *machine)
{
    struct pool *pool = document->pool;
    struct table *table =
        TABLE_NEW(pool, "Workload", "Metric", "tuned", "Best rival", "Its value", "Rival ÷ tuned");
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
            table_add_cell(pool, table, ratio_cell(pool, ratio));
        }
    document_add_table(
        document,
        on_machine(machine, "tuned against the best model or real runtime (above 1x, tuned is ahead)"),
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
    table_add_cell(pool, table, ratio_cell(pool, ratio));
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
        document_add_table(document, on_machine(machine, caption), table);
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

void add_memory_table(struct document *document, const struct topic *topic)
{
    struct pool *pool = document->pool;
    FOR_EACH (GPtrArray, contest, topic->headlines) {
        struct table *table = TABLE_NEW(pool, "Strategy", "Heap", "Rewritten lists", "Total");
        table->folded = json_object_size(first_case(contest)->params) > 0;
        FOR_EACH (struct result_case, entry, contest) {
            table_add_row(pool, table);
            table_add_text(pool, table, entry->strategy);
            table_add_cell(pool, table, count_cell(pool, entry->counts, "heap_bytes"));
            table_add_cell(pool, table, count_cell(pool, entry->counts, "rewritten_bytes"));
            table_add_cell(pool, table, value_cell(pool, entry));
        }
        const char *setting = describe_setting(topic->machine, first_case(contest), NULL);
        document_add_table(
            document, on_machine(topic->machine, pool_join(pool, "The two parts of memory", ": ", setting)),
            table);
    }
}

static const char *describe_counts(struct pool *pool, json_t *counts)
{
    const char *text = "", *name;
    json_t *count;
    json_object_foreach (counts, name, count)
        if (json_integer_value(count) != 0)
            text = pool_join(pool, text, ", ",
                             pool_text(pool, "%s %s", name, format_count(json_number_value(count)).text));
    return text;
}

void add_case_table(struct document *document, const struct machine *machine, const char *suite)
{
    struct pool *pool = document->pool;
    struct table *table = TABLE_NEW(pool, "Strategy", "Metric", "Setting", "Median", "95% interval",
                                    "Exact counts, other than 0");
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
    document_add_table(document, on_machine(machine, caption), table);
}
