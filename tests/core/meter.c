#include "core/meter.h"

struct meter meter;

static bool record_allocation(void *context __attribute__((unused)), size_t bytes)
{
    if (meter.allocation_count < METER_LIMIT)
        meter.sizes[meter.allocation_count++] = bytes;
    if (bytes > meter.largest_size)
        meter.largest_size = bytes;
    return true;
}

static void record_event(void *context __attribute__((unused)), const struct db_event *event)
{
    db_count_events(&meter.counts, event);
    if (meter.event_count < METER_LIMIT)
        meter.events[meter.event_count++] = *event;
}

void meter_start(db_policy policy)
{
    world_restart((struct db_runtime_options){.policy = policy, .gate = {record_allocation, NULL}});
    db_runtime_observe(runtime, record_event, NULL);
    meter_reset();
}

void meter_reset(void)
{
    meter = (struct meter){.heap_before = db_runtime_usage(runtime).heap};
    take_calls();
}

const char *describe_calls(struct db_heap_counts before, struct db_heap_counts after)
{
    const char *names[] = {"malloc", "calloc", "realloc", "free"}, *result = "";
    const uint64_t calls[] = {after.mallocs - before.mallocs, after.callocs - before.callocs,
                              after.reallocs - before.reallocs, after.frees - before.frees};
    for (size_t index = 0; index < COUNT_OF(calls); index++)
        if (calls[index])
            result = text("%s%s%s %zu", result, *result ? ", " : "", names[index], (size_t)calls[index]);
    return result;
}

const char *metered_calls(void)
{
    return describe_calls(meter.heap_before, db_runtime_usage(runtime).heap);
}

const char *metered_sizes(void)
{
    const char *result = "";
    for (size_t index = 0; index < meter.allocation_count; index++)
        result = text("%s%s%zu", result, index ? " " : "", meter.sizes[index]);
    return result;
}

size_t metered_events(enum db_event_kind kind, const db_class *cls)
{
    assert_true(meter.event_count < METER_LIMIT);
    size_t count = 0;
    for (size_t index = 0; index < meter.event_count; index++)
        count += meter.events[index].kind == kind && meter.events[index].cls == cls;
    return count;
}
