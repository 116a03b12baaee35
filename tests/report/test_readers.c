// Other projects' programs read the exports: Google Benchmark's compare.py, cmark-gfm, xmllint and pdftotext.
#include "report/samples.h"
#include "support/error.h"

static const char *output_of(const char *const *argv)
{
    struct outcome outcome = run_program(argv);
    if (outcome.status != 0)
        fail_msg("%s failed: %s", argv[0], outcome.errors);
    return outcome.output;
}
#define OUTPUT_OF(...) output_of((const char *const[]){__VA_ARGS__, NULL})

TEST(compare_py_sees_a_slowdown)
{
    make_report(save(sample_result(), "old.json"), "old", "json");
    struct result *slower = sample_result();
    GArray *samples = result_case_at(slower, 0)->samples;
    for (guint round = 0; round < samples->len; round++)
        g_array_index(samples, double, round) *= 1.5;
    make_report(save(slower, "new.json"), "new", "json");

    // Debian's libbenchmark-tools, with the Python that has its modules.
    const char *table =
        OUTPUT_OF("/usr/bin/python3", "/usr/share/benchmark/compare.py", "--no-color", "benchmarks",
                  scratch_path("old/google-benchmark.json"), scratch_path("new/google-benchmark.json"));
    assert_true(g_regex_match_simple(
        "replay/start/editor/tuned/system_median +\\+0\\.5000 +\\+0\\.5000 +1000000 +1500000", table, 0, 0));
    assert_true(g_regex_match_simple("replay/start/editor/merged/system_median +\\+0\\.0000", table, 0, 0));
}

TEST(names_show_as_typed_in_markdown_and_pictures)
{
    make_report(save(hostile_result(), "hostile.json"), "hostile", "md,svg,pdf");
    const char *rendered = OUTPUT_OF("cmark-gfm", "--unsafe", "-e", "table", "-e", "strikethrough",
                                     scratch_path("hostile/report.md"));
    assert_lacks(rendered, "<script");
    assert_lacks(rendered, "<img src=x");
    assert_lacks(rendered, "<ol");
    const char *markdown =
        OUTPUT_OF("xmllint", "--html", "--xpath", "string(/)", scratch_file("rendered.html", rendered));
    g_autofree char *plots = g_strdup_printf("%s/plots", scratch_path("hostile"));
    OUTPUT_OF("sh", "-c", "xmllint --noout \"$0\"/*.svg", plots);
    const char *svg = OUTPUT_OF("sh", "-c", "xmllint --xpath 'string(/)' \"$0\"/replay-start-*.svg", plots);
    const char *pdf = OUTPUT_OF("sh", "-c", "pdftotext \"$0\"/replay-start-headline.pdf -", plots);
    for (const char *const *name = hostile_names(); *name; name++) {
        g_autofree char *shown = printable(*name);
        assert_contains(svg, shown);
        if (!g_str_is_ascii(*name)) // a PDF needs a font that has it
            continue;
        assert_contains(pdf, shown);
        if (!strchr(*name, '\n'))
            assert_contains(markdown, *name);
    }
}

TEST(the_pdf_is_one_document_with_the_verdict_tables_and_plots)
{
    make_report(save(sample_result(), "result.json"), "pages", "pdf");
    const char *text = OUTPUT_OF("pdftotext", "-layout", scratch_path("pages/report.pdf"), "-");
    assert_contains(text, "tuned is best at 1.00 ms");
    assert_contains(text, "Uncached search against method lists");
    assert_true(g_regex_match_simple("objc4-951 +3.00 ms 3.00x +4.01 ns", text, 0, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compare_py_sees_a_slowdown),
        cmocka_unit_test(names_show_as_typed_in_markdown_and_pictures),
        cmocka_unit_test(the_pdf_is_one_document_with_the_verdict_tables_and_plots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
