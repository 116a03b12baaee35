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

static void append_table(GString *output, struct pool *pool, const struct table *table)
{
    guint parts = 2 * table_width(table);
    g_autofree int *widths = g_new0(int, parts);
    for (guint row = 0; row < table->rows->len; row++)
        for (guint part = 0; part < parts; part++) {
            int width = text_width(part_text(pool, table, row, part));
            widths[part] = MAX(widths[part], width);
        }

    for (guint row = 0; row < table->rows->len; row++) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (guint part = 0; part < parts; part++) {
            if (!widths[part])
                continue;
            const char *text = part_text(pool, table, row, part);
            int padding = widths[part] - text_width(text);
            int before = part % 2 == 0 && table_column_is_numeric(table, part / 2) ? padding : 0;
            g_string_append_printf(line, "%*s%s%*s", before + (part % 2 ? 1 : 2), "", text, padding - before,
                                   "");
        }
        g_string_append_printf(output, "%s\n", g_strchomp(line->str));
    }
}

char *document_to_terminal(const struct document *document)
{
    GString *output = g_string_new(NULL);
    const GPtrArray *blocks = document_blocks(document, false, false);
    FOR_EACH (struct block, block, blocks) {
        const char *lead = block->kind == BLOCK_ITEM ? "  " : output->len ? "\n" : "";
        g_string_append_printf(output, "%s%s\n", lead, shown(document->pool, block->text));
        if (block->table)
            append_table(output, document->pool, block->table);
    }
    return g_string_free(output, FALSE);
}
