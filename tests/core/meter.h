// Records what the world's runtime allocates and does, for tests on exact counts.
#pragma once

#include "core/world.h"

enum {
    METER_LIMIT = 512
};

// Everything since meter_reset(). The arrays keep the first METER_LIMIT entries.
extern struct meter {
    struct db_event_counts counts;
    struct db_event events[METER_LIMIT];
    size_t event_count;
    size_t sizes[METER_LIMIT], allocation_count, largest_size;
    struct db_heap_counts heap_before;
} meter;

// Restarts the world with the meter attached.
void meter_start(db_policy policy);
void meter_reset(void);

// "malloc 3, calloc 1, realloc 1, free 4", leaving out the calls that were not made.
const char *describe_calls(struct db_heap_counts before, struct db_heap_counts after);
const char *metered_calls(void);

// The sizes allocated, in order, separated by spaces.
const char *metered_sizes(void);

// How many events of this kind named the class.
size_t metered_events(enum db_event_kind kind, const db_class *cls);

// Picks by the version that the current strategy models.
#define BY_VERSION(for_680, for_951) (strategy->rules == DB_RULES_680 ? (for_680) : (for_951))
