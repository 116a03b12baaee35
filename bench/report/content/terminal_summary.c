// What `run` prints. After a default run it fits a screen of 80 columns and 24 lines.
#include "report/content/parts.h"

#include <math.h>

enum {
    MOST_ROWS_BESIDE_HEADLINE = 8
};

// A star stands for the words about a contender that lacks some workloads.
static struct cell without_range(struct pool *pool, struct cell cell)
{
    if (cell.detail && *cell.detail)
        cell.detail = pool_text(pool, "%.*s%s", (int)strcspn(cell.detail, ","), cell.detail,
                                isnan(cell.value) ? "*" : "");
    return cell;
}

// The first column has values. The others have only ratios, where there are any, under headings of two lines.
static void add_headline(struct document *document, GPtrArray *headline)
{
    struct pool *pool = document->pool;
    while (headline->len > 1 &&
           ((struct ranking *)headline->pdata[headline->len - 1])->sample->topic->is_stress)
        g_ptr_array_set_size(headline, (int)headline->len - 1);
    if (headline->len == 0)
        return;
    struct table *table = TABLE_NEW(pool, NULL);
    guint workloads = ((const struct ranking *)headline->pdata[0])->workloads->len;
    bool has_star = false;
    for (int line = 0; line < 2; line++) {
        table_add_text(pool, table, "");
        FOR_EACH (struct ranking, ranking, headline) {
            const struct topic *topic = ranking->sample->topic;
            const char *name = pool_text(pool, "%s%s%s", topic->metric, topic->is_stress ? "_(stress)" : "",
                                         ranking->workloads->len < workloads ? "*" : "");
            const char *cut = strrchr(name, '_'), *last = cut ? cut + 1 : name;
            has_star |= ranking->workloads->len < workloads;
            table_add_cell(
                pool, table,
                (struct cell){line ? last : pool_text(pool, "%.*s", cut ? (int)(cut - name) : 0, name),
                              .numeric = true});
        }
        if (line == 0)
            table_add_row(pool, table);
    }
    const GPtrArray *rows = rankings_rows(pool, headline);
    FOR_EACH (char, contender, rows) {
        table_add_row(pool, table);
        table_add_text(pool, table, contender);
        FOR_EACH (struct ranking, ranking, headline) {
            struct cell cell = without_range(pool, ranking_cell(ranking, contender, NULL));
            bool is_ratio =
                cell.detail && *cell.detail && ranking_find(ranking, contender) != ranking->reference;
            has_star |= is_ratio && isnan(cell.value);
            if (ranking != headline->pdata[0])
                cell = (struct cell){is_ratio ? cell.detail : cell.text, .numeric = true};
            table_add_cell(pool, table, cell);
        }
    }
    document_add_table(
        document, pool_join(pool, headline_caption(headline), " ", has_star ? "(* not all)" : ""), table);
}

// Who is best at the centre of each other metric, and how the baseline, tuned and the plug-ins compare.
static struct table *other_metrics(const struct machine *machine)
{
    struct pool *pool = machine->pool;
    GPtrArray *watched = pool_list(pool), *rankings = pool_list(pool);
    if (machine->baseline)
        list_add_once(watched, machine->baseline);
    FOR_EACH (struct topic, topic, machine->topics) {
        if (!same(topic->suite, HEADLINE_SUITE))
            g_ptr_array_extend(rankings, rankings_of(topic_select(topic, HELD_ALL, NULL), false), NULL, NULL);
        FOR_EACH (struct entry, entry, topic->entries)
            if (entry->kind & (KIND_OURS | KIND_PLUGIN))
                list_add_once(watched, entry->contender);
    }
    struct table *table = TABLE_NEW(pool, "Metric", "Best", "Its value");
    FOR_EACH (char, contender, watched)
        table_add_text(pool, table, contender);
    table_add_text(pool, table, "At");
    FOR_EACH (struct ranking, ranking, rankings) {
        const char *best = ((const struct standing *)ranking->standings->pdata[0])->contender;
        const struct topic *topic = ranking->sample->topic;
        struct cell cell = ranking_cell(ranking, best, NULL);
        cell.detail = machine->baseline ? cell.detail : NULL;
        table_add_row(pool, table);
        table_add_text(pool, table,
                       pool_join(pool, g_str_has_prefix(topic->metric, topic->suite) ? "" : topic->suite, " ",
                                 topic->metric));
        table_add_text(pool, table, best);
        table_add_cell(pool, table, cell);
        FOR_EACH (char, contender, watched)
            table_add_cell(pool, table, ranking_cell(ranking, contender, NULL));
        table_add_text(pool, table,
                       pool_join(pool, topic->is_stress ? "stress" : "", ", ",
                                 describe_setting(ranking->sample, NULL, NULL)));
    }
    return table;
}

char *report_summary(const struct result *result)
{
    g_autoptr(Pool) pool = pool_new();
    g_autoptr(GPtrArray) machines = machines_new(pool, &result, 1, (struct report_choices){0});
    struct document *document = document_new(pool, "");
    document->is_compact = true;
    FOR_EACH (struct machine, machine, machines) {
        guint before = document->blocks->len;
        add_verdict_lines(document, machine);
        bool has_verdict = document->blocks->len > before;
        if (!has_verdict)
            add_site_gains(document, machine);
        add_headline(document, headline_rankings(machine, false));
        add_headline(document, headline_rankings(machine, true));
        const struct table *others = other_metrics(machine);
        if (!has_verdict || others->rows->len - 1 <= MOST_ROWS_BESIDE_HEADLINE)
            document_add_table(document, on_machine(machine, "One point of each metric"), others);
        if (machine->cases->len == 0)
            document_add(document, BLOCK_PARAGRAPH, "No case was measured.");
        else
            document_add(document, BLOCK_PARAGRAPH,
                         "Ratios are to %s; ≈ is within noise, ? too noisy to tell, – not measured.",
                         machine->baseline ? machine->baseline : "the best");
        if (*describe_doubts(machine))
            document_add(document, BLOCK_PARAGRAPH, "%s", describe_doubts(machine));
    }
    add_failures(document, machines);
    return g_strchomp(document_to_terminal(document));
}
