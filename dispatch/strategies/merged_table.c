// One hash table for each class, over all of its lists, built when the class is first searched. Inherited
// answers join the table as they are sent, so it is both the class's index and its cache.
//
// Invariant: a built table has the winner of every selector in the class's lists, and no wrong answer. A slot
// never changes its selector, so readers need no lock. They see the table only once the class is initialized.
// Memory: 17 bytes a slot, in a table at most half full, whether or not the methods are ever sent. Lists are
// uniqued in place, and never sorted.
// Invalidation: a change corrects the entries that it names, in the class and its subclasses. Only a flush or
// a new superclass drops tables.
#include <dispatchbench/strategy.h>

struct entry {
    _Atomic db_selector selector; // written last; 0 while the slot is free
    _Atomic(db_imp) imp;
};

// A table is one word, so that one load gives a reader its address and its size. The top byte is the shift
// that turns a hash into an index. After the entries come a free one, so that each has a neighbour, and a
// flag for each: whether it is the class's own.
#define TABLE(entries, shift) ((uintptr_t)(entries) + ((uintptr_t)(shift) << 56))

// The words of a class's `cache`. Its `strategy_bits` count the entries.
enum {
    PUBLISHED, // the built table, or EMPTY_TABLE before the class's first fill
    BUILT      // 0 until the class is searched
};

enum {
    SLOTS_PER_ENTRY = 2,
    SMALLEST_TABLE_BITS = 3,
    FILTER_BITS = 16
};

static const struct entry no_entries[3];
#define EMPTY_TABLE TABLE(no_entries, 63)

// A bit for the hash of each selector that some table has inherited. Most categories bring only new
// selectors, and this spares them a walk over the subclasses.
struct filter {
    uint8_t inherited[(1 << FILTER_BITS) / 8];
};

DB_INLINE size_t hash(db_selector selector, uintptr_t shift)
{
    return selector * 0x9E3779B97F4A7C15 >> shift;
}

DB_INLINE struct entry *entries_of(uintptr_t table)
{
    return (struct entry *)(table << 8 >> 8);
}

static size_t capacity_of(uintptr_t table)
{
    return (size_t)1 << (64 - (table >> 56));
}

static size_t table_bytes(size_t capacity)
{
    return (capacity + 1) * sizeof(struct entry) + capacity * sizeof(bool);
}

static bool *own_flag(uintptr_t table, const struct entry *entry)
{
    return (bool *)(entries_of(table) + capacity_of(table) + 1) + (entry - entries_of(table));
}

// Sets *slot to the selector's entry, or else to the free slot where it belongs.
DB_INLINE bool find_slot(uintptr_t table, db_selector selector, struct entry **slot, size_t *probes)
{
    for (size_t index = hash(selector, table >> 56);; index = (index + 1) & (capacity_of(table) - 1)) {
        *slot = &entries_of(table)[index];
        db_selector found = atomic_load_explicit(&(*slot)->selector, memory_order_acquire);
        ++*probes;
        if (DB_LIKELY(found == selector))
            return true;
        if (!found)
            return false;
    }
}

DB_INLINE bool probe(const db_class *cls, db_selector selector, db_imp *imp, size_t *probes)
{
    uintptr_t table = atomic_load_explicit(&cls->cache[PUBLISHED], memory_order_acquire);
    // Nine answers in ten are in one of a pair of slots, and arithmetic picks between them with no branch.
    struct entry *entry = &entries_of(table)[hash(selector, table >> 56)];
    bool second = atomic_load_explicit(&entry->selector, memory_order_relaxed) != selector;
    entry += second;
    if (DB_LIKELY(atomic_load_explicit(&entry->selector, memory_order_acquire) == selector))
        *probes += 1U + second;
    else if (!find_slot(table, selector, &entry, probes))
        return false;
    *imp = atomic_load_explicit(&entry->imp, memory_order_acquire);
    return true;
}

DB_DEFINE_ENTRY_POINTS(probe)

static struct entry *find(const db_class *cls, db_selector selector)
{
    struct entry *entry;
    size_t probes = 0;
    return cls->cache[BUILT] && find_slot(cls->cache[BUILT], selector, &entry, &probes) ? entry : NULL;
}

// False if the selector is already there.
DB_INLINE bool insert(uintptr_t table, db_selector selector, db_imp imp, bool own)
{
    struct entry *entry;
    size_t probes = 0;
    if (find_slot(table, selector, &entry, &probes))
        return false;
    *own_flag(table, entry) = own;
    atomic_store_explicit(&entry->imp, imp, memory_order_relaxed);
    atomic_store_explicit(&entry->selector, selector, memory_order_release);
    return true;
}

static void replace_table(db_class *cls, uintptr_t table)
{
    uintptr_t old = cls->cache[BUILT];
    atomic_store_explicit(&cls->cache[BUILT], table, memory_order_relaxed);
    if (cls->cache[PUBLISHED] != EMPTY_TABLE)
        atomic_store_explicit(&cls->cache[PUBLISHED], table ? table : EMPTY_TABLE, memory_order_release);
    if (old)
        db_shared_retire(cls->runtime, entries_of(old), table_bytes(capacity_of(old)));
}

static void drop_table(db_class *cls)
{
    if (!cls->cache[BUILT])
        return;
    replace_table(cls, 0);
    cls->state->strategy_bits = 0;
}

static void flush(db_class *cls)
{
    if (cls->cache[BUILT])
        DB_OBSERVE(cls->runtime, DB_EVENT_CACHE_FLUSHED, .cls = cls);
    drop_table(cls);
}

// On failure the table is as it was.
static bool make_room(db_class *cls, size_t more)
{
    uintptr_t old = cls->cache[BUILT];
    size_t left = cls->state->strategy_bits, slots = (left + more) * SLOTS_PER_ENTRY;
    if (old && slots <= capacity_of(old))
        return true;
    unsigned bits = SMALLEST_TABLE_BITS;
    while (((size_t)1 << bits) < slots)
        bits++;
    struct entry *entries = db_shared_allocate(cls->runtime, table_bytes((size_t)1 << bits));
    if (!entries)
        return false;
    uintptr_t table = TABLE(entries, 64 - bits);
    for (const struct entry *entry = entries_of(old); left; entry++)
        if (entry->selector)
            left -= insert(table, entry->selector, entry->imp, *own_flag(old, entry));
    replace_table(cls, table);
    return true;
}

static size_t count_methods(struct db_lists lists)
{
    size_t count = 0;
    for (size_t index = 0; index < lists.count; index++)
        count += ((const db_method_list *)lists.items[index])->count;
    return count;
}

static bool build(db_class *cls)
{
    struct db_lists lists = db_class_lists(cls, DB_METHODS);
    if (!make_room(cls, count_methods(lists)))
        return false;
    uintptr_t table = cls->cache[BUILT];
    uint32_t count = 0;
    for (size_t index = 0; index < lists.count; index++) {
        const db_method_list *list = lists.items[index];
        for (const db_method *method = list->methods; method < list->methods + list->count; method++)
            count += insert(table, (db_selector)method->name, method->imp, true);
    }
    cls->state->strategy_bits = count;
    return true;
}

// A table holds bodies, so the method itself takes a scan. The table does know when there is none to find.
static db_method *search_class(db_class *cls, db_selector selector)
{
    const struct entry *entry = find(cls, selector);
    if (cls->cache[BUILT] && !(entry && *own_flag(cls->cache[BUILT], entry)))
        return NULL;
    struct db_lists lists = db_class_lists(cls, DB_METHODS);
    for (size_t index = 0; index < lists.count; index++) {
        db_method_list *list = lists.items[index];
        for (db_method *method = list->methods; method < list->methods + list->count; method++)
            if ((db_selector)method->name == selector)
                return method;
    }
    return NULL;
}

static db_imp search_chain(db_class *cls, db_selector selector)
{
    for (; cls; cls = cls->superclass) {
        DB_OBSERVE(cls->runtime, DB_EVENT_INDEX_SEARCHED, .cls = cls, .selector = selector);
        if (cls->cache[BUILT] || build(cls)) {
            const struct entry *entry = find(cls, selector);
            if (entry)
                return entry->imp;
        } else {
            const db_method *method = search_class(cls, selector);
            if (method)
                return method->imp;
        }
    }
    return db_forward;
}

static void fill(db_class *cls, db_selector selector, db_imp imp)
{
    if (!cls->cache[BUILT] && !build(cls))
        return;
    if (!find(cls, selector) && make_room(cls, 1)) {
        struct filter *filter = db_context(cls->runtime);
        size_t bit = hash(selector, 64 - FILTER_BITS);
        filter->inherited[bit / 8] |= (uint8_t)(1 << bit % 8);
        cls->state->strategy_bits += insert(cls->cache[BUILT], selector, imp, false);
    }
    atomic_store_explicit(&cls->cache[PUBLISHED], cls->cache[BUILT], memory_order_release);
}

static bool may_be_inherited(db_runtime *runtime, db_selector selector)
{
    const struct filter *filter = db_context(runtime);
    size_t bit = hash(selector, 64 - FILTER_BITS);
    return filter->inherited[bit / 8] >> bit % 8 & 1;
}

static void set_imp(db_class *cls, struct entry *entry, db_imp imp)
{
    if (!entry || entry->imp == imp)
        return;
    atomic_store_explicit(&entry->imp, imp, memory_order_release);
    DB_OBSERVE(cls->runtime, DB_EVENT_ENTRY_CHANGED, .cls = cls, .selector = entry->selector);
}

// Gives the owner's winner for the selector to the owner's table, and to those that inherit it.
static void correct(db_class *owner, db_selector selector)
{
    db_imp imp = search_class(owner, selector)->imp;
    set_imp(owner, find(owner, selector), imp);
    if (!may_be_inherited(owner->runtime, selector))
        return;
    for (db_class *cls = db_next_class(owner, owner); cls;) {
        DB_OBSERVE(cls->runtime, DB_EVENT_CLASS_VISITED, .cls = cls);
        struct entry *entry = find(cls, selector);
        bool overrides = cls->cache[BUILT] ? entry && *own_flag(cls->cache[BUILT], entry)
                                           : cls->state->first_subclass && search_class(cls, selector);
        if (!overrides)
            set_imp(cls, entry, imp);
        cls = overrides ? db_skip_subclasses(cls, owner) : db_next_class(cls, owner);
    }
}

static void merge_method(db_class *cls, const db_method *method)
{
    db_selector selector = (db_selector)method->name;
    uintptr_t table = cls->cache[BUILT];
    const struct entry *entry = find(cls, selector);
    if (entry)
        *own_flag(table, entry) = true;
    else if (table)
        cls->state->strategy_bits += insert(table, selector, method->imp, true);
    if (entry || may_be_inherited(cls->runtime, selector))
        correct(cls, selector);
}

static void merge_lists(db_class *cls, size_t list_count)
{
    struct db_lists lists = {db_class_lists(cls, DB_METHODS).items, list_count};
    if (cls->cache[BUILT] && !make_room(cls, count_methods(lists)))
        flush(cls);
    for (size_t index = 0; index < lists.count; index++) {
        const db_method_list *list = lists.items[index];
        for (uint32_t method = 0; method < list->count; method++)
            merge_method(cls, &list->methods[method]);
    }
}

static void invalidate(db_runtime *runtime, const struct db_change *change)
{
    switch (change->kind) {
    case DB_LISTS_ATTACHED:
        merge_lists(change->cls, change->list_count);
        break;
    case DB_IMP_REPLACED:
    case DB_IMPS_SET:
        for (size_t index = 0; index < change->method_count; index++)
            correct(change->methods[index].owner, (db_selector)change->methods[index].method->name);
        break;
    case DB_SUPERCLASS_CHANGED:
    case DB_FLUSH_REQUESTED:
        db_visit_affected(runtime, change, flush);
        break;
    }
}

DB_STRATEGY(merged) = {.name = "merged",
                       .summary = "one hash table for each class, over all of its lists",
                       .context_bytes = sizeof(struct filter),
                       .empty_cache = {[PUBLISHED] = EMPTY_TABLE},
                       DB_ENTRY_POINTS(probe),
                       .fill = fill,
                       .invalidate = invalidate,
                       .search_class = search_class,
                       .search_chain = search_chain,
                       .release_class = drop_table};
