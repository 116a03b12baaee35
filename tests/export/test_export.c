// Builds and runs exported folders on GCC's runtime. Needs gobjc, make, hyperfine and GNUstep's base library.
#include "export/support.h"
#include "results/result.h"
#include "workload/resolver.h"

#define FOLDER "it's a $folder"
#define INSIDE(name) scratch_path(FOLDER "/" name)

static const char *export(const char *workload)
{
    const char *folder = scratch_path(FOLDER);
    assert_succeeded(DISPATCHBENCH("export", workload, "--out", folder));
    return folder;
}

static struct result *read_result(const char *path, guint cases, guint rounds)
{
    struct result *result = result_read(path, NULL);
    assert_non_null(result);
    assert_int_equal(result->cases->len, cases);
    for (guint index = 0; index < cases; index++) {
        const struct result_case *entry = result_case_at(result, index);
        assert_int_equal(entry->samples->len, rounds);
        assert_true(case_samples(entry)[0] > 0);
    }
    assert_null(strstr(file_text(path), "dispatchbench-test-"));
    return result;
}

TEST(a_run_gives_a_result_that_the_other_commands_take)
{
    const char *folder = export(write_random_workload(1)), *path = INSIDE("results.json");
    assert_succeeded(MAKE(folder, "run", "ROUNDS=2"));
    g_autoptr(Result) result = read_result(path, 3 * 6, 2);
    struct case_identity identity = {"replay",      "start",  "a \"name\"\n$(error x) ü",
                                     "gcc-libobjc", "system", NULL};
    assert_non_null(result_find(result, identity));
    identity.strategy = "tuned";
    assert_non_null(result_find(result, identity));
    assert_int_equal(result_strategy_kind(result, "gcc-libobjc"), KIND_RUNTIME);
    assert_int_equal(strlen(result_workload_digest(result, identity.workload)), 16);

    const char *first = file_text(path);
    assert_succeeded(MAKE(folder, "run", "launch", "ROUNDS=1", "SWEEP=0 64"));
    assert_string_equal(file_text(INSIDE("results-earlier-1.json")), first);
    result_free(read_result(INSIDE("launch.json"), 4, 1));
    assert_succeeded(DISPATCHBENCH("compare", path, path));
    assert_succeeded(
        DISPATCHBENCH("merge", path, INSIDE("launch.json"), "--out", scratch_path("merged.json")));
    assert_succeeded(
        DISPATCHBENCH("report", INSIDE("launch.json"), "--out", scratch_path("report"), "--format", "md"));
    assert_contains(file_text(scratch_path("report/report.md")), "Launch of the app");
    assert_succeeded(DISPATCHBENCH("report", folder, "--out", folder, "--format", "md"));
    assert_contains(file_text(INSIDE("report.md")), "gcc-libobjc");
    assert_true(g_file_test(INSIDE("Makefile"), G_FILE_TEST_EXISTS));
}

static struct outcome play(const char *command)
{
    return run_program(
        (const char *[]){"sh", "-c", "cd \"$0\" && exec build/gcc/$1", scratch_path(FOLDER), command, NULL});
}

static struct outcome check_answers(const char *workload)
{
    assert_succeeded(
        MAKE(export(workload), "build/gcc/play-native", "build/gcc/app/main.so", "launchers", "SWEEP="));
    return play("play-native app/plan.bin build/gcc/app check");
}

TEST(random_workloads_keep_their_winners)
{
    for (uint32_t seed = 2; seed < 2 + seed_count(3); seed++) {
        print_message("seed %u\n", seed);
        assert_succeeded(check_answers(write_random_workload(seed)));
        assert_succeeded(play("app/launch app/plan.bin build/gcc/app launch"));
    }
}

TEST(an_answer_that_the_runtime_cannot_give_is_named)
{
    const char *workload =
        scratch_file("root.json", "{\"format\":\"dispatchbench-workload\",\"version\":1,\"images\":[{"
                                  "\"name\":\"App\",\"classes\":[{\"name\":\"Root\","
                                  "\"instance_methods\":[\"a_b:\"]}],\"categories\":[{\"name\":\"New\","
                                  "\"class\":\"Root\",\"instance_methods\":[\"a_b:\"]}]}]}");
    const char *folder = scratch_path(FOLDER);
    assert_succeeded(DISPATCHBENCH("export", workload, "--trace", scratch_file("log", "+ Root Root a_b:\n"),
                                   "--out", folder));
    assert_int_not_equal(MAKE(folder, "run", "ROUNDS=1", "STRATEGIES=linear", "CFLAGS=-O0").status, 0);
    g_autoptr(Result) result = result_read(folder, NULL);
    assert_non_null(result);
    const struct result_case *entry =
        result_find(result, (struct case_identity){"replay", "start", "root", "gcc-libobjc", "system", NULL});
    assert_non_null(entry);
    assert_int_equal(entry->status, CASE_WRONG_ANSWER);
    assert_string_equal(entry->error, "+[Root a_b:] ran the method of Root, not of Root(New)");
}

TEST(the_systems_classes_become_a_base)
{
    assert_succeeded(MAKE(export("family"), "base"));
    g_autoptr(Workload) base = workload_open(INSIDE("base.json"), 1, NULL);
    assert_non_null(base);
    uint32_t array = workload_find_class(base, "NSMutableArray");
    assert_int_not_equal(array, NO_CLASS);
    assert_int_equal(base->classes[array].superclass, workload_find_class(base, "NSArray"));
    const struct workload_image *image = &base->images[base->classes[array].image];
    assert_true(image->prelinked && g_str_has_prefix(workload_name(base, image->name), "libgnustep-base"));
    g_autoptr(Resolver) resolver = resolver_new(base);
    const struct definition *found = resolver_find(
        resolver, (struct trace_message){array, workload_find_name(base, "isProxy"), NO_NAME, true},
        ALL_IMAGES);
    assert_true(found && !found->class_method && found->class_index == workload_find_class(base, "NSObject"));
}

TEST(only_our_own_unedited_files_are_replaced)
{
    const char *folder = scratch_path("guarded"), *makefile = scratch_path("guarded/Makefile");
    assert_succeeded(DISPATCHBENCH("export", "family", "--out", folder));
    const char *outdated = scratch_path("guarded/app/0-App-0.m"),
               *own = scratch_file("guarded/app/notes.m", "mine");
    assert_true(g_file_test(outdated, G_FILE_TEST_EXISTS));
    assert_succeeded(DISPATCHBENCH("export", write_random_workload(1), "--out", folder));
    assert_false(g_file_test(outdated, G_FILE_TEST_EXISTS));
    assert_string_equal(file_text(own), "mine");

    scratch_file("guarded/Makefile", "edited");
    struct outcome outcome = DISPATCHBENCH("export", "family", "--out", folder);
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.errors, "Makefile has been edited");
    assert_string_equal(file_text(makefile), "edited");
    assert_false(g_file_test(outdated, G_FILE_TEST_EXISTS));
}

TEST(bad_usage_writes_nothing)
{
    const char *folder = scratch_path("never");
    assert_int_equal(DISPATCHBENCH("export", "family").status, 2);
    assert_int_equal(DISPATCHBENCH("export", "--out", folder).status, 2);
    assert_int_equal(DISPATCHBENCH("export", "family", "--seed", "x", "--out", folder).status, 2);
    assert_contains(DISPATCHBENCH("export", "famly", "--out", folder).errors, "did you mean 'family'");
    assert_false(g_file_test(folder, G_FILE_TEST_EXISTS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_gives_a_result_that_the_other_commands_take),
        cmocka_unit_test(random_workloads_keep_their_winners),
        cmocka_unit_test(an_answer_that_the_runtime_cannot_give_is_named),
        cmocka_unit_test(the_systems_classes_become_a_base),
        cmocka_unit_test(only_our_own_unedited_files_are_replaced),
        cmocka_unit_test(bad_usage_writes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
