#include "site_entries.h"

enum {
    FIRST_TABLE_SLOTS = 2
};

_Alignas(64) _Atomic uint64_t db_site_version;

struct db_site_entries {
    void (*invalidate_strategy)(db_runtime *runtime, const struct db_change *change);
    struct db_pointer_map tables[DB_SITE_INVALIDATIONS]; // by selector
    struct db_arena arena;                               // holds the tables and their entries
    uint64_t bytes;
};

static bool descends_from(const db_class *cls, const db_class *top)
{
    while (cls && cls != top)
        cls = cls->superclass;
    return cls != NULL;
}

// Of the classes from `top` down, or of all. If `imp` is set, only the entries that hold it.
static void mark_stale(struct db_site_table *table, const db_class *top, db_imp imp)
{
    for (size_t place = 0; table && place <= table->mask; place++) {
        struct db_site_entry *entry = atomic_load_explicit(&table->slots[place], memory_order_relaxed);
        if (!entry || (imp && atomic_load_explicit(&entry->imp, memory_order_relaxed) != imp))
            continue;
        const db_class *cls = db_class_of_entry(entry);
        if (!top || descends_from(cls, top))
            atomic_store_explicit(&entry->cls, (uintptr_t)cls | DB_STALE_ENTRY, memory_order_release);
    }
}

static struct db_site_table *table_named(db_runtime *runtime, const char *name)
{
    db_selector selector = runtime->hooks.selectors->find(runtime, name);
    const union db_map_value *found = db_map_find(&runtime->sites->tables[DB_BY_ENTRY], (void *)selector);
    return found ? found->array.pointer : NULL;
}

static void mark_every_selector(const struct db_pointer_map *tables, const struct db_change *change)
{
    for (const struct db_map_slot *slot = tables->slots; slot < tables->slots + tables->capacity; slot++) {
        mark_stale(slot->value.array.pointer, change->cls, NULL);
        if (db_changes_metaclass_too(change))
            mark_stale(slot->value.array.pointer, change->cls->isa, NULL);
    }
}

static void mark_affected(db_runtime *runtime, const struct db_change *change)
{
    if (change->kind == DB_SUPERCLASS_CHANGED || change->kind == DB_FLUSH_REQUESTED)
        mark_every_selector(&runtime->sites->tables[DB_BY_ENTRY], change);
    for (size_t index = 0; index < change->method_count; index++) {
        const struct db_changed_method *changed = &change->methods[index];
        mark_stale(table_named(runtime, changed->method->name), changed->owner, changed->old_imp);
    }
    for (size_t item = 0; item < change->list_count; item++) {
        const db_method_list *list = db_class_lists(change->cls, DB_METHODS).items[item];
        for (uint32_t index = 0; index < list->count; index++)
            mark_stale(table_named(runtime, list->methods[index].name), change->cls, NULL);
    }
}

// The version moves last, so a lookup that begins after it is read sees the change.
static void invalidate_with_sites(db_runtime *runtime, const struct db_change *change)
{
    runtime->sites->invalidate_strategy(runtime, change);
    if (runtime->sites->tables[DB_BY_ENTRY].count)
        mark_affected(runtime, change);
    atomic_fetch_add(&db_site_version, 1);
}

// Standing in for the strategy's hook leaves a runtime with no sites not even a test to make.
bool db_open_site_entries(db_runtime *runtime)
{
    if (DB_LIKELY(__atomic_load_n(&runtime->sites, __ATOMIC_ACQUIRE)))
        return true;
    db_lock(runtime);
    struct db_site_entries *sites = runtime->sites;
    if (!sites && (sites = db_allocate_zeroed(&runtime->head.heap, sizeof *sites))) {
        sites->bytes = sizeof *sites;
        sites->invalidate_strategy = runtime->hooks.invalidate;
        runtime->hooks.invalidate = invalidate_with_sites;
        __atomic_store_n(&runtime->sites, sites, __ATOMIC_RELEASE);
    }
    db_unlock(runtime);
    return sites != NULL;
}

static void *allocate(db_runtime *runtime, size_t bytes, size_t alignment)
{
    return db_arena_allocate(&runtime->head.heap, &runtime->sites->arena, bytes, alignment);
}

static void insert(struct db_site_table *table, struct db_site_entry *entry)
{
    uint32_t place;
    db_find_site_entry(table, db_class_of_entry(entry), &place);
    atomic_store_explicit(&table->slots[place], entry, memory_order_release);
    table->count++;
}

// The same table if it has room for one more entry. NULL when out of memory.
static struct db_site_table *with_room(db_runtime *runtime, struct db_site_table *old)
{
    size_t old_slots = old ? (size_t)old->mask + 1 : 0, slots = old ? 2 * old_slots : FIRST_TABLE_SLOTS;
    if (old && old->count < old_slots / 2)
        return old;
    struct db_site_table *table =
        allocate(runtime, sizeof *table + slots * sizeof *table->slots, sizeof(void *));
    if (!table)
        return NULL;
    table->mask = (uint32_t)(slots - 1);
    for (size_t place = 0; place < old_slots; place++) {
        struct db_site_entry *entry = atomic_load_explicit(&old->slots[place], memory_order_relaxed);
        if (entry)
            insert(table, entry);
    }
    return table;
}

// A reader that finds the class and the version right must also find the body, so that is written first.
static void write_entry(struct db_site_entry *entry, enum db_site_invalidation invalidation,
                        struct db_site_answer answer)
{
    atomic_store_explicit(&entry->imp, answer.imp, memory_order_release);
    if (invalidation == DB_BY_VERSION)
        atomic_store_explicit(&((struct db_versioned_entry *)entry)->version, answer.version,
                              memory_order_release);
    atomic_store_explicit(&entry->cls, (uintptr_t)answer.cls, memory_order_release);
}

static struct db_site_entry *store(union db_map_value *newest, enum db_site_invalidation invalidation,
                                   struct db_site_answer answer)
{
    db_runtime *runtime = answer.cls->runtime;
    struct db_site_table *table = newest->array.pointer;
    struct db_site_entry *entry = table ? db_find_site_entry(table, answer.cls, &(uint32_t){0}) : NULL;
    if (entry) {
        write_entry(entry, invalidation, answer);
        return entry;
    }
    if (!(table = with_room(runtime, table)))
        return NULL;
    newest->array.pointer = table;
    entry = invalidation == DB_BY_VERSION
                ? allocate(runtime, sizeof(struct db_versioned_entry), sizeof(void *))
                : allocate(runtime, sizeof *entry, sizeof *entry);
    if (entry) {
        write_entry(entry, invalidation, answer);
        insert(table, entry);
    }
    return entry;
}

// As with a strategy's cache, nothing is kept for a class until its +initialize is over.
struct db_site_entry *db_keep_site_answer(struct db_site_head *site, enum db_site_invalidation invalidation,
                                          struct db_site_answer answer)
{
    db_runtime *runtime = answer.cls->runtime;
    db_heap *heap = &runtime->head.heap;
    db_lock(runtime);
    uint64_t bytes_before = heap->counts.live_bytes;
    bool may_keep = atomic_load_explicit(&db_site_version, memory_order_relaxed) == answer.version &&
                    db_is_initialized(answer.cls);
    union db_map_value *newest =
        may_keep ? db_map_insert(heap, &runtime->sites->tables[invalidation], (void *)site->selector) : NULL;
    struct db_site_entry *entry = newest ? store(newest, invalidation, answer) : NULL;
    if (entry)
        atomic_store_explicit(&site->table, newest->array.pointer, memory_order_release);
    runtime->sites->bytes += heap->counts.live_bytes - bytes_before;
    db_unlock(runtime);
    return entry;
}

uint64_t db_site_bytes(db_runtime *runtime)
{
    if (!runtime)
        return 0;
    db_lock(runtime);
    uint64_t bytes = runtime->sites ? runtime->sites->bytes : 0;
    db_unlock(runtime);
    return bytes;
}

void db_release_site_entries(db_runtime *runtime)
{
    db_heap *heap = &runtime->head.heap;
    if (!runtime->sites)
        return;
    for (size_t index = 0; index < DB_SITE_INVALIDATIONS; index++)
        db_map_release(heap, &runtime->sites->tables[index]);
    db_arena_release(heap, &runtime->sites->arena);
    db_free(heap, runtime->sites, sizeof *runtime->sites);
}
