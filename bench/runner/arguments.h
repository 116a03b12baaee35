// The command line of `run`, which `versus` extends.
#pragma once

#include "runner/run.h"

enum {
    ROUND_LIMIT = 1000
};

// What a command adds to the shared options.
struct run_usage {
    const char *operands, *summary; // for --help
    int leading_operands;           // so many come before the suites
    // An entry without `arg_data` rewords the shared option of its name.
    const GOptionEntry *entries;
};

// One item as it was typed. A suite has no option, and a switch no value.
struct run_word {
    const char *option, *value;
};

struct run_arguments {
    struct run_options options;
    const char *const *workloads, *const
                                      *traces; // NULL if not given; otherwise traces[i] is for workloads[i]
    char *out, *baseline, *label;
    char **operands;
    GArray *words;    // of struct run_word: every shared option but --out
    json_t *command;  // repeats the run, and holds no private path
    GPtrArray *lists; // owns the lists above
};

// Clear the arguments even after a failure.
bool run_arguments_parse(struct run_arguments *arguments, struct run_usage usage, int argc, char **argv,
                         GError **error);
void run_arguments_clear(struct run_arguments *arguments);

// Every word that may name a file to read. The list ends with NULL, and borrows its strings.
const char **run_arguments_inputs(const struct run_arguments *arguments);

typedef struct run_arguments RunArguments;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunArguments, run_arguments_clear)
