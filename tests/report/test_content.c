// What reports say about results whose answers are known.
#include "report/report.h"
#include "report/samples.h"
#include "results/format.h"

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

TEST(the_verdict_names_the_winner_and_calls_noise_noise)
{
    const char *text = markdown_of(sample_result());
    assert_contains(text, "tuned is the authors' own design");
    assert_contains(text,
                    "- Time to start (start): tuned is best at 1.00 ms, and merged is next at 2.00 ms.\n"
                    "- tuned takes 0.333x the time of objc4-951, the best objc4 model or real runtime.\n"
                    "- Besides, there is no clear leader in warm_send; tuned is best in memory.\n");
    assert_contains(text, "| Contender | start | warm_send | memory | churn (stress) |");
    assert_contains(
        text, "| objc4-951 | 3.00 ms (3.00x) | 4.01 ns (≈1.00x) | 1.00 MiB (4.00x) | 12.0 ns (4.00x) |");
    assert_contains(text, "| replay churn (stress, editor) | tuned | 6.00 ns | merged | 3.00 ns |");
    assert_lacks(text, "| replay warm_send (editor) |");
    assert_contains(text, "    dispatchbench run --workload 'my app' --seed 7\n");
}

TEST(the_headline_is_a_geometric_mean_over_recordings_in_the_order_earned)
{
    const char *text = markdown_of(programs_result());
    assert_contains(text, "(whole_run): merged is best at 20.0 ms, and tuned is next at 30.0 ms.");
    assert_contains(text, "tuned takes 0.500x the time of objc4-951-small, the best objc4 model or real "
                          "runtime (0.333–0.750 by program).");
    assert_contains(
        text,
        "Geometric means over editor and mail\n\n| Contender | whole_run |\n|---|--:|\n"
        "| merged | **20.0 ms** (best) |\n| tuned | 30.0 ms (1.50x, 1.00–2.25) |\n"
        "| objc4-951-small | 60.0 ms (3.00x, 3.00–3.00) |\n| empty-call | 10.0 ms (0.500x, 0.500–0.500) |\n");
    assert_contains(text, "Replaying app (made-up trace)");
}

TEST(a_contender_that_lacks_a_program_gets_no_mean)
{
    struct result *result = programs_result();
    add_case(result, "replay", "whole_run", "editor", "linear", "{}", 5e6);
    g_autofree char *summary = report_summary(result);
    assert_contains(summary, "– 0.500x*");
    const char *text = markdown_of(result);
    assert_contains(text, "merged is best");
    assert_contains(text, "| linear | – (0.500x, on 1 of 2) |");
    assert_contains(
        text,
        "Not ranked, for lack of a figure on every program: linear (lower than the best where it ran).");
}

TEST(neither_a_stress_nor_a_made_up_trace_gives_a_verdict)
{
    struct result *result = result_new();
    add_context(result, "{'workloads': {'app': {'made_up_trace': true}}}");
    add_case(result, "replay", "churn", "editor", "tuned", "{}", 5);
    add_case(result, "replay", "whole_run", "app", "tuned", "{}", 5);
    const char *text = markdown_of(result);
    assert_contains(text, "## Verdict\n\nThere is no verdict");
    assert_contains(text, "| Contender | churn (stress) |");
}

TEST(dispatch_is_a_share_of_each_programs_time)
{
    const char *text = markdown_of(programs_result());
    assert_contains(
        text,
        "With objc4-951-small, dispatch is about 10% to 25% of the CPU time of a program, and the best "
        "design would save "
        "8.0% to 20% of that time. CPU time was recorded on GCC's runtime, perhaps on another machine.");
    assert_contains(text, "| tuned | 5.0% | 7.0% (best saves 5.0%) |");
    assert_lacks(markdown_of(sample_result()), "CPU time");
}

TEST(every_ratio_is_relative_to_the_baseline)
{
    struct result *result = sample_result();
    add_context(result, "{'baseline': 'merged'}");
    g_autofree char *summary = report_summary(result);
    assert_contains(summary, "tuned takes 0.500x the time of merged, the baseline.");
    assert_contains(summary, "1.00 ms 0.500x");
    const char *text = markdown_of(result);
    assert_contains(text, "| tuned | **1.00 ms** (0.500x) |");
    assert_contains(text, "| merged | 2.00 ms (baseline) |");
    assert_contains(output_text("text", "plots/replay-start-editor.svg"), ">1.50x<");

    struct outcome outcome = DISPATCHBENCH(
        "report", scratch_path("result.json"), "--out", scratch_path("text"), "--format", "md,csv",
        "--baseline", "objc4-951", "--strategy", "tuned, floor", "--title", "Two of them");
    assert_int_equal(outcome.status, 0);
    text = output_text("text", "report.md");
    assert_true(g_str_has_prefix(text, "# Two of them\n"));
    assert_contains(text, "| tuned | **1.00 ms** (0.333x) |");
    assert_lacks(text, "merged");
    assert_lacks(output_text("text", "results.csv"), "merged");
}

TEST(each_build_of_a_plug_in_is_a_contender)
{
    const char *text = markdown_of(builds_result());
    assert_contains(text, "| mine BITS=10 | 1.50 ms (1.50x) | – | 512 KiB (4.00x) |");
    assert_contains(text, "| mine BITS=8 | 6.00 ms (6.00x) | – | **128 KiB** (best) |");
    assert_contains(text, "- mine BITS=10 takes 0.500x the time of objc4-951");
    assert_contains(output_text("text", "plots/replay-start-against-bits.svg"),
                    "<title>mine, BITS=8&#10;6.00 ms");
    assert_contains(output_text("text", "plots/replay-memory-against-bits.svg"),
                    "<title>mine, BITS=10&#10;512 KiB<");
}

TEST(a_new_metric_is_shown_in_its_own_words)
{
    struct result *result = result_new();
    add_context(result,
                "{'centres': {'novel': {'width': 3}}, 'suites': {'novel': {'summary': 'Odd things.', "
                "'metrics': {'poke': {"
                "'title': 'Poking', 'quantity': 'Time per poke', 'explanation': 'A poke is timed.', "
                "'stress': true, 'axes': {"
                "'width': {'title': 'Width of the stick', 'default': 5, 'one': '# inch', 'many': '# inches'},"
                "'hand': {'title': 'Hand', 'default': 'left', 'phrases': {'left': '', 'right': "
                "'right-handed'}}}}}}}}");
    const char *const params[] = {"{'width': 0}", "{'width': 1}", "{'width': 3}", "{}",
                                  "{'width': 3, 'hand': 'right'}"};
    for (size_t index = 0; index < G_N_ELEMENTS(params); index++) {
        add_case(result, "novel", "poke", "", "linear", params[index], 10 * (double)(index + 1));
        add_case(result, "novel", "poke", "", "binary", params[index], 10);
    }
    const char *text = markdown_of(result);
    assert_contains(text, "Odd things.");
    assert_contains(text, "#### Poking (stress)\n\nA poke is timed.");
    assert_contains(text, "| Contender | poke (stress, 3 inches) | poke (stress, 3 inches, right-handed) |");
    const char *svg = output_text("text", "plots/novel-poke-width.svg");
    const char *const parts[] = {"against width of the stick", "Time per poke",
                                 "linear, 0 inches&#10;10.0 ns", "linear, 1 inch&#10;20.0 ns",
                                 "linear, 5 inches&#10;40.0 ns"};
    for (size_t index = 0; index < G_N_ELEMENTS(parts); index++)
        assert_contains(svg, parts[index]);
    assert_true(output_exists("text", "plots/novel-poke-right-handed.svg"));
}

TEST(prelinked_and_churns_variants_stand_beside_the_plain_case)
{
    struct result *result = sample_result();
    add_case(result, "replay", "start", "editor", "tuned", "{'prelinked': true}", 5e5);
    add_case(result, "replay", "churn", "editor", "tuned", "{'host': 'leaf'}", 7);
    add_case(result, "replay", "churn", "editor", "merged", "{'host': 'leaf'}", 14);
    add_case(result, "replay", "churn", "editor", "tuned", "{'overrides': 0}", 8);
    add_case(result, "replay", "churn", "editor", "tuned", "{'overrides': 16}", 9);
    add_case(result, "replay", "start", "mail", "tuned", "{}", 1);
    assert_contains(markdown_of(result), "Replaying editor\n\n| Contender | start | start (prelinked) | "
                                         "churn (stress) | churn (stress, on a leaf class) |\n"
                                         "|---|--:|--:|--:|--:|\n| tuned | **1.00 ms** (best) | 500 µs | "
                                         "6.00 ns (2.00x) | **7.00 ns** (best) |");
    assert_int_equal(
        occurrences(output_text("text", "plots/replay-churn-editor-overrides.svg"), "class=\"mark\""), 2);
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
    assert_contains(text, "One round cannot measure noise");
    assert_lacks(text, "is best at");
    assert_contains(text, "tuned is best in memory");
}

TEST(a_wide_gap_in_a_noisy_run_is_never_called_noise)
{
    struct result *result = result_new();
    add_case(result, "replay", "start", "editor", "tuned", "{}", 10);
    GArray *samples = add_case(result, "replay", "start", "editor", "objc4-951", "{}", 1)->samples;
    g_array_append_vals(g_array_set_size(samples, 0), (double[]){4, 76}, 2);
    const char *text = markdown_of(result);
    assert_contains(text, "This run is too noisy to tell 1 of 1 comparisons");
    assert_contains(text, "lead; this run is too noisy to tell them apart.");
    assert_contains(text, "| objc4-951 | 40.0 ns (4.00x?) |");
    assert_lacks(text, "is within noise");
    assert_string_equal(format_time(0.00189).text, "<0.01 ns");
}

TEST(lines_that_stop_short_are_explained_and_win_nothing_beyond_their_end)
{
    struct result *result = sample_result();
    add_case(result, "lookup", "search", "", "row-displacement", "{'lists': 1}", 1);
    add_case(result, "lookup", "search", "", "row-displacement", "{'lists': 64}", 2);
    add_case(result, "lookup", "search", "", "tuned", "{'lists': 1024}", 700);
    add_case(result, "lookup", "search", "", "objc4-951", "{'lists': 1024}", 9000);
    add_case(result, "lookup", "search", "", "merged", "{'lists': 1024}", 9000);
    assert_contains(
        markdown_of(result),
        "objc4-951 goes from 12.0 ns at 1 list to 1.20 µs at 64 lists; row-displacement, the lowest there, "
        "goes from 1.00 ns at 1 list to 2.00 ns at 64 lists.");
    assert_contains(
        output_text("text", "plots/lookup-search-lists.svg"),
        "Not run at every point, to save time or for lack of support: objfw and row-displacement.");
}

TEST(a_printed_ratio_is_the_ratio_of_the_printed_values)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 200; trial++) {
        g_autoptr(Result) result = result_new();
        double least = g_rand_double_range(random, 1, 90);
        add_case(result, "replay", "start", "editor", "tuned", "{}", least);
        add_case(result, "replay", "start", "editor", "linear", "{}",
                 least * g_rand_double_range(random, 1.5, 10));
        g_autofree char *summary = report_summary(result);
        char *rest;
        double best = g_ascii_strtod(strstr(summary, "  tuned ") + strlen("  tuned "), NULL);
        double other = g_ascii_strtod(strstr(summary, "  linear ") + strlen("  linear "), &rest);
        assert_true(g_str_has_prefix(rest + strlen(" ns "), format_ratio(other / best).text));
    }
    assert_true(as_printed(1234567, "bytes") == 1.18 * 1024 * 1024);
}

TEST(every_point_of_a_scatter_plot_is_named)
{
    struct result *result = result_new();
    for (int index = 0; index < 12; index++) {
        g_autofree char *name = g_strdup_printf("twin%d", index);
        add_case(result, "replay", "start", "editor", name, "{}", 100);
        add_case(result, "replay", "memory", "editor", name, "{}", 100);
    }
    markdown_of(result);
    g_autoptr(GRegex) label = g_regex_new(">twin\\d+</t(ext|span)>", 0, 0, NULL);
    g_auto(GStrv) pieces =
        g_regex_split(label, output_text("text", "plots/time-against-memory-editor-start.svg"), 0);
    assert_int_equal(g_strv_length(pieces), 2 * 12 + 1);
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
    assert_contains(text, "stays ahead of linear from 64 methods per list. At 256 methods per list it takes "
                          "2.00 ns, against 10.0 ns.");
    assert_contains(text, "is not clearly ahead of linear even at 256 methods per list.");
}

TEST(each_category_is_costed_at_launch)
{
    struct result *result = result_new();
    add_case(result, "launch", "launch", "", "objc4-951", "{'categories': 0}", 1e6);
    add_case(result, "launch", "launch", "", "objc4-951", "{'categories': 1000}", 3e6);
    add_case(result, "launch", "launch", "", "tuned", "{'categories': 0}", 1e6);
    add_case(result, "launch", "launch", "", "tuned", "{'categories': 1000}", 1e6);
    assert_contains(markdown_of(result),
                    "each category adds 2.00 µs with objc4-951 and nothing beyond noise with tuned.");
}

TEST(an_allocators_effect_is_never_averaged_over_settings)
{
    struct result *result = result_new();
    for (int index = 0; index < 8; index++) {
        bool is_batched = index & 1, is_large = index & 2, is_other = index & 4;
        g_autoptr(json_t) params =
            json_pack("{si ss ss}", "categories", is_large ? 1024 : 64, "mode",
                      is_batched ? "batched" : "one_by_one", "policy", "realloc-memmove");
        struct result_case *entry =
            result_add(result,
                       (struct case_identity){"attach", "attach_lists", "", "none",
                                              is_other ? "jemalloc" : "system", params},
                       "ns");
        for (int round = 0; round < 3; round++)
            case_add_sample(entry, !is_other ? 100 : is_batched ? 50 : is_large ? 179 : 126);
    }
    const char *text = markdown_of(result);
    assert_contains(text, "against the system allocator it takes 1.26x to 1.79x with jemalloc.");
    assert_contains(text, "| attach_lists | batched, 64 categories to 1,024 categories | realloc-memmove | "
                          "jemalloc | system | 0.500x |");
}

TEST(a_gain_at_call_sites_is_split_between_the_form_and_the_table)
{
    static const struct {
        const char *contender, *params;
        double time;
    } cases[] = {{"known-imp", "{'form': 'call'}", 2},
                 {"objc4-951", "{'form': 'call'}", 12},
                 {"objc4-951", "{'form': 'cached'}", 6},
                 {"tuned", "{'form': 'call'}", 10},
                 {"tuned", "{'form': 'cached'}", 4}};
    struct result *result = result_new();
    add_context(result, "{'workloads': {'editor': {'sends': 1000, 'sites': 1200, 'sites_for_90_percent': 30, "
                        "'one_class_sends': 520,"
                        "'same_as_last_sends': 881, 'among_last_two_sends': 972, 'made_up_sites': true}}}");
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++)
        json_object_update_new(add_case(result, "sites", "site_send", "editor", cases[index].contender,
                                        cases[index].params, cases[index].time)
                                   ->counts,
                               json_pack("{sisi}", "code_bytes", 1024, "site_bytes",
                                         strstr(cases[index].params, "cached") ? 3072 : 0));
    const char *text = markdown_of(result);
    assert_contains(text, "the overhead is 10.0 ns for objc4-951 by a direct call, and least, 2.00 ns, for "
                          "tuned caching the last class. "
                          "Changing only the form gives 4.00 ns, 75% of the gain. Changing only the table "
                          "gives 8.00 ns, 25% of the gain.");
    assert_contains(text, "| editor (made-up sites) | 1,200 | 30 | 52.0% | 88.1% | 97.2% |");
    assert_contains(text, "| tuned | 8.00 ns (1.00 KiB) | 2.00 ns (4.00 KiB) |");
    assert_contains(output_text("text", "plots/sites-site-send-editor-overhead.svg"),
                    "<title>tuned, cached, 4.00 KiB&#10;2.00 ns<");
}

TEST(a_result_of_the_first_release_gives_a_whole_report)
{
    make_report(SOURCE_FOLDER "/tests/report/release-0.1.0.json.gz", "release", "md,svg");
    const char *text = output_text("release", "report.md");
    assert_contains(text, "tuned is best at 1.11 ms");
    assert_contains(text, "![Uncached search against method lists]");
    assert_contains(text, "![attachLists alone against categories and allocator]");
    assert_contains(text, "![Cache flush against subclasses]");
    assert_int_equal(occurrences(text, "### Suite: "), 7);
    assert_int_equal(occurrences(text, "\n#### "), 1 + 26); // one finding's heading, and every metric's
}

TEST(hosts_with_the_same_hardware_are_still_different_machines)
{
    const char *paths[2], *const hosts[] = {"first", "second"};
    for (size_t host = 0; host < G_N_ELEMENTS(hosts); host++) {
        struct result *result = sample_result();
        for (guint index = 0; index < result->cases->len; index++)
            result_case_at(result, index)->machine = hosts[host];
        paths[host] = save(result, hosts[host]);
    }
    DISPATCHBENCH("report", paths[0], paths[1], "--out", scratch_path("hosts"), "--format", "md");
    assert_contains(output_text("hosts", "report.md"), "### machine 2");
}

TEST(simulated_counts_are_labelled)
{
    struct result *result = sample_result();
    json_object_update_new(result_case_at(result, 0)->counts,
                           json_pack("{sisi}", "instructions", 1200, "misses", 3));
    make_report(save(result, "result.json"), "counts", "html");
    assert_contains(output_text("counts", "report.html"), "instructions 1,200 (simulated), misses 3<");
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
    const char *svg = output_text("moved", "plots/attach-lists-bytes-moved-categories.svg");
    assert_contains(svg, "<title>headroom, 1 category&#10;0 B<");
    assert_contains(svg, "<title>headroom, 4 categories&#10;20 B<");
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
    assert_true(g_str_has_prefix(text, "Time to start (start): tuned is best"));
    assert_contains(text, "  tuned       1.00 ms best   4.00 ns  256 KiB\n"
                          "  merged      2.00 ms 2.00x    1.25x    8.00x\n");
    assert_contains(text, "lookup search  merged");
    assert_contains(text, "objfw failed in replay start");
}

TEST(the_summary_of_a_whole_run_fits_one_screen)
{
    g_autoptr(Result) result = result_read(SOURCE_FOLDER "/results/reference", NULL);
    g_autofree char *text = report_summary(result);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    glong used = 0;
    for (char **line = lines; *line; line++) {
        assert_true(**line != ' ' || g_utf8_strlen(*line, -1) <= 80);
        used += (g_utf8_strlen(*line, -1) + 79) / 80;
    }
    assert_in_range(used, 12, 22);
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
    assert_contains(text, "| Case | Contender | machine 1 (Test CPU) | machine 2 (Other CPU) |");
    assert_contains(text, "| replay start (editor) | tuned | 1.00 ms | 5.00 ms |");
    assert_contains(text, "run --plugin ~/'my plug.c'");
    const char *files[] = {"report.html", "report.md", "results.csv", "google-benchmark-2.json"};
    for (size_t index = 0; index < G_N_ELEMENTS(files); index++) {
        assert_lacks(output_text("both", files[index]), "alice");
        assert_lacks(output_text("both", files[index]), "/root");
    }
}

TEST(runs_on_one_machine_are_a_history_in_order_of_date)
{
    struct outcome outcome =
        DISPATCHBENCH("report", save(dated_result(3, "{}"), "three.json"),
                      save(dated_result(1, "{'label': 'before', 'commit': 'abc'}"), "one.json"),
                      save(dated_result(2, "{'commit': '0123456789abcdef0123'}"), "two.json"), "--out",
                      scratch_path("history"), "--format", "md,svg");
    assert_int_equal(outcome.status, 0);
    const char *text = output_text("history", "report.md");
    assert_lacks(text, "machine 1");
    assert_int_equal(occurrences(text, "Time to start (start):"), 1);
    assert_contains(text, "## Verdict\n\n### 2027-01-03\n");
    assert_contains(text, "![Uncached search over time]");
    assert_true(g_regex_match_simple(
        "tuned, before&#10;1.00 ms.*tuned, 0123456789ab&#10;2.00 ms.*tuned, 2027-01-03&#10;3.00 ms",
        output_text("history", "plots/replay-start-over-time-to-2027-01-03.svg"), G_REGEX_DOTALL, 0));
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
        "'overrides': [{'method': 'init', 'winner': {'name': 'B(Mine)'}, 'losers': [{'name': 'A'}], "
        "'used_by': ['App', 7, 'Kit']}],"
        "'unprefixed': [{'method': 'width', 'winner': {'name': 'B(Mine)'}, 'classes_affected': 2}],"
        "'unchecked': [{'method': 'draw', 'source': {'name': 'C(Mine)'}, 'placeholder': 'NSView', "
        "'inherited': true}],"
        "'conclusion': {'verdict': 'small', 'most_nanoseconds': 2000000, 'most_bytes': 2048},"
        "'cost': [{'strategy': 'tuned', 'metric': 'memory', 'unit': 'bytes', 'as_built': 2048, 'merged': "
        "1024,"
        "'ratio': 2, 'low': 2, 'high': 2, 'verdict': 'costs more'},"
        "{'metric': 'attach', 'ratio': 4, 'low': 0.5, 'high': 30, 'verdict': 'within noise'}]}}");
    const char *text = markdown_of(result);
    assert_contains(text, "## Category audit of family");
    assert_contains(text, "| run (new) | A(Two) in Plugin, loaded late | A(One) in App |  | 1,200 | – |");
    assert_contains(text, "| init | B(Mine) | A | App and Kit |");
    assert_contains(text, "| width | B(Mine) | 2 |");
    assert_contains(text, "| draw | C(Mine) | NSView (an ancestor) |");
    assert_contains(text, "The cost of the categories is small: they add at most 2.00 ms and 2.00 KiB.");
    assert_contains(text, "| tuned | memory | 2.00 KiB | 1.00 KiB | 2.00x | costs more |");
    assert_contains(text, "| 4.00x (0.500x to 30.0x) | too noisy to tell |");
    assert_lacks(text, "## Verdict");
}

#define PICK(random, choices) (choices)[g_rand_int_range(random, 0, G_N_ELEMENTS(choices))]

// Sparse mixtures of known and unknown names, with zeros, extremes, failures and unequal numbers of rounds.
static struct result *random_result(GRand *random)
{
    static const char *const metrics[][2] = {
        {"replay", "start"},  {"replay", "memory"},    {"attach", "attach_lists"},
        {"launch", "launch"}, {"replay", "whole_run"}, {"sites", "site_send"},
        {"lookup", "search"}, {"threads", "send"},     {"", "novel"}};
    static const char *const strategies[] = {"tuned", "objc4-951", "floor",     "none",
                                             "",      "known-imp", "empty-call"};
    static const char *const workloads[] = {"", "one", "two"};
    static const char *const contexts[] = {
        "{}", "{'baseline': 'objc4-951'}", "{'definitions': {'categories': []}}",
        "{'workloads': {'one': {'cpu_nanoseconds': 100, 'sends': 0}, 'two': {'made_up_trace': true}}}"};
    static const char *const params[] = {"{}",
                                         "{}",
                                         "{'categories': 0}",
                                         "{'categories': -3}",
                                         "{'categories': 'x'}",
                                         "{'categories': 9000000000000000000}",
                                         "{'categories': 4, 'policy': 'headroom'}",
                                         "{'categories': 8, 'policy': 'x'}",
                                         "{'policy': 1}",
                                         "{'form': 'cached'}",
                                         "{'lists': 0}",
                                         "{'prelinked': true}",
                                         "{'threads': 1, 'attaching': true}"};
    static const double values[] = {0, 1e-8, 1, 1, 500, 9e17};
    struct result *result = result_new();
    add_context(result, PICK(random, contexts));
    for (int count = g_rand_int_range(random, 0, 200); count > 0; count--) {
        const char *const *metric = PICK(random, metrics);
        struct result_case *entry =
            add_case(result, metric[0], metric[1], PICK(random, workloads), PICK(random, strategies),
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
        cmocka_unit_test(the_verdict_names_the_winner_and_calls_noise_noise),
        cmocka_unit_test(the_headline_is_a_geometric_mean_over_recordings_in_the_order_earned),
        cmocka_unit_test(a_contender_that_lacks_a_program_gets_no_mean),
        cmocka_unit_test(neither_a_stress_nor_a_made_up_trace_gives_a_verdict),
        cmocka_unit_test(dispatch_is_a_share_of_each_programs_time),
        cmocka_unit_test(every_ratio_is_relative_to_the_baseline),
        cmocka_unit_test(each_build_of_a_plug_in_is_a_contender),
        cmocka_unit_test(a_new_metric_is_shown_in_its_own_words),
        cmocka_unit_test(prelinked_and_churns_variants_stand_beside_the_plain_case),
        cmocka_unit_test(one_round_proves_no_difference_in_time),
        cmocka_unit_test(a_wide_gap_in_a_noisy_run_is_never_called_noise),
        cmocka_unit_test(lines_that_stop_short_are_explained_and_win_nothing_beyond_their_end),
        cmocka_unit_test(a_printed_ratio_is_the_ratio_of_the_printed_values),
        cmocka_unit_test(every_point_of_a_scatter_plot_is_named),
        cmocka_unit_test(binary_overtakes_linear_where_it_stays_ahead),
        cmocka_unit_test(each_category_is_costed_at_launch),
        cmocka_unit_test(an_allocators_effect_is_never_averaged_over_settings),
        cmocka_unit_test(a_gain_at_call_sites_is_split_between_the_form_and_the_table),
        cmocka_unit_test(a_result_of_the_first_release_gives_a_whole_report),
        cmocka_unit_test(hosts_with_the_same_hardware_are_still_different_machines),
        cmocka_unit_test(simulated_counts_are_labelled),
        cmocka_unit_test(bytes_moved_are_plotted_per_category),
        cmocka_unit_test(a_failed_case_is_never_drawn_or_exported_as_a_time),
        cmocka_unit_test(the_terminal_table_lines_up_and_names_failures),
        cmocka_unit_test(the_summary_of_a_whole_run_fits_one_screen),
        cmocka_unit_test(the_terminal_gets_no_control_characters),
        cmocka_unit_test(machines_stand_side_by_side_without_their_hosts_or_homes),
        cmocka_unit_test(runs_on_one_machine_are_a_history_in_order_of_date),
        cmocka_unit_test(workloads_that_share_only_a_name_are_not_set_side_by_side),
        cmocka_unit_test(an_audit_is_a_part_of_the_report),
        cmocka_unit_test(any_valid_result_gets_a_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
