#include "results/result.h"
#include "support/program.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

// A result with one case, of the suite that names it, changed by replacing `from` with `to`.
static const char *part(const char *suite, const char *from, const char *to)
{
    g_autoptr(GString) text = g_string_new(
        "{'format':'dispatchbench-result','version':1,'context':{'cpu':'Small','cores':2,'seed':'1','rounds':"
        "7,"
        "'interrupted':false,'command':['dispatchbench','run','SUITE','--seed','1'],'libraries':{'SUITE':'1'}"
        ","
        "'workloads':{'app':{'digest':'aa'}},'centres':{'SUITE':{'depth':4}}},'cases':[{'suite':'SUITE',"
        "'metric':'hit','strategy':'tuned','status':'ok','unit':'ns','samples':[1.5,2],'counts':{'probes':3}}"
        "]}");
    if (from)
        g_string_replace(text, from, to, 0);
    g_string_replace(text, "SUITE", suite, 0);
    g_string_replace(text, "'", "\"", 0);
    return scratch_file(suite, text->str);
}

TEST(parts_from_two_machines_become_one_result)
{
    const char *out = scratch_path("merged.json");
    assert_int_equal(DISPATCHBENCH("merge", part("cache", NULL, NULL), part("attach", "Small", "Big"),
                                   part("lookup", "false", "true"), "--out", out)
                         .status,
                     0);
    g_autoptr(Result) merged = result_read(out, NULL);
    assert_non_null(merged);
    const char *const machines[] = {"machine 1", "machine 2", "machine 1"};
    assert_int_equal(merged->cases->len, 3);
    for (size_t index = 0; index < 3; index++)
        assert_string_equal(result_case_at(merged, index)->machine, machines[index]);
    assert_string_equal(result_context_text(merged, "cpu"), "machine 1: Small; machine 2: Big");
    assert_int_equal(json_object_size(json_object_get(merged->context, "centres")), 3);
    assert_contains(file_text(out), "\"run\",\"cache\",\"attach\",\"lookup\",\"--seed\",\"1\"]");
    assert_contains(file_text(out), "\"interrupted\":true");
    assert_contains(file_text(out), "\"samples\":[1.5,2],\"counts\":{\"probes\":3}");
}

TEST(labels_survive_a_second_merge)
{
    const char *first = scratch_path("first.json"), *second = scratch_path("second.json");
    DISPATCHBENCH("merge", part("cache", NULL, NULL), "--machine", "left", "--out", first);
    DISPATCHBENCH("merge", part("attach", "--seed", "--rounds"), "--machine", "right", "--out", second);
    assert_int_equal(DISPATCHBENCH("merge", first, second, "--out", scratch_path("both.json")).status, 0);
    g_autoptr(Result) merged = result_read(scratch_path("both.json"), NULL);
    assert_non_null(merged);
    assert_string_equal(result_case_at(merged, 0)->machine, "left");
    assert_string_equal(result_case_at(merged, 1)->machine, "right");
    assert_string_equal(result_context_text(merged, "cpu"), "Small");
    assert_null(json_object_get(merged->context, "command")); // no one command repeats both
}

TEST(parts_that_do_not_belong_together_are_refused)
{
    static const char *const clashes[][3] = {{"'seed':'1'", "'seed':'2'", "its seed is '2'"},
                                             {"'aa'", "'bb'", "its workload 'app' differs"},
                                             {"Small", "Big", "'one' is a different machine"},
                                             {"'SUITE','metric':'hit','strategy':'tuned'",
                                              "'cache','metric':'hit','strategy':'linear'",
                                              "Contenders that are compared must come from one run"}};
    const char *out = scratch_file("earlier.json", "earlier");
    for (size_t index = 0; index < G_N_ELEMENTS(clashes); index++) {
        struct outcome outcome = DISPATCHBENCH("merge", part("cache", NULL, NULL),
                                               part("attach", clashes[index][0], clashes[index][1]),
                                               "--machine", "one", "--out", out);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.errors, clashes[index][2]);
        assert_string_equal(file_text(out), "earlier");
    }
}

TEST(a_result_that_cannot_be_written_is_an_error)
{
    struct outcome outcome =
        DISPATCHBENCH("merge", part("cache", NULL, NULL), "--out", scratch_path("no/such"));
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.errors, "cannot write");
}

TEST(a_part_is_never_the_output)
{
    const char *path = part("cache", NULL, NULL), *text = file_text(path), *folder = scratch_path("run");
    assert_int_equal(mkdir(folder, 0700), 0);
    const char *inside = scratch_file("run/results.json", text);
    const char *const pairs[][2] = {{path, scratch_path("./cache")}, {folder, inside}};
    for (size_t index = 0; index < G_N_ELEMENTS(pairs); index++) {
        struct outcome outcome = DISPATCHBENCH("merge", pairs[index][0], "--out", pairs[index][1]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.errors, "also the input");
        assert_string_equal(file_text(pairs[index][1]), text);
    }
}

TEST(the_output_may_be_a_link_a_private_file_or_a_fifo)
{
    const char *path = part("cache", NULL, NULL), *target = scratch_file("private", "");
    assert_int_equal(chmod(target, 0600), 0);
    assert_int_equal(symlink(target, scratch_path("link")), 0);
    assert_int_equal(DISPATCHBENCH("merge", path, "--out", scratch_path("link")).status, 0);
    struct stat status;
    assert_int_equal(stat(target, &status), 0);
    assert_int_equal(status.st_mode, S_IFREG | 0600);
    assert_contains(file_text(target), "machine 1");

    assert_int_equal(mkfifo(scratch_path("fifo"), 0600), 0);
    int reader = open(scratch_path("fifo"), O_RDONLY | O_NONBLOCK);
    assert_true(reader >= 0);
    assert_int_equal(DISPATCHBENCH("merge", path, "--out", scratch_path("fifo")).status, 0);
    char text[4096] = "";
    assert_true(read(reader, text, sizeof text - 1) > 0);
    assert_string_equal(text, file_text(target));
    close(reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_from_two_machines_become_one_result),
        cmocka_unit_test(labels_survive_a_second_merge),
        cmocka_unit_test(parts_that_do_not_belong_together_are_refused),
        cmocka_unit_test(a_result_that_cannot_be_written_is_an_error),
        cmocka_unit_test(a_part_is_never_the_output),
        cmocka_unit_test(the_output_may_be_a_link_a_private_file_or_a_fifo),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
