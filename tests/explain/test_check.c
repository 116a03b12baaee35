// The checker, on right strategies and on deliberately wrong ones.
#include "harness/steps/check.h"
#include "support/program.h"
#include "workload/prepare.h"

#include <dispatchbench/strategy.h>

extern const db_strategy db_plugin_strategy;

// Leaves out the step at `skipped`, if there is one.
static struct outcome replay(const char *workload, char **steps, size_t skipped)
{
    const char *arguments[16] = {"explain", workload, "--plugin", FAULTY_PLUGIN};
    for (size_t index = 0, count = 4; steps[index]; index++)
        if (index != skipped)
            arguments[count++] = steps[index];
    return run_dispatchbench(arguments);
}

TEST(right_strategies_pass)
{
    for (const db_strategy *const *each = db_strategies; *each; each++) {
        g_autoptr(WrongAnswer) wrong = check_strategy(*each, (uint64_t)(each - db_strategies));
        if (wrong)
            fail_msg("%s", wrong->message);
    }
    g_setenv("FAULT", "ignores-flushes", TRUE); // wasteful at worst, never wrong
    assert_null(check_strategy(&db_plugin_strategy, 1));
}

TEST(each_fault_shrinks_to_a_few_steps_that_explain_replays)
{
    const char *faults[] = {
        "ignores-lists",     "ignores-replace",    "ignores-swizzles",       "ignores-superclass",
        "spares-subclasses", "spares-metaclasses", "keeps-misses",           "stops-at-64",
        "takes-last-twin",   "drops-results",      "sends-without-comparing"};
    for (size_t index = 0; index < G_N_ELEMENTS(faults); index++) {
        g_setenv("FAULT", faults[index], TRUE);
        g_autoptr(WrongAnswer) wrong = check_strategy(&db_plugin_strategy, index);
        if (!wrong)
            print_error("%s was not caught\n", faults[index]);
        assert_non_null(wrong);
        size_t count = g_strv_length(wrong->steps);
        assert_in_range(count, 1, 8);

        const char *path = scratch_path("check.json");
        assert_true(workload_write(wrong->workload, path, NULL));
        struct outcome outcome = replay(path, wrong->steps, SIZE_MAX);
        assert_int_equal(outcome.status, 1);
        assert_contains(outcome.errors, strstr(wrong->message, "', ") + strlen("', "));
        for (size_t skipped = 0; skipped < count; skipped++)
            assert_int_not_equal(replay(path, wrong->steps, skipped).status, 1);
    }
}

TEST(the_same_seed_gives_the_same_steps)
{
    g_setenv("FAULT", "spares-subclasses", TRUE);
    g_autoptr(WrongAnswer) first = check_strategy(&db_plugin_strategy, 7);
    g_autoptr(WrongAnswer) second = check_strategy(&db_plugin_strategy, 7);
    assert_true(g_strv_equal((const char *const *)first->steps, (const char *const *)second->steps));
}

TEST(a_wrong_answer_in_a_trace_shrinks_too)
{
    struct preparation preparation;
    const char *log =
        scratch_file("son.log", "- Son NSObject init\n+ Son NSObject alloc\n- Son Father run\n");
    g_autoptr(Workload) workload = workload_prepare("family", log, 1, &preparation, NULL);
    g_setenv("FAULT", "none", TRUE);
    assert_null(check_trace(&db_plugin_strategy, workload));

    g_autoptr(Workload) one_send =
        workload_prepare("family", scratch_file("run.log", "- Son Father run\n"), 1, &preparation, NULL);
    g_setenv("FAULT", "spares-subclasses", TRUE);
    g_autoptr(WrongAnswer) wrong = check_trace(&db_plugin_strategy, one_send);
    assert_non_null(wrong);
    g_autofree char *steps = g_strjoinv("; ", wrong->steps);
    assert_string_equal(steps, "send -[Son run]; load Plugin; send -[Son run]");
    assert_string_equal(wrong->message,
                        "at 'send -[Son run]', faulty finds -[Father(One) run], but linear finds "
                        "-[Father(Patch) run]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_strategies_pass),
        cmocka_unit_test(each_fault_shrinks_to_a_few_steps_that_explain_replays),
        cmocka_unit_test(the_same_seed_gives_the_same_steps),
        cmocka_unit_test(a_wrong_answer_in_a_trace_shrinks_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
