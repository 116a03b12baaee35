// The suites. To add one, write a file beside this one and list the suite here and in suites.c.
#pragma once

#include "harness/suite.h"

extern const struct suite replay_suite, sites_suite, lookup_suite, cache_suite, attach_suite, launch_suite,
    mutate_suite, threads_suite, audit_suite;

// Those that `run` offers, in the order of a report. Ends with NULL.
extern const struct suite *const suites[];

// Any of them, `audit`'s too. NULL for an unknown name.
const struct suite *suite_named(const char *name);

// Adds a suite's and a metric's words to context.suites, unless it has them.
void context_describe_metric(json_t *context, const struct suite *suite, const struct metric *metric);
