#include "support/command.h"
#include "runner/protocol.h"
#include "runner/run.h"
#include "support/error.h"
#include "support/options.h"
#include "support/print.h"

#include <stdio.h>

static void print_row(const char *name, const char *text)
{
    print_line("  %-16s %s", name, text ? text : "");
}

static void note_missing(GString *missing, const GError *cause, const char *package)
{
    g_autofree char *shown = printable(cause->message);
    g_string_append_printf(missing, "  %s\n    Debian's package is %s\n", shown, package);
}

static void list_axis(const struct axis *axis)
{
    g_autoptr(json_t) points = axis_own_points(axis, MODE_DEFAULT);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t index = 0; index < json_array_size(points); index++) {
        g_autofree char *point = param_text(json_array_get(points, index));
        g_string_append_printf(text, "%s%s", index ? "," : "", point);
    }
    g_autofree char *range = axis_range(axis);
    if (axis->most)
        g_string_append_printf(text, " (%s)", range);
    print_line("      %s=%s", axis->name, text->str);
}

static void list_suites(GString *missing)
{
    puts("Suites, their metrics, and each metric's axes with their default points and limits, for --sweep");
    for (const struct suite *const *suite = suites; *suite; suite++) {
        print_row((*suite)->name, (*suite)->summary);
        const struct metric *metric;
        for (size_t index = 0; (metric = suite_metric(*suite, index)); index++) {
            print_line("    %-20s %s, in %s%s", metric->name, metric->title, metric->unit,
                       metric->is_stress ? " (a stress)" : "");
            for (const struct axis *const *axis = metric->axes; *axis; axis++)
                list_axis(*axis);
        }
        g_autoptr(GError) cause = NULL;
        if ((*suite)->tool)
            g_free((*suite)->tool_version(&cause));
        if (cause)
            note_missing(missing, cause, (*suite)->tool);
    }
}

static void list_strategies(GString *missing)
{
    puts("\nStrategies");
    g_autoptr(GPtrArray) contenders = built_in_contenders();
    for (size_t index = 0; index < contenders->len; index++) {
        struct contender *contender = contenders->pdata[index];
        g_autoptr(GError) cause = NULL;
        if (contender->library)
            json_decref(contender_probe(contender, default_limits(MODE_DEFAULT), &cause));
        print_row(contender->name, cause ? "missing" : contender->summary);
        if (cause)
            note_missing(missing, cause, GCC_RUNTIME_PACKAGE);
    }
    puts("  Add libobjc2 or objfw with --runtime NAME=LIBRARY, and your own with --plugin FILE.");
}

static void list_allocators(GString *missing)
{
    puts("\nAllocators");
    for (const struct allocator *known = known_allocators; known->name; known++) {
        struct allocator allocator = *known;
        g_autoptr(GError) cause = NULL;
        bool loads = allocator_probe(&allocator, default_limits(MODE_DEFAULT), &cause);
        print_row(allocator.name, loads ? allocator.version : "missing");
        if (!loads)
            note_missing(missing, cause, allocator.package);
    }
}

static int command_list(int argc, char **argv, GError **error)
{
    if (!options_parse(&argc, &argv, NULL,
                       "Shows what 'dispatchbench run' can measure here, and what is missing.",
                       (const GOptionEntry[]){{0}}, error))
        return STATUS_BAD_INPUT;
    if (argc > 1) {
        bad_input(error, "list takes no arguments, but was given '%s'", argv[1]);
        return STATUS_BAD_INPUT;
    }
    g_autoptr(GString) missing = g_string_new(NULL);
    list_suites(missing);
    list_strategies(missing);
    list_allocators(missing);
    puts("\nWorkloads");
    for (const struct bundled_workload *workload = bundled_workloads; workload->name; workload++)
        print_row(workload->name, workload->summary);
    g_autofree char *gnuplot = g_find_program_in_path("gnuplot");
    if (!gnuplot)
        g_string_append(missing, "  the report needs gnuplot\n    Debian's package is gnuplot-nox\n");
    printf(missing->len ? "\nMissing\n%s" : "\nNothing is missing.\n%s", missing->str);
    return STATUS_SUCCESS;
}

const struct command list_command = {
    "list", "show suites, strategies, allocators, workloads and what is missing", command_list};
