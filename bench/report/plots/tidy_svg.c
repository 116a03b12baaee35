// Edits to gnuplot's SVG. gnuplot escapes "<" in text, so a pattern that starts inside a tag never meets a
// name.
#include "report/formats/escape.h"
#include "report/plots/canvas.h"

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
    g_autofree char *tip =
        g_strdup_printf("%s%s%s\n%s", series->label, *mark->place ? ", " : "", mark->place, mark->text);
    append_markup(output, tip);
    g_string_append(output, "</title>");
    return FALSE;
}

// gnuplot repeats these on every group. Here the root says them once.
#define INHERITED_PAINT "fill=\"none\" color=\"black\" stroke=\"currentColor\""
#define INHERITED_FONT "font-family=\"sans-serif\" font-size=\"13.00\""

// The first alternative steps over text.
static const char needless[] =
    "<text[^<]*(*SKIP)(*FAIL)|"
    "<title>[^<]*[Gg]nuplot[^<]*</title>|<desc>.*?</desc>|<filter.*?</filter>|"
    " id=\"gnuplot_[^\"]*\"|"
    " " INHERITED_PAINT "| " INHERITED_FONT "|"
    " stroke-linecap=\"butt\"| stroke-linejoin=\"miter\"| stroke-width=\"1.00\"|" // defaults
    "(?<=\\d\\d\\.\\d)\\d|"                                                       // hundredths of a pixel
    "\t|(?<=>)\\s+|(?<=[(,]) +| +(?='/>)";

void svg_finish(GString *svg, const struct plot *plot)
{
    replace(svg, needless, put_text, "");
    replace(svg, "(<g(?: [^<>]*)?>(?1)*</g>)", put_text, ""); // groups that hold nothing else
    replace(svg, "<g onmousemove=\"[^\"]*'m(\\d+)_(\\d+)'[^>]*>(?:<title> *</title>)?", put_tip, plot);

    replace(svg, "<rect x=", put_text, "<rect stroke=\"none\" x="); // the page

    g_autoptr(GString) root =
        g_string_new("<svg " INHERITED_PAINT " " INHERITED_FONT " role=\"img\" aria-label=\"");
    append_markup(root, plot->title);
    g_string_append(root, "\" ");
    replace(svg, "<svg\\s+", put_text, root->str);
}
