// Reading a class's methods, properties and protocols.
#include "attach_internal.h"

static bool contains(const db_method_list *list, const db_method *method)
{
    return (uintptr_t)method - (uintptr_t)list->methods < list->count * sizeof *method;
}

db_method_handle db_own_method(db_class *cls, db_selector selector)
{
    db_method *method = cls->runtime->hooks.search_class(cls, selector);
    if (!method)
        return (db_method_handle){0};
    struct db_lists lists = db_class_lists(cls, DB_METHODS);
    size_t index = 0;
    while (index + 1 < lists.count && !contains(lists.items[index], method))
        index++;
    return (db_method_handle){cls, lists.items[index], method};
}

db_status db_class_get_method(db_class *cls, db_selector selector, db_method_handle *handle)
{
    if (!handle)
        return DB_INVALID_ARGUMENT;
    *handle = (db_method_handle){0};
    db_status status = selector ? db_class_realize(cls) : DB_INVALID_ARGUMENT;
    if (status != DB_OK)
        return status;
    db_runtime *runtime = cls->runtime;
    db_resolve_method(cls, selector);
    db_lock_for_search(runtime);
    for (; cls && !handle->method; cls = cls->superclass)
        *handle = db_own_method(cls, selector);
    db_unlock(runtime);
    return DB_OK;
}

db_imp db_method_imp(db_method_handle handle)
{
    if (!handle.method)
        return NULL;
    db_lock_for_search(handle.owner->runtime);
    db_imp imp = db_body_of(handle.owner->runtime, handle.method);
    db_unlock(handle.owner->runtime);
    return imp;
}

// Returns locked only on success.
static db_status start_listing(db_class *cls, const void *items, size_t capacity, size_t *count)
{
    if (count)
        *count = 0;
    return count && (items || !capacity) ? db_lock_realized(cls) : DB_INVALID_ARGUMENT;
}

db_status db_class_list_methods(db_class *cls, db_method_handle *handles, size_t capacity, size_t *count)
{
    db_status status = start_listing(cls, handles, capacity, count);
    if (status != DB_OK)
        return status;
    struct db_lists lists = db_class_lists(cls, DB_METHODS);
    for (size_t index = 0; index < lists.count; index++) {
        db_method_list *list = lists.items[index];
        for (uint32_t entry = 0; entry < list->count; entry++, ++*count)
            if (*count < capacity)
                handles[*count] = (db_method_handle){cls, list, &list->methods[entry]};
    }
    db_unlock(cls->runtime);
    return DB_OK;
}

static db_status list_names(db_class *cls, enum db_list_kind kind, const char **names, size_t capacity,
                            size_t *count)
{
    db_status status = start_listing(cls, names, capacity, count);
    if (status != DB_OK)
        return status;
    struct db_lists lists = db_class_lists(cls, kind);
    for (size_t index = 0; db_holds_kind(cls, kind) && index < lists.count; index++) {
        const db_name_list *list = lists.items[index];
        for (size_t entry = 0; entry < list->count; entry++, ++*count)
            if (*count < capacity)
                names[*count] = list->names[entry];
    }
    db_unlock(cls->runtime);
    return DB_OK;
}

db_status db_class_list_properties(db_class *cls, const char **names, size_t capacity, size_t *count)
{
    return list_names(cls, DB_PROPERTIES, names, capacity, count);
}

db_status db_class_list_protocols(db_class *cls, const char **names, size_t capacity, size_t *count)
{
    return list_names(cls, DB_PROTOCOLS, names, capacity, count);
}
