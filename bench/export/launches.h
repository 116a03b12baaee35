// The programs that `make launch` times beside the app, and the words for its result.
#pragma once

#include "export/sources.h"
#include "harness/suite.h"

extern const struct suite export_suite;

// Adds a program for each number of made-up categories.
void sources_add_sweep(struct sources *sources, uint64_t seed);
