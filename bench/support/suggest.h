// Finds the known name that a mistyped one most likely meant.
#pragma once

#include <stddef.h>

struct suggestion {
    const char *typed;
    const char *nearest; // NULL until a candidate has been offered
    size_t distance;
};

// Keeps `candidate` if it is nearer than the best so far, by edit distance with case ignored.
void suggestion_offer(struct suggestion *suggestion, const char *candidate);
