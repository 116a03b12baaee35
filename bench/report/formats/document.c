#include "report/formats/document.h"

enum {
    LONGEST_PLOT_NAME = 120
};

struct document *document_new(struct pool *pool, const char *title)
{
    return POOL_COPY(pool, struct document, pool, title, pool_list(pool), pool_list(pool),
                     .contenders = pool_list(pool));
}

static void add_block(struct document *document, struct block block)
{
    g_ptr_array_add(document->blocks, pool_keep(document->pool, g_memdup2(&block, sizeof block)));
}

void document_add(struct document *document, enum block_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = pool_keep(document->pool, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    if (*text)
        add_block(document, (struct block){.kind = kind, .text = text});
}

void document_add_lead(struct document *document, const char *text)
{
    if (*text)
        add_block(document, (struct block){.kind = BLOCK_LEAD, .text = text});
}

void document_add_fold(struct document *document, const char *title, const char *lead)
{
    add_block(document, (struct block){.kind = BLOCK_FOLD, .text = title, .is_open = document->opens_folds});
    document_add_lead(document, lead);
}

GPtrArray *document_blocks(const struct document *document, bool with_plots, bool with_folded)
{
    GPtrArray *shown = pool_list(document->pool);
    struct block *waiting[BLOCK_HEADING + 1][2] = {0}; // a section, a fold and a heading, each with its lead
    enum block_kind level = BLOCK_SECTION;
    FOR_EACH (struct block, block, document->blocks) {
        if (block->kind <= BLOCK_HEADING) {
            level = block->kind;
            memset(waiting[level], 0, (BLOCK_LEAD - level) * sizeof *waiting);
            waiting[level][0] = block;
        } else if (block->kind == BLOCK_LEAD) {
            waiting[level][1] = block;
        } else if ((with_plots || !block->plot) && (with_folded || !block->table || !block->table->folded)) {
            for (size_t index = 0; index < 2 * G_N_ELEMENTS(waiting); index++)
                if (waiting[index / 2][index % 2])
                    g_ptr_array_add(shown, waiting[index / 2][index % 2]);
            memset(waiting, 0, sizeof waiting);
            g_ptr_array_add(shown, block);
        }
    }
    return shown;
}

static struct plot *plot_named(const struct document *document, const char *name)
{
    FOR_EACH (struct plot, plot, document->plots)
        if (strcmp(plot->name, name) == 0)
            return plot;
    return NULL;
}

void document_add_plot(struct document *document, struct plot *plot)
{
    g_autoptr(GString) stem = g_string_new(NULL);
    bool gap = false;
    for (const char *at = plot->name; *at && stem->len < LONGEST_PLOT_NAME; at++) {
        if (g_ascii_isalnum(*at))
            g_string_append_printf(stem, "%s%c", gap && stem->len ? "-" : "", g_ascii_tolower(*at));
        gap = !g_ascii_isalnum(*at);
    }
    plot->name = pool_text(document->pool, "%s", stem->len ? stem->str : "plot");
    const char *first_choice = plot->name;
    struct plot *twin;
    for (int number = 2;
         (twin = plot_named(document, plot->name)) &&
         (strcmp(twin->title, plot->title) != 0 || strcmp(twin->subtitle, plot->subtitle) != 0);
         number++)
        plot->name = pool_text(document->pool, "%s-%d", first_choice, number);
    if (!twin)
        g_ptr_array_add(document->plots, plot);
    add_block(document, (struct block){.kind = BLOCK_PLOT, .text = plot->title, .plot = twin ? twin : plot});
}

void document_add_table(struct document *document, const char *caption, const struct table *table)
{
    if (table->rows->len > 1)
        add_block(document, (struct block){.kind = BLOCK_TABLE, .text = caption, .table = table});
}

struct table *table_new(struct pool *pool, const char *const *columns)
{
    struct table *table = POOL_COPY(pool, struct table, .rows = pool_list(pool));
    table_add_row(pool, table);
    for (; *columns; columns++)
        table_add_text(pool, table, *columns);
    return table;
}

void table_add_row(struct pool *pool, struct table *table)
{
    g_ptr_array_add(table->rows, pool_list(pool));
}

void table_add_cell(struct pool *pool, struct table *table, struct cell cell)
{
    cell.detail = cell.detail && *cell.detail ? cell.detail : NULL;
    g_ptr_array_add(table->rows->pdata[table->rows->len - 1], pool_keep(pool, g_memdup2(&cell, sizeof cell)));
}

void table_add_text(struct pool *pool, struct table *table, const char *text)
{
    table_add_cell(pool, table, (struct cell){.text = text});
}

bool table_column_is_numeric(const struct table *table, guint column)
{
    for (guint row = 1; row < table->rows->len; row++)
        if (table_cell(table, row, column)->numeric)
            return true;
    return false;
}
