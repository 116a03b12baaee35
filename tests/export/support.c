#include "export/support.h"

#include "workload/builder.h"
#include "workload/resolver.h"

#include <stdlib.h>

enum {
    LAUNCH_IMAGES = 4,
    IMAGES = 6,
    CLASSES = 14,
    ROOTS = 2
};

static const char *const names[] = {"NSObject",
                                    "Object",
                                    "Protocol",
                                    "retain",
                                    "load",
                                    "initialize",
                                    "dealloc",
                                    "class",
                                    "self",
                                    "id",
                                    "int",
                                    "linux",
                                    "__LINE__",
                                    "a:b",
                                    "a_b",
                                    "a:b:",
                                    "aZ5Fb",
                                    "A_b",
                                    ".cxx_destruct",
                                    "_TtC5Model5Store",
                                    "Model.Store",
                                    "two words",
                                    "*/ \"'\\ %s%n ?\?/",
                                    "line\nbreak",
                                    "$(error x) `false` #;",
                                    "größe:",
                                    "名前",
                                    "../up",
                                    "-rf",
                                    "Number",
                                    "resolveInstanceMethod:"};

struct outcome run_make(const char *folder, const char *const *arguments)
{
    const char *argv[16] = {"make", "-s", "-j2", "-C", folder, "CFLAGS=-O1 -Wall -Wextra -Werror"};
    for (size_t count = 6; *arguments; arguments++)
        argv[count++] = *arguments;
    return run_program(argv);
}

void assert_succeeded(struct outcome outcome)
{
    if (outcome.status != 0)
        fail_msg("status %d:\n%.2000s\n%.2000s", outcome.status, outcome.errors, outcome.output);
}

uint32_t seed_count(uint32_t usual)
{
    const char *text = getenv("DISPATCHBENCH_TEST_SEEDS");
    return text ? (uint32_t)strtoul(text, NULL, 10) : usual;
}

static uint32_t pick(GRand *random, uint32_t limit)
{
    return (uint32_t)g_rand_int_range(random, 0, (gint32)limit);
}

static name_number name_at(struct workload *workload, size_t index)
{
    return builder_name(workload, names[index % G_N_ELEMENTS(names)]);
}

static void add_names(struct workload *workload, GRand *random, struct span *list, uint32_t most)
{
    for (uint32_t left = pick(random, most + 1); left > 0; left--)
        builder_member(workload, list, name_at(workload, pick(random, G_N_ELEMENTS(names))));
}

static void add_members(struct workload *workload, GRand *random, struct span *members)
{
    for (int kind = 0; kind < MEMBER_KINDS; kind++)
        add_names(workload, random, &members[kind], kind <= CLASS_METHODS ? 14 : 2);
}

// GCC's runtime keeps the first of a root's instance methods for class messages.
static bool is_in_root_category(const struct resolver *resolver, name_number selector)
{
    for (uint32_t index = 0; index < resolver->workload->class_count; index++) {
        const struct definition *found =
            resolver_find(resolver, (struct trace_message){index, selector, NO_NAME, false}, ALL_IMAGES);
        if (resolver->workload->classes[index].superclass == NO_CLASS && found &&
            found->category != NO_CATEGORY)
            return true;
    }
    return false;
}

// The whole list of messages is sent three times, and the late images arrive in between.
static void add_trace(struct workload *workload)
{
    g_autoptr(Resolver) resolver = resolver_new(workload);
    for (uint64_t pass = 0; pass < 3; pass++) {
        for (uint32_t index = 0; index < 2 * CLASSES * G_N_ELEMENTS(names); index++) {
            struct trace_message message = {index / 2 % CLASSES, name_at(workload, index / 2 / CLASSES),
                                            NO_NAME, index % 2};
            const struct definition *found = resolver_find(resolver, message, workload->send_count);
            if (found &&
                workload->images[workload->classes[message.receiver].image].loaded_before_send <=
                    workload->send_count &&
                (found->class_method == message.to_class || !is_in_root_category(resolver, message.selector)))
                builder_send(workload, builder_message(workload, message));
        }
        if (LAUNCH_IMAGES + pass < IMAGES)
            workload->images[LAUNCH_IMAGES + pass].loaded_before_send = workload->send_count;
    }
}

const char *write_random_workload(uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(Workload) workload = builder_new("a \"name\"\n$(error x) ü");
    uint32_t first = (seed - 1) * CLASSES, image_of[CLASSES];
    for (uint32_t index = 0; index < CLASSES; index++)
        image_of[index] = index < CLASSES - 2 ? pick(random, LAUNCH_IMAGES) : index + IMAGES - CLASSES;
    for (uint32_t number = 0; number < IMAGES; number++) {
        struct workload_image *image = builder_image(workload, name_at(workload, 21 + number));
        image->late = number >= LAUNCH_IMAGES;
        image->loaded_before_send = image->late ? WORKLOAD_SEND_LIMIT : 0;
        add_names(workload, random, &image->selector_references, 5);
        for (uint32_t index = CLASSES; index-- > 0;) {
            name_number superclass = index < ROOTS ? NO_NAME : name_at(workload, first + pick(random, index));
            if (image_of[index] == number)
                add_members(workload, random,
                            builder_class(workload, name_at(workload, first + index), superclass)->members);
        }
        for (uint32_t left = pick(random, 9); left > 0; left--) {
            name_number name = name_at(workload, 13 + pick(random, 12));
            struct workload_category *category =
                builder_category(workload, name, name_at(workload, first + pick(random, CLASSES + 1)));
            category->attach_rank = seed % 2 ? pick(random, 20) : LAUNCH_IMAGES - number % LAUNCH_IMAGES;
            add_members(workload, random, category->members);
        }
    }
    assert_true(builder_finish(workload, "random", NULL));
    add_trace(workload);
    const char *path = scratch_path("random.json");
    assert_true(workload_write(workload, path, NULL));
    return path;
}
