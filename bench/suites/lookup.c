// The search behind a cache miss: the first one, which prepares lists, and a repeated one.
#include "harness/candidate.h"
#include "harness/timing.h"

#define METHODS_PER_BATCH 8192 // of all the cold classes together
#define MOST_COPIES 64
#define SEARCHES 128
#define MOST_METHODS 262144 // lists times methods, where a full run crosses the axes

struct shape {
    size_t lists, methods, depth;
};

static const struct shape centre = {4, 16, 1};

static json_t *shape_params(struct shape shape, const char *target)
{
    return json_pack("{sI sI sI ss}", "lists", NUMBER(shape.lists), "methods", NUMBER(shape.methods), "depth",
                     NUMBER(shape.depth), "target", target);
}

static bool is_planned(const struct plan *plan, struct shape shape)
{
    int axes_moved =
        (shape.lists != centre.lists) + (shape.methods != centre.methods) + (shape.depth != centre.depth);
    return plan->mode == MODE_FULL ? shape.lists * shape.methods <= MOST_METHODS : axes_moved <= 1;
}

static void plan_shape(struct plan *plan, struct shape shape, bool every_target)
{
    static const char *const targets[] = {"base", "newest", "absent"};
    for (size_t index = 0; is_planned(plan, shape) && index < (every_target ? 3 : 1); index++) {
        plan_case(plan, "first_lookup", "ns", shape_params(shape, targets[index]));
        plan_case(plan, "search", "ns", shape_params(shape, targets[index]));
    }
}

static void plan_entrant(struct plan *plan, const struct entrant *entrant)
{
    bool quick = plan->mode == MODE_QUICK;
    struct axis lists = axis_of(plan, quick ? centre.lists : 1, 1024);
    struct axis methods = axis_of(plan, 1, quick ? 256 : 1024), depths = axis_of(plan, 1, 16);
    plan_job(plan, (struct job_description){.entrant = entrant});
    for (const size_t *list = lists.points; *list; list++)
        for (const size_t *method = methods.points; *method; method++)
            for (const size_t *depth = depths.points; *depth; depth++)
                plan_shape(plan, (struct shape){*list, *method, *depth},
                           entrant_plays_variants(plan, entrant));
}

static void plan_lookup(struct plan *plan)
{
    plan_centre(plan, shape_params(centre, "base"));
    for (const struct entrant *const *entrant = plan->entrants; *entrant; entrant++)
        if (entrant_is_strategy(*entrant))
            plan_entrant(plan, *entrant);
}

// A class with the lists, and below it `depth` - 1 subclasses with one list each. The last one is asked for
// up to `questions` of the target's methods, spread over its list.
static void add_chain(struct scenario *scenario, struct shape shape, const char *target, size_t questions)
{
    uint32_t cls = scenario_add_class(scenario, ROOT_CLASS, shape.methods);
    struct span base = scenario_methods(scenario, cls), newest = base;
    for (size_t list = 1; list < shape.lists; list++)
        newest = scenario_add_category(scenario, cls, shape.methods);
    for (size_t level = 1; level < shape.depth; level++)
        cls = scenario_add_class(scenario, cls, shape.methods);

    size_t stride = MAX(1, shape.methods / questions);
    uint32_t first = strcmp(target, "base") == 0 ? base.first : newest.first;
    for (size_t index = 0; index < MIN(questions, shape.methods); index++) {
        if (strcmp(target, "absent") == 0)
            scenario_ask_name(scenario, cls, scenario_new_selector(scenario), FORWARDED);
        else
            scenario_ask(scenario, cls, first + (uint32_t)(index * stride) + scenario_pick(scenario, stride));
    }
}

static struct experiment first_lookup(struct scenario *scenario, struct shape shape, const char *target)
{
    size_t methods = (shape.lists + shape.depth - 1) * shape.methods;
    size_t copies = CLAMP(METHODS_PER_BATCH / methods, 1, MOST_COPIES);
    for (size_t copy = 0; copy < copies; copy++)
        add_chain(scenario, shape, target, 1);
    return (struct experiment){.repetition = REPEAT_REBUILT,
                               .prepare = session_launch,
                               .region = session_ask,
                               .check = session_check_answers,
                               .operations = copies,
                               .seconds = 0.003};
}

static void search(struct session *session)
{
    session->sum = loop_searches(session_whole_order(session));
}

static void prepare_search(struct session *session)
{
    session_launch(session);
    if (session_is_ok(session))
        search(session);
}

static void check_search(struct session *session)
{
    session_check_sum(session, scenario_sum(session->scenario, 0, SEARCHES, BEFORE_CHANGES));
}

static struct experiment repeated_search(struct scenario *scenario, struct shape shape, const char *target)
{
    add_chain(scenario, shape, target, SEARCHES);
    for (size_t index = 0; index < SEARCHES; index++)
        scenario_send(scenario, scenario_pick(scenario, scenario->questions->len));
    return (struct experiment){.repetition = REPEAT_AS_IT_IS,
                               .prepare = prepare_search,
                               .region = search,
                               .check = check_search,
                               .operations = SEARCHES,
                               .seconds = 0.001};
}

static void measure_lookup(struct job *job)
{
    for (struct trial *trial; (trial = job_next(job));) {
        struct shape shape = {trial_number(trial, "lists"), trial_number(trial, "methods"),
                              trial_number(trial, "depth")};
        const char *target = trial_text(trial, "target");
        g_autoptr(Scenario) scenario = scenario_new_made_up(job->seed);
        struct experiment experiment = trial_is(trial, "search") ? repeated_search(scenario, shape, target)
                                                                 : first_lookup(scenario, shape, target);
        scenario_finish(scenario);
        experiment_run(job, trial, scenario, experiment);
    }
}

const struct suite lookup_suite = {"lookup", "a first lookup, and a repeated search with no cache",
                                   plan_lookup, measure_lookup};
