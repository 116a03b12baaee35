// The suites through the real program: their exact counts, and the wrong answers that they must catch.
#include "run/runs.h"

#include <string.h>

TEST(replay_is_cold_at_start_and_warm_afterwards)
{
    const struct result *result =
        RUN(0, "replay", "--workload=textedit", "--strategy=objc4-951,tuned,floor,empty-call,gcc-libobjc");
    assert_all_ok(result);
    const json_t *textedit = json_object_get(json_object_get(result->context, "workloads"), "textedit");
    json_int_t messages = json_integer_value(json_object_get(textedit, "messages"));
    const char *const strategies[] = {"objc4-951", "tuned"};
    for (size_t index = 0; index < G_N_ELEMENTS(strategies); index++) {
        const char *name = strategies[index];
        assert_in_range(count_of(case_of(result, name, "start", "{}"), "misses"), messages - 100,
                        2 * messages);
        assert_int_equal(count_of(case_of(result, name, "warm_lookup", "{}"), "misses"), 0);
        assert_int_equal(count_of(case_of(result, name, "warm_send", "{}"), "misses"), 0);
        assert_int_equal(count_of(case_of(result, name, "evicted_send", "{'burst':256}"), "misses"), 0);
        assert_int_equal(count_of(case_of(result, name, "whole_run", "{}"), "sends"),
                         json_integer_value(json_object_get(textedit, "sends")));
        assert_true(count_of(case_of(result, name, "whole_run", "{}"), "misses") >= messages - 100);
        assert_int_equal(count_of(case_of(result, name, "churn", "{}"), "operations"), 1000000);
        const struct result_case *memory = case_of(result, name, "memory", "{}");
        assert_true(count_of(memory, "heap_bytes") >= count_of(memory, "requested_bytes"));
        assert_int_equal(count_of(memory, "heap_bytes") + count_of(memory, "rewritten_bytes"),
                         (json_int_t)g_array_index(memory->samples, double, 0));
    }
    assert_true(count_of(case_of(result, "objc4-951", "memory", "{}"), "rewritten_bytes") > 0);
    assert_int_equal(
        count_of(case_of(result, "objc4-951", "memory", "{'prelinked':true}"), "rewritten_bytes"), 0);
    assert_int_equal(count_cases(result, "floor", CASE_OK), 4);
    assert_int_equal(count_cases(result, "gcc-libobjc", CASE_OK), 8);
}

// docs/dispatch.md has these figures, which Apple's objc4-951.1 gave on the same recording.
TEST(the_models_count_what_apples_code_counted)
{
    const struct result *result = RUN(0, "replay", FROZEN_TEXTEDIT, "--metric=start,churn,memory",
                                      "--strategy=objc4-951,objc4-951-small");
    const char *const models[] = {"objc4-951", "objc4-951-small"};
    for (size_t index = 0; index < G_N_ELEMENTS(models); index++) {
        assert_int_equal(count_of(case_of(result, models[index], "start", "{}"), "misses"), 6539);
        const struct result_case *churn = case_of(result, models[index], "churn", "{}");
        assert_int_equal(count_of(churn, "misses"), 16582);
        assert_int_equal(count_of(churn, "caches_flushed"), 4092);
#ifndef DB_SANITIZED // whose allocator does not count its overhead
        const int real_kibibytes[] = {724, 469};
        assert_in_range(case_samples(case_of(result, models[index], "memory", "{}"))[0] / 1024,
                        real_kibibytes[index] * 0.9, real_kibibytes[index] * 1.1);
#endif
    }
}

TEST(a_class_method_flushes_every_metaclass_only_in_680)
{
    const struct result *result =
        RUN(0, "mutate", "--metric=add_method,add_class_method,replace_method,swizzle", "--sweep=classes=100",
            "--strategy=objc4-680,objc4-951,gcc-libobjc");
    assert_all_ok(result);
    const char *at = "{'classes':100}";
    const json_int_t subtrees = 100 + 64, metaclasses = subtrees + 1;
    assert_int_equal(count_of(case_of(result, "objc4-951", "add_method", at), "classes_visited"), subtrees);
    assert_int_equal(count_of(case_of(result, "objc4-951", "add_class_method", at), "classes_visited"),
                     subtrees);
    assert_int_equal(count_of(case_of(result, "objc4-680", "add_class_method", at), "classes_visited"),
                     subtrees + 64 * metaclasses);
    assert_int_equal(count_of(case_of(result, "objc4-951", "replace_method", at), "classes_visited"),
                     subtrees);
    assert_int_equal(count_of(case_of(result, "objc4-951", "swizzle", at), "classes_visited"),
                     64 * 2 * metaclasses);
}

static json_int_t per_operation(const struct result_case *entry, const char *name)
{
    assert_int_equal(count_of(entry, name) % count_of(entry, "operations"), 0);
    return count_of(entry, name) / count_of(entry, "operations");
}

TEST(a_search_visits_the_lists_that_its_target_names)
{
    const struct result *result = RUN(0, "lookup", "--strategy=binary");
    const struct {
        const char *params;
        int lists;
    } searches[] = {{"{'lists':64,'methods':16,'depth':1,'target':'newest'}", 1},
                    {"{'lists':64,'methods':16,'depth':1,'target':'base'}", 64},
                    {"{'lists':1024,'methods':16,'depth':1,'target':'absent'}", 1024},
                    {"{'lists':4,'methods':16,'depth':16,'target':'base'}", 15 + 4}};
    for (size_t index = 0; index < G_N_ELEMENTS(searches); index++)
        assert_int_equal(
            per_operation(case_of(result, "binary", "search", searches[index].params), "lists_searched"),
            searches[index].lists);
}

TEST(cache_cases_start_from_the_state_that_they_name)
{
    const struct result *result = RUN(0, "cache", "--strategy=objc4-951");
    assert_int_equal(
        count_of(case_of(result, "objc4-951", "hit", "{'working_set':4096,'order':'shuffled'}"), "misses"),
        0);
    assert_int_equal(
        count_of(case_of(result, "objc4-951", "hit", "{'working_set':256,'order':'zipf'}"), "misses"), 0);
    const struct result_case *fill = case_of(result, "objc4-951", "fill", "{'working_set':16}");
    assert_int_equal(per_operation(fill, "misses"), 1);
    assert_int_equal(per_operation(fill, "lists_searched"), 1);
    assert_int_equal(count_of(case_of(result, "objc4-951", "flush", "{'subclasses':256}"), "caches_flushed"),
                     256);
    assert_int_equal(count_of(case_of(result, "objc4-951", "refill", "{'subclasses':256}"), "misses"),
                     4 * 256);
}

TEST(attaching_one_by_one_moves_a_square_number_of_bytes)
{
    const struct result *result = RUN(0, "attach", "--strategy=objc4-680,gcc-libobjc");
    assert_all_ok(result);
    const struct result_case *copying = case_of(
        result, "none", "attach_lists", "{'categories':1024,'mode':'one_by_one','policy':'malloc-copy'}");
    assert_int_equal(count_of(copying, "bytes_moved"), 8 * 1024 * 1025 / 2);
    assert_int_equal(count_of(copying, "allocator_calls"), 2 * 1024 - 1);
    const struct result_case *warm = case_of(result, "objc4-680", "attach_categories",
                                             "{'categories':1024,'mode':'one_by_one','policy':'own'}");
    assert_int_equal(count_of(warm, "bytes_moved"), 8 * 1024 * 1025 / 2);
    assert_true(count_of(warm, "caches_flushed") > 0);
    const struct result_case *batched = case_of(result, "objc4-680", "attach_categories",
                                                "{'categories':1024,'mode':'batched','policy':'own'}");
    assert_int_equal(count_of(batched, "bytes_moved"), 8);
    assert_int_equal(count_of(batched, "caches_flushed"), 0);
    case_of(result, "gcc-libobjc", "empty_module", "{}");
}

TEST(mutate_and_threads_keep_their_answers)
{
    const struct result *result =
        RUN(0, "mutate", "threads", "--workload=family", "--strategy=objc4-951,tuned,floor,gcc-libobjc");
    assert_all_ok(result);
    assert_int_equal(
        count_of(case_of(result, "objc4-951", "add_method", "{'classes':1024}"), "caches_flushed"), 1024);
    assert_int_equal(count_of(case_of(result, "objc4-951", "swizzle", "{'classes':1024}"), "caches_flushed"),
                     1024);
    assert_int_equal(count_of(case_of(result, "objc4-951", "sends_alone", "{}"), "misses"), 0);
    assert_true(count_of(case_of(result, "objc4-951", "swizzle_and_sends", "{}"), "misses") > 0);
    case_of(result, "gcc-libobjc", "swizzle", "{'classes':1024}");
    case_of(result, "tuned", "associate_destroy", "{'objects':1024}");
    case_of(result, "tuned", "slowest_send", "{'threads':1,'attaching':true}");
}

static const struct result *run_careless(const char *fault, const char *metrics)
{
    g_setenv("FAULT", fault, TRUE);
    const struct result *result = RUN(1, "--plugin", beside_program("careless-plugin.so"),
                                      "--strategy=careless", "--workload=textedit", "--metric", metrics);
    g_unsetenv("FAULT");
    return result;
}

TEST(a_stale_cache_is_a_wrong_answer)
{
    const struct result *result = run_careless("stale", "warm_lookup,churn,swizzle");
    assert_int_equal(case_of(result, "careless", "warm_lookup", "{}")->status, CASE_OK);
    assert_int_equal(case_of(result, "careless", "churn", "{}")->status, CASE_WRONG_ANSWER);
    const struct result_case *swizzle = case_of(result, "careless", "swizzle", "{'classes':64}");
    assert_int_equal(swizzle->status, CASE_WRONG_ANSWER);
    assert_contains(swizzle->error, "] reached the wrong method after a change");
}

TEST(a_lapse_inside_the_timed_loop_is_a_wrong_answer)
{
    const struct result_case *entry =
        case_of(run_careless("lapse", "warm_lookup"), "careless", "warm_lookup", "{}");
    assert_int_equal(entry->status, CASE_WRONG_ANSWER);
    assert_string_equal(entry->error, "a lookup in the timed loop gave a wrong answer");
}

TEST(every_timed_send_is_checked)
{
    g_setenv("FAULT", "sends", TRUE);
    const char *log = scratch_file("retains.log", "- Thing Thing retain\n- Thing Thing run\n");
    const struct result *result =
        RUN(1, "replay", "mutate", "threads", "--plugin", beside_program("careless-plugin.so"),
            "--strategy=careless", "--trace", log, "--metric=warm_lookup,whole_run,warm_send,evicted_send",
            "--metric=sends_alone,swizzle_and_sends,send,slowest_send");
    g_unsetenv("FAULT");
    assert_int_equal(count_cases(result, "careless", CASE_OK), 1);
    assert_int_equal(case_of(result, "careless", "warm_lookup", "{}")->status, CASE_OK);
    assert_int_equal(count_cases(result, "careless", CASE_WRONG_ANSWER), result->cases->len - 1);
    assert_true(result->cases->len >= 8);
}

TEST(a_plugin_that_tears_its_entries_is_not_timed)
{
    const struct result *result = RUN(1, "threads", "cache", "--workload=family", "--strategy=tearing",
                                      "--plugin", beside_program("tearing-plugin.so"));
    for (size_t index = 0; index < result->cases->len; index++) {
        assert_int_equal(result_case_at(result, index)->status, CASE_WRONG_ANSWER);
        assert_contains(result_case_at(result, index)->error, "on several threads, ");
    }
}

TEST(a_wrong_answer_on_a_workload_comes_with_a_command_that_replays_it)
{
    g_setenv("FAULT", "son", TRUE);
    const char *out = new_folder(),
               *log = scratch_file("it's.log", "- Father Father run\n- Son Father run\n");
    struct outcome outcome =
        DISPATCHBENCH("run", "--metric=warm_lookup", "--quick", "--strategy=careless", "--workload=family",
                      "--trace", log, "--plugin", beside_program("careless-plugin.so"), "--out", out);
    assert_status(outcome, 1);
    const struct result_case *entry = case_of(read_result(out), "careless", "warm_lookup", "{}");
    assert_int_equal(entry->status, CASE_WRONG_ANSWER);
    assert_int_equal(json_array_size(entry->steps), 1);
    assert_string_equal(json_string_value(json_array_get(entry->steps, 0)), "send -[Son run]");

    assert_contains(outcome.errors, "Replay it with:\n");
    g_auto(GStrv) lines = g_strsplit(strstr(outcome.errors, "Replay it with:\n"), "\n", 3);
    struct outcome replayed = run_program((const char *[]){"sh", "-c", lines[1], NULL});
    g_unsetenv("FAULT");
    assert_status(replayed, 1);
    assert_contains(replayed.errors, "but linear finds -[Father(One) run]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replay_is_cold_at_start_and_warm_afterwards),
        cmocka_unit_test(the_models_count_what_apples_code_counted),
        cmocka_unit_test(a_class_method_flushes_every_metaclass_only_in_680),
        cmocka_unit_test(every_timed_send_is_checked),
        cmocka_unit_test(a_plugin_that_tears_its_entries_is_not_timed),
        cmocka_unit_test(a_search_visits_the_lists_that_its_target_names),
        cmocka_unit_test(cache_cases_start_from_the_state_that_they_name),
        cmocka_unit_test(attaching_one_by_one_moves_a_square_number_of_bytes),
        cmocka_unit_test(mutate_and_threads_keep_their_answers),
        cmocka_unit_test(a_stale_cache_is_a_wrong_answer),
        cmocka_unit_test(a_lapse_inside_the_timed_loop_is_a_wrong_answer),
        cmocka_unit_test(a_wrong_answer_on_a_workload_comes_with_a_command_that_replays_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
