// `dispatchbench compare` on made-up results, in which the truth is known.
#include "results/result.h"
#include "support/program.h"

#include <math.h>

static const char *const STRATEGIES[][2] = {{"tuned", "ours"},       {"objc4-951", "model"},
                                            {"binary", "baseline"},  {"floor", "limit"},
                                            {"empty-call", "limit"}, {"gcc-libobjc", "runtime"}};
enum {
    TUNED,
    MODEL,
    BINARY,
    FLOOR,
    EMPTY_CALL,
    RUNTIME,
    STRATEGY_COUNT,
    POINTS = 4
};

struct recipe {
    unsigned seed, rounds, points; // 0 rounds means 7, and 0 points means POINTS
    double noise;                  // 0 means 0.5%
    double drift;                  // extra time for everything: 0.3 is 30%
    double slowdown[STRATEGY_COUNT];
    double layout_luck;  // extra time that each round brings to both runs
    const char *runtime; // the hash of its library
};

// Case 0 is tuned's memory. Then come the times, strategy by strategy.
static struct result *make_run(struct recipe recipe)
{
    struct result *result = result_new();
    json_t *kinds = json_object();
    json_object_update_new(result->context,
                           json_pack("{ss ss ss so s{s{ss}}}", "cpu", "Small", "compiler", "GNU 12", "seed",
                                     "1", "strategies", kinds, "workloads", "app", "digest", "aa"));
    json_object_set_new(result->context, "hashes",
                        json_pack("{ss}", "gcc-libobjc", recipe.runtime ? recipe.runtime : "11"));
    if (recipe.layout_luck > 0)
        json_object_set_new(result->context, "layouts", json_integer(1));
    struct case_identity identity = {"replay", "memory", "app", "tuned", "system", NULL};
    struct result_case *memory = result_add(result, identity, "bytes");
    case_add_sample(memory, 1000);
    json_object_set_new(memory->counts, "probes", json_integer(100));
    json_object_set_new(memory->counts, "operations", json_integer(10));
    json_object_set_new(memory->counts, "misses", json_integer(0));

    g_autoptr(GRand) random = g_rand_new_with_seed(recipe.seed);
    for (size_t strategy = 0; strategy < STRATEGY_COUNT; strategy++) {
        json_object_set_new(kinds, STRATEGIES[strategy][0],
                            json_pack("{ss}", "kind", STRATEGIES[strategy][1]));
        for (unsigned point = 0; point < (recipe.points ? recipe.points : POINTS); point++) {
            g_autoptr(json_t) params = json_pack("{si}", "working_set", point + 1);
            identity = (struct case_identity){"cache", "hit", "", STRATEGIES[strategy][0], "system", params};
            struct result_case *entry = result_add(result, identity, "ns");
            if (strategy != RUNTIME)
                json_object_set_new(entry->counts, "allocator_calls", json_integer(0));
            for (unsigned round = 0; round < (recipe.rounds ? recipe.rounds : 7); round++) {
                double normal =
                    sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
                case_add_sample(entry, 10 * (1 + recipe.layout_luck * round) * (1 + recipe.drift) *
                                           (1 + recipe.slowdown[strategy]) *
                                           exp(normal * (recipe.noise > 0 ? recipe.noise : 0.005)));
            }
        }
    }
    return result;
}

static const char *save(const char *name, struct result *result)
{
    const char *path = scratch_path(name);
    assert_true(result_write(result, path, NULL));
    result_free(result);
    return path;
}

#define RUN(name, ...) save(name, make_run((struct recipe){__VA_ARGS__}))
#define OLD RUN("old.json", .seed = 1)
#define NEW(...) RUN("new.json", .seed = 2, __VA_ARGS__)

// The old run with some of its text replaced.
static const char *edited(const char *from, const char *to)
{
    g_autoptr(GString) text = g_string_new(file_text(OLD));
    assert_true(g_string_replace(text, from, to, 0) > 0);
    return scratch_file("edited.json", text->str);
}

static void expect(struct outcome outcome, int status, const char *part)
{
    assert_contains(status == 2 ? outcome.errors : outcome.output, part);
    assert_int_equal(outcome.status, status);
}

TEST(unchanged_code_passes)
{
    expect(DISPATCHBENCH("compare", OLD, NEW()), 0, "25 cases: 25 unchanged.");
}

TEST(one_strategy_slower_or_faster_is_found)
{
    const char *slow = NEW(.slowdown[TUNED] = 0.2);
    expect(DISPATCHBENCH("compare", OLD, slow), 1, "25 cases: 4 slower, 21 unchanged.");
    expect(DISPATCHBENCH("compare", slow, OLD), 0, "25 cases: 4 faster, 21 unchanged.");
    expect(DISPATCHBENCH("compare", OLD, slow, "--threshold", "30%"), 0, "25 unchanged");
    expect(DISPATCHBENCH("compare", OLD, slow, "--gate", "counts"), 0,
           "Slower or larger (times are not gated)");
    expect(DISPATCHBENCH("compare", OLD, slow, "--gate", "counts"), 0,
           "25 cases: 20 passing on counts, 4 with no counts, 1 unchanged.");
}

TEST(drift_is_not_a_change)
{
    struct outcome outcome = DISPATCHBENCH("compare", OLD, NEW(.drift = 0.3));
    expect(outcome, 0, "25 unchanged");
    assert_contains(outcome.output, "The machine drifted by +");
}

TEST(a_faster_machine_does_not_hide_a_slowdown)
{
    expect(DISPATCHBENCH("compare", OLD, NEW(.drift = -0.25, .slowdown[TUNED] = 0.2)), 1, "cases: 4 slower");
}

TEST(a_change_to_every_strategy_is_not_taken_for_drift)
{
    expect(DISPATCHBENCH("compare", OLD, NEW(.slowdown = {0.2, 0.2, 0.2})), 1, "12 slower");
    expect(DISPATCHBENCH("compare", OLD, NEW(.slowdown = {0, -0.3, -0.3})), 0, "cases: 8 faster");
}

TEST(a_change_to_one_reference_is_its_own)
{
    expect(DISPATCHBENCH("compare", OLD, NEW(.slowdown[RUNTIME] = 0.2)), 1, "cases: 4 slower");
    expect(DISPATCHBENCH("compare", OLD, NEW(.slowdown[RUNTIME] = -0.5)), 0, "cases: 4 faster");
}

TEST(only_an_unchanged_runtime_is_a_reference)
{
    struct result *runs[] = {
        make_run((struct recipe){.seed = 1}),
        make_run((struct recipe){.seed = 2, .slowdown[RUNTIME] = -0.4, .runtime = "22"})};
    for (size_t index = 0; index < 2; index++) // which leaves floor and the runtime
        json_object_set_new(json_object_get(runs[index]->context, "strategies"), "empty-call",
                            json_pack("{ss}", "kind", "baseline"));
    expect(DISPATCHBENCH("compare", save("old.json", runs[0]), save("new.json", runs[1])), 0,
           "25 cases: 4 faster, 21 unchanged.");
}

TEST(rounds_that_share_layouts_are_paired)
{
    const char *old = RUN("old.json", .seed = 1, .layout_luck = 0.2),
               *new = NEW(.layout_luck = 0.2, .slowdown[TUNED] = 0.1);
    expect(DISPATCHBENCH("compare", old, new), 1, "25 cases: 4 slower, 21 unchanged.");
    for (const char *const *key = (const char *[]){"\"layouts\"", "\"seed\"", NULL}; *key; key++) {
        g_autoptr(GString) text = g_string_new(file_text(old));
        g_string_replace(text, *key, "\"other\"", 1);
        expect(DISPATCHBENCH("compare", scratch_file("apart.json", text->str), new), 0, "24 inconclusive");
    }
}

TEST(missing_cases_fail_unless_the_gate_is_narrowed)
{
    const char *fewer = NEW(.points = 3);
    expect(DISPATCHBENCH("compare", OLD, fewer), 1, "6 regressions");
    expect(DISPATCHBENCH("compare", OLD, fewer, "--allow-missing"), 0, "19 unchanged, 6 missing.");
    expect(DISPATCHBENCH("compare", OLD, fewer, "--suite", "replay"), 0, "1 case: 1 unchanged.");
    expect(DISPATCHBENCH("compare", OLD, fewer, "--strategy", "tuned, binary", "--metric", "hit"), 1,
           "8 cases: 6 unchanged, 2 missing.");
    expect(DISPATCHBENCH("compare", OLD, fewer, "--metric", "hot"), 2, "did you mean 'hit'");
    expect(DISPATCHBENCH("compare", OLD, NEW(.drift = 0.3), "--strategy", "tuned"), 0,
           "5 cases: 5 unchanged.");
}

TEST(simulated_counts_are_labelled_and_must_not_vanish)
{
    const char *simulated = edited("\"probes\":100", "\"instructions\":1000");
    g_autoptr(GString) text = g_string_new(file_text(simulated));
    g_string_replace(text, "\"instructions\":1000", "\"instructions\":1010", 1);
    expect(DISPATCHBENCH("compare", simulated, scratch_file("more.json", text->str), "--gate=counts",
                         "--threshold=0.9"),
           1, "instructions (simulated)  1000  1010");
    expect(DISPATCHBENCH("compare", simulated, OLD, "--gate=counts"), 1, "lost their simulated counts");
}

TEST(too_little_evidence_is_inconclusive)
{
    expect(DISPATCHBENCH("compare", OLD, NEW(.rounds = 1, .slowdown[TUNED] = 1)), 0, "24 inconclusive");
    struct outcome outcome = DISPATCHBENCH("compare", OLD, NEW(.noise = 0.5));
    expect(outcome, 0, "Could not tell: 24 of 25 cases are undecided");
    assert_null(strstr(outcome.output, "No regression"));
}

TEST(many_noisy_cases_do_not_cry_wolf)
{
    int alarms = 0;
    for (unsigned seed = 0; seed < 80; seed += 2) {
        unsigned rounds = seed % 4 ? 3 : 7;
        alarms += DISPATCHBENCH("compare", RUN("a.json", seed, rounds, 50, .noise = 0.1),
                                RUN("b.json", seed + 1, rounds, 50, .noise = 0.1, .drift = 0.1))
                      .status;
    }
    assert_in_range(alarms, 0, 2);
}

TEST(bytes_are_exact)
{
    expect(DISPATCHBENCH("compare", OLD, edited("[1000]", "[1050]")), 0, "No regression");
    expect(DISPATCHBENCH("compare", OLD, edited("[1000]", "[1051]"), "--gate", "counts"), 1,
           "+5.1% to +5.1%");
    expect(DISPATCHBENCH("compare", OLD, edited("[1000]", "[1001]"), "--threshold", "0"), 1, "1 regression");
    expect(DISPATCHBENCH("compare", edited("[1000]", "[0]"), OLD), 1, "∞");
    expect(DISPATCHBENCH("compare", OLD, edited("[1000]", "[0]")), 0, "-100.0%");
}

TEST(counts_are_gated_on_request)
{
    const char *more = edited("\"probes\":100", "\"probes\":106");
    expect(DISPATCHBENCH("compare", OLD, more), 0, "probes  100  106  tuned: replay memory app");
    expect(DISPATCHBENCH("compare", OLD, more, "--gate", "counts"), 1, "Counts that grew");
    expect(DISPATCHBENCH("compare", OLD, more, "--gate", "both", "--threshold", "6"), 0, "No regression");
    expect(DISPATCHBENCH("compare", more, OLD, "--gate", "counts"), 0, "No regression");
    expect(DISPATCHBENCH("compare", OLD, edited("\"misses\":0", "\"misses\":1"), "--gate", "counts"), 1,
           "misses");
    expect(DISPATCHBENCH("compare", OLD, edited("\"seed\":\"1\"", "\"seed\":\"2\""), "--gate", "counts"), 2,
           "the same seed");
}

TEST(counts_are_judged_per_operation)
{
    const char *counts = "\"probes\":100,\"operations\":10";
    expect(
        DISPATCHBENCH("compare", OLD, edited(counts, "\"probes\":200,\"operations\":20"), "--gate", "counts"),
        0, "No regression");
    expect(
        DISPATCHBENCH("compare", OLD, edited(counts, "\"probes\":100,\"operations\":5"), "--gate", "counts"),
        1, "1 regression");
}

TEST(probes_are_not_gated_if_addresses_vary)
{
    g_autoptr(GString) text = g_string_new(file_text(edited("\"probes\":100", "\"probes\":200")));
    g_string_replace(text, "\"cpu\"", "\"fixed_addresses\":false,\"cpu\"", 1);
    expect(DISPATCHBENCH("compare", OLD, scratch_file("new.json", text->str), "--gate", "counts"), 0,
           "are not gated");
}

TEST(each_machine_has_its_own_drift)
{
    struct result *runs[] = {make_run((struct recipe){.seed = 1}), make_run((struct recipe){.seed = 2})};
    for (size_t index = 1; index < runs[0]->cases->len; index++) {
        struct result_case *old = result_case_at(runs[0], index), *new = result_case_at(runs[1], index);
        bool second = index % POINTS == 0;
        old->machine = new->machine = second ? "machine 2" : "machine 1";
        for (size_t round = 0; second && round < new->samples->len; round++)
            g_array_index(new->samples, double, round) *= 1.5;
        if (result_strategy_kind(runs[0], old->strategy) == KIND_LIMIT) // so that suite has none
            old->suite = new->suite = "elsewhere";
    }
    expect(DISPATCHBENCH("compare", save("old.json", runs[0]), save("new.json", runs[1])), 0, "25 unchanged");
}

TEST(a_case_that_newly_fails_is_a_regression)
{
    const char *failed =
        edited("\"ok\",\"unit\":\"bytes\"", "\"wrong_answer\",\"error\":\"ran m\",\"unit\":\"bytes\"");
    expect(DISPATCHBENCH("compare", OLD, failed, "--gate", "counts"), 1, "(wrong_answer: ran m)");
    expect(DISPATCHBENCH("compare", failed, failed), 0, "1 still failing");
    expect(DISPATCHBENCH("compare", failed, OLD), 0, "1 fixed");
}

TEST(cases_match_on_their_whole_identity)
{
    expect(DISPATCHBENCH("compare", OLD, edited("\"working_set\":4", "\"working_set\":5")), 1,
           "6 missing, 6 added");
    expect(DISPATCHBENCH("compare", OLD, edited("\"aa\"", "\"bb\"")), 0, "as the workload changed");
    expect(DISPATCHBENCH("compare", OLD, edited("\"system\"", "\"jemalloc\"")), 2, "no case in common");
}

TEST(a_different_machine_is_named)
{
    expect(DISPATCHBENCH("compare", OLD, edited("Small", "Big")), 0, "Different CPU: was Small, now Big.");
    expect(DISPATCHBENCH("compare", OLD, edited("GNU 12", "Clang")), 0,
           "Different compiler: was GNU 12, now Clang.");
}

TEST(json_gives_every_case)
{
    struct outcome outcome =
        DISPATCHBENCH("compare", OLD, NEW(.slowdown[TUNED] = 0.2, .drift = 0.1), "--json");
    g_autoptr(json_t) root = json_loads(outcome.output, 0, NULL);
    const json_t *cases = json_object_get(root, "cases");
    assert_int_equal(json_array_size(cases), 25);
    assert_int_equal(json_integer_value(json_object_get(root, "regressions")), 4);
    const char *verdict = "";
    double low = 0, high = 0, drift = 0;
    json_unpack(json_array_get(cases, 0), "{ss sF sF sF}", "verdict", &verdict, "low", &low, "high", &high,
                "drift", &drift);
    assert_string_equal(verdict, "slower");
    assert_true(1.1 < low && low < 1.2 && 1.2 < high && high < 1.3 && fabs(drift - 1.1) < 0.01);
}

TEST(names_stay_text)
{
    const char *odd = edited("binary", "=a|`b`\\n</script>\\u001b中");
    expect(DISPATCHBENCH("compare", OLD, odd), 1, "=a|`b`\\n</script>\\u001b中: cache hit working_set=1\n");
    expect(DISPATCHBENCH("compare", OLD, odd, "--markdown"), 1,
           " | =a\\|\\`b\\`<br>\\</script\\>\\\\u001b中: cache hit");
    expect(DISPATCHBENCH("compare", OLD, odd, "--markdown"), 1,
           "Added\n\n| old | new | case |\n|--:|--:|---|\n");
}

TEST(bad_usage_is_refused)
{
    expect(DISPATCHBENCH("compare", OLD), 2, "usage:");
    expect(DISPATCHBENCH("compare", OLD, "absent.json"), 2, "absent.json: No such file");
    expect(DISPATCHBENCH("compare", OLD, OLD, "--gate", "time"), 2, "times, counts or both");
    for (const char *const *bad = (const char *[]){"-1", "nan", "2,5", "", NULL}; *bad; bad++)
        expect(DISPATCHBENCH("compare", OLD, OLD, "--threshold", *bad), 2, "--threshold takes a percentage");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unchanged_code_passes),
        cmocka_unit_test(one_strategy_slower_or_faster_is_found),
        cmocka_unit_test(drift_is_not_a_change),
        cmocka_unit_test(a_faster_machine_does_not_hide_a_slowdown),
        cmocka_unit_test(a_change_to_every_strategy_is_not_taken_for_drift),
        cmocka_unit_test(a_change_to_one_reference_is_its_own),
        cmocka_unit_test(only_an_unchanged_runtime_is_a_reference),
        cmocka_unit_test(rounds_that_share_layouts_are_paired),
        cmocka_unit_test(missing_cases_fail_unless_the_gate_is_narrowed),
        cmocka_unit_test(simulated_counts_are_labelled_and_must_not_vanish),
        cmocka_unit_test(too_little_evidence_is_inconclusive),
        cmocka_unit_test(many_noisy_cases_do_not_cry_wolf),
        cmocka_unit_test(bytes_are_exact),
        cmocka_unit_test(counts_are_gated_on_request),
        cmocka_unit_test(counts_are_judged_per_operation),
        cmocka_unit_test(probes_are_not_gated_if_addresses_vary),
        cmocka_unit_test(each_machine_has_its_own_drift),
        cmocka_unit_test(a_case_that_newly_fails_is_a_regression),
        cmocka_unit_test(cases_match_on_their_whole_identity),
        cmocka_unit_test(a_different_machine_is_named),
        cmocka_unit_test(json_gives_every_case),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(bad_usage_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
