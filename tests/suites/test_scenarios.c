// What the suites are built from: bodies, packed names, made-up programs and samples of a trace.
#include "contenders/packed_names.h"
#include "harness/trace.h"
#include "support/fresh_process.h"
#include "support/unit.h"
#include "workload/prepare.h"

#include <string.h>

static struct workload *prepared(const char *name)
{
    struct preparation preparation;
    struct workload *workload = workload_prepare(name, NULL, 1, &preparation, NULL);
    assert_non_null(workload);
    return workload;
}

TEST(bodies_are_distinct_functions_that_return_zero)
{
    enum {
        COUNT = 2000000
    };
    g_autoptr(Bodies) bodies = bodies_new(COUNT, NULL);
    assert_non_null(bodies);
    for (size_t index = COUNT - 1; index < COUNT; index -= 1999) {
        assert_int_equal(body_at(bodies, index)(NULL, 1, 2), 0);
        assert_int_equal(body_index(bodies, body_at(bodies, index)), index);
    }
    uintptr_t first = (uintptr_t)body_at(bodies, 0), last = (uintptr_t)body_at(bodies, COUNT - 1);
    const uintptr_t others[] = {first - 16, first + 1, last + 16, (uintptr_t)db_forward, 0};
    for (size_t index = 0; index < G_N_ELEMENTS(others); index++)
        assert_int_equal(body_index(bodies, (db_imp)others[index]), NO_BODY);
}

TEST(each_image_packs_its_own_copy_of_a_name)
{
    g_autoptr(Workload) workload = builder_new("two images");
    name_number run = builder_name(workload, "run"), stop = builder_name(workload, "stop:");
    name_number root = builder_name(workload, "Root");
    struct workload_image *image = builder_image(workload, builder_name(workload, "First"));
    struct span *methods = &builder_class(workload, root, NO_NAME)->members[INSTANCE_METHODS];
    builder_member(workload, methods, stop);
    builder_member(workload, methods, run);
    builder_member(workload, &image->selector_references, run);
    builder_member(workload, &builder_image(workload, builder_name(workload, "Second"))->selector_references,
                   run);
    assert_true(builder_finish(workload, "test", NULL));

    struct packed_names names = packed_names_new(workload);
    static const char expected[] = "stop:\0run\0Root\0run";
    assert_int_equal(names.text_bytes, sizeof expected);
    assert_memory_equal(names.text, expected, sizeof expected);
    const ptrdiff_t offsets[] = {0, 6, 6, 15};
    for (size_t member = 0; member < G_N_ELEMENTS(offsets); member++)
        assert_int_equal(names.of_member[member] - names.text, offsets[member]);
    packed_names_clear(&names);
}

TEST(made_up_selectors_are_new_and_as_long_as_real_ones)
{
    enum {
        COUNT = 100000
    };
    g_autoptr(Scenario) scenario = scenario_new_made_up(7);
    scenario->names_made = (1 << 20) - COUNT / 2; // across the point where four words run out
    size_t names = scenario->workload->name_count, bytes = scenario->workload->name_byte_count;
    for (size_t index = 0; index < COUNT; index++)
        assert_int_equal(scenario_new_selector(scenario), names + index);
    assert_in_range((scenario->workload->name_byte_count - bytes) / COUNT, 20, 32);
}

TEST(a_sample_is_spread_over_the_trace_and_wraps_round)
{
    uint32_t sends[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    struct workload workload = {.sends = sends, .send_count = G_N_ELEMENTS(sends)};
    g_autoptr(Scenario) scenario = scenario_new(&workload, NULL, 1);
    trace_sample(scenario, &workload, 9, 3, 2);
    const uint32_t spread[] = {0, 1, 3, 4, 6, 7};
    assert_int_equal(scenario->order->len, G_N_ELEMENTS(spread));
    assert_memory_equal(scenario->order->data, spread, sizeof spread);

    trace_sample(scenario, &workload, 24, 2, 12);
    assert_int_equal(scenario->order->len, 24);
    for (uint32_t index = 0; index < 24; index++)
        assert_int_equal(g_array_index(scenario->order, uint32_t, index), index % 10);
}

static size_t changed_answers(const struct scenario *scenario)
{
    size_t changed = 0;
    for (guint index = 0; index < scenario->questions->len; index++) {
        assert_ptr_not_equal(scenario_answer(scenario, index, BEFORE_CHANGES), db_forward);
        changed += scenario_answer(scenario, index, BEFORE_CHANGES) !=
                   scenario_answer(scenario, index, AFTER_CHANGES);
    }
    return changed;
}

TEST(one_churn_category_in_ten_names_a_selector_in_use)
{
    g_autoptr(Workload) workload = prepared("textedit");
    for (int real = 0; real < 2; real++) {
        struct entrant entrant = {.kind = real ? ENTRANT_RUNTIME : ENTRANT_MODEL};
        g_autoptr(Scenario) scenario =
            trace_scenario_new(&(struct job){.seed = 1, .entrant = &entrant, .workload = workload}, 100);
        const struct workload *extended = scenario->workload;
        assert_int_equal(extended->image_count, workload->image_count + 100);
        assert_int_equal(extended->category_count, workload->category_count + 100);
        size_t known = 0;
        for (uint32_t index = workload->category_count; index < extended->category_count; index++) {
            struct span list = extended->categories[index].members[INSTANCE_METHODS];
            assert_int_equal(list.count, 4);
            assert_string_equal(workload_name(extended, extended->categories[index].class_name), "NSObject");
            for (uint32_t member = list.first; member < list.first + list.count; member++)
                known += workload_find_name(workload, workload_name(extended, extended->members[member])) !=
                         NO_NAME;
        }
        assert_int_equal(known, 10);
        trace_sample(scenario, workload, 1000, 100, 10);
        trace_ask_linear(scenario);
        assert_int_equal(changed_answers(scenario) > 0, !real);
    }
}

static void allocate_blocks(void *blocks)
{
    for (size_t index = 0; index < 1000; index++)
        ((void **)blocks)[index] = g_malloc(104);
}

TEST(heap_growth_counts_live_blocks)
{
    void *blocks[1000];
    // glibc adds 8 bytes to each, and a sanitizer none.
    size_t bytes = in_empty_arena(allocate_blocks, blocks);
    assert_true(bytes == 112000 || bytes == 104000);
    for (size_t index = 0; index < 1000; index++)
        g_free(blocks[index]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bodies_are_distinct_functions_that_return_zero),
        cmocka_unit_test(each_image_packs_its_own_copy_of_a_name),
        cmocka_unit_test(made_up_selectors_are_new_and_as_long_as_real_ones),
        cmocka_unit_test(a_sample_is_spread_over_the_trace_and_wraps_round),
        cmocka_unit_test(one_churn_category_in_ten_names_a_selector_in_use),
        cmocka_unit_test(heap_growth_counts_live_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
