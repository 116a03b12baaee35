// The command line of `run`.
#pragma once

#include "runner/run.h"

struct run_arguments {
    struct run_options options;
    const char *const *workloads, *const
                                      *traces; // NULL if not given; otherwise traces[i] is for workloads[i]
    char *out, *baseline;
    json_t *command;  // repeats the run, and holds no private path
    GPtrArray *lists; // owns the lists above
};

// Clear the arguments even after a failure.
bool run_arguments_parse(struct run_arguments *arguments, int argc, char **argv, GError **error);
void run_arguments_clear(struct run_arguments *arguments);

// Every word that may name a file to read. The list ends with NULL, and borrows its strings.
const char **run_arguments_inputs(const struct run_arguments *arguments);

typedef struct run_arguments RunArguments;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunArguments, run_arguments_clear)
