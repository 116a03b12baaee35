#include "audit/foreign.h"

// The category under which a recording keeps what class_addMethod added. Its image is not the author's.
#define ADDED_METHODS "AddedWhileRunning"

struct search {
    const struct survey *survey;
    GHashTable
        *winners; // message_key() -> the first of that class's definitions, for selectors of categories
};

static gpointer key_of(uint32_t class, name_number selector, bool class_method)
{
    return GSIZE_TO_POINTER(message_key(
        (struct trace_message){.receiver = class, .selector = selector, .to_class = class_method}));
}

static GHashTable *index_winners(const struct survey *survey)
{
    const struct definition *definitions = survey->definitions;
    g_autofree bool *in_category = g_new0(bool, survey->workload->name_count);
    for (uint32_t index = 0; index < survey->definition_count; index++)
        in_category[definitions[index].selector] |= definitions[index].category != NO_CATEGORY;
    GHashTable *winners = g_hash_table_new(NULL, NULL);
    for (uint32_t index = survey->definition_count; index-- > 0;) {
        const struct definition *definition = &definitions[index];
        if (in_category[definition->selector])
            g_hash_table_insert(
                winners, key_of(definition->class_index, definition->selector, definition->class_method),
                (gpointer)definition);
    }
    return winners;
}

// What a class would inherit but for a definition, and the first placeholder on the way there.
struct inheritance {
    const struct definition *method;
    uint32_t placeholder;
};

static struct inheritance find_inherited(const struct search *search, const struct definition *definition)
{
    const struct workload_class *classes = search->survey->workload->classes;
    struct inheritance found = {NULL, NO_CLASS};
    bool class_method = definition->class_method;
    for (uint32_t class = definition->class_index; !found.method;) {
        if (classes[class].placeholder && found.placeholder == NO_CLASS)
            found.placeholder = class;
        if (classes[class].superclass != NO_CLASS)
            class = classes[class].superclass;
        else if (class_method)
            class_method = false; // the root's metaclass inherits from the root
        else
            break;
        found.method =
            g_hash_table_lookup(search->winners, key_of(class, definition->selector, class_method));
    }
    return found;
}

// As in sd_setImage: and setSd_image:. Capitals prove nothing, since JSONString and MD5 are the classic
// clashes.
static bool has_prefix(const char *selector)
{
    const char *start = selector + strspn(selector, "_");
    size_t length = strcspn(start, "_:");
    return length >= 2 && start[length] == '_';
}

static json_t *describe_unchecked(const struct survey *survey, uint32_t index, uint32_t placeholder)
{
    const struct workload *workload = survey->workload;
    return json_pack("{so so ss sb}", "method", describe_method(survey, index), "source",
                     describe_source(survey, index, NULL), "placeholder",
                     workload_name(workload, workload->classes[placeholder].name), "inherited",
                     placeholder != survey->definitions[index].class_index);
}

struct lists {
    GArray *overrides, *unprefixed; // of struct finding
    json_t *unchecked;
};

// Says whether the definition of a category is a finding.
static bool examine(const struct search *search, uint32_t index, bool contested, struct lists *lists)
{
    const struct survey *survey = search->survey;
    const struct workload *workload = survey->workload;
    const struct definition *definition = &survey->definitions[index];
    const struct workload_class *class = &workload->classes[definition->class_index];
    const struct workload_image *image = image_of(survey, index);
    if (class->placeholder)
        json_array_append_new(lists->unchecked, describe_unchecked(survey, index, definition->class_index));
    else if (image == &workload->images[class->image])
        return false;
    if (contested || is_load_method(survey, index) ||
        g_str_equal(workload_name(workload, workload->categories[definition->category].name), ADDED_METHODS))
        return false;

    struct inheritance inherited = find_inherited(search, definition);
    if (inherited.method) {
        uint32_t overridden = (uint32_t)(inherited.method - survey->definitions);
        const struct workload_image *other = image_of(survey, overridden);
        // A library that overrides its own method means to, and so does the system.
        if (other != image && !(other->prelinked && image->prelinked)) {
            struct finding finding =
                finding_new(survey, index, describe_source(survey, index, NULL),
                            json_pack("[o]", describe_source(survey, overridden, NULL)), NULL, false);
            g_array_append_val(lists->overrides, finding);
            return true;
        }
    }
    if (image->prelinked)
        return false;
    if (!class->placeholder && inherited.placeholder != NO_CLASS)
        json_array_append_new(lists->unchecked, describe_unchecked(survey, index, inherited.placeholder));
    if (has_prefix(workload_name(workload, definition->selector)))
        return false;
    struct finding finding =
        finding_new(survey, index, describe_source(survey, index, NULL), json_array(), NULL, false);
    g_array_append_val(lists->unprefixed, finding);
    return true;
}

// A baseline without these lists still counts each class's categories. Where those with findings, and the
// system's, outnumber that count, some of the findings must be new.
static void judge_by_counts(const struct survey *survey, GArray *findings, const bool *has_finding)
{
    const struct workload *workload = survey->workload;
    g_autofree uint32_t *counts = g_new0(uint32_t, workload->class_count + 1);
    for (uint32_t index = 0; index < workload->category_count; index++) {
        const struct workload_category *category = &workload->categories[index];
        if (category->class_index != NO_CLASS)
            counts[category->class_index] +=
                has_finding[index] || workload->images[category->image].prelinked;
    }
    for (guint index = 0; index < findings->len; index++) {
        struct finding *finding = &g_array_index(findings, struct finding, index);
        uint32_t class = survey->definitions[finding->winner].class_index;
        json_t *before = json_object_get(survey->baseline->category_counts,
                                         workload_name(workload, workload->classes[class].name));
        finding->is_new &= counts[class] > json_integer_value(before);
    }
}

void add_foreign_findings(json_t *audit, const struct survey *survey, const bool *contested)
{
    g_autoptr(GHashTable) winners = index_winners(survey);
    struct search search = {survey, winners};
    struct lists lists = {g_array_new(FALSE, FALSE, sizeof(struct finding)),
                          g_array_new(FALSE, FALSE, sizeof(struct finding)), json_array()};
    g_autofree bool *has_finding = g_new0(bool, survey->workload->category_count + 1);
    for (uint32_t index = 0; index < survey->definition_count; index++) {
        uint32_t category = survey->definitions[index].category;
        if (category != NO_CATEGORY)
            has_finding[category] |= examine(&search, index, contested[index], &lists);
    }
    if (survey->baseline && survey->baseline->category_counts) {
        judge_by_counts(survey, lists.overrides, has_finding);
        judge_by_counts(survey, lists.unprefixed, has_finding);
    }
    json_object_set_new(audit, "overrides", list_worst_first(survey, lists.overrides));
    json_object_set_new(audit, "unprefixed", list_worst_first(survey, lists.unprefixed));
    json_object_set_new(audit, "unchecked", lists.unchecked);
}
