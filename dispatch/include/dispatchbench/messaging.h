// Selectors, sends, caches and threads.
#pragma once

#include <dispatchbench/types.h>

// Copies the name if it is new. Returns 0 when out of memory, or for NULL.
db_selector db_selector_register(db_runtime *runtime, const char *name);
const char *db_selector_name(db_runtime *runtime, db_selector selector); // NULL for 0

// A lookup never returns NULL. When no method applies it returns one of these, which all may be called.
uintptr_t db_forward(db_object *self, db_selector selector, uintptr_t argument); // calls the handler, if any
uintptr_t db_nil_method(db_object *self, db_selector selector, uintptr_t argument);       // returns 0
uintptr_t db_no_memory_method(db_object *self, db_selector selector, uintptr_t argument); // returns 0
uintptr_t db_invalid_method(db_object *self, db_selector selector, uintptr_t argument);   // returns 0

// The body that a send would run. Realizes the class, and runs +initialize and resolvers as needed.
// A cache hit takes no lock. Selector 0, or a class that is not loaded, gives db_invalid_method.
db_imp db_lookup(db_object *receiver, db_selector selector);

// The same from a given class, as for a super send or class_getMethodImplementation.
db_imp db_lookup_from(db_class *start, db_selector selector);

// Looks up and calls. `result` may be NULL. A NULL receiver gives 0. A selector that nothing answers goes
// to the forward handler, and without one is DB_UNRECOGNIZED_SELECTOR. Selector 0, or a receiver whose
// image is not loaded, is DB_INVALID_ARGUMENT.
db_status db_send(db_object *receiver, db_selector selector, uintptr_t argument, uintptr_t *result);

// [super ...] inside a method of `current`, which is a metaclass for a class method. The wrong side,
// or a receiver of another runtime, is DB_INVALID_ARGUMENT.
db_status db_send_super(db_object *receiver, db_class *current, db_selector selector, uintptr_t argument,
                        uintptr_t *result);

// The search that a cache miss makes, alone: it realizes the class, but runs no +initialize or resolver and
// fills no cache.
db_imp db_search(db_class *start, db_selector selector);

// What the class's cache holds, or NULL. Adds the number of entries examined to *probes, unless NULL.
db_imp db_cached(db_class *cls, db_selector selector, size_t *probes);

// _objc_flush_caches: the class, its metaclass and their subclasses, or everything if `cls` is NULL.
void db_flush_caches(db_runtime *runtime, db_class *cls);

// Any thread may make any call of the library with no preparation. Registering is for a thread that calls a
// strategy's entry points itself while others use the runtime, since the library cannot see those reads.
// A registered thread should call db_thread_checkpoint now and then, say once a millisecond or before it
// sleeps. Old tables wait for the slowest thread's checkpoint; nothing else does.
typedef struct db_thread db_thread;
db_thread *db_thread_register(db_runtime *runtime); // NULL when out of memory
void db_thread_checkpoint(db_thread *thread);
void db_thread_unregister(db_thread *thread);
