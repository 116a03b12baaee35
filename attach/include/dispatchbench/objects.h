// Reference-counted instances, and associated objects: the storage behind a category's properties.
#pragma once

#include <dispatchbench/types.h>

// A zeroed instance with one reference, or NULL when out of memory.
db_object *db_object_create(db_class *cls);

// The instance variables that `cls`, the object's class or a superclass, declares. NULL if the object is
// not an instance, or has no room for them.
void *db_object_variables(db_object *object, const db_class *cls);

// object_setClass, while no other thread uses the object. The new class must fit in the object.
db_status db_object_set_class(db_object *object, db_class *cls);

// Both ignore NULL and classes. The last release sends -dealloc if the object has it, releases its
// associated objects and frees it.
db_object *db_retain(db_object *object);
void db_release(db_object *object);

// An autorelease pool: references that last until it is drained. Ready for use when zeroed; for one thread
// and one runtime.
typedef struct db_pool {
    void **objects;
    size_t count, capacity;
} db_pool;
void db_pool_drain(db_pool *pool);

// The values are objc4's. The copying ones send -copy, which returns a new reference.
typedef enum db_association_policy {
    DB_ASSOCIATE_ASSIGN = 0,
    DB_ASSOCIATE_RETAIN_NONATOMIC = 1,
    DB_ASSOCIATE_COPY_NONATOMIC = 3,
    DB_ASSOCIATE_RETAIN = 0x301,
    DB_ASSOCIATE_COPY = 0x303
} db_association_policy;

// A NULL value removes the key. The owner may be a class.
db_status db_association_set(db_object *owner, const void *key, db_object *value,
                             db_association_policy policy);

// Gives NULL for an absent key. Under the two atomic policies the value is kept alive in `pool`, so that
// another thread may replace it meanwhile; with `pool` NULL it is only borrowed.
db_status db_association_get(db_object *owner, const void *key, db_pool *pool, db_object **value);

void db_associations_remove(db_object *owner);
