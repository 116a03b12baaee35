// objc4-951-small never writes to an image's method lists.
#include "core/world.h"

#include <string.h>

static db_class *root, *son;
static bool out_of_memory;

static bool allow(void *context __attribute__((unused)), size_t bytes __attribute__((unused)))
{
    return !out_of_memory;
}

static db_image *build_app(void)
{
    db_image *app = new_image();
    root = new_class(app, "Root", NULL, "-walk -run -jump");
    son = new_class(app, "Son", root, "");
    assert_ok(db_image_set_selector_references(app, DB_NAME_ARRAY("jump", "run"), NULL));
    return app;
}

static void assert_swizzles_reach_sends(void)
{
    assert_send_calls(son, "-run", "-[Root run]");
    assert_send_calls(son, "-run", "-[Root run]");
    db_method_exchange(method(root, "run"), method(root, "walk"));
    assert_send_calls(son, "-run", "-[Root walk]");
    assert_send_calls(son, "-walk", "-[Root run]");
    assert_ptr_equal(db_method_set_imp(method(root, "run"), new_body("new")), body("-[Root walk]"));
    assert_ptr_equal(db_method_imp(method(root, "run")), body("new"));
    assert_send_calls(son, "-run", "new");
}

TEST(sends_and_swizzles_leave_a_list_as_it_was)
{
    db_image *app = build_app();
    unsigned char before[sizeof(db_method_list) + 3 * sizeof(db_method)];
    memcpy(before, root->base[DB_METHODS].word, sizeof before);
    load(app);
    assert_swizzles_reach_sends();
    assert_memory_equal(root->base[DB_METHODS].word, before, sizeof before);
    assert_int_equal(db_runtime_usage(runtime).rewritten_bytes, 0);
}

TEST(a_prelinked_list_is_sorted_and_a_swizzle_still_leaves_it_alone)
{
    db_image *app = build_app();
    assert_ok(db_runtime_prelink(runtime, &app, 1));
    load(app);
    const db_method_list *list = root->base[DB_METHODS].word;
    for (size_t index = 1; index < list->count; index++)
        assert_true((uintptr_t)list->methods[index - 1].name < (uintptr_t)list->methods[index].name);
    assert_swizzles_reach_sends();
    assert_ptr_equal(method(root, "run").method->imp, body("-[Root run]"));
}

TEST(with_no_memory_for_the_remap_table_a_swizzle_still_takes_effect)
{
    world_restart((struct db_runtime_options){.gate = {allow, NULL}});
    load(build_app());
    db_method_handle run = method(root, "run");
    out_of_memory = true;
    db_method_set_imp(run, body("-[Root jump]"));
    out_of_memory = false;
    assert_send_calls(son, "-run", "-[Root jump]");
    assert_ptr_equal(db_method_set_imp(run, body("-[Root run]")), body("-[Root jump]"));
    assert_swizzles_reach_sends();
}

TEST(loading_registers_the_names_of_classes_that_are_never_realized)
{
    db_image *app = build_app();
    assert_ok(db_image_make_small_lists(app));
    assert_int_equal(db_image_add_category(app, root, &(struct db_description){.name = "Late"}, NULL),
                     DB_INVALID_ARGUMENT);
    load(app);
    assert_null(root->state);
    assert_int_equal(selector("walk"), ((db_method_list *)root->base[DB_METHODS].word)->methods[0].name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(sends_and_swizzles_leave_a_list_as_it_was),
        WORLD_TEST(a_prelinked_list_is_sorted_and_a_swizzle_still_leaves_it_alone),
        WORLD_TEST(with_no_memory_for_the_remap_table_a_swizzle_still_takes_effect),
        WORLD_TEST(loading_registers_the_names_of_classes_that_are_never_realized),
    };
    return run_for_strategies("objc4-951-small", tests, COUNT_OF(tests));
}
