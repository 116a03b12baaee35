// What the suites share when they list their cases.
#pragma once

#include "harness/suite.h"

#include <string.h>

// The points of one axis, ended by 0.
struct axis {
    size_t points[16];
};

// Powers of four from `first`, or of sixteen in a quick run, ending with `last`.
struct axis axis_of(const struct plan *plan, size_t first, size_t last);

// The contenders that a thin sweep keeps: `tuned`, its rivals, plug-ins and whatever the user named.
bool entrant_is_featured(const struct plan *plan, const struct entrant *entrant);

// False for the others in a quick run, which gives them only the main case of each kind.
bool entrant_plays_variants(const struct plan *plan, const struct entrant *entrant);

// Whether to try the entrant under every allocator.
bool entrant_sweeps_allocators(const struct plan *plan, const struct entrant *entrant);

// Whether it is a strategy, or a real runtime that exports the function.
bool entrant_has(const struct entrant *entrant, const char *function);

// GCC's runtime, under any name.
bool entrant_is_gcc(const struct entrant *entrant);

static inline bool trial_is(const struct trial *trial, const char *metric)
{
    return strcmp(trial->metric, metric) == 0;
}

// json_pack's "I".
#define NUMBER(value) ((json_int_t)(value))
