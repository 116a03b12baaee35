#include "report/output.h"

#include "report/folder.h"
#include "report/report.h"
#include "support/error.h"
#include "support/temporary.h"

#include <errno.h>
#include <unistd.h>

static struct folder *open_dated_folder(GError **error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *stem = g_date_time_format(now, "results/%Y-%m-%d-%H%M%S");
    g_autofree char *path = folder_create("results", error) ? folder_create_numbered(stem, error) : NULL;
    struct folder *folder = path ? folder_open(path, error) : NULL;
    if (folder)
        folder->is_new = true;
    return folder;
}

// Permissions do not tell of a full disk, so write something.
static bool check_writable(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, ".write-test-XXXXXX", NULL);
    int descriptor = temporary_file(path, 0600);
    bool written = (descriptor >= 0 && write(descriptor, "\n", 1) == 1) ||
                   failure(error, "cannot write in the folder %s: %s", folder, g_strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    temporary_remove(path);
    return written;
}

static bool check_names(const char *folder, const char *const *inputs, const struct result *plan,
                        GError **error)
{
    g_autofree char *results = g_build_filename(folder, FOLDER_RESULTS, NULL);
    if (g_file_test(results, G_FILE_TEST_EXISTS) && !g_file_test(results, G_FILE_TEST_IS_REGULAR))
        return bad_input(error, "%s is not a regular file, and the results must be read back", results);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(names, g_strdup(FOLDER_RESULTS));
    g_ptr_array_add(names, g_strdup("report.html"));
    g_ptr_array_add(names, g_strdup("plots/.svg")); // no plot's name; it tests the folder for them all
    g_autofree char *plots = g_build_filename(folder, "plots", NULL);
    g_autoptr(GDir) listing = g_dir_open(plots, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_suffix(name, ".svg") && report_may_draw(plan, name))
            g_ptr_array_add(names, g_build_filename("plots", name, NULL));
    g_ptr_array_add(names, NULL);
    return folder_check(folder, (const char *const *)names->pdata, inputs, error);
}

struct output *output_open(const char *folder, const char *const *inputs, const struct result *plan,
                           GError **error)
{
    g_autoptr(Folder) held = folder ? folder_open(folder, error) : open_dated_folder(error);
    if (!held || !check_writable(held->path, error) || !check_names(held->path, inputs, plan, error))
        return NULL;
    struct output *output = g_new0(struct output, 1);
    output->folder = held->path;
    output->held = g_steal_pointer(&held);
    return output;
}

bool output_save(struct output *output, const struct result *result, GError **error)
{
    if (!output->has_saved && !folder_set_aside(output->folder, &output->earlier_folder, error))
        return false;
    output->has_saved = true;
    g_autofree char *text = result_to_text(result);
    struct folder_file file = {FOLDER_RESULTS, text, strlen(text)};
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_ptr_array_add(files, &file);
    return folder_update(output->folder, files, NULL, error);
}

void output_close(struct output *output)
{
    folder_close(output->held);
    g_free(output->earlier_folder);
    g_free(output);
}
