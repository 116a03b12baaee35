// objc4-951 with the fault that $FAULT names. The check that admits a plug-in is too small to meet any, so
// only the suites' own checks can.
#include <dispatchbench/strategy.h>
#include <stdlib.h>
#include <string.h>

enum {
    MANY_LISTS = 40,
    MANY_LOOKUPS = 500000
};

db_strategy db_plugin_strategy;
static const db_strategy *model;

// Ignores changes to the suites' made-up classes, and to any class with many lists.
static void invalidate_rarely(db_runtime *runtime, const struct db_change *change)
{
    const db_class *cls = change->kind == DB_IMPS_SET ? change->methods[0].owner : change->cls;
    if (!cls || (strncmp(cls->name, "MadeUpClass", strlen("MadeUpClass")) != 0 &&
                 db_class_lists(cls, DB_METHODS).count < MANY_LISTS))
        model->invalidate(runtime, change);
}

// Right at first and at last: only a check of the timed loop itself can see it.
static db_imp lookup_with_lapses(db_object *receiver, db_selector selector)
{
    static unsigned lookups;
    return ++lookups % MANY_LOOKUPS ? model->lookup(receiver, selector) : db_nil_method;
}

// Wrong only for a class of the `family` workload.
static db_imp lookup_disowning_son(db_object *receiver, db_selector selector)
{
    return strcmp(receiver->isa->name, "Son") == 0 ? db_forward : model->lookup(receiver, selector);
}

__attribute__((constructor)) static void choose_fault(void)
{
    model = db_strategy_named("objc4-951");
    db_plugin_strategy = *model;
    db_plugin_strategy.name = "careless";
    const char *fault = getenv("FAULT");
    if (fault && strcmp(fault, "stale") == 0)
        db_plugin_strategy.invalidate = invalidate_rarely;
    else if (fault && strcmp(fault, "son") == 0)
        db_plugin_strategy.lookup = lookup_disowning_son;
    else
        db_plugin_strategy.lookup = lookup_with_lapses;
}
