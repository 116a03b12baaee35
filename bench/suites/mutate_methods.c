// Adding and swizzling methods while caches are warm.
#include "harness/candidate.h"
#include "harness/timing.h"
#include "harness/trace.h"
#include "suites/mutate.h"

#define SENDS_PER_SWIZZLE 10000

// Each subclass is asked for its base's two methods.
static void add_families(struct scenario *scenario, size_t classes, uint32_t bases[FAMILIES])
{
    for (size_t family = 0; family < FAMILIES; family++)
        bases[family] = scenario_add_family(scenario, classes / FAMILIES, 2);
}

// The late questions go in pairs: the base, which gets the method, and a subclass, which inherits it.
static void add_methods(struct session *session)
{
    const struct scenario *scenario = session->scenario;
    struct stage *stage = session->stage;
    for (guint index = scenario_question_count(scenario, BEFORE_CHANGES); index < scenario->questions->len;
         index += 2)
        if (!stage->operations->add_method(stage, session->calls[index],
                                           scenario_answer(scenario, index, AFTER_CHANGES)))
            session_fail(session, "it refused to add a method");
}

void measure_add_method(const struct job *job, struct trial *trial)
{
    g_autoptr(Scenario) scenario = scenario_new_made_up(job->seed);
    uint32_t bases[FAMILIES];
    add_families(scenario, trial_number(trial, "classes"), bases);
    for (size_t family = 0; family < FAMILIES; family++) {
        name_number selector = scenario_new_selector(scenario);
        scenario_ask_name(scenario, bases[family], selector, FORWARDED);
        scenario_ask_name(scenario, bases[family] + 1, selector, FORWARDED);
        scenario->late_questions += 2;
    }
    scenario_finish(scenario);
    // A selector reference has a body that no method uses.
    for (guint index = scenario_question_count(scenario, BEFORE_CHANGES); index < scenario->questions->len;
         index++)
        scenario_question(scenario, index)->answers[AFTER_CHANGES] =
            scenario_question(scenario, index)->reference;
    experiment_run(job, trial, scenario,
                   (struct experiment){.repetition = REPEAT_FORKED,
                                       .prepare = session_launch_warm,
                                       .region = add_methods,
                                       .check = session_check_after,
                                       .operations = FAMILIES,
                                       .seconds = 0.012});
}

// Exchange N swaps the methods that answer questions[2N] and questions[2N + 1].
struct swizzles {
    uint32_t questions[2 * FAMILIES];
    size_t count;
    size_t sends_after_each;
    bool skipped; // to time the sends alone
};

static uint32_t method_of(const struct scenario *scenario, uint32_t question)
{
    return scenario_question(scenario, question)->answers[BEFORE_CHANGES];
}

// Follows each method back through the exchanges, to the one whose body it ends with.
static void expect_swizzled(struct scenario *scenario, const struct swizzles *swizzles)
{
    for (guint index = 0; index < scenario->questions->len; index++) {
        uint32_t *answer = &scenario_question(scenario, index)->answers[AFTER_CHANGES];
        for (size_t pair = swizzles->count; pair-- > 0;) {
            uint32_t first = method_of(scenario, swizzles->questions[2 * pair]);
            uint32_t second = method_of(scenario, swizzles->questions[2 * pair + 1]);
            *answer = *answer == first ? second : *answer == second ? first : *answer;
        }
    }
}

static void prepare_swizzles(struct session *session)
{
    const struct swizzles *swizzles = session->context;
    struct stage *stage = session->stage;
    (swizzles->sends_after_each ? session_launch_to_send : session_launch_warm)(session);
    for (size_t index = 0; session_is_ok(session) && index < 2 * swizzles->count; index++) {
        void *method = stage->operations->find_method(stage, session->calls[swizzles->questions[index]]);
        if (!method)
            session_fail(session, "it cannot find a method to swizzle");
        g_ptr_array_add(session->handles, method);
    }
}

static void exchange(struct session *session, size_t pair)
{
    void **methods = &session->handles->pdata[2 * pair];
    session->stage->operations->exchange(session->stage, methods[0], methods[1]);
}

static void swizzle(struct session *session)
{
    const struct swizzles *swizzles = session->context;
    size_t sends = swizzles->sends_after_each;
    for (size_t pair = 0; pair < swizzles->count; pair++) {
        if (!swizzles->skipped)
            exchange(session, pair);
        if (sends)
            session->send(session->stage, session_stretch(session, pair * sends, sends));
    }
    session->changed = !swizzles->skipped;
}

static void undo_and_warm(struct session *session)
{
    const struct swizzles *swizzles = session->context;
    for (size_t pair = swizzles->count; session->changed && pair-- > 0;)
        exchange(session, pair);
    session_warm(session);
    session_check_answers(session);
}

static void run_swizzles(const struct job *job, struct trial *trial, struct scenario *scenario,
                         const struct swizzles *swizzles)
{
    if (!swizzles->skipped)
        expect_swizzled(scenario, swizzles);
    experiment_run(job, trial, scenario,
                   (struct experiment){.context = swizzles,
                                       .repetition = REPEAT_REWOUND,
                                       .prepare = prepare_swizzles,
                                       .rewind = undo_and_warm,
                                       .region = swizzle,
                                       .check = session_check_after,
                                       .operations = swizzles->count,
                                       .seconds = swizzles->sends_after_each ? 0.02 : 0.005});
}

void measure_swizzle(const struct job *job, struct trial *trial)
{
    g_autoptr(Scenario) scenario = scenario_new_made_up(job->seed);
    add_families(scenario, trial_number(trial, "classes"), (uint32_t[FAMILIES]){0});
    scenario_finish(scenario);
    struct swizzles swizzles = {.count = FAMILIES};
    for (uint32_t index = 0; index < 2 * FAMILIES; index++)
        swizzles.questions[index] = index / 2 * (scenario->questions->len / FAMILIES) + index % 2;
    run_swizzles(job, trial, scenario, &swizzles);
}

// A seeded send among those that follow the exchange. It reaches a method other than `taken`, if it can.
static uint32_t pick_swizzled(const struct scenario *scenario, size_t pair, uint32_t taken)
{
    const uint32_t *sends = &g_array_index(scenario->order, uint32_t, pair * SENDS_PER_SWIZZLE);
    size_t send = scenario_pick(scenario, SENDS_PER_SWIZZLE);
    for (size_t tried = 0; tried < SENDS_PER_SWIZZLE && method_of(scenario, sends[send]) == taken; tried++)
        send = (send + 1) % SENDS_PER_SWIZZLE;
    return sends[send];
}

void measure_swizzle_and_sends(const struct job *job, struct trial *trial)
{
    struct swizzles swizzles = {.count = entrant_is_uncached(job->entrant) ? 2 : 32,
                                .sends_after_each = SENDS_PER_SWIZZLE,
                                .skipped = trial_is(trial, "sends_alone")};
    g_autoptr(Scenario) scenario = trace_scenario_new(job, 0);
    trace_sample(scenario, job->workload, job->workload->send_count, swizzles.count, SENDS_PER_SWIZZLE);
    trace_ask_linear(scenario);
    for (size_t pair = 0; pair < swizzles.count; pair++) {
        uint32_t *questions = &swizzles.questions[2 * pair];
        questions[0] = pick_swizzled(scenario, pair, FORWARDED);
        questions[1] = pick_swizzled(scenario, pair, method_of(scenario, questions[0]));
    }
    run_swizzles(job, trial, scenario, &swizzles);
}
