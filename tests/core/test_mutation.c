// Swizzling, resolvers and forwarding. A number in a test's name is that of the behaviour in
// docs/dispatch.md.
#include "core/world.h"

static db_class *root, *son;

static void load_family(const char *root_members, const char *son_members)
{
    db_image *app = new_image();
    root = new_class(app, "Root", NULL, root_members);
    son = new_class(app, "Son", root, son_members);
    load(app);
}

// Twice, because objc4-951 does not cache a class's first message.
static void warm(db_class *cls, const char *message)
{
    try_send(cls, message);
    try_send(cls, message);
    take_calls();
}

TEST(behaviour_18_exchanging_swaps_warm_methods_and_again_restores_them)
{
    load_family("-one -two", "");
    warm(son, "-one");
    warm(son, "-two");
    db_method_handle one = method(root, "one"), two = method(root, "two"), none = method(root, "none");
    db_method_exchange(one, two);
    assert_send_calls(son, "-one", "-[Root two]");
    assert_send_calls(son, "-two", "-[Root one]");
    db_method_exchange(one, two);
    db_method_exchange(one, one);
    db_method_exchange(one, none);
    db_method_exchange(none, two);
    assert_null(db_method_set_imp(none, body("-[Root one]")));
    db_method_set_imp(one, NULL);
    assert_send_calls(son, "-one", "-[Root one]");
    assert_send_calls(son, "-two", "-[Root two]");
}

TEST(swizzling_an_inherited_method_changes_the_superclass)
{
    load_family("-run", "-logged");
    warm(root, "-run");
    assert_ptr_equal(method(son, "run").owner, root);
    db_method_exchange(method(son, "run"), method(son, "logged"));
    assert_send_calls(root, "-run", "-[Son logged]");
    assert_ptr_equal(db_method_set_imp(method(son, "run"), new_body("set")), body("-[Son logged]"));
    assert_send_calls(root, "-run", "set");
}

TEST(a_change_leaves_an_override_alone_even_if_it_has_the_same_body)
{
    load_family("-run", "");
    assert_ok(db_class_add_method(son, selector("run"), body("-[Root run]"), NULL));
    warm(root, "-run");
    warm(son, "-run");
    db_method_set_imp(method(root, "run"), new_body("set"));
    assert_send_calls(root, "-run", "set");
    assert_send_calls(son, "-run", "-[Root run]");
}

TEST(behaviour_20_adding_fails_only_for_a_method_of_the_class_itself)
{
    load_family("-inherited", "-own");
    db_image *late = new_image();
    new_category(late, "Extra", son, "-extra");
    load(late);
    warm(son, "-inherited");
    warm(son, "-fresh");
    assert_int_equal(db_class_add_method(son, selector("own"), new_body("no"), NULL), DB_METHOD_EXISTS);
    assert_int_equal(db_class_add_method(son, selector("extra"), new_body("no"), NULL), DB_METHOD_EXISTS);
    assert_send_calls(son, "-own", "-[Son own]");
    assert_ok(db_class_add_method(son, selector("inherited"), new_body("override"), NULL));
    assert_send_calls(son, "-inherited", "override");
    assert_send_calls(root, "-inherited", "-[Root inherited]");

    char types[] = "v@:";
    assert_ok(db_class_add_method(root, selector("fresh"), new_body("fresh"), types));
    types[0] = 'x';
    assert_send_calls(son, "-fresh", "fresh");
    assert_string_equal(method(son, "fresh").method->types, "v@:");
}

TEST(behaviour_21_replacing_gives_the_old_body_or_adds)
{
    load_family("-inherited", "-own");
    warm(son, "-own");
    warm(son, "-inherited");
    db_imp old = NULL;
    assert_ok(db_class_replace_method(son, selector("own"), new_body("new own"), NULL, &old));
    assert_ptr_equal(old, body("-[Son own]"));
    assert_ok(db_class_replace_method(son, selector("inherited"), new_body("override"), NULL, &old));
    assert_null(old);
    assert_ok(db_class_replace_method(son, selector("unknown"), new_body("added"), NULL, NULL));
    assert_send_calls(son, "-own", "new own");
    assert_send_calls(son, "-inherited", "override");
    assert_send_calls(root, "-inherited", "-[Root inherited]");
    assert_send_calls(son, "-unknown", "added");
}

ACTION(call_super)
{
    return db_send_super(self, self->isa->is_metaclass ? son->isa : son, sent, argument, NULL);
}

TEST(behaviour_22_super_sends_follow_a_new_superclass)
{
    load_family("-run +make", "-run +make");
    db_image *late = new_image();
    db_class *step = new_class(late, "Step", root, "-run +make +initialize"), *old = NULL;
    db_class *grandson = new_class(late, "Grandson", son, "");
    load(late);
    set_action("-[Son run]", call_super);
    set_action("+[Son make]", call_super);
    warm(grandson, "-run");
    warm(grandson, "+make");
    warm(step, "-run");
    assert_send_calls(grandson, "-run", "-[Son run], -[Root run]");
    assert_ok(db_class_set_superclass(son, step, &old));
    assert_ptr_equal(old, root);
    assert_send_calls(grandson, "-run", "-[Son run], -[Step run]");
    assert_send_calls(grandson, "+make", "+[Son make], +[Step make]");
    assert_int_equal(db_class_set_superclass(step, grandson, NULL), DB_SUPERCLASS_CYCLE);
    assert_int_equal(db_class_set_superclass(son, son, NULL), DB_SUPERCLASS_CYCLE);
    assert_int_equal(db_class_set_superclass(root, step, NULL), DB_INVALID_ARGUMENT);
}

ACTION(resolve_instance_method)
{
    return db_class_add_method((db_class *)self, argument, new_body("resolved"), NULL) == DB_OK;
}

// It claims failure, which the runtime must ignore.
ACTION(resolve_class_method)
{
    assert_ok(db_class_add_method(self->isa, argument, new_body("resolved"), NULL));
    return false;
}

ACTION(claim_success)
{
    return true;
}

TEST(behaviour_23_an_instance_resolver_runs_once_after_initialize)
{
    load_family("+resolveInstanceMethod:", "+initialize");
    set_action("+[Root resolveInstanceMethod:]", resolve_instance_method);
    assert_send_calls(son, "-late", "+[Son initialize], +[Root resolveInstanceMethod:], resolved");
    assert_send_calls(son, "-late", "resolved");
    assert_ptr_equal(method(son, "asked").owner, son);
    assert_calls("+[Root resolveInstanceMethod:]");
}

TEST(behaviour_23_a_class_resolver_runs_once_after_initialize)
{
    load_family("+resolveClassMethod: +resolveInstanceMethod:", "+initialize");
    set_action("+[Root resolveClassMethod:]", resolve_class_method);
    assert_send_calls(son, "+late", "+[Son initialize], +[Root resolveClassMethod:], resolved");
    assert_send_calls(son, "+late", "resolved");
}

ACTION(forward)
{
    log_call(text("forwarded %c[%s %s] %zu", self->isa->is_metaclass ? '+' : '-', self->isa->name,
                  db_selector_name(runtime, sent), (size_t)argument));
    return (uintptr_t)self;
}

// Only a cache can remember a refusal, so a strategy without one asks the resolver each time.
static bool remembers_refusals(void)
{
    return strategy->fill != NULL;
}

TEST(behaviour_24_a_resolver_that_adds_nothing_is_not_asked_again)
{
    world_restart((struct db_runtime_options){.forward_handler = forward});
    load_family("+make +resolveInstanceMethod:", "+resolveClassMethod:");
    set_action("+[Root resolveInstanceMethod:]", claim_success);
    warm(son, "+make");
    const char *first = "+[Root resolveInstanceMethod:], forwarded -[Son late] 0";
    assert_send_calls(son, "-late", first);
    assert_send_calls(son, "-late", remembers_refusals() ? "forwarded -[Son late] 0" : first);
    first = "+[Son resolveClassMethod:], +[Root resolveInstanceMethod:], forwarded +[Son late] 0";
    assert_send_calls(son, "+late", first);
    assert_send_calls(son, "+late", remembers_refusals() ? "forwarded +[Son late] 0" : first);
}

TEST(a_refusal_cached_for_a_superclass_does_not_silence_the_subclass_resolver)
{
    load_family("", "+resolveInstanceMethod:");
    set_action("+[Son resolveInstanceMethod:]", resolve_instance_method);
    warm(root, "-late");
    assert_send_calls(son, "-late", "+[Son resolveInstanceMethod:], resolved");
}

TEST(behaviour_25_the_handler_gets_the_receiver_selector_and_argument)
{
    world_restart((struct db_runtime_options){.forward_handler = forward});
    load_family("", "");
    db_object instance = {son};
    for (int repeat = 0; repeat < 4; repeat++) {
        if (repeat == 3)
            db_flush_caches(runtime, son);
        uintptr_t result = 0;
        assert_ok(db_send(&instance, selector("unknown"), 42, &result));
        assert_ptr_equal(result, &instance);
        assert_ptr_equal(strategy->send(&instance, selector("unknown"), 43), &instance);
        assert_calls("forwarded -[Son unknown] 42, forwarded -[Son unknown] 43");
    }
    assert_null(method(son, "unknown").method);
    assert_null(db_method_imp(method(son, "unknown")));
    assert_ptr_equal(db_lookup_from(son, selector("unknown")), db_forward);
}

TEST(behaviour_25_without_a_handler_the_send_is_an_error)
{
    load_family("", "");
    for (int repeat = 0; repeat < 3; repeat++)
        assert_int_equal(try_send(son, "-unknown"), DB_UNRECOGNIZED_SELECTOR);
}

TEST(a_message_to_nil_gives_zero)
{
    uintptr_t result = 1;
    assert_ok(db_send(NULL, selector("run"), 0, &result));
    assert_int_equal(result, 0);
    result = 1;
    load_family("-run", "");
    assert_ok(db_send_super(NULL, son, selector("run"), 0, &result));
    assert_int_equal(result, 0);
    assert_ptr_equal(db_lookup(NULL, selector("run")), db_nil_method);
    assert_int_equal(strategy->send(NULL, selector("run"), 7), 0);
    assert_calls("");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(behaviour_18_exchanging_swaps_warm_methods_and_again_restores_them),
        WORLD_TEST(swizzling_an_inherited_method_changes_the_superclass),
        WORLD_TEST(a_change_leaves_an_override_alone_even_if_it_has_the_same_body),
        WORLD_TEST(behaviour_20_adding_fails_only_for_a_method_of_the_class_itself),
        WORLD_TEST(behaviour_21_replacing_gives_the_old_body_or_adds),
        WORLD_TEST(behaviour_22_super_sends_follow_a_new_superclass),
        WORLD_TEST(behaviour_23_an_instance_resolver_runs_once_after_initialize),
        WORLD_TEST(behaviour_23_a_class_resolver_runs_once_after_initialize),
        WORLD_TEST(behaviour_24_a_resolver_that_adds_nothing_is_not_asked_again),
        WORLD_TEST(a_refusal_cached_for_a_superclass_does_not_silence_the_subclass_resolver),
        WORLD_TEST(behaviour_25_the_handler_gets_the_receiver_selector_and_argument),
        WORLD_TEST(behaviour_25_without_a_handler_the_send_is_an_error),
        WORLD_TEST(a_message_to_nil_gives_zero),
    };
    return run_for_strategies("", tests, COUNT_OF(tests));
}
