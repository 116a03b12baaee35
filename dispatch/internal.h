// What the files of dispatch/ share with each other and with attach/.
#pragma once

#include "block_pool.h"
#include "name_set.h"
#include "pointer_map.h"
#include "traits.h"

#include <dispatchbench/strategy.h>
#include <pthread.h>

// The selectors that the runtime itself sends.
enum db_known_selector {
    DB_SELECTOR_LOAD,
    DB_SELECTOR_INITIALIZE,
    DB_SELECTOR_RESOLVE_INSTANCE,
    DB_SELECTOR_RESOLVE_CLASS,
    DB_SELECTOR_DEALLOC,
    DB_SELECTOR_COPY,
    DB_KNOWN_SELECTORS
};

struct db_garbage {
    struct db_retired *items;
    size_t count, bytes;
    size_t live_blocks; // shared blocks not yet retired
    uint32_t capacity;
    uint32_t sealed_count; // the oldest items, which may go once every thread has reached `sealed_epoch`
    uint64_t sealed_epoch;
    db_thread *threads;
};

struct db_runtime {
    struct db_runtime_head head;
    db_strategy hooks; // the strategy, with its defaults filled in
    struct db_traits traits;
    uint32_t waiting_threads; // for a +initialize to end

    // Parallel searches take the read side of `shared_lock`, and fill under `lock`. Otherwise `lock` is the
    // only one.
    pthread_mutex_t lock;
    pthread_rwlock_t shared_lock;

    db_status (*realize)(db_class *cls); // installed by attach/; runs with the runtime locked
    db_class *first_root;
    db_imp forward_handler;
    uint64_t rewritten_bytes;
    struct db_pointer_map remapped; // the new body of each small method that has been swizzled

    struct db_name_set selectors; // unless the strategy keeps its own
    struct db_arena copied_names;
    db_selector known[DB_KNOWN_SELECTORS];

    struct db_initializer *initializers; // the +initialize calls under way
    pthread_mutex_t monitor;
    pthread_cond_t initialized;

    struct db_garbage garbage;
    struct db_block_pool small_blocks;

    struct db_site_entries *sites; // NULL until a site cache is used
};

// runtime_state.c. Closing is safe after a failed opening.
db_status db_runtime_open(db_runtime *runtime, const db_strategy *strategy);
void db_runtime_close(db_runtime *runtime);

DB_INLINE void db_lock(db_runtime *runtime)
{
    if (runtime->traits.searches_in_parallel)
        pthread_rwlock_wrlock(&runtime->shared_lock);
    else
        pthread_mutex_lock(&runtime->lock);
}

DB_INLINE void db_lock_for_search(db_runtime *runtime)
{
    if (runtime->traits.searches_in_parallel)
        pthread_rwlock_rdlock(&runtime->shared_lock);
    else
        pthread_mutex_lock(&runtime->lock);
}

DB_INLINE void db_unlock(db_runtime *runtime)
{
    if (runtime->traits.searches_in_parallel)
        pthread_rwlock_unlock(&runtime->shared_lock);
    else
        pthread_mutex_unlock(&runtime->lock);
}

DB_INLINE bool db_is_loaded(const db_class *cls)
{
    return cls && cls->linked;
}

// strategies.c: whether db_strategy_named has met an unknown name on this thread since this was last asked.
bool db_take_unknown_strategy_name(void);

// messaging.c: lookups that run no +initialize. Call them unlocked.
db_imp db_lookup_quietly(db_class *cls, db_selector selector);
void db_resolve_method(db_class *cls, db_selector selector); // runs resolvers, if nothing answers

// The functions below need the runtime locked.

// selectors.c
bool db_register_known_selectors(db_runtime *runtime, size_t expected);

// method_lists.c
bool db_prepare_list(db_runtime *runtime, db_method_list *list);
bool db_prelink_list(db_runtime *runtime, db_method_list *list); // the same, but small lists too
db_method *db_scan_class(db_class *cls, db_selector selector);

// class_tree.c
void db_link_class(db_class *cls);
void db_unlink_class(db_class *cls);

// initialize.c
enum db_initialization {
    DB_NOT_BEGUN,
    DB_RUNNING,
    DB_FINISHED, // but not yet seen to have an initialized superclass
    DB_INITIALIZED
};
bool db_settle_initialization(db_class *cls);
void db_initialize(db_class *cls); // drops the lock while +initialize runs

DB_INLINE bool db_is_initialized(db_class *cls)
{
    return DB_LIKELY(atomic_load_explicit(&cls->state->initialization, memory_order_relaxed) ==
                     DB_INITIALIZED) ||
           db_settle_initialization(cls);
}

// reclaim.c
bool db_is_registered(const db_runtime *runtime, pthread_t identity);
void db_collect_garbage(db_runtime *runtime);
void db_release_garbage(db_runtime *runtime);
