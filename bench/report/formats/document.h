// What a report says, apart from how it looks. All text is plain: each renderer escapes it for its format.
#pragma once

#include "report/plots/plot.h"
#include "report/pool.h"

// Where a page links the uses of a term to the cell that defines it.
enum term {
    NOT_A_TERM,
    TERM_IN_CELLS,
    TERM_ANYWHERE
};

struct cell {
    const char *text;
    const char *detail; // smaller text that goes with it; NULL or "" for none
    bool numeric;       // sorts by `value`
    double value;
    bool strong, failed;

    // Only a page uses these.
    enum term term;
    const char *contender; // the row is shown only if the reader picks this one
    double ratio;          // shades the cell; 0 for none
    const char *ratios;    // the detail for each row's being the baseline, each ended by "|"
};

struct table {
    GPtrArray *rows; // of lists of cells; the first is the heading
    bool folded;     // long: closed at first in HTML, and left out of Markdown
};

enum block_kind {
    BLOCK_SECTION,
    BLOCK_FOLD, // a part of a section that is closed at first
    BLOCK_HEADING,
    BLOCK_LEAD, // says how to read what follows
    BLOCK_PARAGRAPH,
    BLOCK_NOTE,
    BLOCK_WARNING,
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
    bool is_open; // of a fold
};

struct contender_choice {
    const char *name;
    bool is_limit;
};

struct document {
    struct pool *pool;
    const char *title;
    GPtrArray *blocks;
    GPtrArray *plots;
    GPtrArray *contenders; // among which the reader of a page chooses
    const char *baseline;  // chosen at first, or NULL
    bool opens_folds;      // those added from here on
    bool is_compact;       // it must fit a screen, so it has no blank lines
};

struct document *document_new(struct pool *pool, const char *title);
void document_add(struct document *document, enum block_kind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

void document_add_lead(struct document *document, const char *text);
void document_add_fold(struct document *document, const char *title, const char *lead);

// Makes the plot's name safe as a file name, and unlike any other's. A plot that is added twice
// is drawn once.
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

// The blocks that a format shows. Sections, folds, headings and leads are left out if nothing is left under
// them.
GPtrArray *document_blocks(const struct document *document, bool with_plots, bool with_folded);

// The renderers. `data` holds the results as JSON. Markdown shows the pictures with the given extension, or
// none if that is NULL.
char *document_to_html(const struct document *document, const char *data);
char *document_to_markdown(const struct document *document, const char *picture_extension);
char *document_to_terminal(const struct document *document);

// Aligned columns. A table that is wider than `width` is cut into several, each with the first column.
void table_append_text(GString *output, struct pool *pool, const struct table *table, int width);
