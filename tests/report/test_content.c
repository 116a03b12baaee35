// What reports say about results whose answers are known.
#include "report/report.h"
#include "report/samples.h"

static const char *markdown_of(struct result *result)
{
    make_report(save(result, "result.json"), "text", "md");
    return output_text("text", "report.md");
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

TEST(findings_name_winners_and_call_noise_noise)
{
    const char *text = markdown_of(sample_result());
    assert_contains(text, "have not been timed against Apple's runtime");
    assert_contains(text, "Start: tuned is fastest at 1.00 ms, 2.00x faster than merged (95% interval");
    assert_contains(text, "ahead of the best model or real runtime, objc4-951");
    assert_contains(
        text,
        "Warm send: tuned (4.00 ns) and objc4-951 (4.01 ns) lead; the difference between them is within "
        "noise. For scale, floor takes 3.50 ns and empty-call takes 3.00 ns. objfw failed.");
    assert_contains(text, "Memory: tuned is smallest at 256 KiB, 4.00x smaller than objc4-951.");
    assert_contains(text, "Of the 2 comparisons in lookup, merged wins 2.");
    assert_contains(text, "| editor | memory | 256 KiB | objc4-951 | 1.00 MiB | 4.00x |");
    assert_contains(text, "| replay churn (editor) | merged | 3.00 ns | 6.00 ns |");
    assert_lacks(text, "| replay warm_send (editor) |");
    assert_contains(text, "| objc4-951 | 768 KiB | 256 KiB | 1.00 MiB |");
    assert_contains(text, "    dispatchbench run --workload 'my app' --seed 7\n");
}

TEST(one_round_proves_no_difference_in_time)
{
    struct result *result = sample_result();
    for (guint index = 0; index < result->cases->len; index++)
        g_array_set_size(result_case_at(result, index)->samples,
                         MIN(result_case_at(result, index)->samples->len, 1));
    g_autofree char *summary = report_summary(result);
    assert_contains(summary, "One round cannot measure noise");
    const char *text = markdown_of(result);
    assert_contains(text, "Noise is unknown");
    assert_lacks(text, "is fastest");
    assert_contains(text, "tuned is smallest");
}

TEST(binary_overtakes_linear_where_it_stays_ahead)
{
    static const double binary[] = {5, 20, 10, 5, 2}; // against 10: an early lead that is lost does not count
    struct result *result = result_new();
    for (size_t index = 0; index < G_N_ELEMENTS(binary); index++) {
        g_autofree char *params = g_strdup_printf("{'methods': %d, 'target': 'base'}", 1 << 2 * index);
        add_case(result, "lookup", "search", "", "linear", params, 10);
        add_case(result, "lookup", "search", "", "binary", params, binary[index]);
        add_case(result, "lookup", "first_lookup", "", "linear", params, 10);
        add_case(result, "lookup", "first_lookup", "", "binary", params, 30);
    }
    const char *text = markdown_of(result);
    assert_contains(text, "overtakes linear from 64 methods per list, and at 256 it is 5.00x faster");
    assert_contains(text, "does not overtake linear: at 256 methods per list it is 3.00x slower");
}

TEST(categories_allocators_and_threads_are_costed)
{
    struct result *result = result_new();
    add_case(result, "launch", "launch", "", "objc4-951", "{'categories': 0}", 1e6);
    add_case(result, "launch", "launch", "", "objc4-951", "{'categories': 1000}", 3e6);
    add_case(result, "launch", "launch", "", "tuned", "{'categories': 0}", 1e6);
    add_case(result, "launch", "launch", "", "tuned", "{'categories': 1000}", 1e6);
    add_case(result, "attach", "attach_categories", "", "tuned", "{'categories': 64, 'mode': 'one_by_one'}",
             250);
    add_case(result, "threads", "send", "", "tuned", "{'threads': 1, 'attaching': false}", 4);
    add_case(result, "threads", "send", "", "tuned", "{'threads': 1, 'attaching': true}", 5);
    add_allocator_case(result, "tuned", "system", 100);
    add_allocator_case(result, "tuned", "jemalloc", 75);
    add_allocator_case(result, "tuned", "mimalloc", 100);
    const char *text = markdown_of(result);
    assert_contains(text, "adds to a launch: nothing beyond noise with tuned and 2.00 µs with objc4-951.");
    assert_contains(text, "attached to a class in use, costs 250 ns with tuned");
    assert_contains(text, "keeps is 80% with tuned.");
    assert_contains(text,
                    "The allocator matters in start on editor. Against system: jemalloc takes 25% less time; "
                    "mimalloc is within noise.");
}

TEST(a_slight_gain_from_an_allocator_is_called_slight)
{
    struct result *result = result_new();
    add_allocator_case(result, "tuned", "system", 100);
    add_allocator_case(result, "tuned", "jemalloc", 98);
    assert_contains(markdown_of(result),
                    "matters little in start on editor. Against system: jemalloc takes 2% less");
}

TEST(an_allocators_own_start_up_is_told_apart)
{
    struct result *result = result_new();
    const char *strategies[] = {"tuned", "empty"}, *allocators[] = {"system", "tcmalloc"};
    for (unsigned index = 0; index < 4; index++) {
        struct case_identity identity = {"launch", "launch", "", strategies[index / 2], allocators[index % 2],
                                         NULL};
        struct result_case *entry = result_add(result, identity, "ns");
        for (unsigned round = 0; round < 7; round++)
            case_add_sample(entry, (index < 2 ? 2e6 : 1e6) + (index % 2 ? 3e6 : 0) + round);
    }
    assert_contains(markdown_of(result),
                    "tcmalloc takes 150% more time (even an empty launch takes 3.00 ms longer).");
}

TEST(a_plug_in_that_does_not_win_still_has_its_figures_told)
{
    struct result *result = sample_result();
    add_context(result, "{'strategies': {'mine': {'kind': 'plugin'}}}");
    add_case(result, "replay", "memory", "editor", "mine", "{}", 2 << 20);
    add_case(result, "attach", "attach_categories", "", "tuned", "{'categories': 64, 'mode': 'one_by_one'}",
             250);
    add_case(result, "attach", "attach_categories", "", "mine", "{'categories': 64, 'mode': 'one_by_one'}",
             750);
    g_autofree char *summary = report_summary(result);
    assert_contains(summary, "750 ns");
    const char *text = markdown_of(result);
    assert_contains(text, "mine, at 2.00 MiB, is 2.00x behind the best model or real runtime, objc4-951.");
    assert_contains(text, "250 ns with tuned and 750 ns with mine");
}

TEST(bytes_moved_are_plotted_per_category)
{
    struct result *result = result_new();
    const char *params[] = {"{'categories': 1, 'policy': 'headroom'}",
                            "{'categories': 4, 'policy': 'headroom'}"};
    for (size_t index = 0; index < G_N_ELEMENTS(params); index++)
        json_object_update_new(
            add_case(result, "attach", "attach_lists", "", "none", params[index], 10)->counts,
            json_pack("{sisi}", "operations", 256, "bytes_moved", index ? 5120 : 0));
    make_report(save(result, "result.json"), "moved", "svg");
    const char *svg = output_text("moved", "plots/attach-lists-bytes-moved-categories-by-policy.svg");
    assert_contains(svg, "<title>headroom, 1 category&#10;0 B<");
    assert_contains(svg, "<title>headroom, 4 categories&#10;20 B<");
}

TEST(headlines_come_from_recordings)
{
    struct result *result = sample_result();
    add_context(result, "{'workloads': {'app': {'made_up_trace': true}, 'editor': {}}}");
    add_case(result, "replay", "start", "app", "tuned", "{}", 5);
    const char *text = markdown_of(result);
    assert_contains(text, "### Replaying editor");
    assert_lacks(text, "Replaying app");
    assert_contains(text, "replay on app (made-up trace)");
}

TEST(a_failed_case_is_never_drawn_or_exported_as_a_time)
{
    make_report(save(sample_result(), "result.json"), "failed", "md,csv,json,svg");
    const char *text = output_text("failed", "report.md");
    assert_contains(text, "| objfw | failed | failed | failed | failed |");
    assert_contains(text, "- objfw failed in replay start (editor) and 3 more: too many selectors");
    assert_contains(output_text("failed", "results.csv"),
                    ",replay,start,editor,false,objfw,system,,failed,too many selectors,ns,,,,,");
    assert_lacks(output_text("failed", "google-benchmark.json"), "objfw");

    const char *plots[] = {"plots/lookup-search-lists.svg", "plots/replay-start-editor.svg",
                           "plots/replay-memory-editor.svg", "plots/time-against-memory-editor-start.svg"};
    for (size_t index = 0; index < G_N_ELEMENTS(plots); index++) {
        const char *svg = output_text("failed", plots[index]);
        assert_int_equal(occurrences(svg, "class=\"mark\""), index == 0 ? 6 : 3);
        assert_lacks(svg, "<title>objfw");
        assert_true(strstr(svg, "not drawn: objfw") || strstr(svg, ">failed<"));
    }
    assert_contains(output_text("failed", plots[0]), "<title>merged, 64 lists&#10;300 ns (95% interval");
}

TEST(the_terminal_table_lines_up_and_names_failures)
{
    g_autoptr(Result) result = sample_result();
    g_autofree char *text = report_summary(result);
    assert_contains(text, "  Strategy      start        warm_send           churn          memory\n"
                          "  tuned       1.00 ms best     4.00 ns best    6.00 ns 2.00x   256 KiB best\n");
    assert_contains(text, "memory 4.00x\n");
    assert_contains(text, "lookup search  merged");
    assert_contains(text, "objfw failed in replay start");
}

TEST(the_terminal_gets_no_control_characters)
{
    g_autoptr(Result) result = hostile_result();
    g_autofree char *text = report_summary(result);
    assert_null(strpbrk(text, "\x1b\a"));
    assert_contains(text, "\\u001b[2J");
    assert_contains(text, "a\\nEND\\n!touch");
}

TEST(machines_stand_side_by_side_without_their_hosts_or_homes)
{
    struct result *merged = result_new();
    add_context(merged, "{'machines': {'alice-box': {'cpu': 'Other CPU', 'flags': '-I/home/alice/include', "
                        "'command': ['run', '--plugin', '/Users/alice/my plug.c']}}}");
    add_case(merged, "replay", "start", "editor", "tuned", "{}", 5e6)->machine = "alice-box";
    struct result_case *failed = add_allocator_case(merged, "tuned", "/home/alice/malloc.so", 1);
    failed->machine = "alice-box";
    case_fail(failed, CASE_FAILED, "/root/lib.so and /home/alice/lib.so are missing");
    struct outcome outcome =
        DISPATCHBENCH("report", save(sample_result(), "one.json"), save(merged, "two.json"), "--out",
                      scratch_path("both"), "--format", "html,md,csv,json");
    assert_int_equal(outcome.status, 0);
    const char *text = output_text("both", "report.md");
    assert_contains(text, "| Case | Strategy | machine 1 (Test CPU) | machine 2 (Other CPU) |");
    assert_contains(text, "| replay start (editor) | tuned | 1.00 ms | 5.00 ms |");
    assert_contains(text, "run --plugin ~/'my plug.c'");
    const char *files[] = {"report.html", "report.md", "results.csv", "google-benchmark-2.json"};
    for (size_t index = 0; index < G_N_ELEMENTS(files); index++) {
        assert_lacks(output_text("both", files[index]), "alice");
        assert_lacks(output_text("both", files[index]), "/root");
    }
}

TEST(workloads_that_share_only_a_name_are_not_set_side_by_side)
{
    struct result *other = sample_result();
    add_context(other, "{'workloads': {'editor': {'digest': 'different'}}}");
    DISPATCHBENCH("report", save(sample_result(), "one.json"), save(other, "two.json"), "--out",
                  scratch_path("unlike"), "--format", "md");
    assert_lacks(output_text("unlike", "report.md"), "| replay start (editor) | tuned |");
}

TEST(an_audit_is_a_part_of_the_report)
{
    struct result *result = result_new();
    add_context(
        result,
        "{'audit': {'workload': 'family', 'summary': {'collisions': 1}, 'hidden': 3, 'classes': [null],"
        "'collisions': [{'method': 'run', 'winner': {'name': 'A(Two)', 'image': 'Plugin', 'late': true},"
        "'losers': [{'name': 'A(One)', 'image': 'App'}], 'classes_affected': 1200, 'new': true}],"
        "'cost': [{'strategy': 'tuned', 'metric': 'memory', 'unit': 'bytes', 'as_built': 2048, 'merged': "
        "1024,"
        "'ratio': 2, 'low': 2, 'high': 2, 'verdict': 'costs more'}]}}");
    const char *text = markdown_of(result);
    assert_contains(text, "## Category audit of family");
    assert_contains(text, "| run (new) | A(Two) in Plugin, loaded late | A(One) in App | 1,200 | – |");
    assert_contains(text, "| tuned | memory | 2.00 KiB | 1.00 KiB | 2.00x | costs more |");
    assert_lacks(text, "Heat map");
}

#define PICK(random, choices) (choices)[g_rand_int_range(random, 0, G_N_ELEMENTS(choices))]

// Sparse mixtures of known and unknown names, with zeros, extremes, failures and unequal numbers of rounds.
static struct result *random_result(GRand *random)
{
    static const char *const metrics[][2] = {{"replay", "start"},        {"replay", "memory"},
                                             {"attach", "attach_lists"}, {"launch", "launch"},
                                             {"threads", "send"},        {"", "novel"}};
    static const char *const strategies[] = {"tuned", "objc4-951", "floor", "none", ""};
    static const char *const params[] = {"{}",
                                         "{}",
                                         "{'categories': 0}",
                                         "{'categories': -3}",
                                         "{'categories': 'x'}",
                                         "{'categories': 9000000000000000000}",
                                         "{'categories': 4, 'policy': 'headroom'}",
                                         "{'categories': 8, 'policy': 'x'}",
                                         "{'policy': 1}",
                                         "{'threads': 1, 'attaching': true}"};
    static const double values[] = {0, 1e-8, 1, 1, 500, 9e17};
    struct result *result = result_new();
    for (int count = g_rand_int_range(random, 0, 60); count > 0; count--) {
        const char *const *metric = PICK(random, metrics);
        struct result_case *entry = add_case(result, metric[0], metric[1], "", PICK(random, strategies),
                                             PICK(random, params), PICK(random, values));
        guint rounds = (guint)g_rand_int_range(random, 1, 8);
        g_array_set_size(entry->samples, MIN(entry->samples->len, rounds));
        json_object_set_new(entry->counts, "bytes_moved", json_integer(g_rand_int_range(random, -1, 3)));
        if (g_rand_int_range(random, 0, 6) == 0)
            case_fail(entry, CASE_WRONG_ANSWER, "");
    }
    return result;
}

TEST(any_valid_result_gets_a_report)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 25; trial++) {
        struct result *result = random_result(random);
        g_autofree char *summary = report_summary(result);
        assert_true(*summary);
        make_report(save(result, "random.json"), "random", "html,md,csv,json,svg");
        const char *text = output_text("random", "report.md");
        if (g_regex_match_simple("\\b(nan|inf|null)\\b", text, 0, 0))
            fail_msg("trial %d shows what is not a number:\n%s", trial, text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(findings_name_winners_and_call_noise_noise),
        cmocka_unit_test(one_round_proves_no_difference_in_time),
        cmocka_unit_test(binary_overtakes_linear_where_it_stays_ahead),
        cmocka_unit_test(categories_allocators_and_threads_are_costed),
        cmocka_unit_test(a_slight_gain_from_an_allocator_is_called_slight),
        cmocka_unit_test(an_allocators_own_start_up_is_told_apart),
        cmocka_unit_test(a_plug_in_that_does_not_win_still_has_its_figures_told),
        cmocka_unit_test(bytes_moved_are_plotted_per_category),
        cmocka_unit_test(headlines_come_from_recordings),
        cmocka_unit_test(a_failed_case_is_never_drawn_or_exported_as_a_time),
        cmocka_unit_test(the_terminal_table_lines_up_and_names_failures),
        cmocka_unit_test(the_terminal_gets_no_control_characters),
        cmocka_unit_test(machines_stand_side_by_side_without_their_hosts_or_homes),
        cmocka_unit_test(workloads_that_share_only_a_name_are_not_set_side_by_side),
        cmocka_unit_test(an_audit_is_a_part_of_the_report),
        cmocka_unit_test(any_valid_result_gets_a_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
