// --simulate, with the real Valgrind.
#include "run/runs.h"

#define ONE_CASE "cache", "--metric=hit", "--sweep=working_set=64", "--sweep=order=shuffled"

TEST(counts_repeat_whatever_the_environment_and_the_other_cases)
{
    const struct result *first = RUN(0, ONE_CASE, "--strategy=tuned,gcc-libobjc", "--simulate");
    g_autofree char *padding = g_strnfill(1234, 'x');
    g_setenv("PADDING", padding, TRUE);
    const struct result *second =
        RUN(0, ONE_CASE, "--sweep=working_set=4", "--strategy=tuned,gcc-libobjc", "--simulate");
    assert_contains(result_context_text(first, "simulated"), "Callgrind");
    for (size_t index = 0; index < first->cases->len; index++) {
        const struct result_case *one = result_case_at(first, index),
                                 *other = result_find(second, case_identity(one));
        assert_in_range(count_of(one, "instructions") / count_of(one, "operations"), 10, 60); // no set-up
        for (const char *const *name = simulated_counts; *name; name++)
            assert_in_range(llabs(count_of(one, *name) - count_of(other, *name)), 0,
                            count_of(one, *name) / 1000);
    }
}

TEST(one_more_instruction_in_a_lookup_is_counted_and_gated)
{
    const char *source = SOURCE_FOLDER "/examples/evicting.c";
    g_autoptr(GString) text = g_string_new(file_text(source));
    assert_int_equal(g_string_replace(text, "++*probes;", "++*probes; __asm__ volatile(\"nop\");", 1), 1);
    struct outcome outcome = DISPATCHBENCH("versus", source, scratch_file("longer.c", text->str), ONE_CASE,
                                           "--simulate", "--gate=counts", "--threshold=1");
    assert_status(outcome, 1);
    assert_contains(outcome.output, "instructions (simulated)");
}

TEST(forked_trials_are_simulated_and_threads_are_not)
{
    const struct result *result = RUN(0, "replay", "threads", "--metric=start,send", "--workload=family",
                                      "--sweep=threads=1", "--strategy=tuned", "--simulate");
    for (size_t index = 0; index < result->cases->len; index++) {
        const struct result_case *entry = result_case_at(result, index);
        assert_int_equal(json_integer_value(json_object_get(entry->counts, "instructions")) > 1000,
                         g_str_equal(entry->suite, "replay"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_repeat_whatever_the_environment_and_the_other_cases),
        cmocka_unit_test(one_more_instruction_in_a_lookup_is_counted_and_gated),
        cmocka_unit_test(forked_trials_are_simulated_and_threads_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
