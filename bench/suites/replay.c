// A real program's classes and sends.
#include "harness/churn.h"
#include "harness/memory.h"
#include "harness/recording.h"
#include "suites/suites.h"

#include <unistd.h>

#define BURSTS 128
#define CACHE_LINE_BYTES 64

static const struct axis prelinked = {.name = "prelinked",
                                      .title = "Prelinked",
                                      .points = {"false,true"},
                                      .centre = "false",
                                      .implied = true,
                                      .choices = {{"false", ""}, {"true", "prelinked"}}};

static const struct axis burst = {.name = "burst",
                                  .title = "Sends between evictions",
                                  .points = {"256", [MODE_FULL] = "16,64,256,1024,4096"},
                                  .centre = "256",
                                  .least = 1,
                                  .most = 65536,
                                  .one = "evicted before every send",
                                  .many = "evicted every # sends"};

static const struct axis host = {
    .name = "host",
    .title = "Class that gets the categories",
    .points = {"root,leaf", "root,middle,leaf"},
    .centre = "root",
    .implied = true,
    .choices = {{"root", "on the root class"}, {"middle", "on a middle class"}, {"leaf", "on a leaf class"}}};

static const struct axis overrides = {.name = "overrides",
                                      .title = "Selectors in use that each category overrides",
                                      .points = {"16", "0,4,16,64", "0,1,4,16,64"},
                                      .most = 1024,
                                      .one = "# override each",
                                      .many = "# overrides each"};

static void prelink(struct trial *trial)
{
    if (!strategy_stage_prelink(trial->stage))
        trial_fail(trial, "cannot prelink the images");
}

static trial_step *preparation(const struct job *job)
{
    return axis_is(&prelinked, job->params, "true") ? prelink : NULL;
}

static bool wants_cold_case(const struct candidate *candidate)
{
    if (axis_is(&prelinked, candidate->params, "true"))
        return contender_can(candidate->contender, CAN_USE_LIBRARY) && is_featured(candidate) &&
               (candidate->is_main_allocator || candidate->allocators_named);
    return candidate->is_main_allocator || (candidate->is_main_workload && plays_allocator(candidate));
}

// Between the two timed steps, the harness copies receivers and selectors into its table of calls.
static double sample_start(struct trial *trial)
{
    double loading = time_step(trial_load_launch_images, trial);
    trial_bind(trial);
    return loading + time_step(trial_ask, trial);
}

static void measure_start(struct job *job)
{
    g_autoptr(Scenario) scenario = trace_scenario_new(job);
    job_time(job, scenario,
             (struct timing){.repetition = REPEAT_FORKED,
                             .prepare = preparation(job),
                             .sample = sample_start,
                             .check = trial_check_answers,
                             .operations = 1,
                             .seconds = 0.004});
}

static void measure_warm_memory(struct job *job)
{
    measure_memory(job, preparation(job));
}

static void measure_warm(struct job *job)
{
    g_autoptr(Scenario) scenario = trace_scenario_new(job);
    trace_sample_whole(scenario, job);
    bool lookup = job_measures(job, "warm_lookup");
    job_time(job, scenario,
             (struct timing){.repetition = REPEAT_AS_IT_IS,
                             .prepare = lookup ? trial_launch_warm : trial_launch_to_send,
                             .region = lookup ? trial_replay : trial_send,
                             .check = lookup ? trial_check_replay : trial_check_sends,
                             .operations = scenario->order->len,
                             .seconds = 0.006});
}

struct other_data {
    const volatile char *bytes;
    size_t size;
};

// The harness's own tables are read back in, since a program has those values in its code and registers.
static double sample_evicted(struct trial *trial)
{
    const struct other_data *other = trial->context;
    size_t length = trial->scenario->order->len / BURSTS;
    double time = 0;
    for (size_t number = 0; number < BURSTS; number++) {
        for (size_t offset = 0; offset < other->size; offset += CACHE_LINE_BYTES)
            (void)other->bytes[offset];
        trial->stretch = trial_stretch(trial, number * length, length);
        for (size_t send = 0; send < length; send++)
            (void)*(const volatile db_selector *)&trial->calls[trial->stretch.order[send]].selector;
        time += time_step(trial_send_stretch, trial);
    }
    return time;
}

static void measure_evicted(struct job *job)
{
    g_autoptr(Scenario) scenario = trace_scenario_new(job);
    trace_sample(scenario, job->workload, job->workload->send_count, BURSTS,
                 axis_number(&burst, job->params));
    size_t size = 2 * (size_t)MAX(sysconf(_SC_LEVEL2_CACHE_SIZE), 1 << 20);
    g_autofree char *bytes = memset(g_malloc(size), 1, size); // pages never written would all be one
    job_time(job, scenario,
             (struct timing){.context = &(struct other_data){bytes, size},
                             .repetition = REPEAT_FORKED,
                             .prepare = trial_launch_to_send,
                             .sample = sample_evicted,
                             .check = trial_check_sends,
                             .operations = scenario->order->len});
}

static bool wants_churn_case(const struct candidate *candidate)
{
    if (json_object_get(candidate->params, overrides.name) &&
        !contender_can(candidate->contender, CAN_OVERRIDE))
        return false;
    return (is_at_centre(candidate, &host) && is_at_centre(candidate, &overrides)) || is_featured(candidate);
}

// One untimed replay leaves the trace itself as warm in the processor as it is for `warm_lookup`.
static void prepare_churn(struct trial *trial)
{
    trial_launch_warm(trial);
    trial_replay(trial);
    trial->sum = 0;
}

static void run_churn(struct trial *trial)
{
    while (trial_next_leg(trial)) {
        trial_load_leg(trial);
        trial->sum += trial->loops->lookups(trial->stage, trial->stretch);
    }
}

static void check_churn(struct trial *trial)
{
    trial_check_after(trial);
    trial_check_sum(trial, *(const uintptr_t *)trial->context, SUM_OF_ADDRESSES);
}

// Slow contenders play evenly spaced intervals. A real runtime's cost per category grows with the classes.
static size_t affordable_intervals(const struct job *job, size_t all)
{
    size_t affordable = all;
    if (!contender_can(job->contender, CAN_CACHE))
        affordable = all / 10;
    else if (job->contender->kind == KIND_RUNTIME)
        affordable = MAX(4, (job->mode == MODE_FULL ? 100000 : 25000) / job->workload->class_count);
    return CLAMP(affordable, 1, all);
}

static void measure_churn(struct job *job)
{
    size_t length = axis_number(&churn_interval, job->params), intervals = CHURN_SENDS / length;
    struct churn churn = {.categories = affordable_intervals(job, intervals),
                          .overrides = json_object_get(job->params, overrides.name)
                                           ? axis_number(&overrides, job->params)
                                           : RARE_OVERRIDES,
                          .host = axis_is(&host, job->params, "root")   ? HOST_ROOT
                                  : axis_is(&host, job->params, "leaf") ? HOST_LEAF
                                                                        : HOST_MIDDLE};
    g_autoptr(Scenario) scenario = churn_scenario_new(job, churn);
    trace_sample(scenario, job->workload, intervals * length, churn.categories, length);
    churn_add_legs(scenario, length);
    uintptr_t sum = trace_sum_of_legs(scenario, SUM_OF_ADDRESSES);
    job_time(job, scenario,
             (struct timing){.context = &sum,
                             .repetition = REPEAT_FORKED,
                             .prepare = prepare_churn,
                             .region = run_churn,
                             .check = check_churn,
                             .operations = scenario->order->len});
    reading_count(&job->reading, "overrides", scenario->override_count);
}

static bool churn_fits(const json_t *params)
{
    return CHURN_SENDS / axis_number(&churn_interval, params) * axis_number(&overrides, params) <= 1000000;
}

static const struct metric metrics[] = {
    {.name = "whole_run",
     .unit = "ns",
     .title = "Whole run",
     .quantity = "Time for the whole recording",
     .explanation =
         "The recording as it happened: a fresh process loads the program, makes every send in order "
         "and loads each late image at its recorded place. Method bodies are called, and are empty.",
     .workloads = EVERY_WORKLOAD,
     .group = "whole",
     .measure = recording_time},
    {.name = "start",
     .unit = "ns",
     .title = "Start",
     .quantity = "Time to start",
     .explanation =
         "The time to load every image, register its selectors and look up each distinct send once.",
     .axes = {&prelinked},
     .needs = CAN_LOAD,
     .workloads = EVERY_WORKLOAD,
     .allocators = EVERY_ALLOCATOR,
     .is_wanted = wants_cold_case,
     .group = "start",
     .measure = measure_start},
    {.name = "warm_lookup",
     .unit = "ns",
     .title = "Warm lookup",
     .quantity = "Time per send",
     .explanation = "Finding the method with warm caches. No design can do much better than floor, a table "
                    "resolved beforehand; empty-call is the cost of the call alone.",
     .workloads = EVERY_WORKLOAD,
     .measure = measure_warm},
    {.name = "warm_send",
     .unit = "ns",
     .title = "Warm send",
     .quantity = "Time per send",
     .explanation = "Finding and calling the method by each strategy's fastest path, with warm caches.",
     .workloads = EVERY_WORKLOAD,
     .measure = measure_warm},
    {.name = "evicted_send",
     .unit = "ns",
     .title = "Send after eviction",
     .quantity = "Time per send",
     .explanation = "Sends whose answers are cached, after other data has pushed the tables out of the "
                    "processor's L1 and L2 caches, as a program's own work does. Small tables gain here.",
     .axes = {&burst},
     .workloads = EVERY_WORKLOAD,
     .measure = measure_evicted},
    {.name = "churn",
     .unit = "ns",
     .title = "Churn",
     .quantity = "Time per lookup",
     .explanation =
         "Lookups while made-up categories keep arriving on a class in use, far more often than in "
         "any recording. The gap from a warm lookup is what flushing and refilling cost. Unless the "
         "overrides are given, one category in ten overrides one selector in use.",
     .is_stress = true,
     .axes = {&host, &overrides, &churn_interval},
     .fits = churn_fits,
     .limit = "a million overrides in all",
     .needs = CAN_LOAD,
     .workloads = FIRST_WORKLOAD,
     .is_wanted = wants_churn_case,
     .group = "churn",
     .measure = measure_churn},
    {.name = "memory",
     .unit = "bytes",
     .title = "Memory",
     .quantity = "Memory once warm",
     .explanation = MEMORY_EXPLANATION,
     .axes = {&prelinked},
     .needs = CAN_LOAD,
     .workloads = EVERY_WORKLOAD,
     .allocators = SYSTEM_ALLOCATOR_ONLY,
     .is_wanted = wants_cold_case,
     .group = "memory",
     .environment = NO_THREAD_CACHE,
     .measure = measure_warm_memory},
    {0}};

const struct suite replay_suite = {
    "replay", "Each contender loads a program's classes and replays its sends.", .metrics = {metrics}};
