// The runner's parts, called directly.
#include "harness/timer.h"
#include "runner/context.h"
#include "runner/rounds.h"
#include "support/private_paths.h"
#include "support/program.h"

static struct run *planned_run(uint64_t seed)
{
    static const char *const suites_run[] = {"launch", "attach", "cache", NULL}, *const system[] = {
                                                                                     SYSTEM_ALLOCATOR, NULL};
    struct run *run = run_new(
        &(struct run_options){.suites = suites_run, .allocators = system, .mode = MODE_DEFAULT, .seed = seed},
        NULL);
    assert_non_null(run);
    assert_true(run_plan(run, NULL));
    return run;
}

// Checks that the round has every job once and keeps each group together, and returns its order as text.
static char *checked_order(const struct run *run, unsigned round)
{
    g_autoptr(GPtrArray) order = round_order(run, round);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GString *text = g_string_new(NULL);
    size_t stretches = 0;
    const struct planned_job *previous = NULL;
    size_t cases = 0;
    for (size_t index = 0; index < order->len; index++) {
        struct planned_job *job = order->pdata[index];
        assert_true(g_hash_table_add(seen, job));
        stretches +=
            !previous || job->suite != previous->suite || g_strcmp0(job->group, previous->group) != 0;
        previous = job;
        cases += job->cases->len;
        g_string_append_printf(text, "%s/%s ", job->suite->name, job->contender->name);
    }
    assert_int_equal(cases, run->result->cases->len);
    assert_int_equal(stretches, run->groups->len);
    return g_string_free(text, FALSE);
}

TEST(the_order_depends_on_the_seed_and_the_round_alone)
{
    g_autoptr(Run) run = planned_run(7), twin = planned_run(7), other = planned_run(7 + (1ULL << 32));
    g_autoptr(GHashTable) orders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned round = 0; round < 100; round++) {
        g_autofree char *order = checked_order(twin, round);
        assert_true(g_hash_table_add(orders, checked_order(run, round)));
        assert_true(g_hash_table_add(orders, checked_order(other, round)));
        assert_true(g_hash_table_contains(orders, order));
    }
}

TEST(suites_run_on_a_workload_in_memory)
{
    struct preparation preparation;
    g_autoptr(Workload) workload = workload_prepare("family", NULL, 1, &preparation, NULL);
    assert_non_null(workload);
    struct run_options options = {.suites = (const char *[]){"replay", NULL},
                                  .metrics = (const char *[]){"memory", NULL},
                                  .strategies = (const char *[]){"objc4-680", NULL},
                                  .allocators = (const char *[]){SYSTEM_ALLOCATOR, NULL},
                                  .rounds = 2,
                                  .quiet = true};
    g_autoptr(Result) result = run_suites(&options, (const struct workload *[]){workload, NULL}, NULL);
    assert_non_null(result);
    const struct result_case *entry = result_find(
        result, (struct case_identity){"replay", "memory", "family", "objc4-680", SYSTEM_ALLOCATOR, NULL});
    assert_non_null(entry);
    assert_int_equal(entry->samples->len, 2);
    assert_true(case_samples(entry)[0] > 0);
}

static void note_set_up(void *calls)
{
    g_string_append_c(calls, 's');
}

static void note_batch(void *calls)
{
    g_string_append_c(calls, 'b');
}

static void note_tear_down(void *calls)
{
    g_string_append_c(calls, 't');
}

TEST(the_timer_calls_what_it_promises)
{
    g_autoptr(GString) calls = g_string_new(NULL);
    timer_start();
    time_once(note_batch, calls);
    assert_string_equal(calls->str, "b");
    time_repeated(note_batch, g_string_truncate(calls, 0), 0);
    assert_string_equal(calls->str, "bb");
    struct prepared_batch steps = {note_set_up, note_batch, note_tear_down};
    time_prepared(steps, g_string_truncate(calls, 0), 0);
    assert_string_equal(calls->str, "sbt");
    time_prepared(steps, g_string_truncate(calls, 0), 600);
    assert_int_equal(calls->len, 3000);
}

TEST(private_folders_are_left_out_of_messages)
{
    g_autofree char *message =
        g_strdup_printf("'/home/a/b.c' /srv/%s/x/lib.so: (/mnt/%s/c) /usr/lib/d.so 1/2", g_get_user_name(),
                        g_get_host_name());
    g_autofree char *text = without_private_paths(message);
    assert_string_equal(text, "'b.c' lib.so: (c) /usr/lib/d.so 1/2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_order_depends_on_the_seed_and_the_round_alone),
        cmocka_unit_test(suites_run_on_a_workload_in_memory),
        cmocka_unit_test(the_timer_calls_what_it_promises),
        cmocka_unit_test(private_folders_are_left_out_of_messages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
