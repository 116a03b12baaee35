// The user's own experiment: --sweep, --define and --baseline, and what a result says of its metrics.
#include "run/runs.h"
#include "runner/points.h"
#include "suites/suites.h"

#include <sched.h>

#define EXAMPLE(file) ("--plugin=" SOURCE_FOLDER "/examples/" file)

static char *points_as_text(const char *suite, const char *metric, enum run_mode mode,
                            const char *sweeps_text)
{
    g_autoptr(json_t) sweeps = json_loads(sweeps_text, 0, NULL), centres = json_object();
    g_autoptr(json_t) points =
        metric_points(suite_metric_named(suite_named(suite), metric), mode, sweeps, centres, NULL);
    GString *text = g_string_new(NULL);
    for (size_t index = 0; index < json_array_size(points); index++) {
        g_autofree char *point = case_params_text(json_array_get(points, index));
        g_string_append_printf(text, "[%s]", point);
    }
    return g_string_free(text, FALSE);
}

TEST(swept_axes_vary_together_and_the_others_one_at_a_time)
{
    const struct {
        const char *suite, *metric, *sweeps, *points;
    } cases[] = {
        {"cache", "hit", "{\"working_set\":\"3,300,3\"}",
         "[order=shuffled working_set=3][order=shuffled working_set=300][order=rotating working_set=300]"
         "[order=zipf working_set=300]"},
        {"cache", "hit", "{\"working_set\":\"3, 5\",\"order\":\"zipf,rotating\"}",
         "[order=zipf working_set=3][order=rotating working_set=3][order=zipf working_set=5]"
         "[order=rotating working_set=5]"},
        {"replay", "churn", "{}", "[][overrides=16][host=leaf]"},
        {"replay", "churn", "{\"host\":\"root\",\"overrides\":\"2\"}", "[host=root overrides=2]"},
        {"replay", "start", "{\"prelinked\":\"true\"}", "[prelinked=true]"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autofree char *points =
            points_as_text(cases[index].suite, cases[index].metric, MODE_QUICK, cases[index].sweeps);
        assert_string_equal(points, cases[index].points);
    }
}

TEST(every_metric_has_its_words_and_its_centre_in_every_mode)
{
    for (const struct suite *const *suite = suites; *suite; suite++) {
        const struct metric *metric;
        for (size_t index = 0; (metric = suite_metric(*suite, index)); index++) {
            g_autoptr(json_t) words = metric_describe(metric);
            assert_non_null(words);
            for (const struct axis *const *axis = metric->axes; *axis; axis++) {
                for (enum run_mode mode = MODE_QUICK; (*axis)->centre && mode < MODES; mode++) {
                    g_autoptr(json_t) points = axis_own_points(*axis, mode), centre = axis_centre(*axis);
                    size_t count = json_array_size(points);
                    params_add_distinct(points, centre);
                    assert_int_equal(json_array_size(points), count);
                }
            }
        }
    }
}

TEST(a_sweep_can_be_one_point_and_a_result_carries_its_words)
{
    const struct result *result = RUN(0, "lookup", "--metric=search", "--strategy=binary", "--sweep=lists=30",
                                      "--sweep=methods=7", "--sweep=depth=2", "--sweep=target=base");
    assert_int_equal(result->cases->len, 1);
    const struct result_case *entry =
        case_of(result, "binary", "search", "{'lists':30,'methods':7,'depth':2,'target':'base'}");
    assert_int_equal(count_of(entry, "lists_searched"), 31 * count_of(entry, "operations"));
    const char *title = NULL;
    json_int_t centre = 0;
    assert_int_equal(json_unpack(result->context, "{s{s{s{s{s{s{ss}}}}}} s{s{sI}}}", "suites", "lookup",
                                 "metrics", "search", "axes", "lists", "title", &title, "centres", "lookup",
                                 "lists", &centre),
                     0);
    assert_string_equal(title, "Method lists");
    assert_int_equal(centre, 30);
}

TEST(a_point_of_the_users_is_never_thinned_out)
{
    const struct result *result =
        RUN(0, "attach", "--metric=attach_categories", "--sweep=categories=5000", "--sweep=mode=one_by_one",
            "--sweep=policy=own", "--strategy=objc4-680,gcc-libobjc");
    assert_int_equal(result->cases->len, 2);
    const char *at = "{'categories':5000,'mode':'one_by_one','policy':'own'}";
    assert_int_equal(count_of(case_of(result, "objc4-680", "attach_categories", at), "bytes_moved"),
                     8 * 5000 * 5001 / 2);
    assert_int_equal(count_of(case_of(result, "gcc-libobjc", "attach_categories", at), "operations"), 5000);
}

TEST(a_plugin_is_built_for_each_value)
{
    const struct result *result =
        RUN(0, "replay", "--metric=memory,warm_lookup", "--sweep=prelinked=false", FROZEN_TEXTEDIT,
            EXAMPLE("evicting.c"), "--define=BITS=6,12", "--strategy=evicting", "--baseline=objc4-951");
    assert_int_equal(result->cases->len, 6);
    assert_string_equal(result_context_text(result, "baseline"), "objc4-951");
    assert_true(count_of(case_of(result, "evicting", "warm_lookup", "{'BITS':6}"), "misses") >
                count_of(case_of(result, "evicting", "warm_lookup", "{'BITS':12}"), "misses"));
    assert_int_equal(
        count_of(case_of(result, "evicting", "memory", "{'BITS':12,'prelinked':false}"), "requested_bytes") -
            count_of(case_of(result, "evicting", "memory", "{'BITS':6,'prelinked':false}"),
                     "requested_bytes"),
        (4096 - 64) * 32);
}

TEST(a_baseline_gives_every_build_a_ratio_in_the_csv)
{
    const char *out = new_folder();
    struct outcome outcome =
        DISPATCHBENCH("run", "replay", "--metric=memory", "--workload=family", "--rounds=1",
                      "--strategy=linear", EXAMPLE("evicting.c"), "--define=BITS=4,5", "--baseline=linear",
                      "--sweep=prelinked=false", "--out", out);
    assert_status(outcome, 0);
    assert_int_equal(DISPATCHBENCH("report", out, "--format=csv", "--out", out).status, 0);
    g_autofree char *path = g_build_filename(out, "results.csv", NULL);
    g_auto(GStrv) lines = g_strsplit(file_text(path), "\n", 0);
    assert_true(g_str_has_suffix(lines[0], ",ratio,ratio_low,ratio_high"));
    assert_int_equal(g_strv_length(lines), 1 + 3 + 1);
    for (char **line = lines + 1; **line; line++) {
        assert_false(g_str_has_suffix(*line, ","));
        assert_int_equal(g_str_has_suffix(*line, ",1,1,1"), strstr(*line, ",linear,") != NULL);
    }
}

TEST(a_macro_that_changes_nothing_is_pointed_out_and_the_library_is_kept)
{
    g_autofree char *setting = g_strconcat("XDG_CACHE_HOME=", scratch_path("cache"), NULL);
    struct outcome outcome = run_program(
        (const char *[]){"env", setting, beside_program("dispatchbench"), "run", "--metric=flush",
                         "--sweep=subclasses=1", "--rounds=1", "--strategy=one-slot", EXAMPLE("plugin.c"),
                         "--define=UNUSED=a,b", "--out", new_folder(), NULL});
    assert_status(outcome, 0);
    assert_contains(outcome.errors, "different values of --define gave the same code");
    g_autoptr(GDir) kept = g_dir_open(scratch_path("cache/dispatchbench/plugins"), 0, NULL);
    assert_true(g_str_has_prefix(g_dir_read_name(kept), "plugin-"));
    assert_null(g_dir_read_name(kept));
}

TEST(a_run_counts_only_the_processors_that_it_may_use)
{
    const char *out = new_folder();
    g_autofree char *processor = g_strdup_printf("%d", sched_getcpu());
    struct outcome outcome = run_program((const char *[]){
        "taskset", "-c", processor, beside_program("dispatchbench"), "run", "threads", "--metric=send",
        "--rounds=1", "--strategy=tuned", "--workload=family", "--out", out, NULL});
    assert_status(outcome, 0);
    const struct result *result = read_result(out);
    assert_int_equal(json_integer_value(json_object_get(result->context, "cores")), 1);
    assert_int_equal(result->cases->len, 2);
    case_of(result, "tuned", "send", "{'threads':1,'attaching':true}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(swept_axes_vary_together_and_the_others_one_at_a_time),
        cmocka_unit_test(every_metric_has_its_words_and_its_centre_in_every_mode),
        cmocka_unit_test(a_sweep_can_be_one_point_and_a_result_carries_its_words),
        cmocka_unit_test(a_point_of_the_users_is_never_thinned_out),
        cmocka_unit_test(a_plugin_is_built_for_each_value),
        cmocka_unit_test(a_baseline_gives_every_build_a_ratio_in_the_csv),
        cmocka_unit_test(a_macro_that_changes_nothing_is_pointed_out_and_the_library_is_kept),
        cmocka_unit_test(a_run_counts_only_the_processors_that_it_may_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
