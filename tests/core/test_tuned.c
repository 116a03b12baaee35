// tuned removes the answers that a change names, and keeps every other.
#include "core/meter.h"

static db_class *root, *son;
static const db_selector *selectors;
static struct db_names names;

static size_t entries_held(void)
{
    size_t held = 0;
    for (size_t index = 0; index < names.count; index++)
        held += db_cached(son, selectors[index], NULL) != NULL;
    return held;
}

static void warm_up(size_t count)
{
    meter_start(DB_POLICY_DEFAULT);
    db_image *app = new_image();
    names = numbered_names(0, count);
    root = new_numbered_class(app, "Root", NULL, names, 0);
    son = new_class(app, "Son", root, "");
    assert_ok(db_image_set_selector_references(app, names, &selectors));
    load(app);
    for (size_t index = 0; index < count; index++)
        assert_ptr_equal(db_lookup_from(son, selectors[index]), numbered_body(index));
    assert_int_equal(entries_held(), count);
}

// Makes one kind of change to each selector in turn.
static void change(size_t index, db_imp imp)
{
    if (index % 4 == 0) {
        db_image *late = new_image();
        struct db_description description = {
            .name = "Late", .instance_methods = DB_METHOD_ARRAY({names.items[index], NULL, imp})};
        assert_ok(db_image_add_category(late, root, &description, NULL));
        load(late);
    } else if (index % 4 == 1) {
        assert_ok(db_class_add_method(son, selectors[index], imp, NULL));
    } else if (index % 4 == 2) {
        assert_ok(db_class_replace_method(root, selectors[index], imp, NULL, NULL));
    } else {
        db_method_set_imp(method(son, names.items[index]), imp);
    }
}

static void assert_changes_remove_single_entries(size_t step)
{
    size_t changes = 0;
    for (size_t index = 0; index < names.count; index += step, changes++) {
        meter_reset();
        change(index, numbered_body(index + 1));
        assert_int_equal(meter.counts.events[DB_EVENT_CACHE_FLUSHED], 0);
        assert_int_equal(metered_events(DB_EVENT_ENTRY_CHANGED, son), 1);
        assert_null(db_cached(son, selectors[index], NULL));
    }
    assert_int_equal(entries_held(), names.count - changes);
    for (size_t index = 0; index < names.count; index++)
        assert_ptr_equal(db_lookup_from(son, selectors[index]), numbered_body(index + (index % step == 0)));
}

TEST(a_change_removes_one_entry_and_flushes_nothing)
{
    warm_up(100);
    assert_changes_remove_single_entries(3);
}

TEST(so_it_does_in_a_table_of_more_than_65536_slots)
{
    warm_up(70000);
    assert_changes_remove_single_entries(701);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_change_removes_one_entry_and_flushes_nothing),
        WORLD_TEST(so_it_does_in_a_table_of_more_than_65536_slots),
    };
    return run_for_strategies("tuned", tests, COUNT_OF(tests));
}
