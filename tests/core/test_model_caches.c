// The objc4 models' method caches, by exact counts.
#include "core/meter.h"

#include <stdalign.h>
#include <string.h>

enum {
    METHODS = 250
};

// Each capacity in turn: the most entries it holds, and its size in bytes.
static const struct shape {
    const char *name;
    struct {
        size_t entries, bytes;
    } tables[5];
    size_t bytes_at_64;
} shapes[] = {
    {"objc4-680", {{3, 80}, {6, 144}, {12, 272}, {24, 528}, {48, 1040}}, 1040},
    {"objc4-951", {{2, 64}, {5, 128}, {11, 256}, {23, 512}, {47, 1024}}, 1024},
    {"objc4-951-small", {{2, 64}, {5, 128}, {11, 256}, {23, 512}, {47, 1024}}, 1024},
    {"objc4-951-arm64", {{2, 32}, {4, 64}, {8, 128}, {14, 256}, {28, 512}}, 1024},
};

static const struct shape *shape;
static db_class *root, *son;
static db_selector selectors[METHODS];

// Leaves both classes initialized, with empty instance caches and no garbage.
static void prepare(void)
{
    for (shape = shapes; strcmp(shape->name, strategy->name) != 0; shape++)
        assert_true(shape + 1 < shapes + COUNT_OF(shapes));
    meter_start(DB_POLICY_DEFAULT);
    const char *members = "+make";
    for (size_t index = 0; index < METHODS; index++)
        members = text("%s -method%zu", members, index);
    db_image *app = new_image();
    root = new_class(app, "Root", NULL, members);
    son = new_class(app, "Son", root, "-own");
    load(app);
    for (size_t index = 0; index < METHODS; index++)
        selectors[index] = selector(text("method%zu", index));
    // The second is cached in every version, so the flush below makes the garbage list itself.
    assert_sent(son, "+make");
    assert_sent(son, "+make");
    assert_ptr_equal(db_search(son, selector("absent")), db_forward);
    db_flush_caches(runtime, NULL);
    meter_reset();
}

static size_t entries_held(db_class *cls)
{
    size_t count = 0;
    for (size_t index = 0; index < METHODS; index++)
        count += db_cached(cls, selectors[index], NULL) != NULL;
    return count;
}

static void fill_until_table_has(size_t bytes)
{
    for (size_t index = 0; meter.largest_size < bytes; index++) {
        assert_true(index < METHODS);
        db_lookup_from(son, selectors[index]);
    }
    assert_int_equal(meter.largest_size, bytes);
}

TEST(a_cache_doubles_at_its_limit_and_drops_every_entry)
{
    prepare();
    size_t next = 0, garbage = 0;
    for (size_t table = 0; table < COUNT_OF(shape->tables); table++) {
        meter_reset();
        for (size_t held = 1; held <= shape->tables[table].entries; held++) {
            db_lookup_from(son, selectors[next++]);
            assert_int_equal(entries_held(son), held);
        }
        assert_string_equal(metered_sizes(), text("%zu", shape->tables[table].bytes));
        assert_string_equal(metered_calls(), "calloc 1");
        assert_int_equal(db_runtime_usage(runtime).garbage_bytes, garbage);
        garbage += shape->tables[table].bytes;
    }
    db_lookup_from(son, selectors[next]);
    assert_int_equal(entries_held(son), 1);
}

TEST(erasing_keeps_the_capacity_and_skips_an_empty_cache)
{
    prepare();
    fill_until_table_has(shape->tables[3].bytes);
    db_flush_caches(runtime, NULL);
    meter_reset();
    db_flush_caches(runtime, son);
    assert_int_equal(meter.counts.events[DB_EVENT_CACHE_FLUSHED], 0);
    assert_int_equal(entries_held(son), 0);
    for (size_t index = 0; index < shape->tables[3].entries; index++)
        db_lookup_from(son, selectors[index]);
    assert_string_equal(metered_sizes(), text("%zu", shape->tables[3].bytes));
    assert_int_equal(entries_held(son), shape->tables[3].entries);
}

TEST(garbage_is_freed_all_at_once_at_32_kib)
{
    prepare();
    fill_until_table_has(shape->bytes_at_64);
    db_flush_caches(runtime, NULL);
    meter_reset();
    for (size_t tables = 1; tables <= 64; tables++) {
        db_lookup_from(son, selectors[0]);
        db_flush_caches(runtime, son);
        assert_int_equal(db_runtime_usage(runtime).garbage_bytes, tables % 32 * shape->bytes_at_64);
    }
    assert_string_equal(metered_calls(), "calloc 64, free 64");
}

TEST(only_680_grows_past_65536_buckets)
{
    prepare();
    const size_t count = 125000;
    db_image *late = new_image();
    const db_selector *references = NULL;
    assert_ok(db_image_set_selector_references(late, numbered_names(0, count), &references));
    load(late);
    meter_reset();
    for (size_t index = 0; index < count; index++)
        db_lookup_from(son, references[index]);
    assert_int_equal(meter.largest_size, BY_VERSION(16 * (131072 + 1), 16 * 65536));
    assert_null(db_cached(son, references[90000], NULL));
    assert_ptr_equal(db_cached(son, references[count - 1], NULL), db_forward);
}

TEST(probes_start_at_the_low_address_bits_and_step_by_the_architecture)
{
    // In a table of 16 buckets these hash to 4, 5 and 4, with or without arm64's shift by 7.
    static alignas(4096) const char names[128] = {[4] = 'a', [16 + 5] = 'b', [32 + 4] = 'c'};
    prepare();
    db_image *late = new_image();
    const db_selector *references = NULL;
    assert_ok(db_image_set_selector_references(late, DB_NAME_ARRAY(names + 4, names + 21, names + 36),
                                               &references));
    load(late);
    assert_ptr_equal(references[0], names + 4);
    meter_reset();
    fill_until_table_has(BY_VERSION(272, 256));
    db_flush_caches(runtime, son);
    const size_t expected[] = {1, 1, strstr(strategy->name, "arm64") ? 2 : 3};
    for (size_t index = 0; index < COUNT_OF(expected); index++) {
        size_t probes = 0;
        db_lookup_from(son, references[index]);
        assert_ptr_equal(db_cached(son, references[index], &probes), db_forward);
        assert_int_equal(probes, expected[index]);
    }
}

TEST(a_miss_reads_a_superclass_cache_but_fills_only_its_own)
{
    prepare();
    db_lookup_from(son, selectors[0]);
    assert_int_equal(metered_events(DB_EVENT_LIST_SEARCHED, root), 1);
    assert_int_equal(entries_held(root), 0);
    db_lookup_from(root, selectors[1]);
    meter_reset();
    assert_ptr_equal(db_lookup_from(son, selectors[1]), body("-[Root method1]"));
    assert_int_equal(metered_events(DB_EVENT_LIST_SEARCHED, son), 1);
    assert_int_equal(metered_events(DB_EVENT_CACHE_PROBED, root), 1);
    assert_int_equal(metered_events(DB_EVENT_LIST_SEARCHED, root), 0);
    meter_reset();
    db_lookup_from(son, selectors[1]);
    assert_int_equal(meter.event_count, 0);
}

TEST(a_forwarded_send_searches_every_list_twice_and_is_cached)
{
    prepare();
    db_image *late = new_image();
    for (int index = 0; index < 5; index++)
        new_category(late, "Extra", son, "-extra");
    load(late);
    meter_reset();
    assert_int_equal(try_send(son, "-absent"), DB_UNRECOGNIZED_SELECTOR);
    assert_int_equal(metered_events(DB_EVENT_LIST_SEARCHED, son), 2 * 6);
    assert_ptr_equal(db_cached(son, selector("absent"), NULL), db_forward);
    assert_ptr_equal(db_cached(son->isa, selector("resolveInstanceMethod:"), NULL), db_forward);
}

TEST(a_super_send_fills_the_cache_of_the_superclass)
{
    prepare();
    assert_ok(db_send_super(&(db_object){son}, son, selectors[0], 0, NULL));
    assert_int_equal(entries_held(root), 1);
    assert_int_equal(entries_held(son), 0);
}

TEST(only_680_caches_the_message_that_triggers_initialize)
{
    prepare();
    db_image *late = new_image();
    db_class *fresh = new_class(late, "Fresh", root, "");
    load(late);
    for (int repeat = 0; repeat < 3; repeat++)
        db_lookup_from(fresh, selectors[0]);
    assert_int_equal(metered_events(DB_EVENT_MISS, fresh), BY_VERSION(1, 2));
}

TEST(big_lists_are_sorted_in_place_by_selector_address_and_counted_as_rewritten)
{
    if (strstr(strategy->name, "small"))
        skip();
    prepare();
    const db_method_list *list = db_class_lists(root, DB_METHODS).items[0];
    for (size_t index = 1; index < list->count; index++)
        assert_true((uintptr_t)list->methods[index - 1].name < (uintptr_t)list->methods[index].name);
    assert_int_equal(db_runtime_usage(runtime).rewritten_bytes, 3 * 8 + 24 * (METHODS + 2));
}

// The sequence was measured on Apple's code, built for x86-64.
TEST(caches_grow_where_those_of_apple_s_own_951_do)
{
    if (strategy->rules == DB_RULES_680 || strstr(strategy->name, "arm64"))
        skip();
    prepare();
    db_image *late = new_image();
    const db_selector *references = NULL;
    struct db_names names = numbered_names(0, 50000);
    assert_ok(db_image_set_selector_references(late, names, &references));
    load(late);
    const char *growths = "";
    for (size_t index = 0; index < names.count; index++) {
        db_lookup_from(son, references[index]);
        if (index && !db_cached(son, references[index - 1], NULL))
            growths = text("%s %zu", growths, index + 1);
    }
    assert_string_equal(growths, " 3 8 19 42 89 184 375 758 1525 3060 6131 12274 24561 49136");
}

TEST(getting_a_cached_method_takes_the_slow_path_and_in_951_grows_a_full_cache)
{
    prepare();
    size_t full = shape->tables[0].entries;
    for (size_t index = 0; index < full; index++) {
        method(son, text("method%zu", index));
        assert_int_equal(entries_held(son), index + 1);
    }
    meter_reset();
    assert_ptr_equal(db_method_imp(method(son, "method0")), body("-[Root method0]"));
    assert_int_equal(metered_events(DB_EVENT_MISS, son), 1);
    assert_int_equal(entries_held(son), BY_VERSION(full, 1));
    method(son, "method0");
    assert_int_equal(entries_held(son), BY_VERSION(full, 1));
}

TEST(getting_a_missing_method_asks_the_resolver_again_only_in_951)
{
    prepare();
    assert_ok(db_class_add_method(son->isa, selector("resolveInstanceMethod:"), new_body("asked"), NULL));
    assert_null(method(son, "absent").method);
    assert_null(method(son, "absent").method);
    assert_calls(BY_VERSION("asked", "asked, asked"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_cache_doubles_at_its_limit_and_drops_every_entry),
        WORLD_TEST(erasing_keeps_the_capacity_and_skips_an_empty_cache),
        WORLD_TEST(garbage_is_freed_all_at_once_at_32_kib),
        WORLD_TEST(only_680_grows_past_65536_buckets),
        WORLD_TEST(probes_start_at_the_low_address_bits_and_step_by_the_architecture),
        WORLD_TEST(a_miss_reads_a_superclass_cache_but_fills_only_its_own),
        WORLD_TEST(a_forwarded_send_searches_every_list_twice_and_is_cached),
        WORLD_TEST(a_super_send_fills_the_cache_of_the_superclass),
        WORLD_TEST(only_680_caches_the_message_that_triggers_initialize),
        WORLD_TEST(getting_a_cached_method_takes_the_slow_path_and_in_951_grows_a_full_cache),
        WORLD_TEST(getting_a_missing_method_asks_the_resolver_again_only_in_951),
        WORLD_TEST(big_lists_are_sorted_in_place_by_selector_address_and_counted_as_rewritten),
        WORLD_TEST(caches_grow_where_those_of_apple_s_own_951_do),
    };
    return run_for_strategies("objc4-", tests, COUNT_OF(tests));
}
