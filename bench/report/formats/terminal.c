// A document as plain text, with its tables in aligned columns.
#include "report/formats/document.h"
#include "report/formats/escape.h"
#include "support/error.h"

static const char *shown(struct pool *pool, const char *text)
{
    return pool_keep(pool, printable(text ? text : ""));
}

// A cell's text and its detail each get a column, so that both line up.
static const char *part_text(struct pool *pool, const struct table *table, guint row, guint part)
{
    const struct cell *cell = table_cell(table, row, part / 2);
    return shown(pool, part % 2 ? cell->detail : cell->text);
}

// The first column, and the parts from `first` up to `end`.
static void append_columns(GString *output, struct pool *pool, const struct table *table, const int *widths,
                           guint first, guint end)
{
    for (guint row = 0; row < table->rows->len; row++) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (guint part = 0; part < end; part = part == 1 ? first : part + 1) {
            if (!widths[part])
                continue;
            const char *text = part_text(pool, table, row, part);
            int padding = widths[part] - text_width(text);
            int before = part % 2 == 0 && table_column_is_numeric(table, part / 2) ? padding : 0;
            g_string_append_printf(line, "%*s%s%*s", before + (part % 2 ? 1 : 2), "", text, padding - before,
                                   "");
        }
        if (*g_strchomp(line->str))
            g_string_append_printf(output, "%s\n", line->str);
    }
}

void table_append_text(GString *output, struct pool *pool, const struct table *table, int width)
{
    guint parts = 2 * table_width(table);
    g_autofree int *widths = g_new0(int, parts);
    for (guint row = 0; row < table->rows->len; row++)
        for (guint part = 0; part < parts; part++) {
            int needed = text_width(part_text(pool, table, row, part));
            widths[part] = MAX(widths[part], needed);
        }
    guint first = 2;
    for (int used = 0, part = 2; part < (int)parts; part += 2) {
        used += widths[part] + widths[part + 1] + 3;
        if ((guint)part > first && used > width - widths[0] - widths[1] - 3) {
            append_columns(output, pool, table, widths, first, (guint)part);
            g_string_append_c(output, '\n');
            first = (guint)part;
            used = widths[part] + widths[part + 1] + 3;
        }
    }
    append_columns(output, pool, table, widths, first, parts);
}

char *document_to_terminal(const struct document *document)
{
    GString *output = g_string_new(NULL);
    const GPtrArray *blocks = document_blocks(document, false, false);
    FOR_EACH (struct block, block, blocks) {
        const char *lead = document->is_compact        ? ""
                           : block->kind == BLOCK_ITEM ? "  "
                           : output->len               ? "\n"
                                                       : "";
        g_string_append_printf(output, "%s%s\n", lead, shown(document->pool, block->text));
        if (block->table)
            table_append_text(output, document->pool, block->table, G_MAXINT);
    }
    return g_string_free(output, FALSE);
}
