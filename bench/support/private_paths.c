#include "support/private_paths.h"

#include <stdbool.h>

#define BEFORE_PATH " \t\r\n'\"`=("
#define AFTER_PATH " \t\r\n'\"="

const char *public_path(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *const secrets[] = {g_get_home_dir(), g_get_user_name(), g_get_host_name(), "/home/", "~/"};
    for (size_t index = 0; slash && index < G_N_ELEMENTS(secrets); index++) {
        const char *found = strlen(secrets[index]) > 1 ? strstr(path, secrets[index]) : NULL;
        if (found && found < slash)
            return found + strlen(secrets[index]) > slash + 1 ? "~" : slash + 1;
    }
    return path;
}

static bool is_folder(const char *start, const char *end)
{
    g_autofree char *path = g_strndup(start, (size_t)(end - start));
    return g_file_test(path, G_FILE_TEST_IS_DIR);
}

// A message does not mark where a path ends, and a folder's name may hold any character. The path goes on to
// a later slash if that makes it a folder on this machine. A plug-in may have been built on another, so it
// also goes on unless what comes first reads as the end of a file's name or the start of another path.
static const char *path_end(const char *start, const GRegex *ending)
{
    const char *root = strchr(start, '/'), *last = root; // `start` may be at an option, such as -I
    for (const char *next; *(next = last + 1 + strcspn(last + 1, "/\n")) == '/'; last = next)
        if (g_regex_match_full(ending, last + 1, next - last - 1, 0, 0, NULL, NULL) &&
            !is_folder(start, next) && !is_folder(root, next))
            break;
    const char *home = g_get_home_dir();
    if (g_str_has_prefix(root, home)) // whose last name may hold a space too
        last = MAX(last, root + strlen(home) - 1);
    return last + 1 + strcspn(last + 1, AFTER_PATH);
}

char *without_private_paths(const char *text)
{
    g_autoptr(GRegex) ending = g_regex_new("\\.[a-z]\\w*\\b[^\\w\\s]*\\s" // p.c is ...
                                           "|:\\d*[:\\s]|\""              // p:12: ...
                                           "|\\s(-\\w|\\W+)?$|[=(]$",     // ... -I/usr
                                           G_REGEX_RAW, 0, NULL);
    GString *result = g_string_new(NULL);
    while (*text) {
        size_t length = strcspn(text, BEFORE_PATH);
        if (memchr(text, '/', length)) {
            length = (size_t)(path_end(text, ending) - text);
            g_autofree char *path = g_strndup(text, length);
            g_string_append(result, public_path(path));
        } else {
            length = MAX(length, 1);
            g_string_append_len(result, text, (gssize)length);
        }
        text += length;
    }
    return g_string_free(result, FALSE);
}
