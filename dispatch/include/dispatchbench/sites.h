// Site caches: a call site keeps its answer, so that a hit calls nothing but the method. They work under
// every strategy, on any thread, and see every change that has returned.
//
// A site points to an entry, which the runtime makes once for each class and selector and all sites share. An
// entry never passes to another class and is never freed before its runtime. So a site is refilled by storing
// one word, and no reader can pair one class with another's method.
#pragma once

#include <dispatchbench/types.h>

// Nothing below is to be written except through the functions.

struct db_site_entry {
    _Atomic uintptr_t cls; // with bit 0 set while the entry is stale
    _Atomic(db_imp) imp;
};

struct db_versioned_entry {
    struct db_site_entry entry;
    _Atomic uint64_t version; // at which `imp` was last known to be right
};

typedef _Atomic(struct db_site_entry *) db_site_slot;

struct db_site_head {
    db_selector selector;
    _Atomic(struct db_site_table *) table; // the selector's entries, as of this site's last need
};

// Keeps its last class. A change marks stale only the entries that it may affect, as in CRuby 3.
typedef struct db_site {
    db_site_slot last;
    struct db_site_head head;
} db_site;

// Keeps its last class. Any change outdates every entry at once, as in libobjc2.
typedef struct db_versioned_site {
    db_site_slot last;
    struct db_site_head head;
} db_versioned_site;

// A db_site with several slots, of which the class's address picks one. It is for sites that see many
// classes.
#define DB_SITE_SLOT_BITS 3
// The golden ratio for each pair of classes, which keeps neighbours in memory apart.
#define DB_SITE_HASH_FACTOR (uint32_t)(0x9E3779B9 / (2 * sizeof(db_class)))
typedef struct db_hashed_site {
    db_site_slot slots[1 << DB_SITE_SLOT_BITS];
    struct db_site_head head;
} db_hashed_site;

// Counts the changes to every runtime that has site caches.
extern _Atomic uint64_t db_site_version;

// A site must be made ready before any thread uses it, and serves its selector's runtime for as long as that
// lasts. This allocates nothing, and a site needs no clearing up.
void db_site_init(db_site *site, db_selector selector);
void db_versioned_site_init(db_versioned_site *site, db_selector selector);
void db_hashed_site_init(db_hashed_site *site, db_selector selector);

// What the runtime has allocated for site caches, which is nothing until one is used.
uint64_t db_site_bytes(db_runtime *runtime);

// The slow paths. When out of memory they give the answer without keeping it.
db_imp db_site_miss(db_object *receiver, db_site *site);
db_imp db_versioned_site_miss(db_object *receiver, db_versioned_site *site);
db_imp db_hashed_site_miss(db_object *receiver, db_hashed_site *site);

static inline bool db_site_entry_serves(struct db_site_entry *entry, const db_class *cls)
{
    return __builtin_expect(atomic_load_explicit(&entry->cls, memory_order_acquire) == (uintptr_t)cls, 1);
}

static inline bool db_site_entry_is_current(struct db_site_entry *entry)
{
    uint64_t version = atomic_load_explicit(&db_site_version, memory_order_acquire);
    return __builtin_expect(
        atomic_load_explicit(&((struct db_versioned_entry *)entry)->version, memory_order_acquire) == version,
        1);
}

static inline db_site_slot *db_hashed_site_slot(db_hashed_site *site, const db_class *cls)
{
    return &site->slots[(uint32_t)(uintptr_t)cls * DB_SITE_HASH_FACTOR >> (32 - DB_SITE_SLOT_BITS)];
}

// Each of these three gives what db_lookup would for the site's selector.

static inline db_imp db_site_lookup(db_object *receiver, db_site *site)
{
    struct db_site_entry *entry = atomic_load_explicit(&site->last, memory_order_acquire);
    if (receiver && db_site_entry_serves(entry, receiver->isa))
        return atomic_load_explicit(&entry->imp, memory_order_acquire);
    return db_site_miss(receiver, site);
}

static inline db_imp db_versioned_site_lookup(db_object *receiver, db_versioned_site *site)
{
    struct db_site_entry *entry = atomic_load_explicit(&site->last, memory_order_acquire);
    if (receiver && db_site_entry_serves(entry, receiver->isa) && db_site_entry_is_current(entry))
        return atomic_load_explicit(&entry->imp, memory_order_acquire);
    return db_versioned_site_miss(receiver, site);
}

static inline db_imp db_hashed_site_lookup(db_object *receiver, db_hashed_site *site)
{
    if (receiver) {
        const db_class *cls = receiver->isa;
        struct db_site_entry *entry =
            atomic_load_explicit(db_hashed_site_slot(site, cls), memory_order_acquire);
        if (db_site_entry_serves(entry, cls))
            return atomic_load_explicit(&entry->imp, memory_order_acquire);
    }
    return db_hashed_site_miss(receiver, site);
}
