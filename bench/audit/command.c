#include "support/command.h"
#include "audit/audit.h"
#include "audit/baseline.h"
#include "audit/cost.h"
#include "audit/subject.h"
#include "report/output.h"
#include "report/report.h"
#include "runner/protocol.h"
#include "runner/run.h"
#include "support/error.h"
#include "support/options.h"
#include "support/private_paths.h"

#include <stdio.h>

enum {
    MOST_SHOWN = 20,
    MOST_ROUNDS = 1000
};

struct request {
    const char *workload;
    char *trace, *baseline, *out, *strategies, *base, *architecture;
    int rounds;
    gboolean json, all, no_measure;
};

static bool parse_request(struct request *request, int argc, char **argv, GError **error)
{
    const GOptionArg flag = G_OPTION_ARG_NONE, text = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[] = {
        {"json", 0, 0, flag, &request->json, "Print every finding as JSON", NULL},
        {"all", 0, 0, flag, &request->all, "Print every finding, not the worst 20 of each kind", NULL},
        {"out", 0, 0, text, &request->out, "Also write results.json and report.html here", "DIR"},
        {"baseline", 0, 0, text, &request->baseline, "Exit with 1 on a finding that this earlier audit lacks",
         "FILE"},
        {"trace", 0, 0, text, &request->trace, "Rank and measure by the sends of this message log", "LOG"},
        {"base", 0, 0, text, &request->base, "For an app: take system classes from this workload",
         "NAME|FILE"},
        {"arch", 0, 0, text, &request->architecture, "For an app: read arm64, arm64e or x86_64", "NAME"},
        {"no-measure", 0, 0, flag, &request->no_measure, "Leave out what the categories cost", NULL},
        {"strategy", 0, 0, text, &request->strategies, "Measure under these (default: objc4-951)", "A,B"},
        {"rounds", 0, 0, G_OPTION_ARG_INT, &request->rounds, "Rounds of measuring (default: 7)", "N"},
        {0}};
    if (!options_parse(&argc, &argv, "APP|WORKLOAD",
                       "Finds what to fix in an app's categories, and measures what they cost.", entries,
                       error))
        return false;
    if (argc != 2)
        return bad_input(
            error, "audit needs one app, binary or WORKLOAD: a path, or a name from 'dispatchbench list'");
    if (request->rounds < 1 || request->rounds > MOST_ROUNDS)
        return bad_input(error, "--rounds takes a whole number from 1 to %d", MOST_ROUNDS);
    if ((request->out && !*request->out) || (request->strategies && !*request->strategies))
        return bad_input(error, "--out and --strategy cannot be empty");
    request->workload = argv[1];
    return true;
}

static void add_option(json_t *command, const char *option, const char *value)
{
    if (value) {
        json_array_append_new(command, json_string(option));
        json_array_append_new(command, text_to_json(value));
    }
}

// Repeats the audit, and holds no private path.
static json_t *describe_command(const struct request *request)
{
    json_t *command =
        json_pack("[sso]", "dispatchbench", "audit", text_to_json(public_path(request->workload)));
    g_autofree char *rounds = g_strdup_printf("%d", request->rounds);
    add_option(command, "--trace", request->trace ? public_path(request->trace) : NULL);
    add_option(command, "--baseline", request->baseline ? public_path(request->baseline) : NULL);
    add_option(command, "--base", request->base ? public_path(request->base) : NULL);
    add_option(command, "--arch", request->architecture);
    add_option(command, "--strategy", request->strategies);
    if (request->no_measure)
        json_array_append_new(command, json_string("--no-measure"));
    else
        add_option(command, "--rounds", rounds);
    return command;
}

static void show_preparation(const struct workload *workload, const struct preparation *preparation)
{
    g_autofree char *description = preparation_describe(workload, preparation);
    fputs(description, stderr);
}

static bool measure(struct run *run, struct subject *subject, json_t *audit, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!subject->prepared && !subject_prepare(subject, NULL, &cause)) {
        if (cause->code != STATUS_BAD_INPUT)
            return failure(error, "%s", cause->message);
        run_note(run, "The cost is not measured: %s", cause->message); // it only has nothing to send
        return true;
    }
    if (!run_add_workload(run, subject->prepared, &subject->preparation, error) || !run_plan(run, error))
        return false;
    show_preparation(subject->prepared, &subject->preparation);
    if (!run_measure(run, NULL, NULL, error))
        return false;
    json_object_set_new(audit, "cost", list_costs(run->result));
    json_t *conclusion = conclude_costs(json_object_get(audit, "cost"));
    if (conclusion)
        json_object_set_new(audit, "conclusion", conclusion);
    return true;
}

static bool save(struct output *output, struct result *result, const struct request *request, json_t *audit,
                 GError **error)
{
    json_object_set(result->context, "audit", audit);
    json_object_set_new(result->context, "command", describe_command(request));
    // Read back, so that `report` gives the same bytes later.
    g_autoptr(Result) saved = output_save(output, result, error) ? result_read(output->folder, error) : NULL;
    if (!saved ||
        !report_write((const struct result *[]){saved}, 1, output->folder, REPORT_HTML | REPORT_SVG, error))
        return false;
    g_autofree char *folder = printable(output->folder);
    fprintf(stderr, "Wrote %s/report.html\n", folder);
    return true;
}

static bool check_cases(const struct result *result, GError **error)
{
    for (size_t index = 0; index < result->cases->len; index++) {
        const struct result_case *entry = result_case_at(result, index);
        if (entry->status != CASE_OK)
            return failure(error, "measuring %s under %s failed: %s", entry->metric, entry->strategy,
                           entry->error);
    }
    return true;
}

// Before the measuring, which takes many times as long on a large app.
static void show_findings(const struct request *request, json_t *audit)
{
    if (!request->json)
        audit_print_findings(audit, request->all ? SIZE_MAX : MOST_SHOWN);
}

static struct output *open_output(const struct request *request, const struct subject *subject,
                                  const struct run *run, GError **error)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    const char *const named[] = {request->workload, request->trace, request->baseline};
    for (size_t index = 0; index < G_N_ELEMENTS(named); index++)
        if (named[index])
            g_ptr_array_add(inputs, (gpointer)named[index]);
    if (subject->app)
        g_ptr_array_extend(inputs, subject->app->inputs, NULL, NULL);
    g_ptr_array_add(inputs, NULL);
    return output_open(request->out, (const char *const *)inputs->pdata, run->result, error);
}

static bool measure_and_save(const struct request *request, struct subject *subject, json_t *audit,
                             GError **error)
{
    if (request->no_measure && !request->out) {
        show_findings(request, audit);
        return true;
    }
    g_auto(GStrv) strategies = g_strsplit(request->strategies ? request->strategies : "objc4-951", ",", 0);
    struct run_options options = {.only_suite = &audit_suite,
                                  .strategies = (const char *const *)strategies,
                                  .allocators = (const char *const[]){SYSTEM_ALLOCATOR, NULL},
                                  .mode = MODE_DEFAULT,
                                  .rounds = (unsigned)request->rounds,
                                  .seed = SUBJECT_SEED};
    g_autoptr(Run) run = run_new(&options, error);
    g_autoptr(Output) output = run && request->out ? open_output(request, subject, run, error) : NULL;
    if (!run || (request->out && !output))
        return false;
    show_findings(request, audit);
    return (request->no_measure || measure(run, subject, audit, error)) &&
           (!output || save(output, run->result, request, audit, error)) && check_cases(run->result, error);
}

static json_t *find(const struct request *request, struct subject *subject, GError **error)
{
    g_autoptr(Baseline) baseline = request->baseline ? baseline_read(request->baseline, error) : NULL;
    if ((request->baseline && !baseline) ||
        (request->trace && !subject_prepare(subject, request->trace, error)))
        return NULL;
    g_autofree char *gaps = subject->app ? app_describe_gaps(subject->app) : NULL;
    if (gaps)
        fputs(gaps, stderr);
    if (request->trace && request->no_measure) // measuring shows it otherwise
        show_preparation(subject->prepared, &subject->preparation);
    if (baseline && baseline->category_counts)
        fputs("The baseline does not list overrides or unprefixed methods, so a new one in a known category "
              "passes. Make the baseline again to catch those.\n",
              stderr);
    json_t *audit = audit_workload(request->trace ? subject->prepared : subject->workload, baseline);
    audit_add_users(audit, subject->workload);
    return audit;
}

static int run_audit(const struct request *request, GError **error)
{
    g_autoptr(Subject) subject = subject_open(request->workload, request->architecture, request->base, error);
    g_autoptr(json_t) audit = subject ? find(request, subject, error) : NULL;
    if (!audit)
        return STATUS_BAD_INPUT;
    // The findings are worth having even if the measuring fails.
    bool done = measure_and_save(request, subject, audit, error);
    if (!done && (*error)->code == STATUS_BAD_INPUT)
        return STATUS_BAD_INPUT;
    if (request->json) {
        json_dumpf(audit, stdout, JSON_INDENT(1));
        putchar('\n');
    } else {
        audit_print_outcome(audit);
    }
    bool has_new = json_integer_value(json_object_get(json_object_get(audit, "summary"), "new")) > 0;
    return done && !has_new ? STATUS_SUCCESS : STATUS_FAILED;
}

static int command_audit(int argc, char **argv, GError **error)
{
    struct request request = {.rounds = 7};
    int status = parse_request(&request, argc, argv, error) ? run_audit(&request, error) : STATUS_BAD_INPUT;
    g_free(request.trace);
    g_free(request.baseline);
    g_free(request.out);
    g_free(request.base);
    g_free(request.architecture);
    g_free(request.strategies);
    return status;
}

const struct command audit_command = {"audit", "find what to fix in an app's categories, and what they cost",
                                      command_audit};
