#include "support/command.h"
#include "compare/comparison.h"
#include "support/error.h"
#include "support/options.h"

#include <math.h>

struct request {
    const char *old, *new;
    struct gate gate;
    gboolean json, markdown, all;
};

static bool parse_gate(const char *name, const char *percent, struct gate *gate, GError **error)
{
    char *end;
    gate->threshold = g_ascii_strtod(percent, &end) / 100;
    if (end == percent || (*end && strcmp(end, "%") != 0) || !isfinite(gate->threshold) ||
        gate->threshold < 0)
        return bad_input(error, "--threshold takes a percentage from 0 up, such as 2.5, not '%s'", percent);
    gate->times = strcmp(name, "times") == 0 || strcmp(name, "both") == 0;
    gate->counts = strcmp(name, "counts") == 0 || strcmp(name, "both") == 0;
    return gate->times || gate->counts ||
           bad_input(error, "--gate takes times, counts or both, not '%s'", name);
}

static bool parse_request(int argc, char **argv, struct request *request, GError **error)
{
    g_autofree char *gate = NULL, *threshold = NULL;
    const GOptionEntry options[] = {
        {"threshold", 0, 0, G_OPTION_ARG_STRING, &threshold, "Allow this much growth (default: 5)",
         "PERCENT"},
        {"gate", 0, 0, G_OPTION_ARG_STRING, &gate,
         "Fail on times (default), on exact counts, or on both; bytes are always gated", "times|counts|both"},
        {"all", 0, 0, G_OPTION_ARG_NONE, &request->all, "List every case", NULL},
        {"markdown", 0, 0, G_OPTION_ARG_NONE, &request->markdown, "Print Markdown, for a pull request", NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &request->json, "Print every case as JSON", NULL},
        {0}};
    if (!options_parse(&argc, &argv, "OLD NEW",
                       "Says which cases got faster or slower. Exits 1 on a regression.", options, error))
        return false;
    if (argc != 3)
        return bad_input(error, "usage: dispatchbench compare OLD NEW [OPTION...]");
    if (request->json && request->markdown)
        return bad_input(error, "give either --json or --markdown");
    request->old = argv[1];
    request->new = argv[2];
    return parse_gate(gate ? gate : "times", threshold ? threshold : "5", &request->gate, error);
}

static bool check_counts_repeat(const struct result *old, const struct result *new, GError **error)
{
    static const char *const keys[] = {"seed", "mode"};
    for (size_t index = 0; index < G_N_ELEMENTS(keys); index++) {
        const char *before = result_context_text(old, keys[index]),
                   *after = result_context_text(new, keys[index]);
        if (strcmp(before, after) != 0)
            return bad_input(error, "a gate on counts needs the same %s in both runs, not '%s' and '%s'",
                             keys[index], before, after);
    }
    return true;
}

static int command_compare(int argc, char **argv, GError **error)
{
    struct request request = {0};
    if (!parse_request(argc, argv, &request, error))
        return STATUS_BAD_INPUT;
    g_autoptr(Result) old = result_read(request.old, error);
    g_autoptr(Result) new = old ? result_read(request.new, error) : NULL;
    if (!new || (request.gate.counts && !check_counts_repeat(old, new, error)))
        return STATUS_BAD_INPUT;

    struct comparison *comparison = comparison_new(old, new, request.gate);
    if (request.json)
        comparison_print_json(comparison);
    else
        comparison_print(comparison, request.markdown, request.all);
    if (comparison->matched == 0) // a gate that checked nothing must not pass
        bad_input(error, "%s and %s have no case in common", request.old, request.new);
    int status = comparison->regressions > 0 ? STATUS_FAILED : STATUS_SUCCESS;
    comparison_free(comparison);
    return status;
}

const struct command compare_command = {"compare", "say which cases got faster or slower between two results",
                                        command_compare};
