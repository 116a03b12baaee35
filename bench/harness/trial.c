#include "harness/trial.h"

#include "harness/timer.h"

#include <string.h>

// objc4's caches drop their entries as they grow, and settle within four passes. A working set that does not
// fit a design's cache never settles.
#define MOST_WARMING_PASSES 6
#define SEND_TRIAL_STRETCHES 32
#define SEND_TRIAL_LENGTH 4096

bool entrant_is_uncached(const struct entrant *entrant)
{
    return entrant->strategy && !entrant->strategy->fill && !entrant->strategy->invalidate;
}

static bool gives_answers(const struct session *session)
{
    return session->entrant->kind != ENTRANT_LIMIT || strcmp(session->entrant->name, "floor") == 0;
}

void session_fail(struct session *session, const char *format, ...)
{
    if (!session_is_ok(session))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(session->reading->message, sizeof session->reading->message, format, arguments);
    va_end(arguments);
    session->reading->status = READING_FAILED;
}

void session_count(struct session *session, const char *name, uint64_t value)
{
    struct reading *reading = session->reading;
    g_assert(reading->count_count < G_N_ELEMENTS(reading->counts));
    reading->counts[reading->count_count].name = name;
    reading->counts[reading->count_count++].value = value;
}

static struct stage *build_stage(struct session *session, db_policy policy, GError **error)
{
    const struct scenario *scenario = session->scenario;
    const struct entrant *entrant = session->entrant;
    if (entrant->kind == ENTRANT_RUNTIME)
        return real_runtime_stage_new(entrant->library, scenario->workload, scenario->bodies, error);
    if (entrant->kind == ENTRANT_LIMIT)
        return gives_answers(session) ? floor_stage_new(scenario->workload, scenario->bodies)
                                      : empty_call_stage_new(scenario->workload);
    struct strategy_choice choice = {entrant->strategy, policy, session->counting ? db_count_events : NULL,
                                     &session->events};
    return strategy_stage_new(choice, scenario->workload, scenario->bodies);
}

void session_open(struct session *session, db_policy policy)
{
    g_autoptr(GError) error = NULL;
    session->stage = build_stage(session, policy, &error);
    if (error)
        session_fail(session, "%s", error->message);
    size_t count = session->scenario->questions->len;
    session->calls = g_new(struct call, count);
    session->answers = g_new(db_imp, count);
    session->handles = g_ptr_array_new();
    // Written now, so that no timed loop pays for their pages.
    for (size_t index = 0; index < count; index++)
        session->answers[index] = db_nil_method;
}

void session_close(struct session *session)
{
    if (session->stage)
        session->stage->operations->destroy(session->stage);
    g_free(session->calls);
    g_free(session->answers);
    g_ptr_array_unref(session->handles);
}

void session_load(struct session *session, uint32_t first, uint32_t count)
{
    const struct workload *workload = session->scenario->workload;
    if (session_is_ok(session) && !session->stage->operations->load(session->stage, first, count))
        session_fail(session, "cannot load the images from %s on",
                     workload_name(workload, workload->images[first].name));
}

void session_load_launch_images(struct session *session)
{
    session_load(session, 0, session->scenario->launch_images);
}

void session_load_changes(struct session *session)
{
    const struct scenario *scenario = session->scenario;
    for (uint32_t image = scenario->launch_images; image < scenario->workload->image_count; image++)
        session_load(session, image, 1);
}

void session_bind(struct session *session)
{
    struct stage *stage = session->stage;
    for (guint index = 0; session_is_ok(session) && index < session->scenario->questions->len; index++) {
        const struct question *question = scenario_question(session->scenario, index);
        session->calls[index] =
            stage->operations->bind(stage, question->class_index, question->to_class, question->reference);
    }
}

void session_launch(struct session *session)
{
    session_load_launch_images(session);
    session_bind(session);
}

void session_launch_warm(struct session *session)
{
    session_launch(session);
    session_warm(session);
    session_check_answers(session);
}

static void ask(struct session *session, enum phase phase)
{
    if (session_is_ok(session))
        loop_each(session->stage->lookup, session->calls, scenario_question_count(session->scenario, phase),
                  session->answers);
}

void session_ask(struct session *session)
{
    ask(session, BEFORE_CHANGES);
}

static bool may_miss(const struct session *session)
{
    if (!session_is_ok(session) || !session->stage->runtime || entrant_is_uncached(session->entrant))
        return false;
    for (uint32_t index = 0; index < scenario_question_count(session->scenario, BEFORE_CHANGES); index++)
        if (!db_cached(session->calls[index].receiver->isa, session->calls[index].selector, NULL))
            return true;
    return false;
}

void session_warm(struct session *session)
{
    unsigned passes = 0;
    do
        session_ask(session);
    while (++passes < MOST_WARMING_PASSES && may_miss(session));
}

struct db_usage session_usage(const struct session *session)
{
    return session->stage->runtime ? db_runtime_usage(session->stage->runtime) : (struct db_usage){0};
}

struct stretch session_stretch(const struct session *session, size_t first, size_t count)
{
    return (struct stretch){session->calls, &g_array_index(session->scenario->order, uint32_t, first), count};
}

struct stretch session_whole_order(const struct session *session)
{
    return session_stretch(session, 0, session->scenario->order->len);
}

void session_replay(struct session *session)
{
    if (session_is_ok(session))
        session->sum = loop_lookups(session->stage->lookup, session_whole_order(session));
}

// Stretches from all along the trace: which path is faster can differ from one phase of a program to another.
static void try_send(void *context)
{
    const struct session *session = context;
    size_t spacing = session->scenario->order->len / SEND_TRIAL_STRETCHES;
    size_t length = entrant_is_uncached(session->entrant) ? spacing / 8 : MIN(spacing, SEND_TRIAL_LENGTH);
    for (size_t index = 0; index < SEND_TRIAL_STRETCHES; index++)
        session->send(session->stage, session_stretch(session, index * spacing, length));
}

// The trial only chooses. Reporting the lower of two noisy times would favour contenders that have both.
void session_launch_to_send(struct session *session)
{
    session_launch_warm(session);
    session->send = loop_sends_by_lookup;
    if (!session_is_ok(session) || !session->stage->send || session->counting)
        return;
    double by_lookup = time_repeated(try_send, session, 0.002);
    session->send = loop_sends_by_entry;
    if (by_lookup < time_repeated(try_send, session, 0.002))
        session->send = loop_sends_by_lookup;
}

static char *question_describe(const struct scenario *scenario, size_t index)
{
    const struct question *question = scenario_question(scenario, index);
    const struct workload *workload = scenario->workload;
    return g_strdup_printf("%c[%s %s]", question->to_class ? '+' : '-',
                           workload_name(workload, workload->classes[question->class_index].name),
                           workload_name(workload, question->selector));
}

static const char *describe_mistake(const struct session *session, size_t index)
{
    db_imp answer = session->answers[index];
    if (body_index(session->scenario->bodies, answer) != NO_BODY)
        return "reached the wrong method";
    return answer == db_forward ? "was forwarded" : "reached no method";
}

static void compare_answers(struct session *session, enum phase phase)
{
    if (!session_is_ok(session) || !gives_answers(session))
        return;
    for (uint32_t index = 0; index < scenario_question_count(session->scenario, phase); index++) {
        if (session->answers[index] == scenario_answer(session->scenario, index, phase))
            continue;
        g_autofree char *message = question_describe(session->scenario, index);
        session_fail(session, "%s %s%s", message, describe_mistake(session, index),
                     phase == AFTER_CHANGES ? " after a change" : "");
        session->reading->status = READING_WRONG_ANSWER;
        return;
    }
}

void session_check_answers(struct session *session)
{
    compare_answers(session, BEFORE_CHANGES);
}

void session_check_after(struct session *session)
{
    ask(session, AFTER_CHANGES);
    compare_answers(session, AFTER_CHANGES);
}

void session_check_sum(struct session *session, uintptr_t expected)
{
    if (!session_is_ok(session) || !gives_answers(session) || session->sum == expected)
        return;
    session_fail(session, "a lookup in the timed loop gave a wrong answer");
    session->reading->status = READING_WRONG_ANSWER;
}

void session_check_replay(struct session *session)
{
    struct stretch stretch = session_whole_order(session);
    session_check_sum(session, scenario_sum(session->scenario, 0, stretch.count, BEFORE_CHANGES));
    if (!session->counting || !session_is_ok(session))
        return;
    size_t probes = 0;
    for (size_t index = 0; index < stretch.count; index++) {
        struct call call = stretch.calls[stretch.order[index]];
        db_cached(call.receiver->isa, call.selector, &probes);
    }
    session_count(session, "probes", probes);
}
