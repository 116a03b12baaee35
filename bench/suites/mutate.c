// The rest of a runtime's work: changing methods, +load, +initialize and associated objects.
#include "suites/mutate.h"

#include "harness/candidate.h"
#include "harness/timing.h"

#define CENTRE 1024
#define OTHER_METHODS 8 // of each class that has +load or +initialize

static void plan_sweep(struct plan *plan, const struct entrant *entrant, const char *metric,
                       const char *param)
{
    size_t most = plan->mode == MODE_FULL ? 16384 : plan->mode == MODE_DEFAULT ? 4096 : CENTRE;
    if (entrant->kind == ENTRANT_RUNTIME) // their tables grow with classes times selectors
        most = MAX(CENTRE, most / 4);
    struct axis counts =
        entrant_is_featured(plan, entrant) ? axis_of(plan, FAMILIES, most) : (struct axis){{CENTRE}};
    for (const size_t *count = counts.points; *count; count++)
        plan_case(plan, metric, "ns", json_pack("{sI}", param, NUMBER(*count)));
}

static void plan_entrant(struct plan *plan, const struct entrant *entrant)
{
    bool swizzles = entrant_has(entrant, "method_exchangeImplementations");
    plan_job(plan, (struct job_description){.entrant = entrant});
    if (entrant_has(entrant, "class_addMethod"))
        plan_sweep(plan, entrant, "add_method", "classes");
    if (swizzles)
        plan_sweep(plan, entrant, "swizzle", "classes");
    plan_sweep(plan, entrant, "load", "classes");
    plan_sweep(plan, entrant, "initialize", "classes");
    if (entrant_has(entrant, "objc_setAssociatedObject") && entrant_is_featured(plan, entrant)) {
        plan_sweep(plan, entrant, "associate_set", "objects");
        plan_sweep(plan, entrant, "associate_get", "objects");
        plan_sweep(plan, entrant, "associate_destroy", "objects");
    }
    // GCC's exchange does not reach a subclass that has its own copy of the table, as some in a real program
    // do.
    if (!swizzles || entrant_is_gcc(entrant) || !entrant_plays_variants(plan, entrant))
        return;
    for (const struct workload *const *workload = plan->workloads; *workload; workload++) {
        plan_job(plan, (struct job_description){.entrant = entrant, .workload = *workload});
        plan_case(plan, "sends_alone", "ns", NULL);
        plan_case(plan, "swizzle_and_sends", "ns", NULL);
    }
}

static void plan_mutate(struct plan *plan)
{
    plan_centre(plan, json_pack("{si si}", "classes", CENTRE, "objects", CENTRE));
    for (const struct entrant *const *entrant = plan->entrants; *entrant; entrant++)
        if ((*entrant)->kind != ENTRANT_LIMIT)
            plan_entrant(plan, *entrant);
}

// A class with the class method, which it is asked for.
static void add_class_with(struct scenario *scenario, const char *class_method)
{
    struct workload *draft = scenario->draft;
    uint32_t cls = scenario_add_class(scenario, ROOT_CLASS, OTHER_METHODS);
    struct span *list = &draft->classes[cls].members[CLASS_METHODS];
    builder_member(draft, list, builder_name(draft, class_method));
    scenario_ask(scenario, cls, list->first)->to_class = true;
}

// The bodies are empty, so only the observer can see that each one ran.
static void check_each_ran(struct session *session, enum db_event_kind kind)
{
    uint64_t calls = session->events.events[kind], classes = session->scenario->questions->len;
    if (session->counting && calls < classes)
        session_fail(session, "it ran for only %" G_GUINT64_FORMAT " of the classes", calls);
    session_check_after(session);
}

static void check_load(struct session *session)
{
    session_bind(session);
    check_each_ran(session, DB_EVENT_LOAD);
}

static void check_initialize(struct session *session)
{
    check_each_ran(session, DB_EVENT_INITIALIZE);
}

static void measure_class_hook(const struct job *job, struct trial *trial)
{
    bool load = trial_is(trial, "load");
    size_t classes = trial_number(trial, "classes");
    g_autoptr(Scenario) scenario = scenario_new_made_up(job->seed);
    if (load)
        scenario_add_image(scenario);
    for (size_t index = 0; index < classes; index++)
        add_class_with(scenario, trial->metric);
    scenario_finish(scenario);
    experiment_run(job, trial, scenario,
                   (struct experiment){.repetition = REPEAT_FORKED,
                                       .prepare = load ? session_load_launch_images : session_launch,
                                       .region = load ? session_load_changes : session_ask,
                                       .check = load ? check_load : check_initialize,
                                       .operations = classes,
                                       .seconds = 0.008});
}

static void measure_mutate(struct job *job)
{
    for (struct trial *trial; (trial = job_next(job));) {
        if (job->workload)
            measure_swizzle_and_sends(job, trial);
        else if (trial_is(trial, "add_method"))
            measure_add_method(job, trial);
        else if (trial_is(trial, "swizzle"))
            measure_swizzle(job, trial);
        else if (trial_number(trial, "objects"))
            measure_association(job, trial);
        else
            measure_class_hook(job, trial);
    }
}

const struct suite mutate_suite = {"mutate", "add method, swizzle, +load, +initialize and associated objects",
                                   plan_mutate, measure_mutate};
