// Lays classes, categories and their lists out in memory, as a compiler and linker would.
#include "attach_internal.h"

#include <string.h>

// Keeps an object's size, summed over any superclass chain that fits in memory, well inside 32 bits.
enum {
    MOST_VARIABLE_BYTES = 1 << 16
};

db_image *db_image_create(const char *name, const struct db_allocation_gate *gate)
{
    db_heap heap = {.gate = gate ? *gate : (struct db_allocation_gate){0}};
    db_image *image = db_allocate_zeroed(&heap, sizeof *image);
    if (image) {
        image->name = name;
        image->heap = heap;
    }
    return image;
}

void db_image_destroy(db_image *image)
{
    if (!image)
        return;
    if (image->is_listed && !image->is_spent) {
        image->ends_with_runtime = true;
        return;
    }
    db_heap heap = image->heap;
    db_arena_release(&heap, &image->class_arena);
    db_arena_release(&heap, &image->list_arena);
    db_array_release(&heap, &image->classes);
    db_array_release(&heap, &image->categories);
    db_array_release(&heap, &image->load_classes);
    db_array_release(&heap, &image->load_categories);
    db_free(&heap, image, sizeof *image);
}

const char *db_image_name(const db_image *image)
{
    return image ? image->name : NULL;
}

db_imp db_imp_named(const db_method_list *list, const char *name)
{
    for (uint32_t index = 0; list && index < list->count; index++)
        if (strcmp(list->methods[index].name, name) == 0)
            return list->methods[index].imp;
    return NULL;
}

db_method_list *db_image_list(const db_image *image, size_t index)
{
    size_t owner = index / 2, side = index % 2;
    if (owner < image->classes.count)
        return ((db_class *)image->classes.items[owner])[side].base[DB_METHODS].word;
    return ((db_category *)image->categories.items[owner - image->classes.count])->lists[side][DB_METHODS];
}

static void *allocate_list(db_image *image, size_t bytes)
{
    return db_arena_allocate(&image->heap, &image->list_arena, bytes, sizeof(void *));
}

static bool copy_methods(db_image *image, struct db_methods methods, void **result)
{
    if (!methods.count)
        return true;
    const struct db_small_method **small_methods =
        allocate_list(image, sizeof(void *) + sizeof(db_method_list) + methods.count * sizeof(db_method));
    if (!small_methods)
        return false;
    db_method_list *list = *result = small_methods + 1;
    list->count = (uint32_t)methods.count;
    memcpy(list->methods, methods.items, methods.count * sizeof(db_method));
    return true;
}

static bool copy_names(db_image *image, struct db_names names, void **result)
{
    if (!names.count)
        return true;
    db_name_list *list = *result = allocate_list(image, sizeof *list + names.count * sizeof *names.items);
    if (list) {
        list->count = names.count;
        memcpy(list->names, names.items, names.count * sizeof *names.items);
    }
    return list != NULL;
}

static bool are_valid(struct db_methods methods)
{
    for (size_t index = 0; index < methods.count; index++)
        if (!methods.items || !methods.items[index].name || !methods.items[index].imp)
            return false;
    return methods.count <= UINT32_MAX;
}

static bool are_names(struct db_names names)
{
    for (size_t index = 0; index < names.count; index++)
        if (!names.items || !names.items[index])
            return false;
    return true;
}

static bool is_open(const db_image *image)
{
    return image && !image->runtime && !image->has_small_lists;
}

static bool may_add(const db_image *image, const db_class *related, const struct db_description *description)
{
    return is_open(image) && !(related && related->is_metaclass) && description && description->name &&
           are_valid(description->instance_methods) && are_valid(description->class_methods) &&
           are_names(description->protocols) && are_names(description->properties) &&
           are_names(description->class_properties) && description->variable_bytes <= MOST_VARIABLE_BYTES;
}

// Copies a description's lists, and makes room for one more entry in `all` and, if needed, in `loading`.
static db_status copy_members(db_image *image, const struct db_description *description,
                              struct db_pointer_array *all, struct db_pointer_array *loading,
                              db_category *members)
{
    *members = (db_category){.name = description->name};
    if (!copy_methods(image, description->class_methods, &members->lists[1][DB_METHODS]) ||
        !copy_methods(image, description->instance_methods, &members->lists[0][DB_METHODS]) ||
        !copy_names(image, description->properties, &members->lists[0][DB_PROPERTIES]) ||
        !copy_names(image, description->class_properties, &members->lists[1][DB_PROPERTIES]) ||
        !copy_names(image, description->protocols, &members->lists[0][DB_PROTOCOLS]))
        return DB_NO_MEMORY;
    members->has_load = db_imp_named(members->lists[1][DB_METHODS], "load") != NULL;
    return db_array_reserve(&image->heap, all, 1) &&
                   db_array_reserve(&image->heap, loading, members->has_load)
               ? DB_OK
               : DB_NO_MEMORY;
}

static void enlist(struct db_pointer_array *all, struct db_pointer_array *loading, void *item, bool has_load)
{
    all->items[all->count++] = item;
    if (has_load)
        loading->items[loading->count++] = item;
}

db_status db_image_add_class(db_image *image, db_class *superclass, const struct db_description *description,
                             db_class **cls)
{
    db_category members;
    db_status status = may_add(image, superclass, description)
                           ? copy_members(image, description, &image->classes, &image->load_classes, &members)
                           : DB_INVALID_ARGUMENT;
    if (status != DB_OK)
        return status;
    db_class *pair = db_arena_allocate(&image->heap, &image->class_arena, 2 * sizeof *pair, 16);
    if (!pair)
        return DB_NO_MEMORY;
    for (size_t side = 0; side < 2; side++) {
        pair[side].name = description->name;
        pair[side].is_metaclass = side;
        for (enum db_list_kind kind = 0; kind < DB_LIST_KINDS; kind++)
            pair[side].base[kind].word = members.lists[side][kind];
    }
    pair->isa = pair + 1;
    pair->superclass = superclass;
    pair->variable_bytes = description->variable_bytes;
    pair->has_load = members.has_load;
    enlist(&image->classes, &image->load_classes, pair, pair->has_load);
    if (cls)
        *cls = pair;
    return DB_OK;
}

db_status db_image_add_category(db_image *image, db_class *cls, const struct db_description *description,
                                db_category **category)
{
    if (description && description->variable_bytes)
        return DB_CATEGORY_HAS_VARIABLES;
    db_category members;
    db_status status = may_add(image, cls, description) ? copy_members(image, description, &image->categories,
                                                                       &image->load_categories, &members)
                                                        : DB_INVALID_ARGUMENT;
    if (status != DB_OK)
        return status;
    db_category *added = allocate_list(image, sizeof *added);
    if (!added)
        return DB_NO_MEMORY;
    *added = members;
    added->cls = cls;
    added->lists[1][DB_PROTOCOLS] = added->lists[0][DB_PROTOCOLS];
    enlist(&image->categories, &image->load_categories, added, added->has_load);
    if (category)
        *category = added;
    return DB_OK;
}

db_status db_image_set_selector_references(db_image *image, struct db_names names,
                                           const db_selector **references)
{
    if (!is_open(image) || image->references || !are_names(names))
        return DB_INVALID_ARGUMENT;
    image->references = allocate_list(image, names.count * sizeof *image->references);
    if (!image->references)
        return DB_NO_MEMORY;
    for (size_t index = 0; index < names.count; index++)
        image->references[index] = (db_selector)names.items[index];
    image->reference_count = names.count;
    if (references)
        *references = image->references;
    return DB_OK;
}
