// What play.c needs of a contender. It is linked with native.c for the machine's runtime, or with models.c.
#pragma once

#include "plan.h"

#include <stddef.h>

typedef uintptr_t (*method_body)(void *receiver, const void *selector);
typedef method_body (*lookup_function)(void *receiver, const void *selector);

struct call {
    void *receiver;
    uint32_t site, selector;
};

// The main library has these two. The first gives the selectors that are sent, once that library is loaded.
typedef const void **selectors_function(void);
// Makes `count` sends, and returns the sum of their results.
typedef uintptr_t sites_function(const struct call *calls, const uint32_t *order, size_t count);

struct contender {
    lookup_function lookup;
    const void **selectors;
    sites_function *sites;
};

// For the machine's runtime, the name is the folder that holds the libraries. Otherwise it is a strategy's.
void contender_open(const struct plan *opened, const char *name);

// Loads a late library, or the main one with all that it links, which also fills in `contender`. Returns the
// nanoseconds that the runtime took.
double contender_load(struct contender *contender, uint32_t library);

// Leaves the class as it is: not realized, and not initialized.
void *contender_class(uint32_t index);

// Maps in the pages of every image that has arrived since the last call, so that nobody's time has those
// faults.
void touch_new_images(void);
void touch(const void *bytes, size_t size);
