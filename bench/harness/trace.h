// Scenarios made from a workload's trace, with `linear` as the source of their answers.
#pragma once

#include "harness/trial.h"

// Asks each distinct message of the trace. With `categories`, that many 4-method categories for the main root
// class follow, an image each; the first, and one in ten after it, overrides a selector in use.
struct scenario *trace_scenario_new(const struct job *job, size_t categories);

// Sets the order: `windows` runs of `length` sends, evenly spaced over the first `reach` sends. The trace
// starts again when it ends.
void trace_sample(struct scenario *scenario, const struct workload *workload, size_t reach, size_t windows,
                  size_t length);

// Sets the order to a sample of the whole trace: a million sends, or fewer for a strategy with no cache.
void trace_sample_whole(struct scenario *scenario, const struct job *job);

// Fills in the answers of both phases, in another process. Returns the sum that loop_lookups() should give if
// each category is loaded before its equal share of the order.
uintptr_t trace_ask_linear(struct scenario *scenario);
