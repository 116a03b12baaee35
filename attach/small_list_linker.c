// Gives an image small method lists, and the selector references that they need, as a linker would.
#include "attach_internal.h"

static size_t count_methods(const db_image *image)
{
    size_t count = 0;
    for (size_t index = 0; index < db_image_list_count(image); index++) {
        const db_method_list *list = db_image_list(image, index);
        count += list ? list->count : 0;
    }
    return count;
}

// Names that share an address share a reference. `by_name` has room for them all.
static void fill_small_lists(db_image *image, struct db_pointer_map *by_name, struct db_small_method *next)
{
    for (size_t index = 0; index < image->reference_count; index++)
        db_map_insert(&image->heap, by_name, (const void *)image->references[index])->reference =
            &image->references[index];
    for (size_t index = 0; index < db_image_list_count(image); index++) {
        db_method_list *list = db_image_list(image, index);
        if (!list)
            continue;
        *db_small_methods_of(list) = next;
        for (const db_method *method = list->methods; method < list->methods + list->count; method++) {
            union db_map_value *known = db_map_insert(&image->heap, by_name, method->name);
            if (!known->reference) {
                db_selector *added = &image->method_references[image->method_reference_count++];
                *added = (db_selector)method->name;
                known->reference = added;
            }
            next++->reference = known->reference;
        }
    }
}

db_status db_image_make_small_lists(db_image *image)
{
    if (!image)
        return DB_INVALID_ARGUMENT;
    if (image->has_small_lists)
        return DB_OK;
    size_t count = count_methods(image);
    struct db_pointer_map by_name = {0};
    if (!db_map_reserve(&image->heap, &by_name, image->reference_count + count))
        return DB_NO_MEMORY;
    image->method_references = db_arena_allocate(
        &image->heap, &image->list_arena, count * (sizeof(db_selector) + sizeof(struct db_small_method)),
        sizeof(db_selector));
    image->has_small_lists = image->method_references != NULL;
    if (image->has_small_lists)
        fill_small_lists(image, &by_name, (void *)(image->method_references + count));
    db_map_release(&image->heap, &by_name);
    return image->has_small_lists ? DB_OK : DB_NO_MEMORY;
}
