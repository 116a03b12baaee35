#include "harness/steps/made_up_steps.h"

#include "workload/builder.h"

enum {
    FIRST_CLASSES = 10,
    LATE_IMAGES = 12,
    COMMON_SELECTORS = 6,
    RECENT_SENDS = 16
};

static uint32_t below(GRand *random, uint32_t limit)
{
    return (uint32_t)g_rand_int_range(random, 0, (gint32)limit);
}

// Half are among a few, so that methods often hide and override each other.
static uint32_t any_selector(GRand *random, uint32_t selector_count)
{
    return below(random, g_rand_boolean(random) ? MIN(COMMON_SELECTORS, selector_count) : selector_count);
}

static name_number numbered_name(struct workload *workload, const char *stem, uint32_t number)
{
    g_autofree char *text = g_strdup_printf("%s%u", stem, number);
    return builder_name(workload, text);
}

static void add_methods(GRand *random, struct workload *workload, struct span *members,
                        uint32_t selector_count)
{
    for (enum member_kind kind = INSTANCE_METHODS; kind <= CLASS_METHODS; kind++)
        for (uint32_t left = below(random, below(random, 8) ? 5 : selector_count); left; left--)
            builder_member(workload, &members[kind],
                           numbered_name(workload, "m", any_selector(random, selector_count)));
}

struct workload *random_workload(GRand *random, uint32_t selector_count)
{
    struct workload *workload = builder_new("check");
    for (uint32_t image = 0; image <= LATE_IMAGES; image++) {
        builder_image(workload, numbered_name(workload, "Image", image))->late = image > 0;
        for (uint32_t left = image ? below(random, 2) : FIRST_CLASSES; left; left--) {
            uint32_t index = workload->class_count;
            name_number name = numbered_name(workload, "Class", index), superclass = NO_NAME;
            if (index && below(random, 10))
                superclass =
                    workload->classes[g_rand_boolean(random) ? index - 1 : below(random, index)].name;
            add_methods(random, workload, builder_class(workload, name, superclass)->members, selector_count);
        }
        for (uint32_t left = 1 + below(random, image ? 2 : FIRST_CLASSES); left; left--) {
            name_number name = numbered_name(workload, "Category", workload->category_count);
            name_number cls = workload->classes[below(random, workload->class_count)].name;
            add_methods(random, workload, builder_category(workload, name, cls)->members, selector_count);
        }
        for (uint32_t left = selector_count / 8 + 1; left; left--)
            builder_member(workload, &workload->images[image].selector_references,
                           numbered_name(workload, "m", below(random, selector_count)));
    }
    if (!builder_finish(workload, "check", NULL))
        g_assert_not_reached();
    return workload;
}

struct dealer {
    GRand *random;
    const struct workload *workload;
    uint32_t loaded_images;
    char *recent[RECENT_SENDS];
};

static const char *any_class(const struct dealer *dealer)
{
    const struct workload *workload = dealer->workload;
    struct span newest = workload->images[dealer->loaded_images - 1].classes;
    return workload_name(workload,
                         workload->classes[below(dealer->random, newest.first + newest.count)].name);
}

static char *new_method(const struct dealer *dealer)
{
    const struct workload *workload = dealer->workload;
    char sign = below(dealer->random, 3) ? '-' : '+';
    const char *cls = any_class(dealer);
    name_number selector = workload->members[below(dealer->random, workload->member_count)];
    return g_strdup_printf("%c[%s %s]", sign, cls, workload_name(workload, selector));
}

static const char *recent_method(struct dealer *dealer)
{
    char **slot = &dealer->recent[below(dealer->random, RECENT_SENDS)];
    if (!*slot || below(dealer->random, 6) == 0) {
        g_free(*slot);
        *slot = new_method(dealer);
    }
    return *slot;
}

// A recent selector, often on another class: perhaps a superclass of the one that has it cached.
static char *changed_method(struct dealer *dealer)
{
    const char *recent = recent_method(dealer);
    if (g_rand_boolean(dealer->random))
        return g_strdup(recent);
    int sign = below(dealer->random, 4) ? recent[0] : '-';
    return g_strdup_printf("%c[%s%s", sign, any_class(dealer), strchr(recent, ' '));
}

static char *any_change(struct dealer *dealer, size_t number)
{
    static const char *const verbs[] = {"add", "replace", "set"};
    g_autofree char *first = changed_method(dealer);
    g_autofree char *second = changed_method(dealer);
    const char *cls = any_class(dealer);
    uint32_t kind = below(dealer->random, 12);
    if (kind < 6)
        return g_strdup_printf("%s %s body%zu", verbs[kind % 3], first, number);
    if (kind < 9)
        return g_strdup_printf("exchange %s %s", first, second);
    if (kind < 11)
        return g_strdup_printf("superclass %s %s", cls, any_class(dealer));
    return g_rand_boolean(dealer->random) ? g_strdup("flush") : g_strconcat("flush ", cls, NULL);
}

char **random_steps(GRand *random, const struct workload *workload, size_t count)
{
    struct dealer dealer = {random, workload, 1, {NULL}};
    char **steps = g_new0(char *, count + 1);
    for (size_t index = 0; index < count; index++) {
        if (index * workload->image_count >= dealer.loaded_images * count)
            steps[index] = g_strconcat(
                "load ", workload_name(workload, workload->images[dealer.loaded_images++].name), NULL);
        else if (below(random, 12) == 0)
            steps[index] = any_change(&dealer, index);
        else
            steps[index] = g_strconcat("send ", recent_method(&dealer), NULL);
    }
    for (size_t index = 0; index < RECENT_SENDS; index++)
        g_free(dealer.recent[index]);
    return steps;
}
