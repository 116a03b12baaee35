// The strategy that calibrate-versus.sh slows down: objc4-951, which every so often waits for SLOWDOWN
// percent of the time since it last did. So a loop of lookups is slower by that much on any machine.
#include <dispatchbench/strategy.h>
#include <time.h>

#ifndef SLOWDOWN
#define SLOWDOWN 0
#endif

enum {
    LOOKUPS_BETWEEN_WAITS = 65536,
    LONGEST_STRETCH = 2000000 // nanoseconds; a longer one was not all lookups
};

db_strategy db_plugin_strategy;

// Read at run time, so that the machine code is the same for every value.
__attribute__((section(".data"))) static volatile int64_t slowdown = SLOWDOWN;
static db_imp (*model_lookup)(db_object *receiver, db_selector selector);
static _Atomic unsigned lookups;
static _Atomic int64_t last_wait;

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

__attribute__((noinline)) static db_imp wait_and_look_up(db_object *receiver, db_selector selector)
{
    int64_t start = now(), stretch = start - last_wait;
    int64_t end = start + (stretch < LONGEST_STRETCH ? stretch * slowdown / 100 : 0);
    do
        last_wait = now();
    while (last_wait < end);
    return model_lookup(receiver, selector);
}

static db_imp lookup(db_object *receiver, db_selector selector)
{
    unsigned count = atomic_load_explicit(&lookups, memory_order_relaxed) + 1;
    atomic_store_explicit(&lookups, count, memory_order_relaxed);
    return count % LOOKUPS_BETWEEN_WAITS ? model_lookup(receiver, selector)
                                         : wait_and_look_up(receiver, selector);
}

static uintptr_t send(db_object *receiver, db_selector selector, uintptr_t argument)
{
    return lookup(receiver, selector)(receiver, selector, argument);
}

__attribute__((constructor)) static void wrap_model(void)
{
    db_plugin_strategy = *db_strategy_named("objc4-951");
    model_lookup = db_plugin_strategy.lookup;
    db_plugin_strategy.name = "planted";
    db_plugin_strategy.summary = "objc4-951, with waits";
    db_plugin_strategy.lookup = lookup;
    db_plugin_strategy.send = send;
}
