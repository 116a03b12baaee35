// A comparison for people: the same sections as plain text or as Markdown.
#include "compare/comparison.h"
#include "results/format.h"
#include "support/error.h"
#include "support/markdown.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_COLUMNS = 5,
    MARKDOWN_ROWS = 30, // of each table, since a pull request's comment has a size limit
    DOUBTFUL_ROWS = 5   // the inconclusive cases that moved most deserve a look
};

// A line of cells, the case's name last so that a long one cannot push the figures out of line.
struct table {
    const char *title;
    size_t columns, limit, left_out;
    GPtrArray *cells; // the first line holds the headings
    bool markdown;
};

static struct table table_new(const char *title, const char *const *headings, bool markdown, size_t limit)
{
    struct table table = {title, .limit = limit, .cells = g_ptr_array_new_with_free_func(g_free),
                          .markdown = markdown};
    for (; headings[table.columns]; table.columns++)
        g_ptr_array_add(table.cells, g_strdup(headings[table.columns]));
    return table;
}

static char *escape(const char *text, bool markdown)
{
    return markdown ? markdown_text(text) : printable(text);
}

static char *case_name(const struct result_case *entry)
{
    g_autofree char *params = case_params_text(entry->params);
    const char *parts[] = {entry->suite, entry->metric, entry->workload, params,
                           strcmp(entry->allocator, "system") == 0 ? "" : entry->allocator};
    GString *name = g_string_append_c(g_string_new(entry->strategy), ':');
    for (size_t index = 0; index < G_N_ELEMENTS(parts); index++)
        if (*parts[index])
            g_string_append_printf(name, " %s", parts[index]);
    if (entry->error)
        g_string_append_printf(name, " (%s: %s)", case_status_name(entry->status), entry->error);
    return g_string_free(name, FALSE);
}

static void table_add(struct table *table, const char *const *figures, const struct result_case *entry)
{
    if (table->cells->len / table->columns > table->limit) {
        table->left_out++;
        return;
    }
    g_autofree char *name = case_name(entry);
    for (; *figures; figures++)
        g_ptr_array_add(table->cells, escape(*figures, table->markdown));
    g_ptr_array_add(table->cells, escape(name, table->markdown));
}

static void print_cells(const struct table *table)
{
    long widths[MOST_COLUMNS] = {0};
    for (size_t index = 0; index < table->cells->len; index++)
        widths[index % table->columns] =
            MAX(widths[index % table->columns], g_utf8_strlen(table->cells->pdata[index], -1));
    for (size_t index = 0; index < table->cells->len; index++) {
        const char *cell = table->cells->pdata[index];
        size_t column = index % table->columns;
        bool last = column + 1 == table->columns;
        if (table->markdown)
            printf("| %s %s", cell, last ? "|\n" : "");
        else if (last)
            printf("  %s\n", cell);
        else
            printf("  %*s%s", (int)(widths[column] - g_utf8_strlen(cell, -1)), "", cell);
        if (table->markdown && index + 1 == table->columns)
            printf("%.*s|---|\n", (int)(4 * column), "|--:|--:|--:|--:");
    }
}

// Prints the table, unless it is empty, and frees it.
static void table_finish(struct table *table)
{
    if (table->cells->len > table->columns) {
        printf(table->markdown ? "#### %s\n\n" : "%s\n", table->title);
        print_cells(table);
        if (table->left_out > 0)
            printf(table->markdown ? "\nAnd %zu more; `--all` lists them.\n"
                                   : "  and %zu more; --all lists them\n",
                   table->left_out);
        putchar('\n');
    }
    g_ptr_array_unref(table->cells);
}

static void print_verdict(const struct comparison *comparison, enum verdict verdict, bool markdown,
                          size_t limit)
{
    static const char *const titles[VERDICT_COUNT] = {"Newly failing",
                                                      "Slower or larger",
                                                      "Faster or smaller",
                                                      "Inconclusive",
                                                      "Unchanged",
                                                      "Fixed",
                                                      "Still failing",
                                                      "Not compared, as the workload changed",
                                                      "Missing from the new result",
                                                      "Added"};
    bool measured = verdict >= VERDICT_SLOWER && verdict <= VERDICT_UNCHANGED;
    const char *headings[] = {"change", "interval", "old", "new", "case", NULL};
    size_t first = measured ? 0 : 2;
    struct table table = table_new(titles[verdict], headings + first, markdown, limit);
    for (size_t index = 0; index < comparison->rows->len; index++) {
        const struct row *row = comparison->rows->pdata[index];
        if (row->verdict != verdict)
            continue;
        g_autofree char *interval = g_strdup_printf("%s to %s", format_change(row->change.low).text,
                                                    format_change(row->change.high).text);
        struct formatted change = format_change(row->change.value),
                         old = format_value(case_median(row->old).value, row->old ? row->old->unit : ""),
                         new = format_value(case_median(row->new).value, row_case(row)->unit);
        const char *figures[] = {change.text, interval, old.text, new.text, NULL};
        table_add(&table, figures + first, row_case(row));
    }
    table_finish(&table);
}

static void print_counts(const struct comparison *comparison, bool regressions, bool markdown, size_t limit)
{
    struct table table = table_new(regressions               ? "Counts that grew past the threshold"
                                   : comparison->gate.counts ? "Other counts that changed"
                                                             : "Counts that changed (see --gate counts)",
                                   (const char *[]){"count", "old", "new", "case", NULL}, markdown, limit);
    for (size_t index = 0; index < comparison->rows->len; index++) {
        const struct row *row = comparison->rows->pdata[index];
        for (size_t at = 0; at < row->counts->len; at++) {
            struct count_change change = g_array_index(row->counts, struct count_change, at);
            g_autofree char *old = g_strdup_printf("%lld", change.old),
                            *new = g_strdup_printf("%lld", change.new);
            if (change.regression == regressions)
                table_add(&table, (const char *[]){change.name, old, new, NULL}, row->new);
        }
    }
    table_finish(&table);
}

static void print_summary(const struct comparison *comparison, bool markdown)
{
    struct gate gate = comparison->gate;
    fputs(markdown ? "### " : "", stdout);
    if (comparison->matched == 0)
        fputs("Nothing to compare", stdout);
    else if (comparison->regressions == 0)
        fputs("No regression", stdout);
    else
        printf("%zu regression%s", comparison->regressions, comparison->regressions == 1 ? "" : "s");
    printf(" in %s and bytes, at a threshold of %g%%\n%s",
           !gate.counts ? "times"
           : gate.times ? "times, counts"
                        : "counts",
           gate.threshold * 100, markdown ? "\n" : "");
    printf("%u case%s", comparison->rows->len, comparison->rows->len == 1 ? "" : "s");
    const char *separator = ":";
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        if (comparison->totals[verdict] == 0)
            continue;
        g_autofree char *name = g_strdelimit(g_strdup(verdict_name(verdict)), "_", ' ');
        printf("%s %zu %s", separator, comparison->totals[verdict], name);
        separator = ",";
    }
    puts(markdown ? ".\n" : ".");
    for (size_t index = 0; index < comparison->notes->len; index++) {
        g_autofree char *note = escape(comparison->notes->pdata[index], markdown);
        printf("- %s\n", note);
    }
    if (markdown && comparison->notes->len > 0)
        putchar('\n');
}

// A terminal shows the end of the output and a page its beginning, so that is where the summary goes.
void comparison_print(const struct comparison *comparison, bool markdown, bool all)
{
    if (markdown)
        print_summary(comparison, markdown);
    size_t limit = markdown && !all ? MARKDOWN_ROWS : G_MAXSIZE;
    print_counts(comparison, true, markdown, limit);
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (all || verdict != VERDICT_UNCHANGED)
            print_verdict(comparison, verdict, markdown,
                          verdict == VERDICT_INCONCLUSIVE && !all ? DOUBTFUL_ROWS : limit);
    print_counts(comparison, false, markdown, all ? G_MAXSIZE : MARKDOWN_ROWS);
    if (!markdown)
        print_summary(comparison, markdown);
}
