#include "support.h"

#include "support/files.h"
#include "workload/workload.h"

static void describe_members(GString *text, const struct workload *workload, const struct span *lists)
{
    static const char *const marks[MEMBER_KINDS] = {"-", "+", "<", "@", "+@"};
    for (int kind = 0; kind < MEMBER_KINDS; kind++) {
        for (uint32_t at = 0; at < lists[kind].count; at++)
            g_string_append_printf(text, " %s%s", marks[kind],
                                   workload_name(workload, workload->members[lists[kind].first + at]));
    }
    g_string_append_c(text, '\n');
}

static void describe_image(GString *text, const struct workload *workload, const struct workload_image *image)
{
    g_string_append_printf(text, "[%s%s]\n", workload_name(workload, image->name),
                           image->late ? " late" : "");
    for (uint32_t at = 0; at < image->classes.count; at++) {
        const struct workload_class *class = &workload->classes[image->classes.first + at];
        g_string_append_printf(text, "%s%s", workload_name(workload, class->name),
                               class->placeholder ? "?" : "");
        if (class->superclass != NO_CLASS)
            g_string_append_printf(text, ":%s", workload_name(workload, class->superclass_name));
        describe_members(text, workload, class->members);
    }
    for (uint32_t at = 0; at < image->categories.count; at++) {
        const struct workload_category *category = &workload->categories[image->categories.first + at];
        g_string_append_printf(text, "%s(%s)", workload_name(workload, category->class_name),
                               workload_name(workload, category->name));
        describe_members(text, workload, category->members);
    }
}

const char *imported(const char *const *arguments)
{
    const char *out = scratch_path("imported.json");
    const char *command[16] = {"import", "--out", out};
    for (size_t index = 0; arguments[index]; index++)
        command[3 + index] = arguments[index];
    struct outcome outcome = run_dispatchbench(command);
    assert_string_equal(outcome.errors, "");
    assert_int_equal(outcome.status, 0);

    g_autoptr(Workload) workload = workload_open(out, 1, NULL);
    assert_non_null(workload);
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t index = 0; index < workload->image_count; index++)
        describe_image(text, workload, &workload->images[index]);
    return g_intern_string(text->str);
}

void assert_refused(const char *path, const char *cause)
{
    const char *out = scratch_file("kept.json", "earlier");
    struct outcome outcome = DISPATCHBENCH("import", path, "--out", out);
    assert_contains(outcome.errors, cause);
    assert_contains(outcome.errors, path);
    assert_int_equal(outcome.status, 2);
    assert_string_equal(file_text(out), "earlier");
}

GByteArray *fixture_bytes(const char *path)
{
    GBytes *bytes = file_read(path, 1 << 20, NULL);
    assert_non_null(bytes);
    return g_bytes_unref_to_array(bytes);
}

const char *save_bytes(const char *name, const GByteArray *bytes)
{
    const char *path = scratch_path(name);
    g_autofree char *folder = g_path_get_dirname(path);
    assert_true(folder_create(folder, NULL) && file_write(path, bytes->data, bytes->len, NULL));
    return path;
}
