// A real program's classes and sends: start, warm lookups and sends, churn, and memory.
#include "harness/candidate.h"
#include "harness/timing.h"
#include "harness/trace.h"
#include "support/fresh_process.h"

#define CHURN_SENDS 1000000
#define CHURN_INTERVAL 10000

static void plan_both_ways(struct plan *plan, const struct entrant *entrant, const char *metric,
                           const char *unit)
{
    plan_case(plan, metric, unit, NULL);
    if (entrant_is_strategy(entrant) && entrant_plays_variants(plan, entrant))
        plan_case(plan, metric, unit, json_pack("{sb}", "prelinked", true));
}

static void plan_entrant(struct plan *plan, const struct workload *workload, const struct entrant *entrant)
{
    plan_job(plan, (struct job_description){.entrant = entrant, .workload = workload, .group = "warm"});
    plan_case(plan, "warm_lookup", "ns", NULL);
    plan_case(plan, "warm_send", "ns", NULL);
    if (entrant->kind == ENTRANT_LIMIT)
        return;
    plan_case(plan, "churn", "ns", NULL);
    for (size_t interval = 625; plan->mode == MODE_FULL && interval <= 160000; interval *= 4)
        plan_case(plan, "churn", "ns", json_pack("{sI}", "interval", NUMBER(interval)));

    plan_job(plan, (struct job_description){.entrant = entrant, .workload = workload, .group = "start"});
    plan_both_ways(plan, entrant, "start", "ns");
    for (size_t index = 1; plan->allocators[index] && entrant_sweeps_allocators(plan, entrant); index++) {
        plan_job(plan, (struct job_description){entrant, plan->allocators[index], workload, "start", NULL});
        plan_case(plan, "start", "ns", NULL);
    }

    plan_job(plan, (struct job_description){entrant, SYSTEM_ALLOCATOR, workload, "memory", NO_THREAD_CACHE});
    plan_both_ways(plan, entrant, "memory", "bytes");
}

static void plan_replay(struct plan *plan)
{
    for (const struct workload *const *workload = plan->workloads; *workload; workload++)
        for (const struct entrant *const *entrant = plan->entrants; *entrant; entrant++)
            plan_entrant(plan, *workload, *entrant);
}

static void prelink(struct session *session)
{
    if (!strategy_stage_prelink(session->stage))
        session_fail(session, "cannot prelink the images");
}

// Between the two timed steps, the harness copies receivers and selectors into its table of calls.
static double sample_start(struct session *session)
{
    double loading = time_step(session_load_launch_images, session);
    session_bind(session);
    return loading + time_step(session_ask, session);
}

static void launch_and_warm(void *session)
{
    session_launch(session);
    session_warm(session);
}

static double sample_memory(struct session *session)
{
    struct db_usage before = session_usage(session);
    size_t heap_bytes = in_empty_arena(launch_and_warm, session);
    struct db_usage after = session_usage(session);
    uint64_t rewritten_bytes = after.rewritten_bytes - before.rewritten_bytes;

    session_count(session, "heap_bytes", heap_bytes);
    session_count(session, "rewritten_bytes", rewritten_bytes);
    if (session->stage->runtime)
        session_count(session, "requested_bytes",
                      MAX(after.heap.live_bytes, before.heap.live_bytes) - before.heap.live_bytes);
    return (double)(heap_bytes + rewritten_bytes);
}

static struct experiment cold_experiment(const struct trial *trial)
{
    bool memory = trial_is(trial, "memory");
    return (struct experiment){.repetition = REPEAT_FORKED,
                               .prepare = trial_flag(trial, "prelinked") ? prelink : NULL,
                               .sample = memory ? sample_memory : sample_start,
                               .check = session_check_answers,
                               .operations = 1,
                               .seconds = memory ? 0 : 0.05,
                               .steadied = true,
                               .uncounted = memory};
}

static void send_order(struct session *session)
{
    session->send(session->stage, session_whole_order(session));
}

static struct experiment warm_experiment(const struct trial *trial, size_t sends)
{
    bool lookup = trial_is(trial, "warm_lookup");
    return (struct experiment){.repetition = REPEAT_AS_IT_IS,
                               .prepare = lookup ? session_launch_warm : session_launch_to_send,
                               .region = lookup ? session_replay : send_order,
                               .check = lookup ? session_check_replay : session_check_after,
                               .operations = sends,
                               .seconds = 0.03};
}

struct churn {
    size_t categories, interval;
    uintptr_t sum;
};

// One untimed replay leaves the trace itself as warm in the processor as it is for `warm_lookup`.
static void prepare_churn(struct session *session)
{
    session_launch_warm(session);
    session_replay(session);
    session->sum = 0;
}

static void run_churn(struct session *session)
{
    const struct churn *churn = session->context;
    for (uint32_t index = 0; index < churn->categories; index++) {
        session_load(session, session->scenario->launch_images + index, 1);
        session->sum += loop_lookups(session->stage->lookup,
                                     session_stretch(session, index * churn->interval, churn->interval));
    }
}

static void check_churn(struct session *session)
{
    session_check_after(session);
    session_check_sum(session, ((const struct churn *)session->context)->sum);
}

// Slow contenders play evenly spaced intervals. A real runtime's cost per category grows with the classes.
static size_t churn_categories(const struct job *job, size_t interval)
{
    size_t all = CHURN_SENDS / interval, affordable = all;
    if (entrant_is_uncached(job->entrant))
        affordable = all / 10;
    else if (job->entrant->kind == ENTRANT_RUNTIME)
        affordable = MAX(4, (job->mode == MODE_QUICK ? 25000 : 100000) / job->workload->class_count);
    return CLAMP(affordable, 1, all);
}

static void measure_churn(const struct job *job, struct trial *trial)
{
    size_t interval = trial_number(trial, "interval") ? trial_number(trial, "interval") : CHURN_INTERVAL;
    struct churn churn = {churn_categories(job, interval), interval, 0};
    g_autoptr(Scenario) scenario = trace_scenario_new(job, churn.categories);
    trace_sample(scenario, job->workload, CHURN_SENDS / interval * interval, churn.categories, interval);
    churn.sum = trace_ask_linear(scenario);
    experiment_run(job, trial, scenario,
                   (struct experiment){.context = &churn,
                                       .repetition = REPEAT_FORKED,
                                       .prepare = prepare_churn,
                                       .region = run_churn,
                                       .check = check_churn,
                                       .operations = scenario->order->len,
                                       .seconds = 0.04});
}

static void measure_replay(struct job *job)
{
    g_autoptr(Scenario) scenario = trace_scenario_new(job, 0);
    trace_ask_linear(scenario);
    bool warm = strcmp(job->group, "warm") == 0;
    if (warm)
        trace_sample_whole(scenario, job);
    for (struct trial *trial; (trial = job_next(job));) {
        if (trial_is(trial, "churn")) {
            measure_churn(job, trial);
            continue;
        }
        struct experiment experiment =
            warm ? warm_experiment(trial, scenario->order->len) : cold_experiment(trial);
        experiment_run(job, trial, scenario, experiment);
    }
}

const struct suite replay_suite = {"replay", "a real program's trace: start, warm sends, churn and memory",
                                   plan_replay, measure_replay};
