// Mistakes that a user of the library would plausibly make. Each is refused or harmless.
#include "core/world.h"

TEST(loading_an_image_again_changes_nothing)
{
    db_image *app = new_image();
    db_class *root = new_class(app, "Root", NULL, "+load -run");
    new_category(app, "Extras", root, "+load -run");
    const db_selector *references = NULL;
    assert_ok(db_image_set_selector_references(app, DB_NAME_ARRAY("run"), &references));
    load(app);
    load(app);
    assert_ok(db_runtime_prelink(runtime, &app, 1));
    assert_send_calls(root, "-run", "+[Root load], +[Root(Extras) load], -[Root(Extras) run]");
    assert_int_equal(db_class_lists(root, DB_METHODS).count, 2);
    assert_int_equal(references[0], selector("run"));
}

static void assert_sends_refused(db_class *cls)
{
    uintptr_t result = 1;
    assert_int_equal(try_send(cls, "-run"), DB_INVALID_ARGUMENT);
    assert_int_equal(try_send(cls, "+make"), DB_INVALID_ARGUMENT);
    assert_int_equal(db_send_super(&(db_object){cls}, cls, selector("run"), 0, &result), DB_INVALID_ARGUMENT);
    assert_int_equal(result, 0);
    assert_null(db_object_create(cls));
    assert_calls("");
}

TEST(a_send_is_refused_until_the_image_is_loaded)
{
    db_image *app = new_image();
    db_class *son = new_class(app, "Son", new_class(app, "Root", NULL, "-run +make"), "");
    assert_sends_refused(son);
    assert_ok(db_runtime_prelink(runtime, &app, 1));
    assert_sends_refused(son);
    load(app);
    assert_send_calls(son, "-run", "-[Root run]");
}

TEST(an_image_may_be_prelinked_and_never_loaded)
{
    db_image *app = new_image();
    new_category(app, "Extras", new_class(app, "Root", NULL, "+load -run"), "-run");
    assert_ok(db_runtime_prelink(runtime, &app, 1));
    assert_null(db_class_named(runtime, "Root"));
    assert_calls("");
}

TEST(a_refused_image_loads_once_its_superclass_has)
{
    db_image *library = new_image(), *app = new_image();
    db_class *son = new_class(app, "Son", new_class(library, "Root", NULL, "-run +make"), "+load");
    assert_int_equal(db_runtime_load(runtime, &app, 1), DB_MISSING_SUPERCLASS);
    assert_sends_refused(son);
    load(library);
    load(app);
    assert_send_calls(son, "+make", "+[Son load], +[Root make]");
}

TEST(a_refused_image_may_be_destroyed_and_built_again)
{
    db_image *app = new_image(), *wrong = db_image_create("wrong", NULL), *right = new_image();
    db_class *root = new_class(app, "Root", NULL, "-run");
    load(app);
    new_class(wrong, "Son", root, "");
    new_class(wrong, "Root", NULL, "");
    assert_int_equal(db_runtime_load(runtime, &wrong, 1), DB_DUPLICATE_CLASS);
    db_image_destroy(wrong);
    db_class *son = new_class(right, "Son", root, "");
    load(right);
    assert_send_calls(son, "-run", "-[Root run]");
}

// The sizes vary so that some names overflow their place in the table of classes.
TEST(naming_an_image_twice_in_one_load_leaves_no_class_behind)
{
    for (size_t count = 1; count < 200; count += 3) {
        world_restart((struct db_runtime_options){0});
        db_image *first = new_image(), *second = new_image();
        struct db_names names = numbered_names(0, count + 8);
        for (size_t index = 0; index < names.count; index++)
            new_class(index < 8 ? first : second, names.items[index], NULL, "");
        db_image *images[] = {first, second, first};
        assert_int_equal(db_runtime_load(runtime, images, 3), DB_DUPLICATE_CLASS);
        assert_ok(db_runtime_load(runtime, images, 2));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(loading_an_image_again_changes_nothing),
        WORLD_TEST(a_send_is_refused_until_the_image_is_loaded),
        WORLD_TEST(an_image_may_be_prelinked_and_never_loaded),
        WORLD_TEST(a_refused_image_loads_once_its_superclass_has),
        WORLD_TEST(a_refused_image_may_be_destroyed_and_built_again),
        WORLD_TEST(naming_an_image_twice_in_one_load_leaves_no_class_behind),
    };
    return run_for_strategies("", tests, COUNT_OF(tests));
}
