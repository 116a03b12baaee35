// The range and ticks of one axis of a plot.
#pragma once

#include "results/format.h"
#include "results/statistics.h"

enum {
    MOST_TICKS = 12
};

struct scale {
    const char *unit;
    double least, most; // of the positive values offered
    bool has_zero;

    // Set by scale_finish.
    double low, high;
    double zero; // where a value of 0 is drawn, since logarithms have no place for it
    double ticks[MOST_TICKS + 1];
    int tick_count;
};

// Makes room for a value, and for its interval unless that is far wider than the picture needs.
void scale_offer(struct scale *scale, struct estimate estimate);

// Chooses a logarithmic range with at most `most_ticks` round ticks.
void scale_finish(struct scale *scale, int most_ticks);

// Where to draw a value: itself, kept inside the range.
double scale_place(const struct scale *scale, double value);

// How far along the axis that is, from 0 to 1.
double scale_fraction(const struct scale *scale, double value);

struct formatted scale_tick_text(const struct scale *scale, double tick);
