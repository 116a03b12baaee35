#include "audit/audit.h"

#include "audit/conflicts.h"
#include "audit/foreign.h"
#include "audit/loads.h"

const char *const finding_lists[FINDING_LISTS] = {"hidden", "collisions", "overrides", "unprefixed"};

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
    json_t *summary = json_pack("{sI sI}", "classes", (json_int_t)workload->class_count, "categories",
                                (json_int_t)workload->category_count);
    json_int_t news = 0;
    for (size_t key = 0; key < FINDING_LISTS; key++) {
        json_t *findings = json_object_get(audit, finding_lists[key]);
        json_object_set_new(summary, finding_lists[key], json_integer((json_int_t)json_array_size(findings)));
        news += count_new(findings);
    }
    json_object_update_new(
        summary,
        json_pack("{sI sI sI sI so*}", "loads", (json_int_t)json_array_size(json_object_get(audit, "loads")),
                  "unchecked_methods", unchecked, "unchecked_overrides",
                  (json_int_t)json_array_size(json_object_get(audit, "unchecked")) - unchecked,
                  "skipped_categories", skipped, "new", has_baseline ? json_integer(news) : NULL));
    return summary;
}

static void add_findings(json_t *audit, const struct workload *workload, const uint32_t *family_sizes,
                         const struct baseline *baseline)
{
    g_autoptr(Resolver) resolver = resolver_new(workload);
    struct survey survey = {workload, resolver, resolver->definitions, 0, family_sizes, NULL, baseline};
    for (uint32_t index = 0; index < workload->class_count; index++)
        survey.definition_count += resolver->of_class[index].count;
    survey.sends = count_sends(&survey);
    g_autofree bool *contested = g_new0(bool, survey.definition_count + 1);
    add_conflicts(audit, &survey, contested);
    add_foreign_findings(audit, &survey, contested);
    g_free(survey.sends);
}

json_t *audit_workload(const struct workload *workload, const struct baseline *baseline)
{
    // The summary is filled in last, but reads best first.
    json_t *audit = json_pack("{ss si ss sn}", "format", AUDIT_FORMAT, "version", AUDIT_VERSION, "workload",
                              workload_name(workload, workload->name), "summary");
    g_autofree uint32_t *family_sizes = count_families(workload);
    add_findings(audit, workload, family_sizes, baseline);
    json_object_set_new(audit, "loads", list_loads(workload));
    json_object_set_new(audit, "classes", list_classes(workload, family_sizes));
    json_object_set_new(audit, "summary", summarize(audit, workload, baseline != NULL));
    return audit;
}

// Gives findings with one selector the same empty list of users, and returns those lists by selector.
static json_t *add_lists_of_users(json_t *audit)
{
    json_t *lists = json_object();
    for (size_t key = 0; key < FINDING_LISTS; key++) {
        json_t *findings = json_object_get(audit, finding_lists[key]);
        for (size_t index = 0; index < json_array_size(findings); index++) {
            json_t *finding = json_array_get(findings, index);
            const char *selector = json_string_value(json_object_get(finding, "selector"));
            if (json_array_size(json_object_get(finding, "losers")) == 0)
                continue;
            if (!json_object_get(lists, selector))
                json_object_set_new(lists, selector, json_array());
            json_object_set(finding, "used_by", json_object_get(lists, selector));
        }
    }
    return lists;
}

void audit_add_users(json_t *audit, const struct workload *workload)
{
    g_autoptr(json_t) lists = NULL;
    for (uint32_t index = 0; index < workload->image_count; index++) {
        const struct workload_image *image = &workload->images[index];
        struct span references = image->selector_references;
        if (references.count > 0 && !lists)
            lists = add_lists_of_users(audit);
        g_autoptr(json_t) name = json_string(workload_name(workload, image->name));
        for (uint32_t at = references.first; at < references.first + references.count; at++) {
            json_t *users = json_object_get(lists, workload_name(workload, workload->members[at]));
            if (users && json_array_get(users, json_array_size(users) - 1) != name)
                json_array_append(users, name);
        }
    }
}
