// A stage is one contender set up with one workload: what the suites need of anything that they time.
//
// Every suite describes its classes as a workload, and a category that attaches later as one more image of
// it. So every contender gets the same names and the same bodies, and their answers can be compared.
#pragma once

#include "contenders/bodies.h"
#include "workload/workload.h"

#include <dispatchbench/dispatchbench.h>

// The arguments of one send. For a real runtime they hold its `id` and its `SEL`.
struct call {
    db_object *receiver;
    db_selector selector;
};

typedef db_imp (*lookup_function)(db_object *receiver, db_selector selector);

// Each kind of contender embeds this at the start of its own structure.
struct stage {
    const struct stage_operations *operations;
    const struct workload *workload;

    // The contender's own entry points, with no wrapper between, once an image is loaded.
    lookup_function lookup;
    db_imp send; // looks up and jumps to the body, like objc_msgSend; NULL if it has no such entry

    db_runtime *runtime; // for a strategy, once an image is loaded; otherwise NULL
};

struct stage_operations {
    // Timed, so it does only the runtime's work: loads `count` images, from `first`, together if it can.
    // The first call also creates the runtime. Each image is loaded once, in order, but may be skipped.
    bool (*load)(struct stage *stage, uint32_t first, uint32_t count);

    // Not timed, so it must not realize, initialize or look up anything. `reference` is an index in
    // `members`, among the selector references of a loaded image. A class has one instance, which is one word
    // in an array, and is itself the receiver when `to_class` is set.
    struct call (*bind)(struct stage *stage, uint32_t class_index, bool to_class, uint32_t reference);

    // A runtime that cannot unload frees what it can. Its next stage needs a fresh process.
    void (*destroy)(struct stage *stage);

    // The rest may be NULL.

    // class_addMethod on the receiver's class, which for a class is its metaclass.
    bool (*add_method)(struct stage *stage, struct call call, db_imp body);

    // class_replaceMethod on the same class. Returns the old body.
    db_imp (*replace_method)(struct stage *stage, struct call call, db_imp body);

    // class_getInstanceMethod on the receiver's class, not timed. The result lasts as long as the stage.
    void *(*find_method)(struct stage *stage, struct call call);
    void (*exchange)(struct stage *stage, void *first_method, void *second_method);

    // What a thread must do to use the runtime beside others. `begin` returns the others' argument.
    void *(*thread_begin)(struct stage *stage);
    void (*thread_checkpoint)(void *thread);
    void (*thread_end)(void *thread);

    // Associated objects, retained and nonatomic: all four or none. Only `create_object` is not timed.
    // Destroy a value after its owners.
    db_object *(*create_object)(struct stage *stage, db_class *cls);
    void (*destroy_object)(struct stage *stage, db_object *object);
    bool (*associate)(struct stage *stage, db_object *owner, const void *key, db_object *value);
    db_object *(*associated)(struct stage *stage, db_object *owner, const void *key);
};

// These build everything that a compiler and linker would, and load nothing. The method at index N of
// `members` gets body N. The workload and the bodies must outlive the stage.

struct strategy_choice {
    const db_strategy *strategy;
    db_policy policy;
    db_observer observer; // for exact counts; NULL when timing
    void *observer_context;
};
struct stage *strategy_stage_new(struct strategy_choice choice, const struct workload *workload,
                                 const struct bodies *bodies);

// Creates a strategy's runtime, and does a shared cache builder's work on the images marked
// `prelinked`, or on all if none is.
bool strategy_stage_prelink(struct stage *stage);

// Any library that speaks version 8 of GCC's module ABI. It is opened here, outside the timing.
struct stage *real_runtime_stage_new(const char *library, const struct workload *workload,
                                     const struct bodies *bodies, GError **error);

// The limits. `floor` and `known-imp` answer as if every image were loaded; `empty-call` looks nothing up.
struct stage *known_imp_stage_new(const struct workload *workload, const struct bodies *bodies);
struct stage *floor_stage_new(const struct workload *workload, const struct bodies *bodies);
struct stage *empty_call_stage_new(const struct workload *workload);
