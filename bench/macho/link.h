// Joins binaries into one workload, as the loader and the runtime would.
#pragma once

#include "workload/workload.h"

// `binaries` holds struct binary, as sort_into_load_order() left them. The workload has the images of `base`,
// which may be NULL, then one image of placeholders for the classes that nothing defines, then the binaries.
// A class whose name is taken becomes NAME@IMAGE, and that name is added to `renamed`.
struct workload *link_binaries(const char *name, const GPtrArray *binaries, const struct workload *base,
                               GPtrArray *renamed, GError **error);
