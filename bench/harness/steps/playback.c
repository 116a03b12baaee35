#include "harness/steps/playback.h"

#include "support/error.h"

static void record_event(void *events, const struct db_event *event)
{
    g_array_append_vals(events, event, 1);
}

static bool succeeded(db_status status, GError **error)
{
    if (status == DB_NO_MEMORY)
        return failure(error, "%s", db_status_text(status));
    return status == DB_OK || bad_input(error, "%s", db_status_text(status));
}

static const char *image_name(const struct playback *playback, uint32_t index)
{
    return db_image_name(playback->built->images[index]);
}

static bool require_class(const struct playback *playback, uint32_t index, GError **error)
{
    const struct workload *workload = playback->script->workload;
    if (index == NO_CLASS || playback->loaded[workload->classes[index].image])
        return true;
    return bad_input(error, "class '%s' is not loaded yet; it comes with 'load %s'",
                     workload_name(workload, workload->classes[index].name),
                     image_name(playback, workload->classes[index].image));
}

// The runtime would refuse a missing superclass too, but could not say where it is.
static bool require_superclasses(const struct playback *playback, uint32_t image, GError **error)
{
    const struct workload *workload = playback->script->workload;
    struct span classes = workload->images[image].classes;
    for (uint32_t cls = classes.first; cls < classes.first + classes.count; cls++) {
        if (!require_class(playback, workload->classes[cls].superclass, error)) {
            g_prefix_error(error, "'%s' needs its superclass: ", playback->built->classes[cls]->name);
            return false;
        }
    }
    return true;
}

static bool launch(struct playback *playback, GError **error)
{
    const struct workload *workload = playback->script->workload;
    g_autofree db_image **images = g_new(db_image *, workload->image_count);
    size_t count = 0;
    for (uint32_t index = 0; index < workload->image_count; index++)
        playback->loaded[index] = !workload->images[index].late;
    for (uint32_t index = 0; index < workload->image_count; index++) {
        if (!playback->loaded[index])
            continue;
        if (!require_superclasses(playback, index, error))
            return false;
        images[count++] = playback->built->images[index];
    }
    // These images need not be neighbours, as built_images_load() would want. Their categories attach first.
    g_autofree db_category **categories = g_new(db_category *, workload->category_count + 1);
    size_t place = 0;
    for (; place < workload->category_count &&
           playback->loaded[workload->categories[workload->attach_order[place]].image];
         place++)
        categories[place] = playback->built->categories[workload->attach_order[place]];
    return succeeded(db_runtime_load_in_order(playback->runtime, images, count, categories, place), error);
}

static struct playback *launched(const struct script *script, const db_strategy *strategy, bool observed,
                                 GError **error)
{
    g_autoptr(Playback) playback = g_new(struct playback, 1);
    *playback = (struct playback){.script = script,
                                  .strategy = strategy,
                                  .built = built_images_new(script->workload, script->bodies),
                                  .loaded = g_new0(bool, script->workload->image_count),
                                  .waiting = g_new(uint32_t, script->workload->image_count)};
    for (uint32_t index = 0; index < script->workload->image_count; index++)
        playback->waiting[index] = index;
    if (!succeeded(db_runtime_create(&(struct db_runtime_options){.strategy = strategy}, &playback->runtime),
                   error))
        return NULL;
    if (observed) {
        playback->events = g_array_new(FALSE, FALSE, sizeof(struct db_event));
        db_runtime_observe(playback->runtime, record_event, playback->events);
    }
    return launch(playback, error) ? g_steal_pointer(&playback) : NULL;
}

// A second call in the same runtime would change its caches, so the `send` entry gets a runtime of its own.
struct playback *playback_new(const struct script *script, const db_strategy *strategy, bool observed,
                              GError **error)
{
    g_autoptr(Playback) playback = launched(script, strategy, observed, error);
    if (playback && strategy != db_strategy_named(REFERENCE_STRATEGY)) {
        playback->twin = launched(script, strategy, false, error);
        if (!playback->twin)
            return NULL;
        playback->twin->by_send = true;
    }
    return g_steal_pointer(&playback);
}

static void release(struct playback *playback)
{
    if (playback->runtime)
        db_runtime_destroy(playback->runtime);
    if (playback->events)
        g_array_unref(playback->events);
    built_images_free(playback->built);
    g_free(playback->loaded);
    g_free(playback->waiting);
    g_free(playback);
}

void playback_free(struct playback *playback)
{
    g_clear_pointer(&playback->twin, release);
    release(playback);
}

db_class *playback_class(const struct playback *playback, const struct target *target)
{
    if (target->class_index == NO_CLASS)
        return NULL;
    return playback->built->classes[target->class_index] + target->class_side;
}

// Images may share a name, and then load in their order.
static bool load_named(struct playback *playback, const struct step *step, GError **error)
{
    uint32_t *waiting = &playback->waiting[step->image];
    while (*waiting != NO_IMAGE && playback->loaded[*waiting])
        *waiting = playback->script->next_namesakes[*waiting];
    if (*waiting == NO_IMAGE)
        return bad_input(error, "image '%s' is already loaded", step->name);
    playback->loaded[*waiting] = true; // its classes may inherit from each other
    playback->loaded[*waiting] =
        require_superclasses(playback, *waiting, error) &&
        succeeded(built_images_load(playback->built, playback->runtime, *waiting, 1), error);
    return playback->loaded[*waiting];
}

static bool lists_method(const db_class *cls, const char *selector)
{
    struct db_lists lists = db_class_lists(cls, DB_METHODS);
    for (size_t index = 0; index < lists.count; index++) {
        const db_method_list *list = lists.items[index];
        for (uint32_t at = 0; at < list->count; at++)
            if (strcmp(list->methods[at].name, selector) == 0)
                return true;
    }
    return false;
}

GPtrArray *playback_placeholders(const struct playback *playback, const struct target *target)
{
    const struct workload *workload = playback->script->workload;
    GPtrArray *names = g_ptr_array_new();
    for (const db_class *cls = playback_class(playback, target); cls && !lists_method(cls, target->selector);
         cls = cls->superclass) {
        const struct workload_class *described = &workload->classes[workload_find_class(workload, cls->name)];
        const char *name = workload_name(workload, described->name);
        if (described->placeholder && !g_ptr_array_find(names, name, NULL)) // a root is met on both sides
            g_ptr_array_add(names, (gpointer)name);
    }
    return names;
}

static bool find_method(struct playback *playback, const struct target *target, db_selector selector,
                        db_method_handle *handle, GError **error)
{
    db_class *cls = playback_class(playback, target);
    if (!succeeded(db_class_get_method(cls, selector, handle), error))
        return false;
    if (handle->method)
        return true;
    g_autoptr(GPtrArray) placeholders = playback_placeholders(playback, target);
    if (placeholders->len > 0)
        return bad_input(error,
                         "unknown whether %s has the method '%s': %s is a placeholder; import with --base",
                         cls->name, target->selector, (const char *)placeholders->pdata[0]);
    const char *nearest = script_nearest_selector(playback->script, target);
    g_autofree char *hint = !nearest ? g_strdup("")
                            : strcmp(nearest, target->selector) == 0
                                ? g_strdup(" at this point")
                                : g_strdup_printf("; did you mean '%s'?", nearest);
    return bad_input(error, "%s has no %s method '%s'%s", cls->name,
                     target->class_side ? "class" : "instance", target->selector, hint);
}

static bool swizzle(struct playback *playback, const struct step *step, const db_selector *selectors,
                    struct answer *answer, GError **error)
{
    db_method_handle handles[2] = {0};
    for (size_t index = 0; index < 2 && step->targets[index].selector; index++) {
        if (!find_method(playback, &step->targets[index], selectors[index], &handles[index], error))
            return false;
        answer->bodies[index] = db_method_imp(handles[index]);
    }
    if (step->kind == STEP_SET)
        db_method_set_imp(handles[0], script_step_body(playback->script, step));
    else
        db_method_exchange(handles[0], handles[1]);
    return true;
}

static bool take_step(struct playback *playback, const struct step *step, const db_selector *selectors,
                      struct answer *answer, GError **error)
{
    db_class *cls = playback_class(playback, &step->targets[0]);
    db_imp body = script_step_body(playback->script, step);
    switch (step->kind) {
    case STEP_SEND: {
        db_object instance = {cls};
        answer->selector = selectors[0];
        db_object *receiver = step->targets[0].class_side ? db_class_object(cls - 1) : &instance;
        if (playback->by_send)
            answer->sent = playback->strategy->send(receiver, selectors[0], 0);
        else
            answer->bodies[0] = playback->strategy->lookup(receiver, selectors[0]);
        return true;
    }
    case STEP_LOAD:
        return load_named(playback, step, error);
    case STEP_ADD: {
        db_status status = db_class_add_method(cls, selectors[0], body, NULL);
        answer->refused = status == DB_METHOD_EXISTS;
        return answer->refused || succeeded(status, error);
    }
    case STEP_REPLACE:
        return succeeded(db_class_replace_method(cls, selectors[0], body, NULL, &answer->bodies[0]), error);
    case STEP_SET:
    case STEP_EXCHANGE:
        return swizzle(playback, step, selectors, answer, error);
    case STEP_SUPERCLASS:
        if (cls && !cls->superclass)
            return bad_input(error, "%s is a root class, and must stay one", cls->name);
        return succeeded(db_class_set_superclass(cls, playback_class(playback, &step->targets[1]), NULL),
                         error);
    case STEP_FLUSH:
        db_flush_caches(playback->runtime, cls);
        return true;
    }
    g_assert_not_reached();
}

static bool step_alone(struct playback *playback, const struct step *step, struct answer *answer,
                       GError **error)
{
    *answer = (struct answer){0};
    if (playback->events)
        g_array_set_size(playback->events, 0);
    db_selector selectors[2] = {0};
    for (size_t index = 0; index < 2; index++) {
        const struct target *target = &step->targets[index];
        if (!require_class(playback, target->class_index, error))
            return step_failed(step, error);
        if (!target->selector)
            continue;
        selectors[index] = db_selector_register(playback->runtime, target->selector);
        if (!selectors[index])
            return succeeded(DB_NO_MEMORY, error);
    }
    return take_step(playback, step, selectors, answer, error) || step_failed(step, error);
}

bool playback_step(struct playback *playback, const struct step *step, struct answer *answer, GError **error)
{
    if (!step_alone(playback, step, answer, error))
        return false;
    struct answer twin_answer = {0};
    if (playback->twin)
        step_alone(playback->twin, step, &twin_answer, NULL);
    answer->sent = twin_answer.sent;
    return true;
}

// The runtime's own bodies, db_forward among them, return 0.
static char *send_difference(const struct playback *playback, const struct answer *answer)
{
    const struct script *script = playback->script;
    size_t index = body_index(script->bodies, answer->bodies[0]);
    if (!playback->twin || !answer->selector || answer->sent == (index == NO_BODY ? 0 : index + 1))
        return NULL;
    g_autofree char *ran = answer->sent - 1 < script->workload->member_count + script->step_count
                               ? script_body_name(script, body_at(script->bodies, answer->sent - 1))
                               : g_strdup("no method");
    g_autofree char *expected = script_body_name(script, answer->bodies[0]);
    return g_strdup_printf("the send entry of %s returns the result of %s, but %s finds %s",
                           playback->strategy->name, ran, REFERENCE_STRATEGY, expected);
}

char *playback_difference(const struct playback *playback, const struct answer *answer,
                          const struct answer *reference)
{
    const char *name = playback->strategy->name;
    if (answer->refused != reference->refused)
        return g_strdup_printf("%s finds the method in the class, and %s does not",
                               answer->refused ? name : REFERENCE_STRATEGY,
                               answer->refused ? REFERENCE_STRATEGY : name);
    size_t index = answer->bodies[0] == reference->bodies[0];
    if (answer->bodies[index] == reference->bodies[index])
        return send_difference(playback, answer);
    g_autofree char *found = script_body_name(playback->script, answer->bodies[index]);
    g_autofree char *expected = script_body_name(playback->script, reference->bodies[index]);
    return g_strdup_printf("%s finds %s, but %s finds %s", name, found, REFERENCE_STRATEGY, expected);
}
