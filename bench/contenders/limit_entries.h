// The entry points of `floor` and `empty-call`. Like every other contender's, they are in a shared library,
// start on a 64-byte boundary and are reached through a pointer.
#pragma once

#include <dispatchbench/types.h>

struct floor_class {
    db_imp *vtable;
};

struct floor_object {
    struct floor_class *isa;
};

// The selector is a slot of the receiver's vtable.
db_imp floor_lookup(db_object *receiver, db_selector selector);
uintptr_t floor_send(db_object *receiver, db_selector selector, uintptr_t argument);

// The lookup returns the send, which is an empty function.
db_imp empty_call_lookup(db_object *receiver, db_selector selector);
uintptr_t empty_call_send(db_object *receiver, db_selector selector, uintptr_t argument);
