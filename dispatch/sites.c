// What follows a site's miss. Mostly the selector's table has the entry, and no lock is taken.
#include "site_entries.h"

// Where a new site points, so that the hit path needs no test for an empty one.
static struct db_versioned_entry no_entry = {.entry.cls = DB_STALE_ENTRY};

void db_site_init(db_site *site, db_selector selector)
{
    *site = (db_site){&no_entry.entry, {.selector = selector}};
}

void db_versioned_site_init(db_versioned_site *site, db_selector selector)
{
    *site = (db_versioned_site){&no_entry.entry, {.selector = selector}};
}

void db_hashed_site_init(db_hashed_site *site, db_selector selector)
{
    for (size_t index = 0; index < 1 << DB_SITE_SLOT_BITS; index++)
        atomic_init(&site->slots[index], &no_entry.entry);
    site->head = (struct db_site_head){.selector = selector};
}

// A forwarded send is never kept, so it is the strategy that decides whether resolvers run again.
static bool is_method(db_imp imp)
{
    return imp != db_forward && imp != db_no_memory_method;
}

// `entry` is the class's, if the site's table has one.
__attribute__((noinline)) static db_imp refill(db_object *receiver, struct db_site_head *site,
                                               db_site_slot *slot, struct db_site_entry *entry,
                                               enum db_site_invalidation invalidation)
{
    db_class *cls = receiver->isa;
    if (!site->selector || !db_is_loaded(cls))
        return db_invalid_method;
    bool is_open = db_open_site_entries(cls->runtime);
    uint64_t version = atomic_load_explicit(&db_site_version, memory_order_acquire);
    db_imp imp = db_lookup_from(cls, site->selector);
    if (!is_open || !is_method(imp))
        return imp;
    // Most changes leave most answers alone. If another has come meanwhile, this version is merely outdated.
    if (invalidation == DB_BY_VERSION && entry &&
        atomic_load_explicit(&entry->imp, memory_order_acquire) == imp)
        atomic_store_explicit(&((struct db_versioned_entry *)entry)->version, version, memory_order_release);
    else
        entry = db_keep_site_answer(site, invalidation, (struct db_site_answer){cls, imp, version});
    if (entry)
        atomic_store_explicit(slot, entry, memory_order_release);
    return imp;
}

DB_INLINE db_imp miss(db_object *receiver, struct db_site_head *site, db_site_slot *slot,
                      enum db_site_invalidation invalidation)
{
    struct db_site_table *table = atomic_load_explicit(&site->table, memory_order_acquire);
    struct db_site_entry *entry =
        DB_LIKELY(table) ? db_find_site_entry(table, receiver->isa, &(uint32_t){0}) : NULL;
    if (DB_UNLIKELY(!entry) || !db_site_entry_serves(entry, receiver->isa) ||
        (invalidation == DB_BY_VERSION && !db_site_entry_is_current(entry)))
        return refill(receiver, site, slot, entry, invalidation);
    atomic_store_explicit(slot, entry, memory_order_release);
    return atomic_load_explicit(&entry->imp, memory_order_acquire);
}

__attribute__((aligned(64))) db_imp db_site_miss(db_object *receiver, db_site *site)
{
    return DB_LIKELY(receiver) ? miss(receiver, &site->head, &site->last, DB_BY_ENTRY) : db_nil_method;
}

__attribute__((aligned(64))) db_imp db_versioned_site_miss(db_object *receiver, db_versioned_site *site)
{
    return DB_LIKELY(receiver) ? miss(receiver, &site->head, &site->last, DB_BY_VERSION) : db_nil_method;
}

__attribute__((aligned(64))) db_imp db_hashed_site_miss(db_object *receiver, db_hashed_site *site)
{
    return DB_LIKELY(receiver)
               ? miss(receiver, &site->head, db_hashed_site_slot(site, receiver->isa), DB_BY_ENTRY)
               : db_nil_method;
}
