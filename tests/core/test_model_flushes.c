// Which caches each change visits and erases in the objc4 models.
#include "core/meter.h"

// Root has the subclasses Base and Side. Base has Heir, which inherits -run, Rebel, which overrides it, and
// Idle, which never sends it. Other is a second root. Lazy, under Base, is never realized.
static db_class *root, *base, *heir, *rebel, *idle, *side, *other, *lazy;
static db_class **const warmed[] = {&root, &base, &heir, &rebel, &idle, &side, &other};

#define BASE_CLASSES "Base, Heir, Rebel, Idle"
#define BASE_METACLASSES "+Base, +Heir, +Rebel, +Idle"
#define BASE_BOTH BASE_CLASSES ", " BASE_METACLASSES
#define ROOT_METACLASSES "+Root, " BASE_METACLASSES ", +Side"
#define ROOT_BOTH "Root, " BASE_CLASSES ", Side, " ROOT_METACLASSES
#define EVERYTHING "Root, " BASE_CLASSES ", Side, Other, " ROOT_METACLASSES ", +Other"

static void prepare(void)
{
    meter_start(DB_POLICY_DEFAULT);
    db_image *app = new_image();
    root = new_class(app, "Root", NULL, "-ping");
    base = new_class(app, "Base", root, "-run -walk");
    heir = new_class(app, "Heir", base, "");
    rebel = new_class(app, "Rebel", base, "-run");
    idle = new_class(app, "Idle", base, "");
    lazy = new_class(app, "Lazy", base, "");
    side = new_class(app, "Side", root, "");
    other = new_class(app, "Other", NULL, "-ping");
    load(app);
    // The last rounds refill what growth dropped.
    for (size_t index = 0; index < 4 * COUNT_OF(warmed); index++) {
        db_class *cls = *warmed[index % COUNT_OF(warmed)];
        assert_sent(cls, "-ping");
        assert_sent(cls, "+ping");
        if (cls == base || cls == heir || cls == rebel)
            assert_sent(cls, "-run");
    }
    meter_reset();
}

// Found by listing, since db_class_get_method would fill a cache.
static db_method_handle own_method(db_class *cls, const char *name)
{
    db_method_handle handles[2];
    size_t count = 0;
    assert_ok(db_class_list_methods(cls, handles, 2, &count));
    assert_int_equal(count, 2);
    return handles[db_method_imp(handles[1]) == body(text("-[%s %s]", cls->name, name))];
}

// Every cache held -ping, so one without it has been erased.
static const char *erased(void)
{
    for (size_t index = 0; index < 2 * COUNT_OF(warmed); index++) {
        db_class *cls = *warmed[index % COUNT_OF(warmed)] + index / COUNT_OF(warmed);
        bool empty = !db_cached(cls, selector("ping"), NULL);
        assert_int_equal(metered_events(DB_EVENT_CACHE_FLUSHED, cls), empty);
        if (empty)
            log_call(text("%s%s", cls->is_metaclass ? "+" : "", cls->name));
    }
    return take_calls();
}

#define assert_flush(visits, names)                                                                          \
    do {                                                                                                     \
        assert_string_equal(erased(), names);                                                                \
        assert_int_equal(meter.counts.events[DB_EVENT_CLASS_VISITED], visits);                               \
    } while (0)

static void attach(db_class **cls, const char *members)
{
    prepare();
    db_image *late = new_image();
    new_category(late, "Late", *cls, members);
    load(late);
}

TEST(a_category_on_an_ordinary_class)
{
    attach(&base, "-extra");
    assert_flush(BY_VERSION(8, 4), BY_VERSION(BASE_BOTH, BASE_CLASSES));
}

TEST(a_category_on_an_ordinary_metaclass)
{
    attach(&base, "+extra");
    assert_flush(BY_VERSION(4 + 6, 4), BY_VERSION(ROOT_METACLASSES, BASE_METACLASSES));
}

TEST(a_category_on_a_root_class)
{
    attach(&root, "-extra");
    assert_flush(12, ROOT_BOTH);
}

TEST(a_category_on_a_root_metaclass)
{
    attach(&root, "+extra");
    assert_flush(BY_VERSION(12, 6), ROOT_METACLASSES);
}

TEST(a_category_without_methods_or_on_an_unrealized_class)
{
    attach(&base, "@height <Measurable>");
    assert_flush(0, "");
    attach(&lazy, "-extra +extra");
    assert_ok(db_class_realize(lazy));
    assert_flush(0, "");
}

TEST(adding_a_method)
{
    prepare();
    assert_int_equal(db_class_add_method(base, selector("run"), new_body("no"), NULL), DB_METHOD_EXISTS);
    assert_flush(0, "");
    assert_ok(db_class_add_method(base, selector("extra"), new_body("extra"), NULL));
    assert_flush(BY_VERSION(8, 4), BY_VERSION(BASE_BOTH, BASE_CLASSES));
}

TEST(replacing_a_method_that_is_new)
{
    prepare();
    assert_ok(db_class_replace_method(base, selector("extra"), new_body("extra"), NULL, NULL));
    assert_flush(BY_VERSION(8, 4), BY_VERSION(BASE_BOTH, BASE_CLASSES));
}

TEST(replacing_a_method_of_the_class)
{
    prepare();
    assert_ok(db_class_replace_method(base, selector("run"), new_body("new"), NULL, NULL));
    assert_flush(BY_VERSION(8, 4), BY_VERSION(BASE_BOTH, "Base, Heir"));
}

TEST(setting_a_body)
{
    prepare();
    db_method_set_imp(own_method(base, "run"), NULL);
    db_method_set_imp((db_method_handle){0}, new_body("no"));
    assert_flush(0, "");
    db_method_set_imp(own_method(base, "run"), new_body("new"));
    assert_flush(14, BY_VERSION(EVERYTHING, "Base, Heir"));
}

TEST(behaviour_19_exchanging_spares_caches_without_either_method_in_951)
{
    prepare();
    db_method_exchange(own_method(base, "run"), (db_method_handle){0});
    assert_flush(0, "");
    db_method_exchange(own_method(base, "walk"), own_method(base, "run"));
    assert_flush(14, BY_VERSION(EVERYTHING, "Base, Heir"));
}

TEST(changing_the_superclass)
{
    prepare();
    assert_ok(db_class_set_superclass(base, side, NULL));
    assert_flush(8, BASE_BOTH);
}

TEST(flushing_on_request)
{
    prepare();
    db_flush_caches(runtime, base);
    assert_flush(8, BASE_BOTH);
    prepare();
    db_flush_caches(runtime, root);
    assert_flush(12, ROOT_BOTH);
    prepare();
    db_flush_caches(runtime, lazy);
    assert_flush(0, "");
    db_flush_caches(runtime, NULL);
    assert_flush(14, EVERYTHING);
    assert_int_equal(db_runtime_usage(runtime).garbage_bytes, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_category_on_an_ordinary_class),
        WORLD_TEST(a_category_on_an_ordinary_metaclass),
        WORLD_TEST(a_category_on_a_root_class),
        WORLD_TEST(a_category_on_a_root_metaclass),
        WORLD_TEST(a_category_without_methods_or_on_an_unrealized_class),
        WORLD_TEST(adding_a_method),
        WORLD_TEST(replacing_a_method_that_is_new),
        WORLD_TEST(replacing_a_method_of_the_class),
        WORLD_TEST(setting_a_body),
        WORLD_TEST(behaviour_19_exchanging_spares_caches_without_either_method_in_951),
        WORLD_TEST(changing_the_superclass),
        WORLD_TEST(flushing_on_request),
    };
    return run_for_strategies("objc4-", tests, COUNT_OF(tests));
}
