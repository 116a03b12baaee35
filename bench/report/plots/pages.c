// A document as the pages of one PDF. Text and tables are labels in a fixed-width font.
#include "report/formats/document.h"
#include "report/formats/escape.h"
#include "report/plots/canvas.h"

enum {
    PAGE_WIDTH = 850, // the proportions of A4
    PAGE_HEIGHT = 1202,
    MARGIN = 40,
    COLUMNS = 112,
    TEXT_LINE = 15
};

// Labels are drawn only along with a plot.
static void draw_labels(struct canvas *page)
{
    EMIT(page, "unset border\nunset tics\nplot [0:1][0:1] 2 notitle\nreset\n");
}

// Moves down by `height`, on a new page if need be.
static void make_room(struct canvas *page, double height)
{
    if (page->lift - height < MARGIN && page->lift < PAGE_HEIGHT - MARGIN) {
        draw_labels(page);
        EMIT(page, "unset multiplot\nset multiplot\n");
        page->lift = PAGE_HEIGHT - MARGIN;
    }
    page->lift -= height;
}

static void add_text(struct canvas *page, const char *text, bool is_heading)
{
    g_auto(GStrv) lines = text_wrap(text, is_heading ? COLUMNS * 3 / 4 : COLUMNS);
    for (char **line = lines; *line; line++) {
        make_room(page, is_heading ? 2 * TEXT_LINE : TEXT_LINE);
        emit_label(page, *line, MARGIN, 0, is_heading ? "font 'sans:Bold,16'" : "font 'monospace,10'");
    }
}

static void add_table(struct canvas *page, struct pool *pool, const struct table *table)
{
    g_autoptr(GString) text = g_string_new(NULL);
    table_append_text(text, pool, table, COLUMNS);
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    for (char **line = lines; *line; line++)
        add_text(page, **line ? *line : " ", false);
}

static void add_plot(struct canvas *page, const struct plot *plot)
{
    struct canvas canvas = {page->script, plot, PICTURE_PAGES, PAGE_WIDTH, .sheet_height = PAGE_HEIGHT};
    lay_out(&canvas);
    make_room(page, canvas.height);
    draw_labels(page);
    canvas.lift = page->lift;
    emit_plot(&canvas);
    EMIT(page, "reset\n");
}

void emit_pages(GString *script, const struct document *document, const char *file)
{
    struct canvas page = {
        script, NULL, PICTURE_PAGES, PAGE_WIDTH, .sheet_height = PAGE_HEIGHT, .lift = PAGE_HEIGHT - MARGIN};
    emit_terminal(&page, file);
    EMIT(&page, "set multiplot\n");
    add_text(&page, document->title, true);
    const GPtrArray *blocks = document_blocks(document, true, false);
    FOR_EACH (struct block, block, blocks) {
        make_room(&page, TEXT_LINE / 2.0);
        if (block->plot)
            add_plot(&page, block->plot);
        else
            add_text(&page, block->text, block->kind <= BLOCK_HEADING);
        if (block->table)
            add_table(&page, document->pool, block->table);
    }
    draw_labels(&page);
    EMIT(&page, "unset multiplot\nunset output\n");
}
