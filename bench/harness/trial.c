#include "harness/trial.h"

#include "harness/timer.h"

#include <string.h>

// objc4's caches drop their entries as they grow, and settle within four passes. A working set that does not
// fit a design's cache never settles.
#define MOST_WARMING_PASSES 6
#define CHOOSING_STRETCHES 32
#define CHOOSING_LENGTH 4096

void trial_open(struct trial *trial, db_policy policy)
{
    g_autoptr(GError) error = NULL;
    struct strategy_choice choice = {NULL, policy, trial->counting ? db_count_events : NULL, &trial->events};
    trial->stage = contender_stage_new(trial->contender, choice, trial->scenario->workload,
                                       trial->scenario->bodies, &error);
    trial->loops = layout_loops();
    trial->send =
        trial->stage && trial->stage->send ? trial->loops->sends_by_entry : trial->loops->sends_by_lookup;
    if (error)
        trial_fail(trial, "%s", error->message);
    size_t count = trial->scenario->questions->len;
    trial->calls = g_new(struct call, count);
    trial->answers = g_new(db_imp, count);
    trial->handles = g_ptr_array_new();
    // Written now, so that no timed loop pays for their pages.
    for (size_t index = 0; index < count; index++)
        trial->answers[index] = db_nil_method;
}

void trial_close(struct trial *trial)
{
    if (trial->sender)
        trial->sender->close(trial);
    if (trial->stage)
        trial->stage->operations->destroy(trial->stage);
    g_free(trial->calls);
    g_free(trial->answers);
    g_ptr_array_unref(trial->handles);
}

void trial_load(struct trial *trial, uint32_t first, uint32_t count)
{
    const struct workload *workload = trial->scenario->workload;
    if (trial_is_ok(trial) && !trial->stage->operations->load(trial->stage, first, count))
        trial_fail(trial, "cannot load the images from %s on",
                   workload_name(workload, workload->images[first].name));
}

void trial_load_launch_images(struct trial *trial)
{
    trial_load(trial, 0, trial->scenario->launch_images);
}

void trial_load_changes(struct trial *trial)
{
    const struct scenario *scenario = trial->scenario;
    for (uint32_t image = scenario->launch_images; image < scenario->workload->image_count; image++)
        trial_load(trial, image, 1);
}

void trial_bind_some(struct trial *trial, uint32_t first, uint32_t end)
{
    struct stage *stage = trial->stage;
    for (uint32_t index = first; trial_is_ok(trial) && index < end; index++) {
        const struct question *question = scenario_question(trial->scenario, index);
        trial->calls[index] =
            stage->operations->bind(stage, question->class_index, question->to_class, question->reference);
    }
    trial->bound_questions = MAX(trial->bound_questions, end);
}

void trial_bind(struct trial *trial)
{
    trial_bind_some(trial, 0, trial->scenario->questions->len);
}

void trial_launch(struct trial *trial)
{
    trial_load_launch_images(trial);
    trial_bind(trial);
}

void trial_launch_warm(struct trial *trial)
{
    trial_launch(trial);
    trial_warm(trial);
    trial_check_answers(trial);
}

static void ask(struct trial *trial, enum phase phase)
{
    if (trial_is_ok(trial))
        trial->loops->each(trial->stage->lookup, trial->calls,
                           scenario_question_count(trial->scenario, phase), trial->answers);
}

void trial_ask(struct trial *trial)
{
    ask(trial, BEFORE_CHANGES);
}

static bool may_miss(const struct trial *trial)
{
    if (!trial_is_ok(trial) || !trial->stage->runtime || !contender_can(trial->contender, CAN_CACHE))
        return false;
    for (uint32_t index = 0; index < scenario_question_count(trial->scenario, BEFORE_CHANGES); index++)
        if (!db_cached(trial->calls[index].receiver->isa, trial->calls[index].selector, NULL))
            return true;
    return false;
}

void trial_warm(struct trial *trial)
{
    unsigned passes = 0;
    do
        trial_ask(trial);
    while (++passes < MOST_WARMING_PASSES && may_miss(trial));
}

struct db_usage trial_usage(const struct trial *trial)
{
    return trial->stage->runtime ? db_runtime_usage(trial->stage->runtime) : (struct db_usage){0};
}

struct stretch trial_stretch(const struct trial *trial, size_t first, size_t count)
{
    return (struct stretch){trial->calls, &g_array_index(trial->scenario->order, uint32_t, first), count};
}

struct stretch trial_whole_order(const struct trial *trial)
{
    return trial_stretch(trial, 0, trial->scenario->order->len);
}

bool trial_next_leg(struct trial *trial)
{
    const struct scenario *scenario = trial->scenario;
    if (!trial_is_ok(trial) || trial->legs_begun == scenario->legs->len)
        return false;
    trial->done = trial->legs_begun ? trial->leg : (struct leg){.image_end = scenario->launch_images};
    trial->leg = g_array_index(scenario->legs, struct leg, trial->legs_begun++);
    trial->stretch = trial_stretch(trial, trial->done.send_end, trial->leg.send_end - trial->done.send_end);
    return true;
}

void trial_load_leg(struct trial *trial)
{
    for (uint32_t image = trial->done.image_end; image < trial->leg.image_end; image++)
        trial_load(trial, image, 1);
}

void trial_replay(struct trial *trial)
{
    if (trial_is_ok(trial))
        trial->sum = trial->loops->lookups(trial->stage, trial_whole_order(trial));
}

void trial_use_sender(struct trial *trial, struct custom_sender *sender)
{
    trial->sender = sender;
    if (sender && trial_is_ok(trial))
        sender->open(trial);
}

static uintptr_t send(struct trial *trial, struct stretch stretch)
{
    return trial->sender ? trial->sender->send(trial, stretch) : trial->send(trial->stage, stretch);
}

void trial_send(struct trial *trial)
{
    if (trial_is_ok(trial))
        trial->sum = send(trial, trial_whole_order(trial));
}

void trial_send_stretch(struct trial *trial)
{
    if (trial_is_ok(trial))
        trial->sum += send(trial, trial->stretch);
}

// Stretches from all along the trace: which path is faster can differ from one phase of a program to another.
static void try_send(void *context)
{
    const struct trial *trial = context;
    size_t spacing = trial->scenario->order->len / CHOOSING_STRETCHES;
    size_t length = !contender_can(trial->contender, CAN_CACHE) ? spacing / 8 : MIN(spacing, CHOOSING_LENGTH);
    for (size_t index = 0; index < CHOOSING_STRETCHES; index++)
        trial->send(trial->stage, trial_stretch(trial, index * spacing, length));
}

// These times only choose. Reporting the lower of two noisy times would favour contenders that have both.
void trial_launch_to_send(struct trial *trial)
{
    trial_launch_warm(trial);
    if (!trial_is_ok(trial) || !trial->stage->send || trial->counting)
        return;
    trial->send = trial->loops->sends_by_lookup;
    double by_lookup = time_repeated(try_send, trial, 0.002);
    trial->send = trial->loops->sends_by_entry;
    if (by_lookup < time_repeated(try_send, trial, 0.002))
        trial->send = trial->loops->sends_by_lookup;
}

static char *question_describe(const struct scenario *scenario, size_t index)
{
    const struct question *question = scenario_question(scenario, index);
    const struct workload *workload = scenario->workload;
    return g_strdup_printf("%c[%s %s]", question->to_class ? '+' : '-',
                           workload_name(workload, workload->classes[question->class_index].name),
                           workload_name(workload, question->selector));
}

static const char *describe_mistake(const struct trial *trial, size_t index)
{
    db_imp answer = trial->answers[index];
    if (body_index(trial->scenario->bodies, answer) != NO_BODY)
        return "reached the wrong method";
    return answer == db_forward ? "was forwarded" : "reached no method";
}

static void compare_answers(struct trial *trial, enum phase phase)
{
    if (!trial_is_ok(trial) || !contender_can(trial->contender, CAN_ANSWER))
        return;
    for (uint32_t index = 0; index < scenario_question_count(trial->scenario, phase); index++) {
        if (trial->answers[index] == scenario_answer(trial->scenario, index, phase))
            continue;
        g_autofree char *message = question_describe(trial->scenario, index);
        reading_fail(trial->reading, CASE_WRONG_ANSWER, "%s %s%s", message, describe_mistake(trial, index),
                     phase == AFTER_CHANGES ? " after a change" : "");
        return;
    }
}

void trial_check_answers(struct trial *trial)
{
    compare_answers(trial, BEFORE_CHANGES);
}

void trial_ask_and_check(struct trial *trial)
{
    trial_ask(trial);
    trial_check_answers(trial);
}

void trial_check_after(struct trial *trial)
{
    ask(trial, AFTER_CHANGES);
    compare_answers(trial, AFTER_CHANGES);
}

void trial_check_sum(struct trial *trial, uintptr_t expected, enum sum_kind kind)
{
    if (contender_can(trial->contender, CAN_ANSWER) && trial->sum != expected)
        reading_fail(trial->reading, CASE_WRONG_ANSWER, "%s",
                     kind == SUM_OF_ADDRESSES ? "a lookup in the timed loop gave a wrong answer"
                                              : "a send in the timed loop ran the wrong method");
}

static void check_whole_order(struct trial *trial, enum sum_kind kind)
{
    trial_check_sum(trial, scenario_sum(trial->scenario, 0, trial->scenario->order->len, kind), kind);
}

void trial_check_sends(struct trial *trial)
{
    check_whole_order(trial, SUM_OF_RESULTS);
}

void trial_check_replay(struct trial *trial)
{
    struct stretch stretch = trial_whole_order(trial);
    check_whole_order(trial, SUM_OF_ADDRESSES);
    if (!trial->counting || !trial_is_ok(trial))
        return;
    size_t probes = 0;
    for (size_t index = 0; index < stretch.count; index++) {
        struct call call = stretch.calls[stretch.order[index]];
        db_cached(call.receiver->isa, call.selector, &probes);
    }
    reading_count(trial->reading, "probes", probes);
}
