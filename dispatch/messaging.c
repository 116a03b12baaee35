// Sends, and what follows a cache miss: objc4's lookUpImpOrForward.
#include "internal.h"
#include "readers.h"

enum lookup_steps {
    INITIALIZE = 1,
    RESOLVE = 2
};

uintptr_t db_forward(db_object *self, db_selector selector, uintptr_t argument)
{
    db_imp handler = self && db_is_loaded(self->isa) ? self->isa->runtime->forward_handler : NULL;
    return handler ? handler(self, selector, argument) : 0;
}

uintptr_t db_nil_method(db_object *self, db_selector selector, uintptr_t argument)
{
    (void)self, (void)selector, (void)argument;
    return 0;
}

uintptr_t db_no_memory_method(db_object *self, db_selector selector, uintptr_t argument)
{
    (void)self, (void)selector, (void)argument;
    return 0;
}

uintptr_t db_invalid_method(db_object *self, db_selector selector, uintptr_t argument)
{
    (void)self, (void)selector, (void)argument;
    return 0;
}

// Realizes the class and perhaps initializes it. The search lock is held before and after.
static db_status make_ready(db_class *cls, bool initialize)
{
    db_runtime *runtime = cls->runtime;
    if (runtime->traits.searches_in_parallel) {
        db_unlock(runtime);
        db_lock(runtime);
    }
    db_status status = cls->state ? DB_OK : runtime->realize(cls);
    if (status == DB_OK && initialize)
        db_initialize(cls);
    if (runtime->traits.searches_in_parallel) {
        db_unlock(runtime);
        db_lock_for_search(runtime);
    }
    return status;
}

static void call_resolver(db_class *receiver, enum db_known_selector which, db_class *cls,
                          db_selector selector)
{
    db_runtime *runtime = cls->runtime;
    db_selector resolver = runtime->known[which];
    if (db_lookup_quietly(receiver->isa, resolver) == db_forward)
        return;
    db_imp imp = db_lookup(db_class_object(receiver), resolver);
    DB_OBSERVE(runtime, DB_EVENT_RESOLVER, .cls = receiver, .selector = resolver, .imp = imp);
    imp(db_class_object(receiver), resolver, selector);
    db_lookup_quietly(cls, selector); // caches the outcome, whatever the resolver claimed
}

static void run_resolvers(db_class *cls, db_selector selector)
{
    if (cls->is_metaclass) {
        call_resolver(db_instance_side(cls), DB_SELECTOR_RESOLVE_CLASS, cls, selector);
        if (db_lookup_quietly(cls, selector) != db_forward)
            return;
    }
    call_resolver(cls, DB_SELECTOR_RESOLVE_INSTANCE, cls, selector);
}

DB_INLINE void fill_cache(db_runtime *runtime, db_class *cls, db_selector selector, db_imp imp)
{
    if (!runtime->hooks.fill)
        return;
    if (runtime->traits.searches_in_parallel)
        pthread_mutex_lock(&runtime->lock);
    runtime->hooks.fill(cls, selector, imp);
    DB_OBSERVE(runtime, DB_EVENT_CACHE_FILLED, .cls = cls, .selector = selector, .imp = imp);
    if (runtime->traits.searches_in_parallel)
        pthread_mutex_unlock(&runtime->lock);
}

// Another miss may replace a superclass's table meanwhile, so this reads as a cache hit does.
static db_imp search_beside_fills(db_class *cls, db_selector selector)
{
    db_runtime *runtime = cls->runtime;
    bool marked = db_is_listed_reader() || db_list_this_reader();
    if (marked)
        db_start_reading();
    else
        pthread_mutex_lock(&runtime->lock);
    db_imp imp = runtime->hooks.search_chain(cls, selector);
    if (marked)
        db_stop_reading();
    else
        pthread_mutex_unlock(&runtime->lock);
    return imp;
}

DB_INLINE db_imp search(db_runtime *runtime, db_class *cls, db_selector selector)
{
    return runtime->traits.searches_in_parallel ? search_beside_fills(cls, selector)
                                                : runtime->hooks.search_chain(cls, selector);
}

static db_imp lookup_uncached(db_class *cls, db_selector selector, unsigned steps)
{
    db_runtime *runtime = cls->runtime;
    db_lock_for_search(runtime);
    DB_OBSERVE(runtime, DB_EVENT_MISS, .cls = cls, .selector = selector);

    bool may_fill = true;
    if (DB_UNLIKELY(!cls->state || !db_is_initialized(cls))) {
        if (make_ready(cls, steps & INITIALIZE) != DB_OK) {
            db_unlock(runtime);
            return db_no_memory_method;
        }
        may_fill = !runtime->traits.leaves_first_send_uncached && db_is_initialized(cls);
    }

    db_imp imp = runtime->traits.probes_again_when_locked ? db_cached(cls, selector, NULL) : NULL;
    if (!imp) {
        imp = search(runtime, cls, selector);
        if (DB_UNLIKELY(imp == db_forward) && (steps & RESOLVE)) {
            db_unlock(runtime);
            run_resolvers(cls, selector);
            db_lock_for_search(runtime);
            imp = db_cached(cls, selector, NULL);
            may_fill &= !imp;
            imp = imp ? imp : search(runtime, cls, selector);
        }
        if (may_fill)
            fill_cache(runtime, cls, selector, imp);
    }
    db_unlock(runtime);
    return imp;
}

db_imp db_lookup_quietly(db_class *cls, db_selector selector)
{
    db_imp imp = db_cached(cls, selector, NULL);
    return imp ? imp : lookup_uncached(cls, selector, 0);
}

void db_resolve_method(db_class *cls, db_selector selector)
{
    if (cls->runtime->traits.get_method_always_misses || !db_cached(cls, selector, NULL))
        lookup_uncached(cls, selector, RESOLVE);
}

// A miss may block, or run any code, so it is no part of the read that led to it.
__attribute__((noinline)) static db_imp miss_between_reads(db_class *cls, db_selector selector)
{
    db_stop_reading();
    db_imp imp = lookup_uncached(cls, selector, INITIALIZE | RESOLVE);
    db_start_reading();
    return imp;
}

db_imp db_lookup_miss(db_object *receiver, db_selector selector)
{
    if (!receiver)
        return db_nil_method;
    return db_is_reading() ? miss_between_reads(receiver->isa, selector)
                           : lookup_uncached(receiver->isa, selector, INITIALIZE | RESOLVE);
}

uintptr_t db_send_miss(db_object *receiver, db_selector selector, uintptr_t argument)
{
    return db_lookup_miss(receiver, selector)(receiver, selector, argument);
}

DB_INLINE bool is_askable(const db_class *cls, db_selector selector)
{
    return DB_LIKELY(selector) && DB_LIKELY(cls) && DB_LIKELY(cls->linked);
}

DB_INLINE db_imp lookup_marked(db_object *receiver, db_selector selector)
{
    db_start_reading();
    db_imp imp = receiver->isa->runtime->hooks.lookup(receiver, selector);
    db_stop_reading();
    return imp;
}

__attribute__((cold, noinline)) static db_imp lookup_first(db_object *receiver, db_selector selector)
{
    return db_list_this_reader() ? lookup_marked(receiver, selector) : db_lookup_miss(receiver, selector);
}

DB_INLINE db_imp lookup(db_object *receiver, db_selector selector)
{
    if (DB_UNLIKELY(!receiver))
        return db_nil_method;
    if (!is_askable(receiver->isa, selector))
        return db_invalid_method;
    if (DB_LIKELY(DB_KNOWN_SINGLE_THREADED))
        return receiver->isa->runtime->hooks.lookup(receiver, selector);
    return db_is_listed_reader() ? lookup_marked(receiver, selector) : lookup_first(receiver, selector);
}

__attribute__((aligned(64))) db_imp db_lookup(db_object *receiver, db_selector selector)
{
    return lookup(receiver, selector);
}

db_imp db_lookup_from(db_class *start, db_selector selector)
{
    return lookup(&(db_object){start}, selector);
}

DB_INLINE db_status call(db_imp imp, db_object *receiver, db_selector selector, uintptr_t argument,
                         uintptr_t *result)
{
    db_status status = DB_OK;
    if (DB_UNLIKELY(imp == db_no_memory_method))
        status = DB_NO_MEMORY;
    else if (DB_UNLIKELY(imp == db_invalid_method))
        status = DB_INVALID_ARGUMENT;
    else if (DB_UNLIKELY(imp == db_forward) && !receiver->isa->runtime->forward_handler)
        status = DB_UNRECOGNIZED_SELECTOR;
    uintptr_t value = imp(receiver, selector, argument);
    if (result)
        *result = value;
    return status;
}

__attribute__((aligned(64))) db_status db_send(db_object *receiver, db_selector selector, uintptr_t argument,
                                               uintptr_t *result)
{
    return call(lookup(receiver, selector), receiver, selector, argument, result);
}

static db_imp lookup_super(const db_object *receiver, db_class *current, db_selector selector)
{
    if (!receiver)
        return db_nil_method;
    if (!is_askable(current, selector) || !db_is_loaded(receiver->isa) ||
        receiver->isa->runtime != current->runtime)
        return db_invalid_method;
    db_class *start = __atomic_load_n(&current->superclass, __ATOMIC_ACQUIRE);
    if (!start)
        return db_forward; // a root's instance methods have classes as receivers too
    return receiver->isa->is_metaclass == current->is_metaclass ? db_lookup_from(start, selector)
                                                                : db_invalid_method;
}

db_status db_send_super(db_object *receiver, db_class *current, db_selector selector, uintptr_t argument,
                        uintptr_t *result)
{
    return call(lookup_super(receiver, current, selector), receiver, selector, argument, result);
}

db_imp db_search(db_class *start, db_selector selector)
{
    if (!is_askable(start, selector))
        return db_invalid_method;
    db_runtime *runtime = start->runtime;
    db_lock_for_search(runtime);
    db_imp imp = start->state || make_ready(start, false) == DB_OK ? search(runtime, start, selector)
                                                                   : db_no_memory_method;
    db_unlock(runtime);
    return imp;
}

db_imp db_cached(db_class *cls, db_selector selector, size_t *probes)
{
    if (!is_askable(cls, selector) || !(db_is_listed_reader() || db_list_this_reader()))
        return NULL;
    size_t ignored = 0;
    db_start_reading();
    db_imp imp = cls->runtime->hooks.cached(cls, selector, probes ? probes : &ignored);
    db_stop_reading();
    return imp;
}

void db_flush_caches(db_runtime *runtime, db_class *cls)
{
    if (!runtime || (cls && cls->runtime != runtime))
        return;
    db_lock(runtime);
    if (!cls || cls->state)
        runtime->hooks.invalidate(runtime, &(struct db_change){.kind = DB_FLUSH_REQUESTED, .cls = cls});
    if (!cls)
        db_collect_garbage(runtime);
    db_unlock(runtime);
}
