// Setting up and tearing down the part of a runtime that dispatch/ owns.
#include "internal.h"
#include "site_entries.h"

static void invalidate_nothing(db_runtime *runtime, const struct db_change *change)
{
    (void)runtime, (void)change;
}

static db_imp search_each_class(db_class *cls, db_selector selector)
{
    return db_search_chain(cls, selector, NULL, cls->runtime->hooks.search_class);
}

static void fill_in_defaults(db_strategy *hooks)
{
    if (hooks->policy == DB_POLICY_DEFAULT)
        hooks->policy = DB_POLICY_HEADROOM;
    if (!hooks->selectors) {
        hooks->selectors = &db_name_addresses;
        hooks->prepare_list = hooks->prepare_list ? hooks->prepare_list : db_unique_list;
        hooks->search_class = hooks->search_class ? hooks->search_class : db_scan_class;
    }
    if (hooks->compute_empty_cache)
        hooks->compute_empty_cache(hooks->empty_cache);
    hooks->search_chain = hooks->search_chain ? hooks->search_chain : search_each_class;
    hooks->invalidate = hooks->invalidate ? hooks->invalidate : invalidate_nothing;
}

static void create_locks(db_runtime *runtime)
{
    // A stream of misses must not starve an attach.
    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
#ifdef __GLIBC__
    pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
#endif
    pthread_rwlock_init(&runtime->shared_lock, &attributes);
    pthread_rwlockattr_destroy(&attributes);
    pthread_mutex_init(&runtime->lock, NULL);
    pthread_mutex_init(&runtime->monitor, NULL);
    pthread_cond_init(&runtime->initialized, NULL);
}

db_status db_runtime_open(db_runtime *runtime, const db_strategy *strategy)
{
    create_locks(runtime);
    if (strategy->version != DB_STRATEGY_VERSION || !strategy->lookup || !strategy->send ||
        !strategy->cached || (strategy->selectors && !strategy->search_class) ||
        (unsigned)strategy->rules > DB_RULES_951)
        return DB_INVALID_ARGUMENT;
    if (strategy->context_bytes) {
        runtime->head.context = db_allocate_zeroed(&runtime->head.heap, strategy->context_bytes);
        if (!runtime->head.context)
            return DB_NO_MEMORY;
    }
    runtime->head.strategy = strategy;
    runtime->hooks = *strategy;
    fill_in_defaults(&runtime->hooks);
    runtime->traits = db_traits_of(strategy);
    runtime->selectors.kind = runtime->traits.name_table;
    return DB_OK;
}

void db_runtime_close(db_runtime *runtime)
{
    db_heap *heap = &runtime->head.heap;
    if (runtime->hooks.release)
        runtime->hooks.release(runtime);
    db_free(heap, runtime->head.context, runtime->hooks.context_bytes);
    db_release_garbage(runtime);
    db_release_site_entries(runtime);
    db_map_release(heap, &runtime->remapped);
    db_arena_release(heap, &runtime->small_blocks.arena);
    db_name_set_release(heap, &runtime->selectors);
    db_arena_release(heap, &runtime->copied_names);
    pthread_rwlock_destroy(&runtime->shared_lock);
    pthread_mutex_destroy(&runtime->lock);
    pthread_mutex_destroy(&runtime->monitor);
    pthread_cond_destroy(&runtime->initialized);
}
