// Machine code for each of a trace's call sites, made at run time. It needs only the library, so that it can
// be tested cross-built.
#pragma once

#include "workload/site.h"

#include <dispatchbench/sites.h>

// How a site reaches its method.
enum form {
    FORM_CALL,      // a direct call to the entry point
    FORM_STUB,      // the same through an indirect jump, as between two libraries
    FORM_CACHED,    // db_site_lookup
    FORM_VERSIONED, // db_versioned_site_lookup
    FORM_HASHED,    // db_hashed_site_lookup
    FORM_KNOWN      // its selector is the method
};

static inline bool form_has_cache(enum form form)
{
    return form == FORM_CACHED || form == FORM_VERSIONED || form == FORM_HASHED;
}

struct placement {
    uint32_t site;
    uint32_t gap; // unused bytes before it; rounded down to what instructions allow
};

struct site_plan {
    enum form form;
    const struct site *sites;
    uint32_t site_count;
    const struct placement *placements; // each site once, in order of address

    // For FORM_CALL and FORM_STUB: the send entry, or else the lookup, whose answer the site then calls.
    db_imp send;
    db_imp (*lookup)(db_object *receiver, db_selector selector);

    bool counts_misses; // for one thread, and not to be timed
};

struct site_code;

// NULL, with errno set, if there is no room for it within reach of what it calls.
struct site_code *site_code_new(const struct site_plan *plan);
void site_code_free(struct site_code *code);

// Makes a site's cache ready, if it has one. This must come before its first send.
void site_code_bind(struct site_code *code, uint32_t site, db_selector selector);

// Makes the sends, and adds up their results. `calls` has a receiver and a selector for each message.
uintptr_t site_code_run(struct site_code *code, struct site_stream stream, const void *calls);

struct site_code_counts {
    uint64_t code_bytes;  // without the gaps
    uint64_t cache_bytes; // in the sites themselves
    uint64_t misses;      // so far, if they are counted
};
struct site_code_counts site_code_counts(const struct site_code *code);
