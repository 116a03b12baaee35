// Image by image: classes in link order, each after its superclasses, and then categories in link order.
#include "audit/loads.h"

struct schedule {
    const struct workload *workload;
    name_number load;
    bool *scheduled; // for each class
    json_t *loads;
};

static bool has_load(const struct schedule *schedule, const struct span *members)
{
    struct span methods = members[CLASS_METHODS];
    for (uint32_t index = methods.first; index < methods.first + methods.count; index++) {
        if (schedule->workload->members[index] == schedule->load)
            return true;
    }
    return false;
}

static void add_load(struct schedule *schedule, json_t *method, uint32_t image_index)
{
    const struct workload_image *image = &schedule->workload->images[image_index];
    json_array_append_new(schedule->loads,
                          json_pack("{so ss sb}", "method", method, "image",
                                    workload_name(schedule->workload, image->name), "late", image->late));
}

static void schedule_class(struct schedule *schedule, uint32_t index)
{
    if (index == NO_CLASS || schedule->scheduled[index])
        return;
    schedule->scheduled[index] = true;
    const struct workload_class *class = &schedule->workload->classes[index];
    schedule_class(schedule, class->superclass);
    if (has_load(schedule, class->members))
        add_load(schedule, json_sprintf("+[%s load]", workload_name(schedule->workload, class->name)),
                 class->image);
}

static void schedule_loading_class(struct schedule *schedule, uint32_t index)
{
    if (has_load(schedule, schedule->workload->classes[index].members))
        schedule_class(schedule, index);
}

static bool category_loads(const struct schedule *schedule, const struct workload_category *category)
{
    return category->class_index != NO_CLASS && has_load(schedule, category->members);
}

static void schedule_image(struct schedule *schedule, const struct workload_image *image)
{
    const struct workload *workload = schedule->workload;
    for (uint32_t index = image->classes.first; index < image->classes.first + image->classes.count; index++)
        schedule_loading_class(schedule, index);
    if (image->categories.count == 0)
        return;
    const struct workload_category *categories = &workload->categories[image->categories.first];
    // A category's class comes first, even if it is in an image further on.
    for (uint32_t index = 0; index < image->categories.count; index++) {
        if (category_loads(schedule, &categories[index]))
            schedule_loading_class(schedule, categories[index].class_index);
    }
    for (uint32_t index = 0; index < image->categories.count; index++) {
        if (category_loads(schedule, &categories[index]))
            add_load(schedule,
                     json_sprintf("+[%s(%s) load]", workload_name(workload, categories[index].class_name),
                                  workload_name(workload, categories[index].name)),
                     categories[index].image);
    }
}

json_t *list_loads(const struct workload *workload)
{
    g_autofree bool *scheduled = g_new0(bool, workload->class_count);
    struct schedule schedule = {workload, workload_find_name(workload, "load"), scheduled, json_array()};
    for (int late = 0; late <= 1; late++) {
        for (uint32_t index = 0; index < workload->image_count; index++) {
            if (workload->images[index].late == late)
                schedule_image(&schedule, &workload->images[index]);
        }
    }
    return schedule.loads;
}
