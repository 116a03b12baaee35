// Right on one thread and wrong on several: each class has one entry, whose key changes before its IMP.
#include <dispatchbench/strategy.h>

DB_INLINE bool probe(const db_class *cls, db_selector selector, db_imp *imp, size_t *probes)
{
    ++*probes;
    if (cls->cache[0] != selector)
        return false;
    *imp = (db_imp)cls->cache[1];
    return true;
}

DB_DEFINE_ENTRY_POINTS(probe)

static void fill(db_class *cls, db_selector selector, db_imp imp)
{
    if (!cls->cache[1])
        cls->cache[1] = (uintptr_t)imp; // so that a torn entry is a wrong method, and never a crash
    cls->cache[0] = selector;
    for (volatile int pause = 0; pause < 1000; pause++)
        continue;
    cls->cache[1] = (uintptr_t)imp;
}

static void forget(db_class *cls)
{
    cls->cache[0] = 0;
}

static void invalidate(db_runtime *runtime, const struct db_change *change)
{
    db_visit_affected(runtime, change, forget);
}

DB_STRATEGY(tearing) = {.name = "tearing", DB_ENTRY_POINTS(probe), .fill = fill, .invalidate = invalidate};
