// The files that `report` writes, and what it does with bad input and bad luck.
#include "report/samples.h"

#include <glib/gstdio.h>

static const char *const EVERYTHING = "html,md,csv,json,svg,png,pdf";

static void assert_fails(struct outcome outcome, int status, const char *cause)
{
    assert_contains(outcome.errors, cause);
    assert_int_equal(outcome.status, status);
}

// `setup` is shell code that runs first.
static struct outcome report_after(const char *setup, const char *result, const char *folder)
{
    g_autofree char *script = g_strdup_printf("%s; exec \"$0\" report \"$1\" --out \"$2\"", setup);
    g_autofree char *program = bundled_path("dispatchbench");
    return run_program((const char *[]){"sh", "-c", script, program, result, scratch_path(folder), NULL});
}

static void assert_same_folders(const char *first, const char *second)
{
    struct outcome outcome =
        run_program((const char *[]){"diff", "-r", scratch_path(first), scratch_path(second), NULL});
    assert_string_equal(outcome.output, "");
    assert_int_equal(outcome.status, 0);
}

TEST(every_format_has_the_same_bytes_at_another_time_and_place)
{
    const char *result = save(sample_result(), "result.json");
    make_report(result, "first", EVERYTHING);
    g_usleep(G_USEC_PER_SEC); // a PDF's date counts seconds
    assert_int_equal(report_after("export TZ=Asia/Tokyo LC_ALL=C; cd /", result, "second").status, 0);
    assert_same_folders("first", "second");
    assert_memory_equal(output_text("first", "plots/replay-start-editor.png"), "\x89PNG", 4);
    assert_memory_equal(output_text("first", "plots/replay-start-editor.pdf"), "%PDF", 4);
}

TEST(the_data_in_the_page_rebuilds_the_page)
{
    make_report(save(hostile_result(), "hostile.json"), "original", "html");
    const char *page = output_text("original", "report.html");
    const char *start = strstr(page, "id=results>[");
    assert_non_null(start);
    start += strlen("id=results>[");
    g_autofree char *data = g_strndup(start, (size_t)(strstr(start, "]</script>") - start));
    make_report(scratch_file("extracted.json", data), "rebuilt", "html");
    assert_same_folders("original", "rebuilt");
}

TEST(names_run_nothing)
{
    make_report(save(hostile_result(), "hostile.json"), "hostile", EVERYTHING);
    assert_false(output_exists(".", "ran"));
    const char *csv = output_text("hostile", "results.csv");
    assert_contains(csv, ",'=1+1,'=1+1,");
    assert_lacks(csv, ",=");
    assert_contains(csv, ",\"'\"\"; system(");
    assert_lacks(output_text("hostile", "report.html"), "<img");
}

TEST(only_our_own_outdated_files_are_removed)
{
    make_report(save(sample_result(), "result.json"), "reused", "svg");
    make_report(scratch_path("result.json"), "reused", "md");
    assert_true(output_exists("reused", "plots/replay-churn-editor.svg"));

    scratch_file("reused/plots/mine.svg", "mine");
    scratch_file("reused/plots/replay-start-editor.svg", "edited");
    struct result *other = result_new();
    add_case(other, "cache", "hit", "", "tuned", "{}", 2);
    make_report(save(other, "other.json"), "reused", "svg");
    assert_true(output_exists("reused", "plots/cache-hit.svg"));
    assert_false(output_exists("reused", "plots/replay-churn-editor.svg"));
    assert_false(output_exists("reused", "report.md"));
    assert_string_equal(output_text("reused", "plots/mine.svg"), "mine");
    assert_string_equal(output_text("reused", "plots/replay-start-editor.svg"), "edited");
}

TEST(the_list_of_files_cannot_reach_other_files)
{
    assert_int_equal(g_mkdir(scratch_path("listed"), 0700), 0);
    scratch_file("outside", "");
    scratch_file("listed/.dispatchbench-report",
                 "{\"files\": {\"../outside\": \"d41d8cd98f00b204e9800998ecf8427e\"}}");
    make_report(save(sample_result(), "result.json"), "listed", "csv");
    assert_true(output_exists(".", "outside"));
}

TEST(bad_input_is_named_and_nothing_is_written)
{
    const char *good = save(sample_result(), "result.json"), *out = scratch_path("untouched");
    g_autofree char *half = g_strndup(file_text(good), 900);
    assert_fails(DISPATCHBENCH("report", good, scratch_file("cut.json", half), "--out", out), 2, "cut.json");
    assert_fails(DISPATCHBENCH("report", scratch_file("foreign.json", "{\"benchmarks\": []}"), "--out", out),
                 2, "not a dispatchbench result");
    assert_fails(
        DISPATCHBENCH("report",
                      scratch_file("new.json", "{\"format\": \"dispatchbench-result\", \"version\": 2}"),
                      "--out", out),
        2, "newer");
    assert_fails(DISPATCHBENCH("report", good), 2, "--out is missing");
    assert_fails(DISPATCHBENCH("report", "--out", out), 2, "no result given");
    assert_fails(DISPATCHBENCH("report", good, "--out", out, "--format", "html,gif"), 2,
                 "unknown format 'gif'");
    assert_fails(DISPATCHBENCH("report", good, "--out", out, "--baseline", "tunde"), 2,
                 "no contender named 'tunde'");
    assert_fails(DISPATCHBENCH("report", good, "--out", out, "--strategy", "tuned,nope"), 2,
                 "no contender named 'nope'");
    assert_fails(DISPATCHBENCH("report", good, "--out", out, "--strategy", ""), 2, "--strategy is empty");

    struct result *crowded = result_new();
    for (int index = 0; index < 101; index++) {
        g_autofree char *name = g_strdup_printf("strategy%d", index);
        add_case(crowded, "cache", "hit", "", name, "{}", 1);
    }
    assert_fails(DISPATCHBENCH("report", save(crowded, "crowded.json"), "--out", out), 2,
                 "at most 100 strategies");
    assert_false(output_exists(".", "untouched"));
}

// A limit on the size of files stands in for a full disk. It is in blocks of 512 bytes.
TEST(a_full_disk_is_an_error_and_spares_the_earlier_report)
{
    const char *result = save(sample_result(), "result.json");
    make_report(result, "kept", EVERYTHING);
    make_report(result, "full", EVERYTHING);
    assert_fails(report_after("trap '' XFSZ; ulimit -f 40", result, "full"), 1, "plot");
    assert_fails(report_after("trap '' XFSZ; ulimit -f 1", result, "full"), 1, "cannot write");
    assert_same_folders("kept", "full");

    assert_int_equal(g_mkdir_with_parents(scratch_path("blocked/report.html"), 0700), 0);
    assert_fails(report_after(":", result, "blocked"), 1, "report.html");
}

TEST(a_missing_gnuplot_is_named)
{
    assert_fails(report_after("PATH=/nowhere", save(sample_result(), "result.json"), "unplotted"), 1,
                 "install gnuplot");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_has_the_same_bytes_at_another_time_and_place),
        cmocka_unit_test(the_data_in_the_page_rebuilds_the_page),
        cmocka_unit_test(names_run_nothing),
        cmocka_unit_test(only_our_own_outdated_files_are_removed),
        cmocka_unit_test(the_list_of_files_cannot_reach_other_files),
        cmocka_unit_test(bad_input_is_named_and_nothing_is_written),
        cmocka_unit_test(a_full_disk_is_an_error_and_spares_the_earlier_report),
        cmocka_unit_test(a_missing_gnuplot_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
