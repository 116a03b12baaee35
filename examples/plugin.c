// An example plug-in: dispatchbench run --plugin examples/plugin.c
//
// Each class has a cache in which a selector has exactly one possible slot, so a hit is one comparison. A
// collision starts a table twice as large, up to a limit past which the later selector is never cached.
// A slot is written once and a table is replaced whole, which is what lets a reader go without a lock.
#include <dispatchbench/strategy.h>

enum {
    FIRST_SLOTS = 16,
    MOST_SLOTS = 4096
};

struct table {
    size_t mask;
    struct slot {
        _Atomic db_selector selector; // stored last, so a reader who finds it also finds the IMP
        db_imp imp;
    } slots[];
};

static size_t table_bytes(size_t slots)
{
    return sizeof(struct table) + slots * sizeof(struct slot);
}

DB_INLINE struct table *table_of(const db_class *cls)
{
    return (struct table *)atomic_load_explicit(&cls->cache[0], memory_order_acquire);
}

DB_INLINE struct slot *slot_of(struct table *table, db_selector selector)
{
    return &table->slots[(selector * 0x9E3779B97F4A7C15U >> 40) & table->mask];
}

// The hit path. It runs with no lock; everything below runs with the runtime locked.
DB_INLINE bool probe(const db_class *cls, db_selector selector, db_imp *imp, size_t *probes)
{
    struct table *table = table_of(cls);
    if (!table)
        return false;
    struct slot *slot = slot_of(table, selector);
    ++*probes;
    if (atomic_load_explicit(&slot->selector, memory_order_acquire) != selector)
        return false;
    *imp = slot->imp;
    return true;
}

DB_DEFINE_ENTRY_POINTS(probe)

// Another thread may still be reading the old table, so it is retired, not freed.
static void replace_table(db_class *cls, struct table *table)
{
    struct table *old = table_of(cls);
    atomic_store_explicit(&cls->cache[0], (uintptr_t)table, memory_order_release);
    if (old)
        db_shared_retire(cls->runtime, old, table_bytes(old->mask + 1));
}

static void fill(db_class *cls, db_selector selector, db_imp imp)
{
    struct table *table = table_of(cls);
    db_selector occupant = table ? slot_of(table, selector)->selector : 0;
    if (occupant == selector)
        return;
    if (!table || occupant) {
        size_t slots = table ? 2 * (table->mask + 1) : FIRST_SLOTS;
        table = slots <= MOST_SLOTS ? db_shared_allocate(cls->runtime, table_bytes(slots)) : NULL;
        if (!table)
            return;
        table->mask = slots - 1;
        replace_table(cls, table);
    }
    struct slot *slot = slot_of(table, selector);
    slot->imp = imp;
    atomic_store_explicit(&slot->selector, selector, memory_order_release);
}

static void drop_table(db_class *cls)
{
    replace_table(cls, NULL);
}

static void flush(db_class *cls)
{
    if (table_of(cls))
        DB_OBSERVE(cls->runtime, DB_EVENT_CACHE_FLUSHED, .cls = cls);
    drop_table(cls);
}

static void invalidate(db_runtime *runtime, const struct db_change *change)
{
    db_visit_affected(runtime, change, flush);
}

DB_STRATEGY(one_slot) = {
    .name = "one-slot",
    .summary = "a cache for each class with one possible slot for a selector, over linear search",
    DB_ENTRY_POINTS(probe),
    .fill = fill,
    .invalidate = invalidate,
    .release_class = drop_table,
};
