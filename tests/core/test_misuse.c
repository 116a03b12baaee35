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
    db_object *value = NULL;
    for (db_class *side = cls; side < cls + 2; side++) {
        db_object *receiver = db_class_object(side);
        assert_int_equal(db_send(receiver, selector("run"), 0, NULL), DB_INVALID_ARGUMENT);
        assert_ptr_equal(db_lookup(receiver, selector("run")), db_invalid_method);
        assert_ptr_equal(db_lookup_from(side, selector("run")), db_invalid_method);
        assert_ptr_equal(db_search(side, selector("run")), db_invalid_method);
        assert_null(db_cached(side, selector("run"), NULL));
        assert_int_equal(db_association_set(receiver, cls, receiver, DB_ASSOCIATE_ASSIGN),
                         DB_INVALID_ARGUMENT);
        assert_int_equal(db_association_get(receiver, cls, NULL, &value), DB_INVALID_ARGUMENT);
        db_associations_remove(receiver);
        db_release(db_retain(receiver));
        db_flush_caches(runtime, side);
    }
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

#define assert_invalid(call) assert_int_equal(call, DB_INVALID_ARGUMENT)

static db_class *load_son(void)
{
    db_image *app = new_image();
    db_class *son = new_class(app, "Son", new_class(app, "Root", NULL, "-run +make"), "");
    load(app);
    return son;
}

TEST(selector_0_is_refused_by_cold_and_warm_classes)
{
    db_class *son = load_son();
    for (int pass = 0; pass < 3; pass++) {
        uintptr_t result = 1;
        db_method_handle handle;
        assert_invalid(db_send(&(db_object){son}, 0, 0, &result));
        assert_int_equal(result, 0);
        assert_invalid(db_send_super(&(db_object){son}, son, 0, 0, NULL));
        assert_invalid(db_class_get_method(son, 0, &handle));
        assert_ptr_equal(db_lookup_from(son, 0), db_invalid_method);
        assert_ptr_equal(db_search(son, 0), db_invalid_method);
        assert_null(db_cached(son, 0, NULL));
        assert_null(db_selector_name(runtime, 0));
        assert_send_calls(son, "-run", "-[Root run]");
    }
}

TEST(a_mistyped_strategy_is_not_taken_for_the_default)
{
    db_runtime *made = runtime;
    struct db_runtime_options options = {.strategy = db_strategy_named("objc4_951")};
    assert_null(options.strategy);
    assert_ptr_equal(db_strategy_named(strategy->name), strategy);
    assert_int_equal(db_runtime_create(&options, &made), DB_UNKNOWN_STRATEGY);
    assert_null(made);
    assert_ok(db_runtime_create(&(struct db_runtime_options){0}, &made));
    db_runtime_destroy(made);
    assert_invalid(db_runtime_create(
        &(struct db_runtime_options){.policy = (db_policy)(DB_POLICY_HEADROOM + 1)}, &made));
}

TEST(a_metaclass_is_refused_as_a_superclass)
{
    db_class *son = load_son();
    db_image *late = new_image();
    assert_invalid(db_image_add_class(late, son->isa, &(struct db_description){.name = "Wrong"}, NULL));
    assert_invalid(db_class_set_superclass(son, son->superclass->isa, NULL));
    db_class *wrong = new_class(late, "Wrong", NULL, ""), *beside = new_class(late, "Beside", son, "");
    db_class *metaclasses[] = {son->isa, son->isa->isa, beside->isa, wrong->isa};
    for (size_t index = 0; index < COUNT_OF(metaclasses); index++) {
        wrong->superclass = metaclasses[index];
        assert_invalid(db_runtime_load(runtime, &late, 1));
        assert_sends_refused(beside);
    }
}

TEST(a_super_send_from_the_wrong_side_is_refused)
{
    db_class *son = load_son();
    assert_invalid(db_send_super(db_class_object(son), son, selector("run"), 0, NULL));
    assert_invalid(db_send_super(&(db_object){son}, son->isa, selector("make"), 0, NULL));
    assert_invalid(db_send_super(&(db_object){son}, NULL, selector("run"), 0, NULL));
    assert_ok(db_send_super(db_class_object(son), son->isa, selector("make"), 0, NULL));
    assert_calls("+[Root make]");
}

// What a program passes on when it has not checked an earlier result.
TEST(null_is_refused_or_ignored)
{
    db_class *son = load_son();
    db_image *image = new_image(), *none = NULL;
    size_t count = 0;
    assert_invalid(db_runtime_create(NULL, NULL));
    assert_invalid(db_runtime_load(NULL, &image, 1));
    assert_invalid(db_runtime_load(runtime, &none, 1));
    assert_invalid(db_runtime_load(runtime, NULL, 1));
    assert_invalid(db_runtime_prelink(NULL, &image, 1));
    assert_invalid(db_image_add_class(NULL, NULL, &(struct db_description){.name = "A"}, NULL));
    assert_invalid(db_image_add_class(image, NULL, NULL, NULL));
    assert_invalid(db_image_add_category(image, son, NULL, NULL));
    assert_invalid(db_image_add_category(
        image, son, &(struct db_description){.name = "A", .class_methods = {NULL, 1}}, NULL));
    assert_invalid(db_image_add_category(
        image, son, &(struct db_description){.name = "A", .protocols = DB_NAME_ARRAY(NULL)}, NULL));
    assert_invalid(db_image_set_selector_references(image, DB_NAME_ARRAY("run", NULL), NULL));
    assert_invalid(db_class_get_method(son, selector("run"), NULL));
    assert_invalid(db_class_list_methods(son, NULL, 1, &count));
    assert_invalid(db_class_list_protocols(son, NULL, 0, NULL));
    assert_invalid(db_association_get(db_class_object(son), son, NULL, NULL));
    assert_ptr_equal(db_lookup_from(NULL, selector("run")), db_invalid_method);
    assert_ptr_equal(db_search(NULL, selector("run")), db_invalid_method);
    assert_null(db_cached(NULL, selector("run"), NULL));
    assert_null(db_class_named(NULL, "Son"));
    assert_null(db_class_named(runtime, NULL));
    assert_null(db_object_variables(NULL, son));
    assert_null(db_object_variables(db_class_object(son), son));
    assert_null(db_thread_register(NULL));
    assert_int_equal(db_selector_register(NULL, "run"), 0);
    assert_int_equal(db_selector_register(runtime, NULL), 0);
    assert_int_equal(db_forward(NULL, selector("run"), 0), 0);
    db_thread_checkpoint(NULL);
    db_thread_unregister(NULL);
    db_flush_caches(NULL, son);
    db_pool_drain(NULL);
}

TEST(an_image_destroyed_too_soon_lasts_as_long_as_its_runtime)
{
    db_image *app = db_image_create("App", NULL);
    db_class *root = new_class(app, "Root", NULL, "-run");
    load(app);
    db_image_destroy(app);
    assert_send_calls(root, "-run", "-[Root run]");
}

TEST(nothing_crosses_from_one_runtime_to_another)
{
    db_class *son = load_son();
    db_runtime *other = NULL;
    db_image *app = new_image();
    db_class *stranger = new_class(app, "Stranger", NULL, "-run");
    assert_ok(db_runtime_create(&(struct db_runtime_options){.strategy = strategy}, &other));
    assert_ok(db_runtime_load(other, &app, 1));
    assert_invalid(db_runtime_load(runtime, &app, 1));
    assert_invalid(db_send_super(&(db_object){stranger}, son, selector("run"), 0, NULL));
    assert_invalid(
        db_association_set(db_class_object(son), son, db_class_object(stranger), DB_ASSOCIATE_RETAIN));
    assert_int_equal(db_runtime_destroy(other), 0);

    // The next runtime is likely to have the same address.
    assert_ok(db_runtime_create(&(struct db_runtime_options){.strategy = strategy}, &other));
    assert_invalid(db_runtime_load(other, &app, 1));
    assert_sends_refused(stranger);
    assert_int_equal(db_runtime_destroy(other), 0);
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
        WORLD_TEST(selector_0_is_refused_by_cold_and_warm_classes),
        WORLD_TEST(a_mistyped_strategy_is_not_taken_for_the_default),
        WORLD_TEST(a_metaclass_is_refused_as_a_superclass),
        WORLD_TEST(a_super_send_from_the_wrong_side_is_refused),
        WORLD_TEST(null_is_refused_or_ignored),
        WORLD_TEST(an_image_destroyed_too_soon_lasts_as_long_as_its_runtime),
        WORLD_TEST(nothing_crosses_from_one_runtime_to_another),
    };
    return run_for_strategies("", tests, COUNT_OF(tests));
}
