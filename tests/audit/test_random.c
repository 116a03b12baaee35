// Seeded random apps: the audit against the runtime, and the merged app against the original.
#include "audit/audit.h"
#include "support/program.h"
#include "workload/builder.h"
#include "workload/fold_categories.h"
#include "workload/resolver.h"

enum {
    APPS = 60,
    IMAGES = 4,
    START_IMAGES = 2,
    CLASSES = 12
};

static const char *const selectors[] = {"load", "a", "b", "c"};

static name_number numbered(struct workload *app, const char *stem, int number)
{
    g_autofree char *name = g_strdup_printf("%s%d", stem, number);
    return builder_name(app, name);
}

static void add_methods(struct workload *app, struct span *lists, GRand *random)
{
    for (int kind = INSTANCE_METHODS; kind <= CLASS_METHODS; kind++) {
        for (size_t index = 0; index < G_N_ELEMENTS(selectors); index++) {
            if (g_rand_boolean(random))
                builder_member(app, &lists[kind], builder_name(app, selectors[index]));
        }
    }
}

// Classes come before their superclasses, and at start a superclass or a category's class may be in the
// next image. Categories attach in a shuffled order.
static struct workload *random_app(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct workload *app = builder_new("random");
    const int per_image = CLASSES / IMAGES;
    for (int image = 0; image < IMAGES; image++) {
        bool late = image >= START_IMAGES;
        struct workload_image *added = builder_image(app, numbered(app, "Image", image));
        added->late = late;
        added->prelinked = image == 0;
        int block = late ? image : (image + (int)seed) % START_IMAGES;
        for (int class = per_image * (block + 1); class -- > per_image * block;) {
            name_number superclass =
                class ? numbered(app, "Class", g_rand_int_range(random, 0, class)) : NO_NAME;
            add_methods(app, builder_class(app, numbered(app, "Class", class), superclass)->members, random);
        }
        for (int category = 0; category < 5; category++) {
            int class = g_rand_int_range(random, 0, per_image * (late ? image + 1 : START_IMAGES));
            name_number name = numbered(app, "Category", 5 * image + category);
            add_methods(app, builder_category(app, name, numbered(app, "Class", class))->members, random);
        }
    }
    uint32_t order[5 * IMAGES] = {0};
    for (uint32_t index = 0; index < G_N_ELEMENTS(order); index++) {
        uint32_t other = (uint32_t)g_rand_int_range(random, 0, (gint32)index + 1);
        order[index] = order[other];
        order[other] = index;
    }
    builder_set_attach_order(app, order);
    assert_true(builder_finish(app, "random", NULL));
    return app;
}

static const char *text_at(json_t *list, size_t index, const char *key)
{
    return json_string_value(json_object_get(json_array_get(list, index), key));
}

TEST(loads_and_winners_are_what_the_runtime_runs)
{
    const char *path = scratch_path("random.json");
    for (guint32 seed = 0; seed < APPS; seed++) {
        g_autoptr(Workload) app = random_app(seed);
        assert_true(workload_write(app, path, NULL));
        g_autoptr(json_t) audit = audit_workload(app, NULL);
        json_t *loads = json_object_get(audit, "loads");
        g_autoptr(json_t) findings = json_copy(json_object_get(audit, "hidden"));
        json_array_extend(findings, json_object_get(audit, "collisions"));
        json_array_extend(findings, json_object_get(audit, "overrides"));
        json_array_extend(findings, json_object_get(audit, "unprefixed"));
        assert_true(json_array_size(loads) > 0 && json_array_size(findings) > 0);

        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
        g_strv_builder_add_many(builder, "explain", path, "--json", "--load-all", NULL);
        for (size_t index = 0; index < json_array_size(findings); index++) {
            g_autofree char *step = g_strconcat("send ", text_at(findings, index, "method"), NULL);
            g_strv_builder_add(builder, step);
        }
        g_auto(GStrv) arguments = g_strv_builder_end(builder);
        struct outcome outcome = run_dispatchbench((const char *const *)arguments);
        assert_string_equal(outcome.errors, "");
        g_autoptr(json_t) explained = json_loads(outcome.output, 0, NULL);
        json_t *calls = json_object_get(explained, "calls");

        size_t call = 0;
        for (; call < json_array_size(loads); call++)
            assert_string_equal(text_at(calls, call, "method"), text_at(loads, call, "method"));
        assert_int_equal(json_array_size(calls), call + json_array_size(findings));
        for (size_t index = 0; index < json_array_size(findings); index++, call++) {
            json_t *winner = json_object_get(json_array_get(findings, index), "winner");
            g_autofree char *expected = g_strdup_printf("%c[%s %s]", *text_at(findings, index, "method"),
                                                        json_string_value(json_object_get(winner, "name")),
                                                        text_at(findings, index, "selector"));
            assert_string_equal(text_at(calls, call, "method"), expected);
        }
    }
}

static void assert_answered_alike(const struct resolver *before, const struct resolver *after,
                                  struct trace_message message)
{
    const struct definition *old = resolver_find(before, message, ALL_IMAGES),
                            *new = resolver_find(after, message, ALL_IMAGES);
    assert_true(!old == !new);
    if (!old)
        return;
    assert_int_equal(old->class_index, new->class_index);
    assert_int_equal(old->class_method, new->class_method);
    bool stays = old->category != NO_CATEGORY && before->workload->categories[old->category].image == 0;
    assert_int_equal(new->category, stays ? old->category : NO_CATEGORY);
}

TEST(merging_keeps_every_answer_and_only_the_systems_categories)
{
    for (guint32 seed = 0; seed < APPS; seed++) {
        g_autoptr(Workload) app = random_app(seed);
        g_autoptr(Workload) merged = workload_with_categories_folded(app);
        assert_int_equal(merged->category_count, app->images[0].categories.count);
        g_autoptr(Resolver) before = resolver_new(app);
        g_autoptr(Resolver) after = resolver_new(merged);
        for (uint32_t class = 0; class < CLASSES; class ++) {
            for (size_t index = 0; index < 2 * G_N_ELEMENTS(selectors); index++) {
                name_number selector = workload_find_name(app, selectors[index / 2]);
                assert_answered_alike(before, after,
                                      (struct trace_message){class, selector, NO_NAME, index % 2});
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loads_and_winners_are_what_the_runtime_runs),
        cmocka_unit_test(merging_keeps_every_answer_and_only_the_systems_categories),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
