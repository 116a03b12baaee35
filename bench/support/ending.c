#include "support/ending.h"

#include "support/private_paths.h"

#include <sys/wait.h>

enum {
    LAST_LINE_BYTES = 300
};

char *describe_ending(int wait_status, const char *output)
{
    if (wait_status == 0)
        return NULL;
    GString *text = g_string_new(NULL);
    if (WIFEXITED(wait_status))
        g_string_printf(text, "exited with status %d", WEXITSTATUS(wait_status));
    else if (WTERMSIG(wait_status) == SIGABRT)
        g_string_assign(text, "aborted");
    else
        g_string_printf(text, "crashed (%s)", g_strsignal(WTERMSIG(wait_status)));

    // A sanitizer's report ends with a legend, some way after its summary.
    g_autofree char *trimmed = g_strchomp(g_strdup(output));
    const char *line = g_strrstr(trimmed, "\nSUMMARY: ");
    line = line ? line : strrchr(trimmed, '\n');
    line = line ? line + 1 : trimmed;
    g_autofree char *whole = g_strndup(line, strcspn(line, "\n"));
    g_autofree char *shown =
        without_private_paths(whole); // a path that was cut short would not be recognized
    if (*shown)
        g_string_append_printf(text, ": %.*s", LAST_LINE_BYTES, shown);
    return g_string_free(text, FALSE);
}
