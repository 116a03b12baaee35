// Sends from several threads, with and without another that attaches a category every millisecond.
#include "harness/churn.h"
#include "harness/race.h"
#include "suites/suites.h"

static const struct axis threads = {.name = "threads",
                                    .title = "Threads",
                                    .points = {"1,16,256", "1,4,16,64,256"},
                                    .centre = "1",
                                    .up_to_cores = true,
                                    .least = 1,
                                    .most = 256,
                                    .one = "# thread",
                                    .many = "# threads"};

static const struct axis attaching = {.name = "attaching",
                                      .title = "Attaching",
                                      .points = {"false,true"},
                                      .centre = "false",
                                      .crossed = true,
                                      .choices = {{"false", "undisturbed"}, {"true", "while attaching"}}};

static bool wants_send(const struct candidate *candidate)
{
    if (axis_is(&attaching, candidate->params, "true") &&
        !contender_can(candidate->contender, CAN_ATTACH_BESIDE_SENDERS))
        return false;
    return plays_caches(candidate) && plays_variants(candidate) &&
           (is_featured(candidate) ||
            (is_at_centre(candidate, &threads) && is_at_centre(candidate, &attaching)));
}

// Undisturbed, the slowest send is an interrupt for everyone, so the limits are enough to show that.
static bool wants_slowest_send(const struct candidate *candidate)
{
    if (!wants_send(candidate) || !is_featured(candidate))
        return false;
    return candidate->mode == MODE_FULL ||
           (is_at_centre(candidate, &threads) &&
            (axis_is(&attaching, candidate->params, "true") || candidate->contenders_named ||
             candidate->contender->kind == KIND_LIMIT || json_object_get(candidate->sweeps, attaching.name)));
}

static void measure_race(struct job *job)
{
    struct race_settings settings = {.threads = axis_number(&threads, job->params),
                                     .milliseconds = (size_t)(seconds_for(job, 0.0125) * 1000),
                                     .attaching = axis_is(&attaching, job->params, "true"),
                                     .slowest = job_measures(job, "slowest_send"),
                                     .prepare = trial_launch_to_send};
    struct churn churn = {settings.milliseconds, RARE_OVERRIDES, HOST_ROOT, .imitating = true};
    g_autoptr(Scenario) scenario =
        settings.attaching ? churn_scenario_new(job, churn) : trace_scenario_new(job);
    trace_sample_whole(scenario, job);
    race_time(job, scenario, settings);
}

static const struct metric metrics[] = {
    {.name = "send",
     .unit = "ns",
     .title = "Send time",
     .quantity = "Time per send in each thread",
     .explanation = "A flat line means that threads do not slow one another.",
     .axes = {&threads, &attaching},
     .workloads = FIRST_WORKLOAD,
     .is_wanted = wants_send,
     .measure = measure_race},
    {.name = "slowest_send",
     .unit = "ns",
     .title = "Slowest send",
     .quantity = "Time of the slowest send",
     .explanation = "The longest wait that any sender saw. Interrupts count too, so only a figure well above "
                    "empty-call's is the strategy's own.",
     .axes = {&threads, &attaching},
     .workloads = FIRST_WORKLOAD,
     .is_wanted = wants_slowest_send,
     .measure = measure_race},
    {0}};

const struct suite threads_suite = {
    "threads", "Sends from several threads, with and without another thread that attaches categories.",
    .metrics = {metrics}};
