// Reference-counted instances and autorelease pools: just enough of an object model for associated objects.
#include "attach_internal.h"

enum {
    HAS_ASSOCIATIONS = 1,  // lets every other object's destruction skip the table
    DEALLOCATING = 1 << 30 // a count that retains and releases inside -dealloc cannot bring to zero
};

struct instance {
    db_object object;
    _Atomic uint32_t references;
    _Atomic uint32_t bytes_and_flag; // its size, which is even, and HAS_ASSOCIATIONS
    _Alignas(16) char variables[];
};

static struct instance *as_instance(db_object *object)
{
    return object && object->isa && !object->isa->is_metaclass ? (struct instance *)object : NULL;
}

static uint32_t bytes_for(const db_class *cls)
{
    return ((uint32_t)sizeof(struct instance) + cls->variable_offset + cls->variable_bytes + 1) & ~1U;
}

static uint32_t bytes_of(const struct instance *instance)
{
    return instance->bytes_and_flag & ~(uint32_t)HAS_ASSOCIATIONS;
}

db_object *db_object_create(db_class *cls)
{
    if (db_class_realize(cls) != DB_OK || cls->is_metaclass)
        return NULL;
    struct db_full_runtime *full = db_full(cls->runtime);
    pthread_mutex_lock(&full->object_lock);
    struct instance *instance = db_allocate_zeroed(&full->object_heap, bytes_for(cls));
    pthread_mutex_unlock(&full->object_lock);
    if (!instance)
        return NULL;
    instance->object.isa = cls;
    atomic_init(&instance->references, 1);
    atomic_init(&instance->bytes_and_flag, bytes_for(cls));
    return &instance->object;
}

void *db_object_variables(db_object *object, const db_class *cls)
{
    struct instance *instance = as_instance(object);
    bool fits = instance && cls && cls->state && !cls->is_metaclass && bytes_for(cls) <= bytes_of(instance);
    return fits ? instance->variables + cls->variable_offset : NULL;
}

db_status db_object_set_class(db_object *object, db_class *cls)
{
    struct instance *instance = as_instance(object);
    db_status status = db_class_realize(cls);
    if (status != DB_OK)
        return status;
    if (!instance || cls->is_metaclass || cls->runtime != object->isa->runtime ||
        bytes_for(cls) > bytes_of(instance))
        return DB_INVALID_ARGUMENT;
    object->isa = cls;
    return DB_OK;
}

db_object *db_retain(db_object *object)
{
    struct instance *instance = as_instance(object);
    if (instance)
        atomic_fetch_add_explicit(&instance->references, 1, memory_order_relaxed);
    return object;
}

void db_note_association(db_object *owner)
{
    struct instance *instance = as_instance(owner);
    if (instance && !(instance->bytes_and_flag & HAS_ASSOCIATIONS))
        instance->bytes_and_flag |= HAS_ASSOCIATIONS;
}

static void destroy(struct instance *instance)
{
    db_object *object = &instance->object;
    db_runtime *runtime = object->isa->runtime;
    atomic_store_explicit(&instance->references, DEALLOCATING, memory_order_relaxed);
    db_selector selector = runtime->known[DB_SELECTOR_DEALLOC];
    db_imp dealloc = db_lookup_quietly(object->isa, selector);
    if (dealloc != db_forward)
        db_lookup(object, selector)(object, selector, 0);

    // A released value's -dealloc may associate something new with this object.
    while (atomic_load_explicit(&instance->bytes_and_flag, memory_order_relaxed) & HAS_ASSOCIATIONS) {
        atomic_store_explicit(&instance->bytes_and_flag, bytes_of(instance), memory_order_relaxed);
        db_associations_remove(object);
    }
    pthread_mutex_lock(&db_full(runtime)->object_lock);
    db_free(&db_full(runtime)->object_heap, instance, bytes_of(instance));
    pthread_mutex_unlock(&db_full(runtime)->object_lock);
}

void db_release(db_object *object)
{
    struct instance *instance = as_instance(object);
    if (instance && atomic_fetch_sub_explicit(&instance->references, 1, memory_order_acq_rel) == 1)
        destroy(instance);
}

bool db_pool_retain(db_pool *pool, db_object *object)
{
    struct db_pointer_array objects = {pool->objects, pool->count, pool->capacity};
    if (!db_array_reserve(&db_full(object->isa->runtime)->object_heap, &objects, 1))
        return false;
    objects.items[objects.count++] = db_retain(object);
    *pool = (db_pool){objects.items, objects.count, objects.capacity};
    return true;
}

void db_pool_drain(db_pool *pool)
{
    if (!pool || !pool->count)
        return;
    struct db_full_runtime *full = db_full(((db_object *)pool->objects[0])->isa->runtime);
    while (pool->count)
        db_release(pool->objects[--pool->count]);
    pthread_mutex_lock(&full->object_lock);
    db_array_release(&full->object_heap, &(struct db_pointer_array){pool->objects, 0, pool->capacity});
    pthread_mutex_unlock(&full->object_lock);
    *pool = (db_pool){0};
}
