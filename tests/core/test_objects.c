// Instances and associated objects. A number in a test's name is that of the behaviour in docs/dispatch.md.
#include "core/world.h"

static db_class *owner_class, *value_class, *copy_class;
static const char key, other_key;

ACTION(make_copy)
{
    return (uintptr_t)db_object_create(copy_class);
}

static void load_classes(void)
{
    db_image *app = new_image();
    owner_class = new_class(app, "Owner", NULL, "-dealloc");
    value_class = new_class(app, "Value", NULL, "-copy -dealloc");
    copy_class = new_class(app, "Copy", NULL, "-dealloc");
    set_action("-[Value copy]", make_copy);
    load(app);
}

static db_object *associated(db_object *owner, const void *under, db_pool *pool)
{
    db_object *value = owner;
    assert_ok(db_association_get(owner, under, pool, &value));
    return value;
}

// Gives the owner the only reference to a new value.
static void associate_value(db_object *owner, const void *under)
{
    db_object *value = db_object_create(value_class);
    assert_ok(db_association_set(owner, under, value, DB_ASSOCIATE_RETAIN));
    db_release(value);
}

TEST(each_policy_keeps_what_it_promises_and_no_longer)
{
    const struct {
        db_association_policy policy;
        const char *calls;
    } cases[] = {
        {DB_ASSOCIATE_ASSIGN, "got, -[Value dealloc], released, -[Owner dealloc], destroyed"},
        {DB_ASSOCIATE_RETAIN_NONATOMIC, "got, released, -[Owner dealloc], -[Value dealloc], destroyed"},
        {DB_ASSOCIATE_RETAIN, "got, released, -[Owner dealloc], destroyed, -[Value dealloc]"},
        {DB_ASSOCIATE_COPY_NONATOMIC,
         "-[Value copy], got, -[Value dealloc], released, -[Owner dealloc], -[Copy dealloc], destroyed"},
        {DB_ASSOCIATE_COPY,
         "-[Value copy], got, -[Value dealloc], released, -[Owner dealloc], destroyed, -[Copy dealloc]"},
    };
    load_classes();
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        db_object *owner = db_object_create(owner_class), *value = db_object_create(value_class);
        db_pool pool = {0};
        assert_ok(db_association_set(owner, &key, value, cases[index].policy));
        bool copies = (cases[index].policy & 0xff) == DB_ASSOCIATE_COPY_NONATOMIC;
        db_object *got = associated(owner, &key, &pool);
        assert_true(copies ? got->isa == copy_class : got == value);
        assert_null(associated(owner, &other_key, &pool));
        log_call("got");
        db_release(value);
        log_call("released");
        db_release(owner);
        log_call("destroyed");
        db_pool_drain(&pool);
        assert_calls(cases[index].calls);
    }
}

TEST(replacing_or_removing_releases_the_old_value)
{
    load_classes();
    db_object *owner = db_object_create(owner_class);
    associate_value(owner, &key);
    assert_ok(db_association_set(owner, &key, associated(owner, &key, NULL), DB_ASSOCIATE_RETAIN));
    assert_calls("");
    associate_value(owner, &key);
    assert_calls("-[Value dealloc]");
    assert_ok(db_association_set(owner, &key, NULL, DB_ASSOCIATE_ASSIGN));
    assert_calls("-[Value dealloc]");
    assert_null(associated(owner, &key, NULL));
    associate_value(owner, &key);
    associate_value(owner, &other_key);
    db_associations_remove(owner);
    assert_calls("-[Value dealloc], -[Value dealloc]");
    db_release(owner);
    assert_calls("-[Owner dealloc]");
}

TEST(an_unknown_policy_or_a_value_that_cannot_be_copied_changes_nothing)
{
    load_classes();
    db_object *owner = db_object_create(owner_class);
    associate_value(owner, &key);
    db_object *kept = associated(owner, &key, NULL);
    assert_int_equal(db_association_set(owner, &key, kept, (db_association_policy)2), DB_INVALID_ARGUMENT);
    assert_int_equal(db_association_set(owner, &key, owner, DB_ASSOCIATE_COPY), DB_UNRECOGNIZED_SELECTOR);
    assert_ptr_equal(associated(owner, &key, NULL), kept);
    db_release(owner);
}

TEST(behaviour_26_a_value_is_released_once_though_the_owner_changes_class)
{
    load_classes();
    for (int before = 0; before < 2; before++) {
        db_object *owner = db_object_create(owner_class);
        if (before)
            assert_ok(db_object_set_class(owner, copy_class));
        associate_value(owner, &key);
        if (!before)
            assert_ok(db_object_set_class(owner, copy_class));
        db_release(owner);
        assert_calls("-[Copy dealloc], -[Value dealloc]");
    }
}

ACTION(associate_with_self)
{
    associate_value(self, &other_key);
    return 0;
}

TEST(behaviour_27_initialize_may_associate_and_nil_takes_nil)
{
    load_classes();
    db_image *late = new_image();
    db_class *cls = new_class(late, "Lazy", NULL, "+initialize +make");
    set_action("+[Lazy initialize]", associate_with_self);
    load(late);
    associate_value(db_class_object(cls), &key);
    assert_send_calls(cls, "+make", "+[Lazy initialize], +[Lazy make]");
    db_associations_remove(db_class_object(cls));
    assert_calls("-[Value dealloc], -[Value dealloc]");
    assert_ok(db_association_set(NULL, &key, NULL, DB_ASSOCIATE_RETAIN));
    assert_null(associated(NULL, &key, NULL));
}

TEST(a_value_associated_during_dealloc_is_released_too)
{
    load_classes();
    set_action("-[Owner dealloc]", associate_with_self);
    db_release(db_object_create(owner_class));
    assert_calls("-[Owner dealloc], -[Value dealloc]");
}

TEST(many_owners_and_keys_stay_apart_while_others_come_and_go)
{
    enum {
        OWNERS = 600,
        KEYS = 20
    };
    static const char keys[KEYS];
    db_object *owners[OWNERS];
    load_classes();
    for (size_t index = 0; index < OWNERS; index++)
        owners[index] = db_object_create(owner_class);
    for (size_t index = 0; index < OWNERS * KEYS; index++)
        assert_ok(db_association_set(owners[index / KEYS], keys + index % KEYS, owners[index % OWNERS],
                                     DB_ASSOCIATE_ASSIGN));
    for (size_t index = 0; index < OWNERS * KEYS; index += 3)
        assert_ok(db_association_set(owners[index / KEYS], keys + index % KEYS, NULL, DB_ASSOCIATE_ASSIGN));
    for (size_t index = 0; index < OWNERS * KEYS; index++) {
        assert_ptr_equal(associated(owners[index / KEYS], keys + index % KEYS, NULL),
                         index % 3 ? owners[index % OWNERS] : NULL);
        if (index % KEYS == KEYS - 1)
            db_release(owners[index / KEYS]);
    }
}

TEST(variables_are_zeroed_aligned_and_separate_for_each_class)
{
    db_image *app = new_image();
    db_class *root, *son;
    assert_ok(db_image_add_class(app, NULL, &(struct db_description){"Root", .variable_bytes = 3}, &root));
    assert_ok(db_image_add_class(app, root, &(struct db_description){"Son", .variable_bytes = 8}, &son));
    load(app);
    db_object *object = db_object_create(son), *small = db_object_create(root);
    char *first = db_object_variables(object, root);
    uint64_t *second = db_object_variables(object, son);
    assert_true(first >= (char *)(object + 1) && (char *)second >= first + 3);
    assert_int_equal((uintptr_t)second % sizeof *second, 0);
    assert_true(first[2] == 0 && *second == 0);
    assert_int_equal(db_object_set_class(small, son), DB_INVALID_ARGUMENT);
    assert_ok(db_object_set_class(object, root));
    db_release(object);
    db_release(small);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(each_policy_keeps_what_it_promises_and_no_longer),
        WORLD_TEST(replacing_or_removing_releases_the_old_value),
        WORLD_TEST(an_unknown_policy_or_a_value_that_cannot_be_copied_changes_nothing),
        WORLD_TEST(behaviour_26_a_value_is_released_once_though_the_owner_changes_class),
        WORLD_TEST(behaviour_27_initialize_may_associate_and_nil_takes_nil),
        WORLD_TEST(a_value_associated_during_dealloc_is_released_too),
        WORLD_TEST(many_owners_and_keys_stay_apart_while_others_come_and_go),
        WORLD_TEST(variables_are_zeroed_aligned_and_separate_for_each_class),
    };
    return run_for_strategies("", tests, COUNT_OF(tests));
}
