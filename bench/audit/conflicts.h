// Methods that a class gets more than once.
#pragma once

#include "support/files.h"
#include "workload/workload.h"

// Adds "hidden" and "collisions" to the audit, worst first. `family_sizes` counts each class with its
// descendants. With a `baseline`, each finding says whether it is new.
void add_conflicts(json_t *audit, const struct workload *workload, const uint32_t *family_sizes,
                   json_t *baseline);
