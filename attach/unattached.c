// The unattached-categories table: what waits for each class or metaclass that is not yet realized.
#include "attach_internal.h"

// objc4 keeps each category's image beside it. Nothing here needs that, but it allocates the same sizes.
enum {
    ENTRY_BYTES = 16,
    SMALLEST_SHRUNK_SLOTS = 32
};

// 680 grows by one entry. 951 keeps the first inline, then grows to 2, 4, 6, 8, 12, 16, 24, 32 and so on.
static uint32_t next_capacity(db_policy policy, uint32_t count)
{
    if (policy == DB_POLICY_REALLOC_MEMMOVE)
        return count + 1;
    if (policy == DB_POLICY_HEADROOM || count < 4)
        return 2 * count;
    return count + (1U << (30 - __builtin_clz(count)));
}

static bool grow(db_runtime *runtime, union db_map_value *waiting)
{
    db_heap *heap = &runtime->head.heap;
    uint32_t capacity = next_capacity(runtime->hooks.policy, waiting->array.count);
    size_t bytes = (size_t)capacity * ENTRY_BYTES;
    void **entries;
    if (waiting->array.capacity) {
        entries =
            db_reallocate(heap, waiting->array.pointer, (size_t)waiting->array.capacity * ENTRY_BYTES, bytes);
    } else {
        entries = waiting->array.count ? db_allocate(heap, bytes) : db_allocate_zeroed(heap, bytes);
        if (entries)
            entries[0] = waiting->array.pointer;
    }
    if (!entries)
        return false;
    waiting->array.pointer = entries;
    waiting->array.capacity = capacity;
    return true;
}

bool db_unattached_add(db_class *cls, db_category *category)
{
    db_runtime *runtime = cls->runtime;
    union db_map_value *waiting = db_map_insert(&runtime->head.heap, &db_full(runtime)->unattached, cls);
    if (!waiting)
        return false;
    cls->has_waiting_categories = true;
    if (!waiting->array.count && runtime->hooks.policy != DB_POLICY_REALLOC_MEMMOVE) {
        waiting->array.pointer = category;
        waiting->array.count = 1;
        return true;
    }
    if (waiting->array.count >= waiting->array.capacity && !grow(runtime, waiting))
        return false;
    ((void **)waiting->array.pointer)[waiting->array.count++] = category;
    return true;
}

struct db_lists db_unattached_for(db_class *cls)
{
    if (!cls->has_waiting_categories)
        return (struct db_lists){NULL, 0};
    union db_map_value *waiting = db_map_find(&db_full(cls->runtime)->unattached, cls);
    return (struct db_lists){waiting->array.capacity ? waiting->array.pointer : &waiting->array.pointer,
                             waiting->array.count};
}

// The table is fullest at launch. objc4 keeps it at that size, and `headroom` gives the room back.
static void shrink(db_heap *heap, struct db_pointer_map *table)
{
    struct db_pointer_map smaller = {0};
    if (!db_map_reserve(heap, &smaller, table->count))
        return;
    for (const struct db_map_slot *slot = table->slots; slot < table->slots + table->capacity; slot++)
        if (slot->inverted_key)
            *db_map_insert(heap, &smaller, (const void *)~slot->inverted_key) = slot->value;
    db_map_release(heap, table);
    *table = smaller;
}

void db_unattached_drop(db_class *cls)
{
    if (!cls->has_waiting_categories)
        return;
    cls->has_waiting_categories = false;
    struct db_pointer_map *table = &db_full(cls->runtime)->unattached;
    union db_map_value *waiting = db_map_find(table, cls);
    if (waiting->array.capacity)
        db_free(&cls->runtime->head.heap, waiting->array.pointer,
                (size_t)waiting->array.capacity * ENTRY_BYTES);
    db_map_remove(table, waiting);
    if (cls->runtime->hooks.policy == DB_POLICY_HEADROOM && table->capacity > SMALLEST_SHRUNK_SLOTS &&
        table->count <= table->capacity / 3)
        shrink(&cls->runtime->head.heap, table);
}
