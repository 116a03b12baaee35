// The HTML report, as a reader uses it.
#include "report/browser.h"
#include "report/samples.h"
#include "support/error.h"

#define COLUMN(table, index)                                                                                 \
    "[..." table ".tBodies[0].rows].filter((row) => !row.hidden).map((row) => row.cells[" #index             \
    "].innerText)"
#define HEADLINE "document.querySelector('table')"
#define CASES "document.querySelector('details.table table')"
#define PLOT "document.querySelector('[data-plot=lookup-search-lists]')"
#define TEXTS(figure) "[..." figure ".querySelectorAll('svg text')].map((text) => text.textContent)"
#define BUTTON(figure, name)                                                                                 \
    "[..." figure ".querySelectorAll('button')].find((each) => each.textContent == '" name "')"

// Makes what the page saves readable as `saved`, a promise of its text.
#define CATCH_SAVING                                                                                         \
    "URL.createObjectURL = (blob) => (window.saved = blob.text(), '#'), HTMLAnchorElement.prototype.click "  \
    "= () => {}"

static void open_page(int width)
{
    browser_call("Emulation.setDeviceMetricsOverride", "{si si si sb}", "width", width, "height", 800,
                 "deviceScaleFactor", 1, "mobile", false);
    browser_open(scratch_path("page/report.html"));
}

static void open_report(struct result *result, int width)
{
    make_report(save(result, "result.json"), "page", "html");
    open_page(width);
}

// Every figure must then be drawn, with no text that is not a number.
static const char *unfold_everything(void)
{
    browser_evaluate("document.querySelectorAll('main details').forEach((fold) => (fold.open = true)),"
                     "await new Promise((done) => setTimeout(() => requestAnimationFrame(done)))");
    assert_string_equal(browser_evaluate("document.querySelectorAll('figure:not(:has(svg))').length"), "0");
    assert_string_equal(
        browser_evaluate("/NaN|undefined|Infinity/.test([...document.querySelectorAll('svg')].map((svg) => "
                         "svg.outerHTML))"),
        "false");
    return browser_evaluate("document.querySelector('main').innerText");
}

static void press(const char *key)
{
    browser_call("Input.dispatchKeyEvent", "{ssss}", "type", "keyDown", "key", key);
}

static void choose_baseline(const char *name)
{
    g_autofree char *code = g_strdup_printf(
        "select.value = '%s', select.dispatchEvent(new Event('change', {bubbles: true}))", name);
    browser_evaluate(code);
}

static void filter_cases(const char *words)
{
    browser_evaluate("document.querySelector('details.table').open = true, "
                     "document.querySelector('details.table input').select()");
    browser_call("Input.insertText", "{ss}", "text", words);
}

TEST(the_first_screen_has_the_verdict_and_its_picture)
{
    open_report(programs_result(), 1200);
    assert_string_equal(
        browser_evaluate("document.querySelector('figure svg').getBoundingClientRect().bottom < innerHeight"),
        "true");
    assert_contains(browser_evaluate(TEXTS("document.querySelector('figure')")),
                    "merged,20.0 ms  best,tuned,30.0 ms  1.50x, 1.00–2.25");
    assert_string_equal(browser_evaluate("document.querySelectorAll('details[open]').length"), "0");
}

TEST(plots_and_tables_follow_the_choice_and_the_address_keeps_it)
{
    open_report(sample_result(), 1200);
    browser_point_at("summary", true);
    browser_point_at("boxes[names.indexOf('tuned')]", true);
    assert_contains(browser_evaluate(COLUMN(HEADLINE, 1)), "2.00 ms\nbest,3.00 ms\n1.50x,failed");
    assert_lacks(browser_evaluate(TEXTS(PLOT)), "tuned");
    choose_baseline("objc4-951");
    assert_contains(browser_evaluate("location.search"), "&baseline=objc4-951");

    g_autofree char *address = g_strdup(browser_evaluate("location.href"));
    browser_call("Page.navigate", "{ss}", "url", "about:blank");
    browser_go_to(address);
    assert_contains(browser_evaluate(COLUMN(HEADLINE, 1)), "2.00 ms\n0.667x,3.00 ms\nbaseline,failed");
    assert_contains(browser_evaluate(TEXTS("document.querySelector('figure')")), "merged,2.00 ms  0.667x");
    assert_contains(browser_evaluate(TEXTS(PLOT)), "relative to objc4-951");
    assert_lacks(browser_evaluate(TEXTS(PLOT)), "tuned");
}

TEST(the_script_starts_from_what_the_page_says_without_it)
{
    static const char tables[] =
        "[...document.querySelectorAll('td')].map((cell) => cell.className + cell.textContent)";
    make_report(SOURCE_FOLDER "/tests/report/release-0.1.0.json.gz", "page", "html");
    open_page(1200);
    const char *with_script = browser_evaluate(tables);
    assert_contains(unfold_everything(), "Suite: threads");
    browser_call("Emulation.setScriptExecutionDisabled", "{sb}", "value", true);
    browser_call("Page.reload", "{}");
    while (strcmp(browser_evaluate("document.readyState + document.querySelectorAll('#picker').length"),
                  "complete0") != 0)
        g_usleep(10000);
    const char *without = browser_evaluate(tables), *text = browser_evaluate("document.body.innerText");
    browser_call("Emulation.setScriptExecutionDisabled", "{sb}", "value", false);
    assert_true(strcmp(with_script, without) == 0);
    assert_contains(text, "tuned is best at 1.11 ms");
}

TEST(tables_sort_by_value_with_failures_last)
{
    open_report(sample_result(), 1200);
    browser_point_at(HEADLINE ".rows[0].cells[3].firstChild", true); // 256 KiB, 1.00 MiB and 2.00 MiB
    assert_contains(browser_evaluate(COLUMN(HEADLINE, 0)), "tuned,objc4-951,merged,");
    browser_point_at(HEADLINE ".rows[0].cells[3].firstChild", true);
    assert_true(g_str_has_prefix(browser_evaluate(COLUMN(HEADLINE, 0)), "merged,objc4-951,tuned,"));
}

TEST(settings_and_intervals_sort_as_numbers)
{
    struct result *result = result_new();
    add_case(result, "lookup", "search", "", "tuned", "{'lists': 1024}", 900);
    add_case(result, "lookup", "search", "", "tuned", "{'lists': 256}", 2000);
    add_case(result, "lookup", "search", "", "tuned", "{'lists': 4}", 30000);
    open_report(result, 1200);
    filter_cases(" ");
    browser_point_at(CASES ".rows[0].cells[5].firstChild", true);
    assert_string_equal(browser_evaluate(COLUMN(CASES, 2)), "1,024 lists,256 lists,4 lists");
    browser_point_at(CASES ".rows[0].cells[2].firstChild", true);
    assert_string_equal(browser_evaluate(COLUMN(CASES, 2)), "4 lists,256 lists,1,024 lists");
}

TEST(the_filter_takes_what_people_type)
{
    make_report(SOURCE_FOLDER "/tests/report/release-0.1.0.json.gz", "page", "html");
    open_page(1200);
    filter_cases("attachLists realloc 4096 system");
    assert_string_equal(browser_evaluate(COLUMN(CASES, 2)),
                        "4,096 categories, one by one,4,096 categories, batched");
    filter_cases("TUNED flush subclasses=4");
    assert_contains(browser_evaluate("document.querySelector('details.table output').value"),
                    "2 of 1706"); // with the refill
}

TEST(a_tip_gives_every_series_by_pointer_and_by_keyboard)
{
    open_report(sample_result(), 1200);
    browser_point_at(PLOT ".querySelectorAll('.mark')[1]", false);
    const char *tip = browser_evaluate("!tip.hidden && tip.innerText");
    assert_true(g_regex_match_simple(
        "^64 lists\nobjc4-951: 1.20 µs .*\ntuned: 600 ns .*\nmerged: 300 ns .*\nobjfw: failed$", tip, 0, 0));
    browser_evaluate(PLOT ".querySelector('.drawing').focus({preventScroll: true})");
    press("ArrowLeft");
    assert_contains(browser_evaluate("!tip.hidden && tip.innerText"), "1 list\nobjc4-951: 12.0 ns");
    press("Escape");
    assert_string_equal(browser_evaluate("tip.hidden"), "true");
}

TEST(a_plot_is_enlarged_and_saved_with_its_title_and_key)
{
    open_report(sample_result(), 1200);
    browser_point_at(BUTTON(PLOT, "Enlarge"), true);
    assert_string_equal(browser_evaluate(PLOT ".querySelector('svg').clientHeight > 600"), "true");
    press("Escape");
    assert_string_equal(browser_evaluate(PLOT ".querySelector('svg').clientHeight > 600"), "false");
    browser_evaluate(CATCH_SAVING);
    browser_point_at(BUTTON(PLOT, "Save"), true);
    const char *saved = browser_evaluate(
        "new DOMParser().parseFromString(await saved, 'image/svg+xml').documentElement.textContent");
    assert_true(g_str_has_prefix(saved, "Uncached search against method lists"));
    assert_contains(saved, "objc4-951tunedmerged");
}

TEST(terms_lead_to_their_meaning_and_the_data_stays_in_reach)
{
    struct result *result = sample_result();
    add_case(result, "replay", "start", "editor", "tuned", "{'prelinked': true}", 5e5);
    open_report(result, 360);
    browser_point_at("document.querySelector('.fold summary')", true);
    browser_point_at("document.querySelector('.fold th small a')", true);
    assert_contains(browser_evaluate("((term) => term.checkVisibility() && "
                                     "term.parentElement.innerText)(document.querySelector(':target'))"),
                    "Apple's shared cache");
    assert_string_equal(
        browser_evaluate("scrollY > 0 && document.querySelector('nav').getBoundingClientRect().top"), "0");
    browser_evaluate(CATCH_SAVING);
    browser_point_at("document.querySelector('nav > a')", true);
    assert_string_equal(browser_evaluate("JSON.parse(await saved).cases.length"), "27");
}

TEST(failures_plug_ins_audits_machines_and_histories_are_all_drawn)
{
    struct result *result = builds_result();
    add_context(
        result,
        "{'baseline': 'mine', 'audit': {'workload': 'family', 'unprefixed': [{'method': '-[A width]'}]}}");
    open_report(result, 1200);
    const char *text = unfold_everything();
    assert_contains(text, "objfw failed in replay start");
    assert_contains(text, "Start against BITS");
    assert_contains(text, "-[A width]");
    assert_string_equal(browser_evaluate("select.value"), "mine BITS=8");

    DISPATCHBENCH("report", save(dated_result(1, "{'label': 'before'}"), "one.json"),
                  save(dated_result(2, "{'label': 'after'}"), "two.json"),
                  save(dated_result(3, "{'cpu': 'Other CPU'}"), "three.json"), "--out", scratch_path("page"),
                  "--format", "html");
    open_page(1200);
    assert_contains(unfold_everything(), "machine 2");
    assert_contains(browser_evaluate(TEXTS("document.querySelector('[data-plot*=start-over-time]')")),
                    "machine 1, before,machine 1, after");
}

TEST(names_show_as_typed_and_run_nothing)
{
    // The page's policy would stop a script by itself. Without it, this tests the escaping.
    browser_call("Page.enable", "{}");
    browser_call("Page.setBypassCSP", "{sb}", "enabled", true);
    open_report(hostile_result(), 1200);
    browser_call("Page.setBypassCSP", "{sb}", "enabled", false);
    const char *text = unfold_everything(), *drawn = browser_evaluate(TEXTS("document"));
    assert_string_equal(browser_evaluate("[typeof ran, document.scripts.length, document.images.length]"),
                        "undefined,3,0");
    for (const char *const *name = hostile_names(); *name; name++) {
        g_autofree char *shown = printable(*name);
        assert_contains(text, *name);
        assert_contains(drawn, shown);
    }
}

TEST(a_phone_needs_no_sideways_scrolling)
{
    open_report(hostile_result(), 360);
    unfold_everything();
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
    // The two parts of memory differ in shape, so that no theme can swap them.
    unfold_everything();
    assert_string_equal(
        browser_evaluate("((bars) => [(bars[0].width.baseVal.value / "
                         "bars[1].width.baseVal.value).toFixed(2), bars[1].getAttribute('fill')])("
                         "document.querySelectorAll('[data-plot=replay-memory-editor] "
                         ".series')[1].querySelectorAll('rect'))"),
        "0.75,none");
    browser_call("Emulation.setEmulatedMedia", "{ss s[{ssss}]}", "media", "print", "features", "name",
                 "prefers-color-scheme", "value", "dark");
    assert_string_equal(browser_evaluate(colours), "rgb(255, 255, 255),rgb(31, 35, 40)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_screen_has_the_verdict_and_its_picture),
        cmocka_unit_test(plots_and_tables_follow_the_choice_and_the_address_keeps_it),
        cmocka_unit_test(the_script_starts_from_what_the_page_says_without_it),
        cmocka_unit_test(tables_sort_by_value_with_failures_last),
        cmocka_unit_test(settings_and_intervals_sort_as_numbers),
        cmocka_unit_test(the_filter_takes_what_people_type),
        cmocka_unit_test(a_tip_gives_every_series_by_pointer_and_by_keyboard),
        cmocka_unit_test(a_plot_is_enlarged_and_saved_with_its_title_and_key),
        cmocka_unit_test(terms_lead_to_their_meaning_and_the_data_stays_in_reach),
        cmocka_unit_test(failures_plug_ins_audits_machines_and_histories_are_all_drawn),
        cmocka_unit_test(names_show_as_typed_and_run_nothing),
        cmocka_unit_test(a_phone_needs_no_sideways_scrolling),
        cmocka_unit_test(dark_mode_is_dark_but_prints_black_on_white),
    };
    return cmocka_run_group_tests(tests, browser_start, browser_stop);
}
