// The audit command's measuring, and its report.
#include "audit/cost.h"
#include "support/program.h"

// One class, with `count` categories of one method each. Each method is sent once.
static void write_app(int count, const char **workload, const char **log)
{
    g_autoptr(GString) text =
        g_string_new("{'format': 'dispatchbench-workload', 'version': 1, 'images': [{'name': 'App',"
                     "'classes': [{'name': 'A', 'instance_methods': ['own']}], 'categories': [");
    g_autoptr(GString) sends = g_string_new("- A A own\n- A A own\n");
    for (int index = 0; index < count; index++) {
        g_string_append_printf(text, "{'class': 'A', 'name': 'C%d', 'instance_methods': ['m%d']},", index,
                               index);
        g_string_append_printf(sends, "- A A m%d\n", index);
    }
    g_string_append(text, "{'class': 'A', 'name': '</script>Last', 'instance_methods': ['own']}]}]}");
    *workload = scratch_file("app.json", g_strdelimit(text->str, "'", '"'));
    *log = scratch_file("app.log", sends->str);
}

static json_int_t lists_searched(const struct result *result, bool merged)
{
    g_autoptr(json_t) params = json_pack("{sb}", "merged", merged);
    const struct result_case *entry = result_find(
        result, (struct case_identity){"audit", "first_sends", "app", "objc4-951", "system", params});
    assert_non_null(entry);
    assert_int_equal(entry->samples->len, 2);
    return json_integer_value(json_object_get(entry->counts, "lists_searched"));
}

TEST(the_cost_is_measured_both_ways_and_reported)
{
    const char *workload, *log, *out = scratch_path("out");
    write_app(100, &workload, &log);
    struct outcome outcome =
        DISPATCHBENCH("audit", workload, "--trace", log, "--rounds", "2", "--json", "--out", out);
    assert_int_equal(outcome.status, 0);
    g_autoptr(json_t) audit = json_loads(outcome.output, 0, NULL);
    assert_int_equal(json_array_size(json_object_get(audit, "cost")), 3);
    assert_int_equal(
        json_integer_value(json_object_get(json_array_get(json_object_get(audit, "hidden"), 0), "sends")), 2);

    g_autoptr(Result) result = result_read(out, NULL);
    assert_non_null(result);
    assert_true(json_equal(json_object_get(json_object_get(result->context, "audit"), "hidden"),
                           json_object_get(audit, "hidden")));
    // The 101 methods are in lists 1 to 101 as built, and all in the first once merged.
    assert_int_equal(lists_searched(result, false) - lists_searched(result, true), 101 * 100 / 2);

    const char *report = file_text(scratch_path("out/report.html"));
    assert_contains(report, "A(&lt;/script&gt;Last)");
    assert_null(strstr(report, "</script>Last"));
    assert_int_equal(
        DISPATCHBENCH("audit", workload, "--no-measure", "--baseline", scratch_path("out/results.json"))
            .status,
        0);
}

TEST(text_ends_with_the_cost)
{
    const char *workload, *log;
    write_app(1, &workload, &log);
    struct outcome outcome =
        DISPATCHBENCH("audit", workload, "--rounds", "1", "--strategy", "linear,objc4-680");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.output, "  linear           attach ");
    assert_contains(outcome.output, "  objc4-680        memory ");
    assert_contains(outcome.errors, "made up");
}

static void add_steady_case(struct result *result, bool merged, double time)
{
    g_autoptr(json_t) params = json_pack("{sb}", "merged", merged);
    struct result_case *entry = result_add(
        result, (struct case_identity){"audit", "attach", "app", "objc4-951", "system", params}, "ns");
    for (int round = 0; round < 7; round++)
        case_add_sample(entry, time + round);
}

static void assert_verdict(double as_built, double merged, const char *expected)
{
    g_autoptr(Result) result = result_new();
    add_steady_case(result, false, as_built);
    add_steady_case(result, true, merged);
    g_autoptr(json_t) costs = list_costs(result);
    assert_string_equal(json_string_value(json_object_get(json_array_get(costs, 0), "verdict")), expected);
}

TEST(a_difference_of_a_few_page_faults_is_noise_however_steady)
{
    assert_verdict(15000, 3000, "within noise");
    assert_verdict(1500000, 1400000, "costs more");
    assert_verdict(1400000, 1500000, "costs less");
}

TEST(a_report_needs_no_measuring)
{
    const char *workload, *log;
    write_app(1, &workload, &log);
    assert_int_equal(DISPATCHBENCH("audit", workload, "--no-measure", "--out", scratch_path("plain")).status,
                     0);
    assert_contains(file_text(scratch_path("plain/report.html")), "A(&lt;/script&gt;Last)");
}

TEST(skipped_lines_are_shown_without_measuring)
{
    const char *log = scratch_file("headed.log", "My own heading\n- Son Father run\n");
    assert_contains(DISPATCHBENCH("audit", "family", "--no-measure", "--trace", log).errors,
                    "My own heading");
}

TEST(an_app_with_nothing_to_send_is_still_audited)
{
    const char *workload =
        scratch_file("idle.json", "{\"format\": \"dispatchbench-workload\", \"version\": 1, \"images\": "
                                  "[{\"name\": \"App\", \"classes\": [{\"name\": \"A\"}]}]}");
    struct outcome outcome = DISPATCHBENCH("audit", workload);
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.errors, "not measured");
    assert_contains(outcome.output, "Categories that collide: 0");
}

TEST(an_unusable_strategy_is_bad_input)
{
    const char *workload, *log;
    write_app(1, &workload, &log);
    assert_int_equal(DISPATCHBENCH("audit", workload, "--strategy", "linaer").status, 2);
    assert_int_equal(DISPATCHBENCH("audit", workload, "--strategy", "floor").status, 2);
}

TEST(every_input_may_be_a_pipe)
{
    const char *workload, *log;
    write_app(1, &workload, &log);
    const char *baseline =
        scratch_file("known.json", DISPATCHBENCH("audit", workload, "--json", "--no-measure").output);
    g_autofree char *program = bundled_path("dispatchbench");
    struct outcome outcome = run_program((const char *const[]){
        "/bin/bash", "-c",
        "\"$0\" audit <(cat \"$1\") --trace <(gzip <\"$2\") --baseline <(cat \"$3\") --rounds 1", program,
        workload, log, baseline, NULL});
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.output, "-[A own]  (1 class, 2 sends)");
    assert_contains(outcome.output, " to a launch. Their cost is ");
    assert_contains(outcome.errors, "3 sends agreed");
}

static void assert_conclusion(double as_built, double merged, const char *expected)
{
    g_autoptr(Result) result = result_new();
    add_steady_case(result, false, as_built);
    add_steady_case(result, true, merged);
    g_autoptr(json_t) costs = list_costs(result);
    g_autoptr(json_t) conclusion = conclude_costs(costs);
    assert_string_equal(json_string_value(json_object_get(conclusion, "verdict")), expected);
    json_object_set_new(json_array_get(costs, 0), "high", json_null());
    g_autoptr(json_t) unbounded = conclude_costs(costs);
    assert_true(json_number_value(json_object_get(unbounded, "most_nanoseconds")) >= as_built);
}

TEST(the_conclusion_goes_by_the_time_added)
{
    assert_conclusion(900e3, 100e3, "negligible");
    assert_conclusion(40e6, 50e6, "negligible");
    assert_conclusion(55e6, 50e6, "small");
    assert_conclusion(70e6, 50e6, "noticeable");
}

TEST(an_app_is_measured_directly_and_its_base_is_not_written_over)
{
    const char *binary = SOURCE_FOLDER "/tests/import/fixtures/built/Tests", *workload, *log;
    assert_contains(DISPATCHBENCH("audit", binary, "--rounds", "1").output, " to a launch. Their cost is ");
    write_app(1, &workload, &log);
    const char *base = scratch_file("results.json", file_text(workload));
    struct outcome outcome = DISPATCHBENCH("audit", binary, "--base", base, "--out", scratch_path(""));
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.errors, "input");
    assert_string_equal(file_text(base), file_text(workload));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cost_is_measured_both_ways_and_reported),
        cmocka_unit_test(text_ends_with_the_cost),
        cmocka_unit_test(a_difference_of_a_few_page_faults_is_noise_however_steady),
        cmocka_unit_test(a_report_needs_no_measuring),
        cmocka_unit_test(skipped_lines_are_shown_without_measuring),
        cmocka_unit_test(an_app_with_nothing_to_send_is_still_audited),
        cmocka_unit_test(an_unusable_strategy_is_bad_input),
        cmocka_unit_test(every_input_may_be_a_pipe),
        cmocka_unit_test(the_conclusion_goes_by_the_time_added),
        cmocka_unit_test(an_app_is_measured_directly_and_its_base_is_not_written_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
