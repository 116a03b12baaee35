#include "audit/audit.h"

#include "audit/conflicts.h"
#include "audit/loads.h"

struct crowded_class {
    uint32_t index, categories, family_size;
    uint32_t lists[2]; // of instance methods, and of class methods
};

// Each class with all its descendants.
static uint32_t *count_families(const struct workload *workload)
{
    uint32_t *sizes = g_new0(uint32_t, workload->class_count);
    for (uint32_t start = 0; start < workload->class_count; start++) {
        for (uint32_t index = start; index != NO_CLASS; index = workload->classes[index].superclass)
            sizes[index]++;
    }
    return sizes;
}

static void count_lists(struct crowded_class *class, const struct span *members)
{
    class->lists[0] += members[INSTANCE_METHODS].count > 0;
    class->lists[1] += members[CLASS_METHODS].count > 0;
}

static int compare_classes(const void *left_pointer, const void *right_pointer)
{
    const struct crowded_class *left = left_pointer, *right = right_pointer;
    uint32_t left_lists = left->lists[0] + left->lists[1], right_lists = right->lists[0] + right->lists[1];
    if (left_lists != right_lists)
        return left_lists > right_lists ? -1 : 1;
    if (left->family_size != right->family_size)
        return left->family_size > right->family_size ? -1 : 1;
    return left->index < right->index ? -1 : left->index > right->index;
}

static json_t *describe_class(const struct workload *workload, const struct crowded_class *crowded)
{
    const struct workload_class *class = &workload->classes[crowded->index];
    json_int_t family = crowded->family_size;
    // A root class is also the superclass of its own metaclass, and so an ancestor of every metaclass.
    return json_pack("{ss sI sI sI sI sI sI sb}", "class", workload_name(workload, class->name), "categories",
                     (json_int_t)crowded->categories, "instance_lists", (json_int_t)crowded->lists[0],
                     "class_lists", (json_int_t)crowded->lists[1], "subclasses", family - 1, "caches_flushed",
                     class->superclass == NO_CLASS ? 2 * family : family, "caches_flushed_by_class_methods",
                     family, "placeholder", class->placeholder);
}

// The classes that have categories, those with the most lists first.
static json_t *list_classes(const struct workload *workload, const uint32_t *family_sizes)
{
    g_autofree struct crowded_class *classes = g_new0(struct crowded_class, workload->class_count + 1);
    for (uint32_t index = 0; index < workload->category_count; index++) {
        const struct workload_category *category = &workload->categories[index];
        if (category->class_index != NO_CLASS) {
            classes[category->class_index].categories++;
            count_lists(&classes[category->class_index], category->members);
        }
    }
    size_t count = 0;
    for (uint32_t index = 0; index < workload->class_count; index++) {
        classes[index].index = index;
        classes[index].family_size = family_sizes[index];
        count_lists(&classes[index], workload->classes[index].members);
        if (classes[index].categories > 0)
            classes[count++] = classes[index];
    }
    qsort(classes, count, sizeof *classes, compare_classes);
    json_t *list = json_array();
    for (size_t index = 0; index < count; index++)
        json_array_append_new(list, describe_class(workload, &classes[index]));
    return list;
}

static json_int_t count_new(json_t *findings)
{
    json_int_t count = 0;
    for (size_t index = 0; index < json_array_size(findings); index++)
        count += json_is_true(json_object_get(json_array_get(findings, index), "new"));
    return count;
}

static json_t *summarize(json_t *audit, const struct workload *workload, bool has_baseline)
{
    json_int_t unchecked = 0, skipped = 0;
    for (uint32_t index = 0; index < workload->category_count; index++) {
        const struct workload_category *category = &workload->categories[index];
        if (category->class_index == NO_CLASS)
            skipped++;
        else if (workload->classes[category->class_index].placeholder)
            unchecked += category->members[INSTANCE_METHODS].count + category->members[CLASS_METHODS].count;
    }
    json_t *hidden = json_object_get(audit, "hidden"), *collisions = json_object_get(audit, "collisions");
    return json_pack("{sI sI sI sI sI sI sI so*}", "classes", (json_int_t)workload->class_count, "categories",
                     (json_int_t)workload->category_count, "hidden", (json_int_t)json_array_size(hidden),
                     "collisions", (json_int_t)json_array_size(collisions), "loads",
                     (json_int_t)json_array_size(json_object_get(audit, "loads")), "unchecked_methods",
                     unchecked, "skipped_categories", skipped, "new",
                     has_baseline ? json_integer(count_new(hidden) + count_new(collisions)) : NULL);
}

json_t *audit_workload(const struct workload *workload, json_t *baseline)
{
    // The summary is filled in last, but reads best first.
    json_t *audit = json_pack("{ss si ss sn}", "format", AUDIT_FORMAT, "version", AUDIT_VERSION, "workload",
                              workload_name(workload, workload->name), "summary");
    g_autofree uint32_t *family_sizes = count_families(workload);
    add_conflicts(audit, workload, family_sizes, baseline);
    json_object_set_new(audit, "loads", list_loads(workload));
    json_object_set_new(audit, "classes", list_classes(workload, family_sizes));
    json_object_set_new(audit, "summary", summarize(audit, workload, baseline != NULL));
    return audit;
}
