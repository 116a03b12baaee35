// Adding, replacing and swizzling methods while caches are warm.
#include "harness/trace.h"
#include "suites/mutate.h"

#define FAMILIES 64 // of classes, at most; each is changed once
#define SENDS_PER_SWIZZLE 10000

struct families {
    size_t count;
    uint32_t bases[FAMILIES], first_questions[FAMILIES];
};

// Each subclass is asked for its base's two methods.
static struct families add_families(struct scenario *scenario, const struct job *job)
{
    size_t classes = axis_number(&mutated_classes, job->params);
    struct families families = {.count = MIN(classes, FAMILIES)};
    for (size_t family = 0; family < families.count; family++) {
        families.first_questions[family] = scenario->questions->len;
        families.bases[family] = scenario_add_family(scenario, (classes + family) / families.count, 2);
    }
    return families;
}

// Every method and question of the scenario becomes one of the class side.
static void move_to_class_side(struct scenario *scenario)
{
    for (uint32_t index = 0; index < scenario->draft->class_count; index++) {
        struct span *lists = scenario->draft->classes[index].members;
        lists[CLASS_METHODS] = lists[INSTANCE_METHODS];
        lists[INSTANCE_METHODS] = (struct span){0};
    }
    for (guint index = 0; index < scenario->questions->len; index++)
        scenario_question(scenario, index)->to_class = true;
}

// The late questions go in pairs: the base, which gets the method, and a subclass, which inherits it.
static void add_methods(struct trial *trial)
{
    const struct scenario *scenario = trial->scenario;
    struct stage *stage = trial->stage;
    for (guint index = scenario_question_count(scenario, BEFORE_CHANGES); index < scenario->questions->len;
         index += 2)
        if (!stage->operations->add_method(stage, trial->calls[index],
                                           scenario_answer(scenario, index, AFTER_CHANGES)))
            trial_fail(trial, "it refused to add a method");
}

static void replace_methods(struct trial *trial)
{
    const struct scenario *scenario = trial->scenario;
    struct stage *stage = trial->stage;
    for (guint index = scenario_question_count(scenario, BEFORE_CHANGES); index < scenario->questions->len;
         index += 2)
        if (!stage->operations->replace_method(stage, trial->calls[index],
                                               scenario_answer(scenario, index, AFTER_CHANGES)))
            trial_fail(trial, "it found no method to replace");
}

// Each family's base and first subclass get a late question, for a new selector or the base's first.
static struct families add_changed_families(struct scenario *scenario, const struct job *job, bool adding)
{
    struct families families = add_families(scenario, job);
    for (size_t family = 0; family < families.count; family++) {
        uint32_t base = families.bases[family];
        name_number selector = adding ? scenario_new_selector(scenario)
                                      : scenario->draft->members[scenario_methods(scenario, base).first];
        scenario_ask_name(scenario, base, selector, FORWARDED);
        scenario_ask_name(scenario, base + 1, selector, FORWARDED);
        scenario->late_questions += 2;
    }
    return families;
}

static void measure_change(struct job *job)
{
    g_autoptr(Scenario) scenario = scenario_new_made_up(job->seed);
    bool replacing = job_measures(job, "replace_method");
    struct families families = add_changed_families(scenario, job, !replacing);
    if (job_measures(job, "add_class_method"))
        move_to_class_side(scenario);
    scenario_finish(scenario);
    // A selector reference has a body that no method uses.
    for (guint index = 0; index < scenario->questions->len; index++) {
        struct question *question = scenario_question(scenario, index);
        if (index >= scenario_question_count(scenario, BEFORE_CHANGES) || (replacing && index % 2 == 0))
            question->answers[AFTER_CHANGES] = question->reference;
    }
    job_time(job, scenario,
             (struct timing){.repetition = REPEAT_FORKED,
                             .prepare = trial_launch_warm,
                             .region = replacing ? replace_methods : add_methods,
                             .check = trial_check_after,
                             .operations = families.count,
                             .seconds = 0.002});
}

// Exchange N swaps the methods that answer questions[2N] and questions[2N + 1].
struct swizzles {
    uint32_t questions[2 * FAMILIES];
    size_t count;
    size_t sends_after_each;
    bool skipped;  // to time the sends alone
    uintptr_t sum; // that the sends should give
};

static uint32_t method_of(const struct scenario *scenario, uint32_t question)
{
    return scenario_question(scenario, question)->answers[BEFORE_CHANGES];
}

// Makes the exchanges in a table of each method's body.
static void expect_swizzled(struct scenario *scenario, struct swizzles *swizzles)
{
    g_autofree uint32_t *bodies = g_new(uint32_t, scenario->workload->member_count);
    for (uint32_t method = 0; method < scenario->workload->member_count; method++)
        bodies[method] = method;
    for (size_t pair = 0, send = 0; pair < swizzles->count; pair++) {
        uint32_t first = method_of(scenario, swizzles->questions[2 * pair]), body = bodies[first];
        uint32_t second = swizzles->skipped ? first : method_of(scenario, swizzles->questions[2 * pair + 1]);
        bodies[first] = bodies[second];
        bodies[second] = body;
        for (; send < (pair + 1) * swizzles->sends_after_each; send++)
            swizzles->sum += scenario_summand(
                scenario, bodies[method_of(scenario, g_array_index(scenario->order, uint32_t, send))],
                SUM_OF_RESULTS);
    }
    for (guint index = 0; index < scenario->questions->len; index++)
        scenario_question(scenario, index)->answers[AFTER_CHANGES] = bodies[method_of(scenario, index)];
}

static void prepare_swizzles(struct trial *trial)
{
    const struct swizzles *swizzles = trial->context;
    struct stage *stage = trial->stage;
    (swizzles->sends_after_each ? trial_launch_to_send : trial_launch_warm)(trial);
    for (size_t index = 0; trial_is_ok(trial) && index < 2 * swizzles->count; index++) {
        void *method = stage->operations->find_method(stage, trial->calls[swizzles->questions[index]]);
        if (!method)
            trial_fail(trial, "it cannot find a method to swizzle");
        g_ptr_array_add(trial->handles, method);
    }
}

static void exchange(struct trial *trial, size_t pair)
{
    void **methods = &trial->handles->pdata[2 * pair];
    trial->stage->operations->exchange(trial->stage, methods[0], methods[1]);
}

static void swizzle(struct trial *trial)
{
    const struct swizzles *swizzles = trial->context;
    size_t sends = swizzles->sends_after_each;
    trial->sum = 0;
    for (size_t pair = 0; pair < swizzles->count; pair++) {
        if (!swizzles->skipped)
            exchange(trial, pair);
        if (sends)
            trial->sum += trial->send(trial->stage, trial_stretch(trial, pair * sends, sends));
    }
    trial->changed = !swizzles->skipped;
}

static void undo_and_warm(struct trial *trial)
{
    const struct swizzles *swizzles = trial->context;
    for (size_t pair = swizzles->count; trial->changed && pair-- > 0;)
        exchange(trial, pair);
    trial_warm(trial);
    trial_check_answers(trial);
}

static void check_swizzled(struct trial *trial)
{
    trial_check_after(trial);
    trial_check_sum(trial, ((const struct swizzles *)trial->context)->sum, SUM_OF_RESULTS);
}

static void run_swizzles(struct job *job, struct scenario *scenario, struct swizzles *swizzles)
{
    expect_swizzled(scenario, swizzles);
    job_time(job, scenario,
             (struct timing){.context = swizzles,
                             .repetition = REPEAT_REWOUND,
                             .prepare = prepare_swizzles,
                             .rewind = undo_and_warm,
                             .region = swizzle,
                             .check = check_swizzled,
                             .operations = swizzles->count,
                             .seconds = swizzles->sends_after_each ? 0.008 : 0.002});
}

static void measure_swizzle(struct job *job)
{
    g_autoptr(Scenario) scenario = scenario_new_made_up(job->seed);
    struct families families = add_families(scenario, job);
    scenario_finish(scenario);
    struct swizzles swizzles = {.count = families.count};
    for (uint32_t index = 0; index < 2 * families.count; index++)
        swizzles.questions[index] = families.first_questions[index / 2] + index % 2;
    run_swizzles(job, scenario, &swizzles);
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

static void measure_swizzle_and_sends(struct job *job)
{
    struct swizzles swizzles = {.count = !contender_can(job->contender, CAN_CACHE) ? 2 : 32,
                                .sends_after_each = SENDS_PER_SWIZZLE,
                                .skipped = job_measures(job, "sends_alone")};
    g_autoptr(Scenario) scenario = trace_scenario_new(job);
    trace_sample(scenario, job->workload, job->workload->send_count, swizzles.count, SENDS_PER_SWIZZLE);
    for (size_t pair = 0; pair < swizzles.count; pair++) {
        uint32_t *questions = &swizzles.questions[2 * pair];
        questions[0] = pick_swizzled(scenario, pair, FORWARDED);
        questions[1] = pick_swizzled(scenario, pair, method_of(scenario, questions[0]));
    }
    run_swizzles(job, scenario, &swizzles);
}

const struct metric method_metrics[] = {
    {.name = "add_method",
     .unit = "ns",
     .title = "Add an instance method",
     .quantity = "Time per method",
     .explanation =
         "Adding a method to a class in use. A rising line visits classes that the change may affect.",
     .axes = {&mutated_classes},
     .needs = CAN_ADD_METHOD,
     .is_wanted = plays_mutated_classes,
     .measure = measure_change},
    {.name = "add_class_method",
     .unit = "ns",
     .title = "Add a class method",
     .quantity = "Time per method",
     .explanation = "The same on the class side. Adding a class method makes objc4-680 flush every metaclass "
                    "under the root, and not only the class's own subclasses.",
     .axes = {&mutated_classes},
     .needs = CAN_ADD_METHOD,
     .is_wanted = plays_mutated_classes,
     .measure = measure_change},
    {.name = "replace_method",
     .unit = "ns",
     .title = "Replace a method",
     .quantity = "Time per method",
     .explanation = "class_replaceMethod, which is told the method's class and so need visit only its "
                    "subclasses. Compare it with the exchange.",
     .axes = {&mutated_classes},
     .needs = CAN_REPLACE_METHOD,
     .is_wanted = plays_mutated_classes,
     .measure = measure_change},
    {.name = "swizzle",
     .unit = "ns",
     .title = "Exchange two methods",
     .quantity = "Time per exchange",
     .explanation = "method_exchangeImplementations, which is not told the methods' classes. A rising line "
                    "visits the cache of every class.",
     .axes = {&mutated_classes},
     .needs = CAN_EXCHANGE,
     .is_wanted = plays_mutated_classes,
     .measure = measure_swizzle},
    {.name = "swizzle_and_sends",
     .unit = "ns",
     .title = "Swizzle, then sends",
     .quantity = "Time for both",
     .explanation = "An exchange and the sends that follow it. The gap from the sends alone is the swizzle's "
                    "whole cost.",
     .needs = CAN_EXCHANGE | CAN_REACH_SUBCLASSES,
     .workloads = FIRST_WORKLOAD,
     .is_wanted = is_featured,
     .measure = measure_swizzle_and_sends},
    {.name = "sends_alone",
     .unit = "ns",
     .title = "The same sends alone",
     .quantity = "Time for the sends",
     .explanation = "The sends that follow a swizzle, without the swizzle.",
     .needs = CAN_EXCHANGE | CAN_REACH_SUBCLASSES,
     .workloads = FIRST_WORKLOAD,
     .is_wanted = is_featured,
     .measure = measure_swizzle_and_sends},
    {0}};
