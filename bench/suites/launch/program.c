// Loads a tree of classes and some categories, sends each selector once, checks the answers and exits.
// It links only the core library, to keep the cost of starting a process small beside the runtime's work.
#include "suites/launch/program.h"
#include "support/active_allocator.h"

#include <dispatchbench/dispatchbench.h>
#include <dispatchbench/strategy.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CLASSES = 256,
    SUBCLASSES_EACH = 8,
    CLASS_METHODS = 8,
    CATEGORY_METHODS = 4, // one overrides a method of the class, and the rest are new
    ROOT_SHARE = 8,       // one category in this many is on the root class, as in UIKit
    SELECTOR_LIMIT = CLASSES * CLASS_METHODS + LAUNCH_CATEGORY_LIMIT * (CATEGORY_METHODS - 1)
};

#define EACH_BODY(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) DO(8) DO(9) DO(10) DO(11) DO(12)
#define DEFINE_BODY(number)                                                                                  \
    static uintptr_t body_##number(db_object *self, db_selector selector, uintptr_t argument)                \
    {                                                                                                        \
        (void)self, (void)selector;                                                                          \
        return argument + (number);                                                                          \
    }
#define NAME_BODY(number) body_##number,
EACH_BODY(DEFINE_BODY)
static const db_imp bodies[] = {EACH_BODY(NAME_BODY)};
enum {
    BODIES = sizeof bodies / sizeof *bodies
};

// Static, like a binary's own data. Only the pages in use are touched.
static struct selector {
    char name[14];
    uint8_t owner; // a class
    uint8_t body;  // the one that should run
} selectors[SELECTOR_LIMIT];
static const char *selector_names[SELECTOR_LIMIT];
static size_t selector_count;
static char class_names[CLASSES][10];
static db_class *classes[CLASSES];
static db_image *image;
static db_runtime *runtime;

_Noreturn static void fail(const char *what, const char *why)
{
    fprintf(stderr, "%s: %s\n", what, why);
    exit(EXIT_FAILURE);
}

static void require(db_status status)
{
    if (status != DB_OK)
        fail("cannot launch", db_status_text(status));
}

// Ends the name with five hexadecimal digits. snprintf would take longer than some strategies' whole work.
static const char *numbered(char *name, const char *stem, size_t number)
{
    char *digits = stpcpy(name, stem);
    for (int place = 4; place >= 0; place--, number /= 16)
        digits[place] = "0123456789abcdef"[number % 16];
    return name;
}

static db_method new_method(size_t owner)
{
    size_t number = selector_count++;
    struct selector *selector = &selectors[number];
    selector->owner = (uint8_t)owner;
    selector->body = (uint8_t)(number % BODIES);
    selector_names[number] = numbered(selector->name, "perform_", number);
    return (db_method){selector->name, NULL, bodies[selector->body]};
}

static void add_class(size_t number)
{
    db_method methods[CLASS_METHODS];
    for (size_t index = 0; index < CLASS_METHODS; index++)
        methods[index] = new_method(number);
    struct db_description description = {.name = numbered(class_names[number], "View", number),
                                         .instance_methods = {methods, CLASS_METHODS}};
    db_class *superclass = number ? classes[(number - 1) / SUBCLASSES_EACH] : NULL;
    require(db_image_add_class(image, superclass, &description, &classes[number]));
}

static void add_category(size_t number)
{
    size_t owner = number % ROOT_SHARE == 0 ? 0 : 1 + number % (CLASSES - 1);
    struct selector *overridden = &selectors[owner * CLASS_METHODS + number / ROOT_SHARE % CLASS_METHODS];
    overridden->body = (uint8_t)((overridden->body + 1) % BODIES);
    db_method methods[CATEGORY_METHODS] = {{overridden->name, NULL, bodies[overridden->body]}};
    for (size_t index = 1; index < CATEGORY_METHODS; index++)
        methods[index] = new_method(owner);
    struct db_description description = {.name = "Extras", .instance_methods = {methods, CATEGORY_METHODS}};
    require(db_image_add_category(image, classes[owner], &description, NULL));
}

static const db_selector *build_image(size_t categories)
{
    image = db_image_create("App", NULL);
    require(image ? DB_OK : DB_NO_MEMORY);
    for (size_t number = 0; number < CLASSES; number++)
        add_class(number);
    for (size_t number = 0; number < categories; number++)
        add_category(number);
    const db_selector *references = NULL;
    require(db_image_set_selector_references(image, (struct db_names){selector_names, selector_count},
                                             &references));
    require(db_image_make_small_lists(image));
    return references;
}

// A method of the root class is sent to each class in turn, and any other to its own class.
static void send_each_selector(const db_strategy *strategy, const db_selector *references)
{
    for (size_t number = 0; number < selector_count; number++) {
        const struct selector *selector = &selectors[number];
        db_object receiver = {classes[selector->owner ? selector->owner : number % CLASSES]};
        if (strategy->send(&receiver, references[number], 1) != 1U + selector->body) {
            fprintf(stderr, "-[%s %s] ran the wrong method\n", receiver.isa->name, selector->name);
            exit(LAUNCH_WRONG_ANSWER);
        }
    }
}

int main(int argc, char **argv)
{
    size_t categories = argc > 3 ? strtoul(argv[3], NULL, 10) : SIZE_MAX;
    if (categories > LAUNCH_CATEGORY_LIMIT)
        fail("usage", "dispatchbench-launch STRATEGY LIBRARY CATEGORIES [PRELOAD]");
    if (!allocator_is_active(argv[4]))
        fail("the allocator did not load, and malloc is served by", active_allocator());
    void *library = dlopen(argv[2], RTLD_NOW);
    if (!library)
        fail("cannot launch", dlerror());
    const db_strategy *strategy = dlsym(library, "db_plugin_strategy");
    if (!strategy)
        strategy = db_strategy_named(argv[1]);

    const db_selector *references = build_image(categories);
    struct db_heap_counts counts = {0};
    if (strategy) {
        require(db_runtime_create(&(struct db_runtime_options){.strategy = strategy}, &runtime));
        require(db_runtime_load(runtime, &image, 1));
        send_each_selector(strategy, references);
        counts = db_runtime_usage(runtime).heap;
    } else if (strcmp(argv[1], EMPTY_LAUNCH) != 0) {
        fail("unknown strategy", argv[1]);
    }
    printf("\n%" PRIu64 "\n", counts.mallocs + counts.callocs + counts.reallocs + counts.frees);
    return EXIT_SUCCESS;
}
