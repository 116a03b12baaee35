// The suite `sites` through the real program: who plays which form, and the exact counts.
#include "run/runs.h"

#include <dispatchbench/sites.h>

static json_int_t fact(const struct result *result, const char *key)
{
    const json_t *workload = json_object_get(json_object_get(result->context, "workloads"), "autogsdoc");
    return json_integer_value(json_object_get(workload, key));
}

static json_int_t count_in_form(const struct result *result, const char *strategy, const char *metric,
                                const char *form, const char *name)
{
    g_autofree char *params = g_strdup_printf("{'form':'%s'}", form);
    return count_of(case_of(result, strategy, metric, params), name);
}

TEST(each_contender_plays_the_forms_that_it_has_and_covers_every_send)
{
    const struct result *result = RUN(0, "sites", "--workload=autogsdoc", "--metric=site_send",
                                      "--strategy=linear,tuned,floor,known-imp,gcc-libobjc");
    assert_all_ok(result);
    assert_int_equal(count_cases(result, "linear", CASE_OK), 5);
    assert_int_equal(count_cases(result, "known-imp", CASE_OK), 5);
    assert_int_equal(count_cases(result, "floor", CASE_OK), 2);
    assert_int_equal(count_cases(result, "gcc-libobjc", CASE_OK), 2);
    for (guint index = 0; index < result->cases->len; index++)
        assert_int_equal(count_of(result->cases->pdata[index], "covered_sends"),
                         count_of(result->cases->pdata[index], "operations"));
    assert_int_equal(count_in_form(result, "tuned", "site_send", "call", "site_bytes"), 0);
    assert_int_equal(count_in_form(result, "tuned", "site_send", "call", "code_bytes"),
                     count_in_form(result, "floor", "site_send", "call", "code_bytes"));
    assert_int_equal(count_in_form(result, "tuned", "site_send", "hashed", "site_bytes") -
                         count_in_form(result, "linear", "site_send", "cached", "site_bytes"),
                     fact(result, "sites") * (json_int_t)(sizeof(db_hashed_site) - sizeof(db_site)));
    assert_int_equal(count_in_form(result, "linear", "site_send", "cached", "misses"), 0);
}

// The two are counted by unrelated code: one from the trace, and one from the generated sites as they run.
TEST(a_site_misses_when_its_class_differs_from_its_last)
{
    const struct result *result = RUN(0, "sites", "--workload=autogsdoc", "--metric=whole_run",
                                      "--strategy=objc4-951", "--sweep=form=cached");
    assert_all_ok(result);
    assert_int_equal(count_in_form(result, "objc4-951", "whole_run", "cached", "covered_sends"),
                     fact(result, "sends"));
    assert_int_equal(count_in_form(result, "objc4-951", "whole_run", "cached", "site_misses"),
                     fact(result, "sends") - fact(result, "same_as_last_sends"));
}

TEST(late_images_and_thinned_traces_keep_each_send_at_its_site)
{
    assert_all_ok(RUN(0, "sites", "--workload=gnumail", "--metric=whole_run", "--strategy=binary,gcc-libobjc",
                      "--sweep=form=stub,cached-global,hashed"));
}

TEST(a_global_version_loses_more_to_a_change_than_entries_do)
{
    const struct result *result = RUN(0, "sites", "--workload=autogsdoc", "--metric=site_churn",
                                      "--strategy=objc4-951", "--sweep=form=cached,cached-global");
    assert_all_ok(result);
    assert_int_equal(count_in_form(result, "objc4-951", "site_churn", "cached", "overrides"), 100);
    assert_true(count_in_form(result, "objc4-951", "site_churn", "cached-global", "misses") >
                10 * count_in_form(result, "objc4-951", "site_churn", "cached", "misses"));
}

// The plug-in's send entry is wrong and its lookup is right, and a site cache uses only the lookup.
TEST(every_timed_send_is_checked)
{
    g_setenv("FAULT", "sends", TRUE);
    const char *log = scratch_file("retains.log", "- Thing Thing retain\n- Thing Thing run\n");
    const struct result *result = RUN(1, "sites", "--plugin", beside_program("careless-plugin.so"),
                                      "--strategy=careless", "--trace", log, "--sweep=form=call,stub,cached");
    g_unsetenv("FAULT");
    assert_int_equal(count_cases(result, "careless", CASE_WRONG_ANSWER), 3 * 2);
    assert_int_equal(count_cases(result, "careless", CASE_OK), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_contender_plays_the_forms_that_it_has_and_covers_every_send),
        cmocka_unit_test(a_site_misses_when_its_class_differs_from_its_last),
        cmocka_unit_test(late_images_and_thinned_traces_keep_each_send_at_its_site),
        cmocka_unit_test(a_global_version_loses_more_to_a_change_than_entries_do),
        cmocka_unit_test(every_timed_send_is_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
