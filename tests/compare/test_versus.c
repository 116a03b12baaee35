// `dispatchbench versus` with each kind of side. Verdicts are asserted only on bytes, counts and failures.
#include "comparison/why.h"
#include "run/runs.h"

#include <math.h>
#include <sys/stat.h>

#define EVICTING (SOURCE_FOLDER "/examples/evicting.c")
#define ONE_CASE "cache", "--metric=hit", "--sweep=working_set=64", "--sweep=order=shuffled", "--quick"

static void expect(struct outcome outcome, int status, const char *part)
{
    assert_contains(status == 2 ? outcome.errors : outcome.output, part);
    assert_status(outcome, status);
}

static const struct result *side_result(const char *out, const char *side)
{
    g_autofree char *folder = g_build_filename(out, side, NULL);
    return read_result(folder);
}

// examples/evicting.c with some of its text replaced.
static const char *edited_plugin(const char *name, const char *from, const char *to)
{
    g_autoptr(GString) text = g_string_new(file_text(EVICTING));
    assert_int_equal(g_string_replace(text, from, to, 1), 1);
    return scratch_file(name, text->str);
}

TEST(each_kind_of_side_gets_a_sample_in_each_round)
{
    const char *const sides[][2] = {{"tuned", "objc4-951"},
                                    {EVICTING, beside_program("example-plugin.so")},
                                    {"libobjc.so.4", "mine=libobjc.so.4"},
                                    {beside_program(""), "tuned"}};
    for (size_t index = 0; index < G_N_ELEMENTS(sides); index++) {
        const char *out = new_folder();
        expect(DISPATCHBENCH("versus", sides[index][0], sides[index][1], ONE_CASE, "--rounds=3",
                             "--threshold=1e9", "--out", out, "--label=trial"),
               0, "1 case: ");
        for (const char *const *side = (const char *[]){"old", "new", NULL}; *side; side++) {
            const struct result *result = side_result(out, *side);
            assert_int_equal(result_case_at(result, 0)->samples->len, 3);
            assert_string_equal(result_context_text(result, "label"), "trial");
        }
    }
}

TEST(a_settled_case_gets_no_more_rounds)
{
    struct outcome outcome =
        DISPATCHBENCH("versus", "linear", "row-displacement", "replay", "--metric=memory", FROZEN_TEXTEDIT,
                      "--sweep=prelinked=false", "--json");
    assert_status(outcome, 1);
    g_autoptr(json_t) root = json_loads(outcome.output, 0, NULL);
    const char *verdict = "";
    int rounds = 0;
    double old = 0, new = 0, ratio = 0;
    json_unpack(root, "{s[{ss si sF sF sF}!]}", "cases", "verdict", &verdict, "rounds", &rounds, "old", &old,
                "new", &new, "ratio", &ratio);
    assert_string_equal(verdict, "slower");
    assert_int_equal(rounds, 8);
    assert_true(fabs(new / old / ratio - 1) < 1e-6);
}

TEST(every_way_of_timing_takes_turns_to_its_end)
{
    struct outcome outcome =
        DISPATCHBENCH("versus", "tuned", "gcc-libobjc", "--quick", "--rounds=2", "--threshold=1e9",
                      "--workload=family", "--json", "--time-limit=500",
                      "--metric=whole_run,warm_send,start,swizzle,first_lookup,send,associate_get");
    assert_status(outcome, 0);
    assert_contains(outcome.output, "\"rounds\": 2");
    assert_null(strstr(outcome.output, "\"rounds\": 1"));
    assert_contains(outcome.output, "Only tuned has");
}

TEST(a_loser_is_explained_by_its_misses)
{
    const char *small = edited_plugin("small.c", "#define BITS 12", "#define BITS 4"), *out = new_folder();
    struct outcome outcome = DISPATCHBENCH("versus", "objc4-951", small, "replay", "--metric=warm_lookup",
                                           FROZEN_TEXTEDIT, "--gate=counts", "--out", out);
    expect(outcome, 1, "1 case: 1 failing on counts.");
    const struct result_case *loser = result_case_at(side_result(out, "new"), 0);
    assert_null(result_case_at(side_result(out, "old"), 0)->missed);
    for (const char *const *kind = (const char *[]){"classes", "selectors", NULL}; *kind; kind++) {
        json_int_t first = 0, second = 0, third = 0;
        assert_int_equal(json_unpack(loser->missed, "{s[{sI}{sI}{sI}!]}", *kind, "misses", &first, "misses",
                                     &second, "misses", &third),
                         0);
        assert_true(first >= second && second >= third && third > 0 &&
                    first + second + third <= count_of(loser, "misses"));
    }
}

TEST(the_explanation_gives_counts_for_each_lookup)
{
    g_autoptr(Result) result = result_new();
    json_object_set_new(result->context, "strategies",
                        json_pack("{s{ss} s{ss} s{ss}}", "mine", "kind", "plugin", "objc4-951", "kind",
                                  "model", "floor", "kind", "limit"));
    const char *const names[] = {"floor", "objc4-951", "mine"};
    for (int index = 0; index < 3; index++) {
        struct result_case *entry = result_add(
            result, (struct case_identity){"replay", "warm_lookup", "app", names[index], "system", NULL},
            "ns");
        case_add_sample(entry, 1 << 2 * index);
        json_object_update_new(entry->counts, json_pack("{si si si si}", "operations", 1000, "misses",
                                                        index / 2 * 70, "probes", 1500, "caches_flushed", 0));
        entry->missed = json_pack("{s[{ss si}]}", "classes", "name", "NSView", "misses", 40);
    }
    g_autofree char *text = why_summary(result);
    assert_contains(text, "16.0 ns    0.07     1.5        0  lookup    mine: replay warm_lookup app");
    assert_contains(text, "4.00 ns       0     1.5        0  lookup    objc4-951: replay warm_lookup app");
    assert_contains(text, "classes that mine missed most in replay warm_lookup app: NSView (40)");
}

TEST(a_side_that_answers_wrongly_fails)
{
    const char *wrong =
        edited_plugin("wrong.c", "db_visit_affected(runtime, change, forget);", "(void)forget;");
    expect(DISPATCHBENCH("versus", "tuned", wrong, ONE_CASE), 1, "1 newly failing");
    expect(DISPATCHBENCH("versus", wrong, "tuned", ONE_CASE), 0, "Nothing to compare");
}

// Only a worker that takes turns has descriptor 6.
TEST(a_side_that_dies_or_hangs_in_a_pair_is_the_one_blamed)
{
    for (const char *const *fault = (const char *[]){"abort()", "pause()", NULL}; *fault; fault++) {
        g_autofree char *code = g_strdup_printf("#include <stdlib.h>\n#include <unistd.h>\n"
                                                "__attribute__((destructor)) static void fault(void) { if "
                                                "(write(6, \"\", 0) == 0) %s; }\nstruct slot {",
                                                *fault);
        expect(DISPATCHBENCH("versus", "tuned", edited_plugin("faulty.c", "struct slot {", code), ONE_CASE,
                             "--timeout=3"),
               1, "1 newly failing");
    }
}

TEST(a_macro_reaches_the_sides_in_c)
{
    expect(DISPATCHBENCH("versus", EVICTING, EVICTING, ONE_CASE, "--define=BITS=8,10", "--gate=counts"), 0,
           "2 cases: 2 passing on counts.");
    expect(DISPATCHBENCH("versus", EVICTING, "linear", ONE_CASE, "--define=BITS=8", "--rounds=1"), 0,
           "1 case: 1 inconclusive.");
    expect(DISPATCHBENCH("versus", EVICTING, "tuned", "--define=BITS=8,10"), 2,
           "both sides must be .c files");
}

// A script that stands for a release with neither `versus` nor the metric `fill`.
TEST(a_release_without_versus_is_run_for_each_sample)
{
    g_autofree char *script = g_strdup_printf(
        "#!/bin/sh\ncase \"$*\" in\n--help) echo 'Usage: dispatchbench COMMAND' ;;\n*--serve*) exit 2 ;;\n"
        "*=fill*) echo \"unknown metric for these suites, 'fill'\" >&2; exit 2 ;;\n*) exec '%s' \"$@\" "
        ";;\nesac\n",
        beside_program("dispatchbench"));
    const char *release = scratch_file("release", script), *out = new_folder();
    assert_int_equal(chmod(release, 0700), 0);
    struct outcome outcome = DISPATCHBENCH("versus", release, "tuned", "cache", "--metric=flush,fill",
                                           "--quick", "--rounds=2", "--threshold=1e9", "--out", out);
    expect(outcome, 0, "Its layouts cannot be paired");
    assert_contains(outcome.output, "does not know fill.");
    assert_int_equal(result_case_at(side_result(out, "old"), 0)->samples->len, 2);
    expect(DISPATCHBENCH("versus", release, "tuned", "cache", "--metric=fill"), 2, "unknown metric");
}

TEST(a_result_says_where_its_code_came_from)
{
    const char *plugin = beside_program("example-plugin.so");
    const struct result *result = RUN(0, ONE_CASE, "--strategy=gcc-libobjc", "--plugin", plugin);
    const json_t *hashes = json_object_get(result->context, "hashes");
    const char *name = result_case_at(result, 1)->strategy;
    assert_contains(run_program((const char *[]){"sha256sum", plugin, NULL}).output,
                    json_string_value(json_object_get(hashes, name)));
    for (const char *const *key =
             (const char *[]){"gcc-libobjc", "system", "libdispatchbench.so", "dispatchbench-worker", NULL};
         *key; key++)
        assert_int_equal(json_string_length(json_object_get(hashes, *key)), 64);
}

TEST(bad_usage_is_refused)
{
    expect(DISPATCHBENCH("versus", "tuned"), 2, "usage:");
    expect(DISPATCHBENCH("versus", "tuned", "tunde"), 2, "did you mean 'tuned'");
    expect(DISPATCHBENCH("versus", "tuned", "absent.c"), 2, "absent.c: No such file");
    expect(DISPATCHBENCH("versus", "tuned", scratch_file("results.json", "{}")), 2,
           "use 'dispatchbench compare'");
    expect(DISPATCHBENCH("versus", "tuned", "merged", "--strategy=linear"), 2, "only for two builds");
    expect(DISPATCHBENCH("versus", "tuned", "merged", "--time-limit=0"), 2, "--time-limit takes");
    expect(DISPATCHBENCH("versus", "tuned", "merged", "cash"), 2, "did you mean 'cache'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_side_gets_a_sample_in_each_round),
        cmocka_unit_test(a_settled_case_gets_no_more_rounds),
        cmocka_unit_test(every_way_of_timing_takes_turns_to_its_end),
        cmocka_unit_test(a_loser_is_explained_by_its_misses),
        cmocka_unit_test(the_explanation_gives_counts_for_each_lookup),
        cmocka_unit_test(a_side_that_answers_wrongly_fails),
        cmocka_unit_test(a_side_that_dies_or_hangs_in_a_pair_is_the_one_blamed),
        cmocka_unit_test(a_macro_reaches_the_sides_in_c),
        cmocka_unit_test(a_release_without_versus_is_run_for_each_sample),
        cmocka_unit_test(a_result_says_where_its_code_came_from),
        cmocka_unit_test(bad_usage_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
