#include "support/command.h"
#include "export/launches.h"
#include "harness/recording.h"
#include "report/folder.h"
#include "runner/context.h"
#include "runner/protocol.h"
#include "suites/suites.h"
#include "support/error.h"
#include "support/options.h"
#include "support/print.h"
#include "workload/fold_categories.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    CARRIED_FILE_LIMIT = 16 << 20
};

static const struct folder_kind export_kind = {
    ".dispatchbench-export",
    "\\A(Makefile|workload\\.mk|(app|merged|sweep-[0-9]+|program|library)(/[\\w-][\\w.-]*)+)\\z"};

static int by_name(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

// Adds a file that ships with the program, or a folder of them.
static bool carry(struct sources *sources, const char *name, GError **error)
{
    g_autofree char *relative = g_build_filename("export", name, NULL), *path = bundled_path(relative);
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    if (!listing) {
        g_autoptr(GBytes) bytes = file_read(path, CARRIED_FILE_LIMIT, error);
        if (!bytes)
            return false;
        if (g_str_has_prefix(name, "library/") && g_str_has_suffix(name, ".c"))
            g_string_append_printf(sources->rules, "LIBRARY_SOURCES += %s\n", name);
        sources_add(sources, g_strdup(g_str_equal(name, "program/Makefile") ? "Makefile" : name),
                    g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes)));
        return true;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *child; (child = g_dir_read_name(listing));)
        if (g_regex_match_simple("\\A\\w+(\\.([chm]|inc))?\\z", child, 0, 0))
            g_ptr_array_add(names, g_build_filename(name, child, NULL));
    g_ptr_array_sort(names, by_name);
    for (guint index = 0; index < names->len; index++)
        if (!carry(sources, names->pdata[index], error))
            return false;
    return true;
}

// On one line, and an object without its braces.
static void append_json(GString *text, const json_t *value)
{
    char *line = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_EMBED);
    g_string_append_printf(text, "%s\n", line);
    free(line);
}

// What a result says that does not depend on the machine, as carried/measure.c reads it.
static void add_context(struct sources *sources, const struct run_workload *workload, uint64_t seed,
                        struct coverage coverage)
{
    g_autoptr(json_t) context =
        json_pack("{ss so s{} s{} s{sI sI}}", "dispatchbench", DISPATCHBENCH_VERSION, "seed",
                  json_sprintf("%" PRIu64, seed), "workloads", "strategies", "exported", "sites",
                  (json_int_t)coverage.sites, "sends_at_sites", (json_int_t)coverage.sends);
    context_add_workload(context, workload);
    context_describe_metric(context, &replay_suite, suite_metric_named(&replay_suite, "start"));
    context_describe_metric(context, &sites_suite, suite_metric_named(&sites_suite, "whole_run"));
    context_describe_metric(context, &sites_suite, suite_metric_named(&sites_suite, "site_send"));
    for (size_t index = 0; suite_metric(&export_suite, index); index++)
        context_describe_metric(context, &export_suite, suite_metric(&export_suite, index));
    g_autoptr(GPtrArray) contenders = built_in_contenders();
    for (guint index = 0; index < contenders->len; index++) {
        const struct contender *contender = contenders->pdata[index];
        if (contender->kind & (KIND_OURS | KIND_MODEL)) {
            context_add_contender(context, contender);
            g_string_append_printf(sources->rules, "STRATEGIES += %s\n", contender->name);
        }
    }
    GString *text = g_string_new(NULL);
    g_autoptr(json_t) name = text_to_json(workload->name);
    append_json(text, name);
    append_json(text, json_object_get(context, "strategies"));
    json_object_del(context, "strategies");
    append_json(text, context);
    sources_add(sources, g_strdup("app/context.txt"), text);
}

static struct scenario *scenario_of(const struct workload *workload, uint64_t seed)
{
    return recording_scenario_new(&(struct job){
        .seed = seed, .contender = &(struct contender){.abilities = ~0U}, .workload = workload});
}

static void add_merged_app(struct sources *sources, const struct workload *workload, uint64_t seed)
{
    g_autoptr(Workload) folded = workload_with_categories_folded(workload);
    g_autoptr(Scenario) scenario = scenario_of(folded, seed);
    g_autoptr(Program) program = program_new(scenario);
    sources_add_program(sources, "merged", program);
}

static bool export(const char *name, const char *trace, uint64_t seed, const char *out, GError **error)
{
    struct run_workload described = {0};
    g_autoptr(Workload) workload = described.mapped =
        workload_prepare(name, trace, seed, &described.preparation, error);
    g_autoptr(Folder) folder = workload ? folder_open(out, error) : NULL;
    if (!folder)
        return false;
    described.name = workload_name(workload, workload->name);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(sources_free_file);
    g_autoptr(GString) rules = g_string_new("STRATEGIES =\nLIBRARY_SOURCES =\n");
    struct sources sources = {files, rules};
    if (!carry(&sources, "program", error) || !carry(&sources, "library", error))
        return false;
    g_autoptr(Scenario) scenario = scenario_of(workload, seed);
    g_autoptr(Program) program = program_new(scenario);
    struct coverage coverage = sources_add_sites(&sources, program, scenario, workload);
    sources_add_program(&sources, "app", program);
    add_merged_app(&sources, workload, seed);
    sources_add_sweep(&sources, seed);
    add_context(&sources, &described, seed, coverage);
    sources_add(&sources, g_strdup("workload.mk"), g_steal_pointer(&rules));
    // Each export is an edition of its own, so nothing of an earlier one stays.
    g_autofree char *edition = g_uuid_string_random();
    if (!folder_update_kind(&export_kind, out, files, edition, error))
        return false;

    g_autofree char *description = preparation_describe(workload, &described.preparation),
                    *quoted = g_shell_quote(out);
    fputs(description, stdout);
    printf("%u of %u call sites have a message expression of their own, and make %.2f%% of the sends.\n",
           coverage.sites, workload->site_count,
           100.0 * (double)coverage.sends / (double)workload->send_count);
    if (program->moved > 0)
        printf("Classes and categories that are linked in a later library, to keep the winners: %u\n",
               program->moved);
    print_line("Wrote %s. To build and measure it: make -j4 -C %s run", out, quoted);
    return true;
}

static int command_export(int argc, char **argv, GError **error)
{
    g_autofree char *out = NULL, *trace = NULL, *seed_text = NULL;
    const GOptionEntry entries[] = {
        {"out", 'o', 0, G_OPTION_ARG_FILENAME, &out, "Write the program in this folder", "DIR"},
        {"trace", 0, 0, G_OPTION_ARG_FILENAME, &trace, "Take the sends from this message log", "LOG"},
        {"seed", 0, 0, G_OPTION_ARG_STRING, &seed_text, "Seed whatever is made up (default 1)", "N"},
        {0}};
    guint64 seed = 1;
    bool done = options_parse(&argc, &argv, "WORKLOAD --out DIR",
                              "Writes a workload as an Objective-C program, which measures the runtime of "
                              "the machine that builds it.",
                              entries, error) &&
                ((argc == 2 && out && *out) || bad_input(error, "export needs one WORKLOAD and --out DIR")) &&
                (!seed_text || g_ascii_string_to_unsigned(seed_text, 10, 0, UINT64_MAX, &seed, NULL) ||
                 bad_input(error, "--seed takes a whole number, not '%s'", seed_text)) &&
                export(argv[1], trace, seed, out, error);
    return done ? STATUS_SUCCESS : STATUS_BAD_INPUT;
}

const struct command export_command = {"export", "write a workload as an Objective-C program",
                                       command_export};
