// A case that the planner could make. To fit its time, a run that the user has not shaped leaves out those
// that would teach least; these are the tests that the suites share for that.
#pragma once

#include "contenders/contender.h"
#include "harness/axis.h"

struct candidate {
    enum run_mode mode;
    const struct contender *contender;
    const json_t *params;
    const json_t *sweeps; // by axis, the points that the user gave
    bool contenders_named, allocators_named, metrics_named;
    bool is_main_allocator, is_main_workload; // the first; every workload that the user named is a main one
};

// objc4-951, which stands for the other models where one is enough.
bool is_main_model(const struct contender *contender);

// The contenders that a thin sweep keeps: `tuned`, its rivals, plug-ins and whatever the user named. A quick
// run keeps only the main one of the models.
bool is_featured(const struct candidate *candidate);

// False for the others in a quick run, which gives them only the main case of each kind.
bool plays_variants(const struct candidate *candidate);

// Under the first allocator, anyone. Under the others, `tuned`, objc4-951, plug-ins and whatever was named.
bool plays_allocator(const struct candidate *candidate);

// A contender with no cache plays a metric of caches only if it was named.
bool plays_caches(const struct candidate *candidate);

// Both are also true of any point that the user gave.
bool is_at_centre(const struct candidate *candidate, const struct axis *axis);
bool is_within(const struct candidate *candidate, const struct axis *axis, size_t most);
