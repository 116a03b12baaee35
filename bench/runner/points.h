// The points at which a metric is measured: its axes' own, or those of --sweep.
#pragma once

#include "harness/suite.h"

// `sweeps` has, by axis, the text that the user gave. Returns an array of `params` objects.
//
// A full run crosses the axes. Otherwise one axis varies at a time and the rest stay at their centres, except
// that crossed axes always vary, and swept ones vary together. A swept axis's centre is the nearest of the
// user's points. Each axis's centre is added to `centres`.
json_t *metric_points(const struct metric *metric, enum run_mode mode, const json_t *sweeps, json_t *centres,
                      GError **error);
