// Small made-up workloads and steps, dense with the cases that strategies get wrong.
#pragma once

#include "workload/workload.h"

// One image of classes and categories, then late ones. Methods are drawn from `selector_count` names, and a
// list may repeat one.
struct workload *random_workload(GRand *random, uint32_t selector_count);

// Ends with NULL. Most steps are sends, repeated around the changes so that caches are warm. Some changes
// will be refused, such as an exchange of methods that do not exist.
char **random_steps(GRand *random, const struct workload *workload, size_t count);
