#include "audit/conflicts.h"

#include "audit/baseline.h"
#include "workload/resolver.h"

#define NO_DEFINITION UINT32_MAX

// Linkers fold a category into a class of the same binary, ahead of the class's own methods.
#define MERGED_CATEGORY "merged by the linker"

struct finding {
    json_t *json;
    uint64_t rank[6]; // compared in order; higher is worse
};

struct search {
    const struct workload *workload;
    const struct resolver *resolver;
    const uint32_t *family_sizes;
    uint32_t *next;  // for each definition, the one that it hides directly
    uint64_t *sends; // for each definition; NULL without a recorded trace
};

static const struct workload_image *image_of(const struct search *search, uint32_t index)
{
    const struct workload *workload = search->workload;
    const struct definition *definition = &search->resolver->definitions[index];
    return &workload->images[definition->category == NO_CATEGORY
                                 ? workload->classes[definition->class_index].image
                                 : workload->categories[definition->category].image];
}

static bool is_own_method(const struct search *search, uint32_t index)
{
    return search->resolver->definitions[index].category == NO_CATEGORY &&
           search->next[index] == NO_DEFINITION;
}

static json_t *describe_source(const struct search *search, uint32_t index)
{
    const struct workload *workload = search->workload;
    const struct definition *definition = &search->resolver->definitions[index];
    const char *class = workload_name(workload, workload->classes[definition->class_index].name);
    const char *category = is_own_method(search, index) ? NULL : MERGED_CATEGORY;
    if (definition->category != NO_CATEGORY)
        category = workload_name(workload, workload->categories[definition->category].name);
    const struct workload_image *image = image_of(search, index);
    return json_pack("{so ss? ss sb}", "name",
                     category ? json_sprintf("%s(%s)", class, category) : json_string(class), "category",
                     category, "image", workload_name(workload, image->name), "late", image->late);
}

// The winner against the class's own method if `own`, or else against the other categories.
static struct finding describe_finding(const struct search *search, uint32_t winner, bool own)
{
    const struct workload *workload = search->workload;
    const struct definition *definition = &search->resolver->definitions[winner];
    json_t *losers = json_array();
    uint32_t at_start = winner;
    bool system = image_of(search, winner)->prelinked, across_images = false;
    for (uint32_t index = search->next[winner]; index != NO_DEFINITION; index = search->next[index]) {
        if (image_of(search, at_start)->late)
            at_start = index;
        if (!is_own_method(search, index) || own) {
            system &= image_of(search, index)->prelinked;
            across_images |= image_of(search, index) != image_of(search, winner);
        }
        if (is_own_method(search, index) == own)
            json_array_append_new(losers, describe_source(search, index));
    }

    const char *class = workload_name(workload, workload->classes[definition->class_index].name);
    const char *selector = workload_name(workload, definition->selector);
    uint32_t affected = search->family_sizes[definition->class_index];
    uint64_t sends = search->sends ? search->sends[winner] : 0;
    bool changes = at_start != winner && !image_of(search, at_start)->late;
    json_t *json = json_pack(
        "{so ss ss so so so* sI so* sb}", "method",
        json_sprintf("%c[%s %s]", definition->class_method ? '+' : '-', class, selector), "class", class,
        "selector", selector, "winner", describe_source(search, winner), "losers", losers, "winner_at_start",
        changes ? describe_source(search, at_start) : NULL, "classes_affected", (json_int_t)affected, "sends",
        search->sends ? json_integer((json_int_t)sends) : NULL, "system", system);
    return (struct finding){json, {0, !system, sends, affected, across_images, json_array_size(losers)}};
}

static uint32_t definition_count(const struct resolver *resolver)
{
    uint32_t classes = resolver->workload->class_count;
    return classes ? resolver->of_class[classes - 1].first + resolver->of_class[classes - 1].count : 0;
}

// Chains equal methods of a class in search order, and returns the first of each chain of two or more.
static GArray *find_winners(struct search *search)
{
    const struct definition *definitions = search->resolver->definitions;
    name_number load = workload_find_name(search->workload, "load");
    GArray *winners = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    // For each selector and side: one more than the latest definition seen.
    g_autofree uint32_t *latest = g_new0(uint32_t, 2 * (size_t)search->workload->name_count);
    g_autofree bool *hidden = g_new0(bool, definition_count(search->resolver));
    for (uint32_t index = 0; index < definition_count(search->resolver); index++) {
        const struct definition *definition = &definitions[index];
        search->next[index] = NO_DEFINITION;
        if (definition->class_method && definition->selector == load)
            continue; // every +load runs
        uint32_t *slot = &latest[2 * (size_t)definition->selector + definition->class_method];
        uint32_t previous = *slot - 1;
        if (*slot != 0 && definitions[previous].class_index == definition->class_index) {
            search->next[previous] = index;
            hidden[index] = true;
            if (!hidden[previous])
                g_array_append_val(winners, previous);
        }
        *slot = index + 1;
    }
    return winners;
}

static uint64_t *count_sends(const struct resolver *resolver)
{
    const struct workload *workload = resolver->workload;
    if (workload->send_count == 0 || workload->trace_is_made_up)
        return NULL;
    g_autofree uint64_t *of_message = g_new0(uint64_t, workload->message_count);
    for (size_t index = 0; index < workload->send_count; index++)
        of_message[workload->sends[index]]++;
    uint64_t *sends = g_new0(uint64_t, definition_count(resolver) + 1);
    for (uint32_t index = 0; index < workload->message_count; index++) {
        const struct definition *found = resolver_find(resolver, workload->messages[index], ALL_IMAGES);
        if (found)
            sends[found - resolver->definitions] += of_message[index];
    }
    return sends;
}

static int compare_findings(gconstpointer left_pointer, gconstpointer right_pointer)
{
    const struct finding *left = left_pointer, *right = right_pointer;
    for (size_t index = 0; index < G_N_ELEMENTS(left->rank); index++) {
        if (left->rank[index] != right->rank[index])
            return left->rank[index] > right->rank[index] ? -1 : 1;
    }
    return strcmp(json_string_value(json_object_get(left->json, "method")),
                  json_string_value(json_object_get(right->json, "method")));
}

static json_t *list_findings(const struct search *search, const GArray *winners, bool own, json_t *known)
{
    g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(struct finding));
    for (guint index = 0; index < winners->len; index++) {
        struct finding finding = describe_finding(search, g_array_index(winners, uint32_t, index), own);
        if (json_array_size(json_object_get(finding.json, "losers")) == 0) {
            json_decref(finding.json);
            continue;
        }
        if (known) {
            finding.rank[0] = baseline_lacks(known, finding.json);
            json_object_set_new(finding.json, "new", json_boolean(finding.rank[0]));
        }
        g_array_append_val(findings, finding);
    }
    g_array_sort(findings, compare_findings);
    json_t *list = json_array();
    for (guint index = 0; index < findings->len; index++)
        json_array_append_new(list, g_array_index(findings, struct finding, index).json);
    return list;
}

void add_conflicts(json_t *audit, const struct workload *workload, const uint32_t *family_sizes,
                   json_t *baseline)
{
    g_autoptr(Resolver) resolver = resolver_new(workload);
    g_autofree uint32_t *next = g_new(uint32_t, definition_count(resolver));
    g_autofree uint64_t *sends = count_sends(resolver);
    struct search search = {workload, resolver, family_sizes, next, sends};
    g_autoptr(json_t) known = baseline ? baseline_index(baseline) : NULL;
    g_autoptr(GArray) winners = find_winners(&search);
    json_object_set_new(audit, "hidden", list_findings(&search, winners, true, known));
    json_object_set_new(audit, "collisions", list_findings(&search, winners, false, known));
}
