// Contenders that crash, hang, grab memory or answer wrongly, and runs that are interrupted.
#include "run/runs.h"

#include <signal.h>
#include <sys/wait.h>

#define FAULTY_PLUGIN beside_program("faulty-plugin.so")

static const char *choose_fault(const char *fault)
{
    const char *log = scratch_file("faults.log", "");
    g_setenv("FAULT", fault, TRUE);
    g_setenv("FAULT_LOG", log, TRUE);
    return log;
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static void expect_named_failure(const char *fault, const char *suite, const char *limit, const char *words)
{
    const char *out = new_folder(), *log = choose_fault(fault);
    const char *metric = strcmp(suite, "lookup") == 0 ? "first_lookup" : suite;
    struct outcome outcome =
        DISPATCHBENCH("run", suite, "--metric", metric, "--quick", "--rounds=2", "--strategy=binary",
                      "--allocator=system", "--plugin", FAULTY_PLUGIN, limit, "--out", out);
    assert_status(outcome, 1);
    assert_contains(outcome.output, words);
    const struct result *result = read_result(out);
    size_t failed = count_cases(result, "faulty", CASE_FAILED),
           passed = count_cases(result, "faulty", CASE_OK);
    assert_true(failed > 0 && passed > 0);
    assert_int_equal(failed + passed, count_cases(result, "binary", CASE_OK));
    // Each failed case went wrong itself, and was not tried again in the second round.
    assert_int_equal(count_lines(file_text(log)), failed);
    for (size_t index = 0; index < result->cases->len; index++) {
        const struct result_case *entry = result_case_at(result, index);
        assert_int_equal(entry->samples->len, entry->status == CASE_OK ? 2 : 0);
    }
}

TEST(an_abort_costs_only_its_own_case)
{
    expect_named_failure("abort", "lookup", "--seed=1", "aborted: last words");
    expect_named_failure("abort", "launch", "--seed=1", "aborted: last words");
}

TEST(an_early_exit_is_not_a_success)
{
    expect_named_failure("exit", "lookup", "--seed=1", "exited before it had finished");
    expect_named_failure("exit", "launch", "--seed=1", "exited before it had finished");
}

TEST(a_hang_is_ended)
{
    expect_named_failure("hang", "launch", "--timeout=2", "hung: no answer in 2 s");
}

TEST(a_greedy_contender_is_ended)
{
    expect_named_failure("greed", "launch", "--memory-limit=300", "more than 300 MiB");
}

TEST(a_plugin_that_dies_on_loading_is_bad_input)
{
    choose_fault("load");
    struct outcome outcome = DISPATCHBENCH("run", "--plugin", FAULTY_PLUGIN, "--out", new_folder());
    assert_status(outcome, 2);
    assert_contains(outcome.errors, "faulty-plugin.so: aborted: last words");
}

TEST(a_plugin_that_dies_in_the_check_is_not_timed)
{
    const char *out = new_folder(), *log = choose_fault("check");
    struct outcome outcome = DISPATCHBENCH("run", "lookup", "--quick", "--strategy=faulty", "--plugin",
                                           FAULTY_PLUGIN, "--out", out);
    assert_status(outcome, 1);
    const struct result *result = read_result(out);
    assert_int_equal(count_cases(result, "faulty", CASE_FAILED), result->cases->len);
    assert_contains(find_case(result, "faulty", NULL, 0)->error, "being checked, it aborted");
    assert_int_equal(count_lines(file_text(log)), 1);
}

static const char *edited_example(const char *name, const char *old, const char *new)
{
    g_autoptr(GString) source = g_string_new(file_text(SOURCE_FOLDER "/examples/plugin.c"));
    assert_int_equal(g_string_replace(source, old, new, 1), 1);
    return scratch_file(name, source->str);
}

TEST(a_plugin_that_cannot_be_used_says_why)
{
    const char *const cases[][3] = {
        {"= fill,", "= no_such_function,", "no_such_function"},
        {"= fill,", "= fill, .version = 99,", "strategy version 99"},
        {"\"one-slot\"", "\"\"", "has no name"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        const char *source = edited_example("bad.c", cases[index][0], cases[index][1]);
        struct outcome outcome = DISPATCHBENCH("run", "--plugin", source, "--out", new_folder());
        assert_status(outcome, 2);
        assert_contains(outcome.errors, cases[index][2]);
    }
}

TEST(a_wrong_answer_comes_with_a_command_that_replays_it)
{
    const char *out = new_folder(), *source = edited_example("it's stale.c", "    drop_table(cls);\n", "");
    struct outcome outcome = DISPATCHBENCH("run", "launch", "--quick", "--rounds=1", "--strategy=linear",
                                           "--allocator=system", "--plugin", source, "--out", out);
    assert_status(outcome, 1);
    const struct result *result = read_result(out);
    assert_int_equal(count_cases(result, "one-slot", CASE_WRONG_ANSWER),
                     count_cases(result, "linear", CASE_OK));
    assert_in_range(json_array_size(find_case(result, "one-slot", NULL, 0)->steps), 2, 6);

    assert_contains(outcome.errors, "Replay it with:\n");
    g_auto(GStrv) lines = g_strsplit(strstr(outcome.errors, "Replay it with:\n"), "\n", 3);
    g_autofree char *command = g_strconcat(lines[1], " --json", NULL);
    struct outcome stale = run_program((const char *[]){"sh", "-c", command, NULL});
    edited_example("it's stale.c", "one-slot", "mended");
    struct outcome mended = run_program((const char *[]){"sh", "-c", command, NULL});
    assert_status(mended, 0);
    assert_contains(stale.output, "\"calls\"");
    assert_string_not_equal(strstr(stale.output, "\"calls\""), strstr(mended.output, "\"calls\""));
}

static bool is_running(const char *process)
{
    g_autofree char *path = g_strdup_printf("/proc/%ld/stat", strtol(process, NULL, 10)), *status = NULL;
    return g_file_get_contents(path, &status, NULL, NULL) && !strstr(status, ") Z ");
}

#define WAIT_UNTIL(condition)                                                                                \
    for (int tries = 0; !(condition); tries++) {                                                             \
        assert_true(tries < 3000);                                                                           \
        g_usleep(10000);                                                                                     \
    }

static GPid start_long_run(const char *out)
{
    const char *arguments[] = {beside_program("dispatchbench"),
                               "run",
                               "launch",
                               "--quick",
                               "--rounds=1000",
                               "--strategy=faulty",
                               "--allocator=system",
                               "--plugin",
                               FAULTY_PLUGIN,
                               "--out",
                               out,
                               NULL};
    GPid id = 0;
    assert_true(
        g_spawn_async(NULL, (char **)arguments, NULL,
                      G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                      NULL, NULL, &id, NULL));
    return id;
}

static void stop(GPid id, int signal_number)
{
    int status = 0;
    assert_int_equal(kill(id, signal_number), 0);
    assert_int_equal(waitpid(id, &status, 0), id);
    assert_int_equal(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), 128 + signal_number);
}

static const int signals[] = {SIGINT, SIGTERM, SIGKILL};

TEST(an_interrupted_run_keeps_its_finished_rounds)
{
    choose_fault("none");
    for (size_t which = 0; which < G_N_ELEMENTS(signals); which++) {
        const char *out = new_folder();
        g_autofree char *results = g_build_filename(out, "results.json", NULL);
        g_autofree char *report = g_build_filename(out, "report.html", NULL);
        GPid id = start_long_run(out);
        WAIT_UNTIL(g_file_test(results, G_FILE_TEST_EXISTS));
        stop(id, signals[which]);
        const struct result *result = read_result(out);
        assert_true(json_is_true(json_object_get(result->context, "interrupted")));
        assert_int_equal(result->cases->len, 6);
        for (size_t index = 0; index < result->cases->len; index++)
            assert_int_equal(result_case_at(result, index)->samples->len,
                             json_integer_value(json_object_get(result->context, "rounds")));
        assert_int_equal(g_file_test(report, G_FILE_TEST_EXISTS), signals[which] != SIGKILL);
    }
}

// The process that hangs here is a child of the worker.
TEST(an_interrupted_run_leaves_no_process_and_spares_the_earlier_result)
{
    const char *out = scratch_path("."),
               *text =
                   "{\"format\":\"dispatchbench-result\",\"version\":1,\n\"context\":{},\"cases\":[\n]}\n";
    const char *earlier = scratch_file("results.json", text);
    for (size_t which = 0; which < G_N_ELEMENTS(signals); which++) {
        const char *log = choose_fault("hang");
        GPid id = start_long_run(out);
        WAIT_UNTIL(count_lines(file_text(log)) == 1);
        assert_true(is_running(file_text(log)));
        stop(id, signals[which]);
        WAIT_UNTIL(!is_running(file_text(log)));
        assert_string_equal(file_text(earlier), text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_abort_costs_only_its_own_case),
        cmocka_unit_test(an_early_exit_is_not_a_success),
        cmocka_unit_test(a_hang_is_ended),
        cmocka_unit_test(a_greedy_contender_is_ended),
        cmocka_unit_test(a_plugin_that_dies_on_loading_is_bad_input),
        cmocka_unit_test(a_plugin_that_dies_in_the_check_is_not_timed),
        cmocka_unit_test(a_plugin_that_cannot_be_used_says_why),
        cmocka_unit_test(a_wrong_answer_comes_with_a_command_that_replays_it),
        cmocka_unit_test(an_interrupted_run_keeps_its_finished_rounds),
        cmocka_unit_test(an_interrupted_run_leaves_no_process_and_spares_the_earlier_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
