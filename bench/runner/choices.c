#include "runner/choices.h"

#include "contenders/plugin.h"
#include "runner/context.h"
#include "runner/protocol.h"
#include "suites/launch.h"
#include "support/error.h"

// Returns whether the run can go on.
static bool leave_out(const struct run *run, bool was_named, const GError *cause, const char *package,
                      GError **error)
{
    g_autofree char *advice = package ? g_strdup_printf(" (Debian's package is %s)", package) : g_strdup("");
    if (was_named || interruption())
        return bad_input(error, "%s%s", cause->message, advice);
    run_note(run, "Left out: %s%s", cause->message, advice);
    return true;
}

static bool add_suite(struct run *run, const struct suite *suite, GError **error)
{
    if (g_ptr_array_find(run->suites, suite, NULL))
        return true;
    if (suite == &launch_suite) {
        g_autoptr(GError) cause = NULL;
        g_autofree char *version = hyperfine_version(&cause);
        if (!version)
            return leave_out(run, run->options.suites, cause, "hyperfine", error);
        context_add_library(run->result->context, "hyperfine", version);
    }
    g_ptr_array_add(run->suites, (void *)suite);
    return true;
}

bool choose_suites(struct run *run, GError **error)
{
    if (run->options.only_suite)
        return add_suite(run, run->options.only_suite, error);
    for (const char *const *name = run->options.suites; name && *name; name++) {
        const struct suite *suite = suite_named(*name, error);
        if (!suite || !add_suite(run, suite, error))
            return false;
    }
    for (const struct suite *const *suite = suites; !run->options.suites && *suite; suite++)
        if (!add_suite(run, *suite, error))
            return false;
    return true;
}

static bool add_allocator(struct run *run, const char *typed, bool is_needed, GError **error)
{
    struct allocator allocator;
    if (!allocator_find(typed, &allocator, error))
        return false;
    g_autoptr(GError) cause = NULL;
    if (!allocator_probe(&allocator, run->options.limits, &cause))
        return leave_out(run, is_needed, cause, allocator.preload ? allocator.package : NULL, error);
    g_autoptr(GPtrArray) taken = g_ptr_array_new();
    for (size_t index = 0; index < run->allocators->len; index++) {
        const struct allocator *earlier = run->allocators->pdata[index];
        if (g_strcmp0(earlier->preload, allocator.preload) == 0)
            return true;
        g_ptr_array_add(taken, (char *)earlier->name);
    }
    allocator.name = distinct_name(allocator.name, taken);
    context_add_library(run->result->context, allocator.name, allocator.version);
    g_ptr_array_add(run->allocators, g_memdup2(&allocator, sizeof allocator));
    return true;
}

bool choose_allocators(struct run *run, GError **error)
{
    for (const char *const *name = run->options.allocators; name && *name; name++)
        if (!add_allocator(run, *name, true, error))
            return false;
    for (const struct allocator *known = known_allocators; !run->options.allocators && known->name; known++)
        if (!add_allocator(run, known->name, !known->preload, error))
            return false;
    run->allocator_count = run->allocators->len;
    return add_allocator(run, SYSTEM_ALLOCATOR, true, error);
}

static struct entrant *entrant_at(const struct run *run, size_t index)
{
    return run->entrants->pdata[index];
}

static GPtrArray *entrant_names(const struct run *run)
{
    GPtrArray *names = g_ptr_array_new();
    for (size_t index = 0; index < run->entrants->len; index++)
        g_ptr_array_add(names, (char *)entrant_at(run, index)->name);
    return names;
}

// The strategy column of a result holds two more names than there are entrants.
static const char *unused_name(const struct run *run, const char *name)
{
    g_autoptr(GPtrArray) taken = entrant_names(run);
    g_ptr_array_add(taken, "none");
    g_ptr_array_add(taken, EMPTY_LAUNCH);
    return distinct_name(name, taken);
}

static bool add_runtime(struct run *run, const char *option, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(option, "=", 2);
    if (g_strv_length(parts) < 2 || !*parts[0] || !*parts[1])
        return bad_input(error, "--runtime takes NAME=LIBRARY, not '%s'", option);
    const char *name = unused_name(run, parts[0]);
    if (strcmp(name, parts[0]) != 0)
        return bad_input(error, "--runtime %s: that name is taken; try '%s'", option, name);
    // The loader would search for a bare file name everywhere but here.
    g_autofree char *library = g_file_test(parts[1], G_FILE_TEST_IS_REGULAR)
                                   ? g_canonicalize_filename(parts[1], NULL)
                                   : g_strdup(parts[1]);
    struct entrant entrant = {name, "a real runtime that speaks GCC's module ABI", ENTRANT_RUNTIME,
                              g_intern_string(library), NULL};
    g_ptr_array_add(run->entrants, g_memdup2(&entrant, sizeof entrant));
    return true;
}

static bool add_plugin(struct run *run, const char *path, GError **error)
{
    struct entrant entrant = {.name = "", .kind = ENTRANT_PLUGIN, .library = plugin_build(path, error)};
    if (!entrant.library)
        return false;
    g_autoptr(json_t) reply = entrant_probe(&entrant, run->options.limits, error);
    if (!reply) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    const char *own_name = text_at(reply, "name");
    entrant.name = unused_name(run, own_name);
    if (strcmp(entrant.name, own_name) != 0) {
        g_autofree char *marked = g_strconcat(own_name, "-plugin", NULL);
        entrant.name = unused_name(run, marked);
        run_note(run, "%s: the name '%s' is taken, so it runs as '%s'", path, own_name, entrant.name);
    }
    entrant.summary = g_intern_string(text_at(reply, "summary"));
    struct entrant *added = g_memdup2(&entrant, sizeof entrant);
    g_ptr_array_add(run->entrants, added);
    g_hash_table_insert(run->plugin_paths, added, (char *)path);
    return true;
}

// --runtime may point a built-in runtime's name at another build of it.
static void drop_replaced_runtimes(struct run *run)
{
    for (size_t index = run->entrants->len; index-- > 0;) {
        if (entrant_at(run, index)->kind != ENTRANT_RUNTIME)
            continue;
        g_autofree char *prefix = g_strconcat(entrant_at(run, index)->name, "=", NULL);
        bool is_replaced = false;
        for (const char *const *option = run->options.runtimes; option && *option; option++)
            is_replaced |= g_str_has_prefix(*option, prefix);
        if (is_replaced)
            g_ptr_array_remove_index(run->entrants, (unsigned)index);
    }
}

static bool probe_runtime(struct run *run, const struct entrant *entrant, GError **error)
{
    g_autoptr(json_t) reply = entrant_probe(entrant, run->options.limits, error);
    if (reply)
        context_add_library(run->result->context, entrant->name, text_at(reply, "file"));
    else
        g_prefix_error(error, "runtime %s did not load: ", entrant->name);
    return reply != NULL;
}

static bool unknown_strategy(GError **error, const char *name, const GPtrArray *known)
{
    if (strcmp(name, "libobjc2") == 0 || strcmp(name, "objfw") == 0)
        return bad_input(error, "%s is a real runtime; add it with --runtime %s=LIBRARY", name, name);
    return unknown_name(error, "strategy", name, known);
}

// --strategy chooses among the first `built_in_count`. Whatever the user added takes part.
static bool keep_chosen(struct run *run, size_t built_in_count, GError **error)
{
    const char *const *chosen = run->options.strategies;
    g_autoptr(GPtrArray) known = entrant_names(run);
    for (const char *const *name = chosen; name && *name; name++)
        if (!g_ptr_array_find_with_equal_func(known, *name, g_str_equal, NULL))
            return unknown_strategy(error, *name, known);

    for (size_t index = run->entrants->len; index-- > 0;) {
        const struct entrant *entrant = entrant_at(run, index);
        bool is_added = index >= built_in_count;
        bool is_kept = is_added || !chosen || g_strv_contains(chosen, entrant->name);
        g_autoptr(GError) cause = NULL;
        if (is_kept && entrant->kind == ENTRANT_RUNTIME && !probe_runtime(run, entrant, &cause) &&
            !leave_out(run, is_added || chosen, cause, is_added ? NULL : GCC_RUNTIME_PACKAGE, error))
            return false;
        if (!is_kept || cause)
            g_ptr_array_remove_index(run->entrants, (unsigned)index);
    }
    return true;
}

bool choose_entrants(struct run *run, GError **error)
{
    drop_replaced_runtimes(run);
    size_t built_in_count = run->entrants->len;
    for (const char *const *option = run->options.runtimes; option && *option; option++)
        if (!add_runtime(run, *option, error))
            return false;
    for (const char *const *path = run->options.plugins; path && *path; path++)
        if (!add_plugin(run, *path, error))
            return false;
    return keep_chosen(run, built_in_count, error);
}
