// objc4-680, objc4-951 and objc4-951-arm64: models of Apple's runtime.
//
// Lists are uniqued and sorted in place when their class is realized, and searched one by one. Each class
// caches its own answers at 16 bytes a bucket. Attaching methods erases the caches of the class and all its
// subclasses. A swizzle erases every cache in 680, and in 951 each cache that holds the old answer.
#include "objc4_cache.h"
#include "sorted_search.h"

enum {
    LINEAR_TAIL_951 = 4
};

DB_INLINE db_method *search_list_951(db_method_list *list, db_selector selector)
{
    return search_sorted(list, selector, LINEAR_TAIL_951);
}

DB_INLINE db_method *search_class_951(db_class *cls, db_selector selector)
{
    return db_search_lists(cls, selector, search_list_951);
}

DB_INLINE bool holds_old_answer(const struct variant *variant, const db_class *cls,
                                const struct db_change *change)
{
    for (size_t index = 0; index < change->method_count; index++) {
        const struct db_changed_method *changed = &change->methods[index];
        db_imp imp;
        size_t probes = 0;
        if (probe_cache(variant, cls, (db_selector)changed->method->name, &imp, &probes) &&
            imp == changed->old_imp)
            return true;
    }
    return false;
}

DB_INLINE void flush_subtree(const struct variant *variant, db_runtime *runtime, db_class *top,
                             const struct db_change *change)
{
    bool selective = !variant->erases_on_any_swizzle && change->method_count;
    for (db_class *cls = db_first_class(runtime, top); cls; cls = db_next_class(cls, top)) {
        __builtin_prefetch(cls->state->next_sibling);
        DB_OBSERVE(runtime, DB_EVENT_CLASS_VISITED, .cls = cls);
        if (!selective || holds_old_answer(variant, cls, change))
            erase_cache(variant, cls);
    }
}

DB_INLINE void flush_caches(const struct variant *variant, db_runtime *runtime,
                            const struct db_change *change)
{
    // objc4 does not know which class owns a swizzled method.
    db_class *top = change->kind == DB_IMPS_SET ? NULL : change->cls;
    flush_subtree(variant, runtime, top, change);

    if (top && (variant->flushes_isa_too ? top->superclass != NULL : db_changes_metaclass_too(change)))
        flush_subtree(variant, runtime, top->isa, change);
}

// Binds the shared functions to one variant.
#define DEFINE_HOOKS(model, variant, search)                                                                 \
    DB_INLINE bool model(const db_class *cls, db_selector selector, db_imp *imp, size_t *probes)             \
    {                                                                                                        \
        return probe_cache(variant, cls, selector, imp, probes);                                             \
    }                                                                                                        \
    DB_DEFINE_ENTRY_POINTS(model)                                                                            \
    static db_imp model##_search_chain(db_class *cls, db_selector selector)                                  \
    {                                                                                                        \
        return db_search_chain(cls, selector, model, search);                                                \
    }                                                                                                        \
    static void model##_fill(db_class *cls, db_selector selector, db_imp imp)                                \
    {                                                                                                        \
        fill_cache(variant, cls, selector, imp);                                                             \
    }                                                                                                        \
    static void model##_invalidate(db_runtime *runtime, const struct db_change *change)                      \
    {                                                                                                        \
        flush_caches(variant, runtime, change);                                                              \
    }                                                                                                        \
    static void model##_release_class(db_class *cls)                                                         \
    {                                                                                                        \
        release_cache(variant, cls);                                                                         \
    }                                                                                                        \
    static void model##_release(db_runtime *runtime)                                                         \
    {                                                                                                        \
        release_empty_tables(variant, runtime);                                                              \
    }

#define HOOKS(model, search)                                                                                 \
    DB_ENTRY_POINTS(model),                                                                                  \
        .context_bytes = sizeof(struct model_context), .empty_cache = {(uintptr_t)shared_empty_table},       \
        .prepare_list = db_unique_and_sort_list, .search_class = (search),                                   \
        .search_chain = model##_search_chain, .fill = model##_fill, .invalidate = model##_invalidate,        \
        .release_class = model##_release_class, .release = model##_release

DEFINE_HOOKS(objc4_680, &variant_680, search_class_by_halves)
DEFINE_HOOKS(objc4_951, &variant_951, search_class_951)
DEFINE_HOOKS(objc4_951_arm64, &variant_951_arm64, search_class_951)

DB_STRATEGY(objc4_680) = {
    .name = "objc4-680",
    .summary = "a model of Apple's objc4-680 on x86-64",
    .policy = DB_POLICY_REALLOC_MEMMOVE,
    .rules = DB_RULES_680,
    HOOKS(objc4_680, search_class_by_halves),
};

DB_STRATEGY(objc4_951) = {
    .name = "objc4-951",
    .summary = "a model of Apple's objc4-951.1 on x86-64",
    .policy = DB_POLICY_MALLOC_COPY,
    .rules = DB_RULES_951,
    HOOKS(objc4_951, search_class_951),
};

DB_STRATEGY(objc4_951_arm64) = {
    .name = "objc4-951-arm64",
    .summary = "a model of Apple's objc4-951.1 with the cache that it has on arm64",
    .policy = DB_POLICY_MALLOC_COPY,
    .rules = DB_RULES_951,
    HOOKS(objc4_951_arm64, search_class_951),
};
