#pragma once

#include "runner/run.h"

// Every job once, in the order for this round: the groups shuffled, and the jobs shuffled within each. A
// machine's speed drifts, so jobs that are compared stay next to each other.
GPtrArray *round_order(const struct run *run, unsigned round);

// Fails a case as a worker's reply says, without the user's private paths.
void fail_as_replied(struct result_case *entry, const json_t *reply);
