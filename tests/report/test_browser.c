// The HTML report, as a reader uses it.
#include "report/browser.h"
#include "report/samples.h"

#define FIRST_COLUMN(table)                                                                                  \
    "[..." table ".tBodies[0].rows].filter((row) => !row.hidden).map((row) => row.cells[0].textContent)"
#define HEAT_MAP "document.querySelector('table')"
#define PLOT "document.querySelector('#plot-lookup-search-lists')"

static void open_report(struct result *result, int width)
{
    make_report(save(result, "result.json"), "page", "html");
    browser_call("Emulation.setDeviceMetricsOverride", "{si si si sb}", "width", width, "height", 800,
                 "deviceScaleFactor", 1, "mobile", false);
    browser_open(scratch_path("page/report.html"));
}

TEST(tables_sort_by_value_with_failures_last)
{
    open_report(sample_result(), 1200);
    browser_point_at(HEAT_MAP ".rows[0].cells[4]", true); // 256 KiB, 1.00 MiB and 2.00 MiB
    assert_contains(browser_evaluate(FIRST_COLUMN(HEAT_MAP)), "tuned,objc4-951,merged,");
    browser_point_at(HEAT_MAP ".rows[0].cells[4]", true);
    assert_true(g_str_has_prefix(browser_evaluate(FIRST_COLUMN(HEAT_MAP)), "merged,objc4-951,tuned,"));
    browser_point_at(HEAT_MAP ".rows[0].cells[0]", true);
    assert_string_equal(browser_evaluate(FIRST_COLUMN(HEAT_MAP)),
                        "empty-call,floor,merged,objc4-951,objfw,tuned");
}

TEST(tables_filter_by_every_word)
{
    open_report(sample_result(), 1200);
    browser_point_at("[...document.querySelectorAll('summary')].find((s) => s.textContent.includes('Every "
                     "case of lookup'))",
                     true);
    browser_point_at("document.querySelector('details[open] input')", true);
    browser_call("Input.insertText", "{ss}", "text", "OBJC4 64");
    assert_string_equal(browser_evaluate(FIRST_COLUMN("document.querySelector('details[open] table')")),
                        "objc4-951");
    assert_string_equal(browser_evaluate("document.querySelector('details[open] output').value"),
                        "1 of 8 rows");
}

TEST(points_show_their_values_and_the_key_picks_out_a_line)
{
    open_report(sample_result(), 1200);
    browser_point_at(PLOT ".querySelectorAll('.mark')[1]", false);
    assert_contains(browser_evaluate("!tip.hidden && tip.textContent"),
                    "tuned, 64 lists\n600 ns (95% interval");
    browser_point_at(PLOT ".querySelector('.key li')", false);
    assert_string_equal(browser_evaluate("tip.hidden"), "true");
    assert_string_equal(browser_evaluate(PLOT ".querySelectorAll('.mark use:not(.faded)').length"), "2");
}

TEST(a_strategy_has_one_colour_throughout)
{
    open_report(sample_result(), 1200);
    assert_string_equal(
        browser_evaluate("[...new Set([...document.querySelectorAll('.mark[data-tip^=tuned] use')]"
                         ".map((mark) => getComputedStyle(mark).color))]"),
        "rgb(213, 94, 0)");
}

TEST(names_show_as_typed_and_run_nothing)
{
    // The page's policy would stop a script by itself. Without it, this tests the escaping.
    browser_call("Page.enable", "{}");
    browser_call("Page.setBypassCSP", "{sb}", "enabled", true);
    open_report(hostile_result(), 1200);
    browser_call("Page.setBypassCSP", "{sb}", "enabled", false);
    assert_string_equal(browser_evaluate("[typeof ran, document.scripts.length, document.images.length]"),
                        "undefined,2,0");
    for (const char *const *name = hostile_names(); *name; name++) {
        assert_contains(
            browser_evaluate("[...document.querySelectorAll('td')].map((cell) => cell.innerText)"), *name);
        assert_contains(
            browser_evaluate("[...document.querySelectorAll('.mark')].map((mark) => mark.dataset.tip)"),
            *name);
    }
}

TEST(a_phone_needs_no_sideways_scrolling)
{
    open_report(hostile_result(), 360);
    assert_string_equal(browser_evaluate("document.documentElement.scrollWidth <= innerWidth"), "true");
    open_report(sample_result(), 360);
    assert_string_equal(browser_evaluate(PLOT ".querySelector('text').getBoundingClientRect().height >= 10"),
                        "true");
}

TEST(dark_mode_is_dark_but_prints_black_on_white)
{
    static const char colours[] = "[getComputedStyle(document.body).backgroundColor, getComputedStyle(" PLOT
                                  ".querySelector('text')).fill]";
    open_report(sample_result(), 1200);
    browser_call("Emulation.setEmulatedMedia", "{ss s[{ssss}]}", "media", "screen", "features", "name",
                 "prefers-color-scheme", "value", "dark");
    assert_string_equal(browser_evaluate(colours), "rgb(15, 19, 24),rgb(230, 234, 239)");
    browser_call("Emulation.setEmulatedMedia", "{ss s[{ssss}]}", "media", "print", "features", "name",
                 "prefers-color-scheme", "value", "dark");
    assert_string_equal(browser_evaluate(colours), "rgb(255, 255, 255),rgb(31, 35, 40)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_sort_by_value_with_failures_last),
        cmocka_unit_test(tables_filter_by_every_word),
        cmocka_unit_test(points_show_their_values_and_the_key_picks_out_a_line),
        cmocka_unit_test(a_strategy_has_one_colour_throughout),
        cmocka_unit_test(names_show_as_typed_and_run_nothing),
        cmocka_unit_test(a_phone_needs_no_sideways_scrolling),
        cmocka_unit_test(dark_mode_is_dark_but_prints_black_on_white),
    };
    return cmocka_run_group_tests(tests, browser_start, browser_stop);
}
