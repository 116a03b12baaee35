// Fails each allocation in turn. A call that says so is repeated, and the story must end as it does when
// nothing fails: the same bodies run, once each, and nothing leaks.
#include "core/world.h"

static struct {
    size_t made, doomed;
    bool lasting; // every later allocation fails too, until the call is repeated
    bool exhausted;
} fault;

static bool allow(void *context __attribute__((unused)), size_t bytes __attribute__((unused)))
{
    if (fault.made++ != fault.doomed)
        return !fault.exhausted;
    fault.exhausted = fault.lasting;
    return false;
}

// Out of memory may be reported only once an allocation has failed, and not again after it has passed.
#define SURVIVE(call)                                                                                        \
    do {                                                                                                     \
        db_status status = (call);                                                                           \
        if (status == DB_NO_MEMORY) {                                                                        \
            assert_true(fault.made > fault.doomed);                                                          \
            fault.exhausted = false;                                                                         \
            status = (call);                                                                                 \
        }                                                                                                    \
        assert_ok(status);                                                                                   \
    } while (0)
#define SURVIVE_NULL(call) SURVIVE((call) ? DB_OK : DB_NO_MEMORY)

static db_class *root, *son, *lazy;
static db_image *bundle;

static db_selector surviving_selector(const char *name)
{
    db_selector result = 0;
    SURVIVE_NULL(result = db_selector_register(runtime, name));
    return result;
}

static db_object *surviving_object(void)
{
    db_object *result = NULL;
    SURVIVE_NULL(result = db_object_create(son));
    return result;
}

ACTION(load_the_bundle)
{
    SURVIVE(db_runtime_load(runtime, &bundle, 1));
    return 0;
}

ACTION(make_copy)
{
    return (uintptr_t)surviving_object();
}

static void launch(void)
{
    db_image *images[] = {new_image(), new_image()};
    root = new_class(images[0], "Root", NULL, "+load +initialize -run -walk -copy @age");
    son = new_class(images[1], "Son", root, "+load -own");
    lazy = new_class(images[0], "Lazy", root, "-run <Base>");
    new_category(images[0], "A", root, "+load -run @height <Measurable>");
    // More than fit in objc4-951's stack buffer.
    for (int index = 0; index < 67; index++)
        new_category(images[1], text("C%d", index), lazy, index % 22 ? "-run" : "-run +make @size <Extra>");
    const db_selector *references = NULL;
    assert_ok(db_image_set_selector_references(images[1], numbered_names(0, 100), &references));
    bundle = new_image();
    new_category(bundle, "Bundle", new_class(bundle, "Plugin", son, "+load"), "+load");
    set_action("+[Son load]", load_the_bundle);
    set_action("-[Root copy]", make_copy);
    SURVIVE(db_runtime_prelink(runtime, images, 1));
    SURVIVE(db_runtime_load(runtime, images, 2));
    assert_calls("+[Root load], +[Root(A) load], +[Son load], +[Plugin load], +[Plugin(Bundle) load]");
    assert_string_equal(db_selector_name(runtime, references[99]), "n99:");
}

static void send_and_change(void)
{
    SURVIVE(try_send(son, "-run"));
    SURVIVE(try_send(lazy, "-run"));
    SURVIVE(try_send(lazy, "+make"));
    assert_calls("+[Root initialize], +[Root initialize] for Son, -[Root(A) run], "
                 "+[Root initialize] for Lazy, -[Lazy(C66) run], +[Lazy(C66) make]");
    db_image *late = new_image();
    db_category *order[2];
    order[1] = new_category(late, "Late", root, "-run +make @weight <Late>");
    order[0] = new_category(late, "Later", son, "-walk");
    SURVIVE(db_runtime_load_in_order(runtime, &late, 1, order, 2));
    SURVIVE(try_send(son, "-run"));
    db_selector added = surviving_selector("added"), walk = surviving_selector("walk");
    db_imp first = new_body("added"), second = new_body("replaced");
    SURVIVE(db_class_add_method(root, added, first, "v@:"));
    SURVIVE(try_send(son, "-added"));
    SURVIVE(db_class_replace_method(son, added, second, "v@:", NULL));
    db_method_handle handles[2];
    SURVIVE(db_class_get_method(son, added, &handles[0]));
    SURVIVE(db_class_get_method(son, walk, &handles[1]));
    db_method_exchange(handles[0], handles[1]);
    SURVIVE(try_send(son, "-added"));
    SURVIVE(db_class_set_superclass(son, lazy, NULL));
    SURVIVE(try_send(son, "-run"));
    db_flush_caches(runtime, NULL);
    SURVIVE(try_send(son, "-walk"));
    assert_calls("-[Root(Late) run], added, -[Son(Later) walk], -[Lazy(C66) run], replaced");
}

// A repeated call must not attach anything twice.
static void count_members(void)
{
    size_t count = 0;
    SURVIVE(db_class_list_methods(lazy, NULL, 0, &count));
    assert_int_equal(count, 68);
    SURVIVE(db_class_list_protocols(lazy, NULL, 0, &count));
    assert_int_equal(count, 5);
    SURVIVE(db_class_list_methods(root, NULL, 0, &count));
    assert_int_equal(count, 6);
    SURVIVE(db_class_list_properties(root, NULL, 0, &count));
    assert_int_equal(count, 3);
}

static void associate(void)
{
    static const char keys[12];
    db_thread *thread = NULL;
    SURVIVE_NULL(thread = db_thread_register(runtime));
    db_object *owner = surviving_object(), *value = surviving_object(), *got = NULL;
    db_pool pool = {0};
    for (size_t index = 0; index < COUNT_OF(keys); index++) {
        SURVIVE(db_association_set(owner, keys + index, value,
                                   index % 2 ? DB_ASSOCIATE_COPY : DB_ASSOCIATE_RETAIN));
        SURVIVE(db_association_get(owner, keys + index, &pool, &got));
        assert_true(got && (got == value) == (index % 2 == 0));
    }
    db_release(value);
    db_release(owner);
    db_pool_drain(&pool);
    db_thread_unregister(thread);
}

TEST(the_runtime_survives_each_failed_allocation)
{
    for (size_t mode = 0; mode < 6; mode++) {
        struct db_runtime_options options = {.policy = (db_policy)(1 + mode / 2), .gate = {allow, NULL}};
        for (fault.doomed = 0;; fault.doomed++) {
            fault.made = 0;
            fault.lasting = mode % 2;
            fault.exhausted = false;
            SURVIVE(world_try_restart(options));
            launch();
            send_and_change();
            count_members();
            associate();
            if (fault.made <= fault.doomed)
                break;
        }
        assert_true(fault.doomed > 40);
    }
}

TEST(an_image_survives_each_failed_allocation)
{
    for (fault.doomed = 0;; fault.doomed++) {
        fault.made = 0;
        fault.lasting = fault.exhausted = false;
        struct db_description description = {.name = "Root",
                                             .instance_methods =
                                                 DB_METHOD_ARRAY({"run", NULL, new_body("run")}),
                                             .protocols = DB_NAME_ARRAY("Running")};
        db_image *image = NULL;
        const db_selector *references = NULL;
        SURVIVE_NULL(image = db_image_create("App", &(struct db_allocation_gate){allow, NULL}));
        SURVIVE(db_image_add_class(image, NULL, &description, &root));
        for (int index = 0; index < 100; index++)
            SURVIVE(db_image_add_category(image, root, &description, NULL));
        SURVIVE(db_image_set_selector_references(image, numbered_names(0, 1000), &references));
        SURVIVE(db_runtime_load(runtime, &image, 1));
        assert_send_calls(root, "-run", "run");
        assert_int_equal(db_class_lists(root, DB_METHODS).count, 101);
        world_restart((struct db_runtime_options){0});
        db_image_destroy(image);
        if (fault.made <= fault.doomed)
            break;
    }
    assert_true(fault.doomed > 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(the_runtime_survives_each_failed_allocation),
        WORLD_TEST(an_image_survives_each_failed_allocation),
    };
    return run_for_strategies("", tests, COUNT_OF(tests));
}
