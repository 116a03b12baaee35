// The entries that site caches share: for each selector, a table of them by class.
//
// Sites read a table with no lock and may keep an old one for good. That is safe because a table only ever
// gains entries, and lasts as long as the runtime. Tables double, so the old ones take less than the newest.
#pragma once

#include "internal.h"

#include <dispatchbench/sites.h>

enum db_site_invalidation {
    DB_BY_ENTRY,
    DB_BY_VERSION,
    DB_SITE_INVALIDATIONS
};

#define DB_STALE_ENTRY ((uintptr_t)1)

// Open-addressed, and at most half full.
struct db_site_table {
    uint32_t mask, count;
    db_site_slot slots[];
};

DB_INLINE db_class *db_class_of_entry(struct db_site_entry *entry)
{
    return (db_class *)(atomic_load_explicit(&entry->cls, memory_order_relaxed) & ~DB_STALE_ENTRY);
}

// Gives the class's entry, stale or not, or NULL. *place is where it is, or belongs.
DB_INLINE struct db_site_entry *db_find_site_entry(struct db_site_table *table, const db_class *cls,
                                                   uint32_t *place)
{
    for (*place = (uint32_t)((uintptr_t)cls * UINT64_C(0x9E3779B97F4A7C15) >> 32);; ++*place) {
        *place &= table->mask;
        struct db_site_entry *entry = atomic_load_explicit(&table->slots[*place], memory_order_acquire);
        if (!entry || DB_LIKELY(db_class_of_entry(entry) == cls))
            return entry;
    }
}

// Call these two unlocked. From the first on, changes reach the entries and count in db_site_version.
bool db_open_site_entries(db_runtime *runtime);

// An answer that a lookup gave after db_site_version was read.
struct db_site_answer {
    db_class *cls;
    db_imp imp;
    uint64_t version;
};

// Brings the site's table up to date as well. NULL if the answer cannot be kept.
struct db_site_entry *db_keep_site_answer(struct db_site_head *site, enum db_site_invalidation invalidation,
                                          struct db_site_answer answer);

void db_release_site_entries(db_runtime *runtime);
