#include "support/command.h"
#include "support/error.h"
#include "support/suggest.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>

extern const struct command run_command, list_command, report_command, versus_command, compare_command,
    merge_command, explain_command, audit_command, import_command, record_command, export_command;

static const struct command *const commands[] = {
    &run_command,     &list_command,  &report_command, &versus_command, &compare_command, &merge_command,
    &explain_command, &audit_command, &import_command, &record_command, &export_command};

static void print_usage(FILE *stream)
{
    fputs("Usage: dispatchbench COMMAND [OPTION...]\n\n", stream);
    for (size_t index = 0; index < G_N_ELEMENTS(commands); index++)
        fprintf(stream, "  %-9s %s\n", commands[index]->name, commands[index]->summary);
    fputs("\nSee 'dispatchbench COMMAND --help' for a command's options.\n", stream);
}

static int dispatch(int argc, char **argv, GError **error)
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
        if (strcmp(argv[0], commands[index]->name) == 0) {
            g_autofree char *title = g_strconcat("dispatchbench ", argv[0], NULL);
            g_set_prgname(title);
            return commands[index]->function(argc, argv, error);
        }
        suggestion_offer(&suggestion, commands[index]->name);
    }
    bad_input(error, "unknown command '%s'; did you mean '%s'?", argv[0], suggestion.nearest);
    return STATUS_BAD_INPUT;
}

int main(int argc, char **argv)
{
    // Text is UTF-8 and numbers are written one way, whatever the user's locale.
    setlocale(LC_CTYPE, "C.UTF-8");

    g_autoptr(GError) error = NULL;
    int status = dispatch(argc - 1, argv + 1, &error);
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        failure(&error, "cannot write to standard output: %s", g_strerror(errno));
    if (!error)
        return status;
    g_autofree char *message = printable(error->message);
    fprintf(stderr, "dispatchbench: %s\n", message);
    return error->domain == BENCH_ERROR ? error->code : STATUS_FAILED;
}
