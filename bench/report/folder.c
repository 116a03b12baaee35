#include "report/folder.h"

#include "report/pool.h"
#include "results/result.h"
#include "support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct folder_kind report_kind = {
    ".dispatchbench-report",
    "\\A(plots/[a-z0-9-]+\\.(svg|png|pdf)|report\\.(html|md|pdf)|results\\.(csv|json)|"
    "google-benchmark[0-9-]*\\.json)\\z"};

enum {
    LIST_LIMIT = 16 << 20
};

struct list {
    const struct folder_kind *kind;
    const char *folder;
    json_t *root;
    json_t *files; // name -> checksum
};

static void list_clear(struct list *list)
{
    json_decref(list->root);
}
typedef struct list List;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(List, list_clear)

struct folder *folder_open(const char *path, GError **error)
{
    bool is_new = !g_file_test(path, G_FILE_TEST_EXISTS);
    if (!folder_create(path, error))
        return NULL;
    g_autoptr(Folder) folder = g_new(struct folder, 1);
    *folder = (struct folder){.path = g_strdup(path), .lock = open(path, O_RDONLY | O_CLOEXEC)};
    if (flock(folder->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        bad_input(error, "another run is writing to %s; choose another --out", path);
        return NULL;
    }
    folder->is_new = is_new;
    return g_steal_pointer(&folder);
}

void folder_close(struct folder *folder)
{
    if (folder->is_new)
        rmdir(folder->path);
    close(folder->lock);
    g_free(folder->path);
    g_free(folder);
}

char *folder_create_numbered(const char *stem, GError **error)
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

static json_t *checksum_of(const char *contents, size_t size)
{
    g_autofree char *text = g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)contents, size);
    return json_string(text);
}

// NULL unless it is a regular file. Reading a FIFO would wait for ever.
static char *contents_of(const char *folder, const char *name, gsize *size)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *contents = NULL;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_file_get_contents(path, &contents, size, NULL);
    return contents;
}

static bool has_checksum(const char *folder, const char *name, const json_t *checksum)
{
    gsize size = 0;
    g_autofree char *contents = checksum ? contents_of(folder, name, &size) : NULL;
    g_autoptr(json_t) found = contents ? checksum_of(contents, size) : NULL;
    return json_equal(found, checksum);
}

// The list is input like any other, so it is not trusted to name only what we write.
static bool is_ours(const struct list *list, const char *name)
{
    return g_regex_match_simple(list->kind->pattern, name, 0, 0) &&
           has_checksum(list->folder, name, json_object_get(list->files, name));
}

// Results that `merge` or version 0.1.0 wrote are in no list. They are known by our own layout of the JSON,
// and are only ever moved.
static void adopt_results(const struct list *list)
{
    gsize size = 0;
    g_autofree char *text = contents_of(list->folder, FOLDER_RESULTS, &size);
    if (text && g_str_has_prefix(text, "{\"format\":\"" RESULT_FORMAT "\",\"version\":1,\n\"context\":{") &&
        g_str_has_suffix(text, "\n]}\n"))
        json_object_set_new(list->files, FOLDER_RESULTS, checksum_of(text, size));
}

static struct list list_read(const struct folder_kind *kind, const char *folder)
{
    g_autofree char *path = g_build_filename(folder, kind->list_name, NULL);
    g_autoptr(json_t) stored = file_read_json(path, LIST_LIMIT, NULL);
    struct list list = {.kind = kind, .folder = folder, .files = json_object()};
    list.root = json_pack("{sO* so}", "edition", json_object_get(stored, "edition"), "files", list.files);
    json_object_update(list.files, json_object_get(stored, "files"));
    const char *name;
    json_t *checksum;
    json_object_foreach (json_object_get(stored, "pending"), name, checksum)
        if (has_checksum(folder, name, checksum))
            json_object_set(list.files, name, checksum);
    if (!json_object_get(list.files, FOLDER_RESULTS))
        adopt_results(&list);
    return list;
}

static bool list_write(const struct list *list, GError **error)
{
    g_autofree char *path = g_build_filename(list->folder, list->kind->list_name, NULL);
    g_autofree char *text = json_dumps(list->root, JSON_INDENT(1) | JSON_SORT_KEYS);
    return file_write(path, text, strlen(text), error);
}

static bool check_name(const struct list *list, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(list->folder, name, NULL), *parent = g_path_get_dirname(path);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !is_ours(list, name))
        return bad_input(error, "%s %s, so it is left alone; move it away, or choose another --out", path,
                         json_object_get(list->files, name) ? "has been edited"
                                                            : "is not known to be dispatchbench's");
    struct stat status;
    bool is_parent_missing = lstat(parent, &status) != 0 && errno == ENOENT;
    g_autoptr(GError) cause = NULL;
    return is_parent_missing || file_check_output(path, NULL, &cause) || failure(error, "%s", cause->message);
}

bool folder_check(const char *folder, const char *const *names, const char *const *inputs, GError **error)
{
    g_auto(List) list = list_read(&report_kind, folder);
    const char *name;
    json_t *checksum;
    for (; inputs && *inputs; inputs++)
        json_object_foreach (list.files, name, checksum) {
            g_autofree char *path = g_build_filename(folder, name, NULL);
            if (file_is_same(path, *inputs) && is_ours(&list, name))
                return file_check_output(path, inputs, error);
        }
    for (; *names; names++)
        if (!check_name(&list, *names, error))
            return false;
    return true;
}

// A link is the user's own, and so is the place that it leads to.
static bool remove_file(const struct list *list, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(list->folder, name, NULL);
    if (strcmp(name, FOLDER_RESULTS) == 0 || g_file_test(path, G_FILE_TEST_IS_SYMLINK) ||
        !is_ours(list, name))
        return true;
    if (unlink(path) != 0)
        return failure(error, "cannot remove the outdated %s: %s", path, g_strerror(errno));
    json_object_del(list->files, name);
    return true;
}

static bool remove_all_but(const struct list *list, const json_t *kept, GError **error)
{
    const char *name;
    json_t *checksum;
    g_autoptr(json_t) files = json_copy(list->files);
    json_object_foreach (files, name, checksum)
        if (!json_object_get(kept, name) && !remove_file(list, name, error))
            return false;
    return true;
}

static char *prepare_path(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *parent = g_path_get_dirname(path);
    return folder_create(parent, error) ? g_steal_pointer(&path) : NULL;
}

bool folder_update(const char *folder, const GPtrArray *files, const char *edition, GError **error)
{
    return folder_update_kind(&report_kind, folder, files, edition, error);
}

bool folder_update_kind(const struct folder_kind *kind, const char *folder, const GPtrArray *files,
                        const char *edition, GError **error)
{
    g_auto(List) list = list_read(kind, folder);
    g_autoptr(json_t) pending = json_object();
    FOR_EACH (struct folder_file, file, files) {
        json_t *checksum = checksum_of(file->contents, file->size);
        json_object_set_new(pending, file->name, checksum);
        // Whoever wrote a file that already holds these bytes loses nothing.
        if (!has_checksum(folder, file->name, checksum) && !check_name(&list, file->name, error))
            return false;
    }
    bool outdated =
        edition && g_strcmp0(json_string_value(json_object_get(list.root, "edition")), edition) != 0;

    // The list is written before the files too, so that both the old and the new are known to be ours if this
    // is cut short. The folder then holds no one edition, and the next report tidies it.
    if (outdated)
        json_object_del(list.root, "edition");
    json_object_set(list.root, "pending", pending);
    if (!list_write(&list, error))
        return false;
    FOR_EACH (struct folder_file, file, files) {
        g_autofree char *path = prepare_path(folder, file->name, error);
        if (!path || !file_write(path, file->contents, file->size, error))
            return false;
    }
    json_object_update(list.files, pending);
    json_object_del(list.root, "pending");
    if (outdated)
        json_object_set_new(list.root, "edition", json_string(edition));
    return (!outdated || remove_all_but(&list, pending, error)) && list_write(&list, error);
}

// A second name keeps the file's date. Some file systems have none, and a link may lead to another disk.
static bool copy_file(const char *folder, const char *name, const char *other_folder, GError **error)
{
    g_autofree char *source = g_build_filename(folder, name, NULL);
    g_autofree char *copy = prepare_path(other_folder, name, error);
    if (!copy || linkat(AT_FDCWD, source, AT_FDCWD, copy, AT_SYMLINK_FOLLOW) == 0)
        return copy != NULL;
    gsize size = 0;
    g_autofree char *contents = contents_of(folder, name, &size);
    struct stat status;
    if (!contents || stat(source, &status) != 0)
        return failure(error, "cannot read %s", source);
    if (!file_write(copy, contents, size, error))
        return false;
    chmod(copy, status.st_mode & ACCESSPERMS);
    return true;
}

// Nothing is removed until the subfolder holds everything.
bool folder_set_aside(const char *folder, char **earlier, GError **error)
{
    g_auto(List) list = list_read(&report_kind, folder);
    g_auto(List) moved = {.kind = &report_kind, .files = json_object()};
    moved.root = json_pack("{so}", "files", moved.files);
    const char *name;
    json_t *checksum;
    json_object_foreach (list.files, name, checksum)
        if (is_ours(&list, name))
            json_object_set(moved.files, name, checksum);
    if (json_object_size(moved.files) == 0)
        return true;
    g_autofree char *stem = g_build_filename(folder, "earlier", NULL);
    moved.folder = *earlier = folder_create_numbered(stem, error);
    if (!moved.folder || !list_write(&moved, error))
        return false;
    json_object_foreach (moved.files, name, checksum)
        if (!copy_file(folder, name, moved.folder, error))
            return false;
    return remove_all_but(&list, NULL, error) && list_write(&list, error);
}
