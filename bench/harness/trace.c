#include "harness/trace.h"

#include "support/fresh_process.h"
#include "workload/resolver.h"

#include <string.h>

#define CATEGORY_METHODS 4

static struct workload *copy_graph(const struct workload *workload)
{
    struct workload *copy = builder_new(workload_name(workload, workload->name));
    for (uint32_t index = 0; index < workload->image_count; index++)
        builder_copy_image(copy, workload, index);
    return copy;
}

// The root of most of the messages' receivers.
static uint32_t main_root(const struct workload *workload)
{
    g_autofree uint32_t *messages = g_new0(uint32_t, workload->class_count);
    uint32_t best = 0;
    for (uint32_t index = 0; index < workload->message_count; index++) {
        uint32_t root = workload->messages[index].receiver;
        while (workload->classes[root].superclass != NO_CLASS)
            root = workload->classes[root].superclass;
        if (++messages[root] > messages[best])
            best = root;
    }
    return best;
}

// The selector of a seeded send, so that busy ones are the likeliest; if possible, one that a method of the
// root answers, so that overriding it changes answers. A real runtime gets one that only other classes
// define: libobjc2 ignores a late override of a class's own method, and GCC's misses the root's class
// messages.
static name_number selector_in_use(const struct scenario *scenario, const struct resolver *resolver,
                                   uint32_t root, bool real_runtime)
{
    const struct workload *workload = resolver->workload;
    struct trace_message message;
    for (unsigned attempt = 0; attempt < 1000; attempt++) {
        message = workload->messages[workload->sends[scenario_pick(scenario, workload->send_count)]];
        struct trace_message to_root = {root, message.selector, NO_NAME, false};
        const struct definition *of_root = resolver_find(resolver, to_root, ALL_IMAGES);
        if (real_runtime ? !of_root : of_root == resolver_find(resolver, message, ALL_IMAGES))
            return message.selector;
    }
    return real_runtime ? NO_NAME : message.selector;
}

static void add_categories(struct scenario *scenario, const struct job *job, size_t count)
{
    g_autoptr(Resolver) resolver = resolver_new(job->workload);
    uint32_t root = main_root(job->workload);
    bool real_runtime = job->entrant->kind == ENTRANT_RUNTIME;
    for (size_t index = 0; index < count; index++) {
        scenario_add_image(scenario);
        struct span methods = scenario_add_category(scenario, root, CATEGORY_METHODS);
        name_number in_use =
            index % 10 == 0 ? selector_in_use(scenario, resolver, root, real_runtime) : NO_NAME;
        if (in_use != NO_NAME)
            scenario->draft->members[methods.first] =
                builder_copy_name(scenario->draft, job->workload, in_use);
    }
}

struct scenario *trace_scenario_new(const struct job *job, size_t categories)
{
    const struct workload *workload = job->workload;
    struct workload *draft = categories ? copy_graph(workload) : NULL;
    struct scenario *scenario = scenario_new(draft ? draft : workload, draft, job->seed);
    if (draft)
        add_categories(scenario, job, categories);
    for (uint32_t index = 0; index < workload->message_count; index++) {
        struct trace_message message = workload->messages[index];
        name_number selector =
            draft ? builder_copy_name(draft, workload, message.selector) : message.selector;
        scenario_ask_name(scenario, message.receiver, selector, FORWARDED)->to_class = message.to_class;
    }
    scenario_finish(scenario);
    return scenario;
}

void trace_sample(struct scenario *scenario, const struct workload *workload, size_t reach, size_t windows,
                  size_t length)
{
    uint32_t *next = (uint32_t *)g_array_set_size(scenario->order, (guint)(windows * length))->data;
    for (size_t window = 0; window < windows; window++) {
        size_t send = reach * window / windows;
        for (size_t left = length; left > 0;) {
            send %= workload->send_count;
            size_t run = MIN(left, workload->send_count - send);
            memcpy(next, workload->sends + send, run * sizeof *next);
            next += run;
            send += run;
            left -= run;
        }
    }
}

void trace_sample_whole(struct scenario *scenario, const struct job *job)
{
    trace_sample(scenario, job->workload, job->workload->send_count, 256,
                 entrant_is_uncached(job->entrant) ? 64 : 4096);
}

struct oracle {
    struct scenario *scenario;
    struct verdict {
        uintptr_t sum;
        db_imp answers[]; // for each question before the changes, then after them
    } * verdict;
};

// Only the messages that the category names are asked again: `linear` is too slow to replay every send.
static void attach_and_ask(struct session *session, uint32_t image)
{
    const struct scenario *scenario = session->scenario;
    const struct workload *workload = scenario->workload;
    struct span methods =
        workload->categories[workload->images[image].categories.first].members[INSTANCE_METHODS];
    session_load(session, image, 1);
    for (guint index = 0; index < scenario->questions->len; index++)
        if (scenario_question(scenario, index)->selector == workload->members[methods.first])
            loop_each(session->stage->lookup, &session->calls[index], 1, &session->answers[index]);
}

static void ask_linear(void *context)
{
    const struct oracle *oracle = context;
    const struct scenario *scenario = oracle->scenario;
    struct entrant linear = {.kind = ENTRANT_BASELINE, .strategy = db_strategy_named("linear")};
    struct session session = {.scenario = scenario, .entrant = &linear, .reading = &(struct reading){0}};
    size_t count = scenario->questions->len;
    session_open(&session, DB_POLICY_DEFAULT);
    session_launch(&session);
    session_ask(&session);
    memcpy(oracle->verdict->answers, session.answers, count * sizeof(db_imp));

    uint32_t changes = scenario->workload->image_count - scenario->launch_images;
    for (uint32_t change = 0; change < changes && session_is_ok(&session); change++) {
        attach_and_ask(&session, scenario->launch_images + change);
        size_t share = scenario->order->len / changes;
        for (size_t send = change * share; send < (change + 1) * share; send++)
            oracle->verdict->sum +=
                (uintptr_t)session.answers[g_array_index(scenario->order, uint32_t, send)];
    }
    if (!session_is_ok(&session))
        g_error("linear, the reference: %s", session.reading->message);
    memcpy(oracle->verdict->answers + count, session.answers, count * sizeof(db_imp));
    session_close(&session);
}

uintptr_t trace_ask_linear(struct scenario *scenario)
{
    size_t count = scenario->questions->len, bytes = sizeof(struct verdict) + 2 * count * sizeof(db_imp);
    g_autofree struct verdict *verdict = g_malloc0(bytes);
    in_fresh_process(ask_linear, &(struct oracle){scenario, verdict}, verdict, bytes);
    for (size_t index = 0; index < 2 * count; index++) {
        size_t body = body_index(scenario->bodies, verdict->answers[index]);
        scenario_question(scenario, index % count)->answers[index / count] =
            body == NO_BODY ? FORWARDED : (uint32_t)body;
    }
    return verdict->sum;
}
