#include "support/command.h"
#include "runner/run.h"
#include "suites/launch.h"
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

static void list_suites(GString *missing)
{
    puts("Suites");
    for (const struct suite *const *suite = suites; *suite; suite++)
        print_row((*suite)->name, (*suite)->summary);
    g_autoptr(GError) cause = NULL;
    g_autofree char *version = hyperfine_version(&cause);
    if (!version)
        note_missing(missing, cause, "hyperfine");
}

static void list_strategies(GString *missing)
{
    puts("\nStrategies");
    g_autoptr(GPtrArray) entrants = built_in_entrants();
    for (size_t index = 0; index < entrants->len; index++) {
        const struct entrant *entrant = entrants->pdata[index];
        g_autoptr(GError) cause = NULL;
        if (entrant->library)
            json_decref(entrant_probe(entrant, default_limits(MODE_DEFAULT), &cause));
        print_row(entrant->name, cause ? "missing" : entrant->summary);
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
