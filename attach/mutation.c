// Adding and swizzling methods, and changing a superclass. Each makes its change, then tells the strategy.
#include "attach_internal.h"

#include <string.h>

enum {
    ADDED_LIST_BYTES = sizeof(db_method_list) + sizeof(db_method)
};

static void free_added_list(db_heap *heap, db_method_list *list)
{
    const char *types = list->methods[0].types;
    if (types)
        db_free(heap, (char *)types, strlen(types) + 1);
    db_free(heap, list, ADDED_LIST_BYTES);
}

void db_release_added_methods(db_class *cls)
{
    struct db_lists lists = db_class_lists(cls, DB_METHODS);
    for (size_t index = 0; index < lists.count; index++)
        if (((db_method_list *)lists.items[index])->flags & DB_LIST_OWNED)
            free_added_list(&cls->runtime->head.heap, lists.items[index]);
}

// Each added method is a list of its own, as in objc4.
db_status db_append_method(db_class *cls, db_selector selector, db_imp imp, const char *types)
{
    db_runtime *runtime = cls->runtime;
    db_heap *heap = &runtime->head.heap;
    db_method_list *list = db_ensure_attached_lists(cls) ? db_allocate_zeroed(heap, ADDED_LIST_BYTES) : NULL;
    if (!list)
        return DB_NO_MEMORY;
    list->count = 1;
    list->flags = DB_LIST_OWNED | (runtime->traits.adds_methods_prepared ? DB_LIST_PREPARED : 0);
    list->methods[0] = (db_method){runtime->hooks.selectors->name(runtime, selector), NULL, imp};

    char *copy = types ? db_allocate(heap, strlen(types) + 1) : NULL;
    if (copy)
        list->methods[0].types = memcpy(copy, types, strlen(types) + 1);
    db_status status =
        types && !copy ? DB_NO_MEMORY : db_attach_to_class(cls, DB_METHODS, &(void *){list}, 1);
    if (status != DB_OK)
        free_added_list(heap, list);
    return status;
}

static db_status add_method(db_class *cls, db_selector selector, db_imp imp, const char *types)
{
    db_status status = db_append_method(cls, selector, imp, types);
    if (status == DB_OK)
        db_announce_lists(cls, 1);
    return status;
}

// Writes the entry and notes it in `change`. Returns the old body.
static db_imp write_imp(struct db_change *change, db_method_handle handle, db_imp imp)
{
    db_imp old_imp = db_body_of(handle.owner->runtime, handle.method);
    change->methods[change->method_count++] =
        (struct db_changed_method){handle.owner, handle.method, old_imp};
    db_set_body(handle.owner->runtime, handle.list, handle.method, imp);
    return old_imp;
}

db_status db_class_add_method(db_class *cls, db_selector selector, db_imp imp, const char *types)
{
    db_status status = selector && imp ? db_lock_realized(cls) : DB_INVALID_ARGUMENT;
    if (status != DB_OK)
        return status;
    status = cls->runtime->hooks.search_class(cls, selector) ? DB_METHOD_EXISTS
                                                             : add_method(cls, selector, imp, types);
    db_unlock(cls->runtime);
    return status;
}

db_status db_class_replace_method(db_class *cls, db_selector selector, db_imp imp, const char *types,
                                  db_imp *old_imp)
{
    db_status status = selector && imp ? db_lock_realized(cls) : DB_INVALID_ARGUMENT;
    if (status != DB_OK)
        return status;
    db_method_handle handle = db_own_method(cls, selector);
    db_imp replaced = NULL;
    if (handle.method) {
        struct db_change change = {.kind = DB_IMP_REPLACED, .cls = cls};
        replaced = write_imp(&change, handle, imp);
        cls->runtime->hooks.invalidate(cls->runtime, &change);
    } else {
        status = add_method(cls, selector, imp, types);
    }
    db_unlock(cls->runtime);
    if (old_imp)
        *old_imp = replaced;
    return status;
}

db_imp db_method_set_imp(db_method_handle handle, db_imp imp)
{
    if (!handle.method || !imp)
        return NULL;
    db_runtime *runtime = handle.owner->runtime;
    struct db_change change = {.kind = DB_IMPS_SET};
    db_lock(runtime);
    db_imp old_imp = write_imp(&change, handle, imp);
    runtime->hooks.invalidate(runtime, &change);
    db_unlock(runtime);
    return old_imp;
}

void db_method_exchange(db_method_handle first, db_method_handle second)
{
    if (!first.method || !second.method || first.owner->runtime != second.owner->runtime)
        return;
    db_runtime *runtime = first.owner->runtime;
    struct db_change change = {.kind = DB_IMPS_SET};
    db_lock(runtime);
    write_imp(&change, second, write_imp(&change, first, db_body_of(runtime, second.method)));
    runtime->hooks.invalidate(runtime, &change);
    db_unlock(runtime);
}

static db_status check_new_superclass(const db_class *cls, db_class *superclass)
{
    if (!cls->superclass || cls->is_metaclass || !superclass || superclass->is_metaclass ||
        superclass->runtime != cls->runtime)
        return DB_INVALID_ARGUMENT;
    db_status status = db_realize(superclass);
    if (status != DB_OK)
        return status;
    for (const db_class *ancestor = superclass; ancestor; ancestor = ancestor->superclass)
        if (ancestor == cls)
            return DB_SUPERCLASS_CYCLE;
    // Objects exist with the present layout, so the new superclass's variables must fit where the old were.
    return superclass->variable_offset + superclass->variable_bytes <= cls->variable_offset
               ? DB_OK
               : DB_INVALID_ARGUMENT;
}

static void move_under(db_class *cls, db_class *superclass)
{
    db_unlink_class(cls);
    __atomic_store_n(&cls->superclass, superclass, __ATOMIC_RELEASE); // a super send reads it with no lock
    db_link_class(cls);
}

db_status db_class_set_superclass(db_class *cls, db_class *superclass, db_class **old_superclass)
{
    db_status status = db_lock_realized(cls);
    if (status != DB_OK)
        return status;
    status = check_new_superclass(cls, superclass);
    if (status == DB_OK) {
        if (old_superclass)
            *old_superclass = cls->superclass;
        move_under(cls, superclass);
        move_under(cls->isa, superclass->isa);
        cls->runtime->hooks.invalidate(cls->runtime,
                                       &(struct db_change){.kind = DB_SUPERCLASS_CHANGED, .cls = cls});
    }
    db_unlock(cls->runtime);
    return status;
}
