#include "audit/findings.h"

uint64_t *count_sends(const struct survey *survey)
{
    const struct resolver *resolver = survey->resolver;
    const struct workload *workload = resolver->workload;
    if (workload->send_count == 0 || workload->trace_is_made_up)
        return NULL;
    g_autofree uint64_t *of_message = g_new0(uint64_t, workload->message_count);
    for (size_t index = 0; index < workload->send_count; index++)
        of_message[workload->sends[index]]++;
    uint64_t *sends = g_new0(uint64_t, survey->definition_count + 1);
    for (uint32_t index = 0; index < workload->message_count; index++) {
        const struct definition *found = resolver_find(resolver, workload->messages[index], ALL_IMAGES);
        if (found)
            sends[found - resolver->definitions] += of_message[index];
    }
    return sends;
}

const struct workload_image *image_of(const struct survey *survey, uint32_t index)
{
    const struct workload *workload = survey->workload;
    const struct definition *definition = &survey->definitions[index];
    return &workload->images[definition->category == NO_CATEGORY
                                 ? workload->classes[definition->class_index].image
                                 : workload->categories[definition->category].image];
}

static const char *class_of(const struct survey *survey, uint32_t index)
{
    return workload_name(survey->workload,
                         survey->workload->classes[survey->definitions[index].class_index].name);
}

static const char *selector_of(const struct survey *survey, uint32_t index)
{
    return workload_name(survey->workload, survey->definitions[index].selector);
}

bool is_load_method(const struct survey *survey, uint32_t index)
{
    return survey->definitions[index].class_method && g_str_equal(selector_of(survey, index), "load");
}

json_t *describe_method(const struct survey *survey, uint32_t index)
{
    return json_sprintf("%c[%s %s]", survey->definitions[index].class_method ? '+' : '-',
                        class_of(survey, index), selector_of(survey, index));
}

json_t *describe_source(const struct survey *survey, uint32_t index, const char *unnamed)
{
    const struct workload *workload = survey->workload;
    uint32_t owner = survey->definitions[index].category;
    const char *class = class_of(survey, index);
    const char *category =
        owner == NO_CATEGORY ? unnamed : workload_name(workload, workload->categories[owner].name);
    const struct workload_image *image = image_of(survey, index);
    return json_pack("{so ss? ss sb}", "name",
                     category ? json_sprintf("%s(%s)", class, category) : json_string(class), "category",
                     category, "image", workload_name(workload, image->name), "late", image->late);
}

struct finding finding_new(const struct survey *survey, uint32_t index, json_t *winner, json_t *losers,
                           json_t *at_start, bool system)
{
    json_t *json =
        json_pack("{so ss ss so so so* sI so* sb}", "method", describe_method(survey, index), "class",
                  class_of(survey, index), "selector", selector_of(survey, index), "winner", winner, "losers",
                  losers, "winner_at_start", at_start, "classes_affected",
                  (json_int_t)survey->family_sizes[survey->definitions[index].class_index], "sends",
                  survey->sends ? json_integer((json_int_t)survey->sends[index]) : NULL, "system", system);
    return (struct finding){.json = json,
                            .winner = index,
                            .is_new = survey->baseline && baseline_lacks(survey->baseline, json),
                            .system = system};
}

struct ranked {
    json_t *json;
    uint64_t rank[6]; // compared in order; higher is worse
};

static int compare_ranks(const void *left_pointer, const void *right_pointer)
{
    const struct ranked *left = left_pointer, *right = right_pointer;
    for (size_t index = 0; index < G_N_ELEMENTS(left->rank); index++) {
        if (left->rank[index] != right->rank[index])
            return left->rank[index] > right->rank[index] ? -1 : 1;
    }
    return strcmp(json_string_value(json_object_get(left->json, "method")),
                  json_string_value(json_object_get(right->json, "method")));
}

json_t *list_worst_first(const struct survey *survey, GArray *findings)
{
    g_autofree struct ranked *ranked = g_new(struct ranked, findings->len + 1);
    for (guint index = 0; index < findings->len; index++) {
        const struct finding *finding = &g_array_index(findings, struct finding, index);
        if (survey->baseline)
            json_object_set_new(finding->json, "new", json_boolean(finding->is_new));
        ranked[index] = (struct ranked){
            finding->json,
            {finding->is_new, !finding->system, survey->sends ? survey->sends[finding->winner] : 0,
             survey->family_sizes[survey->definitions[finding->winner].class_index], finding->across_images,
             json_array_size(json_object_get(finding->json, "losers"))}};
    }
    qsort(ranked, findings->len, sizeof *ranked, compare_ranks);
    json_t *list = json_array();
    for (guint index = 0; index < findings->len; index++)
        json_array_append_new(list, ranked[index].json);
    g_array_unref(findings);
    return list;
}
