#include "support/command.h"
#include "compare/stored.h"
#include "comparison/request.h"
#include "support/error.h"
#include "support/options.h"
#include "support/suggest.h"

enum {
    FILTERS = 5
};

// For each part of a case's identity, the names to keep, or NULL for all.
struct filters {
    char **names[FILTERS];
};

static const char *const filter_names[FILTERS] = {"suite", "metric", "workload", "strategy", "allocator"};

static void filters_clear(struct filters *filters)
{
    for (size_t index = 0; index < FILTERS; index++)
        g_strfreev(filters->names[index]);
}

typedef struct filters Filters;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Filters, filters_clear)

static const char *part_of(const struct result_case *entry, size_t filter)
{
    return (const char *[]){entry->suite, entry->metric, entry->workload, entry->strategy,
                            entry->allocator}[filter];
}

// A mistyped name would otherwise narrow the gate without a word.
static bool resolve_filter(char ***names, size_t filter, const struct result *const results[2],
                           GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (size_t side = 0; side < 2; side++) {
        for (size_t index = 0; index < results[side]->cases->len; index++) {
            const char *name = part_of(result_case_at(results[side], index), filter);
            if (*name && !g_ptr_array_find(known, name, NULL))
                g_ptr_array_add(known, (char *)name);
        }
    }
    g_autofree char *joined = g_strjoinv(",", *names);
    g_strfreev(*names);
    *names = g_strsplit(joined, ",", 0);
    for (char **name = *names; *name; name++)
        g_strstrip(*name);
    if (!**names || known->len == 0)
        return bad_input(error, "--%s '%s' matches no case", filter_names[filter], joined);
    return names_are_known((const char *const *)*names, filter_names[filter], known, error);
}

static bool is_kept(const struct filters *filters, const struct result_case *entry)
{
    for (size_t index = 0; index < FILTERS; index++)
        if (filters->names[index] &&
            !g_strv_contains((const char *const *)filters->names[index], part_of(entry, index)))
            return false;
    return true;
}

static void add_rows(struct comparison *comparison, const struct filters *filters)
{
    for (size_t index = 0; index < comparison->new->cases->len; index++) {
        const struct result_case *entry = result_case_at(comparison->new, index);
        if (is_kept(filters, entry))
            comparison_add(comparison, result_find(comparison->old, case_identity(entry)), entry);
    }
    for (size_t index = 0; index < comparison->old->cases->len; index++) {
        const struct result_case *entry = result_case_at(comparison->old, index);
        if (is_kept(filters, entry) && !result_find(comparison->new, case_identity(entry)))
            comparison_add(comparison, entry, NULL);
    }
}

static bool parse_options(int *argc, char ***argv, struct request *request, struct filters *filters,
                          GError **error)
{
    GOptionEntry own[FILTERS + 1] = {0};
    for (size_t index = 0; index < FILTERS; index++)
        own[index] = (GOptionEntry){filter_names[index],
                                    0,
                                    0,
                                    G_OPTION_ARG_STRING_ARRAY,
                                    &filters->names[index],
                                    "Compare only the cases that have one of these",
                                    "A,B"};
    g_autofree GOptionEntry *entries = request_entries(request, own);
    if (!options_parse(
            argc, argv, "OLD NEW",
            "Says which cases got faster or slower between two stored results. Exits 1 on a regression.",
            entries, error))
        return false;
    return *argc == 3 ? request_check(request, error)
                      : bad_input(error, "usage: dispatchbench compare OLD NEW [OPTION...]");
}

static bool check_counts_repeat(const struct result *old, const struct result *new, GError **error)
{
    static const char *const keys[] = {"seed", "mode"};
    for (size_t index = 0; index < G_N_ELEMENTS(keys); index++) {
        const char *before = result_context_text(old, keys[index]),
                   *after = result_context_text(new, keys[index]);
        if (strcmp(before, after) != 0)
            return bad_input(error, "a gate on counts needs the same %s in both runs, not '%s' and '%s'",
                             keys[index], before, after);
    }
    return true;
}

static int command_compare(int argc, char **argv, GError **error)
{
    g_auto(Request) request = {0};
    g_auto(Filters) filters = {0};
    if (!parse_options(&argc, &argv, &request, &filters, error))
        return STATUS_BAD_INPUT;
    g_autoptr(Result) old = result_read(argv[1], error);
    g_autoptr(Result) new = old ? result_read(argv[2], error) : NULL;
    if (!new || (request.gate.counts && !check_counts_repeat(old, new, error)))
        return STATUS_BAD_INPUT;
    for (size_t index = 0; index < FILTERS; index++)
        if (filters.names[index] &&
            !resolve_filter(&filters.names[index], index, (const struct result *[]){old, new}, error))
            return STATUS_BAD_INPUT;

    g_autoptr(Comparison) comparison = comparison_new(old, new, request.gate);
    add_rows(comparison, &filters);
    judge_stored(comparison);
    return request_answer(&request, comparison, argv[1], argv[2], error);
}

const struct command compare_command = {"compare", "say which cases got faster or slower between two results",
                                        command_compare};
