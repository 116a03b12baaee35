// Introspection and mutation. For class methods, pass the metaclass: `cls->isa`.
// All of these realize the class, and none runs +initialize unless it sends a resolver.
#pragma once

#include <dispatchbench/types.h>

// One entry of one class's lists. It stays valid as long as the runtime.
typedef struct db_method_handle {
    db_class *owner;
    db_method_list *list;
    db_method *method; // NULL if there is no such method
} db_method_handle;

// class_getInstanceMethod: the entry that a send would reach, which may be a superclass's. Runs resolvers.
db_status db_class_get_method(db_class *cls, db_selector selector, db_method_handle *handle);

// The entry's body, read safely while another thread may swizzle it. NULL for no method. Under small lists
// a swizzle shows only here, and `method->imp` keeps the original.
db_imp db_method_imp(db_method_handle handle);

// List a class's own members in search order, so categories' come first, and hidden ones are included.
// They store at most `capacity` items and set *count to how many there are.
db_status db_class_list_methods(db_class *cls, db_method_handle *handles, size_t capacity, size_t *count);
db_status db_class_list_properties(db_class *cls, const char **names, size_t capacity, size_t *count);
db_status db_class_list_protocols(db_class *cls, const char **names, size_t capacity, size_t *count);

// class_addMethod: DB_METHOD_EXISTS if the class or one of its categories has it. `types` may be NULL.
db_status db_class_add_method(db_class *cls, db_selector selector, db_imp imp, const char *types);

// class_replaceMethod: changes the class's frontmost entry, or adds one and gives NULL as the old body.
// `old_imp` may be NULL.
db_status db_class_replace_method(db_class *cls, db_selector selector, db_imp imp, const char *types,
                                  db_imp *old_imp);

// method_setImplementation and method_exchangeImplementations. With no method or no body they do nothing.
db_imp db_method_set_imp(db_method_handle handle, db_imp imp);
void db_method_exchange(db_method_handle first, db_method_handle second);

// class_setSuperclass, for a class that is not a root. `old_superclass` may be NULL.
db_status db_class_set_superclass(db_class *cls, db_class *superclass, db_class **old_superclass);
