// Small method lists, which current linkers emit and objc4 never writes to.
//
// An entry names its selector through one of the image's selector references, which loading fixes up. So the
// list needs no preparing, but it is not sorted either. A swizzle is noted in the runtime's remap table.
//
// A small list here stands beside the ordinary one. Searches read only the small one, and the ordinary one
// supplies the db_method of a match. A list that is flagged as prepared is sorted, and is searched as usual:
// that is an added method's, or one of a prelinked image, as in Apple's shared cache.
#pragma once

#include "internal.h"

// Apple's is three 32-bit offsets. Those could not reach across a heap, so only the size is the same.
struct __attribute__((packed, aligned(4))) db_small_method {
    const db_selector *reference;
    uint32_t unused;
};

// The word before each method list of an image.
DB_INLINE const struct db_small_method **db_small_methods_of(db_method_list *list)
{
    return (const struct db_small_method **)(void *)list - 1;
}

DB_INLINE db_method *db_scan_small_list(db_method_list *list, db_selector selector)
{
    const struct db_small_method *methods = *db_small_methods_of(list);
#pragma GCC unroll 4
    for (size_t index = 0; index < list->count; index++)
        if (DB_UNLIKELY(*methods[index].reference == selector))
            return &list->methods[index];
    return NULL;
}

// The prepare_list of a strategy that uses small lists. It is called only for prelinked images.
bool db_prelink_small_list(db_runtime *runtime, db_method_list *list);

// These need the runtime locked, and serve lists of both kinds.
DB_INLINE db_imp db_body_of(const db_runtime *runtime, const db_method *method)
{
    const union db_map_value *remapped =
        DB_UNLIKELY(runtime->remapped.count) ? db_map_find(&runtime->remapped, method) : NULL;
    return remapped ? remapped->imp : method->imp;
}

void db_set_body(db_runtime *runtime, db_method_list *list, db_method *method, db_imp imp);
