// +load and +initialize. A number in a test's name is that of the behaviour in docs/dispatch.md.
#include "core/world.h"

static db_image *bundle;

static db_class *named(const char *name)
{
    return db_class_named(runtime, name);
}

TEST(behaviour_7_load_runs_superclass_first_then_categories_in_link_order)
{
    db_image *app = new_image();
    db_class *son = new_class(app, "Son", NULL, "+load -load");
    db_class *father = son->superclass = new_class(app, "Father", NULL, "+load");
    new_class(app, "Other", father, "-load");
    new_category(app, "Two", father, "+load");
    new_category(app, "One", son, "+load");
    new_category(app, "Instance", son, "-load");
    new_category(app, "One", father, "+load");
    load(app);
    assert_calls("+[Father load], +[Son load], +[Father(Two) load], +[Son(One) load], +[Father(One) load]");
    assert_send_calls(father, "+load", "+[Father(One) load]");
}

TEST(behaviour_8_load_is_not_inherited)
{
    db_image *app = new_image(), *late = new_image();
    db_class *father = new_class(app, "Father", NULL, "+load");
    new_category(app, "Only", new_class(app, "Son", father, ""), "+load");
    new_class(late, "Daughter", father, "+load");
    load(app);
    assert_calls("+[Father load], +[Son(Only) load]");
    load(late);
    assert_calls("+[Daughter load]");
}

TEST(behaviour_9_load_neither_initializes_nor_fills_a_cache)
{
    db_image *app = new_image();
    db_class *root = new_class(app, "Root", NULL, "+load +initialize");
    new_class(app, "Son", root, "+load +initialize");
    load(app);
    assert_calls("+[Root load], +[Son load]");
    assert_null(db_cached(root->isa, selector("load"), NULL));
}

TEST(behaviour_10_load_runs_image_by_image)
{
    db_image *images[] = {new_image(), new_image()};
    db_class *base = new_class(images[0], "Base", NULL, "+load");
    new_category(images[0], "Deep", base, "+load");
    new_category(images[1], "Top", base, "+load");
    new_class(images[1], "Top", base, "+load");
    assert_ok(db_runtime_load(runtime, images, 2));
    assert_calls("+[Base load], +[Base(Deep) load], +[Top load], +[Base(Top) load]");
}

ACTION(load_the_bundle)
{
    load(bundle);
    assert_sent(named("Plugin"), "-run");
    log_call("outer ends");
    return 0;
}

TEST(behaviour_11_a_load_may_load_another_image)
{
    db_image *app = new_image();
    db_class *root = new_class(app, "Root", NULL, "+load");
    new_class(app, "Next", root, "+load");
    new_category(app, "App", root, "+load");
    bundle = new_image();
    new_class(bundle, "Plugin", root, "+load -run");
    new_category(bundle, "Bundle", root, "+load");
    set_action("+[Root load]", load_the_bundle);
    load(app);
    assert_calls("+[Root load], -[Plugin run], outer ends, +[Next load], +[Plugin load], +[Root(App) load], "
                 "+[Root(Bundle) load]");
}

TEST(a_category_load_that_loads_an_image_lets_its_own_queue_finish)
{
    db_image *app = new_image();
    db_class *root = new_class(app, "Root", NULL, "");
    new_category(app, "First", root, "+load");
    new_category(app, "Second", root, "+load");
    bundle = new_image();
    new_class(bundle, "Plugin", root, "+load -run");
    set_action("+[Root(First) load]", load_the_bundle);
    load(app);
    assert_calls("+[Root(First) load], -[Plugin run], outer ends, +[Root(Second) load], +[Plugin load]");
}

ACTION(send_run)
{
    assert_sent((db_class *)self, "-run");
    return 0;
}

TEST(categories_attach_before_any_load)
{
    db_image *images[] = {new_image(), new_image()};
    db_class *root = new_class(images[0], "Root", NULL, "+load +initialize -run");
    new_category(images[1], "Later", root, "-run");
    set_action("+[Root load]", send_run);
    assert_ok(db_runtime_load(runtime, images, 2));
    assert_calls("+[Root load], +[Root initialize], -[Root(Later) run]");
}

ACTION(swizzle)
{
    db_method_exchange(method(named("Root"), "run"), method(named("Root"), "loggedRun"));
    db_method_set_imp(method(named("Son")->isa, "load"), new_body("too late"));
    return 0;
}

TEST(load_may_swizzle_and_is_called_through_its_saved_pointer)
{
    db_image *app = new_image();
    db_class *root = new_class(app, "Root", NULL, "+load -run");
    db_class *son = new_class(app, "Son", root, "+load");
    new_category(app, "Logging", root, "-loggedRun");
    set_action("+[Root load]", swizzle);
    load(app);
    assert_calls("+[Root load], +[Son load]");
    assert_send_calls(son, "-run", "-[Root(Logging) loggedRun]");
    assert_send_calls(son, "-loggedRun", "-[Root run]");
}

TEST(behaviour_13_the_first_message_initializes_superclass_first)
{
    db_image *app = new_image();
    db_class *root = new_class(app, "Root", NULL, "+initialize -a -b");
    db_class *son = new_class(app, "Son", root, "+initialize -run +make");
    load(app);
    assert_ptr_equal(named("Son"), son);
    assert_null(son->state);
    assert_ok(db_class_realize(son));
    assert_ok(db_class_add_method(son, selector("added"), new_body("added"), NULL));
    db_method_exchange(method(son, "a"), method(son, "b"));
    assert_ptr_equal(db_search(son, selector("run")), body("-[Son run]"));
    assert_calls("");
    assert_send_calls(son, "-run", "+[Root initialize], +[Son initialize], -[Son run]");
    assert_send_calls(son, "+make", "+[Son make]");
}

TEST(behaviour_14_initialize_is_inherited_and_hidden_by_the_last_category)
{
    db_image *app = new_image();
    db_class *root = new_class(app, "Root", NULL, "+initialize");
    db_class *son = new_class(app, "Son", root, "+make");
    new_category(app, "First", root, "+initialize");
    new_category(app, "Last", root, "+initialize");
    load(app);
    assert_send_calls(son, "+make",
                      "+[Root(Last) initialize], +[Root(Last) initialize] for Son, +[Son make]");
}

ACTION(message_the_family)
{
    db_class *root = (db_class *)self;
    assert_sent(root, "+make");
    assert_sent(root, "-run");
    assert_sent(named("Son"), "-run");
    assert_sent(named("Son"), "-run");
    // An entry in either cache would let another thread past the wait.
    assert_null(db_cached(root, selector("run"), NULL));
    assert_null(db_cached(named("Son"), selector("run"), NULL));
    log_call("ends");
    return 0;
}

TEST(behaviour_15_initialize_may_message_its_class_and_subclasses)
{
    db_image *app = new_image();
    db_class *root = new_class(app, "Root", NULL, "+initialize +make -run -stop");
    db_class *son = new_class(app, "Son", root, "+initialize");
    set_action("+[Root initialize]", message_the_family);
    load(app);
    assert_send_calls(root, "-stop",
                      "+[Root initialize], +[Root make], -[Root run], +[Son initialize], -[Root run], "
                      "-[Root run], ends, -[Root stop]");
    assert_send_calls(son, "-run", "-[Root run]");
}

ACTION(message_the_son)
{
    assert_sent(named("Son"), "-run");
    return 0;
}

TEST(a_superclass_may_initialize_the_very_class_that_was_messaged)
{
    db_image *app = new_image();
    db_class *son = new_class(app, "Son", new_class(app, "Root", NULL, "+initialize"), "+initialize -run");
    set_action("+[Root initialize]", message_the_son);
    load(app);
    assert_send_calls(son, "-run", "+[Root initialize], +[Son initialize], -[Son run], -[Son run]");
}

TEST(behaviour_16_asking_for_a_body_initializes_even_if_there_is_none)
{
    db_image *app = new_image();
    db_class *one = new_class(app, "One", NULL, "+initialize");
    db_class *two = new_class(app, "Two", NULL, "+initialize");
    load(app);
    assert_ptr_equal(db_lookup_from(one, selector("missing")), db_forward);
    assert_ptr_equal(db_lookup_from(two->isa, selector("missing")), db_forward);
    assert_calls("+[One initialize], +[Two initialize]");
}

TEST(an_explicit_initialize_as_the_first_message_runs_twice)
{
    db_image *app = new_image();
    db_class *root = new_class(app, "Root", NULL, "+initialize");
    load(app);
    assert_send_calls(root, "+initialize", "+[Root initialize], +[Root initialize]");
}

TEST(a_root_without_initialize_gets_an_empty_one_that_hides_its_instance_method)
{
    db_image *app = new_image();
    db_class *root = new_class(app, "Root", NULL, "-initialize");
    load(app);
    assert_send_calls(root, "+initialize", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(behaviour_7_load_runs_superclass_first_then_categories_in_link_order),
        WORLD_TEST(behaviour_8_load_is_not_inherited),
        WORLD_TEST(behaviour_9_load_neither_initializes_nor_fills_a_cache),
        WORLD_TEST(behaviour_10_load_runs_image_by_image),
        WORLD_TEST(behaviour_11_a_load_may_load_another_image),
        WORLD_TEST(a_category_load_that_loads_an_image_lets_its_own_queue_finish),
        WORLD_TEST(categories_attach_before_any_load),
        WORLD_TEST(load_may_swizzle_and_is_called_through_its_saved_pointer),
        WORLD_TEST(behaviour_13_the_first_message_initializes_superclass_first),
        WORLD_TEST(behaviour_14_initialize_is_inherited_and_hidden_by_the_last_category),
        WORLD_TEST(behaviour_15_initialize_may_message_its_class_and_subclasses),
        WORLD_TEST(a_superclass_may_initialize_the_very_class_that_was_messaged),
        WORLD_TEST(behaviour_16_asking_for_a_body_initializes_even_if_there_is_none),
        WORLD_TEST(an_explicit_initialize_as_the_first_message_runs_twice),
        WORLD_TEST(a_root_without_initialize_gets_an_empty_one_that_hides_its_instance_method),
    };
    return run_for_strategies("", tests, COUNT_OF(tests));
}
