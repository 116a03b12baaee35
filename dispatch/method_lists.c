// Preparing method lists as objc4 does, and the plain search of a prepared one.
#include "internal.h"
#include "small_lists.h"

#include <string.h>

enum {
    INSERTION_RUN = 12,
    STACK_SCRATCH_METHODS = 256
};

void db_mark_rewritten(db_runtime *runtime, db_method_list *list)
{
    if (!(list->flags & (DB_LIST_REWRITTEN | DB_LIST_OWNED)))
        runtime->rewritten_bytes += sizeof *list + list->count * sizeof(db_method);
    list->flags |= DB_LIST_REWRITTEN;
}

bool db_unique_list(db_runtime *runtime, db_method_list *list)
{
    db_mark_rewritten(runtime, list);
    return db_name_set_unique(&runtime->head.heap, &runtime->selectors, &list->methods[0].name, list->count,
                              sizeof(db_method));
}

static bool precedes(const db_method *left, const db_method *right)
{
    return (uintptr_t)left->name < (uintptr_t)right->name;
}

static void sort_by_insertion(db_method *methods, size_t count)
{
    for (size_t sorted = 1; sorted < count; sorted++) {
        db_method method = methods[sorted];
        size_t place = sorted;
        for (; place && precedes(&method, &methods[place - 1]); place--)
            methods[place] = methods[place - 1];
        methods[place] = method;
    }
}

// A merge sort, since qsort is neither stable nor able to inline the comparison. `scratch` holds half.
static void sort_methods(db_method *methods, size_t count, db_method *scratch)
{
    if (count <= INSERTION_RUN) {
        sort_by_insertion(methods, count);
        return;
    }
    size_t half = count / 2;
    sort_methods(methods, half, scratch);
    sort_methods(methods + half, count - half, scratch);
    if (!precedes(&methods[half], &methods[half - 1]))
        return;
    const db_method *left = memcpy(scratch, methods, half * sizeof *methods), *left_end = left + half;
    const db_method *right = methods + half, *right_end = methods + count;
    while (left < left_end && right < right_end) {
        bool take_right = precedes(right, left);
        *methods++ = *(take_right ? right : left);
        right += take_right;
        left += !take_right;
    }
    memcpy(methods, left, (size_t)(left_end - left) * sizeof *methods);
}

bool db_sort_list(db_runtime *runtime, db_method_list *list)
{
    db_mark_rewritten(runtime, list);
    db_method on_stack[STACK_SCRATCH_METHODS];
    size_t bytes = list->count / 2 * sizeof(db_method);
    db_method *scratch = bytes <= sizeof on_stack ? on_stack : db_allocate(&runtime->head.heap, bytes);
    if (!scratch)
        return false;
    sort_methods(list->methods, list->count, scratch);
    if (scratch != on_stack)
        db_free(&runtime->head.heap, scratch, bytes);
    return true;
}

bool db_unique_and_sort_list(db_runtime *runtime, db_method_list *list)
{
    return db_unique_list(runtime, list) && db_sort_list(runtime, list);
}

bool db_prelink_small_list(db_runtime *runtime, db_method_list *list)
{
    return db_unique_and_sort_list(runtime, list);
}

// A swizzle cannot fail, so with no memory for the remap table it writes to the list after all.
void db_set_body(db_runtime *runtime, db_method_list *list, db_method *method, db_imp imp)
{
    bool is_small = runtime->traits.has_small_lists && !(list->flags & DB_LIST_OWNED);
    union db_map_value *remapped =
        is_small ? db_map_insert(&runtime->head.heap, &runtime->remapped, method) : NULL;
    if (remapped) {
        remapped->imp = imp;
        return;
    }
    db_mark_rewritten(runtime, list);
    method->imp = imp;
}

bool db_prelink_list(db_runtime *runtime, db_method_list *list)
{
    if (!runtime->hooks.prepare_list || list->flags & DB_LIST_PREPARED)
        return true;
    if (!runtime->hooks.prepare_list(runtime, list))
        return false;
    list->flags |= DB_LIST_PREPARED;
    return true;
}

bool db_prepare_list(db_runtime *runtime, db_method_list *list)
{
    return runtime->traits.has_small_lists || db_prelink_list(runtime, list);
}

DB_INLINE db_method *scan_list(db_method_list *list, db_selector selector)
{
    for (uint32_t index = 0; index < list->count; index++)
        if ((db_selector)list->methods[index].name == selector)
            return &list->methods[index];
    return NULL;
}

db_method *db_scan_class(db_class *cls, db_selector selector)
{
    return db_search_lists(cls, selector, scan_list);
}
