#pragma once

#include "results/result.h"

// Pairs the cases of the audit suite: for each strategy and metric, the app as built against it merged.
// A pair with a failed case is left out.
json_t *list_costs(const struct result *result);
