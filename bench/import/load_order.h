// The order in which Apple's loader would initialize a set of binaries.
#pragma once

#include <glib.h>

// Sorts an array of struct binary: each library after those it links, then executables, then bundles.
// Where links decide nothing, the order stays.
void sort_into_load_order(GPtrArray *binaries);
