#include "support/private_paths.h"

const char *public_path(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *const secrets[] = {g_get_home_dir(), g_get_user_name(), g_get_host_name(), "/home/"};
    for (size_t index = 0; slash && index < G_N_ELEMENTS(secrets); index++) {
        const char *found = strlen(secrets[index]) > 1 ? strstr(path, secrets[index]) : NULL;
        if (found && found < slash)
            return found + strlen(secrets[index]) > slash + 1 ? "~" : slash + 1;
    }
    return path;
}

static gboolean append_public_path(const GMatchInfo *match, GString *text, G_GNUC_UNUSED void *context)
{
    g_autofree char *path = g_match_info_fetch(match, 0);
    g_string_append(text, public_path(path));
    return FALSE;
}

char *without_private_paths(const char *text)
{
    g_autoptr(GRegex) path = g_regex_new("(?<![^\\s'\"=(])[^\\s'\"=(/]*/[^\\s'\"=]*", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(path, text, -1, 0, 0, append_public_path, NULL, NULL);
}
