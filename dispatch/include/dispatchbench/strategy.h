// A strategy decides how lists are prepared and searched, where answers are cached, and what a change
// invalidates. The runtime does the rest: realization, +initialize, resolvers, forwarding and locking.
//
// The entry points run with no lock, while another thread may be inside any other hook. Every other hook
// runs with the runtime locked, and must call only what this header and heap.h declare.
#pragma once

#include <dispatchbench/heap.h>
#include <dispatchbench/messaging.h>
#include <dispatchbench/observer.h>

#define DB_STRATEGY_VERSION 1

#define DB_INLINE static inline __attribute__((always_inline))
#define DB_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define DB_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

enum db_change_kind {
    DB_LISTS_ATTACHED,     // the first `list_count` method lists of `cls` are new
    DB_IMP_REPLACED,       // class_replaceMethod changed methods[0], which `cls` owns
    DB_IMPS_SET,           // method_setImplementation or an exchange changed `method_count` methods
    DB_SUPERCLASS_CHANGED, // `cls` and its metaclass have new superclasses
    DB_FLUSH_REQUESTED     // for `cls` and its metaclass, or for everything if `cls` is NULL
};

// A change to realized classes, already made.
struct db_change {
    enum db_change_kind kind;
    db_class *cls;
    size_t list_count, method_count;
    struct db_changed_method {
        db_class *owner;
        const db_method *method;
        db_imp old_imp;
    } methods[2];
};

// Which objc4 the runtime follows where the two differ outside the strategy.
enum db_rules {
    DB_RULES_DEFAULT, // behaves as 951, without its padding or its uncached first message
    DB_RULES_680,
    DB_RULES_951
};

// For a strategy whose selectors are not simply the addresses of unique names.
struct db_selector_hooks {
    // Replaces each address of a name by its selector. The names outlive the runtime. `expected` counts
    // these and the references about to follow. On failure, nothing is replaced.
    bool (*register_references)(db_runtime *runtime, db_selector *references, size_t count, size_t expected);
    db_selector (*find)(db_runtime *runtime, const char *name); // 0 if it is not registered
    const char *(*name)(db_runtime *runtime, db_selector selector);
};

// The default, for a strategy to build on: a selector is the address of its name, as in uniqued lists.
extern const struct db_selector_hooks db_name_addresses;

// Only the name and the entry points are required.
struct db_strategy {
    uint32_t version; // DB_STRATEGY_VERSION
    const char *name, *summary;
    db_policy policy;
    enum db_rules rules;
    size_t context_bytes;                            // zeroed for each runtime; see db_context
    uintptr_t empty_cache[2];                        // what every class's `cache` starts as
    void (*compute_empty_cache)(uintptr_t words[2]); // the same, for words that are not constants

    // The entry points. DB_DEFINE_ENTRY_POINTS makes them from one probe, or they can be written out.
    // Until they miss they must not block. They check nothing; see db_thread_register before calling one.
    db_imp (*lookup)(db_object *receiver, db_selector selector);
    db_imp send; // objc_msgSend: looks up and jumps to the body
    db_imp (*cached)(const db_class *cls, db_selector selector, size_t *probes);

    // Stores an answer, which may be db_forward or already there. It is called only for initialized classes,
    // and may do nothing, as it should when out of memory.
    void (*fill)(db_class *cls, db_selector selector, db_imp imp);

    // Drops or corrects every answer that the change makes stale. It cannot fail.
    void (*invalidate)(db_runtime *runtime, const struct db_change *change);

    // Readies a list, once, before it is first searched. Its names must stay strings. Default:
    // db_unique_list, or nothing for a strategy with its own selectors.
    bool (*prepare_list)(db_runtime *runtime, db_method_list *list);

    // The first match in one class's own lists, or NULL. Default: a linear scan of uniqued lists.
    db_method *(*search_class)(db_class *cls, db_selector selector);

    // The answer from `cls` upwards, or db_forward. Default: search_class on each class in turn.
    db_imp (*search_chain)(db_class *cls, db_selector selector);

    // Work on a class of a prelinked image that a shared cache's builder could do. It is not yet realized.
    bool (*prelink_class)(db_class *cls);

    // Teardown: release_class for every loaded class and metaclass, realized or not, then release.
    void (*release_class)(db_class *cls);
    void (*release)(db_runtime *runtime);

    const struct db_selector_hooks *selectors; // needs its own search_class
};

// The built-in strategies, ended by NULL, and one of them by name or NULL. So that a mistyped name is not
// taken for the default, after a NULL this thread's next db_runtime_create that has options, but no strategy
// in them, fails with DB_UNKNOWN_STRATEGY.
extern const db_strategy *const db_strategies[];
const db_strategy *db_strategy_named(const char *name);

// Starts the definition of a strategy. Outside the library, it is the one that a plug-in exports.
#ifdef DB_BUILT_IN
#define DB_STRATEGY(identifier) const db_strategy db_strategy_##identifier
#else
#define DB_STRATEGY(identifier) const db_strategy db_plugin_strategy
#endif

// The start of every runtime, which is all that a strategy needs of it.
struct db_runtime_head {
    const db_strategy *strategy;
    void *context;
    db_heap heap;
    db_observer observer;
    void *observer_context;
    uint64_t hash_seed;
};

// Mix this into a hash of names, so that the luck of one constant is not taken for the design's. The harness
// draws it anew for each round. A hash of addresses needs none, since those move too.
DB_INLINE uint64_t db_hash_seed(const db_runtime *runtime)
{
    return ((const struct db_runtime_head *)runtime)->hash_seed;
}

DB_INLINE void *db_context(db_runtime *runtime)
{
    return ((struct db_runtime_head *)runtime)->context;
}

DB_INLINE db_heap *db_runtime_heap(db_runtime *runtime)
{
    return &((struct db_runtime_head *)runtime)->heap;
}

DB_INLINE bool db_is_observed(const db_runtime *runtime)
{
    return DB_UNLIKELY(((const struct db_runtime_head *)runtime)->observer);
}

// Tells the observer, if there is one: DB_OBSERVE(runtime, DB_EVENT_CACHE_FLUSHED, .cls = cls).
#define DB_OBSERVE(runtime, ...)                                                                             \
    (db_is_observed(runtime) ? db_notify(runtime, &(struct db_event){.kind = __VA_ARGS__}) : (void)0)
__attribute__((cold)) void db_notify(db_runtime *runtime, const struct db_event *event);

// Zeroed memory that the entry points may read. Retire it once it is unreachable: it is freed when no
// thread can still be reading it. Retiring cannot fail.
void *db_shared_allocate(db_runtime *runtime, size_t bytes);
void db_shared_retire(db_runtime *runtime, void *block, size_t bytes);

// Rewrites each name in the list to the address that is its selector, and counts the list as dirty memory.
bool db_unique_list(db_runtime *runtime, db_method_list *list);

// The same, then sorts the list by selector, stably.
bool db_unique_and_sort_list(db_runtime *runtime, db_method_list *list);
bool db_sort_list(db_runtime *runtime, db_method_list *list); // for a strategy that uniques names itself

// The first match in such a list, or NULL. A list's names mostly lie together in its image, so its two ends
// rule out most selectors, and the halving that follows has no branch to mispredict.
DB_INLINE db_method *db_search_sorted_list(db_method_list *list, db_selector selector)
{
    db_method *start = list->methods;
    size_t length = list->count;
    if (!length || selector > (db_selector)start[length - 1].name || selector < (db_selector)start->name)
        return NULL;
    for (; length > 1; length -= length / 2) {
        db_method *middle = start + length / 2;
        start = (db_selector)middle[-1].name < selector ? middle : start;
    }
    return (db_selector)start->name == selector ? start : NULL;
}

// Counts a list as dirty memory, once. Call it when writing to one.
void db_mark_rewritten(db_runtime *runtime, db_method_list *list);

// Walks `top` and its realized descendants in preorder; with `top` NULL, every realized class and metaclass:
//   for (db_class *cls = db_first_class(runtime, top); cls; cls = db_next_class(cls, top))
db_class *db_first_class(db_runtime *runtime, db_class *top);

// The next class that is not a descendant of this one.
DB_INLINE db_class *db_skip_subclasses(db_class *cls, const db_class *top)
{
    while (cls != top && !cls->state->next_sibling)
        cls = cls->superclass;
    return cls == top ? NULL : cls->state->next_sibling;
}

DB_INLINE db_class *db_next_class(db_class *cls, const db_class *top)
{
    return cls->state->first_subclass ? cls->state->first_subclass : db_skip_subclasses(cls, top);
}

// Whether the subtree of the metaclass of `change->cls` is affected as well as the class's. A root's subtree
// already holds it.
DB_INLINE bool db_changes_metaclass_too(const struct db_change *change)
{
    return (change->kind == DB_SUPERCLASS_CHANGED || change->kind == DB_FLUSH_REQUESTED) && change->cls &&
           change->cls->superclass && !change->cls->is_metaclass;
}

// Calls `visit` for each realized class whose answers the change may have made stale.
void db_visit_affected(db_runtime *runtime, const struct db_change *change, void (*visit)(db_class *cls));

// A search_class from a search of one list.
DB_INLINE db_method *db_search_lists(db_class *cls, db_selector selector,
                                     db_method *(*search_list)(db_method_list *, db_selector))
{
    struct db_lists lists = db_class_lists(cls, DB_METHODS);
    db_method *method = NULL;
    size_t searched = 0;
    while (searched < lists.count && !method)
        method = search_list(lists.items[searched++], selector);
    for (size_t index = 0; db_is_observed(cls->runtime) && index < searched; index++)
        DB_OBSERVE(cls->runtime, DB_EVENT_LIST_SEARCHED, .cls = cls, .subject = lists.items[index],
                   .selector = selector);
    return method;
}

// The hit path: true if the answer is cached. It adds the number of entries it examines to *probes, which
// costs nothing in a send, where the compiler drops the sum.
typedef bool db_probe(const db_class *cls, db_selector selector, db_imp *imp, size_t *probes);

// db_search_chain, for a strategy that may keep a method's body elsewhere.
DB_INLINE db_imp db_search_chain_with(db_class *cls, db_selector selector, db_probe *probe,
                                      db_method *(*search_class)(db_class *, db_selector),
                                      db_imp (*body_of)(const db_runtime *, const db_method *))
{
    for (;;) {
        const db_method *method = search_class(cls, selector);
        if (method)
            return body_of(cls->runtime, method);
        cls = cls->superclass;
        if (!cls)
            return db_forward;
        if (!probe)
            continue;
        db_imp imp = NULL;
        size_t probes = 0;
        bool hit = probe(cls, selector, &imp, &probes);
        DB_OBSERVE(cls->runtime, DB_EVENT_CACHE_PROBED, .cls = cls, .selector = selector,
                   .imp = hit ? imp : NULL);
        if (hit)
            return imp;
    }
}

DB_INLINE db_imp db_listed_body(const db_runtime *runtime, const db_method *method)
{
    (void)runtime;
    return method->imp;
}

// A search_chain that stops at a superclass's cached answer, unless `probe` is NULL.
DB_INLINE db_imp db_search_chain(db_class *cls, db_selector selector, db_probe *probe,
                                 db_method *(*search_class)(db_class *, db_selector))
{
    return db_search_chain_with(cls, selector, probe, search_class, db_listed_body);
}

// The slow paths of the entry points.
db_imp db_lookup_miss(db_object *receiver, db_selector selector);
uintptr_t db_send_miss(db_object *receiver, db_selector selector, uintptr_t argument);

// Makes the entry points from a DB_INLINE db_probe, aligned as every built-in strategy's are. Name them with
// DB_ENTRY_POINTS(probe).
#define DB_DEFINE_ENTRY_POINTS(probe)                                                                        \
    __attribute__((aligned(64))) static db_imp probe##_lookup(db_object *receiver, db_selector selector)     \
    {                                                                                                        \
        db_imp imp;                                                                                          \
        size_t probes = 0;                                                                                   \
        if (DB_LIKELY(receiver) && DB_LIKELY(probe(receiver->isa, selector, &imp, &probes)))                 \
            return imp;                                                                                      \
        return db_lookup_miss(receiver, selector);                                                           \
    }                                                                                                        \
    __attribute__((aligned(64))) static uintptr_t probe##_send(db_object *receiver, db_selector selector,    \
                                                               uintptr_t argument)                           \
    {                                                                                                        \
        db_imp imp;                                                                                          \
        size_t probes = 0;                                                                                   \
        if (DB_LIKELY(receiver) && DB_LIKELY(probe(receiver->isa, selector, &imp, &probes)))                 \
            return imp(receiver, selector, argument);                                                        \
        return db_send_miss(receiver, selector, argument);                                                   \
    }                                                                                                        \
    static db_imp probe##_cached(const db_class *cls, db_selector selector, size_t *probes)                  \
    {                                                                                                        \
        db_imp imp;                                                                                          \
        return probe(cls, selector, &imp, probes) ? imp : NULL;                                              \
    }

#define DB_ENTRY_POINTS(probe)                                                                               \
    .version = DB_STRATEGY_VERSION, .lookup = probe##_lookup, .send = probe##_send, .cached = probe##_cached
