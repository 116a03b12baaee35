#include "harness/trace.h"

#include <string.h>

static void ask_messages(struct scenario *scenario, const struct workload *workload)
{
    struct workload *draft = scenario->draft;
    for (uint32_t index = 0; index < workload->message_count; index++) {
        struct trace_message message = workload->messages[index];
        if (draft)
            message.receiver =
                workload_find_class(draft, workload_name(workload, workload->classes[message.receiver].name));
        scenario_ask_name(scenario, message.receiver, message.selector, FORWARDED)->to_class =
            message.to_class;
    }
}

struct scenario *trace_scenario_new(const struct job *job)
{
    struct scenario *scenario = scenario_new(job->workload, NULL, job->seed);
    ask_messages(scenario, job->workload);
    trace_finish(scenario);
    return scenario;
}

struct scenario *trace_draft_new(const struct job *job)
{
    const struct workload *workload = job->workload;
    struct workload *draft = builder_new_with_names(workload);
    for (int late = 0; late <= 1; late++)
        for (uint32_t index = 0; index < workload->image_count; index++)
            if (workload->images[index].late == late)
                builder_copy_image(draft, workload, index);
    struct scenario *scenario = scenario_new(draft, draft, job->seed);
    scenario_link(scenario);
    ask_messages(scenario, workload);
    return scenario;
}

uint32_t trace_answer(const struct resolver *resolver, const struct question *question, uint32_t images)
{
    struct trace_message message = {.receiver = question->class_index,
                                    .selector = question->selector,
                                    .implementer = NO_NAME,
                                    .to_class = question->to_class};
    const struct definition *found =
        resolver_find(resolver, message, images == resolver->workload->image_count ? ALL_IMAGES : images);
    return found ? found->member : FORWARDED;
}

// The resolver goes by places in the trace. Here an image's place is how many images there are with it.
void trace_place_images(struct scenario *scenario)
{
    for (uint32_t image = 0; scenario->draft && image < scenario->draft->image_count; image++) {
        struct workload_image *entry = &scenario->draft->images[image];
        entry->late |= image >= scenario->launch_images;
        entry->loaded_before_send = entry->late ? image + 1 : 0;
    }
}

void trace_finish(struct scenario *scenario)
{
    trace_place_images(scenario);
    scenario_finish(scenario);
    g_autoptr(Resolver) resolver = resolver_new(scenario->workload);
    uint32_t images = scenario->workload->image_count;
    for (guint index = 0; index < scenario->questions->len; index++) {
        struct question *question = scenario_question(scenario, index);
        uint32_t first = trace_answer(resolver, question, scenario->launch_images);
        question->answers[BEFORE_CHANGES] = first;
        question->answers[AFTER_CHANGES] =
            scenario->launch_images == images ? first : trace_answer(resolver, question, images);
    }
}

static void copy_windows(uint32_t *next, const uint32_t *all, size_t count, size_t reach, size_t windows,
                         size_t length)
{
    for (size_t window = 0; window < windows; window++) {
        size_t send = reach * window / windows;
        for (size_t left = length; left > 0;) {
            send %= count;
            size_t run = MIN(left, count - send);
            memcpy(next, all + send, run * sizeof *next);
            next += run;
            send += run;
            left -= run;
        }
    }
}

void trace_sample(struct scenario *scenario, const struct workload *workload, size_t reach, size_t windows,
                  size_t length)
{
    uint32_t *order = (uint32_t *)g_array_set_size(scenario->order, (guint)(windows * length))->data;
    copy_windows(order, workload->sends, workload->send_count, reach, windows, length);
}

void trace_sample_with_sites(struct scenario *scenario, const struct workload *workload, size_t reach,
                             size_t windows, size_t length)
{
    trace_sample(scenario, workload, reach, windows, length);
    scenario->sites = scenario->own_sites = g_renew(uint32_t, scenario->own_sites, scenario->order->len);
    copy_windows(scenario->own_sites, workload->sites, workload->send_count, reach, windows, length);
}

void trace_sample_whole(struct scenario *scenario, const struct job *job)
{
    trace_sample(scenario, job->workload, job->workload->send_count, 256,
                 contender_can(job->contender, CAN_CACHE) ? (job->mode == MODE_QUICK ? 1024 : 4096) : 64);
}

// A class's own methods arrive with it, so only a category can change an answer that has been given.
static void mark_selectors(const struct workload *workload, uint32_t image, uint32_t *marks, uint32_t mark)
{
    struct span categories = workload->images[image].categories;
    for (uint32_t index = categories.first; index < categories.first + categories.count; index++) {
        const struct span *lists = workload->categories[index].members;
        for (const struct span *list = lists + INSTANCE_METHODS; list <= lists + CLASS_METHODS; list++)
            for (uint32_t member = list->first; member < list->first + list->count; member++)
                marks[workload->members[member]] = mark;
    }
}

uintptr_t trace_sum_of_legs(const struct scenario *scenario, enum sum_kind kind)
{
    g_autoptr(Resolver) resolver = resolver_new(scenario->workload);
    g_autofree uint32_t *changed_in = g_new0(uint32_t, scenario->workload->name_count); // by selector: a leg
    g_autofree uintptr_t *summands = g_new0(uintptr_t, scenario->questions->len);
    struct leg done = {.image_end = scenario->launch_images};
    uintptr_t sum = 0;
    for (uint32_t number = 1; number <= scenario->legs->len; number++) {
        struct leg leg = g_array_index(scenario->legs, struct leg, number - 1);
        for (uint32_t image = done.image_end; image < leg.image_end; image++)
            mark_selectors(scenario->workload, image, changed_in, number);
        for (uint32_t index = 0; index < leg.question_end; index++) {
            const struct question *question = scenario_question(scenario, index);
            if (index >= done.question_end || changed_in[question->selector] == number)
                summands[index] =
                    scenario_summand(scenario, trace_answer(resolver, question, leg.image_end), kind);
        }
        for (size_t send = done.send_end; send < leg.send_end; send++)
            sum += summands[g_array_index(scenario->order, uint32_t, send)];
        done = leg;
    }
    return sum;
}
