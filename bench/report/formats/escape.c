#include "report/formats/escape.h"

#include "support/error.h"
#include "support/markdown.h"

enum {
    LONGEST_PIECE = 100
};

// Like printable(), and also escapes the two other characters that XML forbids.
static GString *visible(const char *text)
{
    g_autofree char *shown = printable(text);
    GString *result = g_string_new(shown);
    g_string_replace(result, "\xEF\xBF\xBE", "\\ufffe", 0);
    g_string_replace(result, "\xEF\xBF\xBF", "\\uffff", 0);
    return result;
}

static void append_lines(GString *output, const char *text, const char *line_break,
                         void (*append_line)(GString *output, const char *line))
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autoptr(GString) shown = visible(*line);
        g_string_append(output, line == lines ? "" : line_break);
        append_line(output, shown->str);
    }
}

static void append_markup_line(GString *output, const char *line)
{
    g_autofree char *escaped = g_markup_escape_text(line, -1);
    g_string_append(output, escaped);
}

void append_markup(GString *output, const char *text)
{
    append_lines(output, text, "&#10;", append_markup_line);
}

// A name can begin a sentence, where an indent, a bullet or "1. " would start another kind of block.
static void append_markdown_line(GString *output, const char *line)
{
    size_t digits = strspn(line, "0123456789");
    char sign = line[digits];
    if (sign && strchr(digits ? ".)" : " +-=", sign) && (sign == ' ' || strchr(" -=", line[digits + 1]))) {
        g_string_append_printf(output, "%.*s&#%d;", (int)digits, line, sign);
        line += digits + 1;
    }
    g_autofree char *escaped = markdown_text(line);
    g_string_append(output, escaped);
}

void append_markdown(GString *output, const char *text)
{
    append_lines(output, text, "<br>", append_markdown_line);
}

static void append_csv_line(GString *output, const char *line)
{
    for (const char *at = line; *at; at++)
        g_string_append_len(output, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
}

void append_csv(GString *output, const char *text)
{
    // A spreadsheet runs a field that starts like a formula, even in quotes, unless an apostrophe leads it.
    char first = text[strspn(text, " \n")];
    const char *guard = first && strchr("=+-@", first) ? "'" : "";
    const char *quote = strpbrk(text, "\",;\n") ? "\"" : "";
    g_string_append_printf(output, "%s%s", quote, guard);
    append_lines(output, text, "\n", append_csv_line);
    g_string_append(output, quote);
}

// No quoting style of gnuplot's holds every text, and backticks run commands. So punctuation is written in
// octal, which is decoded after all substitution. The text is joined from pieces on lines of their own,
// because gnuplot 5 reads a digit after an escape as a part of it, and gnuplot 6 cuts long lines.
void append_gnuplot(GString *output, const char *text)
{
    g_autoptr(GString) shown = visible(text);
    g_string_append(output, "\\\n\"");
    size_t piece = output->len;
    for (const char *at = shown->str; *at; at++) {
        bool after_escape = at > shown->str && g_ascii_ispunct(at[-1]);
        if (g_ascii_isdigit(*at) ? after_escape : output->len - piece > LONGEST_PIECE && (*at & 0xC0) != 0x80)
            piece = g_string_append(output, "\" . \\\n\"")->len;
        g_string_append_printf(output, g_ascii_ispunct(*at) ? "\\%03o" : "%c", *at);
    }
    g_string_append_c(output, '"');
}

int text_width(const char *text)
{
    g_autoptr(GString) shown = visible(text);
    int width = 0;
    for (const char *at = shown->str; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        width += g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
    }
    return width;
}

char **text_wrap(const char *text, int width)
{
    g_autoptr(GString) shown = visible(text);
    GPtrArray *lines = g_ptr_array_new();
    for (const char *rest = shown->str; *rest;) {
        const char *end = rest, *space = NULL;
        for (int count = 0; *end && count < width; count++, end = g_utf8_next_char(end))
            space = *end == ' ' ? end + 1 : space;
        end = *end && space ? space : end;
        g_ptr_array_add(lines, g_strndup(rest, (gsize)(end - rest)));
        rest = end;
    }
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, FALSE);
}
