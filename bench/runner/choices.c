#include "runner/choices.h"

#include "harness/simulation.h"
#include "runner/context.h"
#include "runner/origin.h"
#include "runner/protocol.h"
#include "suites/launch/program.h"
#include "support/error.h"
#include "support/suggest.h"
#include "support/temporary.h"

bool leave_out_missing(const struct run *run, bool was_named, const GError *cause, const char *package,
                       GError **error)
{
    g_autofree char *advice = package ? g_strdup_printf(" (Debian's package is %s)", package) : g_strdup("");
    if (was_named || interruption())
        return bad_input(error, "%s%s", cause->message, advice);
    run_note(run, "Left out: %s%s", cause->message, advice);
    return true;
}

static bool add_allocator(struct run *run, const char *typed, bool is_needed, GError **error)
{
    struct allocator allocator;
    if (!allocator_find(typed, &allocator, error))
        return false;
    g_autoptr(GError) cause = NULL;
    if (!allocator_probe(&allocator, run->options.limits, &cause))
        return leave_out_missing(run, is_needed, cause, allocator.preload ? allocator.package : NULL, error);
    g_autoptr(GPtrArray) taken = g_ptr_array_new();
    for (size_t index = 0; index < run->allocators->len; index++) {
        const struct allocator *earlier = run->allocators->pdata[index];
        if (g_strcmp0(earlier->preload, allocator.preload) == 0)
            return true;
        g_ptr_array_add(taken, (char *)earlier->name);
    }
    allocator.name = distinct_name(allocator.name, taken);
    context_add_library(run->result->context, allocator.name, allocator.version);
    context_add_hash(run->result->context, allocator.name, allocator.hash);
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

static struct contender *contender_at(const struct run *run, size_t index)
{
    return run->contenders->pdata[index];
}

static GPtrArray *contender_names(const struct run *run)
{
    GPtrArray *names = g_ptr_array_new();
    for (size_t index = 0; index < run->contenders->len; index++)
        g_ptr_array_add(names, (char *)contender_at(run, index)->name);
    return names;
}

// The strategy column of a result holds two more names than there are contenders.
const char *unused_contender_name(const struct run *run, const char *name)
{
    g_autoptr(GPtrArray) taken = contender_names(run);
    g_ptr_array_add(taken, NO_CONTENDER);
    g_ptr_array_add(taken, EMPTY_LAUNCH);
    return distinct_name(name, taken);
}

static bool add_runtime(struct run *run, const char *option, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(option, "=", 2);
    if (g_strv_length(parts) < 2 || !*parts[0] || !*parts[1])
        return bad_input(error, "--runtime takes NAME=LIBRARY, not '%s'", option);
    const char *name = unused_contender_name(run, parts[0]);
    if (strcmp(name, parts[0]) != 0)
        return bad_input(error, "--runtime %s: that name is taken; try '%s'", option, name);
    // The loader would search for a bare file name everywhere but here.
    g_autofree char *library = g_file_test(parts[1], G_FILE_TEST_IS_REGULAR)
                                   ? g_canonicalize_filename(parts[1], NULL)
                                   : g_strdup(parts[1]);
    contenders_add(run->contenders, (struct contender){name, "a real runtime that speaks GCC's module ABI",
                                                       KIND_RUNTIME, .library = g_intern_string(library)});
    return true;
}

// --runtime may point a built-in runtime's name at another build of it.
static void drop_replaced_runtimes(struct run *run)
{
    for (size_t index = run->contenders->len; index-- > 0;) {
        if (contender_at(run, index)->kind != KIND_RUNTIME)
            continue;
        g_autofree char *prefix = g_strconcat(contender_at(run, index)->name, "=", NULL);
        bool is_replaced = false;
        for (const char *const *option = run->options.runtimes; option && *option; option++)
            is_replaced |= g_str_has_prefix(*option, prefix);
        if (is_replaced)
            g_ptr_array_remove_index(run->contenders, (unsigned)index);
    }
}

static bool probe_runtime(struct run *run, struct contender *contender, GError **error)
{
    g_autoptr(json_t) reply = contender_probe(contender, run->options.limits, error);
    if (!reply) {
        g_prefix_error(error, "runtime %s did not load: ", contender->name);
        return false;
    }
    context_add_library(run->result->context, contender->name, text_at(reply, "file"));
    context_add_hash(run->result->context, contender->name, text_at(reply, "hash"));
    return true;
}

static bool check_names(const struct run *run, const char *const *names, GError **error)
{
    g_autoptr(GPtrArray) known = contender_names(run);
    g_ptr_array_add(known, NO_CONTENDER);
    for (const char *const *name = names; name && *name; name++)
        if (kind_of_name(*name) == KIND_RUNTIME &&
            !g_ptr_array_find_with_equal_func(known, *name, g_str_equal, NULL))
            return bad_input(error, "%s is a real runtime; add it with --runtime %s=LIBRARY", *name, *name);
    return names_are_known(names, "strategy", known, error);
}

// --strategy chooses among the first `built_in_count`. Whatever the user added takes part, as does a
// baseline.
static bool keep_chosen(struct run *run, size_t built_in_count, GError **error)
{
    const char *const *chosen = run->options.strategies, *baseline = run->options.baseline;
    if (!check_names(run, chosen, error) || !check_names(run, (const char *[]){baseline, NULL}, error))
        return false;
    for (size_t index = run->contenders->len; index-- > 0;) {
        struct contender *contender = contender_at(run, index);
        bool is_added = index >= built_in_count;
        bool is_kept = is_added || !chosen || g_strv_contains(chosen, contender->name) ||
                       g_strcmp0(baseline, contender->name) == 0;
        g_autoptr(GError) cause = NULL;
        if (is_kept && contender->kind == KIND_RUNTIME && !probe_runtime(run, contender, &cause) &&
            !leave_out_missing(run, is_added || chosen, cause, is_added ? NULL : GCC_RUNTIME_PACKAGE, error))
            return false;
        if (!is_kept || cause)
            g_ptr_array_remove_index(run->contenders, (unsigned)index);
    }
    return true;
}

bool choose_contenders(struct run *run, GError **error)
{
    drop_replaced_runtimes(run);
    size_t built_in_count = run->contenders->len;
    for (const char *const *option = run->options.runtimes; option && *option; option++)
        if (!add_runtime(run, *option, error))
            return false;
    return choose_plugins(run, error) && keep_chosen(run, built_in_count, error);
}

bool choose_simulator(struct run *run, GError **error)
{
    if (!simulation_is_built_in())
        return bad_input(error, "--simulate needs Valgrind's headers; install them (Debian's package is "
                                "valgrind) and build dispatchbench again in a new folder");
    g_autofree char *version = program_output((const char *[]){"valgrind", "--version", NULL});
    if (!version)
        return bad_input(error, "--simulate needs Valgrind (Debian's package is valgrind)");
    context_add_library(run->result->context, "valgrind", version);
    const char *folder = temporary_folder("simulation", error);
    g_autofree char *file = folder ? g_build_filename(folder, "counts", NULL) : NULL;
    run->simulation_file = g_intern_string(file);
    return file != NULL;
}
