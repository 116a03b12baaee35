#include "results/result.h"
#include "support/program.h"

// Frozen: every later release must read this file.
#define VERSION_1 SOURCE_FOLDER "/tests/results/version-1.json"

static struct result *read_text(const char *text, GError **error)
{
    return result_read(scratch_file("result.json", text), error);
}

TEST(a_version_1_file_opens)
{
    g_autoptr(Result) result = result_read(VERSION_1, NULL);
    assert_non_null(result);
    assert_string_equal(result_context_text(result, "cpu"), "Example CPU");
    assert_int_equal(result_strategy_kind(result, "objfw"), KIND_RUNTIME);
    assert_string_equal(result_workload_digest(result, "textedit"), "0123456789abcdef");
    assert_true(case_samples(result_case_at(result, 0))[1] == 1.81);

    g_autoptr(json_t) params = json_pack("{ss si}", "order", "zipf", "working_set", 256);
    struct case_identity identity = {"cache", "hit", NULL, "mine", "system", params};
    const struct result_case *wrong = result_find(result, identity);
    assert_ptr_equal(wrong, result_case_at(result, 3));
    assert_int_equal(wrong->status, CASE_WRONG_ANSWER);
    g_autofree char *text = case_params_text(wrong->params);
    assert_string_equal(text, "order=zipf working_set=256");
    json_object_set_new(params, "working_set", json_string("256"));
    assert_null(result_find(result, identity));
}

TEST(a_file_saved_by_windows_is_written_back_clean)
{
    g_autoptr(GString) text = g_string_new(file_text(VERSION_1));
    g_string_replace(text, "\n", " \r\n\r\n", 0);
    g_string_prepend(text, "\xEF\xBB\xBF");
    g_autoptr(Result) result = read_text(text->str, NULL);
    assert_non_null(result);
    assert_true(result_write(result, scratch_path("again.json"), NULL));
    assert_string_equal(file_text(scratch_path("again.json")), file_text(VERSION_1));
}

TEST(any_name_and_any_sample_survive_writing)
{
    g_autoptr(Result) result = result_new();
    struct case_identity identity = {.strategy = "\"`\n</script>=中\xFF"};
    struct result_case *entry = result_add(result, identity, "ns");
    result_add(result, (struct case_identity){.strategy = "not measured yet"}, "ns");
    const double samples[] = {0.1, 1.23456789, 123456789.4, 0, 1e-30, 1e30};
    for (size_t index = 0; index < 4; index++)
        case_add_sample(entry, samples[index]);
    for (size_t index = 4; index < 6; index++)
        case_add_sample(
            result_add(result, (struct case_identity){.metric = index == 4 ? "tiny" : "huge"}, "ns"),
            samples[index]);
    g_autofree char *text = result_to_text(result);
    assert_contains(text, "[0.1,1.2346,123456789,0]");
    g_autoptr(Result) again = read_text(text, NULL);
    assert_non_null(again);
    assert_int_equal(again->cases->len, 3);
    assert_string_equal(result_find(again, identity)->strategy, "\"`\n</script>=中\uFFFD");
}

TEST(a_bad_file_gets_its_place_and_cause)
{
    static const char *const damage[][3] = {
        {"dispatchbench-result", "other", "result.json: not a dispatchbench result"},
        {"\"version\":1", "\"version\":2", "a version 2 result needs a newer dispatchbench"},
        {"\"version\":1", "\"version\":\"1\"", ".version must be an integer"},
        {"\"cases\"", "\"rows\"", ".cases is missing"},
        {"1.81", "NaN", "result.json:4:"},
        {"1.81", "null", ".cases[0].samples[1] must be a number"},
        {"1.81", "-1", ".cases[0].samples[1] must be from 0 to"},
        {"1.79,1.81,1.78", "", ".cases[0] is ok but has no samples"},
        {"\"misses\":0", "\"misses\":0.5", ".cases[0].counts.misses must be an integer"},
        {"\"prelinked\":true", "\"prelinked\":[]", ".cases[1].params.prelinked must be an integer, a string"},
        {"\"bytes\"", "\"KiB\"", ".cases[1].unit must be"},
        {"\"failed\"", "\"fine\"", ".cases[2].status must be"},
        {"\"ours\"", "7", ".context.strategies.tuned.kind must be a string"},
        {"\"start\",\"workload\":\"textedit\",\"strategy\":\"objfw\"",
         "\"warm_lookup\",\"workload\":\"textedit\",\"strategy\":\"tuned\"",
         ".cases[2] repeats an earlier case"}};
    for (size_t index = 0; index < G_N_ELEMENTS(damage); index++) {
        g_autoptr(GString) text = g_string_new(file_text(VERSION_1));
        assert_int_equal(g_string_replace(text, damage[index][0], damage[index][1], 1), 1);
        g_autoptr(GError) error = NULL;
        assert_null(read_text(text->str, &error));
        assert_int_equal(error->code, 2);
        assert_contains(error->message, damage[index][2]);
    }
}

TEST(a_file_cut_anywhere_is_refused)
{
    const char *whole = file_text(VERSION_1);
    for (size_t length = 0; length < strlen(whole) - 1; length += 13) {
        g_autofree char *text = g_strndup(whole, length);
        g_autoptr(GError) error = NULL;
        assert_null(read_text(text, &error));
        assert_contains(error->message, "result.json:");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_version_1_file_opens),
        cmocka_unit_test(a_file_saved_by_windows_is_written_back_clean),
        cmocka_unit_test(any_name_and_any_sample_survive_writing),
        cmocka_unit_test(a_bad_file_gets_its_place_and_cause),
        cmocka_unit_test(a_file_cut_anywhere_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
