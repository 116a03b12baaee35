#include "macho/app.h"

#include "macho/link.h"
#include "macho/load_order.h"
#include "support/error.h"
#include "support/files.h"

enum {
    MOST_RENAMED_SHOWN = 10
};

struct reading {
    struct app *app;
    struct architecture_choice choice;
    GHashTable *libraries; // file name -> struct binary
    GHashTable *paths;     // struct binary -> path
};

static struct binary *read_file(const char *path, struct architecture_choice choice, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, &cause);
    if (!file) {
        bad_input(error, "%s", cause->message);
        return NULL;
    }
    g_autoptr(GBytes) contents = g_mapped_file_get_bytes(file);
    return binary_read(path, contents, choice, error);
}

static bool declares_nothing(const struct binary *binary)
{
    return binary->classes->len + binary->categories->len == 0;
}

// The loader takes one copy of a library. Test bundles bring their own copies, and a mergeable library leaves
// an empty one in Frameworks.
static void add_binary(struct reading *reading, struct binary *binary, const char *path)
{
    static const char reason[] = "another copy of this library was read";
    struct app *app = reading->app;
    bool is_library = binary->kind == MACHO_LIBRARY && binary->install_name;
    struct binary *twin = is_library ? g_hash_table_lookup(reading->libraries, binary->name) : NULL;
    if (twin && strcmp(twin->install_name, binary->install_name) == 0) {
        if (!declares_nothing(twin) || declares_nothing(binary)) {
            leave_out(&app->found, path, reason);
            binary_free(binary);
            return;
        }
        leave_out(&app->found, g_hash_table_lookup(reading->paths, twin), reason);
        g_hash_table_remove(reading->libraries, twin->name);
        g_ptr_array_remove(app->binaries, twin);
    }
    if (is_library)
        g_hash_table_replace(reading->libraries, binary->name, binary);
    g_hash_table_insert(reading->paths, binary, g_strdup(path));
    g_ptr_array_add(app->binaries, binary);
    if (!reading->choice.name)
        reading->choice.name = binary->architecture; // the rest would load into the same process
}

// An app may keep a library in any folder, and find it by its run paths.
static bool read_stray_library(struct reading *reading, const char *name)
{
    GArray *left_out = reading->app->found.left_out;
    for (guint index = 0; index < left_out->len; index++) {
        const char *path = g_array_index(left_out, struct left_out, index).path;
        g_autofree char *file_name = g_path_get_basename(path);
        struct binary *binary = g_str_equal(file_name, name) ? read_file(path, reading->choice, NULL) : NULL;
        if (binary && binary->kind == MACHO_LIBRARY) {
            add_binary(reading, binary, path);
            g_array_remove_index(left_out, index);
            return true;
        }
        g_clear_pointer(&binary, binary_free);
    }
    return false;
}

static void follow_links(struct reading *reading)
{
    struct app *app = reading->app;
    g_autoptr(GHashTable) settled = g_hash_table_new(g_str_hash, g_str_equal); // install names
    for (guint index = 0; index < app->binaries->len; index++) {
        const struct binary *binary = app->binaries->pdata[index];
        if (binary->install_name)
            g_hash_table_add(settled, (gpointer)binary->install_name);
    }
    for (guint index = 0; index < app->binaries->len; index++) {
        const GPtrArray *links = ((const struct binary *)app->binaries->pdata[index])->links;
        for (guint at = 0; at < links->len; at++) {
            const char *name = embedded_library_name(links->pdata[at]);
            // Swift's libraries are linked as embedded ones, but come with the system.
            if (name && g_hash_table_add(settled, links->pdata[at]) &&
                !g_hash_table_contains(reading->libraries, name) && !read_stray_library(reading, name) &&
                !g_str_has_prefix(name, "libswift"))
                g_ptr_array_add(app->absent, links->pdata[at]);
        }
    }
}

static bool read_binaries(struct app *app, const char *architecture, GError **error)
{
    g_autoptr(GHashTable) libraries = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) paths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct reading reading = {app, {architecture, .required = architecture != NULL}, libraries, paths};
    for (guint index = 0; index < app->found.binaries->len; index++) {
        struct binary *binary = read_file(app->found.binaries->pdata[index], reading.choice, error);
        if (!binary)
            return false;
        add_binary(&reading, binary, app->found.binaries->pdata[index]);
    }
    follow_links(&reading);
    sort_into_load_order(app->binaries);
    return true;
}

static void list_inputs(struct app *app, const char *base)
{
    const GPtrArray *lists[] = {app->found.binaries, app->found.property_lists};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        for (guint index = 0; index < lists[list]->len; index++)
            g_ptr_array_add(app->inputs, g_strdup(lists[list]->pdata[index]));
    for (guint index = 0; index < app->found.left_out->len; index++)
        g_ptr_array_add(app->inputs,
                        g_strdup(g_array_index(app->found.left_out, struct left_out, index).path));
    const struct bundled_workload *bundled = bundled_workloads;
    while (bundled->name && g_strcmp0(bundled->name, base) != 0)
        bundled++;
    app->stand_in_base = bundled->name;
    if (base)
        g_ptr_array_add(app->inputs, bundled->file ? bundled_path(bundled->file) : g_strdup(base));
    g_ptr_array_add(app->inputs, NULL);
}

struct app *app_read(char *const *paths, const char *architecture, const char *base_name, GError **error)
{
    if (architecture && !g_strv_contains(macho_architectures, architecture)) {
        bad_input(error, "unknown architecture '%s'; choose arm64, arm64e or x86_64", architecture);
        return NULL;
    }
    g_autoptr(App) app = g_new(struct app, 1);
    *app = (struct app){.binaries = g_ptr_array_new_with_free_func((GDestroyNotify)binary_free),
                        .inputs = g_ptr_array_new_with_free_func(g_free),
                        .renamed = g_ptr_array_new_with_free_func(g_free),
                        .absent = g_ptr_array_new()};
    if (!find_binaries(paths, architecture, &app->found, error))
        return NULL;
    list_inputs(app, base_name);
    if (!read_binaries(app, architecture, error))
        return NULL;
    g_autoptr(Workload) base = base_name ? workload_open(base_name, 1, error) : NULL;
    if (base_name && !base)
        return NULL;
    g_autofree char *name = name_without_extension(paths[0]);
    app->workload = link_binaries(name, app->binaries, base, app->renamed, error);
    if (app->workload && app->workload->class_count == 0) {
        bad_input(error, "%s: holds no Objective-C classes or categories", paths[0]);
        return NULL;
    }
    return app->workload ? g_steal_pointer(&app) : NULL;
}

void app_free(struct app *app)
{
    g_clear_pointer(&app->workload, workload_free);
    g_ptr_array_unref(app->binaries);
    g_ptr_array_unref(app->inputs);
    g_ptr_array_unref(app->renamed);
    g_ptr_array_unref(app->absent);
    found_files_clear(&app->found);
    g_free(app);
}

static void append_item(GString *text, const char *name, const char *reason)
{
    g_autofree char *shown = printable(name);
    g_string_append_printf(text, "  %s%s%s\n", shown, reason ? ": " : "", reason ? reason : "");
}

char *app_describe_gaps(const struct app *app)
{
    GString *text = g_string_new(NULL);
    const GArray *left_out = app->found.left_out;
    if (left_out->len > 0)
        g_string_append_printf(text, "Left out: %u.\n", left_out->len);
    for (guint index = 0; index < left_out->len; index++) {
        const struct left_out *entry = &g_array_index(left_out, struct left_out, index);
        append_item(text, entry->path, entry->reason);
    }
    if (app->absent->len > 0)
        g_string_append_printf(text, "Libraries that are linked, but not among the inputs: %u.\n",
                               app->absent->len);
    for (guint index = 0; index < app->absent->len; index++)
        append_item(text, app->absent->pdata[index], NULL);

    uint32_t placeholders = 0;
    for (uint32_t index = 0; index < app->workload->class_count; index++)
        placeholders += app->workload->classes[index].placeholder;
    if (placeholders > 0)
        g_string_append_printf(text,
                               "Placeholders, for classes in libraries that were not read: %u. Their methods "
                               "are unknown; --base supplies them.\n",
                               placeholders);
    if (app->stand_in_base)
        g_string_append_printf(text,
                               "The base '%s' is not Apple's classes, though some have the same names. It "
                               "cannot tell what a category hides on a Mac or an iPhone.\n",
                               app->stand_in_base);
    if (app->renamed->len > 0)
        g_string_append_printf(text, "Classes renamed, because an earlier image defines the same name: %u.\n",
                               app->renamed->len);
    for (guint index = 0; index < MIN(app->renamed->len, MOST_RENAMED_SHOWN); index++)
        append_item(text, app->renamed->pdata[index], NULL);
    return g_string_free(text, FALSE);
}
