// linear: walks the prepended lists and takes the first match. It keeps nothing, so nothing can go stale,
// which makes it the reference for every other strategy's answers.
#include "no_cache.h"

DB_STRATEGY(linear) = {
    .name = "linear",
    .summary = "scans every list from the front, with no cache; the reference for answers",
    DB_ENTRY_POINTS(always_miss),
};
