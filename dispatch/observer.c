#include "internal.h"

void db_runtime_observe(db_runtime *runtime, db_observer observer, void *context)
{
    if (!runtime)
        return;
    runtime->head.observer = observer;
    runtime->head.observer_context = context;
}

void db_notify(db_runtime *runtime, const struct db_event *event)
{
    runtime->head.observer(runtime->head.observer_context, event);
}

void db_count_events(void *counts, const struct db_event *event)
{
    struct db_event_counts *totals = counts;
    totals->events[event->kind]++;
    if (event->kind == DB_EVENT_LISTS_ATTACHED)
        totals->bytes_moved += event->amount;
}
