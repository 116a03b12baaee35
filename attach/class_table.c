// Classes by name. Every strategy pays for this table alike, so it is kept small and quick: a byte of hash
// for each slot, searched sixteen at a time, and a capacity that need not be a power of two.
#include "attach_internal.h"
#include "name_hash.h"

enum {
    GROUP_SLOTS = sizeof(byte_vector)
};

static size_t table_bytes(size_t capacity)
{
    return capacity * (sizeof(uint8_t) + sizeof(db_class *));
}

static uint8_t mark_of_hash(uint64_t hash)
{
    return (uint8_t)((uint8_t)hash + !(uint8_t)hash);
}

DB_INLINE size_t home_group(const struct db_class_table *table, uint64_t hash)
{
    return ((hash >> 32) * (table->capacity / GROUP_SLOTS) >> 32) * GROUP_SLOTS;
}

// The slot that holds the name, or the empty one where it would go.
DB_INLINE size_t find_slot(const struct db_class_table *table, const char *name, uint64_t hash)
{
    size_t group = home_group(table, hash);
    for (;; group = group + GROUP_SLOTS < table->capacity ? group + GROUP_SLOTS : 0) {
        byte_vector marks = load_vector(table->marks + group);
        for (uint32_t alike = bytes_equal(marks, mark_of_hash(hash)); alike; alike = without_first(alike))
            if (strcmp(table->classes[group + first_lane(alike)]->name, name) == 0)
                return group + first_lane(alike);
        uint32_t empty = bytes_equal(marks, 0);
        if (DB_LIKELY(empty))
            return group + first_lane(empty);
    }
}

bool db_class_table_insert(struct db_class_table *table, db_class *cls)
{
    uint64_t hash = db_name_hash(cls->name);
    size_t slot = find_slot(table, cls->name, hash);
    if (table->marks[slot])
        return false;
    table->marks[slot] = mark_of_hash(hash);
    table->classes[slot] = cls;
    table->count++;
    return true;
}

void db_class_table_undo_insert(struct db_class_table *table, const db_class *cls)
{
    size_t slot = home_group(table, db_name_hash(cls->name));
    while (!table->marks[slot] || table->classes[slot] != cls)
        slot = (slot + 1) % table->capacity;
    table->marks[slot] = 0;
    table->count--;
}

bool db_class_table_reserve(db_heap *heap, struct db_class_table *table, size_t extra)
{
    size_t needed = table->count + extra;
    if (needed <= table->capacity / 8 * 7)
        return true;
    struct db_class_table grown = {.capacity =
                                       ((needed + table->count) * 8 / 7 / GROUP_SLOTS + 1) * GROUP_SLOTS};
    grown.classes = db_allocate(heap, table_bytes(grown.capacity));
    if (!grown.classes)
        return false;
    grown.marks = memset(grown.classes + grown.capacity, 0, grown.capacity);
    for (size_t slot = 0; slot < table->capacity; slot++)
        if (table->marks[slot])
            db_class_table_insert(&grown, table->classes[slot]);
    db_class_table_release(heap, table);
    *table = grown;
    return true;
}

db_class *db_class_table_find(const struct db_class_table *table, const char *name)
{
    if (!table->count)
        return NULL;
    size_t slot = find_slot(table, name, db_name_hash(name));
    return table->marks[slot] ? table->classes[slot] : NULL;
}

void db_class_table_release(db_heap *heap, struct db_class_table *table)
{
    db_free(heap, table->classes, table_bytes(table->capacity));
}
