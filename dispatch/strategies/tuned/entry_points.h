// tuned's hit paths. On x86-64 a hit stays within one 64-byte line of code; crossing it costs a cycle.
#pragma once

#include "cache.h"

static db_imp cached(const db_class *cls, db_selector selector, size_t *probes)
{
    uintptr_t found = read_slots(cache_of(cls), selector);
    *probes += 2;
    return found < IMP_LIMIT ? (db_imp)found : NULL;
}

// Starts fetching what the search and the fill will read, while the runtime takes its lock. The first segment
// of selectors never changes once there is a selector to send, and a wrong guess does no harm.
DB_INLINE void prefetch_for_miss(const db_class *cls, db_selector selector)
{
    const struct segment *first = selectors_of(cls->runtime)->segments;
    __builtin_prefetch((void *)((uintptr_t)first->names + number_of(selector) * sizeof *first->names));
    __builtin_prefetch((void *)((uintptr_t)first->marks + number_of(selector)), 1);
}

__attribute__((noinline)) static db_imp lookup_further(db_object *receiver, db_selector selector)
{
    if (!receiver)
        return db_nil_method;
    struct cuckoo cache = cache_of(receiver->isa);
    uintptr_t found = is_large(cache) ? read_slots(cache, selector) : IMP_LIMIT;
    if (found < IMP_LIMIT)
        return (db_imp)found;
    prefetch_for_miss(receiver->isa, selector);
    return db_lookup_miss(receiver, selector);
}

__attribute__((noinline)) static uintptr_t send_further(db_object *receiver, db_selector selector,
                                                        uintptr_t argument)
{
    return lookup_further(receiver, selector)(receiver, selector, argument);
}

__attribute__((aligned(64))) static db_imp lookup(db_object *receiver, db_selector selector)
{
    db_imp imp;
    size_t probes = 0;
    if (DB_LIKELY(receiver) && DB_LIKELY(probe_quickly(receiver->isa, selector, &imp, &probes)))
        return imp;
    return lookup_further(receiver, selector);
}

// A send is mostly the wait for a mispredicted jump's target. Most entries are in their first slot, so here
// trying the slots in turn is worth a branch: the target arrives sooner.
__attribute__((aligned(64))) static uintptr_t send(db_object *receiver, db_selector selector,
                                                   uintptr_t argument)
{
    if (DB_UNLIKELY(!receiver))
        return 0;
    struct cuckoo cache = shown_cache(receiver->isa);
    uintptr_t found = entry_at(cache, first_slot(cache, selector)) ^ selector;
    if (DB_LIKELY(found < imp_limit))
        return ((db_imp)found)(receiver, selector, argument);
    found = entry_at(cache, second_slot(cache, selector)) ^ selector;
    return (found < imp_limit ? (db_imp)found : send_further)(receiver, selector, argument);
}
