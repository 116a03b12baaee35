#include "support/options.h"

#include "support/error.h"

bool options_parse(int *argc, char ***argv, const char *operands, const char *summary,
                   const GOptionEntry *entries, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(operands);
    g_option_context_set_summary(context, summary);
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse(context, argc, argv, &cause))
        return bad_input(error, "%s; see '%s --help'", cause->message, g_get_prgname());

    // GLib leaves "--" in place when an operand after it starts with a dash.
    for (int index = 1; index < *argc; index++) {
        if (strcmp((*argv)[index], "--") == 0) {
            memmove(*argv + index, *argv + index + 1, (size_t)(*argc - index - 1) * sizeof **argv);
            (*argv)[--*argc] = NULL;
            break;
        }
    }
    return true;
}

const char *option_split_setting(const char *option, const char *text, char **name, GError **error)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || !equals[1] || !g_utf8_validate(text, -1, NULL)) {
        bad_input(error, "--%s takes NAME=VALUE,VALUE..., not '%s'", option, text);
        return NULL;
    }
    *name = g_strndup(text, (size_t)(equals - text));
    return equals + 1;
}
