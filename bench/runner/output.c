#include "runner/output.h"

#include "support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// Creates the first of "STEM", "STEM-2", ... that does not exist.
static char *create_numbered_folder(const char *stem, GError **error)
{
    g_autoptr(GString) path = g_string_new(stem);
    for (unsigned number = 2; mkdir(path->str, 0777) != 0; number++) {
        if (errno != EEXIST) {
            failure(error, "cannot create the folder %s: %s", path->str, g_strerror(errno));
            return NULL;
        }
        g_string_printf(path, "%s-%u", stem, number);
    }
    return g_strdup(path->str);
}

static char *create_dated_folder(GError **error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *stem = g_date_time_format(now, "results/%Y-%m-%d-%H%M%S");
    return folder_create("results", error) ? create_numbered_folder(stem, error) : NULL;
}

// Permissions do not tell of a full disk or a read-only mount, so write something.
static bool check_writable(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, ".write-test-XXXXXX", NULL);
    int descriptor = g_mkstemp(path);
    bool written = (descriptor >= 0 && write(descriptor, "\n", 1) == 1) ||
                   failure(error, "cannot write in the folder %s: %s", folder, g_strerror(errno));
    if (descriptor >= 0) {
        close(descriptor);
        unlink(path);
    }
    return written;
}

struct output *output_open(const char *folder, GError **error)
{
    bool is_new = !folder || !g_file_test(folder, G_FILE_TEST_EXISTS);
    char *path = !folder                        ? create_dated_folder(error)
                 : folder_create(folder, error) ? g_strdup(folder)
                                                : NULL;
    if (!path)
        return NULL;
    g_autoptr(Output) output = g_new(struct output, 1);
    *output = (struct output){.folder = path, .lock = open(path, O_RDONLY | O_CLOEXEC)};
    if (flock(output->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        bad_input(error, "another run is writing to %s; choose another --out", path);
        return NULL;
    }
    output->is_new = is_new;
    return check_writable(path, error) ? g_steal_pointer(&output) : NULL;
}

static bool move_earlier_run(struct output *output, GError **error)
{
    static const char *const names[] = {"results.json", "report.html",           "report.md",
                                        "results.csv",  "google-benchmark.json", "plots"};
    for (size_t index = 0; index < G_N_ELEMENTS(names); index++) {
        g_autofree char *path = g_build_filename(output->folder, names[index], NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        g_autofree char *stem = g_build_filename(output->folder, "earlier", NULL);
        if (!output->earlier_folder && !(output->earlier_folder = create_numbered_folder(stem, error)))
            return false;
        g_autofree char *destination = g_build_filename(output->earlier_folder, names[index], NULL);
        if (rename(path, destination) != 0)
            return failure(error, "cannot move %s to %s: %s", path, destination, g_strerror(errno));
    }
    return true;
}

bool output_save(struct output *output, const struct result *result, GError **error)
{
    if (!output->has_saved && !move_earlier_run(output, error))
        return false;
    output->has_saved = true;
    g_autofree char *path = g_build_filename(output->folder, "results.json", NULL);
    return result_write(result, path, error);
}

void output_close(struct output *output)
{
    if (output->is_new && !output->has_saved)
        rmdir(output->folder);
    close(output->lock);
    g_free(output->folder);
    g_free(output->earlier_folder);
    g_free(output);
}
