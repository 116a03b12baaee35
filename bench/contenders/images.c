#include "contenders/images.h"

struct linker {
    const struct workload *workload;
    const struct bodies *bodies;
    struct built_images *built;
    GArray *methods[2]; // scratch space: the library copies arrays
};

static void require(db_status status)
{
    if (status != DB_OK)
        g_error("cannot build an image: %s", db_status_text(status));
}

static struct db_names names_of(const struct linker *linker, struct span list)
{
    return (struct db_names){list.count ? linker->built->names.of_member + list.first : NULL, list.count};
}

static struct db_methods methods_of(const struct linker *linker, const struct span *members,
                                    enum member_kind kind)
{
    struct span list = members[kind];
    db_method *methods = (db_method *)g_array_set_size(linker->methods[kind], list.count)->data;
    for (uint32_t index = 0; index < list.count; index++)
        methods[index] = (db_method){linker->built->names.of_member[list.first + index], METHOD_TYPES,
                                     body_at(linker->bodies, list.first + index)};
    return (struct db_methods){methods, list.count};
}

static struct db_description describe(const struct linker *linker, const char *name,
                                      const struct span *members)
{
    return (struct db_description){.name = name,
                                   .instance_methods = methods_of(linker, members, INSTANCE_METHODS),
                                   .class_methods = methods_of(linker, members, CLASS_METHODS),
                                   .protocols = names_of(linker, members[PROTOCOLS]),
                                   .properties = names_of(linker, members[PROPERTIES]),
                                   .class_properties = names_of(linker, members[CLASS_PROPERTIES])};
}

static void add_images(const struct linker *linker)
{
    struct built_images *built = linker->built;
    for (uint32_t index = 0; index < built->image_count; index++) {
        const struct workload_image *image = &linker->workload->images[index];
        built->images[index] = db_image_create(workload_name(linker->workload, image->name), NULL);
        require(built->images[index] ? DB_OK : DB_NO_MEMORY);

        struct span list = image->selector_references;
        const db_selector *slots = NULL;
        if (list.count)
            require(db_image_set_selector_references(built->images[index], names_of(linker, list), &slots));
        for (uint32_t slot = 0; slot < list.count; slot++)
            built->references[list.first + slot] = &slots[slot];
    }
}

static void add_classes(const struct linker *linker)
{
    const struct workload *workload = linker->workload;
    struct built_images *built = linker->built;
    for (uint32_t index = 0; index < workload->class_count; index++) {
        const struct workload_class *cls = &workload->classes[index];
        struct db_description description = describe(linker, built->names.of_class[index], cls->members);
        require(db_image_add_class(built->images[cls->image], NULL, &description, &built->classes[index]));
    }
    for (uint32_t index = 0; index < workload->class_count; index++)
        if (workload->classes[index].superclass != NO_CLASS)
            built->classes[index]->superclass = built->classes[workload->classes[index].superclass];
}

static void add_categories(const struct linker *linker)
{
    struct built_images *built = linker->built;
    for (uint32_t index = 0; index < linker->workload->category_count; index++) {
        const struct workload_category *category = &linker->workload->categories[index];
        db_class *cls = category->class_index == NO_CLASS ? NULL : built->classes[category->class_index];
        struct db_description description =
            describe(linker, built->names.of_category[index], category->members);
        require(db_image_add_category(built->images[category->image], cls, &description,
                                      &built->categories[index]));
    }
}

struct built_images *built_images_new(const struct workload *workload, const struct bodies *bodies)
{
    struct built_images *built = g_new(struct built_images, 1);
    *built = (struct built_images){.images = g_new(db_image *, workload->image_count),
                                   .classes = g_new(db_class *, workload->class_count),
                                   .categories = g_new(db_category *, workload->category_count),
                                   .references = g_new0(const db_selector *, workload->member_count),
                                   .names = packed_names_new(workload),
                                   .image_count = workload->image_count};
    g_autoptr(GArray) instance_methods = g_array_new(FALSE, FALSE, sizeof(db_method));
    g_autoptr(GArray) class_methods = g_array_new(FALSE, FALSE, sizeof(db_method));
    struct linker linker = {workload, bodies, built, {instance_methods, class_methods}};
    add_images(&linker);
    add_classes(&linker);
    add_categories(&linker);
    return built;
}

void built_images_free(struct built_images *built)
{
    if (!built)
        return;
    for (uint32_t index = 0; index < built->image_count; index++)
        db_image_destroy(built->images[index]);
    g_free(built->images);
    g_free(built->classes);
    g_free(built->categories);
    g_free(built->references);
    packed_names_clear(&built->names);
    g_free(built);
}
