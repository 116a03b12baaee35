#include "limit_entries.h"

#define ENTRY_POINT __attribute__((aligned(64)))
#define UNUSED __attribute__((unused))

static inline db_imp slot(const db_object *receiver, db_selector selector)
{
    return ((const struct floor_object *)receiver)->isa->vtable[selector];
}

ENTRY_POINT db_imp floor_lookup(db_object *receiver, db_selector selector)
{
    return slot(receiver, selector);
}

ENTRY_POINT uintptr_t floor_send(db_object *receiver, db_selector selector, uintptr_t argument)
{
    return slot(receiver, selector)(receiver, selector, argument);
}

ENTRY_POINT db_imp empty_call_lookup(db_object *receiver UNUSED, db_selector selector UNUSED)
{
    return empty_call_send;
}

ENTRY_POINT uintptr_t empty_call_send(db_object *receiver UNUSED, db_selector selector UNUSED,
                                      uintptr_t argument UNUSED)
{
    return 0;
}
