// The generated workload, trace and selector references.
#include "support.h"

static int ascending(const void *left, const void *right)
{
    uint32_t first = *(const uint32_t *)left, second = *(const uint32_t *)right;
    return (first > second) - (first < second);
}

// Asserts that the value at `percent` of the sorted values is within 5% of `expected`.
static void assert_percentile(uint32_t *values, size_t count, size_t percent, uint32_t expected)
{
    qsort(values, count, sizeof *values, ascending);
    assert_in_range(values[(count - 1) * percent / 100], expected - expected / 20, expected + expected / 20);
}

TEST(the_trace_has_the_locality_of_a_recording)
{
    struct preparation preparation;
    g_autoptr(Workload) workload = prepared("app", NULL, &preparation);
    assert_true(workload->trace_is_made_up);
    assert_int_equal(workload->send_count, 2000000);
    assert_int_equal(preparation.agreed + preparation.differed + preparation.unanswered, 0);

    uint32_t distinct[200] = {0}, first_uses = 0;
    g_autofree size_t *last_window = g_new0(size_t, workload->message_count);
    g_autoptr(GHashTable) receivers = g_hash_table_new(NULL, NULL);
    for (size_t send = 0; send < workload->send_count; send++) {
        size_t window = send / 10000, *last = &last_window[workload->sends[send]];
        if (*last == 0) {
            assert_int_equal(workload->sends[send], first_uses++);
            g_hash_table_add(receivers, GUINT_TO_POINTER(workload->messages[workload->sends[send]].receiver));
        }
        distinct[window] += *last != window + 1;
        *last = window + 1;
    }
    assert_int_equal(first_uses, workload->message_count);
    assert_int_equal(g_hash_table_size(receivers), 1500);
    assert_percentile(distinct, 200, 10, 81);
    assert_percentile(distinct, 200, 50, 152);
    assert_percentile(distinct, 200, 90, 427);
}

static uint32_t add_to_set(GHashTable *set, const struct workload *workload, const struct span *lists,
                           int list_count)
{
    uint32_t count = 0;
    for (int list = 0; list < list_count; list++)
        for (uint32_t offset = 0; offset < lists[list].count; offset++, count++)
            g_hash_table_add(set, GUINT_TO_POINTER(workload->members[lists[list].first + offset]));
    return count;
}

TEST(the_app_is_shaped_like_uikit)
{
    struct preparation preparation;
    g_autoptr(Workload) workload = prepared("app", NULL, &preparation);
    uint32_t sizes[3648], depths[3648] = {0}, category_sizes[328];
    assert_int_equal(workload->class_count, G_N_ELEMENTS(sizes));
    assert_int_equal(workload->category_count, G_N_ELEMENTS(category_sizes));
    g_autoptr(GHashTable) selectors = g_hash_table_new(NULL, NULL);
    for (size_t index = 0; index < G_N_ELEMENTS(sizes); index++) {
        sizes[index] = add_to_set(selectors, workload, workload->classes[index].members, 2);
        depths[index] = index ? depths[workload->classes[index].superclass] + 1 : 0;
    }
    for (size_t index = 0; index < G_N_ELEMENTS(category_sizes); index++)
        category_sizes[index] = add_to_set(selectors, workload, workload->categories[index].members, 2);
    assert_percentile(sizes, G_N_ELEMENTS(sizes), 50, 10);
    assert_percentile(sizes, G_N_ELEMENTS(sizes), 90, 42);
    assert_percentile(sizes, G_N_ELEMENTS(sizes), 99, 191);
    assert_percentile(depths, G_N_ELEMENTS(depths), 50, 2);
    assert_percentile(depths, G_N_ELEMENTS(depths), 90, 4);
    assert_percentile(category_sizes, G_N_ELEMENTS(category_sizes), 50, 2);
    assert_percentile(category_sizes, G_N_ELEMENTS(category_sizes), 90, 11);
    assert_in_range(g_hash_table_size(selectors), 42000, 47000);

    g_autoptr(GHashTable) referred = g_hash_table_new(NULL, NULL);
    for (uint32_t index = 0; index < workload->image_count; index++)
        add_to_set(referred, workload, &workload->images[index].selector_references, 1);
    assert_in_range(g_hash_table_size(referred) * 100 / g_hash_table_size(selectors), 61, 71);
    for (uint32_t index = 0; index < workload->message_count; index++)
        assert_true(g_hash_table_contains(referred, GUINT_TO_POINTER(workload->messages[index].selector)));
}

TEST(the_seed_decides_everything)
{
    static const char *const names[] = {"app", "family"};
    for (size_t index = 0; index < G_N_ELEMENTS(names); index++) {
        struct preparation first, again, other;
        workload_free(workload_prepare(names[index], NULL, 7, &first, NULL));
        workload_free(workload_prepare(names[index], NULL, 7, &again, NULL));
        workload_free(workload_prepare(names[index], NULL, 7 + (UINT64_C(1) << 32), &other, NULL));
        assert_string_equal(first.digest, again.digest);
        assert_string_not_equal(first.digest, other.digest);
    }
}

TEST(one_method_is_enough_for_a_trace)
{
    struct preparation preparation;
    g_autoptr(Workload) workload =
        prepared(workload_file("{'name':'I','classes':[{'name':'Empty'},{'name':'A','class_methods':['load','"
                               "initialize','new']}]}"),
                 NULL, &preparation);
    assert_int_equal(workload->message_count, 1);
    assert_int_equal(workload->send_count, 2000000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_trace_has_the_locality_of_a_recording),
        cmocka_unit_test(the_app_is_shaped_like_uikit),
        cmocka_unit_test(the_seed_decides_everything),
        cmocka_unit_test(one_method_is_enough_for_a_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
