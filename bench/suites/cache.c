// Caches: a hit, filling from empty, flushing, and refilling.
#include "harness/candidate.h"
#include "harness/timing.h"

#include <gsl/gsl_interp.h>

#define CENTRE_WORKING_SET 256
#define CENTRE_SUBCLASSES 256
#define SHORTEST_ORDER 131072   // too long for a branch predictor to learn
#define SELECTORS_PER_FILL 1024 // of all the cold classes together
#define CLASSES_PER_FLUSH 64    // of all the runtimes together
#define INHERITED_SELECTORS 4
#define PAST_16_BITS 262144

static const char *const orders[] = {"shuffled", "rotating", "zipf"};

static void plan_hit(struct plan *plan, size_t working_set, const char *order)
{
    plan_case(plan, "hit", "ns", json_pack("{sI ss}", "working_set", NUMBER(working_set), "order", order));
}

// ObjFW aborts past 65,536 selectors, and a search with no cache would take minutes.
static size_t largest_size(const struct plan *plan, const struct entrant *entrant)
{
    if (entrant->kind == ENTRANT_RUNTIME || entrant_is_uncached(entrant))
        return 4096;
    if (plan->mode == MODE_FULL)
        return PAST_16_BITS;
    size_t largest = plan->mode == MODE_QUICK ? 4096 : 65536;
    return entrant_is_featured(plan, entrant) ? largest : largest / 16;
}

static void plan_entrant(struct plan *plan, const struct entrant *entrant)
{
    bool full = plan->mode == MODE_FULL, strategy = entrant_is_strategy(entrant);
    size_t largest = largest_size(plan, entrant);
    struct axis sizes = axis_of(plan, 1, largest), subclasses = axis_of(plan, 1, MIN(largest, 10000));
    plan_job(plan, (struct job_description){.entrant = entrant});
    for (const size_t *size = sizes.points; *size; size++) {
        for (size_t order = 0; order < (full || *size == CENTRE_WORKING_SET ? 3 : 1); order++)
            plan_hit(plan, *size, orders[order]);
        if (strategy)
            plan_case(plan, "fill", "ns", json_pack("{sI}", "working_set", NUMBER(*size)));
        if (strategy && full) {
            plan_case(plan, "hit_across_classes", "ns", json_pack("{sI}", "classes", NUMBER(*size)));
            plan_case(plan, "fill_across_classes", "ns", json_pack("{sI}", "classes", NUMBER(*size)));
        }
    }
    for (const size_t *count = subclasses.points; strategy && *count; count++) {
        plan_case(plan, "flush", "ns", json_pack("{sI}", "subclasses", NUMBER(*count)));
        plan_case(plan, "refill", "ns", json_pack("{sI}", "subclasses", NUMBER(*count)));
    }
}

static void plan_cache(struct plan *plan)
{
    plan_centre(plan, json_pack("{si ss si}", "working_set", CENTRE_WORKING_SET, "order", orders[0],
                                "subclasses", CENTRE_SUBCLASSES));
    for (const struct entrant *const *entrant = plan->entrants; *entrant; entrant++)
        if (plan->entrants_chosen || !entrant_is_uncached(*entrant))
            plan_entrant(plan, *entrant);
}

// A class that is asked for every one of its methods.
static void add_working_set(struct scenario *scenario, size_t selectors)
{
    uint32_t cls = scenario_add_class(scenario, ROOT_CLASS, selectors);
    scenario_ask_all(scenario, cls, scenario_methods(scenario, cls));
}

// The question of rank N is sent in proportion to 1 / N.
static void send_by_zipf(struct scenario *scenario, size_t length)
{
    size_t count = scenario->questions->len;
    g_autofree double *bounds = g_new0(double, count + 1);
    for (size_t rank = 1; rank <= count; rank++)
        bounds[rank] = bounds[rank - 1] + 1 / (double)rank;
    for (size_t index = 0; index < length; index++)
        scenario_send(scenario,
                      gsl_interp_bsearch(bounds, g_rand_double(scenario->random) * bounds[count], 0, count));
}

static struct experiment hit(struct scenario *scenario, const char *order, bool uncached)
{
    size_t count = scenario->questions->len, length = uncached ? 4096 : MAX(SHORTEST_ORDER, count);
    bool rotating = strcmp(order, "rotating") == 0;
    if (strcmp(order, "zipf") == 0)
        send_by_zipf(scenario, length);
    while (scenario->order->len < length)
        scenario_send(scenario, rotating ? scenario->order->len % count : scenario_pick(scenario, count));
    return (struct experiment){.repetition = REPEAT_AS_IT_IS,
                               .prepare = session_launch_warm,
                               .region = session_replay,
                               .check = session_check_replay,
                               .operations = length,
                               .seconds = 0.004};
}

// Leaves each class initialized and its lists prepared. Its cache has never grown, since a message to the
// class goes through the metaclass's. The flush is for designs in which a search builds the cache.
static void prepare_fill(struct session *session)
{
    session_launch(session);
    const db_class *previous = NULL;
    for (guint index = 0; session_is_ok(session) && index < session->scenario->questions->len; index++) {
        struct call call = session->calls[index];
        if (call.receiver->isa == previous)
            continue;
        previous = call.receiver->isa;
        db_search(call.receiver->isa, call.selector);
        db_lookup(db_class_object(call.receiver->isa),
                  db_selector_register(session->stage->runtime, "class"));
    }
    if (session_is_ok(session))
        db_flush_caches(session->stage->runtime, NULL);
}

static struct experiment fill(const struct scenario *scenario)
{
    return (struct experiment){.repetition = REPEAT_REBUILT,
                               .prepare = prepare_fill,
                               .region = session_ask,
                               .check = session_check_answers,
                               .operations = scenario->questions->len,
                               .seconds = 0.004};
}

static void flush(struct session *session)
{
    db_flush_caches(session->stage->runtime, session->calls[0].receiver->isa->superclass);
}

static void warm_and_flush(struct session *session)
{
    session_warm(session);
    flush(session);
}

static struct experiment flush_or_refill(struct scenario *scenario, size_t subclasses, bool refill)
{
    scenario_add_family(scenario, subclasses, INHERITED_SELECTORS);
    return (struct experiment){.repetition = REPEAT_REWOUND,
                               .runtimes = CLASSES_PER_FLUSH / subclasses,
                               .prepare = session_launch,
                               .rewind = refill ? warm_and_flush : session_warm,
                               .region = refill ? session_ask : flush,
                               .check = refill ? session_check_answers : session_check_after,
                               .operations = refill ? scenario->questions->len : 1,
                               .seconds = 0.004};
}

static struct experiment design(const struct job *job, const struct trial *trial, struct scenario *scenario)
{
    size_t working_set = trial_number(trial, "working_set"), classes = trial_number(trial, "classes");
    if (!working_set && !classes)
        return flush_or_refill(scenario, trial_number(trial, "subclasses"), trial_is(trial, "refill"));
    bool filling = g_str_has_prefix(trial->metric, "fill");
    do {
        if (classes)
            scenario_add_family(scenario, classes, 1);
        else
            add_working_set(scenario, working_set);
    } while (filling && scenario->questions->len < SELECTORS_PER_FILL);
    return filling ? fill(scenario)
                   : hit(scenario, trial_text(trial, "order"), entrant_is_uncached(job->entrant));
}

static void measure_cache(struct job *job)
{
    for (struct trial *trial; (trial = job_next(job));) {
        g_autoptr(Scenario) scenario = scenario_new_made_up(job->seed);
        struct experiment experiment = design(job, trial, scenario);
        scenario_finish(scenario);
        experiment_run(job, trial, scenario, experiment);
    }
}

const struct suite cache_suite = {"cache", "a warm hit, filling from empty, flushCaches and the refill",
                                  plan_cache, measure_cache};
