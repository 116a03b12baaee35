// What the suites are built from: bodies, packed names, made-up programs and samples of a trace.
#include "contenders/layout.h"
#include "contenders/packed_names.h"
#include "harness/churn.h"
#include "harness/recording.h"
#include "support/fresh_process.h"
#include "support/unit.h"
#include "workload/prepare.h"

#include <string.h>

#define FROZEN_TEXTEDIT SOURCE_FOLDER "/tests/workload/fixtures/textedit-1.json.gz"

static struct workload *prepared(const char *name)
{
    struct preparation preparation;
    struct workload *workload = workload_prepare(name, NULL, 1, &preparation, NULL);
    assert_non_null(workload);
    return workload;
}

TEST(bodies_are_distinct_functions_that_return_their_numbers)
{
    enum {
        COUNT = 2000000
    };
    g_autoptr(Bodies) bodies = bodies_new(COUNT, NULL);
    assert_non_null(bodies);
    for (size_t index = COUNT - 1; index < COUNT; index -= 1999) {
        assert_int_equal(body_at(bodies, index)(NULL, 1, 2), index + 1);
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

static GBytes *names_in_layout(const struct workload *workload, uint64_t layout)
{
    layout_choose(layout);
    struct packed_names names = packed_names_new(workload);
    layout_choose(PLAIN_LAYOUT);
    for (uint32_t member = 0; member < workload->member_count; member++)
        if (names.of_member[member])
            assert_string_equal(names.of_member[member], workload_name(workload, workload->members[member]));
    GBytes *text = g_bytes_new(names.text, names.text_bytes);
    packed_names_clear(&names);
    return text;
}

TEST(a_layout_moves_the_names_and_repeats_for_its_seed)
{
    g_autoptr(Workload) workload = prepared(FROZEN_TEXTEDIT);
    g_autoptr(GBytes) first = names_in_layout(workload, 1), again = names_in_layout(workload, 1);
    g_autoptr(GBytes) other = names_in_layout(workload, 3), plain = names_in_layout(workload, PLAIN_LAYOUT);
    assert_true(g_bytes_equal(first, again));
    assert_false(g_bytes_equal(first, other));
    assert_false(g_bytes_equal(first, plain));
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

static struct job job_on(const struct workload *workload, bool can_override)
{
    static const struct contender able = {.abilities = ~0U}, unable = {.abilities = ~(unsigned)CAN_OVERRIDE};
    return (struct job){.seed = 1, .contender = can_override ? &able : &unable, .workload = workload};
}

// How many methods of the made-up categories have a name that the workload has. All must be on `host`.
static size_t known_names(const struct scenario *scenario, const struct workload *workload, const char *host,
                          uint32_t methods)
{
    const struct workload *extended = scenario->workload;
    size_t known = 0;
    for (uint32_t index = workload->category_count; index < extended->category_count; index++) {
        struct span list = extended->categories[index].members[INSTANCE_METHODS];
        assert_int_equal(list.count, methods);
        assert_string_equal(workload_name(extended, extended->categories[index].class_name), host);
        for (uint32_t member = list.first; member < list.first + list.count; member++)
            known += extended->members[member] < workload->name_count;
    }
    return known;
}

TEST(one_churn_category_in_ten_names_a_selector_in_use)
{
    g_autoptr(Workload) workload = prepared(FROZEN_TEXTEDIT);
    for (int can_override = 0; can_override < 2; can_override++) {
        struct job job = job_on(workload, can_override);
        g_autoptr(Scenario) scenario =
            churn_scenario_new(&job, (struct churn){100, .overrides = RARE_OVERRIDES});
        assert_int_equal(scenario->workload->image_count, workload->image_count + 100);
        assert_int_equal(scenario->workload->category_count, workload->category_count + 100);
        assert_int_equal(known_names(scenario, workload, "NSObject", 4), 10);
        assert_int_equal(changed_answers(scenario) > 0, can_override);
    }
}

static uint32_t subclass_count(const struct workload *workload, uint32_t cls)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < workload->class_count; index++)
        count += workload->classes[index].superclass == cls;
    return count;
}

TEST(churn_overrides_as_many_selectors_as_asked_on_the_host_that_is_asked)
{
    g_autoptr(Workload) workload = prepared(FROZEN_TEXTEDIT);
    struct job job = job_on(workload, true);
    for (enum host host = HOST_ROOT; host <= HOST_LEAF; host++) {
        for (uint32_t overrides = 0; overrides <= 6; overrides += 6) {
            g_autoptr(Scenario) scenario =
                churn_scenario_new(&job, (struct churn){5, overrides, host, false});
            const struct workload *extended = scenario->workload;
            const struct workload_category *last = &extended->categories[extended->category_count - 1];
            assert_int_equal(extended->classes[last->class_index].superclass == NO_CLASS, host == HOST_ROOT);
            assert_int_equal(subclass_count(extended, last->class_index) == 0, host == HOST_LEAF);
            assert_int_equal(
                known_names(scenario, workload, workload_name(extended, last->class_name), MAX(4, overrides)),
                5 * overrides);
            assert_true(changed_answers(scenario) >= overrides);
            assert_int_equal(changed_answers(scenario) == 0, overrides == 0);
        }
    }
}

// Root has -run. Patch overrides it before send 2. Plugin's class is sent -run at send 4, before its place.
static struct workload *program_with_late_images(void)
{
    struct workload *workload = builder_new("late");
    name_number root = builder_name(workload, "Root"), run = builder_name(workload, "run");
    builder_member(workload, &builder_image(workload, builder_name(workload, "App"))->selector_references,
                   run);
    builder_member(workload, &builder_class(workload, root, NO_NAME)->members[INSTANCE_METHODS], run);
    const char *const names[] = {"Patch", "Plugin", "Unused"};
    for (uint32_t index = 0; index < G_N_ELEMENTS(names); index++) {
        name_number name = builder_name(workload, names[index]);
        struct workload_image *image = builder_image(workload, name);
        image->late = true;
        image->loaded_before_send = 2 + 3 * index;
        if (index == 0)
            builder_member(workload, &builder_category(workload, name, root)->members[INSTANCE_METHODS], run);
        else
            builder_class(workload, name, root);
    }
    assert_true(builder_finish(workload, "test", NULL));
    for (uint32_t cls = 0; cls < 2; cls++)
        builder_message(workload,
                        (struct trace_message){.receiver = cls, .selector = run, .implementer = NO_NAME});
    builder_sends(workload, (const uint32_t[]){0, 0, 0, 0, 1, 0}, 6);
    return workload;
}

TEST(a_late_image_arrives_at_its_place_or_when_a_send_needs_it)
{
    g_autoptr(Workload) workload = program_with_late_images();
    for (int can_override = 0; can_override < 2; can_override++) {
        struct job job = job_on(workload, can_override);
        g_autoptr(Scenario) scenario = recording_scenario_new(&job);
        const struct leg legs[] = {{1, 1, 2}, {2, 1, 4}, {3, 2, 6}, {4, 2, 6}};
        assert_int_equal(scenario->launch_images, 1);
        assert_int_equal(scenario->legs->len, G_N_ELEMENTS(legs));
        assert_memory_equal(scenario->legs->data, legs, sizeof legs);
        uintptr_t original = scenario_methods(scenario, 0).first + 1;
        uintptr_t patch = scenario->workload->categories[0].members[INSTANCE_METHODS].first + 1;
        assert_int_equal(trace_sum_of_legs(scenario, SUM_OF_RESULTS),
                         2 * original + 4 * (can_override ? patch : original));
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
        cmocka_unit_test(bodies_are_distinct_functions_that_return_their_numbers),
        cmocka_unit_test(each_image_packs_its_own_copy_of_a_name),
        cmocka_unit_test(made_up_selectors_are_new_and_as_long_as_real_ones),
        cmocka_unit_test(a_sample_is_spread_over_the_trace_and_wraps_round),
        cmocka_unit_test(one_churn_category_in_ten_names_a_selector_in_use),
        cmocka_unit_test(a_layout_moves_the_names_and_repeats_for_its_seed),
        cmocka_unit_test(churn_overrides_as_many_selectors_as_asked_on_the_host_that_is_asked),
        cmocka_unit_test(a_late_image_arrives_at_its_place_or_when_a_send_needs_it),
        cmocka_unit_test(heap_growth_counts_live_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
