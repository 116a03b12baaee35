// The audit command without its measuring.
#include "support/files.h"
#include "support/program.h"

// Workloads are written here with ' for ".
static const char *workload_file(const char *name, const char *images)
{
    g_autofree char *text =
        g_strdup_printf("{'format': 'dispatchbench-workload', 'version': 1, 'images': [%s]}", images);
    return scratch_file(name, g_strdelimit(text, "'", '"'));
}

#define CLASSES                                                                                              \
    "'classes': [{'name': 'Root', 'instance_methods': ['init']},"                                            \
    "{'name': 'Son', 'superclass': 'Father', 'class_methods': ['load']},"                                    \
    "{'name': 'Father', 'superclass': 'Root', 'instance_methods': ['run'], 'class_methods': ['load']}]"
#define APP_WITH(categories) "{'name': 'App', " CLASSES ", 'categories': [" categories "]}"
#define CATEGORY(class, name, selector)                                                                      \
    "{'class': '" class "', 'name': '" name "', 'instance_methods': ['" selector "']}"

static const char *family(void)
{
    return workload_file(
        "family.json",
        "{'name': 'Plugin', 'late': true, 'categories': ["
        "{'name': 'Patch', 'class': 'Father', 'instance_methods': ['run'], 'class_methods': "
        "['load']}]}," APP_WITH(
            "{'name': 'Two', 'class': 'Father', 'instance_methods': ['run'], 'class_methods': ['load', "
            "'run']},"
            "{'name': 'One', 'class': 'Father', 'instance_methods': ['run'], 'class_methods': ['load']},"
            "{'name': 'Lost', 'class': 'Absent', 'class_methods': ['load']}," CATEGORY(
                "Son", "Override", "run") "," CATEGORY("Root", "Extra", "more")));
}

// The values under `key` in one of the audit's lists, or the whole entries if `key` is NULL.
static void assert_list(const char *workload, const char *list, const char *key, const char *expected)
{
    struct outcome outcome = DISPATCHBENCH("audit", workload, "--json", "--no-measure");
    assert_int_equal(outcome.status, 0);
    g_autoptr(json_t) audit = json_loads(outcome.output, 0, NULL);
    json_t *entries = json_object_get(audit, list);
    g_autoptr(json_t) values = key ? json_array() : json_incref(entries);
    for (size_t index = 0; key && index < json_array_size(entries); index++)
        json_array_append(values, json_object_get(json_array_get(entries, index), key));
    g_autofree char *text = json_dumps(values, JSON_COMPACT);
    assert_non_null(text);
    assert_string_equal(g_strdelimit(text, "\"", '\''), expected);
}

#define SOURCE(category, image, late)                                                                        \
    "{'name':'Father(" category ")','category':'" category "','image':'" image "','late':" late "}"

TEST(collisions_name_the_winner_before_and_after_late_images)
{
    assert_list(family(), "collisions", NULL,
                "[{'method':'-[Father run]','class':'Father','selector':'run',"
                "'winner':" SOURCE(
                    "Patch", "Plugin",
                    "true") ","
                            "'losers':[" SOURCE("One", "App", "false") "," SOURCE(
                                "Two", "App", "false") "],"
                                                       "'winner_at_start':" SOURCE(
                                                           "One", "App",
                                                           "false") ",'classes_affected':2,'system':false}]");
}

TEST(only_a_method_of_the_same_class_and_side_is_hidden)
{
    assert_list(family(), "hidden", "losers",
                "[[{'name':'Father','category':null,'image':'App','late':false}]]");
}

TEST(loads_are_in_running_order)
{
    assert_list(family(), "loads", "method",
                "['+[Father load]','+[Son load]','+[Father(Two) load]','+[Father(One) "
                "load]','+[Father(Patch) load]']");
}

TEST(classes_come_with_lists_and_flushes)
{
    assert_list(family(), "classes", "class", "['Father','Root','Son']");
    assert_list(family(), "classes", "instance_lists", "[4,2,1]");
    assert_list(family(), "classes", "class_lists", "[4,0,1]");
    assert_list(family(), "classes", "caches_flushed", "[2,6,1]");
    assert_list(family(), "classes", "caches_flushed_by_class_methods", "[2,3,1]");
}

TEST(the_apps_findings_and_wider_ones_come_first)
{
    const char *workload = workload_file(
        "ranked.json",
        "{'name': 'System', 'prelinked': true, " CLASSES
        ", 'categories': [" CATEGORY("Root", "A", "a") "," CATEGORY("Root", "B", "a") "," CATEGORY(
            "Son", "A", "c") "]},"
                             "{'name': 'App', 'categories': [" CATEGORY("Son", "B", "b") "," CATEGORY(
                                 "Son", "C", "b") "," CATEGORY("Son", "D",
                                                               "c") "," CATEGORY("Father", "A",
                                                                                 "d") "," CATEGORY("Father",
                                                                                                   "A",
                                                                                                   "d") "]}");
    assert_list(workload, "collisions", "method", "['-[Father d]','-[Son c]','-[Son b]','-[Root a]']");
}

TEST(a_category_that_the_linker_merged_is_still_found)
{
    const char *workload = workload_file(
        "merged.json", "{'name': 'App', 'classes': [{'name': 'A', 'instance_methods': ['m', 'n', 'm']}]}");
    assert_list(
        workload, "hidden", "winner",
        "[{'name':'A(merged by the linker)','category':'merged by the linker','image':'App','late':false}]");
    assert_list(workload, "collisions", NULL, "[]");
}

TEST(text_shows_findings_and_keeps_names_harmless)
{
    const char *text = DISPATCHBENCH("audit", family(), "--no-measure").output;
    assert_contains(text, "  -[Father run]  (2 classes)\n      wins:     Father(Patch) in Plugin, loaded "
                          "late\n      hidden:   Father in App\n");
    assert_contains(text, "no image defines their class: 1.");
    const char *odd = workload_file("odd.json", APP_WITH(CATEGORY("Father", "\\u001b[2J\\n%s类", "run")));
    assert_contains(DISPATCHBENCH("audit", odd, "--no-measure").output, "Father(\\u001b[2J\\n%s类) in App");
}

TEST(placeholders_are_called_unchecked)
{
    const char *workload = workload_file(
        "holes.json",
        "{'name': 'App', 'classes': [{'name': 'A', 'placeholder': true}], 'categories': [" CATEGORY(
            "A", "B", "m") "]}");
    assert_contains(DISPATCHBENCH("audit", workload, "--no-measure").output, "on placeholder classes: 1.");
}

static struct outcome against(const char *baseline, const char *images)
{
    return DISPATCHBENCH("audit", workload_file("now.json", images), "--no-measure", "--baseline", baseline);
}

#define A_RUN CATEGORY("Father", "A", "run")
#define B_RUN CATEGORY("Father", "B", "run")

TEST(a_baseline_fails_only_what_is_new)
{
    const char *before = workload_file("before.json", APP_WITH(A_RUN "," B_RUN));
    const char *baseline =
        scratch_file("baseline.json", DISPATCHBENCH("audit", before, "--json", "--no-measure").output);
    assert_int_equal(against(baseline, APP_WITH(A_RUN "," B_RUN)).status, 0);
    assert_int_equal(against(baseline, APP_WITH(B_RUN "," A_RUN)).status, 0);
    assert_int_equal(against(baseline, APP_WITH(A_RUN)).status, 0);
    assert_int_equal(against(baseline, APP_WITH(A_RUN "," A_RUN "," B_RUN)).status, 1);
    assert_int_equal(against(baseline, APP_WITH(CATEGORY("Root", "A", "init"))).status, 1);

    struct outcome outcome = against(
        baseline, APP_WITH(A_RUN "," B_RUN "," CATEGORY("Son", "A", "m") "," CATEGORY("Son", "B", "m")));
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.output, "prefix.\n  NEW -[Son m]");
    assert_contains(outcome.output, "since the baseline: 1\n");
}

static void assert_bad_baseline(const char *text, const char *cause)
{
    struct outcome outcome = against(scratch_file("bad.json", text), APP_WITH(""));
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.errors, "bad.json");
    assert_contains(outcome.errors, cause);
}

TEST(a_bad_baseline_is_an_error)
{
    assert_bad_baseline("", "JSON");
    assert_bad_baseline("[]", "not an audit");
    assert_bad_baseline("{\"format\": \"dispatchbench-audit\", \"version\": 2}", "newer");
    assert_bad_baseline(
        "{\"format\": \"dispatchbench-audit\", \"version\": 1, \"hidden\": [], \"collisions\": [7]}",
        "collisions[0]");
}

static const char pods[] = SOURCE_FOLDER "/tests/audit/fixtures/pods.json";

static const char *pods_with(const char *old, const char *new)
{
    g_autoptr(GString) text = g_string_new(file_text(pods));
    g_autofree char *from = g_strdelimit(g_strdup(old), "'", '"'),
                    *to = g_strdelimit(g_strdup(new), "'", '"');
    assert_int_equal(g_string_replace(text, from, to, 1), 1);
    return scratch_file("pods.json", text->str);
}

TEST(overrides_and_bare_names_on_another_images_class_are_found)
{
    assert_list(
        pods, "overrides", "method",
        "['-[NSMutableArray description]','-[NSMutableArray map:]','-[UIScrollView guardedValueForKey:]']");
    assert_list(pods, "unprefixed", "method", "['-[NSArray map:]','-[UIScrollView width]']");
    assert_list(pods_with("'width'", "'ab_width', 'setAb_width:', '_hidden', 'JSONString', 'a:b_c:'"),
                "unprefixed", "selector", "['map:','JSONString','_hidden','a:b_c:']");
    const char *text = DISPATCHBENCH("audit", pods, "--no-measure").output;
    assert_contains(text,
                    "wins:     NSMutableArray(InPlace) in PodB\n      over:     NSArray(Blocks) in PodA\n");
    assert_contains(text, "  -[UIScrollView(Extras) width] in PodB\n");
    assert_list(pods_with("'InPlace'", "'AddedWhileRunning'"), "overrides", "selector",
                "['guardedValueForKey:']");
    assert_list(family(), "overrides", NULL, "[]"); // Son(Override) is in Son's own image
}

TEST(a_library_may_override_itself_and_a_class_method_may_override_the_roots)
{
    const char *workload = workload_file(
        "own.json",
        APP_WITH("") ", {'name': 'Pod', 'categories': [" CATEGORY("Root", "A", "ab_m") "," CATEGORY(
            "Son", "A", "ab_m") ", {'class': 'Son', 'name': 'B', 'class_methods': ['init']}, {'class': "
                                "'Root', 'name': 'C', 'class_methods': ['load']}]}");
    assert_list(workload, "overrides", "method", "['+[Son init]']");
    assert_list(workload, "unprefixed", NULL, "[]");
}

TEST(the_images_that_use_a_selector_are_named)
{
    const char *workload =
        pods_with("'name': 'PodA',", "'name': 'PodA', 'selector_references': ['map:', 'map:'],");
    assert_list(workload, "overrides", "used_by", "[[],['PodA'],[]]");
    assert_contains(DISPATCHBENCH("audit", workload, "--no-measure").output, "      used by:  PodA\n");
    // A trace makes references up, which are nobody's uses.
    const char *log = scratch_file("run.log", "- Son Father run\n");
    assert_null(strstr(DISPATCHBENCH("audit", family(), "--no-measure", "--trace", log).output, "used by"));
}

static int status_against(const char *workload, const char *baseline)
{
    return DISPATCHBENCH("audit", workload, "--no-measure", "--baseline", baseline).status;
}

TEST(a_baseline_without_the_lists_of_overrides_fails_only_what_must_be_new)
{
    const char *frozen = SOURCE_FOLDER "/tests/audit/fixtures/pods-audit-1.json";
    const char *current =
        scratch_file("current.json", DISPATCHBENCH("audit", pods, "--json", "--no-measure").output);
    static const struct {
        const char *old, *new;
        int frozen, current;
    } changes[] = {
        {"'width'", "'width'", 0, 0},
        {"'width'", "'ab_width'", 0, 0},
        {"'width'", "'width', 'description'", 0, 1},
        {"'width'", "'width', 'height'", 0, 1},
        {"['map:']", "['map:', 'count']", 1, 1},
        {"{'name': 'Blocks',", CATEGORY("UIScrollView", "More", "ab_more") ", {'name': 'Blocks',", 0, 0},
        {"{'name': 'Blocks',", CATEGORY("UIScrollView", "More", "description") ", {'name': 'Blocks',", 1, 1},
        {"{'name': 'Blocks',", CATEGORY("NSObject", "More", "more") ", {'name': 'Blocks',", 1, 1},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(changes); index++) {
        const char *workload = pods_with(changes[index].old, changes[index].new);
        assert_int_equal(status_against(workload, frozen), changes[index].frozen);
        assert_int_equal(status_against(workload, current), changes[index].current);
    }
}

TEST(an_app_is_audited_directly_and_what_was_not_checked_is_listed)
{
    const char *binary = SOURCE_FOLDER "/tests/import/fixtures/built/Tests";
    const char *text = DISPATCHBENCH("audit", binary, "--no-measure").output;
    assert_contains(text, "own method: 0 found, but 1 method could not be checked\n");
    assert_contains(text, "supplies its methods.\n  -[UIView(Frame) width] in Tests\n");
    assert_list(binary, "unprefixed", "classes_affected", "[3]"); // UIView, UILabel and the app's label
    assert_contains(DISPATCHBENCH("audit", binary, "--no-measure", "--base", "app").errors, "not Apple's");
    assert_int_equal(DISPATCHBENCH("audit", "family", "--base", "app").status, 2);

    const char *workload = pods_with("'name': 'NSObject',", "'name': 'NSObject', 'placeholder': true,");
    assert_contains(DISPATCHBENCH("audit", workload, "--no-measure").output,
                    "  -[UIScrollView(Extras) width] in PodB, under the placeholder NSObject\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(collisions_name_the_winner_before_and_after_late_images),
        cmocka_unit_test(only_a_method_of_the_same_class_and_side_is_hidden),
        cmocka_unit_test(loads_are_in_running_order),
        cmocka_unit_test(classes_come_with_lists_and_flushes),
        cmocka_unit_test(the_apps_findings_and_wider_ones_come_first),
        cmocka_unit_test(a_category_that_the_linker_merged_is_still_found),
        cmocka_unit_test(text_shows_findings_and_keeps_names_harmless),
        cmocka_unit_test(placeholders_are_called_unchecked),
        cmocka_unit_test(a_baseline_fails_only_what_is_new),
        cmocka_unit_test(a_bad_baseline_is_an_error),
        cmocka_unit_test(overrides_and_bare_names_on_another_images_class_are_found),
        cmocka_unit_test(a_library_may_override_itself_and_a_class_method_may_override_the_roots),
        cmocka_unit_test(the_images_that_use_a_selector_are_named),
        cmocka_unit_test(a_baseline_without_the_lists_of_overrides_fails_only_what_must_be_new),
        cmocka_unit_test(an_app_is_audited_directly_and_what_was_not_checked_is_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
