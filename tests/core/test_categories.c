// Categories and images. A number in a test's name is that of the behaviour in docs/dispatch.md.
#include "core/world.h"

#include <string.h>

// The bodies of the class's own entries for one selector, in the order listed.
static const char *call_listed(db_class *cls, const char *name, size_t expected_count)
{
    db_method_handle handles[16];
    size_t count = 0;
    assert_ok(db_class_list_methods(cls, handles, COUNT_OF(handles), &count));
    assert_int_equal(count, expected_count);
    for (size_t index = 0; index < count; index++) {
        assert_ptr_equal(handles[index].owner, cls);
        if (strcmp(handles[index].method->name, name) == 0)
            db_method_imp(handles[index])(&(db_object){cls}, selector(name), 0);
    }
    return take_calls();
}

static const char *listed(db_status (*list)(db_class *, const char **, size_t, size_t *), db_class *cls)
{
    const char *names[16];
    size_t count = 0;
    assert_ok(list(cls, names, COUNT_OF(names), &count));
    for (size_t index = 0; index < count; index++)
        log_call(names[index]);
    return take_calls();
}

TEST(behaviour_1_a_category_hides_both_kinds_of_method)
{
    db_image *app = new_image();
    db_class *root = new_class(app, "Root", NULL, "-run +make");
    new_category(app, "Patch", root, "-run +make");
    load(app);
    assert_send_calls(root, "-run", "-[Root(Patch) run]");
    assert_send_calls(root, "+make", "+[Root(Patch) make]");
}

TEST(behaviour_2_the_last_library_wins_and_the_rest_still_works)
{
    db_image *images[] = {new_image(), new_image(), new_image()};
    db_class *root = new_class(images[0], "Root", NULL, "-shared -own");
    new_category(images[0], "A", root, "-shared -a");
    new_category(images[1], "B", root, "-b -shared");
    new_category(images[2], "C", root, "-shared -c");
    assert_ok(db_runtime_load(runtime, images, 3));
    assert_send_calls(root, "-shared", "-[Root(C) shared]");
    assert_send_calls(root, "-a", "-[Root(A) a]");
    assert_send_calls(root, "-b", "-[Root(B) b]");
    assert_send_calls(root, "-c", "-[Root(C) c]");
    assert_send_calls(root, "-own", "-[Root own]");
}

TEST(behaviour_3_listing_shows_the_hidden_original_after_the_category)
{
    db_image *app = new_image();
    db_class *root = new_class(app, "Root", NULL, "-inherited +inherited +initialize");
    db_class *son = new_class(app, "Son", root, "-run -stop +make");
    new_category(app, "Old", son, "-run");
    new_category(app, "New", son, "-run +make");
    load(app);
    assert_string_equal(call_listed(son, "run", 4), "-[Son(New) run], -[Son(Old) run], -[Son run]");
    assert_string_equal(call_listed(son->isa, "make", 2), "+[Son(New) make], +[Son make]");
    assert_string_equal(call_listed(son, "inherited", 4), "");
}

TEST(listing_stores_no_more_than_fits)
{
    db_image *app = new_image();
    db_class *root = new_class(app, "Root", NULL, "-a -b -c @x @y");
    load(app);
    db_method_handle handles[2] = {0};
    const char *names[2] = {NULL};
    size_t count = 0;
    assert_ok(db_class_list_methods(root, NULL, 0, &count));
    assert_int_equal(count, 3);
    assert_ok(db_class_list_methods(root, handles, 1, &count));
    assert_true(count == 3 && handles[0].method && !handles[1].method);
    assert_ok(db_class_list_properties(root, names, 1, &count));
    assert_true(count == 2 && names[0] && !names[1]);
}

TEST(behaviour_4_properties_and_protocols_list_the_category_first)
{
    db_image *app = new_image();
    db_class *root = new_class(app, "Root", NULL, "@age @height");
    db_class *son = new_class(app, "Son", root, "<Coding>");
    new_category(app, "Size", root, "@height @weight +@average <Measurable>");
    new_category(app, "Size", son, "<Copying>");
    load(app);
    bool old = strategy->rules == DB_RULES_680;
    assert_string_equal(listed(db_class_list_properties, root), "height, weight, age, height");
    assert_string_equal(listed(db_class_list_properties, root->isa), old ? "" : "average");
    assert_string_equal(listed(db_class_list_properties, son), "");
    assert_string_equal(listed(db_class_list_protocols, son), "Copying, Coding");
    assert_string_equal(listed(db_class_list_protocols, root), "Measurable");
    assert_string_equal(listed(db_class_list_protocols, root->isa), old ? "Measurable" : "");
}

TEST(behaviour_5_late_categories_reach_warm_caches_on_both_sides)
{
    db_image *app = new_image();
    db_class *root = new_class(app, "Root", NULL, "-run +make");
    db_class *son = new_class(app, "Son", root, "");
    load(app);
    const char *owners[] = {"Root", "Root(Late1)", "Root(Late2)"};
    for (size_t index = 0; index < COUNT_OF(owners); index++) {
        if (index) {
            db_image *late = new_image();
            new_category(late, text("Late%zu", index), root, "-run +make");
            load(late);
        }
        for (int repeat = 0; repeat < 6; repeat++) {
            assert_send_calls(repeat % 2 ? root : son, "-run", text("-[%s run]", owners[index]));
            assert_send_calls(repeat % 2 ? root : son, "+make", text("+[%s make]", owners[index]));
        }
    }
}

TEST(a_root_instance_method_answers_class_messages)
{
    db_image *app = new_image(), *late = new_image();
    db_class *root = new_class(app, "Root", NULL, "-describe");
    db_class *son = new_class(app, "Son", root, "-describe");
    new_category(late, "Late", root, "-describe");
    load(app);
    assert_send_calls(son, "+describe", "-[Root describe]");
    assert_send_calls(son, "+describe", "-[Root describe]");
    load(late);
    assert_send_calls(son, "+describe", "-[Root(Late) describe]");
    assert_send_calls(son, "-describe", "-[Son describe]");
}

TEST(a_category_of_a_missing_class_is_skipped_with_its_load)
{
    db_image *app = new_image();
    new_class(app, "Root", NULL, "+load");
    new_category(app, "Weak", NULL, "+load -run");
    load(app);
    assert_calls("+[Root load]");
}

TEST(a_category_with_variables_is_refused_with_the_reason)
{
    db_image *app = new_image();
    db_class *root = new_class(app, "Root", NULL, "");
    struct db_description description = {.name = "Storage", .variable_bytes = 8};
    assert_int_equal(db_image_add_category(app, root, &description, NULL), DB_CATEGORY_HAS_VARIABLES);
    assert_non_null(strstr(db_status_text(DB_CATEGORY_HAS_VARIABLES), "instance variables"));
}

static void assert_refused(db_image *bad, db_status reason)
{
    db_image *images[] = {new_image(), bad};
    new_class(images[0], "Bystander", NULL, "+load");
    new_category(images[0], "Patch", db_class_named(runtime, "Root"), "-run");
    assert_int_equal(db_runtime_load(runtime, images, 2), reason);
    assert_null(db_class_named(runtime, "Bystander"));
    assert_send_calls(db_class_named(runtime, "Root"), "-run", "-[Root run]");
}

TEST(a_bad_image_refuses_the_whole_call)
{
    db_image *app = new_image(), *duplicate = new_image(), *twins = new_image();
    db_image *orphan = new_image(), *cycle = new_image(), *good = new_image();
    db_class *root = new_class(app, "Root", NULL, "-run");
    load(app);
    new_class(duplicate, "Root", NULL, "");
    assert_refused(duplicate, DB_DUPLICATE_CLASS);
    assert_ptr_equal(db_class_named(runtime, "Root"), root);
    new_class(twins, "Twin", root, "");
    new_class(twins, "Twin", root, "");
    assert_refused(twins, DB_DUPLICATE_CLASS);
    new_class(orphan, "Orphan", new_class(new_image(), "NeverLoaded", NULL, ""), "");
    assert_refused(orphan, DB_MISSING_SUPERCLASS);
    db_class *hen = new_class(cycle, "Hen", NULL, "");
    hen->superclass = new_class(cycle, "Egg", hen, "");
    assert_refused(cycle, DB_SUPERCLASS_CYCLE);
    db_class *twin = new_class(good, "Twin", root, "");
    load(good);
    assert_send_calls(twin, "-run", "-[Root run]");
}

TEST(selectors_are_equal_exactly_when_their_names_are)
{
    db_image *app = new_image();
    const db_selector *references = NULL;
    db_selector early = selector("early");
    assert_ok(db_image_set_selector_references(app, DB_NAME_ARRAY("run", "early", text("run"), "run:", ""),
                                               &references));
    load(app);
    assert_int_equal(references[0], selector("run"));
    assert_int_equal(references[1], early);
    assert_int_equal(references[2], references[0]);
    assert_int_not_equal(references[3], references[0]);
    assert_string_equal(db_selector_name(runtime, references[4]), "");

    char passing[] = "copied";
    db_selector copied = selector(passing);
    passing[0] = 'x';
    assert_string_equal(db_selector_name(runtime, copied), "copied");
}

TEST(categories_attach_in_the_order_given_while_load_runs_image_by_image)
{
    db_image *images[] = {new_image(), new_image(), new_image()};
    db_class *root = new_class(images[0], "Root", NULL, "+load -run");
    db_class *lazy = new_class(images[0], "Lazy", root, "");
    db_category *a = new_category(images[1], "A", root, "+load -run");
    db_category *b = new_category(images[2], "B", root, "+load -run");
    db_category *c = new_category(images[1], "C", lazy, "-run"),
                *d = new_category(images[2], "D", lazy, "-run");
    db_category *foreign = new_category(new_image(), "Foreign", root, "-run");
    db_category *wrong[][5] = {{b, d, a, a, c}, {b, d, a, NULL, c}, {b, d, a, foreign, c}};
    for (size_t index = 0; index < COUNT_OF(wrong); index++)
        for (size_t count = 0; count <= 5; count++)
            assert_int_equal(db_runtime_load_in_order(runtime, images, 3, wrong[index], count),
                             DB_INVALID_ARGUMENT);
    db_category *order[] = {b, d, a, c, b};
    assert_int_equal(db_runtime_load_in_order(runtime, images, 3, order, 5), DB_INVALID_ARGUMENT);
    assert_null(db_class_named(runtime, "Root"));
    assert_ok(db_runtime_load_in_order(runtime, images, 3, order, 4));
    assert_ok(db_runtime_load_in_order(runtime, images, 3, order, 4));
    assert_calls("+[Root load], +[Root(A) load], +[Root(B) load]");
    assert_send_calls(root, "-run", "-[Root(A) run]");
    assert_send_calls(lazy, "-run", "-[Lazy(C) run]");
    assert_int_equal(db_class_lists(root, DB_METHODS).count, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(behaviour_1_a_category_hides_both_kinds_of_method),
        WORLD_TEST(behaviour_2_the_last_library_wins_and_the_rest_still_works),
        WORLD_TEST(behaviour_3_listing_shows_the_hidden_original_after_the_category),
        WORLD_TEST(listing_stores_no_more_than_fits),
        WORLD_TEST(behaviour_4_properties_and_protocols_list_the_category_first),
        WORLD_TEST(behaviour_5_late_categories_reach_warm_caches_on_both_sides),
        WORLD_TEST(a_root_instance_method_answers_class_messages),
        WORLD_TEST(a_category_of_a_missing_class_is_skipped_with_its_load),
        WORLD_TEST(a_category_with_variables_is_refused_with_the_reason),
        WORLD_TEST(categories_attach_in_the_order_given_while_load_runs_image_by_image),
        WORLD_TEST(a_bad_image_refuses_the_whole_call),
        WORLD_TEST(selectors_are_equal_exactly_when_their_names_are),
    };
    return run_for_strategies("", tests, COUNT_OF(tests));
}
