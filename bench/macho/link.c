#include "macho/link.h"

#include "macho/binary.h"
#include "macho/system_classes.h"
#include "workload/builder.h"

#define PLACEHOLDER_IMAGE "Placeholders"

struct linker {
    struct workload *workload;
    const struct workload *base;
    GHashTable *defined;    // the numbers of the binaries' class names
    GHashTable *exports;    // symbol -> name number
    GPtrArray *local_names; // for each binary: the name in its file -> name number
    GArray *class_names;    // the name number of every class of every binary, in order
};

static bool find_number(GHashTable *table, const char *key, name_number *number)
{
    gpointer value;
    bool found = g_hash_table_lookup_extended(table, key, NULL, &value);
    if (found)
        *number = GPOINTER_TO_UINT(value);
    return found;
}

static void keep_first(GHashTable *table, const char *key, name_number number)
{
    if (!g_hash_table_contains(table, key))
        g_hash_table_insert(table, (gpointer)key, GUINT_TO_POINTER(number));
}

static bool is_defined(const struct linker *linker, const char *name)
{
    return g_hash_table_contains(linker->defined,
                                 GUINT_TO_POINTER(workload_find_name(linker->workload, name)));
}

static bool is_taken(const struct linker *linker, const char *name)
{
    uint32_t class = linker->base ? workload_find_class(linker->base, name) : NO_CLASS;
    return is_defined(linker, name) || (class != NO_CLASS && !linker->base->classes[class].placeholder);
}

// The runtime keeps both classes of one name, and each image goes on using its own.
static name_number unused_name(struct linker *linker, const char *name, const char *image, GPtrArray *renamed)
{
    if (!is_taken(linker, name))
        return builder_name(linker->workload, name);
    GString *unused = g_string_new(NULL);
    g_string_printf(unused, "%s@%s", name, image);
    while (is_taken(linker, unused->str))
        g_string_append_printf(unused, "#%u", renamed->len);
    name_number number = builder_name(linker->workload, unused->str);
    g_ptr_array_add(renamed, g_string_free(unused, FALSE));
    return number;
}

static void name_classes(struct linker *linker, const struct binary *binary, GPtrArray *renamed)
{
    GHashTable *local_names = g_hash_table_new(g_str_hash, g_str_equal);
    g_ptr_array_add(linker->local_names, local_names);
    for (guint index = 0; index < binary->classes->len; index++) {
        const char *name = g_array_index(binary->classes, struct declaration, index).name;
        name_number number = unused_name(linker, name, binary->name, renamed);
        g_hash_table_add(linker->defined, GUINT_TO_POINTER(number));
        g_array_append_val(linker->class_names, number);
        keep_first(local_names, name, number);
    }
    GHashTableIter exports;
    g_hash_table_iter_init(&exports, binary->exported_classes);
    for (gpointer symbol, name; g_hash_table_iter_next(&exports, &symbol, &name);) {
        name_number number;
        if (find_number(local_names, name, &number))
            keep_first(linker->exports, symbol, number);
    }
}

static name_number resolve(struct linker *linker, guint binary, struct class_reference reference)
{
    name_number number = NO_NAME;
    if (reference.name && !find_number(linker->local_names->pdata[binary], reference.name, &number))
        return builder_name(linker->workload, reference.name);
    if (reference.symbol && !find_number(linker->exports, reference.symbol, &number))
        return builder_name(linker->workload, class_name_of_symbol(reference.symbol));
    return number;
}

// A binary's class takes the place of a placeholder in the base. The base's trace is another program's.
static void copy_base(struct linker *linker)
{
    const struct workload *base = linker->base;
    for (uint32_t index = 0; index < base->image_count; index++) {
        const struct workload_image *image = &base->images[index];
        struct workload_image *copy =
            builder_image(linker->workload, builder_copy_name(linker->workload, base, image->name));
        copy->late = image->late;
        copy->prelinked = true; // system libraries come from the shared cache
        builder_copy_members(linker->workload, &copy->selector_references, base, image->selector_references);
        for (uint32_t class = image->classes.first; class < image->classes.first + image->classes.count;
             class ++) {
            if (!is_defined(linker, workload_name(base, base->classes[class].name)))
                builder_copy_class(linker->workload, base, class);
        }
        for (uint32_t offset = 0; offset < image->categories.count; offset++)
            builder_copy_category(linker->workload, base, image->categories.first + offset);
    }
}

static void add_placeholder(struct linker *linker, name_number name, uint32_t image)
{
    struct workload *workload = linker->workload;
    if (name == NO_NAME || workload->class_of_name[name] != NO_CLASS ||
        g_hash_table_contains(linker->defined, GUINT_TO_POINTER(name)))
        return;
    // A binary's class that borrows a system class's name could be a subclass of this one.
    const char *above = system_superclass(workload_name(workload, name));
    while (above && system_superclass(above) && is_defined(linker, above))
        above = system_superclass(above);
    name_number superclass = above ? builder_name(workload, above) : NO_NAME;
    add_placeholder(linker, superclass, image);
    if (workload->image_count == image)
        builder_image(workload, builder_name(workload, PLACEHOLDER_IMAGE));
    builder_class(workload, name, superclass)->placeholder = true;
}

static void add_placeholders(struct linker *linker, const GPtrArray *binaries)
{
    uint32_t image = linker->workload->image_count;
    for (guint index = 0; index < binaries->len; index++) {
        const struct binary *binary = binaries->pdata[index];
        const GArray *lists[] = {binary->classes, binary->categories};
        for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
            for (guint at = 0; at < lists[list]->len; at++)
                add_placeholder(
                    linker, resolve(linker, index, g_array_index(lists[list], struct declaration, at).base),
                    image);
        }
    }
}

static void add_names(struct workload *workload, struct span *list, const struct binary *binary,
                      struct span names)
{
    for (uint32_t index = names.first; index < names.first + names.count; index++)
        builder_member(workload, list, builder_name(workload, binary->names->pdata[index]));
}

static void add_members(struct workload *workload, struct span *lists, const struct binary *binary,
                        const struct declaration *declaration)
{
    for (int kind = 0; kind < MEMBER_KINDS; kind++)
        add_names(workload, &lists[kind], binary, declaration->members[kind]);
}

static void add_images(struct linker *linker, const GPtrArray *binaries)
{
    struct workload *workload = linker->workload;
    guint next_class = 0;
    for (guint index = 0; index < binaries->len; index++) {
        const struct binary *binary = binaries->pdata[index];
        struct workload_image *image = builder_image(workload, builder_name(workload, binary->name));
        image->late = binary->late;
        add_names(workload, &image->selector_references, binary, binary->selector_references);
        for (guint at = 0; at < binary->classes->len; at++) {
            const struct declaration *class = &g_array_index(binary->classes, struct declaration, at);
            name_number name = g_array_index(linker->class_names, name_number, next_class++);
            add_members(workload, builder_class(workload, name, resolve(linker, index, class->base))->members,
                        binary, class);
        }
        for (guint at = 0; at < binary->categories->len; at++) {
            const struct declaration *category = &g_array_index(binary->categories, struct declaration, at);
            name_number name = builder_name(workload, category->name);
            add_members(workload,
                        builder_category(workload, name, resolve(linker, index, category->base))->members,
                        binary, category);
        }
    }
}

// The base's categories attach first, as those of the shared cache are attached before a process starts.
static void order_categories(struct workload *workload, const GPtrArray *binaries,
                             const struct workload *base)
{
    g_autofree struct span *by_rank = g_new0(struct span, binaries->len);
    const struct workload_image *images = workload->images + workload->image_count - binaries->len;
    for (guint index = 0; index < binaries->len; index++)
        by_rank[((const struct binary *)binaries->pdata[index])->attach_rank] = images[index].categories;
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    if (base)
        g_array_append_vals(order, base->attach_order, base->category_count);
    for (const struct span *span = by_rank; span < by_rank + binaries->len; span++) {
        for (uint32_t category = span->first; category < span->first + span->count; category++)
            g_array_append_val(order, category);
    }
    builder_set_attach_order(workload, (const uint32_t *)order->data);
}

struct workload *link_binaries(const char *name, const GPtrArray *binaries, const struct workload *base,
                               GPtrArray *renamed, GError **error)
{
    g_autoptr(Workload) workload = builder_new(name);
    g_autoptr(GHashTable) defined = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) exports = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) local_names = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    g_autoptr(GArray) class_names = g_array_new(FALSE, FALSE, sizeof(name_number));
    struct linker linker = {workload, base, defined, exports, local_names, class_names};

    for (guint index = 0; index < binaries->len; index++)
        name_classes(&linker, binaries->pdata[index], renamed);
    if (base)
        copy_base(&linker);
    add_placeholders(&linker, binaries);
    add_images(&linker, binaries);
    order_categories(workload, binaries, base);
    builder_load_superclasses_in_time(workload);
    return builder_finish(workload, name, error) ? g_steal_pointer(&workload) : NULL;
}
