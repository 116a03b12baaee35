#include "support/markdown.h"

#include "support/error.h"

char *markdown_text(const char *text)
{
    g_autofree char *line = printable(text);
    GString *result = g_string_new(NULL);
    for (const char *at = line; *at; at++) {
        bool inside_word = at > line && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);
        if (strchr("\\`*[]<>|&~#!$@", *at) || (*at == '_' && !inside_word))
            g_string_append_c(result, '\\');
        g_string_append_c(result, *at);
    }
    return g_string_free(result, FALSE);
}
