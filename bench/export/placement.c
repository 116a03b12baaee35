#include "export/placement.h"

#define UNPLACED UINT32_MAX

struct placer {
    const struct workload *workload;
    struct placement placement;
    uint32_t *of_image;
    bool *is_met;
    uint32_t placed;
};

// An image comes after those that hold its superclasses and the classes that it extends.
static void place_image(struct placer *placer, uint32_t image)
{
    const struct workload *workload = placer->workload;
    if (placer->is_met[image])
        return;
    placer->is_met[image] = true;
    struct span span = workload->images[image].classes;
    for (uint32_t index = span.first; index < span.first + span.count; index++)
        if (workload->classes[index].superclass != NO_CLASS)
            place_image(placer, workload->classes[workload->classes[index].superclass].image);
    span = workload->images[image].categories;
    for (uint32_t index = span.first; index < span.first + span.count; index++)
        if (workload->categories[index].class_index != NO_CLASS)
            place_image(placer, workload->classes[workload->categories[index].class_index].image);
    placer->placement.image_of_library[placer->placed] = image;
    placer->of_image[image] = placer->placed++;
}

// Images with categories take each other's turns, in the order in which their first ones attach.
static void place_images(struct placer *placer, uint32_t launch_images)
{
    const struct workload *workload = placer->workload;
    uint32_t place = 0;
    for (uint32_t image = 0; image < workload->image_count; image++) {
        if (image >= launch_images || workload->images[image].categories.count == 0) {
            place_image(placer, image);
            continue;
        }
        for (; place < workload->category_count; place++) {
            uint32_t next = workload->categories[workload->attach_order[place]].image;
            if (!placer->is_met[next]) {
                place_image(placer, next < launch_images ? next : image);
                break;
            }
        }
    }
}

// Where images need each other, a class follows its superclass.
static uint32_t place_class(struct placer *placer, uint32_t index)
{
    uint32_t *library = &placer->placement.of_class[index];
    const struct workload_class *cls = &placer->workload->classes[index];
    if (*library == UNPLACED) {
        uint32_t above = cls->superclass == NO_CLASS ? 0 : place_class(placer, cls->superclass);
        *library = MAX(placer->of_image[cls->image], above);
        placer->placement.moved += *library != placer->of_image[cls->image];
    }
    return *library;
}

// A category follows its class, and every category that it must beat.
static void place_category(struct placer *placer, uint32_t index, GHashTable *newest)
{
    const struct workload_category *category = &placer->workload->categories[index];
    uint32_t own = placer->of_image[category->image];
    uint32_t library = MAX(own, placer->placement.of_class[category->class_index]);
    for (int is_known = 0; is_known <= 1; is_known++) {
        for (int side = INSTANCE_METHODS; side <= CLASS_METHODS; side++) {
            struct span list = category->members[side];
            for (uint32_t member = list.first; member < list.first + list.count; member++) {
                void *key = method_key(category->class_index, side, placer->workload->members[member]);
                if (is_known)
                    g_hash_table_insert(newest, key, GUINT_TO_POINTER(library));
                else
                    library = MAX(library, GPOINTER_TO_UINT(g_hash_table_lookup(newest, key)));
            }
        }
    }
    placer->placement.of_category[index] = library;
    placer->placement.moved += library != own;
}

struct placement placement_new(const struct scenario *scenario)
{
    const struct workload *workload = scenario->workload;
    g_autofree uint32_t *of_image = g_new0(uint32_t, workload->image_count);
    g_autofree bool *is_met = g_new0(bool, workload->image_count);
    struct placer placer = {workload,
                            {g_new0(uint32_t, workload->image_count), g_new(uint32_t, workload->class_count),
                             g_new0(uint32_t, workload->category_count), 0},
                            of_image,
                            is_met,
                            0};
    place_images(&placer, scenario->launch_images);
    for (uint32_t index = 0; index < workload->class_count; index++)
        placer.placement.of_class[index] = UNPLACED;
    for (uint32_t index = 0; index < workload->class_count; index++)
        place_class(&placer, index);
    g_autoptr(GHashTable) newest = g_hash_table_new(NULL, NULL);
    for (uint32_t place = 0; place < workload->category_count; place++)
        if (workload->categories[workload->attach_order[place]].class_index != NO_CLASS)
            place_category(&placer, workload->attach_order[place], newest);
    return placer.placement;
}

void placement_clear(struct placement *placement)
{
    g_free(placement->image_of_library);
    g_free(placement->of_class);
    g_free(placement->of_category);
}
