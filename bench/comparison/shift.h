// From samples to a verdict. All the work is on logarithms, with a fifth trimmed from each end.
#pragma once

#include "comparison/comparison.h"

// The logarithm of new / old in each round that both cases have. Returns their number.
size_t log_ratios(const struct row *row, double **ratios);

// How sure a verdict must be.
struct rule {
    double threshold;
    size_t cases;   // that are judged together
    unsigned looks; // how often each may be judged, as its rounds come in
};

// A row's change as a logarithm, with any drift taken out, and how far that drift may be off.
struct shift {
    struct trimmed_mean centre;
    double below, above;
};

// Sets the row's change and verdict, given its values and drift. The interval holds with 95% confidence at
// all looks together. `slower` and `faster` also need a shift that stands out among all the cases.
void row_judge(struct row *row, struct shift shift, struct rule rule);
