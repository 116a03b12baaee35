// Attaching categories: attachLists alone, and the whole of attachCategories.
#include "harness/timer.h"
#include "harness/timing.h"
#include "suites/suites.h"

#define CATEGORIES_PER_BATCH 256
#define CATEGORY_METHODS 4
#define BASE_METHODS 8

static const struct axis category_count = {
    .name = "categories",
    .title = "Categories",
    .points = {"4,64,1024", "4,16,64,256,1024,4096", "1,4,16,64,256,1024,4096"},
    .centre = "64",
    .least = 1,
    .most = 65536,
    .one = "# category",
    .many = "# categories"};

static const struct axis mode = {.name = "mode",
                                 .title = "How the categories arrive",
                                 .points = {"one_by_one,batched"},
                                 .centre = "one_by_one",
                                 .crossed = true,
                                 .choices = {{"one_by_one", "one by one"}, {"batched", "batched"}}};

static const struct axis list_policy = {.name = "policy",
                                        .title = "How the array of lists grows",
                                        .points = {"realloc-memmove,malloc-copy,headroom"},
                                        .crossed = true,
                                        .choices = {{"realloc-memmove", "realloc-memmove"},
                                                    {"malloc-copy", "malloc-copy"},
                                                    {"headroom", "headroom"}}};

static const struct axis strategy_policy = {.name = "policy",
                                            .title = "How the array of lists grows",
                                            .points = {"own,realloc-memmove,malloc-copy,headroom"},
                                            .centre = "own",
                                            .crossed = true,
                                            .choices = {{"own", ""},
                                                        {"realloc-memmove", "realloc-memmove"},
                                                        {"malloc-copy", "malloc-copy"},
                                                        {"headroom", "headroom"}}};

static bool wants_real_case(const struct candidate *candidate)
{
    return candidate->contender->kind == KIND_RUNTIME && plays_allocator(candidate) &&
           axis_is(&strategy_policy, candidate->params, "own") && is_at_centre(candidate, &mode) &&
           (candidate->mode == MODE_FULL || is_within(candidate, &category_count, 256));
}

// Away from the first allocator, only a full run crosses in the other modes and policies.
static bool wants_categories(const struct candidate *candidate)
{
    if (!contender_can(candidate->contender, CAN_USE_LIBRARY))
        return wants_real_case(candidate);
    bool crossed = candidate->is_main_allocator || candidate->mode == MODE_FULL;
    bool usual_mode = is_at_centre(candidate, &mode);
    if (!is_at_centre(candidate, &strategy_policy))
        return crossed && is_main_model(candidate->contender) && (usual_mode || candidate->mode == MODE_FULL);
    return plays_allocator(candidate) && (usual_mode || (crossed && is_featured(candidate)));
}

static db_policy policy_of(const struct job *job)
{
    for (db_policy policy = DB_POLICY_REALLOC_MEMMOVE; policy <= DB_POLICY_HEADROOM; policy++)
        if (axis_is(&strategy_policy, job->params, db_policy_name(policy)))
            return policy;
    return DB_POLICY_DEFAULT;
}

static bool is_batched(const struct job *job)
{
    return axis_is(&mode, job->params, "batched");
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

static void measure_lists(struct job *job)
{
    size_t count = axis_number(&category_count, job->params);
    g_assert(count > 0);
    g_autofree void **lists = g_new(void *, count + 1);
    for (size_t index = 0; index <= count; index++)
        lists[index] = &lists[index]; // any distinct addresses will do: attachLists never reads a list
    struct list_batch batch = {.policy = policy_of(job),
                               .count = count,
                               .step = is_batched(job) ? count : 1,
                               .array_count = MAX(1, CATEGORIES_PER_BATCH / count),
                               .lists = lists};
    double time = time_prepared((struct prepared_batch){reset_arrays, attach_lists, check_and_release_arrays},
                                &batch, seconds_for(job, 0.0005));
    if (batch.out_of_memory)
        reading_fail(&job->reading, CASE_FAILED, "%s", db_status_text(DB_NO_MEMORY));
    else if (batch.wrong)
        reading_fail(&job->reading, CASE_WRONG_ANSWER, "the lists are out of order");
    size_t operations = count * batch.array_count;
    reading_count(&job->reading, "operations", operations);
    reading_count(&job->reading, "bytes_moved", batch.bytes_moved);
    reading_count(&job->reading, "allocator_calls", batch.allocator_calls);
    job->reading.value = time / (double)operations;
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
static void attach_and_ask(struct trial *trial)
{
    trial_load_changes(trial);
    trial_ask(trial);
}

static void measure_categories(struct job *job)
{
    g_autoptr(Scenario) scenario = scenario_new_made_up(job->seed);
    bool batched = is_batched(job), empty = job_measures(job, "empty_module");
    struct timing timing = {.policy = policy_of(job),
                            .repetition = REPEAT_FORKED,
                            .prepare = batched ? trial_launch : trial_launch_warm,
                            .region = attach_and_ask,
                            .check = trial_check_after,
                            .operations = CATEGORIES_PER_BATCH,
                            .seconds = 0.002};
    // Always as many classes, since a real runtime's cost per module grows with them.
    for (size_t index = 0; index < CATEGORIES_PER_BATCH; index++)
        scenario_add_class(scenario, ROOT_CLASS, BASE_METHODS);
    for (size_t index = 0; empty && index < CATEGORIES_PER_BATCH; index++)
        scenario_add_image(scenario);
    if (!empty)
        timing.operations = add_categories(scenario, axis_number(&category_count, job->params), batched);
    scenario_finish(scenario);
    job_time(job, scenario, timing);
}

static const struct metric metrics[] = {
    {.name = "attach_lists",
     .unit = "ns",
     .title = "attachLists alone",
     .quantity = "Time per category",
     .explanation = "Growing the array of method lists. A flat line is a constant cost per category; a "
                    "rising one makes the total quadratic, and the bytes moved show why.",
     .axes = {&category_count, &mode, &list_policy},
     .has_no_contender = true,
     .allocators = EVERY_ALLOCATOR,
     .group = "lists",
     .measure = measure_lists},
    {.name = "attach_categories",
     .unit = "ns",
     .title = "attachCategories",
     .quantity = "Time per category",
     .explanation = "Attaching as a whole, with preparing lists and flushing caches. A flat line means that "
                    "one more category costs the same however many came before.",
     .axes = {&category_count, &mode, &strategy_policy},
     .needs = CAN_LOAD,
     .allocators = EVERY_ALLOCATOR,
     .is_wanted = wants_categories,
     .measure = measure_categories},
    {.name = "empty_module",
     .unit = "ns",
     .title = "Empty module",
     .quantity = "Time per module",
     .explanation = "What a real runtime spends on loading a module, whatever it holds. Its attach and load "
                    "times include this.",
     .allocators = EVERY_ALLOCATOR,
     .is_wanted = wants_real_case,
     .measure = measure_categories},
    {0}};

const struct suite attach_suite = {
    "attach", "Adding categories to a class: one by one while it is in use, or in a batch at its first use.",
    .metrics = {metrics}};
