#include "support/error.h"

G_GNUC_PRINTF(3, 0)
static void set_error(GError **error, enum exit_status status, const char *format, va_list arguments)
{
    g_propagate_error(error, g_error_new_valist(BENCH_ERROR, (int)status, format, arguments));
}

bool bad_input(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(error, STATUS_BAD_INPUT, format, arguments);
    va_end(arguments);
    return false;
}

bool failure(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(error, STATUS_FAILED, format, arguments);
    va_end(arguments);
    return false;
}

char *printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *result = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '\n')
            g_string_append(result, "\\n");
        else if (g_unichar_iscntrl(character))
            g_string_append_printf(result, "\\u%04x", character);
        else
            g_string_append_unichar(result, character);
    }
    return g_string_free(result, FALSE);
}
