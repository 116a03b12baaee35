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

static void override_first(db_class *cls, size_t count, size_t first_body)
{
    db_method methods[100];
    for (size_t index = 0; index < count; index++)
        methods[index] = (db_method){names.items[index], NULL, numbered_body(first_body + index)};
    db_image *late = new_image();
    struct db_description description = {.name = "Late", .instance_methods = {methods, count}};
    assert_ok(db_image_add_category(late, cls, &description, NULL));
    meter_reset();
    load(late);
}

static void assert_answers(db_class *cls, size_t count, size_t first_body)
{
    for (size_t index = 0; index < count; index++)
        assert_ptr_equal(db_lookup_from(cls, selectors[index]), numbered_body(first_body + index));
}

TEST(a_category_removes_up_to_64_answers_singly_and_flushes_for_more)
{
    warm_up(100);
    override_first(root, 64, 100);
    assert_int_equal(meter.counts.events[DB_EVENT_ENTRY_CHANGED], 64);
    assert_int_equal(entries_held(), 36);
    assert_answers(son, 64, 100);
    override_first(root, 65, 200);
    assert_int_equal(metered_events(DB_EVENT_CACHE_FLUSHED, son), 1);
    assert_answers(son, 65, 200);
}

TEST(a_run_of_wide_changes_stops_visiting_idle_caches_and_keeps_busy_ones)
{
    db_class *idle[300];
    warm_up(100);
    db_image *image = new_image();
    for (size_t index = 0; index < COUNT_OF(idle); index++)
        idle[index] = new_class(image, text("Idle%zu", index), root, "");
    load(image);
    for (size_t turn = 0; turn < 2; turn++) {
        for (size_t index = 0; index < COUNT_OF(idle); index++)
            assert_ptr_equal(db_lookup_from(idle[index], selectors[99]), numbered_body(99));
        for (size_t change = 1; change <= 7; change++) {
            override_first(root, 16, change);
            assert_int_equal(entries_held(), 84);
            assert_answers(son, 16, change);
            assert_int_equal(db_cached(idle[0], selectors[99], NULL) != NULL, change <= 4);
        }
        assert_int_equal(meter.counts.events[DB_EVENT_CLASS_VISITED], 16 + 1); // the tree's steps, and Son
    }
    assert_answers(idle[0], 16, 7);
    override_first(root, 1, 500);
    assert_answers(idle[0], 1, 500);
}

// The sizes lie on both sides of a short scan and of the longest, and the searches earn a hash table.
TEST(an_index_of_any_size_finds_the_newest_method_as_categories_arrive)
{
    for (const size_t *size = (const size_t[]){100, 129, 1000, 16383, 16384, 0}; *size; size++) {
        warm_up(*size);
        for (size_t change = 1; change <= 30; change++) {
            override_first(root, 100 - change, change);
            for (size_t index = 0; index < 100 - change; index++)
                assert_ptr_equal(db_search(son, selectors[index]), numbered_body(change + index));
        }
        for (size_t index = 70; index < *size; index++)
            assert_ptr_equal(db_search(son, selectors[index]), numbered_body(index < 99 ? 99 : index));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_change_removes_one_entry_and_flushes_nothing),
        WORLD_TEST(so_it_does_in_a_table_of_more_than_65536_slots),
        WORLD_TEST(a_category_removes_up_to_64_answers_singly_and_flushes_for_more),
        WORLD_TEST(a_run_of_wide_changes_stops_visiting_idle_caches_and_keeps_busy_ones),
        WORLD_TEST(an_index_of_any_size_finds_the_newest_method_as_categories_arrive),
    };
    return run_for_strategies("tuned", tests, COUNT_OF(tests));
}
