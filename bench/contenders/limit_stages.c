// The limits: a vtable with slots resolved beforehand, methods resolved beforehand, and a call that does
// nothing.
#include "contenders/limit_entries.h"
#include "contenders/stage.h"
#include "workload/resolver.h"

// Arrays hold two entries for each class: its instance side, then its class side.
struct floor_stage {
    struct stage stage;
    const struct bodies *bodies;
    struct resolver *resolver;
    struct floor_object *objects;
    struct floor_class *classes;
    uint32_t *slot_counts;
};

static bool load_nothing(struct stage *stage G_GNUC_UNUSED, uint32_t first G_GNUC_UNUSED,
                         uint32_t count G_GNUC_UNUSED)
{
    return true;
}

// A vtable holds only the slots in use, so no layout could be denser.
static struct call floor_bind(struct stage *stage, uint32_t class_index, bool to_class, uint32_t reference)
{
    struct floor_stage *self = (struct floor_stage *)stage;
    struct trace_message message = {class_index, stage->workload->members[reference], NO_NAME, to_class};
    const struct definition *definition = resolver_find(self->resolver, message, ALL_IMAGES);

    size_t side = 2 * (size_t)class_index + to_class;
    struct floor_class *cls = self->objects[side].isa = &self->classes[side];
    uint32_t slot = self->slot_counts[side]++;
    if ((slot & (slot - 1)) == 0)
        cls->vtable = g_renew(db_imp, cls->vtable, MAX(1, 2 * slot));
    cls->vtable[slot] = definition ? body_at(self->bodies, definition->member) : empty_call_send;
    return (struct call){(db_object *)&self->objects[side], slot};
}

static void floor_destroy(struct stage *stage)
{
    struct floor_stage *self = (struct floor_stage *)stage;
    for (size_t side = 0; side < 2 * (size_t)stage->workload->class_count; side++)
        g_free(self->classes[side].vtable);
    resolver_free(self->resolver);
    g_free(self->objects);
    g_free(self->classes);
    g_free(self->slot_counts);
    g_free(self);
}

struct stage *floor_stage_new(const struct workload *workload, const struct bodies *bodies)
{
    static const struct stage_operations operations = {
        .load = load_nothing, .bind = floor_bind, .destroy = floor_destroy};
    size_t sides = 2 * (size_t)workload->class_count;
    struct floor_stage *self = g_new(struct floor_stage, 1);
    *self = (struct floor_stage){.stage = {&operations, workload, floor_lookup, floor_send, NULL},
                                 .bodies = bodies,
                                 .resolver = resolver_new(workload),
                                 .objects = g_new0(struct floor_object, sides),
                                 .classes = g_new0(struct floor_class, sides),
                                 .slot_counts = g_new0(uint32_t, sides)};
    return &self->stage;
}

static struct call known_bind(struct stage *stage, uint32_t class_index, bool to_class, uint32_t reference)
{
    struct call call = floor_bind(stage, class_index, to_class, reference);
    return (struct call){call.receiver, (db_selector)floor_lookup(call.receiver, call.selector)};
}

static db_imp known_lookup(db_object *receiver G_GNUC_UNUSED, db_selector selector)
{
    return (db_imp)selector;
}

struct stage *known_imp_stage_new(const struct workload *workload, const struct bodies *bodies)
{
    static const struct stage_operations operations = {
        .load = load_nothing, .bind = known_bind, .destroy = floor_destroy};
    struct stage *stage = floor_stage_new(workload, bodies);
    *stage = (struct stage){&operations, workload, known_lookup, NULL, NULL};
    return stage;
}

static struct call empty_bind(struct stage *stage G_GNUC_UNUSED, uint32_t class_index G_GNUC_UNUSED,
                              bool to_class G_GNUC_UNUSED, uint32_t reference G_GNUC_UNUSED)
{
    return (struct call){0};
}

static void empty_destroy(struct stage *stage)
{
    g_free(stage);
}

struct stage *empty_call_stage_new(const struct workload *workload)
{
    static const struct stage_operations operations = {
        .load = load_nothing, .bind = empty_bind, .destroy = empty_destroy};
    struct stage *stage = g_new(struct stage, 1);
    *stage = (struct stage){&operations, workload, empty_call_lookup, empty_call_send, NULL};
    return stage;
}
