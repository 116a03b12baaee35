// What an app's categories cost: each metric on the app as built, and with its categories merged.
#include "harness/memory.h"
#include "harness/trace.h"
#include "suites/suites.h"
#include "workload/fold_categories.h"

static const struct axis merged = {.name = "merged",
                                   .title = "Categories merged",
                                   .points = {"false,true"},
                                   .centre = "false",
                                   .choices = {{"false", "as built"}, {"true", "categories merged"}}};

// Categories wait until their class is realized, so attaching is not over until the receivers are.
static void realize_receivers(struct trial *trial)
{
    for (guint index = 0; trial_is_ok(trial) && index < trial->scenario->questions->len; index++) {
        db_object *receiver = trial->calls[index].receiver;
        bool to_class = scenario_question(trial->scenario, index)->to_class;
        if (db_class_realize(to_class ? (db_class *)receiver : receiver->isa) != DB_OK)
            trial_fail(trial, "out of memory");
    }
}

static double sample_attach(struct trial *trial)
{
    double loading = time_step(trial_load_launch_images, trial);
    trial_bind(trial);
    return loading + time_step(realize_receivers, trial);
}

static void attach(struct trial *trial)
{
    trial_launch(trial);
    realize_receivers(trial);
}

static void measure_time(struct job *job)
{
    g_autoptr(Scenario) scenario = trace_scenario_new(job);
    struct timing timing = {.repetition = REPEAT_FORKED, .operations = 1, .seconds = 0.1};
    if (job_measures(job, "attach")) {
        timing.sample = sample_attach;
        timing.check = trial_ask_and_check;
    } else {
        timing.prepare = attach;
        timing.region = trial_ask;
        timing.check = trial_check_answers;
    }
    job_time(job, scenario, timing);
}

static void measure(struct job *job)
{
    const struct workload *as_built = job->workload;
    g_autoptr(Workload) folded =
        axis_is(&merged, job->params, "true") ? workload_with_categories_folded(as_built) : NULL;
    job->workload = folded ? folded : as_built;
    if (job_measures(job, "memory"))
        measure_memory(job, NULL);
    else
        measure_time(job);
    job->workload = as_built;
}

static const struct metric metrics[] = {
    {.name = "attach",
     .unit = "ns",
     .title = "Load and attach",
     .quantity = "Time for the whole app",
     .explanation = "Loading the app's images and attaching its categories.",
     .axes = {&merged},
     .needs = CAN_USE_LIBRARY,
     .workloads = EVERY_WORKLOAD,
     .allocators = SYSTEM_ALLOCATOR_ONLY,
     .measure = measure},
    {.name = "first_sends",
     .unit = "ns",
     .title = "First sends",
     .quantity = "Time for the whole app",
     .explanation = "The first lookup of each distinct send.",
     .axes = {&merged},
     .needs = CAN_USE_LIBRARY,
     .workloads = EVERY_WORKLOAD,
     .allocators = SYSTEM_ALLOCATOR_ONLY,
     .measure = measure},
    {.name = "memory",
     .unit = "bytes",
     .title = "Memory",
     .quantity = "Memory once warm",
     .explanation = MEMORY_EXPLANATION,
     .axes = {&merged},
     .needs = CAN_USE_LIBRARY,
     .workloads = EVERY_WORKLOAD,
     .allocators = SYSTEM_ALLOCATOR_ONLY,
     .group = "memory",
     .environment = NO_THREAD_CACHE,
     .measure = measure},
    {0}};

const struct suite audit_suite = {
    "audit", "An app as built, and with its categories merged into their classes.", .metrics = {metrics}};
