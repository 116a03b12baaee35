#include "support/command.h"
#include "comparison/why.h"
#include "report/output.h"
#include "report/report.h"
#include "run/serve.h"
#include "runner/arguments.h"
#include "support/error.h"
#include "support/print.h"

#include <stdio.h>

static struct run_workload *add_workload(struct run *run, const char *name, const char *trace, GError **error)
{
    struct preparation preparation;
    g_autoptr(Workload) workload = workload_prepare(name, trace, run->options.seed, &preparation, error);
    return workload ? run_add_workload(run, workload, &preparation, error) : NULL;
}

static bool add_recordings(struct run *run, GError **error)
{
    for (const struct bundled_workload *bundled = bundled_workloads; bundled->name; bundled++) {
        if (!bundled->recorded || !run_wants_workload(run))
            continue;
        struct run_workload *added = add_workload(run, bundled->name, NULL, error);
        if (!added)
            return false;
        added->is_default = true;
    }
    return true;
}

static bool add_workloads(struct run *run, const struct run_arguments *arguments, GError **error)
{
    const char *const *names = arguments->workloads, *const *traces = arguments->traces;
    if (!names && !traces)
        return add_recordings(run, error);
    for (size_t index = 0; (names ? names : traces)[index]; index++)
        if (!add_workload(run, names ? names[index] : NULL, traces ? traces[index] : NULL, error))
            return false;
    return true;
}

static void describe_workloads(const struct run *run)
{
    for (size_t index = 0; index < run->workloads->len; index++) {
        const struct run_workload *workload = run->workloads->pdata[index];
        if (!workload->is_used && workload->is_default)
            continue;
        g_autofree char *description = preparation_describe(workload->mapped, &workload->preparation);
        fputs(description, stdout);
        fflush(stdout);
        if (!workload->is_used)
            run_note(run, "Left out: these suites make their own classes and do not use %s", workload->name);
        else if (strcmp(workload->name, workload_name(workload->mapped, workload->mapped->name)) != 0)
            run_note(run, "That name is taken, so the results call this workload '%s'", workload->name);
    }
}

// Saving after every round keeps the finished ones even if this process is killed.
static bool save_round(const struct run *run, void *context, GError **error)
{
    struct output *output = context;
    bool saved = output_save(output, run->result, error);
    if (run->finished_rounds == 1 && output->earlier_folder)
        run_note(run, "The earlier results are now in %s", output->earlier_folder);
    return saved;
}

static bool has_failure(const struct result *result)
{
    for (size_t index = 0; index < result->cases->len; index++)
        if (result_case_at(result, index)->status != CASE_OK)
            return true;
    return false;
}

// Reads back what was saved, so that `report` gives the same bytes later.
static int conclude(const struct output *output, GError **error)
{
    g_autoptr(Result) result = result_read(output->folder, error);
    if (!result)
        return STATUS_FAILED;
    bool reported =
        report_write((const struct result *[]){result}, 1, output->folder, REPORT_HTML | REPORT_SVG, error);
    g_autofree char *summary = report_summary(result);
    printf("\n%s\n", summary);
    g_autofree char *why = why_summary(result);
    if (*why)
        puts(why);
    if (!reported) {
        g_prefix_error(error, "the results are saved in %s, but there is no report: ", output->folder);
        return STATUS_FAILED;
    }
    g_autofree char *path = g_build_filename(output->folder, "report.html", NULL);
    print_line("%s", path);
    return has_failure(result) ? STATUS_FAILED : STATUS_SUCCESS;
}

static int measure(const struct run_arguments *arguments, GError **error)
{
    g_autoptr(Run) run = run_new(&arguments->options, error);
    if (!run || !add_workloads(run, arguments, error) || !run_plan(run, error))
        return STATUS_BAD_INPUT;
    json_object_set(run->result->context, "command", arguments->command);
    if (run->options.is_side)
        return run_serve(run, error) ? STATUS_SUCCESS : STATUS_FAILED;
    g_autofree const char **inputs = run_arguments_inputs(arguments);
    g_autoptr(Output) output = output_open(arguments->out, inputs, run->result, error);
    if (!output)
        return STATUS_FAILED;
    describe_workloads(run);
    g_autofree char *gnuplot = g_find_program_in_path("gnuplot");
    if (!gnuplot)
        run_note(
            run,
            "gnuplot is missing, so there will be results but no report (Debian's package is gnuplot-nox)");
    run_check_plugins(run, output->folder);
    if (!run_measure(run, save_round, output, error))
        return STATUS_FAILED;
    if (interruption())
        run_note(run, "Interrupted with %u of %u rounds finished.", run->finished_rounds,
                 run->options.rounds);
    if (run->finished_rounds == 0 || !run_show_wrong_answers(run, output->folder, error))
        return STATUS_FAILED;
    return conclude(output, error);
}

static int command_run(int argc, char **argv, GError **error)
{
    g_auto(RunArguments) arguments = {0};
    gboolean serve = FALSE;
    struct run_usage usage = {
        "[SUITE...]",
        "Measures the suites, all by default, and writes results.json, report.html and plots.\n"
        "'dispatchbench list' shows what can be chosen.",
        .entries = (const GOptionEntry[]){
            {"serve", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &serve, NULL, NULL}, {0}}};
    if (!run_arguments_parse(&arguments, usage, argc, argv, error))
        return STATUS_BAD_INPUT;
    arguments.options.is_side = serve;
    interruption_catch();
    return interruption_status(measure(&arguments, error), error);
}

const struct command run_command = {"run", "measure strategies and write results, plots and a report",
                                    command_run};
