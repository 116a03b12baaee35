// What a report says, apart from how it looks. All text is plain: each renderer escapes it for its format.
#pragma once

#include "report/plots/plot.h"
#include "report/pool.h"

enum {
    HEAT_LEVELS = 6
};

struct cell {
    const char *text;
    const char *detail; // smaller text that goes with it; NULL or "" for none
    bool numeric;       // sorts by `value`
    double value;
    int heat; // from 1 for the best to HEAT_LEVELS, or 0 for no shading
    bool strong, failed;
};

struct table {
    GPtrArray *rows; // of lists of cells; the first is the heading
    bool folded;     // long: closed at first in HTML, and left out of Markdown
};

enum block_kind {
    BLOCK_SECTION,
    BLOCK_HEADING,
    BLOCK_LEAD, // says how to read what follows
    BLOCK_PARAGRAPH,
    BLOCK_NOTE,
    BLOCK_ITEM, // neighbours make one list
    BLOCK_CODE,
    BLOCK_TABLE, // its text is the caption
    BLOCK_PLOT   // neighbours stand side by side
};

struct block {
    enum block_kind kind;
    const char *text;
    const struct table *table;
    const struct plot *plot;
};

struct document {
    struct pool *pool;
    const char *title;
    GPtrArray *blocks;
    GPtrArray *plots;
};

struct document *document_new(struct pool *pool, const char *title);
void document_add(struct document *document, enum block_kind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

void document_add_lead(struct document *document, const char *text);

// Makes the plot's name safe as a file name, and unlike any other's.
void document_add_plot(struct document *document, struct plot *plot);

// A table with no row under its heading is left out.
void document_add_table(struct document *document, const char *caption, const struct table *table);

// `columns` ends with NULL. Cells are added to the last row, so more can be added to the heading.
struct table *table_new(struct pool *pool, const char *const *columns);
#define TABLE_NEW(pool, ...) table_new(pool, (const char *const[]){__VA_ARGS__, NULL})
void table_add_row(struct pool *pool, struct table *table);
void table_add_cell(struct pool *pool, struct table *table, struct cell cell);
void table_add_text(struct pool *pool, struct table *table, const char *text);
bool table_column_is_numeric(const struct table *table, guint column);

static inline const struct cell *table_cell(const struct table *table, guint row, guint column)
{
    return ((GPtrArray *)table->rows->pdata[row])->pdata[column];
}

static inline guint table_width(const struct table *table)
{
    return ((GPtrArray *)table->rows->pdata[0])->len;
}

// The blocks that a format shows. Sections, headings and leads are left out if nothing is left under them.
GPtrArray *document_blocks(const struct document *document, bool with_plots, bool with_folded);

// The renderers. `drawings` holds the inline SVG of each plot, and `data` the results as JSON. Markdown shows
// the pictures with the given extension, or none if that is NULL.
char *document_to_html(const struct document *document, const GPtrArray *drawings, const char *data);
char *document_to_markdown(const struct document *document, const char *picture_extension);
char *document_to_terminal(const struct document *document);
