// Finds the classes and selectors that miss most often in a region.
#pragma once

#include "harness/trial.h"

struct miss_tally {
    struct trial *trial;
    GHashTable *classes, *selectors;
};

// Takes over from the observer of a counting trial, whose runtime must exist, and goes on filling its events.
void miss_tally_start(struct miss_tally *tally, struct trial *trial);

// Fills in the trial's reading, and gives the events back to the plain observer.
void miss_tally_finish(struct miss_tally *tally);
