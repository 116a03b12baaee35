#include "macho/load_order.h"

struct ordering {
    GHashTable *libraries; // by install name, and by file name
    GHashTable *seen;
    GPtrArray *sorted;
    bool late;
};

const char *embedded_library_name(const char *install_name)
{
    const char *slash = strrchr(install_name, '/');
    return install_name[0] == '@' && slash ? slash + 1 : NULL;
}

static struct binary *find_library(const struct ordering *ordering, const char *install_name)
{
    struct binary *library = g_hash_table_lookup(ordering->libraries, install_name);
    // Packaging often rewrites one side of a link, such as @rpath/ to @executable_path/.
    const char *name = embedded_library_name(install_name);
    return library || !name ? library : g_hash_table_lookup(ordering->libraries, name);
}

static void place(struct ordering *ordering, struct binary *binary);

// A workload's late images arrive one by one, so their single order has to be the one that picks the winners.
static void place_linked_libraries(struct ordering *ordering, const struct binary *binary)
{
    const GPtrArray *links = binary->libraries;
    for (guint index = 0; index < links->len; index++) {
        struct binary *library =
            find_library(ordering, links->pdata[ordering->late ? links->len - 1 - index : index]);
        if (library)
            place(ordering, library);
    }
}

static void place(struct ordering *ordering, struct binary *binary)
{
    if (!g_hash_table_add(ordering->seen, binary))
        return;
    place_linked_libraries(ordering, binary);
    binary->late = ordering->late;
    g_ptr_array_add(ordering->sorted, binary);
}

// The loader lists all of an image's direct links, and then does the same for each of them.
static void list_links(struct ordering *list, GHashTable *expanded, struct binary *binary)
{
    if (!g_hash_table_add(expanded, binary))
        return;
    g_autoptr(GPtrArray) linked = g_ptr_array_new();
    for (guint index = 0; index < binary->links->len; index++) {
        struct binary *library = find_library(list, binary->links->pdata[index]);
        if (library)
            g_ptr_array_add(linked, library);
        if (library && g_hash_table_add(list->seen, library))
            g_ptr_array_add(list->sorted, library);
    }
    for (guint index = 0; index < linked->len; index++)
        list_links(list, expanded, linked->pdata[index]);
}

// The runtime attaches categories in the reverse of the loader's list, which starts with the executable.
static void rank_for_attaching(const GPtrArray *binaries, GHashTable *libraries)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) expanded = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    struct ordering list = {libraries, seen, listed, false};
    for (guint index = binaries->len; index-- > 0;) {
        struct binary *binary = binaries->pdata[index];
        if (g_hash_table_add(seen, binary))
            g_ptr_array_add(listed, binary);
        if (!binary->late)
            list_links(&list, expanded, binary);
    }
    for (guint index = 0; index < listed->len; index++)
        ((struct binary *)listed->pdata[index])->attach_rank = listed->len - 1 - index;
}

// The bundles, and whatever they link.
static GHashTable *find_bundles_needs(const GPtrArray *binaries, GHashTable *libraries)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    struct ordering ordering = {libraries, g_hash_table_new(NULL, NULL), sorted, false};
    for (guint index = 0; index < binaries->len; index++) {
        struct binary *binary = binaries->pdata[index];
        if (binary->kind == MACHO_BUNDLE)
            place(&ordering, binary);
    }
    return ordering.seen;
}

void sort_into_load_order(GPtrArray *binaries)
{
    g_autoptr(GHashTable) libraries = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    struct ordering ordering = {libraries, seen, sorted, false};
    struct binary **all = (struct binary **)binaries->pdata;

    for (guint index = binaries->len; index-- > 0;) {
        if (all[index]->kind == MACHO_LIBRARY && all[index]->install_name) {
            g_hash_table_insert(libraries, all[index]->name, all[index]);
            g_hash_table_insert(libraries, (gpointer)all[index]->install_name, all[index]);
        }
    }
    g_autoptr(GHashTable) bundles_needs = find_bundles_needs(binaries, libraries);
    bool has_executable = false;
    for (guint index = 0; index < binaries->len; index++) {
        if (all[index]->kind == MACHO_EXECUTABLE) {
            place_linked_libraries(&ordering, all[index]);
            has_executable = true;
        }
    }
    static const enum macho_kind kinds[] = {MACHO_LIBRARY, MACHO_EXECUTABLE, MACHO_BUNDLE};
    for (size_t turn = 0; turn < G_N_ELEMENTS(kinds); turn++) {
        ordering.late = kinds[turn] == MACHO_BUNDLE && sorted->len > 0;
        for (guint index = 0; index < binaries->len; index++) {
            bool waits = has_executable && !ordering.late && g_hash_table_contains(bundles_needs, all[index]);
            if (all[index]->kind == kinds[turn] && !waits)
                place(&ordering, all[index]);
        }
    }
    for (guint index = 0; index < sorted->len; index++)
        all[index] = sorted->pdata[index];
    rank_for_attaching(binaries, libraries);
}
