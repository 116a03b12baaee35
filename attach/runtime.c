// Creating and destroying a runtime.
#include "attach_internal.h"

enum {
    FIRST_UNATTACHED_CLASSES = 12
};

static void create_locks(struct db_full_runtime *full)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&full->load_lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    pthread_mutex_init(&full->object_lock, NULL);
}

db_status db_runtime_create(const struct db_runtime_options *options, db_runtime **runtime)
{
    if (!runtime)
        return DB_INVALID_ARGUMENT;
    *runtime = NULL;
    if (options && !options->strategy && db_take_unknown_strategy_name())
        return DB_UNKNOWN_STRATEGY;
    struct db_runtime_options chosen = options ? *options : (struct db_runtime_options){0};
    if ((unsigned)chosen.policy > DB_POLICY_HEADROOM)
        return DB_INVALID_ARGUMENT;
    db_heap heap = {.gate = chosen.gate};
    struct db_full_runtime *full = db_allocate_zeroed(&heap, sizeof *full);
    if (!full)
        return DB_NO_MEMORY;
    db_runtime *created = &full->dispatch;
    created->head.heap = heap;
    created->head.hash_seed = chosen.hash_seed;
    created->realize = db_realize;
    created->forward_handler = chosen.forward_handler;
    full->object_heap.gate = chosen.gate;
    full->user_data = chosen.user_data;
    create_locks(full);

    db_status status =
        db_runtime_open(created, chosen.strategy ? chosen.strategy : db_strategy_named("tuned"));
    if (status == DB_OK && !db_map_reserve(&created->head.heap, &full->unattached, FIRST_UNATTACHED_CLASSES))
        status = DB_NO_MEMORY;
    if (status != DB_OK) {
        db_runtime_destroy(created);
        return status;
    }
    if (chosen.policy != DB_POLICY_DEFAULT)
        created->hooks.policy = chosen.policy;
    *runtime = created;
    return DB_OK;
}

static void visit_classes(struct db_full_runtime *full, void (*visit)(db_class *cls))
{
    for (db_image *image = full->images; image; image = image->next_in_runtime) {
        for (size_t index = 0; index < image->classes.count; index++) {
            db_class *cls = image->classes.items[index];
            if (cls->runtime) {
                visit(cls);
                visit(cls->isa);
            }
        }
    }
}

static void release_associations(db_class *cls)
{
    db_associations_remove(db_class_object(cls));
}

static void release_class(db_class *cls)
{
    db_unattached_drop(cls);
    db_release_class_state(cls);
}

static void disown_class(db_class *cls)
{
    cls->linked = false;
    cls->runtime = NULL;
}

// An image may outlive its runtime, but its lists and classes have been written, and serve no other.
static void release_images(struct db_full_runtime *full)
{
    visit_classes(full, disown_class);
    for (db_image *image = full->images, *next; image; image = next) {
        next = image->next_in_runtime;
        image->is_spent = true;
        if (image->ends_with_runtime)
            db_image_destroy(image);
    }
}

uint64_t db_runtime_destroy(db_runtime *runtime)
{
    if (!runtime)
        return 0;
    struct db_full_runtime *full = db_full(runtime);
    db_heap *heap = &runtime->head.heap;
    if (full->associations.count)
        visit_classes(full, release_associations);
    db_map_release(&full->object_heap, &full->associations);
    if (runtime->hooks.release_class)
        visit_classes(full, runtime->hooks.release_class);
    visit_classes(full, release_class);
    db_runtime_close(runtime);
    release_images(full);

    db_class_table_release(heap, &full->classes);
    db_map_release(heap, &full->unattached);
    db_array_release(heap, &full->class_loads.items);
    db_array_release(heap, &full->category_loads.items);
    pthread_mutex_destroy(&full->load_lock);
    pthread_mutex_destroy(&full->object_lock);

    db_heap last = *heap;
    uint64_t object_bytes = full->object_heap.counts.live_bytes;
    db_free(&last, full, sizeof *full);
    return last.counts.live_bytes + object_bytes;
}

db_class *db_class_named(db_runtime *runtime, const char *name)
{
    if (!runtime || !name)
        return NULL;
    db_lock_for_search(runtime);
    db_class *cls = db_class_table_find(&db_full(runtime)->classes, name);
    db_unlock(runtime);
    return cls;
}

void *db_runtime_user_data(const db_runtime *runtime)
{
    return runtime ? ((const struct db_full_runtime *)runtime)->user_data : NULL;
}

struct db_usage db_runtime_usage(db_runtime *runtime)
{
    if (!runtime)
        return (struct db_usage){0};
    db_lock(runtime);
    struct db_usage usage = {runtime->head.heap.counts, runtime->rewritten_bytes, runtime->garbage.bytes};
    db_unlock(runtime);

    struct db_full_runtime *full = db_full(runtime);
    pthread_mutex_lock(&full->object_lock);
    usage.heap.mallocs += full->object_heap.counts.mallocs;
    usage.heap.callocs += full->object_heap.counts.callocs;
    usage.heap.reallocs += full->object_heap.counts.reallocs;
    usage.heap.frees += full->object_heap.counts.frees;
    usage.heap.live_bytes += full->object_heap.counts.live_bytes;
    pthread_mutex_unlock(&full->object_lock);
    return usage;
}
