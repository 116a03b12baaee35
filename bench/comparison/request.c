#include "comparison/request.h"

#include "support/error.h"

#include <math.h>

GOptionEntry *request_entries(struct request *request, const GOptionEntry *more)
{
    const GOptionEntry shared[] = {
        {"threshold", 0, 0, G_OPTION_ARG_STRING, &request->percent, "Allow this much growth (default: 5)",
         "PERCENT"},
        {"gate", 0, 0, G_OPTION_ARG_STRING, &request->gate_name,
         "Fail on times (default), on counts, or on both; bytes are always gated", "times|counts|both"},
        {"allow-missing", 0, 0, G_OPTION_ARG_NONE, &request->allow_missing,
         "Do not fail on cases that only OLD has", NULL},
        {"all", 0, 0, G_OPTION_ARG_NONE, &request->all, "List every case", NULL},
        {"markdown", 0, 0, G_OPTION_ARG_NONE, &request->markdown, "Print Markdown, for a pull request", NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &request->json, "Print every case as JSON", NULL}};
    GArray *entries =
        g_array_append_vals(g_array_new(TRUE, TRUE, sizeof *more), shared, G_N_ELEMENTS(shared));
    for (; more->long_name; more++)
        g_array_append_vals(entries, more, 1);
    return (GOptionEntry *)(void *)g_array_free(entries, FALSE);
}

bool request_check(struct request *request, GError **error)
{
    if (request->json && request->markdown)
        return bad_input(error, "give either --json or --markdown");
    const char *name = request->gate_name ? request->gate_name : "times",
               *percent = request->percent ? request->percent : "5";
    struct gate *gate = &request->gate;
    char *end;
    gate->threshold = g_ascii_strtod(percent, &end) / 100;
    if (end == percent || (*end && strcmp(end, "%") != 0) || !isfinite(gate->threshold) ||
        gate->threshold < 0)
        return bad_input(error, "--threshold takes a percentage from 0 up, such as 2.5, not '%s'", percent);
    gate->allows_missing = request->allow_missing;
    gate->times = strcmp(name, "times") == 0 || strcmp(name, "both") == 0;
    gate->counts = strcmp(name, "counts") == 0 || strcmp(name, "both") == 0;
    return gate->times || gate->counts ||
           bad_input(error, "--gate takes times, counts or both, not '%s'", name);
}

void request_clear(struct request *request)
{
    g_free(request->gate_name);
    g_free(request->percent);
}

int request_answer(const struct request *request, struct comparison *comparison, const char *old,
                   const char *new, GError **error)
{
    comparison_finish(comparison);
    if (request->json)
        comparison_print_json(comparison);
    else
        comparison_print(comparison, request->markdown, request->all);
    if (comparison->matched == 0) // a gate that checked nothing must not pass
        bad_input(error, "%s and %s have no case in common", old, new);
    return comparison->regressions > 0 ? STATUS_FAILED : STATUS_SUCCESS;
}
