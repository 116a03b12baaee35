// Scenarios made from a workload's trace. Their answers come from the resolver, which shares no code with the
// library or any other contender.
#pragma once

#include "harness/job.h"
#include "harness/scenario.h"
#include "workload/resolver.h"

// Asks each distinct message of the trace, with every image loaded at launch.
struct scenario *trace_scenario_new(const struct job *job);

// For a scenario that adds to the workload: a copy of its graph, with the same names, the late images last
// and each distinct message asked. Finish it with trace_finish().
struct scenario *trace_draft_new(const struct job *job);
void trace_finish(struct scenario *scenario);

// The answer once the first `images` images are loaded. For fewer than all, the resolver must be that of a
// draft whose images have been placed, as trace_finish() does.
void trace_place_images(struct scenario *scenario);
uint32_t trace_answer(const struct resolver *resolver, const struct question *question, uint32_t images);

// Sets the order: `windows` runs of `length` sends, evenly spaced over the first `reach` sends. The trace
// starts again when it ends.
void trace_sample(struct scenario *scenario, const struct workload *workload, size_t reach, size_t windows,
                  size_t length);

// The same, and sets the sites.
void trace_sample_with_sites(struct scenario *scenario, const struct workload *workload, size_t reach,
                             size_t windows, size_t length);

// Sets the order to a sample of the whole trace: a million sends, or fewer in a quick run or with no cache.
void trace_sample_whole(struct scenario *scenario, const struct job *job);

// What the loops should give in all, if each leg's images load before its sends.
uintptr_t trace_sum_of_legs(const struct scenario *scenario, enum sum_kind kind);
