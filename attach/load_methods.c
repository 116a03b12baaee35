// +load: superclasses, then subclasses, then categories in link order. Each is called through the pointer in
// its own list, so none is inherited or hidden, and no cache is filled.
#include "attach_internal.h"

static db_status enqueue(db_runtime *runtime, struct db_load_queue *queue, void *owner,
                         const db_method_list *class_methods)
{
    if (!db_array_reserve(&runtime->head.heap, &queue->items, 2))
        return DB_NO_MEMORY;
    queue->items.items[queue->items.count++] = owner;
    queue->items.items[queue->items.count++] = (void *)(uintptr_t)db_imp_named(class_methods, "load");
    return DB_OK;
}

static db_status schedule_class(db_class *cls)
{
    while (!cls->load_scheduled) {
        db_class *highest = cls;
        for (db_class *ancestor = cls; ancestor; ancestor = ancestor->superclass)
            if (ancestor->has_load && !ancestor->load_scheduled)
                highest = ancestor;
        db_status status = enqueue(cls->runtime, &db_full(cls->runtime)->class_loads, highest,
                                   highest->isa->base[DB_METHODS].word);
        if (status != DB_OK)
            return status;
        highest->load_scheduled = true;
    }
    return DB_OK;
}

static db_status schedule_category(db_runtime *runtime, db_category *category)
{
    if (!category->cls || category->load_scheduled)
        return DB_OK;
    // Its class's +load comes first, even if that class's image is further on in the same launch.
    db_status status = category->cls->has_load ? schedule_class(category->cls) : DB_OK;
    if (status == DB_OK)
        status = db_realize(category->cls);
    if (status == DB_OK)
        status =
            enqueue(runtime, &db_full(runtime)->category_loads, category, category->lists[1][DB_METHODS]);
    category->load_scheduled = status == DB_OK;
    return status;
}

static db_status schedule_image(db_image *image)
{
    db_status status = DB_OK;
    for (size_t index = 0; status == DB_OK && index < image->load_classes.count; index++)
        status = schedule_class(image->load_classes.items[index]);
    for (size_t index = 0; status == DB_OK && index < image->load_categories.count; index++)
        status = schedule_category(image->runtime, image->load_categories.items[index]);
    return status;
}

static bool is_pending(const struct db_load_queue *queue)
{
    return queue->called < queue->items.count;
}

static void call_next(db_runtime *runtime, struct db_load_queue *queue, bool of_category)
{
    void *owner = queue->items.items[queue->called++];
    db_imp imp = (db_imp)(uintptr_t)queue->items.items[queue->called++];
    db_class *cls = of_category ? ((db_category *)owner)->cls : owner;
    DB_OBSERVE(runtime, DB_EVENT_LOAD, .cls = cls, .subject = of_category ? owner : NULL, .imp = imp);
    imp(db_class_object(cls), runtime->known[DB_SELECTOR_LOAD], 0);
}

// A +load may load another image, whose methods then join these queues.
static void call_queued(db_runtime *runtime)
{
    struct db_load_queue *classes = &db_full(runtime)->class_loads;
    struct db_load_queue *categories = &db_full(runtime)->category_loads;
    while (is_pending(classes) || is_pending(categories)) {
        while (is_pending(classes))
            call_next(runtime, classes, false);
        for (size_t end = categories->items.count; categories->called < end;)
            call_next(runtime, categories, true);
    }
    classes->called = classes->items.count = 0;
    categories->called = categories->items.count = 0;
}

db_status db_run_load_methods(db_image *image)
{
    db_runtime *runtime = image->runtime;
    struct db_full_runtime *full = db_full(runtime);
    pthread_mutex_lock(&full->load_lock);
    db_lock(runtime);
    db_status status = schedule_image(image);
    db_unlock(runtime);
    if (status == DB_OK && !full->calling_loads) {
        full->calling_loads = true;
        call_queued(runtime);
        full->calling_loads = false;
    }
    pthread_mutex_unlock(&full->load_lock);
    return status;
}
