// The counts that Apple's objc4-951.1 gave on the frozen recording, which docs/dispatch.md lists. Those that
// a result shows are in test_suites.c.
#include "harness/churn.h"
#include "harness/trial.h"
#include "support/unit.h"
#include "workload/prepare.h"

static uint64_t events_in(struct trial *trial, void (*step)(struct trial *trial), enum db_event_kind kind)
{
    trial->events = (struct db_event_counts){0};
    step(trial);
    assert_true(trial_is_ok(trial));
    return trial->events.events[kind];
}

static void launch_and_ask(struct trial *trial)
{
    trial_launch(trial);
    trial_ask_and_check(trial);
}

// In bytes: class_rw_t, class_rw_ext_t and the arrays of lists.
static void assert_class_structures(db_runtime *runtime)
{
    size_t states = 0, extensions = 0, arrays = 0;
    for (db_class *cls = db_first_class(runtime, NULL); cls; cls = db_next_class(cls, NULL)) {
        states += sizeof *cls->state;
        extensions += cls->state->attached ? 48 : 0;
        for (enum db_list_kind kind = DB_METHODS; kind < DB_LIST_KINDS; kind++) {
            size_t lists = db_class_lists(cls, kind).count;
            arrays += lists > 1 ? sizeof(struct db_list_block) + lists * sizeof(void *) : 0;
        }
    }
    assert_int_equal(states, 23552);
    assert_int_equal(extensions, 7104);
    assert_int_equal(arrays, 4992);
}

TEST(warming_up_and_a_root_category_cost_what_they_cost_apples_code)
{
    struct preparation preparation;
    g_autoptr(Workload) workload = workload_prepare(
        SOURCE_FOLDER "/tests/workload/fixtures/textedit-1.json.gz", NULL, 1, &preparation, NULL);
    assert_string_equal(preparation.digest, "faf3e487c0aadd7b");
    const char *const models[] = {"objc4-951", "objc4-951-small"};
    for (size_t index = 0; index < G_N_ELEMENTS(models); index++) {
        struct contender model = {.abilities = ~0U, .strategy = db_strategy_named(models[index])};
        g_autoptr(Scenario) scenario =
            churn_scenario_new(&(struct job){.seed = 1, .contender = &model, .workload = workload},
                               (struct churn){.categories = 1});
        struct trial trial = {
            .scenario = scenario, .contender = &model, .reading = &(struct reading){0}, .counting = true};
        trial_open(&trial, DB_POLICY_DEFAULT);
        assert_int_equal(events_in(&trial, launch_and_ask, DB_EVENT_MISS), 6539);
        assert_class_structures(trial.stage->runtime);
        assert_int_equal(events_in(&trial, trial_ask, DB_EVENT_MISS), 5627);
        assert_int_equal(events_in(&trial, trial_ask, DB_EVENT_MISS), 1294);
        trial_warm(&trial);
        assert_int_equal(events_in(&trial, trial_load_changes, DB_EVENT_CACHE_FLUSHED), 630);
        trial_close(&trial);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(warming_up_and_a_root_category_cost_what_they_cost_apples_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
