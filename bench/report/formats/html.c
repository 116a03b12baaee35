// A document as one HTML page that needs no other file. Its text and tables are whole without the script,
// which only chooses among what is computed here, and draws the plots.
#include "report/formats/document.h"
#include "report/formats/escape.h"
#include "support/error.h"

#include <math.h>

// The build turns these files into lists of bytes.
static const unsigned char style[] = {
#include "page.css.inc"
    0};
static const unsigned char script[] = {
#include "page_plots.js.inc"
// The second uses the first.
#include "page.js.inc"
    0};

struct page {
    GString *html;
    const struct document *document;
    GPtrArray *terms; // the cells that define them
};

#define PUT(page, ...) g_string_append_printf((page)->html, __VA_ARGS__)

static void append_element(GString *html, const char *tag, const char *attributes, const char *text)
{
    g_string_append_printf(html, "<%s%s>", tag, attributes);
    append_markup(html, text);
    g_string_append_printf(html, "</%s>", tag);
}

// The index of the longest term with which the text starts, or -1. A plural counts.
static int find_term(const struct page *page, const char *text, enum term use, size_t *length)
{
    int found = -1;
    *length = 0;
    for (guint index = 0; index < page->terms->len; index++) {
        const struct cell *term = page->terms->pdata[index];
        size_t size = strlen(term->text);
        if (term->term < use || size <= *length || g_ascii_strncasecmp(text, term->text, size) != 0)
            continue;
        size += use == TERM_ANYWHERE && text[size] == 's';
        if (!text[size] || (use == TERM_ANYWHERE && strchr(" ,.;:)", text[size]))) {
            found = (int)index;
            *length = size;
        }
    }
    return found;
}

// Links the terms in a text. In a cell, the whole text may be one that is also an ordinary word.
static void append_linked(struct page *page, const char *text, enum term use)
{
    for (; *text; use = TERM_ANYWHERE) {
        size_t length;
        int term = find_term(page, text, use, &length);
        term = term < 0 ? find_term(page, text, TERM_ANYWHERE, &length) : term;
        g_autofree char *word = g_strndup(text, term < 0 ? MAX(strcspn(text, " ("), 1) : length);
        g_autofree char *link = g_strdup_printf(" class=term href=#term%d", term);
        if (term < 0)
            append_markup(page->html, word);
        else
            append_element(page->html, "a", link, word);
        text += strlen(word);
    }
}

static int contender_index(const struct document *document, const char *name)
{
    for (guint index = 0; name && index < document->contenders->len; index++)
        if (strcmp(((struct contender_choice *)document->contenders->pdata[index])->name, name) == 0)
            return (int)index;
    return -1;
}

static void append_cell(struct page *page, const struct table *table, guint row, guint column)
{
    const struct cell *cell = table_cell(table, row, column);
    PUT(page, "%s", row > 0 ? "<td" : table_column_is_numeric(table, column) ? "<th class=number" : "<th");
    guint term;
    if (cell->term && g_ptr_array_find(page->terms, cell, &term))
        PUT(page, " id=term%u", term);
    if (contender_index(page->document, cell->contender) >= 0)
        PUT(page, " data-contender=%d", contender_index(page->document, cell->contender));
    if (cell->numeric)
        PUT(page, " data-value=%.6g", isfinite(cell->value) ? cell->value : NAN);
    if (cell->ratios)
        PUT(page, " data-ratios=\"%s\"", cell->ratios);
    if (cell->ratio > 0 && isfinite(cell->ratio))
        PUT(page, " style=--ratio:%.3g", cell->ratio);
    PUT(page, "%s>", cell->failed ? " class=failed" : cell->strong ? " class=best" : "");
    bool is_plain = cell->term || cell->numeric || (table->folded && row > 0);
    if (is_plain)
        append_markup(page->html, cell->text);
    else
        append_linked(page, cell->text, TERM_IN_CELLS);
    if (cell->detail && !is_plain) {
        PUT(page, "<small>");
        append_linked(page, cell->detail, TERM_ANYWHERE);
        PUT(page, "</small>");
    } else if (cell->detail || cell->ratios) {
        append_element(page->html, "small", "", cell->detail ? cell->detail : "");
    }
}

// The end tags of cells and rows are optional, and a large table is much smaller without them.
static void append_table(struct page *page, const char *caption, const struct table *table)
{
    PUT(page, "%s", table->folded ? "<details class=table>" : "<div class=table>");
    append_element(page->html, table->folded ? "summary" : "p", " class=caption", caption);
    PUT(page, "<div class=scroll tabindex=0><table>");
    for (guint row = 0; row < table->rows->len; row++) {
        PUT(page, "%s<tr>", row == 0 ? "<thead>" : row == 1 ? "<tbody>" : "");
        for (guint column = 0; column < table_width(table); column++)
            append_cell(page, table, row, column);
    }
    PUT(page, "</table></div></%s>", table->folded ? "details" : "div");
}

static void append_figure(struct page *page, const struct plot *plot)
{
    PUT(page, "<figure data-plot=%s hidden><figcaption>", plot->name);
    append_element(page->html, "b", "", plot->title);
    PUT(page, "<small>");
    append_linked(page, plot->term, TERM_IN_CELLS);
    PUT(page, "%s", *plot->subtitle ? " · " : "");
    append_linked(page, plot->subtitle, TERM_ANYWHERE);
    PUT(page, "</small></figcaption></figure>");
}

// Opens and closes what holds a run of list items or plots.
static void append_boundary(struct page *page, enum block_kind previous, enum block_kind next)
{
    if (previous != next)
        PUT(page, "%s%s",
            previous == BLOCK_ITEM   ? "</ul>"
            : previous == BLOCK_PLOT ? "</div>"
                                     : "",
            next == BLOCK_ITEM   ? "<ul>"
            : next == BLOCK_PLOT ? "<div class=plots>"
                                 : "");
}

static void append_text_block(struct page *page, const struct block *block, guint number)
{
    static const char *const tags[BLOCK_PLOT + 1] = {
        [BLOCK_SECTION] = "h2",     [BLOCK_FOLD] = "summary", [BLOCK_HEADING] = "h3",
        [BLOCK_LEAD] = "p",         [BLOCK_PARAGRAPH] = "p",  [BLOCK_NOTE] = "aside",
        [BLOCK_WARNING] = "strong", [BLOCK_ITEM] = "li",      [BLOCK_CODE] = "pre"};
    if (block->kind <= BLOCK_HEADING || block->kind == BLOCK_CODE) {
        g_autofree char *id = g_strdup_printf(" id=part%u", number);
        append_element(page->html, tags[block->kind], id, block->text);
        return;
    }
    PUT(page, "<%s>", tags[block->kind]);
    append_linked(page, block->text, TERM_ANYWHERE);
    PUT(page, "</%s>", tags[block->kind]);
}

static void append_blocks(struct page *page, const GPtrArray *blocks)
{
    enum block_kind previous = BLOCK_SECTION;
    bool in_fold = false;
    for (guint index = 0; index < blocks->len; index++) {
        const struct block *block = blocks->pdata[index];
        append_boundary(page, previous, block->kind);
        previous = block->kind;
        if (block->kind <= BLOCK_FOLD) {
            PUT(page, "%s", in_fold ? "</details>" : "");
            if (block->kind == BLOCK_FOLD)
                PUT(page, "<details class=fold%s>", block->is_open ? " open" : "");
            in_fold = block->kind == BLOCK_FOLD;
        }
        if (block->table)
            append_table(page, block->text, block->table);
        else if (block->plot)
            append_figure(page, block->plot);
        else
            append_text_block(page, block, index);
        PUT(page, "\n");
    }
    append_boundary(page, previous, BLOCK_SECTION);
    PUT(page, "%s", in_fold ? "</details>" : "");
}

static json_t *shown_text(const char *text)
{
    g_autofree char *shown = printable(text ? text : "");
    return json_string(shown);
}

static json_t *finite_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *describe_plot(const struct document *document, const struct plot *plot)
{
    static const char *const kinds[] = {
        [PLOT_LINES] = "lines", [PLOT_BARS] = "bars", [PLOT_SCATTER] = "scatter"};
    json_t *all = json_array();
    FOR_EACH (struct series, series, plot->series) {
        json_t *marks = json_array();
        FOR_EACH (struct mark, mark, series->marks) {
            bool known = isfinite(mark->y.high);
            json_array_append_new(marks, json_pack("[ooooooos*]", finite_or_null(mark->x),
                                                   finite_or_null(mark->y.value),
                                                   finite_or_null(known ? mark->y.low : mark->y.value),
                                                   finite_or_null(known ? mark->y.high : mark->y.value),
                                                   shown_text(mark->place), shown_text(mark->tick),
                                                   shown_text(mark->text), mark->ratios));
        }
        struct look look = look_of(series->name);
        json_array_append_new(all, json_pack("{so si ss si si so}", "label", shown_text(series->label),
                                             "contender", contender_index(document, series->contender),
                                             "colour", look.colour, "marker", look.marker, "dash", look.dash,
                                             "marks", marks));
    }
    return json_pack("{ss so so so so so ss ss so}", "kind", kinds[plot->kind], "title",
                     shown_text(plot->title), "subtitle", shown_text(plot->subtitle), "note",
                     shown_text(plot->note), "xLabel", shown_text(plot->x_label), "yLabel",
                     shown_text(plot->y_label), "xUnit", plot->x_unit, "yUnit", plot->y_unit, "series", all);
}

static char *describe_drawing(const struct document *document)
{
    json_t *plots = json_object(), *contenders = json_array();
    FOR_EACH (struct plot, plot, document->plots)
        json_object_set_new(plots, plot->name, describe_plot(document, plot));
    FOR_EACH (struct contender_choice, contender, document->contenders)
        json_array_append_new(contenders, json_pack("{so sb}", "name", shown_text(contender->name), "isLimit",
                                                    contender->is_limit));
    g_autoptr(json_t) drawing =
        json_pack("{so si si so}", "contenders", contenders, "baseline",
                  contender_index(document, document->baseline), "longestBar", LONGEST_BAR, "plots", plots);
    return json_dumps(drawing, JSON_COMPACT | JSON_REAL_PRECISION(6));
}

// In JSON a "<" can only be inside a string, where its escape means the same.
static void append_json(struct page *page, const char *id, const char *json)
{
    PUT(page, "<script type=application/json id=%s>", id);
    for (const char *at = json; *at; at++)
        g_string_append_len(page->html, *at == '<' ? "\\u003c" : at, *at == '<' ? 6 : 1);
    PUT(page, "</script>\n");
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

char *document_to_html(const struct document *document, const char *data)
{
    struct page page = {g_string_new(NULL), document, pool_list(document->pool)};
    const GPtrArray *blocks = document_blocks(document, true, true);
    append_head(page.html, document->title);
    PUT(&page, "\n<nav><span>");
    for (guint index = 0; index < blocks->len; index++) {
        const struct block *block = blocks->pdata[index];
        g_autofree char *target = g_strdup_printf(" href=#part%u", index);
        if (block->kind == BLOCK_SECTION)
            append_element(page.html, "a", target, block->text);
        for (guint row = 0; block->table && row < block->table->rows->len; row++)
            if (table_cell(block->table, row, 0)->term)
                g_ptr_array_add(page.terms, (void *)table_cell(block->table, row, 0));
    }
    PUT(&page, "</span></nav>\n<main>");
    append_element(page.html, "h1", "", document->title);
    PUT(&page, "<noscript><aside>The plots and the choice of contenders need scripts. The tables have every "
               "figure.</aside></noscript>\n");
    append_blocks(&page, blocks);
    PUT(&page, "</main>\n");
    g_autofree char *drawing = describe_drawing(document);
    append_json(&page, "drawing", drawing);
    append_json(&page, "results", data);
    PUT(&page, "<script>%s</script>\n</html>\n", script);
    return g_string_free(page.html, FALSE);
}
