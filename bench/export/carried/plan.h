// What `dispatchbench export` tells the program about a workload. The file is one struct plan, followed by
// the arrays that it locates. A name is an offset in PLAN_TEXT, and a run is a part of another array.
#pragma once

#include <stdint.h>

enum plan_array {
    PLAN_TEXT,       // char
    PLAN_LIBRARIES,  // struct plan_library, in load order
    PLAN_CLASSES,    // struct plan_holder, superclasses first
    PLAN_CATEGORIES, // struct plan_holder, in attach order
    PLAN_MEMBERS,    // struct plan_member
    PLAN_BODIES,     // for each body, the name of the class or category that holds it
    PLAN_MESSAGES,   // struct plan_message, in order of first use
    PLAN_CALLS,      // struct plan_call
    PLAN_SENDS,      // uint32_t: indexes in PLAN_CALLS
    PLAN_LEGS,       // struct plan_leg
    PLAN_ANSWERS,    // struct plan_answer
    PLAN_ARRAYS
};

#define PLAN_NONE UINT32_MAX

struct plan_run {
    uint32_t first, count;
};

struct plan_library {
    uint32_t file;
    struct plan_run classes, categories, references;
};

enum plan_list {
    PLAN_INSTANCE_METHODS,
    PLAN_CLASS_METHODS,
    PLAN_PROTOCOLS,
    PLAN_PROPERTIES,
    PLAN_CLASS_PROPERTIES,
    PLAN_LISTS
};

struct plan_holder {
    uint32_t name;
    uint32_t parent; // a class's superclass or PLAN_NONE, or a category's class
    struct plan_run lists[PLAN_LISTS];
};

// Body N returns N + 1. That of a real +load or +initialize is PLAN_NONE.
struct plan_member {
    uint32_t name, body;
};

struct plan_message {
    uint32_t receiver, to_class;
    uint32_t selector; // among the references of the main library
    uint32_t description;
};

struct plan_call {
    uint32_t site; // PLAN_NONE if it has no code of its own
    uint32_t message;
};

// Libraries arrive, and sends follow. The answers are those that are new or changed.
struct plan_leg {
    uint32_t library_end, message_end, send_end;
    struct plan_run answers;
};

struct plan_answer {
    uint32_t message, body;
};

struct plan {
    struct {
        uint64_t offset, count;
    } arrays[PLAN_ARRAYS];
    uint64_t sum_of_run, sum_when_warm; // of what the bodies return
    uint64_t main_library;              // links those before it, and holds the call sites; the rest are late
};

static inline const void *plan_array(const struct plan *plan, enum plan_array array)
{
    return (const char *)plan + plan->arrays[array].offset;
}

static inline uint32_t plan_count(const struct plan *plan, enum plan_array array)
{
    return (uint32_t)plan->arrays[array].count;
}

static inline const char *plan_text(const struct plan *plan, uint32_t name)
{
    return (const char *)plan_array(plan, PLAN_TEXT) + name;
}
