#include "runner/allocators.h"

#include "runner/protocol.h"
#include "support/error.h"
#include "support/suggest.h"

#include <dispatchbench/strategy.h>

const struct suite *const suites[] = {&lookup_suite, &cache_suite,  &attach_suite,  &replay_suite,
                                      &launch_suite, &mutate_suite, &threads_suite, NULL};

const struct allocator known_allocators[] = {
    {.name = SYSTEM_ALLOCATOR, .package = "libc6"},
    {.name = "jemalloc", .preload = "libjemalloc.so.2", .package = "libjemalloc-dev"},
    {.name = "mimalloc",
     .preload = "libmimalloc.so.3",
     .older_preload = "libmimalloc.so.2",
     .package = "libmimalloc-dev"},
    {.name = "tcmalloc", .preload = "libtcmalloc_minimal.so.4", .package = "libgoogle-perftools-dev"},
    {0}};

bool unknown_name(GError **error, const char *kind, const char *typed, const GPtrArray *known)
{
    struct suggestion suggestion = {.typed = typed};
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t index = 0; index < known->len; index++) {
        suggestion_offer(&suggestion, known->pdata[index]);
        g_string_append_printf(all, "%s%s", index ? ", " : "", (const char *)known->pdata[index]);
    }
    return bad_input(error, "unknown %s '%s'; did you mean '%s'? The choices are %s", kind, typed,
                     suggestion.nearest, all->str);
}

const char *distinct_name(const char *name, GPtrArray *taken)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autoptr(GString) candidate = g_string_new(valid);
    for (unsigned number = 2; g_ptr_array_find_with_equal_func(taken, candidate->str, g_str_equal, NULL);
         number++)
        g_string_printf(candidate, "%s-%u", valid, number);
    return g_intern_string(candidate->str);
}

const struct suite *suite_named(const char *name, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (const struct suite *const *suite = suites; *suite; suite++) {
        if (strcmp((*suite)->name, name) == 0)
            return *suite;
        g_ptr_array_add(known, (char *)(*suite)->name);
    }
    unknown_name(error, "suite", name, known);
    return NULL;
}

bool allocator_find(const char *typed, struct allocator *allocator, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (const struct allocator *candidate = known_allocators; candidate->name; candidate++) {
        if (strcmp(candidate->name, typed) == 0) {
            *allocator = *candidate;
            return true;
        }
        g_ptr_array_add(known, (char *)candidate->name);
    }
    bool is_file = strchr(typed, '/') || g_file_test(typed, G_FILE_TEST_IS_REGULAR);
    if (!is_file && !strstr(typed, ".so"))
        return unknown_name(error, "allocator", typed, known);
    g_autofree char *preload = is_file ? g_canonicalize_filename(typed, NULL) : g_strdup(typed);
    if (strpbrk(preload, " :"))
        return bad_input(error, "allocator %s: LD_PRELOAD cannot name a path with a space or a colon",
                         preload);
    g_autofree char *file = g_path_get_basename(typed);
    *allocator = (struct allocator){.name = distinct_name(file, known), .preload = g_intern_string(preload)};
    return true;
}

static json_t *ask_under(const char *preload, struct worker_limits limits, GError **error)
{
    g_autoptr(json_t) request =
        json_pack("{s:s, s:o}", "task", "allocator", "preload", bytes_to_json(preload));
    return worker_ask((struct worker_order){.request = request, .preload = preload, .limits = limits}, error);
}

bool allocator_probe(struct allocator *allocator, struct worker_limits limits, GError **error)
{
    g_autoptr(json_t) reply = ask_under(allocator->preload, limits, allocator->older_preload ? NULL : error);
    if (!reply && allocator->older_preload) {
        allocator->preload = allocator->older_preload;
        reply = ask_under(allocator->preload, limits, error);
    }
    if (!reply)
        g_prefix_error(error, "allocator %s did not load: ", allocator->name);
    allocator->version = g_intern_string(text_at(reply, "version"));
    return reply != NULL;
}

static void add_entrant(GPtrArray *entrants, struct entrant entrant)
{
    g_ptr_array_add(entrants, g_memdup2(&entrant, sizeof entrant));
}

GPtrArray *built_in_entrants(void)
{
    GPtrArray *entrants = g_ptr_array_new_with_free_func(g_free);
    for (const db_strategy *const *each = db_strategies; *each; each++) {
        const char *name = (*each)->name;
        enum entrant_kind kind = strcmp(name, "tuned") == 0         ? ENTRANT_OURS
                                 : g_str_has_prefix(name, "objc4-") ? ENTRANT_MODEL
                                                                    : ENTRANT_BASELINE;
        add_entrant(entrants, (struct entrant){name, (*each)->summary, kind, NULL, *each});
    }
    add_entrant(entrants, (struct entrant){"floor", "a vtable with slots resolved beforehand: the limit",
                                           ENTRANT_LIMIT, NULL, NULL});
    add_entrant(entrants,
                (struct entrant){"empty-call", "a call that looks nothing up: the cost of measuring",
                                 ENTRANT_LIMIT, NULL, NULL});
    add_entrant(entrants, (struct entrant){"gcc-libobjc", "GCC's Objective-C runtime, the real library",
                                           ENTRANT_RUNTIME, "libobjc.so.4", NULL});
    return entrants;
}

const char *entrant_kind_name(enum entrant_kind kind)
{
    static const char *const names[] = {"ours", "model", "baseline", "limit", "runtime", "plugin"};
    return names[kind];
}

json_t *entrant_probe(const struct entrant *entrant, struct worker_limits limits, GError **error)
{
    g_autoptr(json_t) request =
        json_pack("{s:s, s:o}", "task", "entrant", "entrant", entrant_to_json(entrant));
    return worker_ask((struct worker_order){.request = request, .limits = limits}, error);
}
