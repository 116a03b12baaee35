// The short table that `run` prints.
#include "report/content/parts.h"
#include "report/content/words.h"
#include "report/report.h"

#include <math.h>

static void add_rival_line(struct document *document, const GPtrArray *chapter)
{
    struct pool *pool = document->pool;
    const char *text = "";
    FOR_EACH (struct topic, topic, chapter)
        FOR_EACH (GPtrArray, contest, topic->headlines) {
            const struct result_case *ours = contest_find(contest, "tuned");
            struct estimate ratio =
                case_ratio(contest_best(topic->machine, contest, KIND_RIVALS, NULL), ours);
            if (!isnan(ratio.value) && json_object_size(ours->params) == 0)
                text =
                    pool_join(pool, text, ", ", pool_join(pool, topic->metric, " ", ratio_text(pool, ratio)));
        }
    if (*text)
        document_add(document, BLOCK_ITEM, "best model or real runtime ÷ tuned: %s", text);
}

// The headline at the centre that the run states, which also fixes parameters that are not numbers.
static const GPtrArray *main_contest(const struct topic *topic)
{
    json_t *stated =
        json_object_get(json_object_get(topic->machine->result->context, "centres"), topic->suite);
    FOR_EACH (GPtrArray, contest, topic->headlines) {
        g_autoptr(json_t) params = json_copy(first_case(contest)->params);
        json_object_update_existing(params, stated);
        json_object_update(params, topic->centre);
        json_object_set(params, "policy",
                        json_object_get(first_case(contest)->params, "policy")); // it may compete
        if (json_equal(params, first_case(contest)->params))
            return contest;
    }
    return (topic->headlines->len > 0 ? topic->headlines : topic->contests)->pdata[0];
}

// Who is best at one point, and how the watched strategies compare.
static void add_topic_row(struct table *table, const struct topic *topic, const GPtrArray *watched)
{
    struct pool *pool = topic->machine->pool;
    const GPtrArray *contest = main_contest(topic);
    const struct result_case *best = contest_best(topic->machine, contest, KIND_COMPETING, NULL);
    const struct result_case *shown = best ? best : first_case(contest);
    g_autoptr(json_t) except = json_pack("{sn}", "policy");
    table_add_row(pool, table);
    table_add_text(pool, table,
                   pool_join(pool, g_str_has_prefix(topic->metric, topic->suite) ? "" : topic->suite, " ",
                             topic->metric));
    table_add_text(pool, table, case_contender(shown));
    table_add_cell(pool, table, value_cell(pool, shown));
    FOR_EACH (char, strategy, watched) {
        const struct result_case *ours = contest_find(contest, strategy);
        struct cell cell = value_cell(pool, ours);
        if (ours && !cell.failed && best)
            cell.detail = ours == best ? "best" : ratio_text(pool, case_ratio(ours, best));
        table_add_cell(pool, table, cell);
    }
    table_add_text(pool, table, describe_setting(topic->machine, shown, except));
}

static void add_summary(struct document *document, const struct machine *machine)
{
    GPtrArray *watched = pool_list(document->pool);
    FOR_EACH (struct result_case, entry, machine->cases)
        if (strategy_kind(machine, entry->strategy) & (KIND_OURS | KIND_PLUGIN))
            list_add_once(watched, entry->strategy);
    struct table *table = TABLE_NEW(document->pool, "Metric", "Best", "Its value");
    FOR_EACH (char, strategy, watched)
        table_add_text(document->pool, table, strategy);
    table_add_text(document->pool, table, "At");
    FOR_EACH (struct topic, topic, machine->topics)
        if (!same(topic->suite, "replay"))
            add_topic_row(table, topic, watched);
    document_add_table(document,
                       pool_join(document->pool, "One point of each metric", ", on ", machine->name), table);

    const GPtrArray *chapters = machine_chapters(machine);
    FOR_EACH (GPtrArray, chapter, chapters)
        if (same(chapter_suite(chapter), "replay")) {
            add_heat_map(document, chapter, HEAT_PLAIN);
            add_rival_line(document, chapter);
        }
}

static bool has_lone_time(const struct result *result)
{
    FOR_EACH (struct result_case, entry, result->cases)
        if (entry->samples->len == 1 && same(entry->unit, "ns"))
            return true;
    return false;
}

char *report_summary(const struct result *result)
{
    g_autoptr(Pool) pool = pool_new();
    g_autoptr(GPtrArray) machines = machines_new(pool, &result, 1);
    struct document *document = document_new(pool, "");
    FOR_EACH (struct machine, machine, machines)
        add_summary(document, machine);
    document_add(document, BLOCK_PARAGRAPH, "%s",
                 document->blocks->len > 0
                     ? "Lower is better. Ratios are to the best; ≈ marks a difference within noise."
                     : "No case was measured.");
    if (has_lone_time(result))
        document_add(document, BLOCK_PARAGRAPH,
                     "One round cannot measure noise, so every ratio of times has that mark.");
    add_failures(document, machines);
    return document_to_terminal(document);
}
