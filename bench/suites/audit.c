// What an app's categories cost: each metric on the app as built, and with its categories merged.
#include "harness/candidate.h"
#include "harness/timing.h"
#include "harness/trace.h"
#include "support/fresh_process.h"
#include "workload/fold_categories.h"

// A job's group tells its worker what to set up.
#define MERGED "merged "
#define MEMORY "memory"

static void plan_way(struct plan *plan, const struct entrant *entrant, bool merged)
{
    const struct workload *workload = plan->workloads[0];
    plan_job(plan, (struct job_description){entrant, SYSTEM_ALLOCATOR, workload,
                                            merged ? MERGED "time" : "time", NULL});
    plan_case(plan, "attach", "ns", json_pack("{sb}", "merged", merged));
    plan_case(plan, "first_sends", "ns", json_pack("{sb}", "merged", merged));
    plan_job(plan, (struct job_description){entrant, SYSTEM_ALLOCATOR, workload,
                                            merged ? MERGED MEMORY : MEMORY, NO_THREAD_CACHE});
    plan_case(plan, "memory", "bytes", json_pack("{sb}", "merged", merged));
}

static void plan_audit(struct plan *plan)
{
    for (const struct entrant *const *entrant = plan->entrants; *entrant; entrant++) {
        if (entrant_is_strategy(*entrant)) {
            plan_way(plan, *entrant, false);
            plan_way(plan, *entrant, true);
        }
    }
}

// Categories wait until their class is realized, so attaching is not over until the receivers are.
static void realize_receivers(struct session *session)
{
    for (guint index = 0; session_is_ok(session) && index < session->scenario->questions->len; index++) {
        db_object *receiver = session->calls[index].receiver;
        bool to_class = scenario_question(session->scenario, index)->to_class;
        if (db_class_realize(to_class ? (db_class *)receiver : receiver->isa) != DB_OK)
            session_fail(session, "out of memory");
    }
}

static double sample_attach(struct session *session)
{
    double loading = time_step(session_load_launch_images, session);
    session_bind(session);
    return loading + time_step(realize_receivers, session);
}

static void attach(struct session *session)
{
    session_launch(session);
    realize_receivers(session);
}

static void ask_and_check(struct session *session)
{
    session_ask(session);
    session_check_answers(session);
}

static void measure_times(struct job *job)
{
    g_autoptr(Scenario) scenario = trace_scenario_new(job, 0);
    trace_ask_linear(scenario);
    for (struct trial *trial; (trial = job_next(job));) {
        struct experiment experiment = {.repetition = REPEAT_FORKED, .operations = 1, .seconds = 0.1};
        if (trial_is(trial, "attach")) {
            experiment.sample = sample_attach;
            experiment.check = ask_and_check;
        } else {
            experiment.prepare = attach;
            experiment.region = session_ask;
            experiment.check = session_check_answers;
        }
        experiment_run(job, trial, scenario, experiment);
    }
}

static void measure_audit(struct job *job)
{
    const struct workload *as_built = job->workload;
    g_autoptr(Workload) merged =
        g_str_has_prefix(job->group, MERGED) ? workload_with_categories_folded(as_built) : NULL;
    job->workload = merged ? merged : as_built;
    if (g_str_has_suffix(job->group, MEMORY))
        replay_suite.measure(job);
    else
        measure_times(job);
    job->workload = as_built;
}

const struct suite audit_suite = {"audit", "an app's categories against the same app with them merged",
                                  plan_audit, measure_audit};
