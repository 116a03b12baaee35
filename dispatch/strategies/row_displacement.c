// Driesen and Hölzle's packed table: a row for each selector and a column for each class, with the rows
// shifted so that each one's entries fall in the gaps of the others. A send adds its class's column to its
// selector's row and checks whose entry it finds. There is no hashing and no second probe.
//
// The original is packed once, for a finished program. Here a class gets its column and a pair its entry at
// the first send. When two rows want one slot the smaller moves, and a full table is packed afresh.
//
// Invariant: a row moves only forwards, and is withdrawn while it does. So a reader that finds the row in the
// same place after reading an entry has read the right one, and needs no lock.
// Memory: 16 bytes a slot, gaps included, and about 40 for each selector that is referred to. Lists are
// uniqued and sorted in place.
// Invalidation: a change marks the entries that it may affect in the rows that it names, and a flush those in
// every row. They keep their slots.
#include <dispatchbench/strategy.h>
#include <string.h>

enum {
    STALE = 1, // added to an entry's key
    FIRST_COLUMN_COUNT = 16,
    FIRST_MEMBER_COUNT = 2,
    SELECTORS_PER_CHUNK = 128
};

#define NOWHERE SIZE_MAX

struct entry {
    _Atomic uintptr_t key; // the selector, or 0
    _Atomic(db_imp) imp;
};

// The columns in which a row has entries.
struct members {
    struct selector *next; // that has members
    size_t planned_origin;
    uint32_t count, capacity;
    uint32_t columns[];
};

struct selector {
    _Atomic(struct entry *) row; // NULL while it has no entries
    const char *name;            // as in uniqued lists
    struct members *members;
};

struct selector_chunk {
    struct selector_chunk *next;
    struct selector selectors[SELECTORS_PER_CHUNK];
};

// Which slots are in use. A row's origin is the slot of its column 0, and every column of it is in the table.
struct layout {
    uint64_t *taken; // a bit for each slot
    size_t size, column_count;
    size_t frontier;    // no row reaches this far
    size_t cursors[33]; // by the logarithm of a row's size: no such row is worth trying before here
};

struct table {
    struct entry *entries;
    struct layout layout;
    struct selector *first_row;
    db_class **classes; // by column; column 0 stays empty, for the classes that have none
    size_t class_count;

    struct selector **by_name; // a hash table over the addresses of names
    size_t name_slot_count, selector_count;
    struct selector_chunk *chunks;
};

// A class's cache[0] is its column's offset in bytes. It is read before the row, because the table is widened
// before a new column is given out.
DB_INLINE bool probe(const db_class *cls, db_selector key, db_imp *imp, size_t *probes)
{
    const struct selector *selector = (const void *)key;
    uintptr_t offset = atomic_load_explicit(&cls->cache[0], memory_order_acquire);
    const struct entry *row = atomic_load_explicit(&selector->row, memory_order_acquire);
    if (DB_UNLIKELY(!row))
        return false;
    const struct entry *entry = (const void *)((const char *)row + offset);
    ++*probes;
    if (DB_UNLIKELY(atomic_load_explicit(&entry->key, memory_order_acquire) != key))
        return false;
    *imp = atomic_load_explicit(&entry->imp, memory_order_acquire);
    return atomic_load_explicit(&selector->row, memory_order_relaxed) == row;
}

DB_DEFINE_ENTRY_POINTS(probe)

// Finding room

static size_t bitmap_bytes(size_t slot_count)
{
    return (slot_count / 64 + 3) * sizeof(uint64_t); // with room to read past the last origin
}

static void toggle_slot(struct layout *layout, size_t slot)
{
    layout->taken[slot / 64] ^= (uint64_t)1 << slot % 64;
}

// Bit N of the result is set if the row would collide at `origin` + N.
static uint64_t collisions(const struct layout *layout, const struct members *members, size_t origin)
{
    uint64_t bits = 0;
    for (uint32_t index = 0; index < members->count && ~bits; index++) {
        size_t slot = origin + members->columns[index];
        const uint64_t *words = &layout->taken[slot / 64];
        bits |= words[0] >> slot % 64 | words[1] << 1 << (63 - slot % 64);
    }
    return bits;
}

static size_t first_fit(struct layout *layout, const struct members *members, size_t lowest)
{
    size_t *cursor = &layout->cursors[32 - __builtin_clz(members->count)];
    for (size_t origin = lowest > *cursor ? lowest : *cursor; origin + layout->column_count <= layout->size;
         origin += 64) {
        uint64_t fits = ~collisions(layout, members, origin);
        if (fits)
            return origin + (size_t)__builtin_ctzll(fits);
        if (origin == *cursor)
            *cursor += 64;
    }
    return layout->size;
}

// Takes slots for the row at an origin of `lowest` or more. Crowded rows would keep meeting each other as
// classes are added, so each goes beyond all the others, and shares its span only with sparser ones.
static size_t claim_origin(struct layout *layout, const struct members *members, size_t lowest)
{
    bool crowded = members->count >= 8 + layout->column_count / 16;
    size_t origin = crowded ? layout->frontier : first_fit(layout, members, lowest);
    size_t end = origin + layout->column_count;
    if (end > layout->size)
        return NOWHERE;
    layout->frontier = end > layout->frontier ? end : layout->frontier;
    for (uint32_t index = 0; index < members->count; index++)
        toggle_slot(layout, origin + members->columns[index]);
    return origin;
}

// Packing and moving

static void set_entry(struct entry *entry, uintptr_t key, db_imp imp)
{
    atomic_store_explicit(&entry->imp, imp, memory_order_release);
    atomic_store_explicit(&entry->key, key, memory_order_release);
}

static void copy_row(const struct selector *selector, const struct entry *from, struct entry *to)
{
    for (uint32_t index = 0; index < selector->members->count; index++) {
        uint32_t column = selector->members->columns[index];
        set_entry(&to[column], from[column].key, from[column].imp);
    }
}

// Larger rows go first, as in the original. The plan must leave room to grow, and for any one row to move.
static bool plan_rows(const struct table *table, struct layout *layout)
{
    for (size_t limit = layout->column_count; limit; limit /= 4)
        for (struct selector *row = table->first_row; row; row = row->members->next) {
            if (row->members->count > limit || row->members->count <= limit / 4)
                continue;
            row->members->planned_origin = claim_origin(layout, row->members, 0);
            if (row->members->planned_origin == NOWHERE)
                return false;
        }
    return layout->frontier + layout->frontier / 4 + layout->column_count <= layout->size;
}

static void release_entries(db_runtime *runtime, struct entry *entries, const struct layout *layout)
{
    db_shared_retire(runtime, entries, layout->size * sizeof *entries);
    db_free(db_runtime_heap(runtime), layout->taken, bitmap_bytes(layout->size));
}

// On failure the table is as it was.
static bool pack(db_runtime *runtime, size_t column_count)
{
    struct table *table = db_context(runtime);
    struct layout layout;
    for (size_t size = table->layout.size * 3 / 2 + 2 * column_count;; size += size / 4) {
        layout = (struct layout){.taken = db_allocate_zeroed(db_runtime_heap(runtime), bitmap_bytes(size)),
                                 .size = size,
                                 .column_count = column_count};
        if (!layout.taken)
            return false;
        if (plan_rows(table, &layout))
            break;
        release_entries(runtime, NULL, &layout);
    }
    struct entry *entries = db_shared_allocate(runtime, layout.size * sizeof *entries);
    if (!entries) {
        release_entries(runtime, NULL, &layout);
        return false;
    }
    for (struct selector *selector = table->first_row; selector; selector = selector->members->next)
        if (selector->row) {
            struct entry *row = entries + selector->members->planned_origin;
            copy_row(selector, selector->row, row);
            atomic_store_explicit(&selector->row, row, memory_order_release);
        }
    release_entries(runtime, table->entries, &table->layout);
    table->entries = entries;
    table->layout = layout;
    return true;
}

// Moves a row to where it fits, with a slot taken for `new_column` too unless that is 0.
static bool move_row(struct table *table, struct selector *selector, uint32_t new_column)
{
    struct members *members = selector->members;
    struct entry *old = selector->row;
    size_t old_origin = old ? (size_t)(old - table->entries) : 0;
    if (new_column)
        members->columns[members->count++] = new_column;
    size_t origin = claim_origin(&table->layout, members, old ? old_origin + 1 : 0);
    members->count -= new_column != 0;
    if (origin == NOWHERE)
        return false;
    if (old) {
        atomic_store_explicit(&selector->row, NULL, memory_order_relaxed);
        copy_row(selector, old, table->entries + origin);
        for (uint32_t index = 0; index < members->count; index++) {
            atomic_store_explicit(&old[members->columns[index]].key, 0, memory_order_release);
            toggle_slot(&table->layout, old_origin + members->columns[index]);
        }
    }
    atomic_store_explicit(&selector->row, table->entries + origin, memory_order_release);
    return true;
}

static struct selector *owner_of(const struct entry *entry)
{
    return (struct selector *)(entry->key & ~(uintptr_t)STALE);
}

// Takes the slot for one more column of a row. False if the table must be packed first.
static bool claim_slot(struct table *table, struct selector *selector, uint32_t column)
{
    if (!selector->row)
        return move_row(table, selector, column);
    struct entry *entry = selector->row + column;
    struct selector *owner = owner_of(entry);
    if (owner && owner->members->count > selector->members->count)
        return move_row(table, selector, column);
    if (owner && !move_row(table, owner, 0))
        return false;
    toggle_slot(&table->layout, (size_t)(entry - table->entries));
    return true;
}

// Filling

static size_t members_bytes(size_t capacity)
{
    return capacity ? sizeof(struct members) + capacity * sizeof(uint32_t) : 0;
}

static bool reserve_member(db_runtime *runtime, struct selector *selector)
{
    struct table *table = db_context(runtime);
    uint32_t old_capacity = selector->members ? selector->members->capacity : 0;
    if (old_capacity && selector->members->count < old_capacity)
        return true;
    uint32_t capacity = old_capacity ? 2 * old_capacity : FIRST_MEMBER_COUNT;
    struct members *members = db_reallocate(db_runtime_heap(runtime), selector->members,
                                            members_bytes(old_capacity), members_bytes(capacity));
    if (!members)
        return false;
    if (!old_capacity) {
        *members = (struct members){.next = table->first_row};
        table->first_row = selector;
    }
    members->capacity = capacity;
    selector->members = members;
    return true;
}

static bool widen(db_runtime *runtime)
{
    struct table *table = db_context(runtime);
    size_t old_count = table->layout.column_count, count = old_count ? 2 * old_count : FIRST_COLUMN_COUNT;
    db_class **classes = db_allocate(db_runtime_heap(runtime), count * sizeof *classes);
    if (!classes || !pack(runtime, count)) {
        db_free(db_runtime_heap(runtime), classes, count * sizeof *classes);
        return false;
    }
    if (old_count)
        memcpy(classes, table->classes, old_count * sizeof *classes);
    db_free(db_runtime_heap(runtime), table->classes, old_count * sizeof *classes);
    table->classes = classes;
    return true;
}

static bool assign_column(db_class *cls)
{
    struct table *table = db_context(cls->runtime);
    if (table->class_count + 1 >= table->layout.column_count && !widen(cls->runtime))
        return false;
    table->classes[++table->class_count] = cls;
    atomic_store_explicit(&cls->cache[0], table->class_count * sizeof(struct entry), memory_order_release);
    return true;
}

static void fill(db_class *cls, db_selector key, db_imp imp)
{
    struct table *table = db_context(cls->runtime);
    struct selector *selector = (struct selector *)key;
    if (!cls->cache[0] && !assign_column(cls))
        return;
    uint32_t column = (uint32_t)(cls->cache[0] / sizeof(struct entry));
    if (!selector->row || owner_of(selector->row + column) != selector) {
        if (!reserve_member(cls->runtime, selector))
            return;
        while (!claim_slot(table, selector, column))
            if (!pack(cls->runtime, table->layout.column_count))
                return;
        selector->members->columns[selector->members->count++] = column;
    }
    set_entry(selector->row + column, key, imp);
}

// Selectors

static struct selector **name_slot(struct selector **slots, size_t slot_count, const char *name)
{
    for (size_t index = (uintptr_t)name * 0x9E3779B97F4A7C15 >> 32;; index++) {
        struct selector **slot = &slots[index & (slot_count - 1)];
        if (!*slot || (*slot)->name == name)
            return slot;
    }
}

static struct selector *selector_named(const struct table *table, const char *unique_name)
{
    return table->by_name ? *name_slot(table->by_name, table->name_slot_count, unique_name) : NULL;
}

static bool reserve_names(db_heap *heap, struct table *table, size_t count)
{
    size_t slot_count = table->by_name ? table->name_slot_count : 16;
    while (slot_count / 4 * 3 < count)
        slot_count *= 2;
    if (slot_count == table->name_slot_count)
        return true;
    struct selector **slots = db_allocate_zeroed(heap, slot_count * sizeof *slots);
    if (!slots)
        return false;
    for (size_t index = 0; table->by_name && index < table->name_slot_count; index++)
        if (table->by_name[index])
            *name_slot(slots, slot_count, table->by_name[index]->name) = table->by_name[index];
    db_free(heap, table->by_name, table->name_slot_count * sizeof *slots);
    table->by_name = slots;
    table->name_slot_count = slot_count;
    return true;
}

static struct selector *new_selector(db_heap *heap, struct table *table, const char *name)
{
    size_t index = table->selector_count % SELECTORS_PER_CHUNK;
    if (index == 0) {
        struct selector_chunk *chunk = db_allocate(heap, sizeof *chunk);
        if (!chunk)
            return NULL;
        chunk->next = table->chunks;
        table->chunks = chunk;
    }
    table->selector_count++;
    table->chunks->selectors[index] = (struct selector){.name = name};
    return &table->chunks->selectors[index];
}

static const char *selector_name(db_runtime *runtime, db_selector selector)
{
    (void)runtime;
    return ((const struct selector *)selector)->name;
}

static bool register_references(db_runtime *runtime, db_selector *references, size_t count, size_t expected)
{
    struct table *table = db_context(runtime);
    db_heap *heap = db_runtime_heap(runtime);
    if (!db_name_addresses.register_references(runtime, references, count, expected) ||
        !reserve_names(heap, table, table->selector_count + (table->by_name ? count : expected)))
        return false;
    for (size_t index = 0; index < count; index++) {
        const char *name = (const char *)references[index];
        struct selector **slot = name_slot(table->by_name, table->name_slot_count, name);
        if (!*slot)
            *slot = new_selector(heap, table, name);
        if (!*slot) {
            while (index-- > 0)
                references[index] = (db_selector)selector_name(runtime, references[index]);
            return false;
        }
        references[index] = (db_selector)*slot;
    }
    return true;
}

static db_selector find_selector(db_runtime *runtime, const char *name)
{
    return (db_selector)selector_named(db_context(runtime),
                                       (const char *)db_name_addresses.find(runtime, name));
}

// Searching and invalidating

DB_INLINE db_method *search_list(db_method_list *list, db_selector selector)
{
    return db_search_sorted_list(list, (db_selector)((const struct selector *)selector)->name);
}

static inline db_method *search_class(db_class *cls, db_selector selector)
{
    return db_search_lists(cls, selector, search_list);
}

static db_imp search_chain(db_class *cls, db_selector selector)
{
    return db_search_chain(cls, selector, probe, search_class);
}

// Marks the row's entries for `top` and its descendants, or all of them if it is NULL.
static void mark_stale(const struct table *table, const struct selector *selector, const db_class *top)
{
    for (uint32_t index = 0; selector && selector->row && index < selector->members->count; index++) {
        uint32_t column = selector->members->columns[index];
        struct entry *entry = selector->row + column;
        db_class *cls = table->classes[column], *ancestor = top ? cls : NULL;
        while (ancestor && ancestor != top)
            ancestor = ancestor->superclass;
        if (ancestor != top || entry->key & STALE)
            continue;
        atomic_store_explicit(&entry->key, (uintptr_t)selector + STALE, memory_order_release);
        DB_OBSERVE(cls->runtime, DB_EVENT_ENTRY_CHANGED, .cls = cls, .selector = (db_selector)selector);
    }
}

static void invalidate(db_runtime *runtime, const struct db_change *change)
{
    const struct table *table = db_context(runtime);
    for (size_t index = 0; index < change->list_count; index++) {
        const db_method_list *list = db_class_lists(change->cls, DB_METHODS).items[index];
        for (uint32_t method = 0; method < list->count; method++)
            mark_stale(table, selector_named(table, list->methods[method].name), change->cls);
    }
    for (size_t index = 0; index < change->method_count; index++)
        mark_stale(table, selector_named(table, change->methods[index].method->name),
                   change->methods[index].owner);
    if (change->kind != DB_FLUSH_REQUESTED && change->kind != DB_SUPERCLASS_CHANGED)
        return;
    for (const struct selector *row = table->first_row; row; row = row->members->next) {
        mark_stale(table, row, change->cls);
        if (db_changes_metaclass_too(change))
            mark_stale(table, row, change->cls->isa);
    }
}

static void release(db_runtime *runtime)
{
    struct table *table = db_context(runtime);
    db_heap *heap = db_runtime_heap(runtime);
    while (table->first_row) {
        struct members *members = table->first_row->members;
        table->first_row = members->next;
        db_free(heap, members, members_bytes(members->capacity));
    }
    while (table->chunks) {
        struct selector_chunk *chunk = table->chunks;
        table->chunks = chunk->next;
        db_free(heap, chunk, sizeof *chunk);
    }
    db_free(heap, table->by_name, table->name_slot_count * sizeof *table->by_name);
    db_free(heap, table->classes, table->layout.column_count * sizeof *table->classes);
    release_entries(runtime, table->entries, &table->layout);
}

static const struct db_selector_hooks selector_hooks = {register_references, find_selector, selector_name};

DB_STRATEGY(row_displacement) = {.name = "row-displacement",
                                 .summary = "Driesen and Hölzle's packed selector-by-class table",
                                 .context_bytes = sizeof(struct table),
                                 DB_ENTRY_POINTS(probe),
                                 .fill = fill,
                                 .invalidate = invalidate,
                                 .prepare_list = db_unique_and_sort_list,
                                 .search_class = search_class,
                                 .search_chain = search_chain,
                                 .release = release,
                                 .selectors = &selector_hooks};
