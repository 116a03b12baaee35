// `run` and `list` as a user meets them.
#include "run/runs.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define LAUNCH(out, ...) DISPATCHBENCH("run", "launch", "--quick", "--out", out, __VA_ARGS__)
#define SMALL_RUN(out, ...)                                                                                  \
    DISPATCHBENCH("run", "replay", "--metric", "start", "--strategy", "linear", "--allocator", "system",     \
                  "--quick", "--out", out, __VA_ARGS__)

static const char *path_in(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_intern_string(path);
}

static json_int_t workload_figure(const struct result *result, const char *workload, const char *key)
{
    const json_t *entry = json_object_get(json_object_get(result->context, "workloads"), workload);
    assert_true(json_is_integer(json_object_get(entry, key)));
    return json_integer_value(json_object_get(entry, key));
}

TEST(a_run_writes_results_and_ends_with_the_report)
{
    const char *out = new_folder();
    g_setenv("BENCHMARK_LIST_TESTS", "true", TRUE);
    struct outcome outcome = DISPATCHBENCH(
        "run", "replay", "--strategy=objc4-951,floor,gcc-libobjc", "--allocator=system", "--quick",
        "--workload=textedit", "--metric=warm_lookup,start", "--seed=18446744073709551615", "--out", out);
    g_unsetenv("BENCHMARK_LIST_TESTS");
    assert_status(outcome, 0);
    g_autofree char *last_line = g_strdup_printf("\n%s/report.html\n", out);
    assert_true(g_str_has_suffix(outcome.output, last_line));
    assert_contains(file_text(path_in(out, "report.html")), "objc4-951");
    assert_contains(outcome.output, "agree");
    assert_contains(outcome.errors, "Round 3 of 3, 66% done, about ");
    assert_null(strpbrk(outcome.errors, "\r\033"));

    const struct result *result = read_result(out);
    for (size_t index = 0; index < result->cases->len; index++) {
        const struct result_case *entry = result_case_at(result, index);
        assert_int_equal(entry->samples->len, 3);
        assert_true(strcmp(entry->metric, "start") == 0 || strcmp(entry->metric, "warm_lookup") == 0);
    }
    assert_int_equal(count_cases(result, "floor", CASE_OK), 1);
    assert_int_equal(count_cases(result, "gcc-libobjc", CASE_OK), 2);
    assert_string_equal(result_context_text(result, "seed"), "18446744073709551615");
    assert_int_equal(result_strategy_kind(result, "objc4-951"), KIND_MODEL);
    assert_true(json_is_false(json_object_get(result->context, "interrupted")));
    bool allowed = run_program((const char *[]){"setarch", "--addr-no-randomize", "true", NULL}).status == 0;
    assert_ptr_equal(json_object_get(result->context, "fixed_addresses"), json_boolean(allowed));
    assert_true(workload_figure(result, "textedit", "agreed") > 1000000);
}

TEST(agreement_is_stored_and_private_paths_are_not)
{
    const char *out = new_folder(), *home = scratch_path("secret-home");
    assert_int_equal(g_mkdir_with_parents(home, 0777), 0);
    const char *log =
        scratch_file("secret-home/a,b.log", "- Son Father run\n- Son Nobody run\n- Ghost Ghost run\n?\n");
    g_autofree char *setting = g_strconcat("HOME=", home, NULL);
    struct outcome outcome = run_program((const char *[]){
        "env", setting, beside_program("dispatchbench"), "run", "replay", "--metric=start",
        "--strategy=linear", "--rounds=1", "--workload=family", "--trace", log, "--out", out, NULL});
    assert_status(outcome, 0);
    const struct result *result = read_result(out);
    assert_int_equal(workload_figure(result, "family", "agreed"), 1);
    assert_int_equal(workload_figure(result, "family", "differed"), 1);
    assert_int_equal(workload_figure(result, "family", "unknown_class"), 1);
    assert_int_equal(workload_figure(result, "family", "skipped_lines"), 1);
    assert_int_equal(workload_figure(result, "family", "classes"), 3);
    assert_contains(file_text(path_in(out, "results.json")), "\"a,b.log\"");
    assert_null(strstr(file_text(path_in(out, "results.json")), "secret-home"));
}

TEST(counts_repeat_from_run_to_run)
{
    if (run_program((const char *[]){"setarch", "-R", "true", NULL}).status != 0)
        skip(); // the system keeps addresses random
    const json_t *counts[2];
    for (size_t index = 0; index < 2; index++) {
        const char *out = new_folder();
        struct outcome outcome =
            DISPATCHBENCH("run", "replay", "--metric=warm_lookup", "--strategy=objc4-951",
                          "--allocator=system", "--quick", "--rounds=1", "--out", out);
        assert_status(outcome, 0);
        counts[index] = find_case(read_result(out), "objc4-951", NULL, 0)->counts;
    }
    assert_true(json_integer_value(json_object_get(counts[0], "probes")) > 0);
    assert_true(json_equal(counts[0], counts[1]));
}

TEST(workloads_of_one_name_stay_apart)
{
    const char *out = new_folder();
    struct outcome outcome =
        SMALL_RUN(out, "--rounds=1", "--workload", ("family," SOURCE_FOLDER "/workloads/family.json"));
    assert_status(outcome, 0);
    const struct result *result = read_result(out);
    assert_int_equal(workload_figure(result, "family", "categories"), 5);
    assert_int_equal(workload_figure(result, "family-2", "categories"), 5);
}

TEST(an_earlier_result_is_moved_aside_whole)
{
    const char *out = new_folder();
    assert_int_equal(SMALL_RUN(out, "--rounds=1", "--workload=family").status, 0);
    const char *results = file_text(path_in(out, "results.json")),
               *report = file_text(path_in(out, "report.html"));
    assert_int_equal(SMALL_RUN(out, "--workload=famly").status, 2);
    assert_string_equal(file_text(path_in(out, "results.json")), results);

    struct outcome outcome = SMALL_RUN(out, "--rounds=2", "--workload=family");
    assert_status(outcome, 0);
    assert_contains(outcome.errors, path_in(out, "earlier"));
    assert_string_equal(file_text(path_in(out, "earlier/results.json")), results);
    assert_string_equal(file_text(path_in(out, "earlier/report.html")), report);
    assert_int_equal(find_case(read_result(out), "linear", NULL, 0)->samples->len, 2);
}

TEST(the_default_folder_is_new)
{
    const char *folder = new_folder();
    assert_int_equal(g_mkdir_with_parents(folder, 0777), 0);
    const char *const command[] = {"env",
                                   "-C",
                                   folder,
                                   beside_program("dispatchbench"),
                                   "run",
                                   "replay",
                                   "--metric=start",
                                   "--strategy=linear",
                                   "--allocator=system",
                                   "--rounds=1",
                                   "--workload=family",
                                   NULL};
    struct outcome first = run_program(command), second = run_program(command);
    assert_contains(first.output, "\nresults/2");
    assert_contains(second.output, "\nresults/2");
    assert_string_not_equal(strstr(first.output, "\nresults/2"), strstr(second.output, "\nresults/2"));
}

TEST(an_unusable_folder_is_found_before_measuring)
{
    struct outcome outcome = SMALL_RUN(path_in(scratch_file("file", ""), "out"), "--workload=family");
    assert_status(outcome, 1);
    assert_contains(outcome.errors, "cannot create the folder");
    assert_null(strstr(outcome.errors, "Round"));

    const char *out = new_folder();
    assert_int_equal(g_mkdir_with_parents(out, 0777), 0);
    int lock = open(out, O_RDONLY | O_CLOEXEC);
    assert_int_equal(flock(lock, LOCK_EX), 0);
    outcome = SMALL_RUN(out, "--workload=family");
    close(lock);
    assert_status(outcome, 2);
    assert_contains(outcome.errors, "another run is writing");
}

TEST(bad_usage_names_the_cause_and_writes_nothing)
{
    g_autofree char *not_a_runtime =
        g_strconcat("--runtime=mine=", beside_program("example-plugin.so"), NULL);
    g_autofree char *not_a_plugin =
        g_strconcat("--plugin=", beside_program("dispatchbench-launch-ballast.so"), NULL);
    const char *const cases[][3] = {
        {"lokup", "--quick", "did you mean 'lookup'"},
        {"launch", "--strategy=linear,objc4951", "did you mean 'objc4-951'"},
        {"launch", "--allocator=jemaloc", "did you mean 'jemalloc'"},
        {"launch", "--metric=lanch", "did you mean 'launch'"},
        {"replay", "--workload=textedt", "did you mean 'textedit'"},
        {"launch", "--allocator=/missing/liballoc.so", "allocator liballoc.so did not load"},
        {"launch", "--allocator=libm.so.6", "allocator libm.so.6 did not load"},
        {"launch", "--strategy=floor", "nothing to measure"},
        {"launch", "--strategy=,", "--strategy is empty"},
        {"launch", "--rounds=0", "--rounds takes a whole number from 1"},
        {"launch", "--seed=-1", "--seed takes a whole number"},
        {"--quick", "--full", "choose one"},
        {"--workload=app,family", "--trace=one.log", "one --trace for each --workload"},
        {"launch", "--runtime=objfw", "NAME=LIBRARY"},
        {"launch", "--runtime=linear=libobjc.so.4", "that name is taken"},
        {"launch", "--runtime=mine=/missing/libobjc.so", "runtime mine did not load"},
        {"launch", not_a_runtime, "is not an Objective-C runtime with GCC's module ABI"},
        {"lookup", "--sweep=list=1", "unknown axis for these metrics, 'list'; did you mean 'lists'"},
        {"lookup", "--sweep=subclasses=1", "unknown axis"},
        {"--metric=warm_send", "--sweep=lists=1", "these metrics have no axes"},
        {"lookup", "--sweep=lists", "--sweep takes NAME=VALUE"},
        {"lookup", "--sweep=lists=1,,3", "not ''"},
        {"lookup", "--sweep=lists=0", "lists takes a whole number from 1 to 65536, not '0'"},
        {"attach", "--sweep=categories=65537", "categories takes a whole number from 1 to 65536"},
        {"lookup", "--sweep=target=oldest", "target takes one of base, newest, absent, not 'oldest'"},
        {"--sweep=lists=60000", "--sweep=methods=60000", "is past the limit of 2097152 methods in all"},
        {"launch", "--define=BITS=8", "--define needs a --plugin that is a .c file"},
        {"launch", "--define=8BITS=8", "cannot be the name of a macro"},
        {"launch", "--define=categories=8", "that is the name of an axis"},
        {"launch", "--baseline=objc4951", "did you mean 'objc4-951'"},
        {"launch", "--baseline=floor", "--baseline floor takes no part"},
        {"launch", "--plugin=missing.c", "missing.c: No such file"},
        {"launch", not_a_plugin, "does not export db_plugin_strategy"},
    };
    const char *out = new_folder();
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        struct outcome outcome = DISPATCHBENCH("run", cases[index][0], cases[index][1], "--out", out);
        assert_contains(outcome.errors, cases[index][2]);
        assert_status(outcome, 2);
        assert_false(g_file_test(out, G_FILE_TEST_EXISTS));
    }
}

TEST(launch_runs_beside_an_empty_launch)
{
    const char *out = new_folder();
    // A sanitizer refuses to start under another allocator.
    const char *allocators = SANITIZED ? "system" : "system,jemalloc,mimalloc,tcmalloc";
    struct outcome outcome = LAUNCH(out, "--rounds=1", "--strategy=objc4-680", "--allocator", allocators);
    assert_status(outcome, 0);
    const struct result *result = read_result(out);
    assert_int_equal(count_cases(result, "objc4-680", CASE_OK), SANITIZED ? 3 : 12);
    assert_int_equal(count_cases(result, "empty", CASE_OK), SANITIZED ? 3 : 12);
    const json_t *calls = json_object_get(find_case(result, "empty", NULL, 0)->counts, "allocator_calls");
    assert_true(json_is_integer(calls) && json_integer_value(calls) == 0);
}

TEST(mimalloc_is_found_under_its_newer_file_name)
{
    if (SANITIZED)
        return;
    g_autofree char *folder = g_path_get_dirname(scratch_path("libmimalloc.so.3"));
    assert_int_equal(symlink(beside_program("stand-in-allocator.so"), scratch_path("libmimalloc.so.3")), 0);
    g_autofree char *setting = g_strconcat("LD_LIBRARY_PATH=", folder, NULL);
    struct outcome outcome =
        run_program((const char *[]){"env", setting, beside_program("dispatchbench"), "list", NULL});
    assert_contains(outcome.output, "mimalloc         3.14.1\n");
}

TEST(a_real_runtime_named_as_a_strategy_points_to_its_option)
{
    struct outcome outcome = LAUNCH(new_folder(), "--strategy=objfw");
    assert_status(outcome, 2);
    assert_contains(outcome.errors, "add it with --runtime objfw=LIBRARY");
}

TEST(the_launched_program_confirms_its_allocator)
{
    struct outcome outcome = run_program((const char *[]){beside_program("dispatchbench-launch"), "linear",
                                                          beside_program("dispatchbench-launch-ballast.so"),
                                                          "4", "libjemalloc.so.2", NULL});
    assert_status(outcome, 1);
    assert_contains(outcome.errors, "the allocator did not load");
}

TEST(a_plugin_counts_as_its_built_in_twin_does)
{
    const char *out = new_folder();
    struct outcome outcome = LAUNCH(out, "--rounds=1", "--strategy=binary", "--allocator=system", "--plugin",
                                    (SOURCE_FOLDER "/dispatch/strategies/binary.c"));
    assert_status(outcome, 0);
    const struct result *result = read_result(out);
    assert_int_equal(result_strategy_kind(result, "binary-plugin"), KIND_PLUGIN);
    assert_true(json_object_size(find_case(result, "binary", "categories", 256)->counts) > 0);
    assert_true(json_equal(find_case(result, "binary-plugin", "categories", 256)->counts,
                           find_case(result, "binary", "categories", 256)->counts));
}

TEST(the_example_plugin_passes_every_suite)
{
    const char *out = new_folder();
    struct outcome outcome =
        DISPATCHBENCH("run", "--quick", "--rounds=1", "--strategy=one-slot", "--allocator=system", "--plugin",
                      beside_program("example-plugin.so"), "--out", out);
    assert_status(outcome, 0);
    const struct result *result = read_result(out);
    g_autoptr(GHashTable) suites = g_hash_table_new(NULL, NULL);
    for (size_t index = 0; index < result->cases->len; index++)
        if (strcmp(result_case_at(result, index)->strategy, "one-slot") == 0)
            g_hash_table_add(suites, (char *)result_case_at(result, index)->suite);
    assert_int_equal(g_hash_table_size(suites), 8);
}

TEST(list_shows_the_choices_and_what_is_missing)
{
    struct outcome outcome =
        run_program((const char *[]){"env", "PATH=/missing", beside_program("dispatchbench"), "list", NULL});
    assert_status(outcome, 0);
    const char *const parts[] = {"  threads ",
                                 "  objc4-951-arm64 ",
                                 "  gcc-libobjc ",
                                 "  tcmalloc ",
                                 "  textedit ",
                                 "    first_lookup ",
                                 "      lists=1,4,16,64,256,1024 (1 to 65536)\n",
                                 "needs hyperfine",
                                 "needs gnuplot"};
    for (size_t index = 0; index < G_N_ELEMENTS(parts); index++)
        assert_contains(outcome.output, parts[index]);
}

TEST(an_old_hyperfine_costs_only_the_launch_suite)
{
    const char *script = scratch_file("hyperfine", "#!/bin/sh\necho hyperfine 1.12.0\n");
    assert_int_equal(chmod(script, 0700), 0);
    g_autofree char *folder = g_path_get_dirname(script);
    g_autofree char *setting = g_strdup_printf("PATH=%s:%s", folder, g_getenv("PATH"));
    struct outcome outcome = run_program((const char *[]){
        "env", setting, beside_program("dispatchbench"), "run", "--metric=memory", "--strategy=linear",
        "--workload=family", "--rounds=1", "--out", new_folder(), NULL});
    assert_status(outcome, 0);
    assert_contains(outcome.errors, "Left out: the launch suite needs hyperfine 1.13 or later, not 1.12.0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_writes_results_and_ends_with_the_report),
        cmocka_unit_test(agreement_is_stored_and_private_paths_are_not),
        cmocka_unit_test(counts_repeat_from_run_to_run),
        cmocka_unit_test(workloads_of_one_name_stay_apart),
        cmocka_unit_test(an_earlier_result_is_moved_aside_whole),
        cmocka_unit_test(the_default_folder_is_new),
        cmocka_unit_test(an_unusable_folder_is_found_before_measuring),
        cmocka_unit_test(bad_usage_names_the_cause_and_writes_nothing),
        cmocka_unit_test(launch_runs_beside_an_empty_launch),
        cmocka_unit_test(mimalloc_is_found_under_its_newer_file_name),
        cmocka_unit_test(a_real_runtime_named_as_a_strategy_points_to_its_option),
        cmocka_unit_test(the_launched_program_confirms_its_allocator),
        cmocka_unit_test(a_plugin_counts_as_its_built_in_twin_does),
        cmocka_unit_test(the_example_plugin_passes_every_suite),
        cmocka_unit_test(an_old_hyperfine_costs_only_the_launch_suite),
        cmocka_unit_test(list_shows_the_choices_and_what_is_missing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
