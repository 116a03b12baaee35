// A document as GitHub's Markdown.
#include "report/formats/document.h"
#include "report/formats/escape.h"
#include "support/error.h"

static void append_cell(GString *output, const struct cell *cell)
{
    const char *emphasis = cell->strong ? "**" : "";
    g_string_append_printf(output, "| %s", emphasis);
    append_markdown(output, cell->text);
    g_string_append(output, emphasis);
    if (cell->detail) {
        g_string_append(output, " (");
        append_markdown(output, cell->detail);
        g_string_append_c(output, ')');
    }
    g_string_append_c(output, ' ');
}

static void append_table(GString *output, const struct table *table)
{
    g_string_append(output, "\n");
    for (guint row = 0; row < table->rows->len; row++) {
        for (guint column = 0; column < table_width(table); column++)
            append_cell(output, table_cell(table, row, column));
        if (row == 0) {
            g_string_append(output, "|\n");
            for (guint column = 0; column < table_width(table); column++)
                g_string_append(output, table_column_is_numeric(table, column) ? "|--:" : "|---");
        }
        g_string_append(output, "|\n");
    }
}

static void append_block(GString *output, const struct block *block, const char *picture_extension)
{
    static const char *const prefixes[] = {
        [BLOCK_SECTION] = "## ", [BLOCK_FOLD] = "### ",  [BLOCK_HEADING] = "### ", [BLOCK_WARNING] = "> ",
        [BLOCK_LEAD] = "",       [BLOCK_PARAGRAPH] = "", [BLOCK_NOTE] = "> ",      [BLOCK_ITEM] = "- ",
        [BLOCK_CODE] = "    ",   [BLOCK_TABLE] = "",     [BLOCK_PLOT] = "!["};
    g_string_append(output, prefixes[block->kind]);
    if (block->kind == BLOCK_CODE) {
        g_autofree char *line = printable(block->text);
        g_string_append(output, line);
    } else {
        append_markdown(output, block->text);
    }
    if (block->plot)
        g_string_append_printf(output, "](plots/%s.%s)", block->plot->name, picture_extension);
    g_string_append_c(output, '\n');
    if (block->table)
        append_table(output, block->table);
}

char *document_to_markdown(const struct document *document, const char *picture_extension)
{
    GString *output = g_string_new("# ");
    append_markdown(output, document->title);
    g_string_append_c(output, '\n');
    enum block_kind previous = BLOCK_SECTION, outer = BLOCK_SECTION;
    const GPtrArray *blocks = document_blocks(document, picture_extension != NULL, false);
    FOR_EACH (struct block, block, blocks) {
        if (block->kind != BLOCK_ITEM || previous != BLOCK_ITEM)
            g_string_append_c(output, '\n');
        outer = block->kind < BLOCK_HEADING ? block->kind : outer;
        if (block->kind == BLOCK_HEADING && outer == BLOCK_FOLD)
            g_string_append_c(output, '#');
        append_block(output, block, picture_extension);
        previous = block->kind;
    }
    return g_string_free(output, FALSE);
}
