#pragma once

#include "results/result.h"

#define WITHIN_NOISE "within noise"

// Pairs the cases of the audit suite: for each strategy and metric, the app as built against it merged.
// A pair with a failed case is left out.
json_t *list_costs(const struct result *result);

// What the costs come to for a launch, under the worst strategy. NULL if no time was measured.
json_t *conclude_costs(json_t *costs);
