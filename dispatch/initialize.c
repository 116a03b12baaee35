// +initialize: once for each class, superclass first, with other threads held back until it is over.
//
// No cache is filled for a class until it is initialized. That is what brings other threads here to wait,
// and why a cache hit needs no check.
#include "internal.h"

struct db_initializer {
    db_class *cls;
    pthread_t thread;
    struct db_initializer *next;
};

static enum db_initialization stage_of(const db_class *cls)
{
    return atomic_load_explicit(&cls->state->initialization, memory_order_relaxed);
}

// A class and its metaclass share one stage; both hold it, so that a miss reads only its own class.
static void set_stage(db_class *cls, enum db_initialization stage)
{
    atomic_store_explicit(&cls->state->initialization, (uint8_t)stage, memory_order_relaxed);
    atomic_store_explicit(&cls->isa->state->initialization, (uint8_t)stage, memory_order_relaxed);
}

// A class whose +initialize ended inside its superclass's counts as initialized only when that one is.
bool db_settle_initialization(db_class *cls)
{
    cls = db_instance_side(cls);
    const db_class *ancestor = cls;
    while (stage_of(ancestor) == DB_FINISHED && ancestor->superclass)
        ancestor = ancestor->superclass;
    if (stage_of(ancestor) == DB_NOT_BEGUN || stage_of(ancestor) == DB_RUNNING)
        return false;
    set_stage(cls, DB_INITIALIZED);
    return true;
}

static bool runs_on_this_thread(const db_class *cls)
{
    const struct db_initializer *initializer = cls->runtime->initializers;
    while (initializer->cls != cls)
        initializer = initializer->next;
    return pthread_equal(initializer->thread, pthread_self());
}

// The highest class that this thread must initialize or wait for before it may message `cls`.
static db_class *highest_obstacle(db_class *cls)
{
    db_class *obstacle = NULL;
    for (; cls && stage_of(cls) != DB_INITIALIZED; cls = cls->superclass)
        if (stage_of(cls) == DB_NOT_BEGUN || (stage_of(cls) == DB_RUNNING && !runs_on_this_thread(cls)))
            obstacle = cls;
    return obstacle;
}

static void wait_for(db_class *cls)
{
    db_runtime *runtime = cls->runtime;
    runtime->waiting_threads++;
    db_unlock(runtime);
    pthread_mutex_lock(&runtime->monitor);
    while (stage_of(cls) == DB_RUNNING)
        pthread_cond_wait(&runtime->initialized, &runtime->monitor);
    pthread_mutex_unlock(&runtime->monitor);
    db_lock(runtime);
    runtime->waiting_threads--;
}

static void send_initialize(db_class *cls)
{
    db_runtime *runtime = cls->runtime;
    struct db_initializer initializer = {cls, pthread_self(), runtime->initializers};
    runtime->initializers = &initializer;
    set_stage(cls, DB_RUNNING);

    // An ordinary message, so it is inherited and a category can hide it. The cache is still empty.
    db_selector selector = runtime->known[DB_SELECTOR_INITIALIZE];
    DB_OBSERVE(runtime, DB_EVENT_MISS, .cls = cls->isa, .selector = selector);
    db_imp imp = runtime->hooks.search_chain(cls->isa, selector);
    DB_OBSERVE(runtime, DB_EVENT_INITIALIZE, .cls = cls, .imp = imp);
    db_unlock(runtime);
    imp(db_class_object(cls), selector, 0);
    db_lock(runtime);

    struct db_initializer **link = &runtime->initializers;
    while (*link != &initializer)
        link = &(*link)->next;
    *link = initializer.next;
    set_stage(cls, DB_FINISHED);
    db_settle_initialization(cls);
    if (runtime->waiting_threads) {
        pthread_mutex_lock(&runtime->monitor);
        pthread_cond_broadcast(&runtime->initialized);
        pthread_mutex_unlock(&runtime->monitor);
    }
}

void db_initialize(db_class *cls)
{
    cls = db_instance_side(cls);
    for (db_class *obstacle; (obstacle = highest_obstacle(cls));) {
        if (stage_of(obstacle) == DB_NOT_BEGUN)
            send_initialize(obstacle);
        else
            wait_for(obstacle);
    }
}
