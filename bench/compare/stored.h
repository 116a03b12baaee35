// Judges the samples of two stored results, which were measured at different times.
#pragma once

#include "comparison/comparison.h"

// Sets the change, drift and verdict of each inconclusive row. Drift is read from the whole of both results.
void judge_stored(struct comparison *comparison);
