#include "support/command.h"
#include "comparison/request.h"
#include "report/output.h"
#include "support/error.h"
#include "support/private_paths.h"
#include "versus/pairs.h"

#include <signal.h>

enum {
    SECOND_LIMIT = 1000000
};

static bool parse_options(int argc, char **argv, struct run_arguments *arguments, struct request *request,
                          struct budget *budget, GError **error)
{
    g_autofree char *seconds = NULL;
    const GOptionEntry own[] = {
        {"time-limit", 0, 0, G_OPTION_ARG_STRING, &seconds,
         "Stop pairing after this long (default: 16 to 160, by the number of cases)", "SECONDS"},
        {"rounds", .description = "The most pairs for one case (default: 1000, or 1 with --gate counts)"},
        {"allocator", .description = "Allocators, by name or path (default: system)"},
        {"strategy", .description = "For two builds: the strategies to measure (default: all)"},
        {"quick", .description = "Fewer points"},
        {"out", .description = "Keep the samples, in DIR/old and DIR/new"},
        {0}};
    g_autofree GOptionEntry *entries = request_entries(request, own);
    struct run_usage usage = {
        "OLD NEW [SUITE...]",
        "Measures two things against each other until it can tell which is faster. Exits 1 on a regression.\n"
        "Each is a strategy, a plug-in, a real runtime's library or a build of dispatchbench.",
        2, entries};
    if (!run_arguments_parse(arguments, usage, argc, argv, error) || !request_check(request, error))
        return false;
    guint64 number = 0;
    if (seconds && !g_ascii_string_to_unsigned(seconds, 10, 1, SECOND_LIMIT, &number, NULL))
        return bad_input(error, "--time-limit takes a whole number from 1 to %d, not '%s'", SECOND_LIMIT,
                         seconds);
    unsigned rounds = arguments->options.rounds;
    *budget = (struct budget){rounds ? rounds : request->gate.times ? ROUND_LIMIT : 1, (unsigned)number};
    return true;
}

static bool survey(struct side *old, struct side *new, GError **error)
{
    fputs("Checking the answers of both sides, and counting their work.\n", stderr);
    return sides_connect(old, new, error) && side_start(old, error) && side_start(new, error) &&
           side_survey(old, error) && side_survey(new, error);
}

static struct output *open_output(const struct run_arguments *arguments, const char *name,
                                  const struct side *side, GError **error)
{
    g_autofree char *folder = g_build_filename(arguments->out, name, NULL);
    g_autofree const char **inputs = run_arguments_inputs(arguments);
    return output_open(folder, inputs, side->result, error);
}

// The output gets pasted, so it names no home folder.
static void name_sides(struct comparison *comparison, const struct side *old, const struct side *new)
{
    const char *before = public_path(old->typed), *after = public_path(new->typed);
    comparison->is_one_pair = old->contender.option != NULL;
    bool has_names = comparison->is_one_pair && !g_str_equal(before, after);
    comparison->old_name = has_names && !strchr(before, '/') ? before : "old";
    comparison->new_name = has_names && !strchr(after, '/') ? after : "new";
    comparison_note(comparison, "Old is %s, and new is %s.", before, after);
}

static int measure(const struct run_arguments *arguments, const struct request *request, struct budget budget,
                   GError **error)
{
    g_auto(Side) old = {0}, new = {0};
    if (!side_identify(&old, arguments->operands[0], error) ||
        !side_identify(&new, arguments->operands[1], error) ||
        !sides_choose_words(&old, &new, arguments, error) || !survey(&old, &new, error))
        return STATUS_BAD_INPUT;
    g_autoptr(Output) old_output = NULL, new_output = NULL;
    if (arguments->out && (!(old_output = open_output(arguments, "old", &old, error)) ||
                           !(new_output = open_output(arguments, "new", &new, error))))
        return STATUS_FAILED;

    g_autoptr(Comparison) comparison = comparison_new(old.result, new.result, request->gate);
    name_sides(comparison, &old, &new);
    pairs_match(comparison, &old, &new);
    if (!pairs_measure(comparison, &old, &new, arguments->options.seed, budget, error))
        return STATUS_FAILED;
    int status = request_answer(request, comparison, old.typed, new.typed, error);
    if (arguments->out && !*error &&
        (!output_save(old_output, old.result, error) || !output_save(new_output, new.result, error)))
        return STATUS_FAILED;
    return status;
}

static int command_versus(int argc, char **argv, GError **error)
{
    g_auto(RunArguments) arguments = {0};
    g_auto(Request) request = {0};
    struct budget budget = {0};
    if (!parse_options(argc, argv, &arguments, &request, &budget, error))
        return STATUS_BAD_INPUT;
    interruption_catch();
    signal(SIGCHLD, SIG_DFL); // if it came ignored, there would be no status to wait for
    return interruption_status(measure(&arguments, &request, budget, error), error);
}

const struct command versus_command = {
    "versus", "measure two strategies, plug-ins, runtimes or builds against each other", command_versus};
