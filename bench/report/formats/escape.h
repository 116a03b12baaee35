// Users' text, made to show as typed and do nothing else in each format. Control characters that a format
// cannot show become visible escapes, as in the terminal.
#pragma once

#include <glib.h>

// For element content and double-quoted attributes, in HTML and SVG.
void append_markup(GString *output, const char *text);
void append_markdown(GString *output, const char *text);

// A whole field, quoted if need be.
void append_csv(GString *output, const char *text);

// An expression whose value is the text.
void append_gnuplot(GString *output, const char *text);

// How many columns of a fixed-width font the text takes.
int text_width(const char *text);

// The text as lines of at most `width` characters, broken at spaces where it has any. Free it with
// g_strfreev.
char **text_wrap(const char *text, int width);
