// The `app` workload. Its sizes follow counts taken from iOS 9.3's UIKit and the frameworks under it.
#include "workload/builder.h"
#include "workload/made_up.h"

enum {
    CLASSES = 3648,
    CATEGORIES = 328,
    IMAGES = 15,
    EXTENDED_CLASSES = 81,
    DEEPEST = 8,
    ROOT_METHODS = 240,
    COMMON_SELECTORS = 12000,
    // Percentages of methods.
    CLASS_SIDE = 9,
    OVERRIDING = 20,
    COMMON = 36
};

static const struct quantile class_sizes[] = {
    {0, 0},     {0.1, 2},    {0.3, 5},    {0.5, 10},    {0.75, 19},    {0.84, 27}, {0.9, 42},
    {0.96, 68}, {0.98, 110}, {0.99, 189}, {0.997, 290}, {0.9995, 560}, {1, 1118}};
static const struct quantile category_sizes[] = {{0, 1},    {0.3, 1},   {0.5, 2},   {0.75, 5},
                                                 {0.9, 11}, {0.97, 28}, {0.99, 68}, {1, 121}};
static const struct quantile depths[] = {{0, 1},        {0.342, 1.49}, {0.63, 2.49},
                                         {0.82, 3.49},  {0.93, 4.49},  {0.975, 5.49},
                                         {0.994, 6.49}, {0.999, 7.49}, {1, DEEPEST}};

// The categories on the three most extended classes, the root first.
static const uint32_t most_extended[] = {47, 21, 19};

struct app {
    struct workload *workload;
    GRand *random;
    name_number common[COMMON_SELECTORS];
    GHashTable *in_list; // the names in the list being filled
};

static name_number pick_selector(struct app *app, uint32_t superclass, enum member_kind kind)
{
    const struct workload *workload = app->workload;
    uint32_t draw = random_below(app->random, 100);
    if (draw < OVERRIDING && superclass != NO_CLASS) {
        while (workload->classes[superclass].superclass != NO_CLASS && g_rand_boolean(app->random))
            superclass = workload->classes[superclass].superclass;
        struct span inherited = workload->classes[superclass].members[kind];
        if (inherited.count > 0)
            return workload->members[inherited.first + random_rank(app->random, inherited.count)];
    }
    if (draw < OVERRIDING + COMMON)
        return app->common[random_below(app->random, 1 + random_below(app->random, COMMON_SELECTORS))];
    return make_up_random_selector(app->workload, app->random);
}

// `overridden` is the class whose methods, and whose ancestors' methods, these may override.
static void add_methods(struct app *app, struct span *members, uint32_t count, uint32_t overridden)
{
    uint32_t counts[] = {[INSTANCE_METHODS] = 0, [CLASS_METHODS] = 0};
    for (; count > 0; count--)
        counts[random_below(app->random, 100) < CLASS_SIDE ? CLASS_METHODS : INSTANCE_METHODS]++;
    for (enum member_kind kind = INSTANCE_METHODS; kind <= CLASS_METHODS; kind++) {
        g_hash_table_remove_all(app->in_list);
        while (members[kind].count < counts[kind]) {
            name_number selector = pick_selector(app, overridden, kind);
            if (g_hash_table_add(app->in_list, GUINT_TO_POINTER(selector)))
                builder_member(app->workload, &members[kind], selector);
        }
    }
}

// A few classes at each depth have most of the subclasses.
static void add_class(struct app *app, GArray **at_depth, uint32_t depth, uint32_t size)
{
    struct workload *workload = app->workload;
    while (depth > 0 && at_depth[depth - 1]->len == 0)
        depth--;
    uint32_t superclass = NO_CLASS;
    if (depth > 0)
        superclass =
            g_array_index(at_depth[depth - 1], uint32_t, random_rank(app->random, at_depth[depth - 1]->len));
    g_array_append_val(at_depth[depth], workload->class_count);
    struct workload_class *class =
        depth == 0 ? builder_class(workload, builder_name(workload, "NSObject"), NO_NAME)
                   : builder_class(workload, make_up_name(workload, app->random, "App", ""),
                                   workload->classes[superclass].name);
    class->superclass = superclass;
    add_methods(app, class->members, size, superclass);
}

// The class that each category extends. All are in the first image, as Foundation's are.
static uint32_t *choose_extended_classes(GRand *random)
{
    const uint32_t leaders = G_N_ELEMENTS(most_extended);
    uint32_t *classes = g_new(uint32_t, CATEGORIES), count = 0;
    for (uint32_t index = 0; index < EXTENDED_CLASSES; index++)
        for (uint32_t left = index < leaders ? most_extended[index] : 1; left > 0; left--)
            classes[count++] = index;
    while (count < CATEGORIES)
        classes[count++] =
            leaders + random_below(random, 1 + random_below(random, EXTENDED_CLASSES - leaders));
    random_shuffle(random, classes, CATEGORIES);
    return classes;
}

static void add_category(struct app *app, uint32_t class_index, uint32_t size)
{
    struct workload *workload = app->workload;
    const struct workload_class *class = &workload->classes[class_index];
    struct workload_category *category =
        builder_category(workload, make_up_name(workload, app->random, "", "Additions"), class->name);
    // Now and then a category hides its own class's methods.
    add_methods(app, category->members, size,
                random_below(app->random, 24) == 0 ? class_index : class->superclass);
}

struct workload *make_up_app(uint64_t seed)
{
    g_autoptr(GRand) random = random_stream(seed, "app");
    g_autoptr(GHashTable) in_list = g_hash_table_new(NULL, NULL);
    struct workload *workload = builder_new("app");
    struct app app = {.workload = workload, .random = random, .in_list = in_list};
    for (size_t index = 0; index < COMMON_SELECTORS; index++)
        app.common[index] = make_up_random_selector(workload, random);
    g_autofree uint32_t *class_size = random_spread(random, class_sizes, CLASSES);
    g_autofree uint32_t *depth = random_spread(random, depths, CLASSES);
    g_autofree uint32_t *category_size = random_spread(random, category_sizes, CATEGORIES);
    g_autofree uint32_t *extended = choose_extended_classes(random);
    depth[0] = 0;
    class_size[0] = ROOT_METHODS;

    GArray *at_depth[DEEPEST + 1];
    for (size_t index = 0; index <= DEEPEST; index++)
        at_depth[index] = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t image = 1; image <= IMAGES; image++) {
        builder_image(workload, make_up_name(workload, random, "", "Kit"));
        for (uint32_t index = workload->class_count; index < CLASSES * image / IMAGES; index++)
            add_class(&app, at_depth, depth[index], class_size[index]);
        for (uint32_t index = workload->category_count; index < CATEGORIES * image / IMAGES; index++)
            add_category(&app, extended[index], category_size[index]);
    }
    for (size_t index = 0; index <= DEEPEST; index++)
        g_array_unref(at_depth[index]);
    builder_finish(workload, "app", NULL); // valid by construction
    return workload;
}
