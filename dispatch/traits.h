// What a strategy's `rules` decide: each way in which the versions of objc4, and this project's default,
// differ outside the strategy. traits.c says which has which.
#pragma once

#include <dispatchbench/strategy.h>

// The hash and slot size of the table of selectors' names.
enum db_name_table {
    DB_PLAIN_NAME_TABLE,
    DB_NX_MAP_TABLE, // keeps a value beside each key
    DB_DENSE_SET
};

struct db_traits {
    // Lookup
    bool searches_in_parallel : 1;       // misses share a read lock, and take another lock to fill
    bool probes_again_when_locked : 1;   // a miss asks its own cache once more before it searches
    bool leaves_first_send_uncached : 1; // the one that finds its class uninitialized
    bool get_method_always_misses : 1;   // class_getInstanceMethod does not try the cache first

    // Loading
    bool has_small_lists : 1; // see small_lists.h; the strategy chooses this, and not its rules
    bool has_class_properties : 1;
    bool gives_protocols_to_metaclass : 1;
    bool extends_metaclass_for_protocols : 1; // a category's protocols take it there, though none is added
    bool realizes_before_late_categories : 1; // so a late class with +load gets them one at a time
    bool adds_methods_prepared : 1;           // an added method's list is not shown to the strategy

    // Associated objects
    bool keeps_empty_association_tables : 1;
    bool releases_associations_by_key : 1;

    // Memory
    bool pools_small_blocks : 1; // instead of calling the allocator for each
    bool batches_garbage : 1;    // even with no other thread to wait for
    bool state_holds_lists : 1;  // class_rw_t has the list arrays, so there is no class_rw_ext_t
    enum db_name_table name_table : 2;
    unsigned state_bytes : 7, extension_bytes : 7; // of class_rw_t, and of class_rw_ext_t if there is one
};

// The rules must be valid.
struct db_traits db_traits_of(const db_strategy *strategy);
