// Classes by name. Every strategy pays for this table alike, so it is kept small: a slot is a class's address
// with a few bits of its name's hash, and the capacity need not be a power of two.
#include "attach_internal.h"
#include "name_hash.h"

// Classes are 16-byte aligned, which frees the low bits.
enum {
    HASH_BITS = 15
};

static db_class *class_in(uintptr_t slot)
{
    return (db_class *)(slot & ~(uintptr_t)HASH_BITS);
}

static uintptr_t *find_slot(const struct db_class_table *table, const char *name, uint64_t hash)
{
    size_t index = (hash >> 32) * table->capacity >> 32;
    for (uintptr_t slot; (slot = table->slots[index]); index = index + 1 < table->capacity ? index + 1 : 0)
        if (((slot ^ hash) & HASH_BITS) == 0 && strcmp(class_in(slot)->name, name) == 0)
            break;
    return &table->slots[index];
}

bool db_class_table_insert(struct db_class_table *table, db_class *cls)
{
    uint64_t hash = db_name_hash(cls->name);
    uintptr_t *slot = find_slot(table, cls->name, hash);
    if (*slot)
        return false;
    *slot = (uintptr_t)cls | (hash & HASH_BITS);
    table->count++;
    return true;
}

void db_class_table_undo_insert(struct db_class_table *table, const db_class *cls)
{
    *find_slot(table, cls->name, db_name_hash(cls->name)) = 0;
    table->count--;
}

bool db_class_table_reserve(db_heap *heap, struct db_class_table *table, size_t extra)
{
    size_t needed = table->count + extra;
    if (4 * needed <= 3 * table->capacity)
        return true;
    struct db_class_table grown = {.capacity = (needed + table->count) * 4 / 3 + 4};
    grown.slots = db_allocate_zeroed(heap, grown.capacity * sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t index = 0; index < table->capacity; index++)
        if (table->slots[index])
            db_class_table_insert(&grown, class_in(table->slots[index]));
    db_class_table_release(heap, table);
    *table = grown;
    return true;
}

db_class *db_class_table_find(const struct db_class_table *table, const char *name)
{
    return table->count ? class_in(*find_slot(table, name, db_name_hash(name))) : NULL;
}

void db_class_table_release(db_heap *heap, struct db_class_table *table)
{
    db_free(heap, table->slots, table->capacity * sizeof *table->slots);
}
