// Cross-compiles exported folders for macOS with the zig that DISPATCHBENCH_ZIG names, and imports the
// binaries.
#include "export/program.h"
#include "export/support.h"
#include "workload/resolver.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LAUNCH_LIBRARIES = 4,
    FILE_TYPE_OFFSET = 12,
    BUNDLE = 8
};

// `import` knows that a file loads late only if it is a bundle, which zig cannot link.
static void mark_as_bundle(const char *path)
{
    int file = open(path, O_WRONLY);
    assert_int_equal(pwrite(file, &(uint32_t){BUNDLE}, 4, FILE_TYPE_OFFSET), 4);
    close(file);
}

static struct workload *import(const char *app, bool with_late)
{
    g_autofree char *pattern = g_strconcat(app, "/[0-9]-*.so", NULL),
                    *executable = g_strconcat(app, "/launch", NULL);
    const char *out = scratch_path("imported.json"), *arguments[16] = {"import", "--out", out, executable};
    glob_t libraries;
    assert_int_equal(glob(pattern, 0, NULL, &libraries), 0);
    for (size_t index = 0; index < (with_late ? libraries.gl_pathc : LAUNCH_LIBRARIES); index++) {
        arguments[4 + index] = libraries.gl_pathv[index];
        if (index >= LAUNCH_LIBRARIES)
            mark_as_bundle(libraries.gl_pathv[index]);
    }
    assert_succeeded(run_dispatchbench(arguments));
    globfree(&libraries);
    struct workload *workload = workload_open(out, 1, NULL);
    assert_non_null(workload);
    return workload;
}

static name_number name_in(const struct workload *imported, const struct workload *original, name_number name,
                           bool is_selector)
{
    g_autofree char *text = exported_name(workload_name(original, name), is_selector);
    return workload_find_name(imported, text);
}

static uint32_t class_in(const struct workload *imported, const struct workload *original, uint32_t index)
{
    if (index == NO_CLASS)
        return NO_CLASS;
    name_number name = name_in(imported, original, original->classes[index].name, false);
    assert_int_not_equal(name, NO_NAME);
    return imported->class_of_name[name];
}

static void assert_same_winner(const struct resolver *before, const struct resolver *after,
                               struct trace_message message, uint64_t send)
{
    const struct workload *original = before->workload, *imported = after->workload;
    const struct definition *wanted = resolver_find(before, message, send);
    message.receiver = class_in(imported, original, message.receiver);
    message.selector = name_in(imported, original, message.selector, true);
    const struct definition *found = resolver_find(after, message, ALL_IMAGES);
    assert_true(!found == !wanted);
    if (!found || !wanted)
        return;
    assert_int_equal(found->class_index, class_in(imported, original, wanted->class_index));
    assert_int_equal(found->class_method, wanted->class_method);
    const char *category = found->category == NO_CATEGORY
                               ? NULL
                               : workload_name(imported, imported->categories[found->category].name);
    assert_int_equal(category ? strtoul(strrchr(category, '_') + 1, NULL, 10) : NO_CATEGORY,
                     wanted->category);
}

static void assert_same_program(const struct workload *original, const char *app, bool with_late)
{
    g_autoptr(Workload) imported = import(app, with_late);
    g_autoptr(Resolver) before = resolver_new(original), after = resolver_new(imported);
    uint32_t classes = 0, categories = 0;
    for (uint32_t index = 0; index < original->class_count; index++) {
        if (!with_late && original->images[original->classes[index].image].late)
            continue;
        classes++;
        assert_int_equal(imported->classes[class_in(imported, original, index)].superclass,
                         class_in(imported, original, original->classes[index].superclass));
        for (name_number name = 0; name < 2 * original->name_count; name++)
            assert_same_winner(before, after, (struct trace_message){index, name / 2, NO_NAME, name % 2},
                               with_late ? ALL_IMAGES : 0);
    }
    for (const struct workload_category *each = original->categories;
         each < original->categories + original->category_count; each++)
        categories += each->class_index != NO_CLASS && (with_late || !original->images[each->image].late);
    assert_int_equal(imported->class_count, classes);
    assert_int_equal(imported->category_count, categories);
}

static void round_trip(const char *processor, uint32_t seed)
{
    const char *zig = getenv("DISPATCHBENCH_ZIG"), *folder = scratch_path(processor);
    if (!zig)
        skip();
    g_autofree char *compiler = g_strdup_printf("OBJC=%s cc -target %s-macos", zig, processor);
    g_autofree char *app = g_build_filename(folder, "build/apple/app", NULL);
    const char *path = write_random_workload(seed);
    assert_succeeded(DISPATCHBENCH("export", path, "--out", folder));
    // zig has the runtime's headers, but no library to link.
    assert_succeeded(MAKE(folder, "all", "RUNTIME=apple", compiler, "OBJC_LIBS=-undefined dynamic_lookup",
                          "CFLAGS=-O2 -Wall -Wextra -Werror"));
    g_autoptr(Workload) original = workload_open(path, 1, NULL);
    assert_non_null(original);
    assert_same_program(original, app, false);
    assert_same_program(original, app, true);
}

TEST(arm64_binaries_have_the_same_graph_and_winners)
{
    round_trip("aarch64", 1);
}

TEST(x86_64_binaries_have_the_same_graph_and_winners)
{
    round_trip("x86_64", 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arm64_binaries_have_the_same_graph_and_winners),
        cmocka_unit_test(x86_64_binaries_have_the_same_graph_and_winners),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
