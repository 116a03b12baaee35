// attachCategories: gathers the lists of a batch of categories and puts them in front, newest first.
#include "attach_internal.h"

enum {
    ATTACH_BUFSIZ = 64
};

static void *list_for(const db_class *cls, const db_category *category, enum db_list_kind kind)
{
    if (!db_holds_kind(cls, kind))
        return NULL;
    return category->lists[cls->is_metaclass][kind];
}

static bool concerns(const db_class *cls, const db_category *category)
{
    if (cls->runtime->traits.extends_metaclass_for_protocols && category->lists[0][DB_PROTOCOLS])
        return true;
    return list_for(cls, category, DB_METHODS) || list_for(cls, category, DB_PROPERTIES) ||
           list_for(cls, category, DB_PROTOCOLS);
}

db_status db_attach_to_class(db_class *cls, enum db_list_kind kind, void *const *lists, size_t count)
{
    db_runtime *runtime = cls->runtime;
    if (!count)
        return DB_OK;
    for (size_t index = 0; kind == DB_METHODS && index < count; index++)
        if (!db_prepare_list(runtime, lists[index]))
            return DB_NO_MEMORY;
    size_t moved = 0;
    db_status status = db_attach_lists(&runtime->head.heap, runtime->hooks.policy,
                                       &cls->state->attached[kind], lists, count, &moved);
    if (status == DB_OK && kind == DB_METHODS)
        DB_OBSERVE(runtime, DB_EVENT_LISTS_ATTACHED, .cls = cls, .amount = moved);
    return status;
}

// 680: one heap buffer for each kind of list, needed or not, filled from the newest category to the oldest.
static db_status attach_through_heap(db_class *cls, struct db_lists categories, size_t attached[])
{
    db_heap *heap = &cls->runtime->head.heap;
    size_t bytes = categories.count * sizeof(void *);
    void **buffers[DB_LIST_KINDS];
    db_status status = DB_OK;
    for (enum db_list_kind kind = 0; kind < DB_LIST_KINDS; kind++)
        if (!(buffers[kind] = db_allocate(heap, bytes)))
            status = DB_NO_MEMORY;
    for (enum db_list_kind kind = 0; kind < DB_LIST_KINDS; kind++) {
        size_t count = 0;
        for (size_t index = categories.count; status == DB_OK && index--;) {
            buffers[kind][count] = list_for(cls, categories.items[index], kind);
            count += buffers[kind][count] != NULL;
        }
        if (status == DB_OK && (status = db_attach_to_class(cls, kind, buffers[kind], count)) == DB_OK)
            attached[kind] = count;
        db_free(heap, buffers[kind], bytes);
    }
    return status;
}

// 951: a stack buffer, filled backwards from the oldest category, and attached whenever it overflows.
static db_status attach_through_stack(db_class *cls, struct db_lists categories, size_t attached[])
{
    void *buffer[ATTACH_BUFSIZ];
    for (enum db_list_kind kind = 0; kind < DB_LIST_KINDS; kind++) {
        for (size_t next = 0; next < categories.count;) {
            size_t count = 0;
            for (; next < categories.count && count < ATTACH_BUFSIZ; next++) {
                void *list = list_for(cls, categories.items[next], kind);
                if (list)
                    buffer[ATTACH_BUFSIZ - ++count] = list;
            }
            db_status status = db_attach_to_class(cls, kind, buffer + ATTACH_BUFSIZ - count, count);
            if (status != DB_OK)
                return status;
            attached[kind] += count;
        }
    }
    return DB_OK;
}

// All or nothing. It invalidates no cache: a class that is being realized has none.
db_status db_attach_categories(db_class *cls, struct db_lists categories)
{
    if (!categories.count)
        return DB_OK;
    if (!db_ensure_attached_lists(cls))
        return DB_NO_MEMORY;
    size_t attached[DB_LIST_KINDS] = {0};
    db_status status = cls->runtime->hooks.policy == DB_POLICY_REALLOC_MEMMOVE
                           ? attach_through_heap(cls, categories, attached)
                           : attach_through_stack(cls, categories, attached);
    if (status != DB_OK) {
        for (enum db_list_kind kind = 0; kind < DB_LIST_KINDS; kind++)
            db_detach_lists(&cls->state->attached[kind], attached[kind]);
        return status;
    }
    for (size_t index = 0; db_is_observed(cls->runtime) && index < categories.count; index++)
        DB_OBSERVE(cls->runtime, DB_EVENT_CATEGORY_ATTACHED, .cls = cls, .subject = categories.items[index]);
    return DB_OK;
}

void db_announce_lists(db_class *cls, size_t count)
{
    struct db_change change = {.kind = DB_LISTS_ATTACHED, .cls = cls, .list_count = count};
    cls->runtime->hooks.invalidate(cls->runtime, &change);
}

// A realized class gets the category at once, on its own. For any other it waits, to join one batch.
db_status db_add_category_side(db_category *category, bool to_metaclass)
{
    db_class *cls = to_metaclass ? category->cls->isa : category->cls;
    if (!concerns(cls, category))
        return DB_OK;
    if (!cls->state)
        return db_unattached_add(cls, category) ? DB_OK : DB_NO_MEMORY;

    db_status status;
    if (cls->runtime->hooks.policy == DB_POLICY_REALLOC_MEMMOVE) {
        // 680 goes into the table and straight out again.
        status = db_unattached_add(cls, category) ? db_attach_categories(cls, db_unattached_for(cls))
                                                  : DB_NO_MEMORY;
        db_unattached_drop(cls);
    } else {
        status = db_attach_categories(cls, (struct db_lists){&(void *){category}, 1});
    }
    if (status == DB_OK && list_for(cls, category, DB_METHODS))
        db_announce_lists(cls, 1);
    return status;
}
