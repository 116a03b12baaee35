// An example plug-in with a size to sweep: dispatchbench run --plugin examples/evicting.c --define
// BITS=8,10,12
//
// All classes share one table of fixed size, in which a new answer evicts the one in its slot. A slot is
// rewritten while other threads read it, so it has a version that is odd during a write: a reader who sees
// the same even version before and after has a whole entry.
#include <dispatchbench/strategy.h>

#ifndef BITS
#define BITS 12
#endif

struct slot {
    _Atomic uintptr_t version, generation, selector;
    _Atomic(db_imp) imp;
};

// The runtime makes one of these, zeroed, for each of its instances.
struct context {
    struct slot slots[1 << BITS];
    uintptr_t last_generation;
};

// A class's cache words hold the table, and a generation that no other class has had. A new generation makes
// all of the class's entries unreachable at once.
enum {
    TABLE,
    GENERATION
};

DB_INLINE struct slot *slot_of(const db_class *cls, uintptr_t generation, db_selector selector)
{
    struct slot *slots = (struct slot *)atomic_load_explicit(&cls->cache[TABLE], memory_order_relaxed);
    return &slots[(generation << 32 ^ selector) * 0x9E3779B97F4A7C15U >> (64 - BITS)];
}

DB_INLINE bool probe(const db_class *cls, db_selector selector, db_imp *imp, size_t *probes)
{
    uintptr_t generation = cls->cache[GENERATION];
    if (!generation)
        return false;
    struct slot *slot = slot_of(cls, generation, selector);
    ++*probes;
    uintptr_t version = slot->version;
    if (version % 2 || slot->generation != generation || slot->selector != selector)
        return false;
    *imp = slot->imp;
    return slot->version == version;
}

DB_DEFINE_ENTRY_POINTS(probe)

#define PUBLISH(place, value) atomic_store_explicit(&(place), value, memory_order_release)

static void fill(db_class *cls, db_selector selector, db_imp imp)
{
    struct context *context = db_context(cls->runtime);
    if (!cls->cache[GENERATION]) {
        PUBLISH(cls->cache[TABLE], (uintptr_t)context->slots);
        PUBLISH(cls->cache[GENERATION], ++context->last_generation);
    }
    struct slot *slot = slot_of(cls, cls->cache[GENERATION], selector);
    PUBLISH(slot->version, slot->version + 1);
    PUBLISH(slot->generation, cls->cache[GENERATION]);
    PUBLISH(slot->selector, selector);
    PUBLISH(slot->imp, imp);
    PUBLISH(slot->version, slot->version + 1);
}

static void forget(db_class *cls)
{
    if (cls->cache[GENERATION])
        DB_OBSERVE(cls->runtime, DB_EVENT_CACHE_FLUSHED, .cls = cls);
    PUBLISH(cls->cache[GENERATION], 0);
}

static void invalidate(db_runtime *runtime, const struct db_change *change)
{
    db_visit_affected(runtime, change, forget);
}

static db_method *search_class(db_class *cls, db_selector selector)
{
    return db_search_lists(cls, selector, db_search_sorted_list);
}

DB_STRATEGY(evicting) = {
    .name = "evicting",
    .summary = "one table of fixed size for all classes, over sorted lists",
    .context_bytes = sizeof(struct context),
    DB_ENTRY_POINTS(probe),
    .fill = fill,
    .invalidate = invalidate,
    .prepare_list = db_unique_and_sort_list,
    .search_class = search_class,
};
