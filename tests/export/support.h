#pragma once

#include "support/program.h"

// Runs make in a folder, silently and with warnings as errors.
struct outcome run_make(const char *folder, const char *const *arguments);
#define MAKE(folder, ...) run_make(folder, (const char *const[]){__VA_ARGS__, NULL})

void assert_succeeded(struct outcome outcome);

// Writes a small workload whose names are as awkward as can be, and returns its path. Its images need each
// other, its categories attach in any order, and its trace has every message that GCC's runtime can answer
// rightly.
const char *write_random_workload(uint32_t seed);

// DISPATCHBENCH_TEST_SEEDS, or else `usual`.
uint32_t seed_count(uint32_t usual);
