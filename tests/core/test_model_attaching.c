// What attachLists and attachCategories allocate and move, under each policy and version, and how the
// versions keep associated objects.
#include "core/meter.h"

enum {
    LISTS = 1000
};

static uint64_t lists[LISTS]; // only their addresses matter

// Attaches the first `total` lists, `batch` at a time, so that the highest ends up first.
static const char *attach_lists(db_policy policy, size_t total, size_t batch)
{
    db_heap heap = {0};
    db_list_array array = {0};
    size_t moved = 0;
    for (size_t done = 0; done < total; done += batch) {
        void *added[LISTS];
        for (size_t index = 0; index < batch; index++)
            added[index] = &lists[done + batch - 1 - index];
        assert_ok(db_attach_lists(&heap, policy, &array, added, batch, &moved));
        assert_ok(db_attach_lists(&heap, policy, &array, NULL, 0, &moved));
    }
    struct db_lists view = db_list_array_view(&array);
    assert_int_equal(view.count, total);
    for (size_t index = 0; index < total; index++)
        assert_ptr_equal(view.items[index], &lists[total - 1 - index]);
    const char *result =
        text("%s; live %zu, moved %zu", describe_calls((struct db_heap_counts){0}, heap.counts),
             (size_t)heap.counts.live_bytes, moved);
    db_list_array_release(&heap, &array);
    assert_int_equal(heap.counts.live_bytes, 0);
    return result;
}

TEST(one_list_needs_no_block)
{
    for (db_policy policy = DB_POLICY_REALLOC_MEMMOVE; policy <= DB_POLICY_HEADROOM; policy++)
        assert_string_equal(attach_lists(policy, 1, 1), "; live 0, moved 0");
}

TEST(realloc_memmove_keeps_no_spare_room)
{
    db_policy policy = DB_POLICY_REALLOC_MEMMOVE;
    assert_string_equal(attach_lists(policy, 2, 1), "malloc 1; live 24, moved 8");
    assert_string_equal(attach_lists(policy, 10, 10), "malloc 1; live 88, moved 0");
    assert_string_equal(attach_lists(policy, 30, 10), "malloc 1, realloc 2; live 248, moved 240");
    assert_string_equal(attach_lists(policy, 1000, 1), "malloc 1, realloc 998; live 8008, moved 3996000");
}

TEST(malloc_copy_replaces_the_block_each_time)
{
    db_policy policy = DB_POLICY_MALLOC_COPY;
    assert_string_equal(attach_lists(policy, 2, 1), "malloc 1; live 24, moved 8");
    assert_string_equal(attach_lists(policy, 10, 10), "malloc 1; live 88, moved 0");
    assert_string_equal(attach_lists(policy, 30, 10), "malloc 3, free 2; live 248, moved 240");
    assert_string_equal(attach_lists(policy, 1000, 1), "malloc 999, free 998; live 8008, moved 3996000");
}

// Capacities go 3, 7, 15 and so on to 1,023, or in hundreds 1, 3, 7, 15.
TEST(headroom_moves_each_pointer_about_once)
{
    assert_string_equal(attach_lists(DB_POLICY_HEADROOM, 1000, 1), "malloc 9, free 8; live 8192, moved 8104");
    assert_string_equal(attach_lists(DB_POLICY_HEADROOM, 1000, 100),
                        "malloc 4, free 3; live 12008, moved 8800");
}

static db_class *root, *son;

// Root is realized, and Son is not.
static void prepare(db_policy policy)
{
    meter_start(policy);
    db_image *app = new_image();
    root = new_class(app, "Root", NULL, "-run");
    son = new_class(app, "Son", root, "-run");
    load(app);
    assert_ptr_equal(db_search(root, selector("run")), body("-[Root run]"));
    meter_reset();
}

static void load_categories(db_class *cls, size_t count, const char *members)
{
    db_image *late = new_image();
    for (size_t index = 0; index < count; index++)
        new_category(late, text("C%zu", index), cls, members);
    meter_reset();
    load(late);
}

TEST(a_realized_class_takes_categories_one_at_a_time)
{
    prepare(DB_POLICY_DEFAULT);
    load_categories(root, 2, "-run");
    load_categories(root, 10, "-run");
    assert_string_equal(metered_calls(),
                        BY_VERSION("malloc 30, calloc 10, realloc 10, free 40", "malloc 10, free 10"));
    assert_int_equal(metered_events(DB_EVENT_LISTS_ATTACHED, root), 10);
    assert_int_equal(metered_events(DB_EVENT_CLASS_VISITED, root), 10);
    assert_int_equal(meter.counts.bytes_moved, 8 * (3 + 12) * 10 / 2);
}

TEST(a_policy_brings_its_own_scratch_space_to_any_strategy)
{
    const char *expected[] = {"malloc 30, calloc 10, realloc 10, free 40", "malloc 10, free 10",
                              "malloc 2, free 2"};
    for (db_policy policy = DB_POLICY_REALLOC_MEMMOVE; policy <= DB_POLICY_HEADROOM; policy++) {
        prepare(policy);
        load_categories(root, 2, "-run");
        load_categories(root, 10, "-run");
        assert_string_equal(metered_calls(), expected[policy - DB_POLICY_REALLOC_MEMMOVE]);
    }
}

TEST(waiting_categories_grow_by_one_in_680_and_by_steps_in_951)
{
    prepare(DB_POLICY_DEFAULT);
    load_categories(son, 1, "-run");
    load_categories(son, 4, "-run");
    assert_string_equal(metered_sizes(), BY_VERSION("32 48 64 80", "32 64 96"));
    load_categories(son, 43, "-run");
    if (strategy->rules == DB_RULES_680)
        assert_string_equal(metered_calls(), "realloc 43");
    else
        assert_string_equal(metered_sizes(), "128 192 256 384 512 768");
    assert_int_equal(meter.counts.events[DB_EVENT_LISTS_ATTACHED], 0);
}

TEST(realizing_attaches_one_batch_in_680_and_batches_of_64_in_951)
{
    const size_t cases[][3] = {{64, 1, 8}, {65, 2, 8 + 8 * 65}, {150, 3, 8 + 8 * 65 + 8 * 129}};
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        size_t count = cases[index][0];
        prepare(DB_POLICY_DEFAULT);
        load_categories(son, count, "-run");
        meter_reset();
        assert_ok(db_class_realize(son));
        assert_int_equal(metered_events(DB_EVENT_LISTS_ATTACHED, son), BY_VERSION(1, cases[index][1]));
        assert_int_equal(meter.counts.bytes_moved, BY_VERSION(8, cases[index][2]));
        assert_int_equal(meter.counts.events[DB_EVENT_CLASS_VISITED], 0);
        struct db_lists attached = db_class_lists(son, DB_METHODS);
        assert_int_equal(attached.count, count + 1);
        for (size_t age = 0; age < count; age++)
            assert_ptr_equal(((db_method_list *)attached.items[age])->methods[0].imp,
                             body(text("-[Son(C%zu) run]", count - 1 - age)));
    }
}

TEST(realizing_allocates_class_rw_t_and_951_defers_its_extension)
{
    prepare(DB_POLICY_DEFAULT);
    assert_ok(db_class_realize(son));
    assert_string_equal(metered_sizes(), BY_VERSION("64 64", "32 32"));
    assert_string_equal(metered_calls(), "calloc 2");
    load_categories(son, 1, "-run");
    assert_string_equal(metered_sizes(), BY_VERSION("16 8 8 8 24", "48 24"));
}

TEST(each_added_method_is_a_list_of_its_own)
{
    prepare(DB_POLICY_DEFAULT);
    load_categories(root, 1, "-run");
    db_selector added[] = {selector("a"), selector("b")};
    meter_reset();
    for (size_t index = 0; index < COUNT_OF(added); index++)
        assert_ok(db_class_add_method(root, added[index], numbered_body(0), NULL));
    assert_string_equal(metered_sizes(), "32 32 32 40");
    assert_int_equal(db_class_lists(root, DB_METHODS).count, 4);
}

// How many attachLists three categories take, on a class with +load in their own image.
static size_t attaches_beside_load(void)
{
    db_image *image = new_image();
    db_class *eager = new_class(image, text("Eager%p", (void *)image), NULL, "+load -run");
    for (int index = 0; index < 3; index++)
        new_category(image, "Extra", eager, "-run");
    load(image);
    return metered_events(DB_EVENT_LISTS_ATTACHED, eager);
}

TEST(only_951_batches_for_a_class_with_load_and_only_in_a_late_image)
{
    meter_start(DB_POLICY_DEFAULT);
    assert_int_equal(attaches_beside_load(), 3);
    assert_int_equal(attaches_beside_load(), BY_VERSION(3, 1));
}

TEST(a_category_with_load_realizes_its_class_with_one_batch)
{
    prepare(DB_POLICY_DEFAULT);
    load_categories(son, 3, "+load -run");
    assert_int_equal(metered_events(DB_EVENT_LISTS_ATTACHED, son), 1);
    assert_int_equal(metered_events(DB_EVENT_LISTS_ATTACHED, son->isa), 1);
}

ACTION(log_address)
{
    log_call(text("%p", (void *)self));
    return 0;
}

TEST(only_680_keeps_an_emptied_association_table_and_releases_by_ascending_key)
{
    static const char keys[20];
    prepare(DB_POLICY_DEFAULT);
    db_object *owner = db_object_create(root);
    assert_ok(db_association_set(owner, keys, owner, DB_ASSOCIATE_ASSIGN));
    meter_reset();
    assert_ok(db_association_set(owner, keys, NULL, DB_ASSOCIATE_ASSIGN));
    assert_string_equal(metered_calls(), BY_VERSION("", "free 1"));

    load_categories(son, 1, "-dealloc");
    set_action("-[Son(C0) dealloc]", log_address);
    const char *ascending = "";
    for (size_t index = COUNT_OF(keys); index--;) {
        db_object *value = db_object_create(son);
        assert_ok(db_association_set(owner, keys + index, value, DB_ASSOCIATE_RETAIN));
        ascending = text("-[Son(C0) dealloc], %p%s%s", (void *)value, *ascending ? ", " : "", ascending);
        db_release(value);
    }
    db_release(owner);
    if (strategy->rules == DB_RULES_680)
        assert_calls(ascending);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(one_list_needs_no_block),
        WORLD_TEST(realloc_memmove_keeps_no_spare_room),
        WORLD_TEST(malloc_copy_replaces_the_block_each_time),
        WORLD_TEST(headroom_moves_each_pointer_about_once),
        WORLD_TEST(a_realized_class_takes_categories_one_at_a_time),
        WORLD_TEST(a_policy_brings_its_own_scratch_space_to_any_strategy),
        WORLD_TEST(waiting_categories_grow_by_one_in_680_and_by_steps_in_951),
        WORLD_TEST(realizing_attaches_one_batch_in_680_and_batches_of_64_in_951),
        WORLD_TEST(realizing_allocates_class_rw_t_and_951_defers_its_extension),
        WORLD_TEST(each_added_method_is_a_list_of_its_own),
        WORLD_TEST(only_951_batches_for_a_class_with_load_and_only_in_a_late_image),
        WORLD_TEST(a_category_with_load_realizes_its_class_with_one_batch),
        WORLD_TEST(only_680_keeps_an_emptied_association_table_and_releases_by_ascending_key),
    };
    return run_for_strategies("objc4-", tests, COUNT_OF(tests));
}
