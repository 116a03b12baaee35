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

enum {
    PREFIXES = 3
};

// The categories in the orders that loads will ask for, since loading is timed.
struct load_plan {
    const struct workload *workload;
    db_category **by_image;   // image by image, each in attach order
    uint32_t *first_category; // in `by_image`: of each image, and then their number
    uint32_t *ordered_from; // for each image, the earliest from which `by_image` is in attach order up to it
    struct {
        uint32_t count; // of images, from the first
        db_category **categories;
    } prefixes[PREFIXES];
};

static db_category **in_attach_order(const struct built_images *built, uint32_t first, uint32_t count)
{
    const struct workload *workload = built->plan->workload;
    db_category **categories = g_new(db_category *, workload->category_count + 1), **next = categories;
    for (uint32_t place = 0; place < workload->category_count; place++) {
        uint32_t index = workload->attach_order[place];
        if (workload->categories[index].image - first < count)
            *next++ = built->categories[index];
    }
    return categories;
}

static void plan_images(const struct built_images *built)
{
    struct load_plan *plan = built->plan;
    const struct workload *workload = plan->workload;
    g_autofree uint32_t *filled = g_new0(uint32_t, workload->image_count + 1);
    g_autofree uint32_t *places = g_new0(uint32_t, workload->category_count + 1); // beside `by_image`
    for (uint32_t place = 0; place < workload->category_count; place++) {
        uint32_t index = workload->attach_order[place], image = workload->categories[index].image;
        uint32_t slot = workload->images[image].categories.first + filled[image]++;
        plan->by_image[slot] = built->categories[index];
        places[slot] = place;
    }
    for (uint32_t image = 0, from = 0; image < workload->image_count; image++) {
        struct span own = workload->images[image].categories;
        if (own.count > 0 && own.first > 0 && places[own.first] < places[own.first - 1])
            from = workload->categories[own.first - 1].image + 1;
        plan->ordered_from[image] = from;
        plan->first_category[image + 1] = own.first + own.count;
    }
}

static void plan_loads(struct built_images *built, const struct workload *workload)
{
    built->plan = g_new(struct load_plan, 1);
    *built->plan = (struct load_plan){.workload = workload,
                                      .by_image = g_new(db_category *, workload->category_count + 1),
                                      .first_category = g_new0(uint32_t, workload->image_count + 1),
                                      .ordered_from = g_new(uint32_t, workload->image_count)};
    plan_images(built);
    uint32_t before_late = 0, through_late = workload->image_count;
    while (before_late < workload->image_count && !workload->images[before_late].late)
        before_late++;
    while (through_late > 0 && !workload->images[through_late - 1].late)
        through_late--;
    const uint32_t counts[PREFIXES] = {workload->image_count, before_late, through_late};
    for (size_t index = 0; index < PREFIXES; index++) {
        built->plan->prefixes[index].count = counts[index];
        built->plan->prefixes[index].categories = in_attach_order(built, 0, counts[index]);
    }
}

static db_category *const *planned_order(const struct load_plan *plan, uint32_t first, uint32_t count)
{
    if (count == 0 || plan->ordered_from[first + count - 1] <= first)
        return plan->by_image + plan->first_category[first];
    for (size_t index = 0; first == 0 && index < PREFIXES; index++)
        if (plan->prefixes[index].count == count)
            return plan->prefixes[index].categories;
    return NULL;
}

db_status built_images_load(const struct built_images *built, db_runtime *runtime, uint32_t first,
                            uint32_t count)
{
    const struct load_plan *plan = built->plan;
    size_t category_count = plan->first_category[first + count] - plan->first_category[first];
    db_category *const *planned = planned_order(plan, first, count);
    if (planned)
        return db_runtime_load_in_order(runtime, built->images + first, count, planned, category_count);
    g_autofree db_category **sorted = in_attach_order(built, first, count);
    return db_runtime_load_in_order(runtime, built->images + first, count, sorted, category_count);
}

static void plan_free(struct load_plan *plan)
{
    g_free(plan->by_image);
    g_free(plan->first_category);
    g_free(plan->ordered_from);
    for (size_t index = 0; index < PREFIXES; index++)
        g_free(plan->prefixes[index].categories);
    g_free(plan);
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
    for (uint32_t index = 0; index < built->image_count; index++)
        require(db_image_make_small_lists(built->images[index]));
    plan_loads(built, workload);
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
    plan_free(built->plan);
    packed_names_clear(&built->names);
    g_free(built);
}
