// A plug-in with a two-word cache in each class, and the one mistake that $FAULT names. For one thread only.
#include <dispatchbench/strategy.h>

#include <stdlib.h>
#include <string.h>

static bool has_fault(const char *name)
{
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

DB_INLINE bool probe(const db_class *cls, db_selector selector, db_imp *imp, size_t *probes)
{
    ++*probes;
    *imp = (db_imp)cls->cache[1];
    return cls->cache[0] == selector;
}

DB_DEFINE_ENTRY_POINTS(probe)

static void fill(db_class *cls, db_selector selector, db_imp imp)
{
    cls->cache[0] = selector;
    cls->cache[1] = (uintptr_t)imp;
}

static void forget(db_class *cls)
{
    if (!(cls->is_metaclass && has_fault("spares-metaclasses")) &&
        !((db_imp)cls->cache[1] == db_forward && has_fault("keeps-misses")))
        cls->cache[0] = 0;
}

static void invalidate(db_runtime *runtime, const struct db_change *change)
{
    static const char *const faults[] = {"ignores-lists", "ignores-replace", "ignores-swizzles",
                                         "ignores-superclass", "ignores-flushes"};
    if (change->kind == DB_LISTS_ATTACHED && has_fault("spares-subclasses"))
        forget(change->cls);
    else if (!has_fault(faults[change->kind]))
        db_visit_affected(runtime, change, forget);
}

static db_method *search_list(db_method_list *list, db_selector selector)
{
    uint32_t count = list->count > 64 && has_fault("stops-at-64") ? 64 : list->count;
    db_method *found = NULL;
    for (uint32_t index = 0; index < count; index++)
        if ((db_selector)list->methods[index].name == selector && (!found || has_fault("takes-last-twin")))
            found = &list->methods[index];
    return found;
}

static db_method *search_class(db_class *cls, db_selector selector)
{
    return db_search_lists(cls, selector, search_list);
}

static uintptr_t send(db_object *receiver, db_selector selector, uintptr_t argument)
{
    if (receiver->isa->cache[0] && has_fault("sends-without-comparing"))
        return ((db_imp)receiver->isa->cache[1])(receiver, selector, argument);
    uintptr_t result = probe_send(receiver, selector, argument);
    return has_fault("drops-results") ? 0 : result;
}

DB_STRATEGY(faulty) = {.name = "faulty",
                       .version = DB_STRATEGY_VERSION,
                       .lookup = probe_lookup,
                       .send = send,
                       .cached = probe_cached,
                       .fill = fill,
                       .invalidate = invalidate,
                       .search_class = search_class};
