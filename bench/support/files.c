#include "support/files.h"

#include "support/error.h"

#include <errno.h>
#include <zlib.h>

enum {
    READ_CHUNK = 1 << 18
};

GBytes *file_read(const char *path, size_t limit, GError **error)
{
    gzFile file = gzopen(path, "rbe");
    if (!file) {
        bad_input(error, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(GString) contents = g_string_new(NULL);
    int count;
    do {
        size_t size = contents->len;
        g_string_set_size(contents, size + READ_CHUNK);
        count = gzread(file, contents->str + size, READ_CHUNK);
        g_string_set_size(contents, size + (size_t)MAX(count, 0));
    } while (count > 0 && contents->len <= limit);

    int code;
    const char *message = gzerror(file, &code); // starts with the path
    bool read = code == Z_OK || bad_input(error, "%s", message);
    gzclose(file);
    if (read && contents->len > limit)
        read = bad_input(error, "%s: larger than the limit of %zu MiB", path, limit >> 20);
    return read ? g_string_free_to_bytes(g_steal_pointer(&contents)) : NULL;
}

json_t *file_read_json(const char *path, size_t limit, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, limit, error);
    if (!bytes)
        return NULL;
    size_t size;
    const char *text = g_bytes_get_data(bytes, &size);
    if (size >= 2 && (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0)) {
        bad_input(error, "%s: saved as UTF-16; save it as UTF-8", path);
        return NULL;
    }
    size_t mark = size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    json_error_t problem;
    json_t *root = json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES, &problem);
    if (root)
        return root;
    bool cut = json_error_code(&problem) == json_error_premature_end_of_input ||
               (size_t)problem.position == size - mark;
    bad_input(error, "%s:%d:%d: not valid JSON%s: %s", path, problem.line, problem.column,
              cut ? ", and may be cut short" : "", problem.text);
    return NULL;
}

bool folder_create(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0777) == 0 ||
           failure(error, "cannot create the folder %s: %s", path, g_strerror(errno));
}

char *bundled_path(const char *relative_path)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : ".");
    return g_build_filename(folder, relative_path, NULL);
}
