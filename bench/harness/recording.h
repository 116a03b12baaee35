// The recording as it happened: every send in order, and each late image at its place.
#pragma once

#include "harness/timing.h"
#include "harness/trace.h"

// The order is the whole trace, with its sites, and there is a leg for each place at which late images
// arrive. An image that a send needs arrives no later than that send. For a contender that cannot override,
// the late methods that would hide another get new names.
struct scenario *recording_scenario_new(const struct job *job);

// Times that from a fresh process.
void recording_time(struct job *job);

// The same, with every send made by `sender`.
void recording_time_through(struct job *job, struct custom_sender *sender);
