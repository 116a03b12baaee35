#include "macho/bundles.h"

#include "macho/macho.h"
#include "support/error.h"
#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <plist/plist.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIBRARIES "\\.(framework|dylib)$"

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
    struct found_files *found;
    const char *architecture;
    GHashTable *seen; // device and inode of each file and folder, which also ends loops of links
};

static bool search_path(struct search *search, const char *path, bool embedded, GError **error);

char *name_without_extension(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    char *name = g_filename_display_basename(whole);
    char *dot = strrchr(name, '.');
    if (dot && dot != name)
        *dot = '\0';
    return name;
}

void leave_out(struct found_files *found, const char *path, const char *reason)
{
    g_array_append_vals(found->left_out, &(struct left_out){g_strdup(path), reason}, 1);
}

bool is_macho_file(const char *path)
{
    int file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    uint8_t start[8];
    ssize_t count = read(file, start, sizeof start);
    close(file);
    return count > 0 && macho_is_recognized((struct bytes){start, (uint64_t)count});
}

static bool is_static_library(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    return file && macho_is_static_library((struct bytes){(const uint8_t *)g_mapped_file_get_contents(file),
                                                          g_mapped_file_get_length(file)});
}

static bool has_extension(const char *path, const char *extension)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    return g_str_has_suffix(whole, extension);
}

static bool is_new(struct search *search, const struct stat *status)
{
    return g_hash_table_add(search->seen,
                            g_strdup_printf("%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino));
}

// The last part of the path that a property list gives under `key`, within `group` if that is not NULL.
static char *listed_name(struct search *search, const char *property_list, const char *group, const char *key)
{
    g_ptr_array_add(search->found->property_lists, g_strdup(property_list));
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
    const char *value =
        plist_get_string_ptr(plist_dict_get_item(group ? plist_dict_get_item(root, group) : root, key), NULL);
    char *name = value ? g_path_get_basename(value) : NULL;
    plist_free(root);
    return name;
}

static int compare_paths(gconstpointer left, gconstpointer right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

// The paths of the entries whose names match a regular expression, or of all, in order of name.
static GPtrArray *list_entries(const char *path, const char *pattern)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *entry; folder && (entry = g_dir_read_name(folder));) {
        // Archives made on a Mac keep a file's attributes in a twin whose name starts with "._".
        if (!pattern || (entry[0] != '.' && g_regex_match_simple(pattern, entry, G_REGEX_RAW, 0)))
            g_ptr_array_add(entries, g_build_filename(path, entry, NULL));
    }
    g_ptr_array_sort(entries, compare_paths);
    return entries;
}

static bool search_entries(struct search *search, const char *parent, const char *name, const char *pattern,
                           bool embedded, GError **error)
{
    g_autofree char *path = g_build_filename(parent, name, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_DIR) && access(path, R_OK | X_OK) != 0)
        return bad_input(error, "%s: %s", path, g_strerror(errno));
    g_autoptr(GPtrArray) entries = list_entries(path, pattern);
    for (guint index = 0; index < entries->len; index++) {
        if (!search_path(search, entries->pdata[index], embedded, error))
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

static bool search_bundle(struct search *search, const char *bundle, bool embedded, GError **error)
{
    const struct layout *layout = layout_of(bundle);
    g_autofree char *contents = g_build_filename(bundle, layout->contents, NULL);
    g_autofree char *property_list = g_build_filename(contents, layout->property_list, NULL);
    // As on Apple's systems, the executable has the bundle's name unless Info.plist gives another.
    g_autofree char *name = listed_name(search, property_list, NULL, "CFBundleExecutable");
    if (!name)
        name = name_without_extension(bundle);
    g_autofree char *executables = g_build_filename(contents, layout->executables, NULL);
    g_autofree char *executable = g_build_filename(executables, name, NULL);
    if (g_file_test(executable, G_FILE_TEST_IS_REGULAR)) {
        if (!search_path(search, executable, embedded, error))
            return false;
    } else if (has_extension(bundle, ".bundle")) {
        return true; // most hold only resources
    } else if (embedded) {
        leave_out(search->found, bundle, "it has no binary");
    } else {
        return bad_input(error,
                         "%s: not an app or framework with code: there is no file %s, and no readable "
                         "Info.plist names another",
                         bundle, executable);
    }
    // A debug build from Xcode 16 on keeps all of an app's code in a library beside the executable, and that
    // of its mergeable libraries in ReexportedBinaries.
    return search_entries(search, executables, "", "\\.dylib$", true, error) &&
           search_entries(search, contents, "ReexportedBinaries", LIBRARIES, true, error) &&
           search_entries(search, contents, "Frameworks", LIBRARIES, true, error) &&
           search_entries(search, contents, "PlugIns", "\\.(bundle|plugin|xctest)$", true, error);
}

// An archive holds an app, or else frameworks, libraries or tools at the places where they would be
// installed.
static bool search_archive(struct search *search, const char *archive, GError **error)
{
    g_autofree char *property_list = g_build_filename(archive, "Info.plist", NULL);
    g_autofree char *name = listed_name(search, property_list, "ApplicationProperties", "ApplicationPath");
    g_autofree char *folder = g_build_filename(archive, "Products/Applications", NULL);
    g_autofree char *named = name ? g_build_filename(folder, name, NULL) : NULL;
    g_autoptr(GPtrArray) apps = list_entries(folder, "\\.app$");
    if (apps->len > 0)
        return search_path(search, named && g_file_test(named, G_FILE_TEST_IS_DIR) ? named : apps->pdata[0],
                           false, error);
    return search_entries(search, archive, "Products/Library/Frameworks", LIBRARIES, false, error) &&
           search_entries(search, archive, "Products/@rpath", LIBRARIES, false, error) &&
           search_entries(search, archive, "Products/usr/local/lib", LIBRARIES, false, error) &&
           search_entries(search, archive, "Products/usr/local/bin", ".", false, error);
}

// A slice's folder is named PLATFORM-ARCHITECTURES[-VARIANT], as in ios-arm64_x86_64-simulator.
static int slice_merit(const char *path, const char *architecture)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *wanted =
        g_strdup_printf("[-_](%s)(?!_32)([-_]|$)", architecture ? architecture : "arm64e?|x86_64");
    const char *const virtues[] = {wanted, "^[^-]*(-[^-]*)?$", "^ios", "^macos"}; // the weightiest first
    int merit = 0;
    for (size_t index = 0; index < G_N_ELEMENTS(virtues); index++)
        merit = 2 * merit + g_regex_match_simple(virtues[index], name, G_REGEX_RAW, 0);
    return merit;
}

// Each slice is the same library for another platform, so one is enough.
static bool search_slices(struct search *search, const char *xcframework, GError **error)
{
    static const char pattern[] = "\\.(framework|dylib|a)$";
    g_ptr_array_add(search->found->property_lists, g_build_filename(xcframework, "Info.plist", NULL));
    g_autoptr(GPtrArray) slices = list_entries(xcframework, ".");
    const char *best = NULL;
    for (guint index = 0; index < slices->len; index++) {
        const char *slice = slices->pdata[index];
        g_autoptr(GPtrArray) libraries = list_entries(slice, pattern);
        if (libraries->len > 0 &&
            (!best || slice_merit(slice, search->architecture) > slice_merit(best, search->architecture)))
            best = slice;
    }
    return !best || search_entries(search, best, "", pattern, false, error);
}

// What the user named must be code. What a bundle embeds may not be, and is then left out.
static bool search_path(struct search *search, const char *path, bool embedded, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        if (!embedded || errno != ENOENT)
            return bad_input(error, "%s: %s", path, g_strerror(errno));
        leave_out(search->found, path, "a link that leads nowhere");
        return true;
    }
    if (!is_new(search, &status))
        return true;
    if (S_ISDIR(status.st_mode))
        return has_extension(path, ".xcarchive")     ? search_archive(search, path, error)
               : has_extension(path, ".xcframework") ? search_slices(search, path, error)
                                                     : search_bundle(search, path, embedded, error);
    if (!S_ISREG(status.st_mode))
        return bad_input(error, "%s: not a file or a folder", path);
    if (search->found->binaries->len == MOST_BINARIES)
        return bad_input(error, "%s: more than the limit of %d binaries", path, MOST_BINARIES);
    if (embedded && is_static_library(path))
        leave_out(search->found, path, "a static library, whose code is in the binary that links it");
    else
        g_ptr_array_add(search->found->binaries, g_strdup(path));
    return true;
}

// Why the code in a folder of this name is not read. `outer` is the reason for the folder around it.
static const char *reason_within(const char *folder, const char *outer)
{
    static const char *const reasons[][2] = {{".appex", "part of an extension, which is another process"},
                                             {".xpc", "part of a service, which is another process"},
                                             {".app", "part of an app, but not loaded into this process"},
                                             {".dSYM", "debugging symbols"},
                                             {".xcframework", "for another platform"}};
    for (size_t index = 0; index < G_N_ELEMENTS(reasons); index++)
        if (g_str_has_suffix(folder, reasons[index][0]))
            return reasons[index][1];
    return outer;
}

// Links are not followed, so the walk stays inside the folder.
static void name_the_rest(struct search *search, const char *folder, const char *reason)
{
    g_autoptr(GPtrArray) entries = list_entries(folder, NULL);
    for (guint index = 0; index < entries->len; index++) {
        const char *path = entries->pdata[index];
        struct stat status;
        if (lstat(path, &status) != 0 || S_ISLNK(status.st_mode))
            continue;
        if (access(path, R_OK) != 0)
            leave_out(search->found, path, "it cannot be read");
        else if (S_ISDIR(status.st_mode))
            name_the_rest(search, path, reason_within(path, reason));
        else if (is_macho_file(path) && is_new(search, &status))
            leave_out(search->found, path, reason);
    }
}

static void left_out_clear(void *entry)
{
    g_free(((struct left_out *)entry)->path);
}

bool find_binaries(char *const *paths, const char *architecture, struct found_files *found, GError **error)
{
    *found =
        (struct found_files){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free),
                             g_array_new(FALSE, FALSE, sizeof(struct left_out))};
    g_array_set_clear_func(found->left_out, left_out_clear);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct search search = {found, architecture, seen};
    for (char *const *path = paths; *path; path++) {
        if (!search_path(&search, *path, false, error))
            return false;
    }
    for (char *const *path = paths; *path; path++)
        name_the_rest(&search, *path,
                      has_extension(*path, ".xcframework") ? reason_within(".xcframework", NULL)
                                                           : "nothing that was read links it");
    return found->binaries->len > 0 || bad_input(error, "%s: a bundle with no code", paths[0]);
}

void found_files_clear(struct found_files *found)
{
    g_clear_pointer(&found->binaries, g_ptr_array_unref);
    g_clear_pointer(&found->property_lists, g_ptr_array_unref);
    g_clear_pointer(&found->left_out, g_array_unref);
}
