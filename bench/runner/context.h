// What a result says of the run that made it. Results get published, so it names no user, host or home
// folder.
#pragma once

#include "runner/run.h"

// The machine, the build and the options.
void context_describe_run(json_t *context, const struct run_options *options);

void context_add_library(json_t *context, const char *name, const char *version);
void context_add_hash(json_t *context, const char *name, const char *hash); // NULL adds nothing
void context_add_contender(json_t *context, const struct contender *contender);
void context_add_workload(json_t *context, const struct run_workload *added);
void context_set_rounds(json_t *context, unsigned rounds, bool interrupted);
