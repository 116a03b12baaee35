// The order in which categories attach: in the file, the resolver, the library and a real runtime.
#include "contenders/images.h"
#include "contenders/real_modules.h"
#include "support.h"
#include "workload/builder.h"
#include "workload/made_up.h"

#include <dispatchbench/dispatchbench.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier): LeakSanitizer looks for this name.
const char *__lsan_default_suppressions(void)
{
    return "leak:libobjc.so";
}

static struct workload *with_ranks(const char *first, const char *second, const char *late)
{
    g_autofree char *images = g_strdup_printf(
        "{'name':'Late','late':true,'categories':[{'name':'L','class':'A'},{'name':'M','class':'A'%s}]},"
        "{'name':'First'%s,'classes':[{'name':'A'}],'categories':[{'name':'F','class':'A'}]},"
        "{'name':'Second'%s,'categories':[{'name':'S','class':'A'},{'name':'T','class':'A'}]}",
        late, first, second);
    return opened(workload_file(images));
}

static void assert_order(const struct workload *workload, const char *expected)
{
    assert_int_equal(workload->category_count, strlen(expected));
    for (uint32_t place = 0; place < workload->category_count; place++)
        assert_int_equal(*workload_name(workload, workload->categories[workload->attach_order[place]].name),
                         expected[place]);
}

TEST(ranks_order_the_categories_that_arrive_together)
{
    g_autoptr(Workload) plain = with_ranks("", "", "");
    assert_order(plain, "FSTLM");
    g_autoptr(Workload) alike = with_ranks(",'attach_rank':7", "", "");
    assert_int_equal(workload_digest(alike), workload_digest(plain));
    g_autoptr(Workload) ranked = with_ranks(",'attach_rank':2", ",'attach_rank':1", ",'attach_rank':0");
    assert_order(ranked, "STFML");
    assert_int_not_equal(workload_digest(ranked), workload_digest(plain));
}

TEST(the_order_survives_copying_saving_and_mapping)
{
    g_autoptr(Workload) original = with_ranks("", "", "");
    builder_set_attach_order(original, (uint32_t[]){1, 4, 0, 2, 3});
    g_autoptr(Workload) copy = builder_new("copy");
    for (uint32_t index = 0; index < original->image_count; index++)
        builder_copy_image(copy, original, index);
    builder_category(copy, builder_name(copy, "X"), builder_name(copy, "A"));
    assert_true(builder_finish(copy, "copy", NULL));
    assert_true(workload_write(copy, scratch_path("copy.json"), NULL));
    g_autoptr(Workload) saved = opened(scratch_path("copy.json"));
    int descriptor = memfd_create("workload", 0);
    assert_true(workload_pack(saved, descriptor, NULL));
    g_autoptr(Workload) mapped = workload_map(descriptor, NULL);
    close(descriptor);
    assert_order(mapped, "TFSXML");
}

enum {
    CLASSES = 3,
    IMAGES = 6,
    START_IMAGES = 4,
    SELECTORS = 5
};

// The first image refers to every selector.
static struct workload *random_workload(GRand *random)
{
    struct workload *workload = builder_new("random");
    name_number classes[CLASSES];
    for (int index = 0; index < CLASSES; index++)
        classes[index] = make_up_name(workload, random, "Class", "");
    struct span references = {0};
    for (int index = 0; index < SELECTORS; index++)
        builder_member(workload, &references, make_up_random_selector(workload, random));
    for (int image = 0; image < IMAGES; image++) {
        builder_image(workload, workload->name)->late = image >= START_IMAGES;
        if (image < CLASSES)
            builder_class(workload, classes[image], NO_NAME);
        for (uint32_t left = random_below(random, 5); left > 0; left--) {
            struct workload_category *category =
                builder_category(workload, workload->name, classes[random_below(random, CLASSES)]);
            category->attach_rank = g_rand_boolean(random) ? random_below(random, 9) : NO_RANK;
            builder_member(workload, &category->members[CLASS_METHODS],
                           workload->members[random_below(random, SELECTORS)]);
        }
    }
    workload->images[0].selector_references = references;
    assert_true(builder_finish(workload, "random", NULL));
    return workload;
}

TEST(the_resolver_the_library_and_a_real_runtime_choose_the_same_winners)
{
    void *gcc = dlopen("libobjc.so.4", RTLD_NOW);
    assert_non_null(gcc);
    void (*load_module)(struct real_module *) = dlsym(gcc, "__objc_exec_class");
    db_imp (*look_up)(void *, void *) = dlsym(gcc, "objc_msg_lookup");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 200; round++) {
        g_autoptr(Workload) workload = random_workload(random);
        g_autoptr(Resolver) resolver = resolver_new(workload);
        struct bodies *bodies = bodies_new(workload->member_count, NULL);
        struct built_images *built = built_images_new(workload, bodies);
        db_runtime *runtime;
        assert_int_equal(db_runtime_create(
                             &(struct db_runtime_options){.strategy = db_strategy_named("linear")}, &runtime),
                         DB_OK);
        uint32_t together = START_IMAGES + random_below(random, IMAGES - START_IMAGES + 1);
        assert_int_equal(built_images_load(built, runtime, 0, together), DB_OK);
        for (uint32_t image = together; image < IMAGES; image++)
            assert_int_equal(built_images_load(built, runtime, image, 1), DB_OK);
        struct real_modules real = real_modules_new(workload, bodies, dlsym(gcc, "objc_getClass"));
        for (size_t module = 0; module < real.first_module[IMAGES]; module++)
            load_module(real.modules[module]);

        for (uint32_t pair = 0; pair < CLASSES * SELECTORS; pair++) {
            uint32_t cls = pair / SELECTORS, reference = pair % SELECTORS;
            struct trace_message message = {cls, workload->members[reference], NO_NAME, true};
            const struct definition *winner = resolver_find(resolver, message, ALL_IMAGES);
            if (!winner)
                continue;
            db_imp body = body_at(bodies, winner->member);
            assert_ptr_equal(db_lookup(db_class_object(built->classes[cls]), *built->references[reference]),
                             body);
            assert_ptr_equal(look_up(&real.classes[cls], real.references[reference]), body);
        }
        real_modules_clear(&real);
        db_runtime_destroy(runtime);
        built_images_free(built);
        bodies_free(bodies);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_order_the_categories_that_arrive_together),
        cmocka_unit_test(the_order_survives_copying_saving_and_mapping),
        cmocka_unit_test(the_resolver_the_library_and_a_real_runtime_choose_the_same_winners),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
