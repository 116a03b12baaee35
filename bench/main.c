#include "commands.h"
#include "support/error.h"
#include "support/suggest.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>

static const struct command {
    const char *name;
    command_function *function;
    const char *summary;
} commands[] = {
    {"run", command_run, "measure strategies and write results, plots and a report"},
    {"list", command_list, "show suites, strategies, allocators, workloads and what is missing"},
    {"report", command_report, "rebuild the report and its exports from saved results"},
    {"compare", command_compare, "say which cases got faster or slower between two results"},
    {"merge", command_merge, "join results that hold different parts of one run"},
    {"explain", command_explain, "show which method runs, and why"},
    {"audit", command_audit, "find what to fix in an app's categories, and what they cost"},
    {"import", command_import, "read Mach-O binaries into a workload"},
    {"record", command_record, "record a program that uses GCC's Objective-C runtime"},
};

static void print_usage(FILE *stream)
{
    fputs("Usage: dispatchbench COMMAND [OPTION...]\n\n", stream);
    for (size_t index = 0; index < G_N_ELEMENTS(commands); index++)
        fprintf(stream, "  %-9s %s\n", commands[index].name, commands[index].summary);
    fputs("\nSee 'dispatchbench COMMAND --help' for a command's options.\n", stream);
}

static int run_command(int argc, char **argv, GError **error)
{
    if (argc == 0) {
        print_usage(stderr);
        return STATUS_BAD_INPUT;
    }
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0 || strcmp(argv[0], "help") == 0) {
        print_usage(stdout);
        return STATUS_SUCCESS;
    }
    if (strcmp(argv[0], "--version") == 0) {
        puts("dispatchbench " DISPATCHBENCH_VERSION);
        return STATUS_SUCCESS;
    }
    struct suggestion suggestion = {.typed = argv[0]};
    for (size_t index = 0; index < G_N_ELEMENTS(commands); index++) {
        if (strcmp(argv[0], commands[index].name) == 0) {
            g_autofree char *title = g_strconcat("dispatchbench ", argv[0], NULL);
            g_set_prgname(title);
            return commands[index].function(argc, argv, error);
        }
        suggestion_offer(&suggestion, commands[index].name);
    }
    bad_input(error, "unknown command '%s'; did you mean '%s'?", argv[0], suggestion.nearest);
    return STATUS_BAD_INPUT;
}

int main(int argc, char **argv)
{
    // Text is UTF-8 and numbers are written one way, whatever the user's locale.
    setlocale(LC_CTYPE, "C.UTF-8");

    g_autoptr(GError) error = NULL;
    int status = run_command(argc - 1, argv + 1, &error);
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        failure(&error, "cannot write to standard output: %s", g_strerror(errno));
    if (!error)
        return status;
    g_autofree char *message = printable(error->message);
    fprintf(stderr, "dispatchbench: %s\n", message);
    return error->domain == BENCH_ERROR ? error->code : STATUS_FAILED;
}
