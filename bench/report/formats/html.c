// A document as one HTML page that needs no other file.
#include "report/formats/document.h"
#include "report/formats/escape.h"

#include <math.h>

// The build turns these two files into lists of bytes.
static const unsigned char style[] = {
#include "report.css.inc"
};
static const unsigned char script[] = {
#include "report.js.inc"
};

static void append_element(GString *page, const char *tag, const char *attributes, const char *text)
{
    g_string_append_printf(page, "<%s%s>", tag, attributes);
    append_markup(page, text);
    g_string_append_printf(page, "</%s>", tag);
}

static void append_cell(GString *page, const struct table *table, guint row, guint column)
{
    const struct cell *cell = table_cell(table, row, column);
    g_string_append(page, row > 0                                  ? "<td"
                          : table_column_is_numeric(table, column) ? "<th class=number"
                                                                   : "<th");
    if (cell->numeric)
        g_string_append_printf(page, " data-value=%.6g", isfinite(cell->value) ? cell->value : NAN);
    if (cell->heat)
        g_string_append_printf(page, " class=heat%d", cell->heat);
    else if (cell->failed)
        g_string_append(page, " class=failed");
    g_string_append_c(page, '>');
    if (cell->strong)
        append_element(page, "b", "", cell->text);
    else
        append_markup(page, cell->text);
    if (cell->detail)
        append_element(page, "small", "", cell->detail);
}

// The end tags of cells and rows are optional, and a large table is much smaller without them.
static void append_table(GString *page, const char *caption, const struct table *table)
{
    g_string_append(page, table->folded ? "<details class=table>" : "<div class=table>");
    append_element(page, table->folded ? "summary" : "p", " class=caption", caption);
    g_string_append(page, "<div class=scroll tabindex=0><table>");
    for (guint row = 0; row < table->rows->len; row++) {
        g_string_append(page, row == 0 ? "<thead><tr>" : row == 1 ? "<tbody><tr>" : "<tr>");
        for (guint column = 0; column < table_width(table); column++)
            append_cell(page, table, row, column);
    }
    g_string_append_printf(page, "</table></div></%s>", table->folded ? "details" : "div");
}

static void append_key(GString *page, const struct plot *plot)
{
    g_string_append(page, "<ul class=key>");
    for (size_t part = 0; plot->kind == PLOT_BARS && part < G_N_ELEMENTS(plot->part_names); part++) {
        g_string_append_printf(page,
                               "<li><svg viewBox='0 0 30 14'><path d='M10,2h20v10H10' fill='%s'/></svg>",
                               part_colours[part]);
        append_markup(page, plot->part_names[part]);
    }
    FOR_EACH (struct series, series, plot->series) {
        if (plot->kind != PLOT_LINES && plot->kind != PLOT_SCATTER)
            break;
        struct look look = look_of(series->name);
        g_string_append_printf(page, "<li><svg viewBox='0 0 30 14' color='%s'>", look.colour);
        if (plot->kind == PLOT_LINES)
            g_string_append_printf(page, "<path d='M0,7h30' stroke-width='%g' stroke-dasharray='%d,%d'/>",
                                   look.width, look.dash, look.dash ? 3 : 0);
        g_string_append_printf(page, "<use href='#gpPt%d' transform='translate(15,7)scale(4)'/></svg>",
                               look.marker - 1);
        append_markup(page, series->name);
    }
    g_string_append(page, "</ul>");
}

static void append_figure(GString *page, const struct plot *plot, GString *drawing, bool first)
{
    g_autofree char *definitions = svg_take_definitions(drawing);
    if (first)
        g_string_append_printf(page, "<svg class=definitions aria-hidden=true>%s</svg>", definitions);
    g_string_append_printf(page, "<figure id=plot-%s><figcaption>", plot->name);
    append_element(page, "b", "", plot->title);
    append_element(page, "small", "", plot->subtitle);
    g_string_append_printf(page, "</figcaption>%s", drawing->str);
    append_key(page, plot);
    if (*plot->note)
        append_element(page, "p", " class=failed", plot->note);
    g_string_append(page, "</figure>");
}

static void append_contents(GString *page, const GPtrArray *blocks)
{
    g_string_append(page, "<nav>");
    int sections = 0;
    FOR_EACH (struct block, block, blocks)
        if (block->kind == BLOCK_SECTION) {
            g_autofree char *target = g_strdup_printf(" href=#section%d", ++sections);
            append_element(page, "a", target, block->text);
        }
    g_string_append(page, "</nav>\n");
}

// Opens and closes what holds a run of list items or plots.
static void append_boundary(GString *page, enum block_kind previous, enum block_kind next)
{
    if (previous == next)
        return;
    g_string_append(page, previous == BLOCK_ITEM ? "</ul>" : previous == BLOCK_PLOT ? "</div>" : "");
    g_string_append(page, next == BLOCK_ITEM ? "<ul>" : next == BLOCK_PLOT ? "<div class=plots>" : "");
}

static void append_blocks(GString *page, const GPtrArray *blocks, const GPtrArray *drawings)
{
    static const char *const tags[BLOCK_PLOT + 1] = {
        [BLOCK_SECTION] = "h2", [BLOCK_HEADING] = "h3", [BLOCK_LEAD] = "p",  [BLOCK_PARAGRAPH] = "p",
        [BLOCK_NOTE] = "aside", [BLOCK_ITEM] = "li",    [BLOCK_CODE] = "pre"};
    enum block_kind previous = BLOCK_SECTION;
    guint plots = 0, sections = 0;
    FOR_EACH (struct block, block, blocks) {
        append_boundary(page, previous, block->kind);
        previous = block->kind;
        if (block->table) {
            append_table(page, block->text, block->table);
        } else if (block->plot) {
            append_figure(page, block->plot, drawings->pdata[plots], plots == 0);
            plots++;
        } else {
            g_autofree char *id =
                block->kind == BLOCK_SECTION ? g_strdup_printf(" id=section%u", ++sections) : NULL;
            append_element(page, tags[block->kind], id ? id : "", block->text);
        }
        g_string_append_c(page, '\n');
    }
    append_boundary(page, previous, BLOCK_SECTION);
}

// The policy lets only our script run and nothing be fetched, should a name ever get past the escaping.
static void append_head(GString *page, const char *title)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;
    g_checksum_update(checksum, script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *hash = g_base64_encode(digest, size);
    g_string_append_printf(page,
                           "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
                           "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
                           "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
                           "style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n<style>\n%s</style>\n",
                           hash, style);
    append_element(page, "title", "", title);
}

char *document_to_html(const struct document *document, const GPtrArray *drawings, const char *data)
{
    GString *page = g_string_new(NULL);
    append_head(page, document->title);
    g_string_append(page, "\n<main>");
    append_element(page, "h1", "", document->title);
    const GPtrArray *blocks = document_blocks(document, true, true);
    append_contents(page, blocks);
    append_blocks(page, blocks, drawings);

    // In JSON a "<" can only be inside a string, where its escape means the same.
    g_string_append(page, "</main>\n<script type=application/json id=results>");
    for (const char *at = data; *at; at++)
        g_string_append_len(page, *at == '<' ? "\\u003c" : at, *at == '<' ? 6 : 1);
    g_string_append_printf(page, "</script>\n<script>%s</script>\n</html>\n", script);
    return g_string_free(page, FALSE);
}
