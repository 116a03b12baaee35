#include "audit/conflicts.h"

#define NO_DEFINITION UINT32_MAX

// Linkers fold a category into a class of the same binary, ahead of the class's own methods.
#define MERGED_CATEGORY "merged by the linker"

struct search {
    const struct survey *survey;
    uint32_t *next; // for each definition, the one that it hides directly
};

static bool is_own_method(const struct search *search, uint32_t index)
{
    return search->survey->definitions[index].category == NO_CATEGORY && search->next[index] == NO_DEFINITION;
}

static json_t *describe_rival(const struct search *search, uint32_t index)
{
    return describe_source(search->survey, index, is_own_method(search, index) ? NULL : MERGED_CATEGORY);
}

// The winner against the class's own method if `own`, or else against the other categories.
static void add_finding(GArray *findings, const struct search *search, uint32_t winner, bool own)
{
    const struct survey *survey = search->survey;
    g_autoptr(json_t) losers = json_array();
    uint32_t at_start = winner;
    bool system = image_of(survey, winner)->prelinked, across_images = false;
    for (uint32_t index = search->next[winner]; index != NO_DEFINITION; index = search->next[index]) {
        if (image_of(survey, at_start)->late)
            at_start = index;
        if (!is_own_method(search, index) || own) {
            system &= image_of(survey, index)->prelinked;
            across_images |= image_of(survey, index) != image_of(survey, winner);
        }
        if (is_own_method(search, index) == own)
            json_array_append_new(losers, describe_rival(search, index));
    }
    if (json_array_size(losers) == 0)
        return;
    bool changes = at_start != winner && !image_of(survey, at_start)->late;
    struct finding finding = finding_new(survey, winner, describe_rival(search, winner), json_incref(losers),
                                         changes ? describe_rival(search, at_start) : NULL, system);
    finding.across_images = across_images;
    g_array_append_val(findings, finding);
}

// Chains equal methods of a class in search order, and returns the first of each chain of two or more.
static GArray *find_winners(const struct search *search, bool *contested)
{
    const struct survey *survey = search->survey;
    const struct definition *definitions = survey->definitions;
    GArray *winners = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    // For each selector and side: one more than the latest definition seen.
    g_autofree uint32_t *latest = g_new0(uint32_t, 2 * (size_t)survey->workload->name_count);
    for (uint32_t index = 0; index < survey->definition_count; index++) {
        const struct definition *definition = &definitions[index];
        search->next[index] = NO_DEFINITION;
        if (is_load_method(survey, index))
            continue; // every +load runs
        uint32_t *slot = &latest[2 * (size_t)definition->selector + definition->class_method];
        uint32_t previous = *slot - 1;
        if (*slot != 0 && definitions[previous].class_index == definition->class_index) {
            search->next[previous] = index;
            if (!contested[previous])
                g_array_append_val(winners, previous);
            contested[previous] = contested[index] = true;
        }
        *slot = index + 1;
    }
    return winners;
}

static json_t *list_findings(const struct search *search, const GArray *winners, bool own)
{
    GArray *findings = g_array_new(FALSE, FALSE, sizeof(struct finding));
    for (guint index = 0; index < winners->len; index++)
        add_finding(findings, search, g_array_index(winners, uint32_t, index), own);
    return list_worst_first(search->survey, findings);
}

void add_conflicts(json_t *audit, const struct survey *survey, bool *contested)
{
    g_autofree uint32_t *next = g_new(uint32_t, survey->definition_count);
    struct search search = {survey, next};
    g_autoptr(GArray) winners = find_winners(&search, contested);
    json_object_set_new(audit, "hidden", list_findings(&search, winners, true));
    json_object_set_new(audit, "collisions", list_findings(&search, winners, false));
}
