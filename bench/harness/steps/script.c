#include "harness/steps/script.h"

#include "harness/steps/parse.h"
#include "support/suggest.h"

#include <dispatchbench/messaging.h>

// Classes and categories are numbered in one series: see `owners`.
static const struct span *members_of(const struct workload *workload, uint32_t owner)
{
    return owner < workload->class_count ? workload->classes[owner].members
                                         : workload->categories[owner - workload->class_count].members;
}

static uint32_t *find_owners(const struct workload *workload)
{
    uint32_t *owners = g_new0(uint32_t, workload->member_count);
    for (uint32_t owner = 0; owner < workload->class_count + workload->category_count; owner++) {
        for (enum member_kind kind = INSTANCE_METHODS; kind <= CLASS_METHODS; kind++) {
            struct span list = members_of(workload, owner)[kind];
            for (uint32_t index = 0; index < list.count; index++)
                owners[list.first + index] = owner;
        }
    }
    return owners;
}

static void index_images(struct script *script)
{
    const struct workload *workload = script->workload;
    script->image_of_name = g_new(uint32_t, workload->name_count);
    memset(script->image_of_name, 0xFF, workload->name_count * sizeof(uint32_t));
    script->next_namesakes = g_new(uint32_t, workload->image_count);
    for (uint32_t index = workload->image_count; index-- > 0;) {
        script->next_namesakes[index] = script->image_of_name[workload->images[index].name];
        script->image_of_name[workload->images[index].name] = index;
    }
}

struct script *script_new(const struct workload *workload, const char *const *texts, GError **error)
{
    g_autoptr(Script) script = g_new0(struct script, 1);
    script->workload = workload;
    index_images(script);
    script->step_count = g_strv_length((char **)texts);
    script->steps = g_new0(struct step, script->step_count);
    for (size_t index = 0; index < script->step_count; index++) {
        struct step *step = &script->steps[index];
        *step = (struct step){.index = index, .text = g_strdup(texts[index])};
        if (!step_parse(step, script, error)) {
            step_failed(step, error);
            return NULL;
        }
    }
    script->owners = find_owners(workload);
    script->bodies = bodies_new(workload->member_count + script->step_count, error);
    return script->bodies ? g_steal_pointer(&script) : NULL;
}

void script_free(struct script *script)
{
    for (struct step *step = script->steps; step && step < script->steps + script->step_count; step++) {
        g_free(step->text);
        g_free(step->targets[0].selector);
        g_free(step->targets[1].selector);
        g_free(step->name);
    }
    g_free(script->steps);
    g_free(script->owners);
    g_free(script->image_of_name);
    g_free(script->next_namesakes);
    bodies_free(script->bodies);
    g_free(script);
}

bool add_late_loads(GPtrArray *texts, const struct workload *workload)
{
    guint before = texts->len;
    for (uint32_t index = 0; index < workload->image_count; index++)
        if (workload->images[index].late)
            g_ptr_array_add(
                texts, g_strconcat("load ", workload_name(workload, workload->images[index].name), NULL));
    return texts->len > before;
}

db_imp script_step_body(const struct script *script, const struct step *step)
{
    return body_at(script->bodies, script->workload->member_count + step->index);
}

bool script_has_body(const struct script *script, db_imp body)
{
    return body_index(script->bodies, body) != NO_BODY;
}

static char *member_name(const struct script *script, uint32_t member)
{
    const struct workload *workload = script->workload;
    uint32_t owner = script->owners[member];
    struct span class_methods = members_of(workload, owner)[CLASS_METHODS];
    char sign = member - class_methods.first < class_methods.count ? '+' : '-';
    const char *selector = workload_name(workload, workload->members[member]);
    if (owner < workload->class_count)
        return g_strdup_printf("%c[%s %s]", sign, workload_name(workload, workload->classes[owner].name),
                               selector);
    const struct workload_category *category = &workload->categories[owner - workload->class_count];
    return g_strdup_printf("%c[%s(%s) %s]", sign, workload_name(workload, category->class_name),
                           workload_name(workload, category->name), selector);
}

char *script_body_name(const struct script *script, db_imp body)
{
    size_t index = body_index(script->bodies, body), members = script->workload->member_count;
    if (index < members)
        return member_name(script, (uint32_t)index);
    if (index != NO_BODY && script->steps[index - members].name)
        return g_strdup(script->steps[index - members].name);
    return g_strdup(!body || body == db_forward ? "no method" : "a body that is not the workload's");
}

const char *script_nearest_selector(const struct script *script, const struct target *target)
{
    const struct workload *workload = script->workload;
    g_autofree bool *inherited = g_new0(bool, workload->class_count);
    for (uint32_t index = target->class_index; index != NO_CLASS; index = workload->classes[index].superclass)
        inherited[index] = true;

    struct suggestion suggestion = {.typed = target->selector};
    for (uint32_t owner = 0; owner < workload->class_count + workload->category_count; owner++) {
        uint32_t cls = owner < workload->class_count
                           ? owner
                           : workload->categories[owner - workload->class_count].class_index;
        if (cls == NO_CLASS || !inherited[cls])
            continue;
        struct span list = members_of(workload, owner)[target->class_side ? CLASS_METHODS : INSTANCE_METHODS];
        for (uint32_t index = 0; index < list.count; index++)
            suggestion_offer(&suggestion, workload_name(workload, workload->members[list.first + index]));
    }
    return suggestion.nearest;
}

bool step_failed(const struct step *step, GError **error)
{
    g_prefix_error(error, "step %zu, '%s': ", step->index + 1, step->text);
    return false;
}
