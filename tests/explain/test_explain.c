// `dispatchbench explain`, run as a user would.
#include "support/files.h"
#include "support/program.h"

#include <dispatchbench/strategy.h>

#define LAUNCH_CALLS                                                                                         \
    "+[Father load]/Father, +[Son load]/Son, +[Father(Two) load]/Father, +[Son(One) load]/Son, "             \
    "+[Father(One) load]/Father, +[Son(Two) load]/Son, "
#define FIRST_MESSAGE_CALLS LAUNCH_CALLS "+[Father initialize]/Father, +[Father initialize]/Son, "

static const char family_file[] = SOURCE_FOLDER "/workloads/family.json";

// The calls in the JSON are `expected`, each written as METHOD/RECEIVER.
static void assert_calls(struct outcome outcome, const char *expected)
{
    assert_string_equal(outcome.errors, "");
    assert_int_equal(outcome.status, 0);
    g_autoptr(json_t) document = json_loads(outcome.output, 0, NULL);
    json_t *calls = json_object_get(document, "calls");
    g_autoptr(GString) actual = g_string_new(NULL);
    for (size_t index = 0; index < json_array_size(calls); index++) {
        json_t *method = NULL;
        const char *receiver = NULL;
        assert_int_equal(json_unpack(json_array_get(calls, index), "{s:o, s:s!}", "method", &method,
                                     "receiver", &receiver),
                         0);
        g_string_append_printf(actual, "%s%s/%s", index ? ", " : "",
                               json_is_null(method) ? "null" : json_string_value(method), receiver);
    }
    assert_string_equal(actual->str, expected);
}

static const char *workload_of(const char *images)
{
    g_autofree char *text = g_strdup_printf(
        "{'format': 'dispatchbench-workload', 'version': 1, 'name': 'test', 'images': [%s]}", images);
    return scratch_file("workload.json", g_strdelimit(text, "'", '"'));
}

TEST(the_family_gives_the_same_calls_under_every_strategy)
{
    for (const db_strategy *const *each = db_strategies; *each; each++) {
        assert_calls(DISPATCHBENCH("explain", family_file, "send -[Son run]", "load Plugin",
                                   "send -[Son run]", "--json", "--strategy", (*each)->name),
                     FIRST_MESSAGE_CALLS "-[Father(One) run]/Son, -[Father(Patch) run]/Son");
        struct outcome outcome =
            DISPATCHBENCH("explain", family_file, "--strategy", (*each)->name, "send -[Son run]",
                          "send -[Son run]", "load Plugin", "send -[Son run]");
        assert_contains(outcome.output, "  runs -[Father(Patch) run]\n  hides -[Father(One) run]\n");
    }
}

// The page shows a command and its output, which must be the real one.
TEST(the_example_in_the_manual_is_what_the_program_prints)
{
    struct outcome outcome = DISPATCHBENCH("explain", "family", "send -[Son run]", "send -[Son run]",
                                           "send -[Son run]", "load Plugin", "send -[Son run]");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.output, "Step 3: send -[Son run]\n  cache hit in Son\n");
    assert_contains(file_text(SOURCE_FOLDER "/docs/explain.md"), outcome.output);
}

TEST(changes_show_in_the_calls)
{
    assert_calls(DISPATCHBENCH("explain", "family", "--json", "send +[Son alloc]", "send -[Son fly]",
                               "add -[Father fly] flap", "add -[Father fly] ignored", "send -[Son fly]",
                               "replace -[Father run] my sprint", "exchange -[Son run] +[Son alloc]",
                               "send -[Son run]", "send +[Father alloc]", "send +[Son init]",
                               "set -[Son init] begin", "flush", "flush Son", "superclass Son NSObject",
                               "send -[Son init]", "send -[Son run]"),
                 FIRST_MESSAGE_CALLS "+[NSObject alloc]/Son, null/Son, flap/Son, +[NSObject alloc]/Son, "
                                     "my sprint/Father, -[NSObject init]/Son, begin/Son, null/Son");
}

TEST(changes_say_what_they_did_and_flushed)
{
    const char *output =
        DISPATCHBENCH("explain", "family", "send -[Son run]", "send -[Son run]", "add -[Son run] own",
                      "add -[Son run] again", "send -[Son run]", "exchange -[Father run] -[Son init]",
                      "replace -[Son run] newer", "send -[Son rnu]")
            .output;
    assert_contains(output, "  adds own in a list of its own, in front of the others\n  visits 1 class\n"
                            "  flushes the cache of Son\n");
    assert_contains(output, "already has the method\n  flushes no cache\n");
    assert_contains(output, "  searches Son: an added method\n  caches the answer for Son\n  runs own\n"
                            "  overrides -[Father(One) run]\n");
    assert_contains(output, "  exchanges -[Father(One) run] and -[NSObject init]\n");
    assert_contains(output, "  puts newer in place of own\n");
    assert_contains(output, "the message is forwarded; did you mean 'run'?\n");
}

TEST(resolvers_are_bodies_but_the_empty_initialize_is_not)
{
    const char *path = workload_of("{'name': 'App', 'classes': [{'name': 'A', 'class_methods': "
                                   "['resolveInstanceMethod:']}]}");
    assert_calls(
        DISPATCHBENCH("explain", path, "--json", "send +[A initialize]", "send -[A x]", "send -[A x]"),
        "+[A resolveInstanceMethod:]/A, null/A, null/A");
}

TEST(late_images_of_a_recording_load_by_name_or_all_at_once)
{
    const char *path =
        workload_of("{'name': 'App', 'classes': [{'name': 'A', 'instance_methods': ['m']}]},"
                    "{'name': 'run time', 'late': true, 'loaded_before_send': 0, 'classes': [{'name': 'B', "
                    "'superclass': 'A'}]},"
                    "{'name': 'run time', 'late': true, 'categories': [{'name': 'X', 'class': 'B', "
                    "'instance_methods': ['m']},"
                    "                                                {'name': 'Y', 'class': 'Gone'}]},"
                    "{'name': 'Last', 'late': true, 'classes': [{'name': 'C', 'superclass': 'B'}]}");
    assert_calls(DISPATCHBENCH("explain", path, "--json", "load run time", "send -[B m]", "load run time",
                               "send -[B m]"),
                 "-[A m]/B, -[B(X) m]/B");
    assert_calls(DISPATCHBENCH("explain", path, "--json", "--load-all", "send -[C m]"), "-[B(X) m]/C");
    const char *output = DISPATCHBENCH("explain", path, "--load-all").output;
    assert_contains(output, "keeps B(X) waiting");
    assert_contains(output, "skips Gone(Y): its class is not loaded");
    assert_contains(DISPATCHBENCH("explain", path, "send -[C m]").errors, "it comes with 'load Last'");
    assert_contains(DISPATCHBENCH("explain", path, "load Last").errors,
                    "'C' needs its superclass: class 'B' is not loaded yet; it comes with 'load run time'");
}

TEST(odd_names_work_and_reach_the_terminal_as_text)
{
    const char *path = workload_of("{'name': '\\u001b[2J', 'classes': [{'name': 'List<[Int]> 中', "
                                   "'instance_methods': ['a%s\\u0007']}]}");
    const char *step = "  send\t-[List<[Int]> 中  a%s\a ] \r\n";
    assert_calls(DISPATCHBENCH("explain", path, "--json", step), "-[List<[Int]> 中 a%s\a]/List<[Int]> 中");
    const char *output = DISPATCHBENCH("explain", path, step).output;
    assert_contains(output, "runs -[List<[Int]> 中 a%s\\u0007]");
    assert_null(strpbrk(output, "\033\a\r"));
}

TEST(a_bad_step_names_itself_and_nothing_is_printed)
{
    const char *cases[][2] = {
        {"send -[Sun run]", "step 2, 'send -[Sun run]': unknown class 'Sun'; did you mean 'Son'?"},
        {"exchange -[Son run] -[Son inti]", "Son has no instance method 'inti'; did you mean 'init'?"},
        {"set +[Son aloc] x", "Son has no class method 'aloc'; did you mean 'alloc'?"},
        {"set -[Son height] x", "Son has no instance method 'height' at this point"},
        {"load Plugn", "unknown image 'Plugn'; did you mean 'Plugin'?"},
        {"load App", "image 'App' is already loaded"},
        {"snd -[Son run]", "did you mean 'send'?"},
        {"", "did you mean 'send -[CLASS SELECTOR]'?"},
        {"send [Son run]", "expected 'send -[CLASS SELECTOR]'"},
        {"send -[Son]", "expected 'send -[CLASS SELECTOR]'"},
        {"send -[Son run", "expected 'send -[CLASS SELECTOR]'"},
        {"send -[Son run] now", "expected 'send -[CLASS SELECTOR]'"},
        {"add -[Son run]", "expected 'add -[CLASS SELECTOR] NAME'"},
        {"add -[Son run] \xff", "not valid UTF-8"},
        {"superclass Father Son", "step 2, 'superclass Father Son': "},
        {"superclass NSObject Son", "NSObject is a root class"},
        {"-[Son", "quote each one"},
        {"--strategy=gcc-libobjc", "choose one of linear, "},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        struct outcome outcome = DISPATCHBENCH("explain", "family", "send -[Son run]", cases[index][0]);
        assert_contains(outcome.errors, cases[index][1]);
        assert_int_equal(outcome.status, 2);
        assert_string_equal(outcome.output, "");
    }
    assert_int_equal(DISPATCHBENCH("explain").status, 2);
}

TEST(a_wrong_answer_is_shown_and_fails)
{
    const char *arguments[] = {"explain",         "family",      "--plugin",        FAULTY_PLUGIN,
                               "send -[Son run]", "load Plugin", "send -[Son run]", NULL};
    g_setenv("FAULT", "none", TRUE);
    assert_int_equal(run_dispatchbench(arguments).status, 0);
    g_setenv("FAULT", "spares-subclasses", TRUE);
    struct outcome outcome = run_dispatchbench(arguments);
    assert_int_equal(outcome.status, 1);
    assert_true(g_str_has_suffix(outcome.output, "  cache hit in Son\n  runs -[Father(One) run]\n"));
    assert_contains(outcome.errors,
                    "step 3, 'send -[Son run]': wrong answer: faulty finds -[Father(One) run], "
                    "but linear finds -[Father(Patch) run]");
}

TEST(an_answer_behind_a_placeholder_is_unknown)
{
    const char *workload =
        workload_of("{'name': 'App', 'classes': [{'name': 'Root', 'placeholder': true}, {'name': 'Loner'},"
                    "{'name': 'View', 'superclass': 'Root', 'placeholder': true},"
                    "{'name': '_TtC3App5Thing', 'superclass': 'View', 'instance_methods': ['own']}],"
                    "'categories': [{'name': 'Extra', 'class': 'Root', 'instance_methods': ['more']}]}");
    const char *text = DISPATCHBENCH("explain", workload, "send +[App.Thing alloc]").output;
    assert_contains(text, "the answer is unknown: it may be in the placeholders View, Root;");
    assert_null(strstr(text, "forwarded"));
    assert_contains(DISPATCHBENCH("explain", workload, "send -[App.Thing more]").output,
                    "runs -[Root(Extra) more]\n  unless one of the unknown methods of the placeholder View ");
    assert_null(strstr(
        DISPATCHBENCH("explain", workload, "send -[App.Thing own]", "send -[Root more]").output, "unknown"));
    assert_contains(DISPATCHBENCH("explain", workload, "send -[Loner more]").output, "forwarded");
    assert_contains(DISPATCHBENCH("explain", workload, "set -[App.Thing init] mine").errors,
                    "unknown whether _TtC3App5Thing has the method 'init': View is a placeholder");

    g_autoptr(json_t) actual =
        json_loads(DISPATCHBENCH("explain", workload, "send -[Root init]", "--json").output, 0, NULL);
    g_autoptr(json_t) expected = json_pack("{s[{sn ss sb s[s]}]}", "calls", "method", "receiver", "Root",
                                           "unknown", true, "placeholders", "Root");
    assert_true(json_equal(actual, expected));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_family_gives_the_same_calls_under_every_strategy),
        cmocka_unit_test(the_example_in_the_manual_is_what_the_program_prints),
        cmocka_unit_test(changes_show_in_the_calls),
        cmocka_unit_test(changes_say_what_they_did_and_flushed),
        cmocka_unit_test(resolvers_are_bodies_but_the_empty_initialize_is_not),
        cmocka_unit_test(late_images_of_a_recording_load_by_name_or_all_at_once),
        cmocka_unit_test(odd_names_work_and_reach_the_terminal_as_text),
        cmocka_unit_test(a_bad_step_names_itself_and_nothing_is_printed),
        cmocka_unit_test(a_wrong_answer_is_shown_and_fails),
        cmocka_unit_test(an_answer_behind_a_placeholder_is_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
