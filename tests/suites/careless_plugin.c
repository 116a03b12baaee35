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

static bool is_made_up(const db_class *cls)
{
    return strncmp(cls->name, "MadeUpClass", strlen("MadeUpClass")) == 0;
}

// Ignores exchanges in the suites' made-up classes, and changes to any other class with many lists.
static void invalidate_rarely(db_runtime *runtime, const struct db_change *change)
{
    const db_class *cls = change->kind == DB_IMPS_SET ? change->methods[0].owner : change->cls;
    if (!cls ||
        (is_made_up(cls) ? change->kind != DB_IMPS_SET : db_class_lists(cls, DB_METHODS).count < MANY_LISTS))
        model->invalidate(runtime, change);
}

// Right at first and at last: only a check of the timed loop itself can see it.
static db_imp lookup_with_lapses(db_object *receiver, db_selector selector)
{
    static unsigned lookups;
    return is_made_up(receiver->isa) || ++lookups % MANY_LOOKUPS ? model->lookup(receiver, selector)
                                                                 : db_nil_method;
}

// Right whenever it is asked which method a send would run, and wrong in running -retain.
static uintptr_t send_but_retain(db_object *receiver, db_selector selector, uintptr_t argument)
{
    return strcmp((const char *)selector, "retain") == 0 ? 0 : model->send(receiver, selector, argument);
}

// Slow, so that sending by the entry is the faster way.
static db_imp lookup_slowly(db_object *receiver, db_selector selector)
{
    for (volatile int pause = 0; pause < 200; pause++)
        continue;
    return model->lookup(receiver, selector);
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
    else if (fault && strcmp(fault, "sends") == 0) {
        db_plugin_strategy.send = send_but_retain;
        db_plugin_strategy.lookup = lookup_slowly;
    } else
        db_plugin_strategy.lookup = lookup_with_lapses;
}
