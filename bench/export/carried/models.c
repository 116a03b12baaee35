// One of the library's strategies as a contender, with the names and lists that the runtime's libraries have.
#include "models.h"
#include "common.h"

#include <dispatchbench/dispatchbench.h>
#include <dispatchbench/strategy.h>
#include <unistd.h>

static const struct plan *plan;
static struct db_runtime_options options;
static db_runtime *runtime;
static db_image **images;
static db_class **classes;
static const db_selector *references; // of the main library

static void require(db_status status)
{
    if (status != DB_OK)
        fail("%s", db_status_text(status));
}

static struct db_names names_of(struct plan_run list)
{
    const struct plan_member *members = plan_array(plan, PLAN_MEMBERS);
    const char **names = allocate(list.count, sizeof *names);
    for (uint32_t index = 0; index < list.count; index++)
        names[index] = plan_text(plan, members[list.first + index].name);
    return (struct db_names){names, list.count};
}

static struct db_methods methods_of(struct plan_run list)
{
    const struct plan_member *members = plan_array(plan, PLAN_MEMBERS);
    db_method *methods = allocate(list.count, sizeof *methods);
    for (uint32_t index = 0; index < list.count; index++) {
        struct plan_member member = members[list.first + index];
        size_t body = member.body == PLAN_NONE ? 0 : member.body;
        methods[index] = (db_method){plan_text(plan, member.name), "Q16@0:8", model_body(body)};
    }
    return (struct db_methods){methods, list.count};
}

static struct db_description describe(const struct plan_holder *holder)
{
    return (struct db_description){.name = plan_text(plan, holder->name),
                                   .instance_methods = methods_of(holder->lists[PLAN_INSTANCE_METHODS]),
                                   .class_methods = methods_of(holder->lists[PLAN_CLASS_METHODS]),
                                   .protocols = names_of(holder->lists[PLAN_PROTOCOLS]),
                                   .properties = names_of(holder->lists[PLAN_PROPERTIES]),
                                   .class_properties = names_of(holder->lists[PLAN_CLASS_PROPERTIES])};
}

static db_image *build_image(const struct plan_library *library, bool is_main)
{
    db_image *image = db_image_create(plan_text(plan, library->file), NULL);
    require(image ? DB_OK : DB_NO_MEMORY);
    const db_selector *slots = NULL;
    if (library->references.count > 0)
        require(db_image_set_selector_references(image, names_of(library->references), &slots));
    references = is_main ? slots : references;

    const struct plan_holder *holders = plan_array(plan, PLAN_CLASSES);
    struct plan_run run = library->classes;
    for (uint32_t index = run.first; index < run.first + run.count; index++) {
        struct db_description description = describe(&holders[index]);
        db_class *superclass = holders[index].parent == PLAN_NONE ? NULL : classes[holders[index].parent];
        require(db_image_add_class(image, superclass, &description, &classes[index]));
    }
    holders = plan_array(plan, PLAN_CATEGORIES);
    run = library->categories;
    for (uint32_t index = run.first; index < run.first + run.count; index++) {
        struct db_description description = describe(&holders[index]);
        require(db_image_add_category(image, classes[holders[index].parent], &description, NULL));
    }
    require(db_image_make_small_lists(image));
    return image;
}

void contender_open(const struct plan *opened, const char *name)
{
    plan = opened;
    options.strategy = db_strategy_named(name);
    options.hash_seed = (uint64_t)getpid() * UINT64_C(0xD1342543DE82EF95);
    if (!options.strategy || !options.strategy->send)
        fail("there is no strategy %s", name);
    sites_send_through(options.strategy->send);
    const struct plan_library *libraries = plan_array(plan, PLAN_LIBRARIES);
    images = allocate(plan_count(plan, PLAN_LIBRARIES), sizeof *images);
    classes = allocate(plan_count(plan, PLAN_CLASSES), sizeof *classes);
    for (uint32_t index = 0; index < plan_count(plan, PLAN_LIBRARIES); index++)
        images[index] = build_image(&libraries[index], index == plan->main_library);
    touch_new_images();
}

double contender_load(struct contender *contender, uint32_t library)
{
    bool is_main = library == plan->main_library;
    double started = now();
    if (is_main)
        require(db_runtime_create(&options, &runtime));
    require(is_main ? db_runtime_load(runtime, images, library + 1)
                    : db_runtime_load(runtime, images + library, 1));
    double time = now() - started;
    if (is_main) {
        *contender = (struct contender){(lookup_function)(uintptr_t)options.strategy->lookup,
                                        sent_selectors(), send_from_sites};
        const struct plan_library *libraries = plan_array(plan, PLAN_LIBRARIES);
        for (uint32_t index = 0; index < libraries[library].references.count; index++)
            contender->selectors[index] = (const void *)references[index];
    }
    return time;
}

void *contender_class(uint32_t index)
{
    return classes[index];
}
