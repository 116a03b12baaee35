// What the files of the `mutate` suite share.
#pragma once

#include "harness/timing.h"
#include "suites/suites.h"

#define MUTATE_POINTS                                                                                        \
    {                                                                                                        \
        "64,1024", "64,1024,4096", "64,256,1024,4096,16384"                                                  \
    }
#define MUTATE_LIMIT 262144

extern const struct axis mutated_classes;
extern const struct metric method_metrics[], association_metrics[];

// Whether a contender plays that point of one of the suite's axes.
bool plays_mutate_point(const struct candidate *candidate, const struct axis *axis);
bool plays_mutated_classes(const struct candidate *candidate);
