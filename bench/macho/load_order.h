// The two orders in which Apple's loader and runtime take a set of binaries.
#pragma once

#include "macho/binary.h"

// Sorts an array of struct binary into the order of +load: each library after those it links, then
// executables, then bundles. Where links decide nothing, the order stays. Sets `late` and `attach_rank`.
void sort_into_load_order(GPtrArray *binaries);

// The file name by which a link finds a library inside an app, or NULL for a link to the system.
const char *embedded_library_name(const char *install_name);
