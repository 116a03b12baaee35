// The strategy that calibrate-compare.sh slows down: objc4-951, which looks the selector up a second time in
// REPEAT_PERCENT of its sends. The machine code is the same whatever that environment variable says.
#include <dispatchbench/strategy.h>
#include <stdlib.h>

db_strategy db_plugin_strategy;

static const db_strategy *model;
static unsigned repeat_percent, debt;

static db_imp lookup(db_object *receiver, db_selector selector)
{
    debt += repeat_percent;
    if (debt >= 100) {
        debt -= 100;
        model->lookup(receiver, selector);
    }
    return model->lookup(receiver, selector);
}

static uintptr_t send(db_object *receiver, db_selector selector, uintptr_t argument)
{
    return lookup(receiver, selector)(receiver, selector, argument);
}

__attribute__((constructor)) static void wrap_model(void)
{
    const char *percent = getenv("REPEAT_PERCENT");
    repeat_percent = percent ? (unsigned)strtoul(percent, NULL, 10) : 0;
    model = db_strategy_named("objc4-951");
    db_plugin_strategy = *model;
    db_plugin_strategy.name = "planted";
    db_plugin_strategy.summary = "objc4-951, with some lookups repeated";
    db_plugin_strategy.lookup = lookup;
    db_plugin_strategy.send = send;
}
