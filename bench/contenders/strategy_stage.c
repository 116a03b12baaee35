// A strategy, built in or plugged in, as a contender.
#include "contenders/images.h"
#include "contenders/layout.h"
#include "contenders/stage.h"

struct strategy_stage {
    struct stage stage;
    struct strategy_choice choice;
    struct built_images *built;
    db_object *instances;
    GPtrArray *handles;
    uint64_t hash_seed;
};

static struct strategy_stage *own(struct stage *stage)
{
    return (struct strategy_stage *)stage;
}

static bool ensure_runtime(struct stage *stage)
{
    if (stage->runtime)
        return true;
    const struct strategy_choice *choice = &own(stage)->choice;
    struct db_runtime_options options = {
        .strategy = choice->strategy, .policy = choice->policy, .hash_seed = own(stage)->hash_seed};
    if (db_runtime_create(&options, &stage->runtime) != DB_OK)
        return false;
    if (choice->observer)
        db_runtime_observe(stage->runtime, choice->observer, choice->observer_context);
    return true;
}

static bool load(struct stage *stage, uint32_t first, uint32_t count)
{
    return ensure_runtime(stage) &&
           built_images_load(own(stage)->built, stage->runtime, first, count) == DB_OK;
}

bool strategy_stage_prelink(struct stage *stage)
{
    db_image **images = own(stage)->built->images;
    g_autofree db_image **marked = g_new(db_image *, stage->workload->image_count);
    size_t count = 0;
    for (uint32_t index = 0; index < stage->workload->image_count; index++)
        if (stage->workload->images[index].prelinked)
            marked[count++] = images[index];
    return ensure_runtime(stage) && db_runtime_prelink(stage->runtime, count ? marked : images,
                                                       count ? count : stage->workload->image_count) == DB_OK;
}

static struct call bind(struct stage *stage, uint32_t class_index, bool to_class, uint32_t reference)
{
    const struct built_images *built = own(stage)->built;
    db_object *receiver =
        to_class ? db_class_object(built->classes[class_index]) : &own(stage)->instances[class_index];
    return (struct call){receiver, *built->references[reference]};
}

static void destroy(struct stage *stage)
{
    if (stage->runtime)
        db_runtime_destroy(stage->runtime);
    built_images_free(own(stage)->built);
    g_free(own(stage)->instances);
    g_ptr_array_unref(own(stage)->handles);
    g_free(stage);
}

static bool add_method(struct stage *stage G_GNUC_UNUSED, struct call call, db_imp body)
{
    return db_class_add_method(call.receiver->isa, call.selector, body, METHOD_TYPES) == DB_OK;
}

static db_imp replace_method(struct stage *stage G_GNUC_UNUSED, struct call call, db_imp body)
{
    db_imp old_body = NULL;
    db_class_replace_method(call.receiver->isa, call.selector, body, METHOD_TYPES, &old_body);
    return old_body;
}

static void *find_method(struct stage *stage, struct call call)
{
    db_method_handle *handle = g_new0(db_method_handle, 1);
    g_ptr_array_add(own(stage)->handles, handle);
    bool found = db_class_get_method(call.receiver->isa, call.selector, handle) == DB_OK && handle->method;
    return found ? handle : NULL;
}

static void exchange(struct stage *stage G_GNUC_UNUSED, void *first_method, void *second_method)
{
    db_method_exchange(*(db_method_handle *)first_method, *(db_method_handle *)second_method);
}

static void *thread_begin(struct stage *stage)
{
    db_thread *thread = db_thread_register(stage->runtime);
    if (!thread)
        g_error("cannot register a thread: %s", db_status_text(DB_NO_MEMORY));
    return thread;
}

static void thread_checkpoint(void *thread)
{
    db_thread_checkpoint(thread);
}

static void thread_end(void *thread)
{
    db_thread_unregister(thread);
}

static db_object *create_object(struct stage *stage G_GNUC_UNUSED, db_class *cls)
{
    return db_object_create(cls);
}

static void destroy_object(struct stage *stage G_GNUC_UNUSED, db_object *object)
{
    db_release(object);
}

static bool associate(struct stage *stage G_GNUC_UNUSED, db_object *owner, const void *key, db_object *value)
{
    return db_association_set(owner, key, value, DB_ASSOCIATE_RETAIN_NONATOMIC) == DB_OK;
}

static db_object *associated(struct stage *stage G_GNUC_UNUSED, db_object *owner, const void *key)
{
    db_object *value = NULL;
    db_association_get(owner, key, NULL, &value);
    return value;
}

struct stage *strategy_stage_new(struct strategy_choice choice, const struct workload *workload,
                                 const struct bodies *bodies)
{
    static const struct stage_operations operations = {
        load,          bind,           destroy,      add_method,        replace_method,
        find_method,   exchange,       thread_begin, thread_checkpoint, thread_end,
        create_object, destroy_object, associate,    associated};
    struct strategy_stage *self = g_new(struct strategy_stage, 1);
    *self = (struct strategy_stage){
        .stage = {&operations, workload, choice.strategy->lookup, choice.strategy->send, NULL},
        .choice = choice,
        .hash_seed = layout_number("hashes", UINT32_MAX) * UINT64_C(0xD1342543DE82EF95),
        .built = built_images_new(workload, bodies),
        .instances = g_new(db_object, workload->class_count),
        .handles = g_ptr_array_new_with_free_func(g_free)};
    for (uint32_t index = 0; index < workload->class_count; index++)
        self->instances[index].isa = self->built->classes[index];
    return &self->stage;
}
