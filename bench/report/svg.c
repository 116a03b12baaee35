// Edits to gnuplot's SVG. gnuplot escapes "<" in text, so a pattern that starts inside a tag never meets a
// name.
#include "report/escape.h"
#include "report/plot.h"

static void replace(GString *svg, const char *pattern, GRegexEvalCallback substitute, const void *data)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_OPTIMIZE, 0, NULL);
    g_autofree char *result =
        g_regex_replace_eval(regex, svg->str, (gssize)svg->len, 0, 0, substitute, (void *)data, NULL);
    g_string_assign(svg, result);
}

static gboolean put_text(G_GNUC_UNUSED const GMatchInfo *match, GString *output, void *text)
{
    g_string_append(output, text);
    return FALSE;
}

// gnuplot's own hover text needs its script and is not escaped. It carries only the mark's place here.
static gboolean put_tip(const GMatchInfo *match, GString *output, void *data)
{
    const struct plot *plot = data;
    g_autofree char *series_index = g_match_info_fetch(match, 1), *mark_index = g_match_info_fetch(match, 2);
    const struct series *series = plot->series->pdata[g_ascii_strtoull(series_index, NULL, 10)];
    const struct mark *mark = series->marks->pdata[g_ascii_strtoull(mark_index, NULL, 10)];
    g_string_append(output, "<g class=\"mark\"><title>");
    append_markup(output, mark->tip);
    g_string_append(output, "</title>");
    return FALSE;
}

void svg_finish(GString *svg, const struct plot *plot, enum picture_format format)
{
    // Text is stepped over, and what remains are defaults, ids that would clash, and white space.
    replace(
        svg,
        "<text[^<]*(*SKIP)(*FAIL)|<title>[^<]*gnuplot_plot[^<]*</title>|<title>Gnuplot</title>|<desc>.*?</"
        "desc>|"
        " id=\"gnuplot_[^\"]*\"| stroke-linecap=\"butt\"| stroke-linejoin=\"miter\"| stroke-width=\"1.00\"|"
        "<filter.*?</filter>|\t|(?<=>)\\s+|(?<=[(,]) +",
        put_text, "");
    for (int depth = 0; depth < 2; depth++)
        replace(svg, "<g [^<>]*></g>", put_text, "");
    replace(svg, "<g onmousemove=\"[^\"]*'m(\\d+)_(\\d+)'[^>]*>(?:<title> *</title>)?", put_tip, plot);

    g_autoptr(GString) name = g_string_new("<svg role=\"img\" aria-label=\"");
    append_markup(name, plot->title);
    g_string_append(name, "\" ");
    replace(svg, format == PICTURE_INLINE ? "^.*?<svg\\s+" : "<svg\\s+", put_text, name->str);
}

char *svg_take_definitions(GString *svg)
{
    const char *start = strstr(svg->str, "<defs>"), *end = strstr(svg->str, "</defs>");
    if (!start || !end)
        return g_strdup("");
    size_t length = (size_t)(end - start) + strlen("</defs>");
    char *definitions = g_strndup(start, length);
    g_string_erase(svg, start - svg->str, (gssize)length);
    return definitions;
}
