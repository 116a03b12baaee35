// Associated objects: one table from owners to their own small tables, under one lock. Values are copied
// before the lock is taken and released after it is dropped, since either may run any code.
#include "attach_internal.h"

#include <stdlib.h>

enum {
    SETTER_BITS = 0xFF,
    GETTER_RETAINS = 0x100
};

static bool is_policy(db_association_policy policy)
{
    return policy == DB_ASSOCIATE_ASSIGN || policy == DB_ASSOCIATE_RETAIN_NONATOMIC ||
           policy == DB_ASSOCIATE_COPY_NONATOMIC || policy == DB_ASSOCIATE_RETAIN ||
           policy == DB_ASSOCIATE_COPY;
}

static void release_value(union db_map_value value)
{
    if (value.association.policy & SETTER_BITS)
        db_release(value.association.object);
}

static db_status acquire(db_object **value, db_association_policy policy)
{
    if ((policy & SETTER_BITS) == DB_ASSOCIATE_RETAIN_NONATOMIC)
        db_retain(*value);
    if ((policy & SETTER_BITS) != DB_ASSOCIATE_COPY_NONATOMIC)
        return DB_OK;
    uintptr_t copy = 0;
    db_status status = db_send(*value, (*value)->isa->runtime->known[DB_SELECTOR_COPY], 0, &copy);
    *value = (db_object *)copy;
    return status == DB_OK && !copy ? DB_NO_MEMORY : status;
}

static void drop_if_empty(struct db_full_runtime *full, union db_map_value *owned)
{
    if (owned->map.count || full->dispatch.traits.keeps_empty_association_tables)
        return;
    db_map_release(&full->object_heap, &owned->map);
    db_map_remove(&full->associations, owned);
}

// Leaves in *value what must now be released: the old value, or after a failure the new one.
static db_status swap_in(struct db_full_runtime *full, db_object *owner, const void *key,
                         union db_map_value *value)
{
    union db_map_value *owned = db_map_insert(&full->object_heap, &full->associations, owner);
    if (!owned)
        return DB_NO_MEMORY;
    db_note_association(owner);
    union db_map_value *slot = db_map_insert(&full->object_heap, &owned->map, key);
    if (!slot) {
        drop_if_empty(full, owned);
        return DB_NO_MEMORY;
    }
    union db_map_value old = *slot;
    *slot = *value;
    *value = old;
    return DB_OK;
}

static void take_out(struct db_full_runtime *full, db_object *owner, const void *key,
                     union db_map_value *value)
{
    union db_map_value *owned = db_map_find(&full->associations, owner);
    union db_map_value *slot = owned ? db_map_find(&owned->map, key) : NULL;
    if (!slot)
        return;
    *value = *slot;
    db_map_remove(&owned->map, slot);
    drop_if_empty(full, owned);
}

db_status db_association_set(db_object *owner, const void *key, db_object *value,
                             db_association_policy policy)
{
    if (!owner && !value)
        return DB_OK;
    if (!owner || !db_is_loaded(owner->isa) || !is_policy(policy) || !~(uintptr_t)key)
        return DB_INVALID_ARGUMENT;
    // An assigned value is never read, so it may be any pointer.
    if (value && policy != DB_ASSOCIATE_ASSIGN &&
        (!db_is_loaded(value->isa) || value->isa->runtime != owner->isa->runtime))
        return DB_INVALID_ARGUMENT;
    db_status status = value ? acquire(&value, policy) : DB_OK;
    if (status != DB_OK)
        return status;

    struct db_full_runtime *full = db_full(owner->isa->runtime);
    union db_map_value entry = {.association = {value, policy}};
    pthread_mutex_lock(&full->object_lock);
    if (value)
        status = swap_in(full, owner, key, &entry);
    else
        take_out(full, owner, key, &entry);
    pthread_mutex_unlock(&full->object_lock);
    release_value(entry);
    return status;
}

db_status db_association_get(db_object *owner, const void *key, db_pool *pool, db_object **value)
{
    if (!value)
        return DB_INVALID_ARGUMENT;
    *value = NULL;
    if (!owner || !db_is_loaded(owner->isa))
        return owner ? DB_INVALID_ARGUMENT : DB_OK;
    struct db_full_runtime *full = db_full(owner->isa->runtime);
    db_status status = DB_OK;
    pthread_mutex_lock(&full->object_lock);
    const union db_map_value *owned = db_map_find(&full->associations, owner);
    const union db_map_value *slot = owned ? db_map_find(&owned->map, key) : NULL;
    if (slot && pool && (slot->association.policy & GETTER_RETAINS) &&
        !db_pool_retain(pool, slot->association.object))
        status = DB_NO_MEMORY;
    else if (slot)
        *value = slot->association.object;
    pthread_mutex_unlock(&full->object_lock);
    return status;
}

static int by_ascending_key(const void *left, const void *right)
{
    uintptr_t left_key = ~((const struct db_map_slot *)left)->inverted_key;
    uintptr_t right_key = ~((const struct db_map_slot *)right)->inverted_key;
    return (left_key > right_key) - (left_key < right_key);
}

void db_associations_remove(db_object *owner)
{
    if (!owner || !db_is_loaded(owner->isa))
        return;
    struct db_full_runtime *full = db_full(owner->isa->runtime);
    pthread_mutex_lock(&full->object_lock);
    union db_map_value *owned = db_map_find(&full->associations, owner);
    struct db_pointer_map values = owned ? owned->map : (struct db_pointer_map){0};
    if (owned)
        db_map_remove(&full->associations, owned);
    pthread_mutex_unlock(&full->object_lock);

    if (values.count > 1 && full->dispatch.traits.releases_associations_by_key)
        qsort(values.slots, values.capacity, sizeof *values.slots, by_ascending_key);
    for (uint32_t index = 0; index < values.capacity; index++)
        release_value(values.slots[index].value);

    pthread_mutex_lock(&full->object_lock);
    db_map_release(&full->object_heap, &values);
    pthread_mutex_unlock(&full->object_lock);
}
