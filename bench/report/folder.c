#include "report/folder.h"

#include "report/pool.h"
#include "support/error.h"
#include "support/files.h"

#include <errno.h>
#include <glib/gstdio.h>

#define LIST_NAME ".dispatchbench-report"

enum {
    LIST_LIMIT = 16 << 20
};

static char *checksum_of(const char *contents, size_t size)
{
    return g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)contents, size);
}

// The list is input like any other, so it is not trusted to name only what a report writes.
static bool remove_if_ours(const char *folder, const char *name, const char *checksum, GError **error)
{
    static const char pattern[] = "\\A(plots/[a-z0-9-]+\\.(svg|png|pdf)|report\\.(html|md)|results\\.csv|"
                                  "google-benchmark[0-9-]*\\.json)\\z";
    g_autofree char *path = g_build_filename(folder, name, NULL), *contents = NULL;
    gsize size;
    if (!g_regex_match_simple(pattern, name, 0, 0) || !g_file_get_contents(path, &contents, &size, NULL))
        return true;
    g_autofree char *found = checksum_of(contents, size);
    return g_strcmp0(found, checksum) != 0 || g_unlink(path) == 0 ||
           failure(error, "cannot remove the outdated %s: %s", path, g_strerror(errno));
}

static bool write_output(const char *folder, const struct output *output, json_t *written, GError **error)
{
    g_autofree char *path = g_build_filename(folder, output->name, NULL), *parent = g_path_get_dirname(path);
    if (!folder_create(parent, error) || !file_write(path, output->contents, output->size, error))
        return false;
    g_autofree char *checksum = checksum_of(output->contents, output->size);
    json_object_set_new(written, output->name, json_string(checksum));
    return true;
}

static bool write_list(const char *path, const char *edition, json_t *files, GError **error)
{
    g_autoptr(json_t) list = json_pack("{ss sO}", "edition", edition, "files", files);
    char *text = json_dumps(list, JSON_INDENT(1) | JSON_SORT_KEYS);
    bool written = file_write(path, text, strlen(text), error);
    free(text);
    return written;
}

bool folder_update(const char *folder, const GPtrArray *outputs, const char *edition, GError **error)
{
    g_autofree char *list_path = g_build_filename(folder, LIST_NAME, NULL);
    g_autoptr(json_t) list = file_read_json(list_path, LIST_LIMIT, NULL), files = json_object();
    json_t *earlier = json_object_get(list, "files"), *checksum;
    bool succeeded = folder_create(folder, error);
    FOR_EACH (struct output, output, outputs)
        succeeded = succeeded && write_output(folder, output, files, error);

    bool outdated = g_strcmp0(json_string_value(json_object_get(list, "edition")), edition) != 0;
    const char *name;
    json_object_foreach (earlier, name, checksum)
        if (succeeded && outdated && !json_object_get(files, name))
            succeeded = remove_if_ours(folder, name, json_string_value(checksum), error);
    if (!succeeded || !outdated)
        json_object_update_missing(files, earlier);

    // After a failure the folder may hold two editions. The list then names both, for the next report to
    // tidy.
    return write_list(list_path, succeeded ? edition : "", files, succeeded ? error : NULL) && succeeded;
}
