// A runtime is an object: one process can hold many, each with its own strategy.
#pragma once

#include <dispatchbench/heap.h>
#include <dispatchbench/image.h>

struct db_runtime_options {
    const db_strategy *strategy; // NULL for `tuned`, but see db_strategy_named
    db_policy policy;
    db_imp forward_handler; // gets the sends that nothing answers
    struct db_allocation_gate gate;
    void *user_data;
    uint64_t hash_seed; // changes which selectors collide in a strategy that hashes names, and no answer
};

// `options` may be NULL.
db_status db_runtime_create(const struct db_runtime_options *options, db_runtime **runtime);

// Release its objects and unregister its threads first, and destroy its images afterwards.
// Returns the number of bytes that were allocated through it and never freed.
uint64_t db_runtime_destroy(db_runtime *runtime);

// Maps the images together, dependencies first, then runs their +load methods image by image. The first
// call is the launch; later ones load late images, and may come from +load or from any thread.
// An image belongs to one runtime, for good. A duplicate class, a superclass that is not loaded or a cycle
// refuses the whole call; an image that was only ever refused may be offered again, or destroyed at once.
// After DB_NO_MEMORY, the same call carries on from where it stopped. An image already loaded is skipped.
db_status db_runtime_load(db_runtime *runtime, db_image *const *images, size_t count);

// The same, but the images' categories attach in the order of `categories`, so that the last one wins, while
// +load still runs image by image. Unless `categories` holds each category of these images exactly once, the
// call is refused with DB_INVALID_ARGUMENT.
db_status db_runtime_load_in_order(db_runtime *runtime, db_image *const *images, size_t count,
                                   db_category *const *categories, size_t category_count);

// Does beforehand what the builder of Apple's shared cache would: registers the images' selector references
// and lets the strategy prepare their lists. They are still to be loaded.
db_status db_runtime_prelink(db_runtime *runtime, db_image *const *images, size_t count);

// Neither realizes nor initializes. NULL if no loaded image defines it.
db_class *db_class_named(db_runtime *runtime, const char *name);

// Readies a class and its metaclass for lookup, attaching the categories that wait for them. Every call that
// needs this does it.
db_status db_class_realize(db_class *cls);

void *db_runtime_user_data(const db_runtime *runtime);

struct db_usage {
    struct db_heap_counts heap;
    uint64_t rewritten_bytes; // of images' method lists written in place
    uint64_t garbage_bytes;   // of retired tables not yet freed; part of the heap's live bytes
};
struct db_usage db_runtime_usage(db_runtime *runtime);
