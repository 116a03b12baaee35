// Mapping images into a runtime: objc4's _read_images and load_images.
#include "attach_internal.h"

enum {
    PREFETCH_DISTANCE = 12
};

struct category_order {
    db_category *const *items;
    size_t count;
};

struct batch {
    db_runtime *runtime;
    db_image *const *images;
    size_t count;
    const struct category_order *order; // NULL for image by image
};

static void adopt_class(db_runtime *runtime, db_class *cls)
{
    for (db_class *side = cls; side < cls + 2; side++) {
        side->runtime = runtime;
        atomic_init(&side->cache[0], runtime->hooks.empty_cache[0]);
        atomic_init(&side->cache[1], runtime->hooks.empty_cache[1]);
    }
}

// Gives the number of categories whose mark this changed.
static size_t mark_categories(struct batch batch, bool mark)
{
    size_t changed = 0;
    for (size_t index = 0; index < batch.count; index++) {
        const struct db_pointer_array *categories = &batch.images[index]->categories;
        for (size_t item = 0; item < categories->count; item++) {
            db_category *category = categories->items[item];
            changed += category->marked != mark;
            category->marked = mark;
        }
    }
    return changed;
}

static bool orders_each_category_once(struct batch batch)
{
    size_t expected = mark_categories(batch, true), found = 0;
    db_category *const *items = batch.order->items;
    for (; items && found < batch.order->count && items[found] && items[found]->marked; found++)
        items[found]->marked = false;
    if (found < expected)
        mark_categories(batch, false);
    return found == expected && found == batch.order->count;
}

static db_status adopt_images(struct batch batch)
{
    for (size_t index = 0; index < batch.count; index++) {
        const db_image *image = batch.images ? batch.images[index] : NULL;
        if (!image || image->is_spent || (image->runtime && image->runtime != batch.runtime))
            return DB_INVALID_ARGUMENT;
    }
    if (batch.order && !orders_each_category_once(batch))
        return DB_INVALID_ARGUMENT;
    for (size_t index = 0; index < batch.count; index++)
        batch.images[index]->runtime = batch.runtime;
    return DB_OK;
}

// Done only once the runtime keeps something for its classes, so that a refused image may be destroyed.
static void list_image(db_image *image)
{
    if (image->is_listed)
        return;
    image->is_listed = true;
    image->next_in_runtime = db_full(image->runtime)->images;
    db_full(image->runtime)->images = image;
}

static bool is_linked(const db_runtime *runtime, const db_class *cls)
{
    return cls->linked && cls->runtime == runtime && !cls->is_metaclass;
}

// Checks the chain above a class, and gives the metaclasses on it their superclasses and their isa.
static db_status link_class(db_runtime *runtime, db_class *cls)
{
    db_class *top = cls;
    for (size_t steps = 0; !is_linked(runtime, top) && top->superclass; steps++) {
        top = top->superclass;
        if (top->is_metaclass)
            return DB_INVALID_ARGUMENT;
        if (!top->mapped || top->runtime != runtime)
            return DB_MISSING_SUPERCLASS;
        if (steps > db_full(runtime)->classes.count)
            return DB_SUPERCLASS_CYCLE;
    }
    db_class *root_metaclass = top->linked ? top->isa->isa : top->isa;
    for (; cls && !cls->linked; cls = cls->superclass) {
        cls->isa->isa = root_metaclass;
        cls->isa->superclass = cls->superclass ? cls->superclass->isa : cls;
        cls->linked = cls->isa->linked = true;
    }
    return DB_OK;
}

// A launch meets each class cold: its name, and the class and metaclass that it must write.
DB_INLINE void prefetch_class(const struct db_pointer_array *classes, size_t index)
{
    if (index >= classes->count)
        return;
    for (size_t offset = 0; offset < 2 * sizeof(db_class); offset += 64)
        __builtin_prefetch((char *)classes->items[index] + offset, 1);
    __builtin_prefetch(((db_class *)classes->items[index - PREFETCH_DISTANCE / 2])->name);
}

// Names each class, and links it at once if it comes after its superclass. *unlinked counts the others.
static db_status name_classes(db_image *image, size_t *unlinked)
{
    db_runtime *runtime = image->runtime;
    for (size_t index = 0; index < image->classes.count; index++) {
        db_class *cls = image->classes.items[index];
        prefetch_class(&image->classes, index + PREFETCH_DISTANCE);
        if (!db_class_table_insert(&db_full(runtime)->classes, cls))
            return DB_DUPLICATE_CLASS;
        if (!cls->runtime)
            adopt_class(runtime, cls);
        cls->mapped = true;
        if (!cls->superclass || is_linked(runtime, cls->superclass))
            link_class(runtime, cls);
        else
            ++*unlinked;
    }
    return DB_OK;
}

static db_status link_classes(db_image *image)
{
    db_status status = DB_OK;
    for (size_t index = 0; status == DB_OK && index < image->classes.count; index++)
        status = link_class(image->runtime, image->classes.items[index]);
    return status;
}

static void forget_classes(db_image *image)
{
    for (size_t index = 0; index < image->classes.count; index++) {
        db_class *cls = image->classes.items[index];
        if (cls->mapped)
            db_class_table_undo_insert(&db_full(image->runtime)->classes, cls);
        cls->mapped = cls->linked = cls->isa->linked = false;
        cls->isa->isa = NULL;
    }
}

// All or nothing.
static db_status map_classes(struct batch batch)
{
    size_t count = 0, unlinked = 0;
    for (size_t index = 0; index < batch.count; index++)
        count += batch.images[index]->classes_mapped ? 0 : batch.images[index]->classes.count;
    if (!db_class_table_reserve(&batch.runtime->head.heap, &db_full(batch.runtime)->classes, count))
        return DB_NO_MEMORY;

    db_status status = DB_OK;
    for (size_t index = 0; count && status == DB_OK && index < batch.count; index++)
        if (!batch.images[index]->classes_mapped)
            status = name_classes(batch.images[index], &unlinked);
    for (size_t index = 0; unlinked && status == DB_OK && index < batch.count; index++)
        status = link_classes(batch.images[index]);
    for (size_t index = 0; status != DB_OK && index < batch.count; index++)
        if (!batch.images[index]->classes_mapped)
            forget_classes(batch.images[index]);
    for (size_t index = 0; status == DB_OK && index < batch.count; index++) {
        if (!batch.images[index]->classes_mapped)
            DB_OBSERVE(batch.runtime, DB_EVENT_IMAGE_MAPPED, .subject = batch.images[index]);
        batch.images[index]->classes_mapped = true;
        list_image(batch.images[index]);
    }
    return status;
}

// `expected` sizes the table of selectors. It leaves out the small lists' references: images repeat so many
// method names that the table would be larger than objc4's, which grows as it fills.
static bool register_image(db_runtime *runtime, db_image *image, size_t expected)
{
    const struct db_selector_hooks *hooks = runtime->hooks.selectors;
    if (runtime->traits.has_small_lists && db_image_make_small_lists(image) != DB_OK)
        return false;
    if (image->reference_count &&
        !hooks->register_references(runtime, image->references, image->reference_count, expected))
        return false;
    return !runtime->traits.has_small_lists ||
           hooks->register_references(runtime, image->method_references, image->method_reference_count,
                                      image->method_reference_count);
}

static db_status register_references(struct batch batch)
{
    size_t expected = 0;
    for (size_t index = 0; index < batch.count; index++)
        expected += batch.images[index]->references_registered ? 0 : batch.images[index]->reference_count;
    if (!db_register_known_selectors(batch.runtime, expected))
        return DB_NO_MEMORY;
    for (size_t index = 0; index < batch.count; index++) {
        db_image *image = batch.images[index];
        if (image->references_registered)
            continue;
        if (!register_image(batch.runtime, image, expected))
            return DB_NO_MEMORY;
        image->references_registered = true;
        expected -= image->reference_count;
    }
    return DB_OK;
}

static db_status realize_nonlazy_classes(struct batch batch)
{
    db_status status = DB_OK;
    for (size_t index = 0; index < batch.count; index++) {
        const struct db_pointer_array *classes = &batch.images[index]->load_classes;
        for (size_t item = 0; status == DB_OK && item < classes->count; item++)
            status = db_realize(classes->items[item]);
    }
    return status;
}

static db_status add_category(db_runtime *runtime, db_category *category)
{
    if (category->cls && !is_linked(runtime, category->cls))
        category->cls = NULL; // as the dynamic loader leaves a weak link
    for (; category->cls && category->sides_added < 2; category->sides_added++) {
        db_status status = db_add_category_side(category, category->sides_added);
        if (status != DB_OK)
            return status;
    }
    return DB_OK;
}

static db_status add_categories(struct batch batch)
{
    db_status status = DB_OK;
    for (size_t index = 0; batch.order && status == DB_OK && index < batch.order->count; index++)
        status = add_category(batch.runtime, batch.order->items[index]);
    for (size_t index = 0; !batch.order && index < batch.count; index++) {
        const struct db_pointer_array *categories = &batch.images[index]->categories;
        for (size_t item = 0; status == DB_OK && item < categories->count; item++)
            status = add_category(batch.runtime, categories->items[item]);
    }
    return status;
}

static db_status map_images(struct batch batch)
{
    bool classes_first =
        batch.runtime->traits.realizes_before_late_categories || !db_full(batch.runtime)->launched;
    db_status status = adopt_images(batch);
    if (status == DB_OK)
        status = register_references(batch);
    if (status == DB_OK)
        status = map_classes(batch);
    if (status == DB_OK && classes_first)
        status = realize_nonlazy_classes(batch);
    if (status == DB_OK)
        status = add_categories(batch);
    if (status == DB_OK && !classes_first)
        status = realize_nonlazy_classes(batch);
    db_full(batch.runtime)->launched |= status == DB_OK;
    return status;
}

static bool has_load_methods(const db_image *image)
{
    return image->load_classes.count || image->load_categories.count;
}

static db_status load(struct batch batch)
{
    if (!batch.runtime)
        return DB_INVALID_ARGUMENT;
    db_lock(batch.runtime);
    db_status status = map_images(batch);
    db_unlock(batch.runtime);
    for (size_t index = 0; status == DB_OK && index < batch.count; index++)
        if (has_load_methods(batch.images[index]))
            status = db_run_load_methods(batch.images[index]);
    return status;
}

db_status db_runtime_load(db_runtime *runtime, db_image *const *images, size_t count)
{
    return load((struct batch){runtime, images, count, NULL});
}

db_status db_runtime_load_in_order(db_runtime *runtime, db_image *const *images, size_t count,
                                   db_category *const *categories, size_t category_count)
{
    return load((struct batch){runtime, images, count, &(struct category_order){categories, category_count}});
}

static bool prelink_list(db_runtime *runtime, db_method_list *list)
{
    return !list || db_prelink_list(runtime, list);
}

static bool prelink_image(db_runtime *runtime, db_image *image)
{
    list_image(image);
    for (size_t index = 0; !image->classes_mapped && index < image->classes.count; index++) {
        db_class *cls = image->classes.items[index];
        if (!cls->runtime)
            adopt_class(runtime, cls);
        for (db_class *side = cls; side < cls + 2; side++)
            if (!prelink_list(runtime, side->base[DB_METHODS].word) ||
                (runtime->hooks.prelink_class && !runtime->hooks.prelink_class(side)))
                return false;
    }
    for (size_t index = 0; index < 2 * image->categories.count; index++) {
        db_category *category = image->categories.items[index / 2];
        if (!prelink_list(runtime, category->lists[index % 2][DB_METHODS]))
            return false;
    }
    return true;
}

db_status db_runtime_prelink(db_runtime *runtime, db_image *const *images, size_t count)
{
    if (!runtime)
        return DB_INVALID_ARGUMENT;
    struct batch batch = {runtime, images, count, NULL};
    db_lock(runtime);
    db_status status = adopt_images(batch);
    if (status == DB_OK)
        status = register_references(batch);
    for (size_t index = 0; status == DB_OK && index < count; index++)
        status = prelink_image(runtime, images[index]) ? DB_OK : DB_NO_MEMORY;
    db_unlock(runtime);
    return status;
}
