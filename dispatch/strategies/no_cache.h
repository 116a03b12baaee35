// The entry points of a strategy that searches at every send.
#pragma once

#include <dispatchbench/strategy.h>

DB_INLINE bool always_miss(const db_class *cls, db_selector selector, db_imp *imp, size_t *probes)
{
    (void)cls, (void)selector, (void)imp, (void)probes;
    return false;
}

DB_DEFINE_ENTRY_POINTS(always_miss)
