// Records real programs on GCC's runtime. Needs gobjc and GNUstep's autogsdoc.
#include "support/files.h"
#include "support/program.h"
#include "workload/builder.h"
#include "workload/prepare.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *program, *plugin, *out;

#define RUN(...) run_program((const char *const[]){__VA_ARGS__, NULL})
#define RECORD(...) (unlink(out), DISPATCHBENCH("record", "--out", out, "--", __VA_ARGS__))

// The start of every run: +new, then -run this many times.
enum {
    FIRST_SENDS = 11
};

static int compile_fixtures(G_GNUC_UNUSED void **state)
{
    program = scratch_path("program");
    plugin = scratch_path("plugin.so");
    out = scratch_path("recording.json");
    const char *program_source = SOURCE_FOLDER "/tests/record/fixtures/program.m";
    const char *plugin_source = SOURCE_FOLDER "/tests/record/fixtures/plugin.m";
    struct outcome built = RUN("gcc", "-Wno-objc-root-class", "-std=gnu11", "-fobjc-exceptions", "-rdynamic",
                               program_source, "-lobjc", "-o", program);
    if (built.status == 0)
        built = RUN("gcc", "-Wno-objc-root-class", "-shared", "-fPIC", plugin_source, "-lobjc", "-o", plugin);
    print_error("%s", built.errors);
    return built.status;
}

// Opens the recording, and checks that the graph explains every send.
static struct workload *recording(void)
{
    struct workload *workload = workload_open(out, 0, NULL);
    assert_non_null(workload);
    struct preparation preparation = {0};
    workload_count_agreement(workload, &preparation);
    assert_int_equal(preparation.agreed, workload->send_count);
    return workload;
}

static void assert_recorded(size_t send_count)
{
    g_autoptr(Workload) workload = recording();
    assert_int_equal(workload->send_count, send_count);
}

// The late images and the sends from `first` on, in order.
static void assert_story(const struct workload *workload, size_t first, const char *expected)
{
    g_autoptr(GString) story = g_string_new(NULL);
    for (size_t send = first; send < workload->send_count; send++) {
        for (uint32_t index = 0; index < workload->image_count; index++)
            if (workload->images[index].late && workload->images[index].loaded_before_send == send)
                g_string_append_printf(story, "[%s] ", workload_name(workload, workload->images[index].name));
        const struct trace_message *message = &workload->messages[workload->sends[send]];
        g_string_append_printf(story, "%c%s %s %s; ", message->to_class ? '+' : '-',
                               workload_name(workload, workload->classes[message->receiver].name),
                               workload_name(workload, message->implementer),
                               workload_name(workload, message->selector));
    }
    assert_string_equal(story->str, expected);
}

TEST(images_and_sends_are_recorded)
{
    struct outcome outcome = RECORD(program, "many", "1");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.errors, "2 sends agreed");
    g_autoptr(Workload) workload = recording();
    assert_story(workload, 0, "+Leaf Base new; -Leaf Base run; ");
    const struct workload_class *base = &workload->classes[workload_find_class(workload, "Base")];
    const struct workload_image *image = &workload->images[base->image];
    assert_string_equal(workload_name(workload, image->name), "program");
    assert_int_equal(image->classes.count, 4);
    assert_int_equal(image->categories.count, 1);
    assert_int_equal(image->selector_references.count, 3);
    assert_string_equal(workload_name(workload, workload->members[base->members[PROTOCOLS].first]),
                        "Running");
    assert_null(strstr(file_text(out), scratch_path("")));
}

TEST(changes_are_at_their_place_in_the_trace)
{
    assert_int_equal(RECORD(program, "change", plugin).status, 0);
    g_autoptr(Workload) workload = recording();
    assert_story(workload, FIRST_SENDS,
                 "[added while running] -Leaf Base run; [plugin.so] -Leaf Leaf run; "
                 "[added while running (2)] -Made Made walk; -Made Leaf run; "
                 "[added while running (3)] -Made Made run; ");
}

TEST(every_thread_is_recorded_in_under_four_bytes_a_send)
{
    assert_int_equal(RECORD(program, "threads", "100001").status, 0);
    assert_recorded(500006);
    struct stat status;
    assert_int_equal(stat(out, &status), 0);
    assert_true(status.st_size < 4 * 500006);
}

TEST(ninety_thousand_messages_stay_distinct)
{
    assert_int_equal(RECORD(program, "wide").status, 0);
    g_autoptr(Workload) workload = recording();
    assert_int_equal(workload->send_count, FIRST_SENDS + 90000);
    for (uint32_t index = 0; index < 90000; index++)
        assert_int_equal(workload->sends[FIRST_SENDS + index], 2 + index);
}

TEST(an_initialize_may_wait_for_a_thread_or_throw)
{
    assert_int_equal(RECORD("timeout", "20", program, "waiter").status, 0);
    g_autoptr(Workload) workload = recording();
    // The main thread is still filling the chunk that it took first.
    assert_story(workload, FIRST_SENDS, "+Waiter Base new; -Leaf Leaf walk; -Base Base run; ");
    assert_int_equal(RECORD(program, "throw").status, 4);
    assert_recorded(FIRST_SENDS);
}

TEST(children_stay_out_of_the_recording)
{
    struct outcome outcome = RECORD(program, "children");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.errors, "left out the sends of 2 forks of program");
    assert_contains(outcome.errors, "left out program, which program started");
    assert_recorded(FIRST_SENDS);
}

TEST(a_script_gives_its_busiest_program)
{
    struct outcome outcome = RECORD("sh", "-c", "$0 many 1; $0 many 1000; $0 many 2", program);
    assert_contains(outcome.errors, "3 processes used Objective-C; kept the busiest, program");
    assert_recorded(1001);
}

TEST(the_program_sees_what_it_would_alone)
{
    g_autofree char *self = bundled_path("dispatchbench");
    const char *script = "trap '' HUP; echo typed | \"$@\" surroundings";
    struct outcome alone = RUN("sh", "-c", script, "sh", program);
    struct outcome recorded =
        RUN("sh", "-c", script, "sh", self, "record", "--quiet", "--out", out, "--", program);
    assert_contains(alone.output, "typed\n");
    assert_contains(alone.output, "ignores HUP 1, blocks TERM 0");
    assert_string_equal(recorded.output, alone.output);
    assert_string_equal(recorded.errors, alone.errors);
    assert_int_equal(recorded.status, 3);
}

TEST(a_killed_program_leaves_its_recording)
{
    assert_int_equal(RECORD(program, "die", "9").status, 128 + SIGKILL);
    assert_recorded(FIRST_SENDS);
}

TEST(signals_to_the_recorder_end_the_program_and_keep_the_recording)
{
    g_autofree char *self = bundled_path("dispatchbench");
    const char *argv[] = {self, "record", "--quiet", "--out", out, "--", program, "hang", NULL};
    static const int signals[] = {SIGTERM, SIGKILL};
    for (size_t index = 0; index < G_N_ELEMENTS(signals); index++) {
        unlink(out);
        GPid recorder;
        int output, status;
        assert_true(g_spawn_async_with_pipes(NULL, (char **)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                                             &recorder, NULL, &output, NULL, NULL));
        char ready[16];
        assert_int_equal(read(output, ready, sizeof ready), strlen("ready\n"));
        kill(recorder, signals[index]);
        assert_int_equal(read(output, ready, sizeof ready), 0); // all three processes have ended
        close(output);
        waitpid(recorder, &status, 0);
        assert_true(WIFSIGNALED(status) && WTERMSIG(status) == signals[index]);
        assert_recorded(FIRST_SENDS);
    }
}

TEST(a_failed_recording_leaves_the_old_file)
{
    const char *old = scratch_file("old.json", "old");
    const char *const cases[][3] = {
        {old, "true", "true did not use GCC's Objective-C runtime"},
        {old, "/no/such/program", "No such file"},
        {"/no/such/folder/out.json", program, "cannot write /no/such/folder/out.json"},
        {scratch_path(""), program, "Is a directory"},
        {old, NULL, "usage: dispatchbench record"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        struct outcome outcome = DISPATCHBENCH("record", "--out", cases[index][0], "--", cases[index][1]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.errors, cases[index][2]);
    }
    assert_string_equal(file_text(old), "old");
}

TEST(waiting_categories_attach_newest_first_and_agreement_checks_it)
{
    const char *script =
        "cd \"$1\" && for name in One Two; do gcc -w -c -DNAME=$name \"$0\" -o $name.o; done &&"
        "gcc -w One.o Two.o \"$0\" -lobjc -o waiting";
    const char *source = SOURCE_FOLDER "/tests/record/fixtures/waiting.m";
    assert_int_equal(RUN("sh", "-c", script, source, scratch_path("")).status, 0);
    assert_string_equal(RECORD(scratch_path("waiting")).output, "One\n");
    g_autoptr(Workload) workload = recording();
    uint32_t chosen = workload_chosen_category(workload, 0);
    assert_string_equal(workload_name(workload, workload->categories[chosen].name), "One");

    workload->categories[chosen].attach_rank = 0;
    assert_true(builder_finish(workload, "reordered", NULL));
    struct preparation preparation = {0};
    workload_count_agreement(workload, &preparation);
    assert_int_equal(preparation.differed, 1);
}

TEST(swizzled_and_forwarded_sends_are_counted)
{
    RECORD(program, "swizzle");
    g_autoptr(Workload) workload = recording();
    assert_story(workload, FIRST_SENDS, "-Leaf Base run; ");
    assert_contains(RECORD(program, "forward").errors, "(91.66%); 0 differed; 1 was forwarded.");
}

TEST(a_place_has_one_site_for_each_selector)
{
    RECORD(program, "perform");
    g_autoptr(Workload) workload = recording();
    static const uint32_t sites[] = {0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 2};
    assert_int_equal(workload->send_count, G_N_ELEMENTS(sites));
    assert_int_equal(workload->site_count, 4);
    assert_memory_equal(workload->sites, sites, sizeof sites);
}

TEST(the_recording_follows_exec)
{
    assert_contains(RECORD(program, "exec", program, "change", plugin).errors, "program called exec");
    g_autoptr(Workload) workload = recording();
    assert_int_equal(workload->send_count, 2 * FIRST_SENDS + 5);
    assert_int_equal(workload_find_name(workload, "MadeAgain"), NO_NAME);
    assert_contains(RECORD(program, "exec", "true").errors, "left out true, which program became by exec");
}

TEST(a_limit_on_files_is_kept_to)
{
    g_autofree char *self = bundled_path("dispatchbench");
    const char *script = "ulimit -f $0; exec \"$@\" many 100000";
    assert_int_equal(RUN("sh", "-c", script, "10000000", self, "record", "--out", out, "--", program).status,
                     0);
    assert_recorded(100001);
    assert_contains(RUN("sh", "-c", script, "200", self, "record", "--out", out, "--", program).errors,
                    "reached the size limit of 'ulimit -f'");
}

TEST(an_output_that_the_program_needs_is_refused)
{
    const char *input = scratch_file("in.plist", "mine");
    g_autofree char *option = g_strconcat("--in=", input, NULL);
    const char *const cases[][2] = {{program, "1"}, {input, input}, {input, option}};
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        struct outcome outcome =
            DISPATCHBENCH("record", "--out", cases[index][0], "--", program, "many", cases[index][1]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.errors, "it is also the input");
    }
    assert_string_equal(file_text(input), "mine");
}

TEST(autogsdoc_agrees_with_the_real_runtime)
{
    const char *header =
        scratch_file("Thing.h", "/** A thing. */\n@interface Thing : NSObject\n"
                                "/** Does it count times. */\n- (void) doIt: (int)count;\n@end\n");
    assert_int_equal(RECORD("env", "-C", scratch_path(""), "autogsdoc", header).status, 0);
    assert_contains(file_text(scratch_path("Thing.gsdoc")), "doIt:");
    struct preparation preparation;
    g_autoptr(Workload) workload = workload_prepare(out, NULL, 1, &preparation, NULL);
    assert_non_null(workload);
    assert_true(preparation.agreed > 10000);
    assert_true((preparation.differed + preparation.unanswered) * 1000 <= preparation.agreed);

    assert_int_equal(DISPATCHBENCH("run", "replay", "--quick", "--rounds", "1", "--strategy", "tuned",
                                   "--workload", out, "--out", scratch_path("run"))
                         .status,
                     0);
    assert_contains(DISPATCHBENCH("explain", out, "send -[NSObject self]").output, "runs -[NSObject self]");
    assert_contains(DISPATCHBENCH("audit", out, "--rounds", "1").output, "What the categories cost");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(images_and_sends_are_recorded),
        cmocka_unit_test(changes_are_at_their_place_in_the_trace),
        cmocka_unit_test(every_thread_is_recorded_in_under_four_bytes_a_send),
        cmocka_unit_test(ninety_thousand_messages_stay_distinct),
        cmocka_unit_test(an_initialize_may_wait_for_a_thread_or_throw),
        cmocka_unit_test(children_stay_out_of_the_recording),
        cmocka_unit_test(a_script_gives_its_busiest_program),
        cmocka_unit_test(the_program_sees_what_it_would_alone),
        cmocka_unit_test(a_killed_program_leaves_its_recording),
        cmocka_unit_test(signals_to_the_recorder_end_the_program_and_keep_the_recording),
        cmocka_unit_test(a_failed_recording_leaves_the_old_file),
        cmocka_unit_test(waiting_categories_attach_newest_first_and_agreement_checks_it),
        cmocka_unit_test(swizzled_and_forwarded_sends_are_counted),
        cmocka_unit_test(a_place_has_one_site_for_each_selector),
        cmocka_unit_test(the_recording_follows_exec),
        cmocka_unit_test(a_limit_on_files_is_kept_to),
        cmocka_unit_test(an_output_that_the_program_needs_is_refused),
        cmocka_unit_test(autogsdoc_agrees_with_the_real_runtime),
    };
    return cmocka_run_group_tests(tests, compile_fixtures, NULL);
}
