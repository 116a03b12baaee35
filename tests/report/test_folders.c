// What `report`, `run` and `audit` do to the files that they find in --out, and what they leave in TMPDIR.
#include "report/report.h"
#include "report/samples.h"
#include "support/files.h"

#include <signal.h>

#define RUN "run replay --metric start --strategy linear --allocator system --rounds 1 --workload family"
#define AUDIT "audit family --rounds 1"
#define REPORT "report ../result.json --format html,md,csv,svg"

static const char *const MEASURING[] = {RUN, AUDIT, NULL};
static const char *folder;

// Runs shell code in the test's folder, with the program as $db.
G_GNUC_PRINTF(1, 2) static struct outcome shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *code = g_strdup_vprintf(format, arguments), *program = bundled_path("dispatchbench");
    va_end(arguments);
    return run_program(
        (const char *[]){"env", "-C", folder, "sh", "-ec", "db=$0; eval \"$1\"", program, code, NULL});
}

#define assert_shell(...)                                                                                    \
    do {                                                                                                     \
        struct outcome done = shell(__VA_ARGS__);                                                            \
        if (done.status != 0)                                                                                \
            fail_msg("status %d\n%s%s", done.status, done.output, done.errors);                              \
    } while (0)

static void enter_new_folder(void)
{
    static unsigned count;
    g_autofree char *name = g_strdup_printf("folder%u/plots", count++);
    assert_int_equal(g_mkdir_with_parents(scratch_path(name), 0700), 0);
    *strchr(name, '/') = '\0';
    folder = scratch_path(name);
}

static void assert_refused(const char *command, const char *cause)
{
    static const char snapshot[] = "find . -type f -exec md5sum {} + | sort";
    const char *before = shell(snapshot).output;
    struct outcome outcome = shell("\"$db\" %s --out .", command);
    assert_contains(outcome.errors, cause);
    assert_int_equal(outcome.status, 2);
    assert_lacks(outcome.errors, "Round");
    assert_string_equal(shell(snapshot).output, before);
}

TEST(a_needed_name_that_is_the_users_or_edited_is_refused)
{
    static const char *const cases[][2] = {{REPORT, "report.md"},
                                           {REPORT, "report.html"},
                                           {REPORT, "results.csv"},
                                           {REPORT, "plots/replay-start-editor.svg"},
                                           {RUN, "results.json"},
                                           {RUN, "report.html"},
                                           {RUN, "plots/replay-start-family.svg"},
                                           {AUDIT, "results.json"},
                                           {AUDIT, "report.html"}};
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        const char *command = cases[index][0], *name = cases[index][1];
        enter_new_folder();
        assert_shell("echo mine >%s", name);
        assert_refused(command, name);
        assert_shell("rm %s; \"$db\" %s --out .; echo >>%s", name, command, name);
        assert_refused(command, "has been edited");
    }
}

TEST(other_files_stay_where_they_are)
{
    for (const char *const *command = MEASURING; *command; command++) {
        enter_new_folder();
        assert_shell(
            "\"$db\" " REPORT " --out .; mkdir earlier; rm results.csv\n"
            "mine='report.md results.csv plots/mine.png plots/cache-notes.svg earlier/report.html'\n"
            "for name in $mine; do echo mine >>$name; done; md5sum $mine >sums\n"
            "\"$db\" %s --out .; cp results.json first; \"$db\" %s --out .\n"
            "md5sum -c sums; cmp first earlier-3/results.json\n"
            "test -f earlier-2/plots/replay-start-editor.svg; test ! -e plots/replay-start-editor.svg\n"
            "test ! -e earlier-2/report.md; test ! -e earlier-2/plots/mine.png",
            *command, *command);
    }
}

TEST(results_that_are_in_no_list_move_too)
{
    enter_new_folder();
    assert_shell("cp ../result.json results.json; \"$db\" report . --out . --format html,csv\n"
                 "sed -i '/results.json/d; s/\\(results.csv.*\\),/\\1/' .dispatchbench-report\n"
                 "md5sum results.json results.csv report.html >sums\n"
                 "\"$db\" " RUN " --out .; cd earlier; md5sum -c ../sums");
}

TEST(an_input_is_not_replaced_but_may_lie_beside_the_results)
{
    enter_new_folder();
    assert_shell("cp '%s' app.json; \"$db\" audit app.json --no-measure --out .; ln -s results.json base",
                 SOURCE_FOLDER "/workloads/family.json");
    assert_refused("audit app.json --baseline base", "also the input base");
    assert_shell("cp results.json kept; \"$db\" report . --out . --format md; cmp results.json kept\n"
                 "\"$db\" " RUN ",app.json --out .; test -f app.json");
}

TEST(links_and_modes_outlast_a_second_run)
{
    enter_new_folder();
    assert_shell("ln -s page report.html; \"$db\" " RUN " --out .; chmod 600 results.json; cp page first\n"
                 "\"$db\" " RUN " --seed 2 --out .; test -L report.html; cmp first earlier/report.html\n"
                 "if cmp first page; then false; fi\n"
                 "test \"$(stat -c %%a results.json earlier/results.json | uniq)\" = 600");
}

TEST(a_folder_has_one_writer_at_a_time)
{
    enter_new_folder();
    struct outcome outcome = shell("flock . \"$db\" " REPORT " --out .");
    assert_contains(outcome.errors, "another run is writing");
    assert_int_equal(outcome.status, 2);
}

// The FIFO holds the report up once report.html is written.
TEST(a_report_that_was_killed_leaves_a_folder_that_is_still_ours)
{
    enter_new_folder();
    assert_shell("\"$db\" " AUDIT " --out .; cp report.html first; mkfifo results.csv\n"
                 "\"$db\" " REPORT " --out . &\n"
                 "while cmp -s first report.html && kill -0 $!; do sleep 0.01; done\n"
                 "kill -KILL $!; wait; rm results.csv\n"
                 "\"$db\" report . --out . --format html; cmp first report.html\n"
                 "test ! -e plots/replay-start-editor.svg");
}

TEST(every_plot_of_a_whole_run_is_foreseen)
{
    g_autoptr(Result) plan = result_read(SOURCE_FOLDER "/results/reference", NULL);
    assert_non_null(plan);
    make_report(SOURCE_FOLDER "/results/reference", "reference", "svg");
    g_autoptr(GDir) plots = g_dir_open(scratch_path("reference/plots"), 0, NULL);
    unsigned count = 0;
    for (const char *name; (name = g_dir_read_name(plots)); count++)
        if (!report_may_draw(plan, name))
            fail_msg("%s", name);
    assert_true(count > 50);
    assert_false(report_may_draw(plan, "launchpad.svg"));
}

// The stand-in for gnuplot and the plug-in each send the signal while the temporary folder is in use.
TEST(a_signal_leaves_nothing_in_tmpdir)
{
    for (const int *number = (const int[]){SIGINT, SIGTERM, SIGHUP, 0}; *number; number++) {
        enter_new_folder();
        assert_shell("mkdir tmp; printf '#!/bin/sh\\nkill -%d $PPID\\n' >gnuplot; chmod +x gnuplot\n"
                     "echo 'int raise(int); __attribute__((constructor)) void f(void) { raise(%d); }' >p.c",
                     *number, *number);
        const char *const commands[] = {REPORT " --out out", AUDIT " --out out", RUN " --out out",
                                        "explain family --plugin p.c 'send Son run'"};
        for (size_t index = 0; index < G_N_ELEMENTS(commands); index++) {
            struct outcome outcome = shell(
                "TMPDIR=$PWD/tmp PATH=$PWD:$PATH exec env --default-signal \"$db\" %s", commands[index]);
            assert_int_equal(outcome.status, 128 + *number);
            assert_string_equal(shell("ls -A tmp").output, "");
        }
    }
}

TEST(a_failed_assertion_names_no_folder)
{
    enter_new_folder();
    assert_shell("export HOME=$PWD; plugin=\"$HOME/Client Work/Acme Corp/p.c\"; mkdir -p \"${plugin%%/*}\"\n"
                 "{ printf '#undef NDEBUG\\n#include <assert.h>\\n'; sed 's/^    if (occupant == /assert(0); "
                 "&/' '%s'; } >\"$plugin\"\n"
                 "\"$db\" " RUN " --strategy one-slot --plugin \"$plugin\" --out . || true\n"
                 "grep -q ' p.c:[0-9]*: fill: Assertion' results.json; grep -q 'p.c:[0-9]' report.html\n"
                 "if grep -l 'Client Work\\|Acme\\|Corp' results.json report.html; then false; fi",
                 SOURCE_FOLDER "/examples/plugin.c");
}

int main(void)
{
    save(sample_result(), "result.json");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_needed_name_that_is_the_users_or_edited_is_refused),
        cmocka_unit_test(other_files_stay_where_they_are),
        cmocka_unit_test(results_that_are_in_no_list_move_too),
        cmocka_unit_test(an_input_is_not_replaced_but_may_lie_beside_the_results),
        cmocka_unit_test(links_and_modes_outlast_a_second_run),
        cmocka_unit_test(a_folder_has_one_writer_at_a_time),
        cmocka_unit_test(a_report_that_was_killed_leaves_a_folder_that_is_still_ours),
        cmocka_unit_test(every_plot_of_a_whole_run_is_foreseen),
        cmocka_unit_test(a_signal_leaves_nothing_in_tmpdir),
        cmocka_unit_test(a_failed_assertion_names_no_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
