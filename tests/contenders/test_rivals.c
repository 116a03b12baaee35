// What is particular to global-cache, merged and row-displacement. tests/core checks them with the rest.
#include "support/unit.h"

#include <dispatchbench/dispatchbench.h>
#include <dispatchbench/strategy.h>
#include <glib.h>

enum {
    CLASS_COUNT = 700,
    SELECTOR_COUNT = 300,
    PAIR_COUNT = 12000,
    LEAF = CLASS_COUNT - 1
};

static const char *const rivals[] = {"global-cache", "merged", "row-displacement"};

// A binary tree of classes whose root has every selector. Bodies are never called, so they are just numbers.
struct world {
    db_runtime *runtime;
    db_image *image;
    db_class *classes[CLASS_COUNT];
    db_selector selectors[SELECTOR_COUNT];
    char names[CLASS_COUNT][8];
    struct db_event_counts counts;
    _Atomic bool finished;
};

static db_imp body(size_t number)
{
    return (db_imp)(16 * (number + 1));
}

static struct world *world_new(const char *strategy)
{
    struct world *world = g_new0(struct world, 1);
    world->image = db_image_create("App", NULL);
    db_method methods[SELECTOR_COUNT];
    for (size_t index = 0; index < CLASS_COUNT; index++)
        g_snprintf(world->names[index], sizeof world->names[index], "n%zu", index);
    for (size_t index = 0; index < SELECTOR_COUNT; index++)
        methods[index] = (db_method){world->names[index], NULL, body(index)};
    for (size_t index = 0; index < CLASS_COUNT; index++) {
        struct db_description description = {.name = world->names[index],
                                             .instance_methods = {methods, index ? 0 : SELECTOR_COUNT}};
        db_class *superclass = index ? world->classes[(index - 1) / 2] : NULL;
        assert_int_equal(db_image_add_class(world->image, superclass, &description, &world->classes[index]),
                         DB_OK);
    }
    struct db_runtime_options options = {.strategy = db_strategy_named(strategy)};
    assert_int_equal(db_runtime_create(&options, &world->runtime), DB_OK);
    assert_int_equal(db_runtime_load(world->runtime, &world->image, 1), DB_OK);
    for (size_t index = 0; index < SELECTOR_COUNT; index++)
        world->selectors[index] = db_selector_register(world->runtime, world->names[index]);
    return world;
}

static void world_free(struct world *world)
{
    assert_int_equal(db_runtime_destroy(world->runtime), 0);
    db_image_destroy(world->image);
    g_free(world);
}

static db_imp look_up(const struct world *world, size_t cls, size_t selector)
{
    return db_lookup_from(world->classes[cls], world->selectors[selector]);
}

static db_imp cached(const struct world *world, size_t cls, size_t selector, size_t *probes)
{
    return db_cached(world->classes[cls], world->selectors[selector], probes);
}

// A few selectors go to most classes and most to a few, and classes arrive gradually: rows of every density.
static void draw_pair(GRand *random, size_t step, size_t *cls, size_t *selector)
{
    *cls = (size_t)g_rand_int_range(random, 0, (gint32)(1 + step * LEAF / PAIR_COUNT));
    *selector = (size_t)g_rand_int_range(random, 0, SELECTOR_COUNT) >> g_rand_int_range(random, 0, 9);
}

static void send_pairs(const struct world *world)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t step = 0, cls, selector; step < PAIR_COUNT; step++) {
        draw_pair(random, step, &cls, &selector);
        assert_ptr_equal(look_up(world, cls, selector), body(selector));
    }
}

static uint64_t events_from_adding(struct world *world, size_t cls, db_selector selector,
                                   enum db_event_kind kind)
{
    world->counts = (struct db_event_counts){0};
    db_runtime_observe(world->runtime, db_count_events, &world->counts);
    assert_int_equal(db_class_add_method(world->classes[cls], selector, body(SELECTOR_COUNT), NULL), DB_OK);
    return world->counts.events[kind];
}

TEST(growing_and_packing_lose_no_answer)
{
    for (size_t rival = 0; rival < G_N_ELEMENTS(rivals); rival++) {
        struct world *world = world_new(rivals[rival]);
        send_pairs(world);
        g_autoptr(GRand) random = g_rand_new_with_seed(1);
        size_t probes = 0;
        for (size_t step = 0, cls, selector; step < PAIR_COUNT; step++) {
            draw_pair(random, step, &cls, &selector);
            assert_ptr_equal(cached(world, cls, selector, &probes), body(selector));
        }
        if (g_str_equal(rivals[rival], "row-displacement"))
            assert_int_equal(probes, PAIR_COUNT);
        world_free(world);
    }
}

// Returns the number of wrong answers.
static void *read_caches(void *shared)
{
    struct world *world = shared;
    db_thread *thread = db_thread_register(world->runtime);
    size_t wrong = 0;
    while (!world->finished) {
        for (size_t cls = 0; cls < CLASS_COUNT; cls++)
            for (size_t selector = 0; selector < 16; selector++) {
                db_imp imp = cached(world, cls, selector, NULL);
                wrong += imp && imp != body(selector);
            }
        db_thread_checkpoint(thread);
    }
    db_thread_unregister(thread);
    return GSIZE_TO_POINTER(wrong);
}

TEST(a_reader_is_never_misled_while_tables_grow_and_rows_move)
{
    for (size_t round = 0; round < 4 * G_N_ELEMENTS(rivals); round++) {
        struct world *world = world_new(rivals[round % G_N_ELEMENTS(rivals)]);
        db_thread *thread = db_thread_register(world->runtime);
        GThread *reader = g_thread_new("reader", read_caches, world);
        send_pairs(world);
        world->finished = true;
        assert_null(g_thread_join(reader));
        db_thread_unregister(thread);
        world_free(world);
    }
}

TEST(global_cache_is_emptied_by_a_change_to_any_class)
{
    struct world *world = world_new("global-cache");
    look_up(world, LEAF, 0);
    look_up(world, 0, 1);
    assert_int_equal(events_from_adding(world, LEAF, world->selectors[2], DB_EVENT_CACHE_FLUSHED), 1);
    assert_null(cached(world, 0, 1, NULL));
    world_free(world);
}

TEST(merged_has_unsent_methods_and_corrects_entries_in_place)
{
    struct world *world = world_new("merged");
    assert_ptr_equal(db_search(world->classes[0], world->selectors[1]), body(1));
    assert_null(cached(world, 0, 1, NULL)); // built, but not yet initialized
    look_up(world, 0, 0);
    assert_ptr_equal(cached(world, 0, 1, NULL), body(1));

    for (size_t cls = 0; cls < 7; cls++)
        look_up(world, cls, 0);
    assert_int_equal(events_from_adding(world, 1, world->selectors[0], DB_EVENT_ENTRY_CHANGED), 3);
    assert_ptr_equal(cached(world, 4, 0, NULL), body(SELECTOR_COUNT));
    assert_ptr_equal(cached(world, 5, 0, NULL), body(0));
    world_free(world);
}

TEST(row_displacement_drops_only_the_entries_below_a_change)
{
    struct world *world = world_new("row-displacement");
    for (size_t cls = 0; cls < 7; cls++) {
        look_up(world, cls, 0);
        look_up(world, cls, 1);
    }
    assert_int_equal(events_from_adding(world, 1, world->selectors[0], DB_EVENT_ENTRY_CHANGED), 3);
    assert_null(cached(world, 4, 0, NULL));
    assert_ptr_equal(cached(world, 4, 1, NULL), body(1));
    assert_ptr_equal(cached(world, 5, 0, NULL), body(0));
    assert_ptr_equal(look_up(world, 4, 0), body(SELECTOR_COUNT));
    world_free(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(growing_and_packing_lose_no_answer),
        cmocka_unit_test(a_reader_is_never_misled_while_tables_grow_and_rows_move),
        cmocka_unit_test(global_cache_is_emptied_by_a_change_to_any_class),
        cmocka_unit_test(merged_has_unsent_methods_and_corrects_entries_in_place),
        cmocka_unit_test(row_displacement_drops_only_the_entries_below_a_change)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
