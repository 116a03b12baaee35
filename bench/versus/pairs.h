// Matches the cases of two sides, and measures them in pairs until each has a verdict.
#pragma once

#include "comparison/comparison.h"
#include "versus/side.h"

// Adds a row for each case that is compared, and notes what cannot be.
void pairs_match(struct comparison *comparison, const struct side *old, const struct side *new);

struct budget {
    unsigned rounds;
    unsigned seconds; // 0 for the default, which grows with the cases and waits for the first look
};

// An interruption ends it early without an error.
bool pairs_measure(struct comparison *comparison, struct side *old, struct side *new, uint64_t seed,
                   struct budget budget, GError **error);
