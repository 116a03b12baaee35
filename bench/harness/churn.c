#include "harness/churn.h"

enum {
    CATEGORY_METHODS = 4,
    RARITY = 10,
    SENDS_TRIED = 1000, // for one category's overrides
    SENDS_WEIGHED = 65536
};

// The root of most of the messages' receivers.
static uint32_t main_root(const struct scenario *scenario)
{
    const struct workload *workload = scenario->workload;
    g_autofree uint32_t *messages = g_new0(uint32_t, workload->class_count);
    uint32_t best = 0;
    for (guint index = 0; index < scenario->questions->len; index++) {
        uint32_t root = scenario_question(scenario, index)->class_index;
        while (workload->classes[root].superclass != NO_CLASS)
            root = workload->classes[root].superclass;
        if (++messages[root] > messages[best])
            best = root;
    }
    return best;
}

// By the sends to instances of each class and its subclasses. NO_CLASS if no such class gets any.
static uint32_t busiest_class(const struct scenario *scenario, const struct workload *trace,
                              bool with_subclasses)
{
    const struct workload_class *classes = scenario->workload->classes;
    uint32_t count = scenario->workload->class_count, best = NO_CLASS;
    g_autofree uint32_t *sends = g_new0(uint32_t, count);
    g_autofree bool *has_subclasses = g_new0(bool, count);
    for (size_t step = 0; step < SENDS_WEIGHED; step++) {
        const struct question *question =
            scenario_question(scenario, trace->sends[step * trace->send_count / SENDS_WEIGHED]);
        for (uint32_t cls = question->class_index; !question->to_class && cls != NO_CLASS;
             cls = classes[cls].superclass)
            sends[cls]++;
    }
    for (uint32_t cls = 0; cls < count; cls++)
        if (classes[cls].superclass != NO_CLASS)
            has_subclasses[classes[cls].superclass] = true;
    for (uint32_t cls = 0; cls < count; cls++)
        if (classes[cls].superclass != NO_CLASS && has_subclasses[cls] == with_subclasses &&
            sends[cls] > (best == NO_CLASS ? 0 : sends[best]))
            best = cls;
    return best;
}

struct overrider {
    struct scenario *scenario;
    const struct workload *trace;
    uint32_t host;
    uint32_t *hidden;   // for each question, the method that the host answers its selector with, or FORWARDED
    bool *is_eligible;  // for each question
    uint32_t *taken_by; // for each selector, the last category that named it, from 1
};

static bool is_under(const struct workload *workload, uint32_t cls, uint32_t ancestor)
{
    while (cls != ancestor && cls != NO_CLASS)
        cls = workload->classes[cls].superclass;
    return cls == ancestor;
}

// An override changes a question's answer if that comes from the host or above it.
static void find_eligible(const struct overrider *overrider, bool true_overrides)
{
    const struct scenario *scenario = overrider->scenario;
    g_autoptr(Resolver) resolver = resolver_new(scenario->workload);
    uint32_t images = scenario->workload->image_count;
    for (guint index = 0; index < scenario->questions->len; index++) {
        const struct question *question = scenario_question(scenario, index);
        uint32_t hidden = overrider->hidden[index] = trace_answer(
            resolver, &(struct question){overrider->host, .selector = question->selector}, images);
        overrider->is_eligible[index] =
            true_overrides ? hidden != FORWARDED &&
                                 is_under(scenario->workload, question->class_index, overrider->host) &&
                                 hidden == trace_answer(resolver, question, images)
                           : hidden == FORWARDED;
    }
}

struct imitation {
    uint32_t method, hidden;
};

// When seeded sends do not bring enough, the rest are the first in use. There may still be too few.
static void override_some(const struct overrider *overrider, struct span methods, size_t count,
                          GArray *imitations)
{
    struct scenario *scenario = overrider->scenario;
    const struct workload *trace = overrider->trace;
    uint32_t done = 0, category = scenario->draft->category_count;
    for (uint32_t attempt = 0; done < count && attempt < SENDS_TRIED + trace->message_count; attempt++) {
        uint32_t index = attempt < SENDS_TRIED ? trace->sends[scenario_pick(scenario, trace->send_count)]
                                               : attempt - SENDS_TRIED;
        name_number selector = trace->messages[index].selector;
        if (!overrider->is_eligible[index] || overrider->taken_by[selector] == category)
            continue;
        overrider->taken_by[selector] = category;
        struct imitation imitation = {methods.first + done++, overrider->hidden[index]};
        scenario->draft->members[imitation.method] = selector;
        if (imitation.hidden != FORWARDED)
            g_array_append_val(imitations, imitation);
    }
}

struct scenario *churn_scenario_new(const struct job *job, struct churn churn)
{
    struct scenario *scenario = trace_draft_new(job);
    uint32_t host = churn.host == HOST_ROOT
                        ? NO_CLASS
                        : busiest_class(scenario, job->workload, churn.host == HOST_MIDDLE);
    g_autofree uint32_t *hidden = g_new(uint32_t, scenario->questions->len);
    g_autofree bool *is_eligible = g_new(bool, scenario->questions->len);
    g_autofree uint32_t *taken_by = g_new0(uint32_t, job->workload->name_count);
    struct overrider overrider = {scenario, job->workload, host == NO_CLASS ? main_root(scenario) : host,
                                  hidden,   is_eligible,   taken_by};
    find_eligible(&overrider, contender_can(job->contender, CAN_OVERRIDE));

    g_autoptr(GArray) imitations = g_array_new(FALSE, FALSE, sizeof(struct imitation));
    for (size_t index = 0; index < churn.categories; index++) {
        size_t overrides = churn.overrides == RARE_OVERRIDES ? index % RARITY == 0 : churn.overrides;
        scenario_add_image(scenario);
        override_some(&overrider,
                      scenario_add_category(scenario, overrider.host, MAX(CATEGORY_METHODS, overrides)),
                      overrides, imitations);
    }
    trace_finish(scenario);
    scenario->override_count = imitations->len;
    for (guint index = 0; churn.imitating && index < imitations->len; index++) {
        struct imitation imitation = g_array_index(imitations, struct imitation, index);
        body_imitate(scenario->bodies, imitation.method, imitation.hidden);
    }
    return scenario;
}

const struct axis churn_interval = {.name = "interval",
                                    .title = "Sends between categories",
                                    .points = {"10000", [MODE_FULL] = "625,2500,10000,40000,160000"},
                                    .centre = "10000",
                                    .implied = true,
                                    .least = 100,
                                    .most = CHURN_SENDS,
                                    .many = "a category every # sends"};

void churn_add_legs(struct scenario *scenario, size_t length)
{
    for (uint32_t number = 1; scenario->launch_images + number <= scenario->workload->image_count; number++) {
        struct leg leg = {scenario->launch_images + number, scenario->questions->len, number * length};
        g_array_append_val(scenario->legs, leg);
    }
}
