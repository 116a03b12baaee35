// A comparison for people, as a document.
#include "comparison/request.h"
#include "comparison/why.h"
#include "results/format.h"

#include <stdio.h>

enum {
    FEW_ROWS = 30,    // of each table in Markdown, since a pull request's comment has a size limit
    DOUBTFUL_ROWS = 5 // the inconclusive cases that moved most deserve a look
};

// The case's name comes last, so that a long one cannot push the figures out of line.
static void end_row(struct document *document, struct table *table, const struct comparison *comparison,
                    const struct row *row)
{
    table_add_text(document->pool, table, case_name(document->pool, row_case(row), !comparison->is_one_pair));
}

static void end_table(struct document *document, const char *caption, const struct table *table, size_t total)
{
    document_add_table(document, caption, table);
    if (total >= table->rows->len)
        document_add(document, BLOCK_ITEM, "and %zu more; --all lists them", total + 1 - table->rows->len);
}

static void add_verdict(struct document *document, const struct comparison *comparison, enum verdict verdict,
                        size_t limit)
{
    static const char *const captions[VERDICT_COUNT] = {"Newly failing",
                                                        "Slower or larger",
                                                        "Faster or smaller",
                                                        "Inconclusive",
                                                        "Unchanged, to within the threshold",
                                                        "Fixed",
                                                        "Still failing",
                                                        "Not compared, as the workload changed",
                                                        "Missing from the new result",
                                                        "Added"};
    struct pool *pool = document->pool;
    bool measured = row_is_measured(&(struct row){.verdict = verdict}), drifted = false;
    FOR_EACH (struct row, row, comparison->rows)
        drifted |= row->verdict == verdict && row->drift != 1;
    const char *headings[] = {"change", "interval", "old", drifted ? "new less drift" : "new", "case", NULL};
    struct table *table = table_new(pool, headings + (measured ? 0 : 2));
    FOR_EACH (struct row, row, comparison->rows) {
        if (row->verdict != verdict || table->rows->len > limit)
            continue;
        table_add_row(pool, table);
        if (measured) {
            table_add_figure(pool, table, format_change(row->change.value).text);
            table_add_figure(pool, table,
                             pool_text(pool, "%s to %s", format_change(row->change.low).text,
                                       format_change(row->change.high).text));
        }
        table_add_figure(pool, table, format_value(row->old_value, row->old ? row->old->unit : "").text);
        table_add_figure(pool, table, format_value(row->new_value / row->drift, row_case(row)->unit).text);
        end_row(document, table, comparison, row);
    }
    end_table(document,
              pool_join(pool, captions[verdict], " ",
                        measured && !comparison->gate.times ? "(times are not gated)" : ""),
              table, comparison->totals[verdict]);
}

static void add_counts(struct document *document, const struct comparison *comparison, bool regressions,
                       size_t limit)
{
    struct pool *pool = document->pool;
    struct table *table = TABLE_NEW(pool, "count", "old", "new", "case");
    size_t total = 0;
    FOR_EACH (struct row, row, comparison->rows) {
        for (size_t at = 0; at < row->counts->len; at++) {
            struct count_change change = g_array_index(row->counts, struct count_change, at);
            if (change.regression != regressions || ++total > limit)
                continue;
            table_add_row(pool, table);
            table_add_text(pool, table,
                           pool_join(pool, change.name, " ",
                                     g_strv_contains(simulated_counts, change.name) ? "(simulated)" : ""));
            table_add_figure(pool, table, pool_text(pool, "%lld", change.old));
            table_add_figure(pool, table, pool_text(pool, "%lld", change.new));
            end_row(document, table, comparison, row);
        }
    }
    end_table(document,
              regressions               ? "Counts that grew past the threshold"
              : comparison->gate.counts ? "Other counts that changed"
                                        : "Counts that changed (see --gate counts)",
              table, total);
}

static void add_why(struct document *document, const struct comparison *comparison, enum verdict verdict)
{
    g_autoptr(GArray) losses = g_array_new(FALSE, FALSE, sizeof(struct loss));
    const char *old = comparison->old_name ? comparison->old_name : "old",
               *new = comparison->new_name ? comparison->new_name : "new";
    FOR_EACH (struct row, row, comparison->rows) {
        if (row->verdict != verdict || !row_is_time(row))
            continue;
        const char *strategy = comparison->is_one_pair ? "" : row->new->strategy;
        struct showing before = {row->old, pool_join(document->pool, old, " ", strategy), row->old_value};
        struct showing after = {row->new, pool_join(document->pool, new, " ", strategy),
                                row->new_value / row->drift};
        struct loss loss =
            verdict == VERDICT_SLOWER ? (struct loss){after, before} : (struct loss){before, after};
        g_array_append_val(losses, loss);
    }
    why_add(document, losses);
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static const char *headline(struct pool *pool, const struct comparison *comparison)
{
    struct gate gate = comparison->gate;
    const char *scope = pool_text(pool, "in %s and bytes, at a threshold of %g%%",
                                  !gate.counts ? "times"
                                  : gate.times ? "times, counts"
                                               : "counts",
                                  gate.threshold * 100);
    size_t measured = 0, undecided = comparison->undecided, regressions = comparison->regressions;
    FOR_EACH (struct row, row, comparison->rows)
        measured += row_is_measured(row);
    const char *doubt = pool_text(pool, "%zu of %zu case%s %s undecided", undecided, measured,
                                  plural(measured), undecided == 1 ? "is" : "are");
    if (comparison->matched == 0 || (measured == 0 && regressions == 0))
        return "Nothing to compare";
    if (regressions > 0)
        return pool_join(pool,
                         pool_text(pool, "%zu regression%s %s", regressions, plural(regressions), scope),
                         "; ", undecided ? doubt : "");
    if (2 * undecided >= measured)
        return pool_text(pool, "Could not tell: %s %s", doubt, scope);
    return undecided ? pool_text(pool, "No regression found %s, but %s", scope, doubt)
                     : pool_text(pool, "No regression %s", scope);
}

static const char *outcome(struct pool *pool, struct gate gate, const struct row *row)
{
    bool by_verdict = gate_takes_verdict(gate, row);
    if (row->regression && row_is_measured(row) && !(by_verdict && row->verdict == VERDICT_SLOWER))
        return "failing on counts";
    if (!by_verdict)
        return row->has_gated_count ? "passing on counts" : "with no counts";
    return g_strdelimit(pool_keep(pool, g_strdup(verdict_name(row->verdict))), "_", ' ');
}

// It counts what the gate made of each case, so a time that is not gated is not called slower here.
static void add_summary(struct document *document, const struct comparison *comparison)
{
    struct pool *pool = document->pool;
    GPtrArray *outcomes = pool_list(pool);
    size_t totals[VERDICT_COUNT + 3] = {0};
    FOR_EACH (struct row, row, comparison->rows)
        totals[list_add_once(outcomes, outcome(pool, comparison->gate, row))]++;
    const char *list = "";
    for (guint index = 0; index < outcomes->len; index++)
        list = pool_join(pool, list, ", ",
                         pool_text(pool, "%zu %s", totals[index], (const char *)outcomes->pdata[index]));
    document_add(document, BLOCK_PARAGRAPH, "%u case%s: %s.", comparison->rows->len,
                 plural(comparison->rows->len), list);
    FOR_EACH (char, note, comparison->notes)
        document_add(document, BLOCK_ITEM, "%s", note);
}

static void add_tables(struct document *document, const struct comparison *comparison, size_t limit, bool all)
{
    bool is_versus = comparison->old_name != NULL;
    bool lists_all = all || (is_versus && comparison->gate.times && comparison->rows->len <= FEW_ROWS);
    add_counts(document, comparison, true, limit);
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (lists_all ||
            (verdict != VERDICT_UNCHANGED && (verdict != VERDICT_INCONCLUSIVE || comparison->gate.times)))
            add_verdict(document, comparison, verdict,
                        verdict == VERDICT_INCONCLUSIVE && !lists_all ? DOUBTFUL_ROWS : limit);
    if (all || comparison->gate.counts || !comparison->is_one_pair)
        add_counts(document, comparison, false, all ? G_MAXSIZE : FEW_ROWS);
    add_why(document, comparison, VERDICT_SLOWER);
    if (is_versus)
        add_why(document, comparison, VERDICT_FASTER);
}

// A terminal shows the end of the output and a page its beginning, so that is where the summary goes.
void comparison_print(const struct comparison *comparison, bool markdown, bool all)
{
    g_autoptr(Pool) pool = pool_new();
    struct document *document = document_new(pool, headline(pool, comparison));
    if (markdown)
        add_summary(document, comparison);
    add_tables(document, comparison, markdown && !all ? FEW_ROWS : G_MAXSIZE, all);
    if (!markdown) {
        document_add(document, BLOCK_PARAGRAPH, "%s", document->title);
        add_summary(document, comparison);
    }
    g_autofree char *text = markdown ? document_to_markdown(document, NULL) : document_to_terminal(document);
    printf("%s%s", markdown ? "##" : "", text); // a page's title would be too large for a comment
}
