// What site caches keep, and what they must not. test_random.c and test_threads.c check their answers at
// large.
#include "core/world.h"

struct sites {
    db_site last;
    db_versioned_site versioned;
    db_hashed_site hashed;
};

static void init_sites(struct sites *sites, db_selector sent)
{
    db_site_init(&sites->last, sent);
    db_versioned_site_init(&sites->versioned, sent);
    db_hashed_site_init(&sites->hashed, sent);
}

static void assert_answer(struct sites *sites, db_object *receiver, db_imp expected)
{
    assert_ptr_equal(db_site_lookup(receiver, &sites->last), expected);
    assert_ptr_equal(db_versioned_site_lookup(receiver, &sites->versioned), expected);
    assert_ptr_equal(db_hashed_site_lookup(receiver, &sites->hashed), expected);
}

// A bit for each kind that would hit, in the order of struct sites.
enum {
    NONE = 0,
    BY_ENTRY = 5,
    ALL = 7
};

static int hits(struct sites *sites, db_class *cls)
{
    struct db_site_entry *versioned = sites->versioned.last;
    return db_site_entry_serves(sites->last.last, cls) |
           (db_site_entry_serves(versioned, cls) && db_site_entry_is_current(versioned)) << 1 |
           db_site_entry_serves(*db_hashed_site_slot(&sites->hashed, cls), cls) << 2;
}

static db_class *root, *left, *right;

static void load_family(const char *root_members)
{
    db_image *app = new_image();
    root = new_class(app, "Root", NULL, root_members);
    left = new_class(app, "Left", root, "");
    right = new_class(app, "Right", root, "");
    load(app);
}

TEST(a_change_outdates_every_versioned_site_but_only_the_entries_that_it_affects)
{
    load_family("-run -walk");
    struct sites left_run, left_walk, right_run;
    init_sites(&left_run, selector("run"));
    init_sites(&right_run, selector("run"));
    init_sites(&left_walk, selector("walk"));
    assert_int_equal(hits(&left_run, left), NONE);
    assert_answer(&left_run, &(db_object){left}, body("-[Root run]"));
    assert_answer(&left_walk, &(db_object){left}, body("-[Root walk]"));
    assert_answer(&right_run, &(db_object){right}, body("-[Root run]"));
    assert_int_equal(hits(&left_run, left) & hits(&left_walk, left) & hits(&right_run, right), ALL);

    db_image *bundle = new_image();
    new_category(bundle, "Fast", left, "-run");
    load(bundle);
    assert_int_equal(hits(&left_run, left), NONE);
    assert_int_equal(hits(&left_walk, left), BY_ENTRY);
    assert_int_equal(hits(&right_run, right), BY_ENTRY);
    assert_answer(&left_run, &(db_object){left}, body("-[Left(Fast) run]"));
    assert_answer(&right_run, &(db_object){right}, body("-[Root run]"));
    assert_int_equal(hits(&left_run, left) & hits(&right_run, right), ALL);

    db_method_set_imp(method(root, "run"), body("-[Root walk]"));
    assert_int_equal(hits(&left_run, left), BY_ENTRY);
    assert_int_equal(hits(&right_run, right), NONE);
    assert_answer(&right_run, &(db_object){right}, body("-[Root walk]"));

    assert_ok(db_class_set_superclass(right, left, NULL));
    assert_int_equal(hits(&left_run, left), BY_ENTRY);
    assert_answer(&right_run, &(db_object){right}, body("-[Left(Fast) run]"));
}

TEST(sites_cost_no_bytes_until_used_and_no_more_for_changes)
{
    load_family("-run");
    assert_sent(left, "-run");
    db_method_handle run = method(root, "run");
    assert_sent(left, "-run");
    struct sites sites;
    init_sites(&sites, selector("run"));
    assert_int_equal(db_site_bytes(runtime), 0);
    uint64_t before = db_runtime_usage(runtime).heap.live_bytes;
    assert_answer(&sites, &(db_object){left}, body("-[Root run]"));
    uint64_t bytes = db_site_bytes(runtime);
    assert_true(bytes > 0);
    assert_int_equal(db_runtime_usage(runtime).heap.live_bytes - before, bytes);
    for (size_t number = 0; number < 100; number++) {
        db_method_set_imp(run, numbered_body(number));
        assert_answer(&sites, &(db_object){left}, numbered_body(number));
    }
    assert_int_equal(db_site_bytes(runtime), bytes);
}

static struct sites watched;

ACTION(send_while_initializing)
{
    assert_answer(&watched, &(db_object){root}, body("-[Root run]"));
    assert_int_equal(hits(&watched, root), NONE);
    return 0;
}

// An answer kept during +initialize would let other threads past the wait for it.
TEST(a_site_runs_initialize_and_keeps_nothing_until_it_is_over)
{
    load_family("+initialize -run");
    set_action("+[Root initialize]", send_while_initializing);
    init_sites(&watched, selector("run"));
    assert_answer(&watched, &(db_object){root}, body("-[Root run]"));
    assert_calls("+[Root initialize]");
    assert_int_equal(hits(&watched, root), ALL);
}

ACTION(add_late_method)
{
    if (argument == selector("late"))
        assert_ok(db_class_add_method(root, argument, numbered_body(900), NULL));
    return 1;
}

TEST(a_site_runs_resolvers_and_keeps_no_forwarded_send)
{
    load_family("+resolveInstanceMethod:");
    set_action("+[Root resolveInstanceMethod:]", add_late_method);
    struct sites late, absent;
    init_sites(&late, selector("late"));
    init_sites(&absent, selector("absent"));
    for (int turn = 0; turn < 2; turn++)
        assert_answer(&late, &(db_object){left}, numbered_body(900));
    assert_calls("+[Root resolveInstanceMethod:]");
    assert_int_equal(hits(&late, left), ALL);
    assert_answer(&absent, &(db_object){left}, db_forward);
    assert_int_equal(hits(&absent, left), NONE);
}

TEST(nil_and_misuse_give_what_a_lookup_does)
{
    load_family("-run");
    struct sites sites, no_selector;
    init_sites(&sites, selector("run"));
    init_sites(&no_selector, 0);
    db_class *unloaded = new_class(new_image(), "Unloaded", root, "");
    for (int turn = 0; turn < 2; turn++) {
        assert_answer(&sites, NULL, db_nil_method);
        assert_answer(&sites, &(db_object){NULL}, db_invalid_method);
        assert_answer(&sites, &(db_object){unloaded}, db_invalid_method);
        assert_answer(&no_selector, &(db_object){left}, db_invalid_method);
        assert_answer(&sites, &(db_object){left}, body("-[Root run]"));
    }
    assert_int_equal(db_site_bytes(NULL), 0);
}

static const db_strategy *overtaken;
static db_method_handle to_swizzle;

static db_imp look_up_and_then_swizzle(db_object *receiver, db_selector sent)
{
    db_imp imp = overtaken->lookup(receiver, sent);
    db_method_set_imp(to_swizzle, numbered_body(900));
    to_swizzle = (db_method_handle){0};
    return imp;
}

// As if another thread's change came between a site's lookup and its storing of the answer.
TEST(an_answer_that_a_change_overtook_is_not_kept)
{
    static db_strategy overtaking;
    overtaken = strategy;
    overtaking = *strategy;
    overtaking.lookup = look_up_and_then_swizzle;
    strategy = &overtaking;
    world_restart((struct db_runtime_options){0});
    strategy = overtaken;
    load_family("-run -walk");
    struct sites run, walk;
    init_sites(&run, selector("run"));
    init_sites(&walk, selector("walk"));
    to_swizzle = method(root, "run");
    assert_ptr_equal(db_site_lookup(&(db_object){left}, &run.last), body("-[Root run]"));
    assert_answer(&run, &(db_object){left}, numbered_body(900));
    to_swizzle = method(root, "walk");
    assert_ptr_equal(db_versioned_site_lookup(&(db_object){left}, &walk.versioned), body("-[Root walk]"));
    assert_answer(&walk, &(db_object){left}, numbered_body(900));
}

static size_t allowance;

static bool allow_some(void *context __attribute__((unused)), size_t bytes __attribute__((unused)))
{
    return allowance && allowance--;
}

TEST(every_failed_allocation_still_gives_the_answer)
{
    db_class *classes[40];
    for (size_t allowed = 0, left_over = 0; !left_over; allowed++) {
        allowance = SIZE_MAX;
        world_restart((struct db_runtime_options){.gate = {allow_some, NULL}});
        db_image *app = new_image();
        struct db_names names = numbered_names(0, 1);
        for (size_t index = 0; index < COUNT_OF(classes); index++)
            classes[index] = new_numbered_class(app, text("C%zu", index), NULL, names, index);
        load(app);
        struct sites sites;
        init_sites(&sites, selector(names.items[0]));
        for (size_t turn = 0; turn < 2 * COUNT_OF(classes); turn++)
            db_lookup_from(classes[turn / 2], sites.last.head.selector);
        allowance = allowed;
        for (size_t index = 0; index < COUNT_OF(classes); index++)
            assert_answer(&sites, &(db_object){classes[index]}, numbered_body(index));
        left_over = allowance;
        allowance = SIZE_MAX;
        for (size_t index = 0; index < COUNT_OF(classes); index++) {
            assert_answer(&sites, &(db_object){classes[index]}, numbered_body(index));
            assert_int_equal(hits(&sites, classes[index]), ALL);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_change_outdates_every_versioned_site_but_only_the_entries_that_it_affects),
        WORLD_TEST(sites_cost_no_bytes_until_used_and_no_more_for_changes),
        WORLD_TEST(a_site_runs_initialize_and_keeps_nothing_until_it_is_over),
        WORLD_TEST(a_site_runs_resolvers_and_keeps_no_forwarded_send),
        WORLD_TEST(nil_and_misuse_give_what_a_lookup_does),
        WORLD_TEST(an_answer_that_a_change_overtook_is_not_kept),
        WORLD_TEST(every_failed_allocation_still_gives_the_answer),
    };
    return run_for_strategies("", tests, COUNT_OF(tests));
}
