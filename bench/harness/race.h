// Sends from several threads, with or without another that loads an image every millisecond.
#pragma once

#include "harness/timing.h"

#define SENDS_PER_CHECKPOINT 4096

struct race_settings {
    size_t threads, milliseconds;
    bool
        attaching; // the scenario then has a later image for each millisecond, which changes no send's result
    bool slowest;  // the sample is the longest single send, not the mean
    trial_step *prepare;
};

// The order's length must be a multiple of SENDS_PER_CHECKPOINT. Every send's result is checked.
void race_time(struct job *job, const struct scenario *scenario, struct race_settings settings);
