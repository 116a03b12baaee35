// A view of everything off the hit path, for explaining and for exact counts. A timed runtime has no
// observer, and so counts nothing but its allocations.
#pragma once

#include <dispatchbench/types.h>

enum db_event_kind {
    DB_EVENT_MISS,           // cls, selector: a lookup entered the slow path
    DB_EVENT_CACHE_PROBED,   // cls, selector, imp or NULL: a superclass's cache was asked on the way up
    DB_EVENT_LIST_SEARCHED,  // cls, subject (the list), selector
    DB_EVENT_INDEX_SEARCHED, // cls, selector: one search stood for all of the class's lists
    DB_EVENT_CACHE_FILLED,   // cls, selector, imp
    DB_EVENT_CLASS_VISITED,  // cls: an invalidation looked at it
    DB_EVENT_CACHE_FLUSHED,  // cls, or NULL for a cache that all classes share: it had entries and lost all
    DB_EVENT_ENTRY_CHANGED,  // cls, selector: one cached answer was dropped or corrected
    DB_EVENT_CLASS_REALIZED, // cls
    DB_EVENT_IMAGE_MAPPED,   // subject (the image)
    DB_EVENT_CATEGORY_ATTACHED, // cls, subject (the category)
    DB_EVENT_LISTS_ATTACHED,    // cls, amount (bytes of old list pointers moved): one attachLists of methods
    DB_EVENT_LOAD,              // cls, subject (the category or NULL), imp: +load is about to run
    DB_EVENT_INITIALIZE,        // cls, imp: +initialize is about to run
    DB_EVENT_RESOLVER,          // cls (the receiver), selector (the resolver's), imp: about to run
    DB_EVENT_KINDS
};

struct db_event {
    enum db_event_kind kind;
    db_class *cls;
    const void *subject;
    db_selector selector;
    db_imp imp;
    size_t amount;
};

// It may be called with the runtime locked, so it must not call the library.
typedef void (*db_observer)(void *context, const struct db_event *event);

// Set it, or clear it with NULL, while no other thread uses the runtime.
void db_runtime_observe(db_runtime *runtime, db_observer observer, void *context);

// An observer that counts; its context is a zeroed struct db_event_counts.
struct db_event_counts {
    uint64_t events[DB_EVENT_KINDS];
    uint64_t bytes_moved;
};
void db_count_events(void *counts, const struct db_event *event);
