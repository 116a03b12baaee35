#include "import/load_order.h"

#include "import/binary.h"

struct ordering {
    GHashTable *libraries; // by install name, and by file name
    GHashTable *seen;
    GPtrArray *sorted;
};

static struct binary *find_library(const struct ordering *ordering, const char *install_name)
{
    struct binary *library = g_hash_table_lookup(ordering->libraries, install_name);
    // Packaging often rewrites one side of a link, such as @rpath/ to @executable_path/.
    const char *slash = strrchr(install_name, '/');
    if (!library && install_name[0] == '@' && slash)
        library = g_hash_table_lookup(ordering->libraries, slash + 1);
    return library;
}

static void place(struct ordering *ordering, struct binary *binary);

static void place_linked_libraries(struct ordering *ordering, const struct binary *binary)
{
    for (guint index = 0; index < binary->libraries->len; index++) {
        struct binary *library = find_library(ordering, binary->libraries->pdata[index]);
        if (library)
            place(ordering, library);
    }
}

static void place(struct ordering *ordering, struct binary *binary)
{
    if (!g_hash_table_add(ordering->seen, binary))
        return;
    place_linked_libraries(ordering, binary);
    g_ptr_array_add(ordering->sorted, binary);
}

void sort_into_load_order(GPtrArray *binaries)
{
    g_autoptr(GHashTable) libraries = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    struct ordering ordering = {libraries, seen, sorted};
    struct binary **all = (struct binary **)binaries->pdata;

    for (guint index = binaries->len; index-- > 0;) {
        if (all[index]->kind == MACHO_LIBRARY && all[index]->install_name) {
            g_hash_table_insert(libraries, all[index]->name, all[index]);
            g_hash_table_insert(libraries, (gpointer)all[index]->install_name, all[index]);
        }
    }
    for (guint index = 0; index < binaries->len; index++) {
        if (all[index]->kind == MACHO_EXECUTABLE)
            place_linked_libraries(&ordering, all[index]);
    }
    static const enum macho_kind kinds[] = {MACHO_LIBRARY, MACHO_EXECUTABLE, MACHO_BUNDLE};
    for (size_t turn = 0; turn < G_N_ELEMENTS(kinds); turn++) {
        for (guint index = 0; index < binaries->len; index++) {
            if (all[index]->kind == kinds[turn])
                place(&ordering, all[index]);
        }
    }
    for (guint index = 0; index < sorted->len; index++)
        all[index] = sorted->pdata[index];
}
