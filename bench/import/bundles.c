#include "import/bundles.h"

#include "support/error.h"
#include "support/files.h"

#include <errno.h>
#include <plist/plist.h>
#include <sys/stat.h>

enum {
    MOST_BINARIES = 4096,
    PROPERTY_LIST_LIMIT = 4 << 20
};

// Where a bundle keeps things, from the most nested layout to the flat one of iOS.
static const struct layout {
    const char *contents, *property_list, *executables;
} layouts[] = {
    {"Contents", "Info.plist", "MacOS"},        {"Versions/Current", "Resources/Info.plist", ""},
    {"Versions/A", "Resources/Info.plist", ""}, // copies and archives can lose the link Current
    {"Versions/B", "Resources/Info.plist", ""}, {"", "Info.plist", ""},
};

struct search {
    GPtrArray *paths;
    GHashTable *seen; // device and inode of each file and folder, which also ends loops of links
};

static bool search_path(struct search *search, const char *path, GError **error);

char *name_without_extension(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    char *name = g_filename_display_basename(whole);
    char *dot = strrchr(name, '.');
    if (dot && dot != name)
        *dot = '\0';
    return name;
}

// The executable that Info.plist names. As on Apple's systems, it otherwise has the bundle's name.
static char *executable_name(const char *bundle, const char *property_list)
{
    g_autoptr(GBytes) bytes = g_file_test(property_list, G_FILE_TEST_IS_REGULAR)
                                  ? file_read(property_list, PROPERTY_LIST_LIMIT, NULL)
                                  : NULL;
    size_t size = 0;
    const char *text = bytes ? g_bytes_get_data(bytes, &size) : "";
    uint32_t mark = g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0;
    plist_t root = NULL;
    if (plist_is_binary(text, (uint32_t)size))
        plist_from_bin(text, (uint32_t)size, &root);
    else
        plist_from_xml(text + mark, (uint32_t)size - mark, &root);
    const char *value = plist_get_string_ptr(plist_dict_get_item(root, "CFBundleExecutable"), NULL);
    char *name = value ? g_path_get_basename(value) : name_without_extension(bundle);
    plist_free(root);
    return name;
}

static int compare_paths(gconstpointer left, gconstpointer right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

// Searches the entries of a folder whose names match a regular expression, in order of name.
static bool search_entries(struct search *search, const char *parent, const char *name, const char *pattern,
                           GError **error)
{
    g_autofree char *path = g_build_filename(parent, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder)
        return bad_input(error, "%s: %s", path, g_strerror(errno));
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    for (const char *entry; (entry = g_dir_read_name(folder));) {
        // Archives made on a Mac keep a file's attributes in a twin whose name starts with "._".
        if (entry[0] != '.' && g_regex_match_simple(pattern, entry, G_REGEX_RAW, 0))
            g_ptr_array_add(entries, g_build_filename(path, entry, NULL));
    }
    g_ptr_array_sort(entries, compare_paths);
    for (guint index = 0; index < entries->len; index++) {
        if (!search_path(search, entries->pdata[index], error))
            return false;
    }
    return true;
}

static const struct layout *layout_of(const char *bundle)
{
    for (const struct layout *layout = layouts;; layout++) {
        g_autofree char *contents = g_build_filename(bundle, layout->contents, NULL);
        if (!*layout->contents || g_file_test(contents, G_FILE_TEST_IS_DIR))
            return layout;
    }
}

static bool search_bundle(struct search *search, const char *bundle, bool may_be_empty, GError **error)
{
    const struct layout *layout = layout_of(bundle);
    g_autofree char *contents = g_build_filename(bundle, layout->contents, NULL);
    g_autofree char *property_list = g_build_filename(contents, layout->property_list, NULL);
    g_autofree char *name = executable_name(bundle, property_list);
    g_autofree char *executables = g_build_filename(contents, layout->executables, NULL);
    g_autofree char *executable = g_build_filename(executables, name, NULL);
    if (!g_file_test(executable, G_FILE_TEST_IS_REGULAR))
        return may_be_empty ||
               bad_input(error,
                         "%s: not an app or framework with code: there is no file %s, and no readable "
                         "Info.plist names another%s",
                         bundle, executable,
                         g_str_has_suffix(bundle, ".xcframework") ? "; name one .framework folder inside it"
                                                                  : "");
    // A debug build from Xcode 16 on keeps all of an app's code in a library beside the executable.
    return search_path(search, executable, error) &&
           search_entries(search, executables, "", "\\.dylib$", error) &&
           search_entries(search, contents, "Frameworks", "\\.(framework|dylib)$", error) &&
           search_entries(search, contents, "PlugIns", "\\.(bundle|plugin)$", error);
}

static bool search_path(struct search *search, const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return bad_input(error, "%s: %s", path, g_strerror(errno));
    if (!g_hash_table_add(search->seen,
                          g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino)))
        return true;
    if (S_ISDIR(status.st_mode))
        return search_bundle(search, path, g_str_has_suffix(path, ".bundle"), error);
    if (!S_ISREG(status.st_mode))
        return bad_input(error, "%s: not a file or a folder", path);
    if (search->paths->len == MOST_BINARIES)
        return bad_input(error, "%s: more than the limit of %d binaries", path, MOST_BINARIES);
    g_ptr_array_add(search->paths, g_strdup(path));
    return true;
}

GPtrArray *find_binaries(char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct search search = {found, seen};
    for (char *const *path = paths; *path; path++) {
        if (!search_path(&search, *path, error))
            return NULL;
    }
    if (found->len > 0)
        return g_steal_pointer(&found);
    bad_input(error, "%s: a bundle with no code", paths[0]);
    return NULL;
}
