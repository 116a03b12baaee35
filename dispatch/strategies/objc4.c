// objc4-680, objc4-951, objc4-951-arm64 and objc4-951-small: models of Apple's runtime.
//
// Lists are uniqued and sorted in place when their class is realized, and searched one by one. Each class
// caches its own answers at 16 bytes a bucket. Attaching methods erases the caches of the class and all its
// subclasses. A swizzle erases every cache in 680, and in 951 each cache that holds the old answer.
// objc4-951-small leaves its lists as they are, and scans them.
#include "../small_lists.h"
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

DB_INLINE db_method *search_small_list(db_method_list *list, db_selector selector)
{
    return list->flags & DB_LIST_PREPARED ? search_list_951(list, selector)
                                          : db_scan_small_list(list, selector);
}

DB_INLINE db_method *search_class_small(db_class *cls, db_selector selector)
{
    return db_search_lists(cls, selector, search_small_list);
}

DB_INLINE bool holds_old_answer(const struct variant *variant, const db_class *cls,
                                const struct db_change *change, const db_selector *selectors)
{
    for (size_t index = 0; index < change->method_count; index++) {
        db_imp imp;
        size_t probes = 0;
        if (probe_cache(variant, cls, selectors[index], &imp, &probes) &&
            imp == change->methods[index].old_imp)
            return true;
    }
    return false;
}

// A name in a small list is not uniqued.
DB_INLINE db_selector selector_of(const db_runtime *runtime, const db_method *method)
{
    return (db_selector)(runtime->traits.has_small_lists ? db_name_set_find(&runtime->selectors, method->name)
                                                         : method->name);
}

DB_INLINE void flush_subtree(const struct variant *variant, db_runtime *runtime, db_class *top,
                             const struct db_change *change)
{
    bool selective = !variant->erases_on_any_swizzle && change->method_count;
    db_selector selectors[2] = {0};
    for (size_t index = 0; selective && index < change->method_count; index++)
        selectors[index] = selector_of(runtime, change->methods[index].method);
    for (db_class *cls = db_first_class(runtime, top); cls; cls = db_next_class(cls, top)) {
        __builtin_prefetch(cls->state->next_sibling);
        DB_OBSERVE(runtime, DB_EVENT_CLASS_VISITED, .cls = cls);
        if (!selective || holds_old_answer(variant, cls, change, selectors))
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
#define DEFINE_HOOKS(model, variant, search, body_of)                                                        \
    DB_INLINE bool model(const db_class *cls, db_selector selector, db_imp *imp, size_t *probes)             \
    {                                                                                                        \
        return probe_cache(variant, cls, selector, imp, probes);                                             \
    }                                                                                                        \
    DB_DEFINE_ENTRY_POINTS(model)                                                                            \
    static db_imp model##_search_chain(db_class *cls, db_selector selector)                                  \
    {                                                                                                        \
        return db_search_chain_with(cls, selector, model, search, body_of);                                  \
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

#define HOOKS(model, prepare, search)                                                                        \
    DB_ENTRY_POINTS(model),                                                                                  \
        .context_bytes = sizeof(struct model_context), .empty_cache = {(uintptr_t)shared_empty_table},       \
        .prepare_list = (prepare), .search_class = (search), .search_chain = model##_search_chain,           \
        .fill = model##_fill, .invalidate = model##_invalidate, .release_class = model##_release_class,      \
        .release = model##_release

DEFINE_HOOKS(objc4_680, &variant_680, search_class_by_halves, db_listed_body)
DEFINE_HOOKS(objc4_951, &variant_951, search_class_951, db_listed_body)
DEFINE_HOOKS(objc4_951_arm64, &variant_951_arm64, search_class_951, db_listed_body)
DEFINE_HOOKS(objc4_951_small, &variant_951, search_class_small, db_body_of)

DB_STRATEGY(objc4_680) = {
    .name = "objc4-680",
    .summary = "a model of Apple's objc4-680 on x86-64",
    .policy = DB_POLICY_REALLOC_MEMMOVE,
    .rules = DB_RULES_680,
    HOOKS(objc4_680, db_unique_and_sort_list, search_class_by_halves),
};

DB_STRATEGY(objc4_951) = {
    .name = "objc4-951",
    .summary = "a model of Apple's objc4-951.1 on x86-64",
    .policy = DB_POLICY_MALLOC_COPY,
    .rules = DB_RULES_951,
    HOOKS(objc4_951, db_unique_and_sort_list, search_class_951),
};

DB_STRATEGY(objc4_951_arm64) = {
    .name = "objc4-951-arm64",
    .summary = "a model of Apple's objc4-951.1 with the cache that it has on arm64",
    .policy = DB_POLICY_MALLOC_COPY,
    .rules = DB_RULES_951,
    HOOKS(objc4_951_arm64, db_unique_and_sort_list, search_class_951),
};

DB_STRATEGY(objc4_951_small) = {
    .name = "objc4-951-small",
    .summary = "a model of Apple's objc4-951.1 on x86-64, with small method lists",
    .policy = DB_POLICY_MALLOC_COPY,
    .rules = DB_RULES_951,
    HOOKS(objc4_951_small, db_prelink_small_list, search_class_small),
};
