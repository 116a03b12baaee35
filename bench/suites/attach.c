// Attaching categories: attachLists alone, and the whole of attachCategories.
#include "harness/candidate.h"
#include "harness/timer.h"
#include "harness/timing.h"

#define CENTRE_CATEGORIES 64
#define CATEGORIES_PER_BATCH 256
#define CATEGORY_METHODS 4
#define BASE_METHODS 8
#define OWN_POLICY "own"

static const char *const modes[] = {"one_by_one", "batched"};

static json_t *attach_params(size_t categories, const char *mode, const char *policy)
{
    return json_pack("{sI ss ss}", "categories", NUMBER(categories), "mode", mode, "policy", policy);
}

static void plan_counts(struct plan *plan, const char *metric, size_t most, size_t mode_count,
                        const char *policy)
{
    struct axis counts = axis_of(plan, plan->mode == MODE_QUICK ? 4 : 1, most);
    for (size_t mode = 0; mode < mode_count; mode++)
        for (const size_t *count = counts.points; *count; count++)
            plan_case(plan, metric, "ns", attach_params(*count, modes[mode], policy));
}

static void plan_policies(struct plan *plan, const char *metric, size_t most, size_t mode_count)
{
    for (db_policy policy = DB_POLICY_REALLOC_MEMMOVE; policy <= DB_POLICY_HEADROOM; policy++)
        plan_counts(plan, metric, most, mode_count, db_policy_name(policy));
}

// Away from the first allocator, only a full run crosses in the other modes and policies.
static void plan_entrant(struct plan *plan, const struct entrant *entrant, size_t allocator, size_t most)
{
    bool crossed = allocator == 0 || plan->mode == MODE_FULL;
    plan_job(plan, (struct job_description){.entrant = entrant, .allocator = plan->allocators[allocator]});
    if (entrant->kind == ENTRANT_RUNTIME) {
        plan_counts(plan, "attach_categories", plan->mode == MODE_FULL ? most : 256, 1, OWN_POLICY);
        plan_case(plan, "empty_module", "ns", NULL);
        return;
    }
    plan_counts(plan, "attach_categories", most, crossed && entrant_plays_variants(plan, entrant) ? 2 : 1,
                OWN_POLICY);
    if (crossed && strcmp(entrant->name, "objc4-951") == 0)
        plan_policies(plan, "attach_categories", most, plan->mode == MODE_QUICK ? 1 : 2);
}

static void plan_attach(struct plan *plan)
{
    size_t most = plan->mode == MODE_QUICK ? 1024 : 4096;
    plan_centre(plan, attach_params(CENTRE_CATEGORIES, modes[0], OWN_POLICY));
    for (size_t allocator = 0; plan->allocators[allocator]; allocator++) {
        plan_job(plan, (struct job_description){.allocator = plan->allocators[allocator], .group = "lists"});
        plan_policies(plan, "attach_lists", most, 2);
        for (const struct entrant *const *entrant = plan->entrants; *entrant; entrant++)
            if (allocator == 0 ? (*entrant)->kind != ENTRANT_LIMIT
                               : entrant_sweeps_allocators(plan, *entrant))
                plan_entrant(plan, *entrant, allocator, most);
    }
}

static db_policy policy_of(const struct trial *trial)
{
    for (db_policy policy = DB_POLICY_REALLOC_MEMMOVE; policy <= DB_POLICY_HEADROOM; policy++)
        if (strcmp(db_policy_name(policy), trial_text(trial, "policy")) == 0)
            return policy;
    return DB_POLICY_DEFAULT;
}

static bool is_batched(const struct trial *trial)
{
    return strcmp(trial_text(trial, "mode"), "batched") == 0;
}

// Arrays that each hold a base list, and gain the same `count` lists, `step` at a time.
struct list_batch {
    db_policy policy;
    size_t count, step, array_count, bytes_moved;
    void **lists; // in the order that each array should end with
    db_list_array arrays[CATEGORIES_PER_BATCH];
    db_heap heap;
    uint64_t allocator_calls;
    bool out_of_memory, wrong;
};

static void reset_arrays(void *context)
{
    struct list_batch *batch = context;
    batch->heap.counts = (struct db_heap_counts){0};
    batch->bytes_moved = 0;
    for (size_t index = 0; index < batch->array_count; index++)
        batch->arrays[index].word = batch->lists[batch->count];
}

static void attach_lists(void *context)
{
    struct list_batch *batch = context;
    for (size_t index = 0; index < batch->array_count; index++)
        for (size_t left = batch->count; left > 0; left -= batch->step)
            batch->out_of_memory |=
                db_attach_lists(&batch->heap, batch->policy, &batch->arrays[index],
                                batch->lists + left - batch->step, batch->step, &batch->bytes_moved) != DB_OK;
}

static void check_and_release_arrays(void *context)
{
    struct list_batch *batch = context;
    batch->allocator_calls = allocator_calls(batch->heap.counts);
    for (size_t index = 0; index < batch->array_count; index++) {
        struct db_lists lists = db_list_array_view(&batch->arrays[index]);
        batch->wrong |= lists.count != batch->count + 1 ||
                        memcmp(lists.items, batch->lists, lists.count * sizeof(void *)) != 0;
        db_list_array_release(&batch->heap, &batch->arrays[index]);
    }
}

static void measure_lists(const struct job *job, struct trial *trial)
{
    size_t count = trial_number(trial, "categories");
    g_assert(count > 0);
    g_autofree void **lists = g_new(void *, count + 1);
    for (size_t index = 0; index <= count; index++)
        lists[index] = &lists[index]; // any distinct addresses will do: attachLists never reads a list
    struct list_batch batch = {.policy = policy_of(trial),
                               .count = count,
                               .step = is_batched(trial) ? count : 1,
                               .array_count = MAX(1, CATEGORIES_PER_BATCH / count),
                               .lists = lists};
    double time = time_prepared((struct prepared_batch){reset_arrays, attach_lists, check_and_release_arrays},
                                &batch, seconds_for(job, 0.001));
    if (batch.out_of_memory)
        trial_fail(trial, "%s", db_status_text(DB_NO_MEMORY));
    else if (batch.wrong)
        trial_wrong_answer(trial, NULL, "the lists are out of order");
    size_t operations = count * batch.array_count;
    trial_count(trial, "operations", operations);
    trial_count(trial, "bytes_moved", batch.bytes_moved);
    trial_count(trial, "allocator_calls", batch.allocator_calls);
    trial_sample(trial, time / (double)operations);
}

// The first few classes get the categories. Each is asked for a method of its own list, which is searched
// last, and in the check for one of its newest category, and of every 64th before that.
static size_t add_categories(struct scenario *scenario, size_t categories, bool batched)
{
    uint32_t first = ROOT_CLASS + 1, end = first + (uint32_t)MAX(1, CATEGORIES_PER_BATCH / categories);
    for (uint32_t cls = first; cls < end; cls++)
        scenario_ask(scenario, cls, scenario_methods(scenario, cls).first);

    for (size_t index = 0; index < (end - first) * categories; index++) {
        if (!batched || index == 0)
            scenario_add_image(scenario);
        uint32_t cls = first + (uint32_t)(index / categories);
        struct span methods = scenario_add_category(scenario, cls, CATEGORY_METHODS);
        if ((categories - 1 - index % categories) % 64 == 0) {
            scenario_ask(scenario, cls, methods.first);
            scenario->late_questions++;
        }
    }
    return (end - first) * categories;
}

// The lookup is timed too, so that a design gains nothing by putting work off.
static void attach_and_ask(struct session *session)
{
    session_load_changes(session);
    session_ask(session);
}

static void measure_categories(const struct job *job, struct trial *trial)
{
    g_autoptr(Scenario) scenario = scenario_new_made_up(job->seed);
    bool batched = is_batched(trial), empty = trial_is(trial, "empty_module");
    struct experiment experiment = {.policy = policy_of(trial),
                                    .repetition = REPEAT_FORKED,
                                    .prepare = batched ? session_launch : session_launch_warm,
                                    .region = attach_and_ask,
                                    .check = session_check_after,
                                    .operations = CATEGORIES_PER_BATCH,
                                    .seconds = 0.006};
    // Always as many classes, since a real runtime's cost per module grows with them.
    for (size_t index = 0; index < CATEGORIES_PER_BATCH; index++)
        scenario_add_class(scenario, ROOT_CLASS, BASE_METHODS);
    for (size_t index = 0; empty && index < CATEGORIES_PER_BATCH; index++)
        scenario_add_image(scenario);
    if (!empty)
        experiment.operations = add_categories(scenario, trial_number(trial, "categories"), batched);
    scenario_finish(scenario);
    experiment_run(job, trial, scenario, experiment);
}

static void measure_attach(struct job *job)
{
    for (struct trial *trial; (trial = job_next(job));)
        (job->entrant ? measure_categories : measure_lists)(job, trial);
}

const struct suite attach_suite = {"attach", "attachLists alone, and attachCategories whole", plan_attach,
                                   measure_attach};
