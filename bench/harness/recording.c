#include "harness/recording.h"

#include "workload/site_graph.h"

enum {
    THINNED_SENDS = 65536, // at least, for a contender with no cache
    THINNED_RUN = 16,
    NUMBERS_PER_PAGE = 1024
};

static void rename_overrides(struct scenario *scenario, const struct resolver *resolver,
                             const struct workload_category *category)
{
    struct workload *draft = scenario->draft;
    for (int kind = INSTANCE_METHODS; kind <= CLASS_METHODS; kind++) {
        struct span list = category->members[kind];
        for (uint32_t member = list.first; member < list.first + list.count; member++) {
            struct question question = {category->class_index, draft->members[member],
                                        .to_class = kind == CLASS_METHODS};
            if (trace_answer(resolver, &question, category->image) != FORWARDED)
                draft->members[member] = scenario_new_selector(scenario);
        }
    }
}

static void remove_late_overrides(struct scenario *scenario)
{
    const struct workload *draft = scenario->draft;
    g_autoptr(Resolver) resolver = resolver_new(draft);
    for (uint32_t index = 0; index < draft->category_count; index++) {
        const struct workload_category *category = &draft->categories[index];
        if (category->class_index != NO_CLASS && category->image >= scenario->launch_images &&
            draft->classes[category->class_index].image < category->image)
            rename_overrides(scenario, resolver, category);
    }
}

// How many images, from `loaded` up, it takes for the question's class, selector and answer to be there.
static uint32_t images_needed(const struct resolver *resolver, const struct question *question,
                              uint32_t loaded)
{
    const struct workload *workload = resolver->workload;
    loaded = MAX(loaded, MAX(workload->classes[question->class_index].image, question->reference_image) + 1);
    while (loaded < workload->image_count && trace_answer(resolver, question, loaded) == FORWARDED)
        loaded++;
    return loaded;
}

// `places` has the recorded place of each image. Messages are numbered in order of first use.
static void add_legs(struct scenario *scenario, const uint64_t *places)
{
    g_autoptr(Resolver) resolver = resolver_new(scenario->workload);
    const uint32_t *order = (const uint32_t *)(const void *)scenario->order->data;
    uint32_t images = scenario->workload->image_count;
    struct leg leg = {.image_end = scenario->launch_images};
    for (size_t count = scenario->order->len; leg.send_end < count; leg.send_end++) {
        size_t arrival = leg.image_end < images ? MIN(places[leg.image_end], count - 1) : count - 1;
        leg.send_end = find_number(order, leg.send_end, arrival, leg.question_end);
        uint32_t needed = leg.image_end;
        while (needed < images && places[needed] <= leg.send_end)
            needed++;
        bool is_new = order[leg.send_end] == leg.question_end;
        if (is_new)
            needed = images_needed(resolver, scenario_question(scenario, leg.question_end), needed);
        if (needed > leg.image_end)
            g_array_append_val(scenario->legs, leg);
        leg.image_end = needed;
        leg.question_end += is_new;
    }
    g_array_append_val(scenario->legs, leg);
    if (leg.image_end < images) { // those that arrived after the last send
        leg.image_end = images;
        g_array_append_val(scenario->legs, leg);
    }
}

struct scenario *recording_scenario_new(const struct job *job)
{
    struct scenario *scenario = trace_draft_new(job);
    const struct workload *draft = scenario->draft;
    g_autofree uint64_t *places = g_new(uint64_t, draft->image_count);
    for (uint32_t image = 0; image < draft->image_count; image++) {
        places[image] = draft->images[image].loaded_before_send;
        scenario->launch_images -= draft->images[image].late;
    }
    trace_place_images(scenario);
    if (!contender_can(job->contender, CAN_OVERRIDE))
        remove_late_overrides(scenario);
    trace_finish(scenario);
    scenario_send_whole_trace(scenario, job->workload);
    if (!contender_can(job->contender, CAN_LOAD)) // a limit has its final answers from the first
        memset(places, 0, draft->image_count * sizeof *places);
    add_legs(scenario, places);
    return scenario;
}

struct replay {
    struct custom_sender *sender;
    double scale; // how many sends each one that is made stands for
    uintptr_t sum;
};

// With no cache, a send costs the same whatever came before it, so a sample can stand for them all.
static double thin_out(struct scenario *scenario)
{
    size_t all = scenario->order->len, period = all / THINNED_SENDS * THINNED_RUN, send = 0;
    if (period == 0)
        return 1;
    GArray *order = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    uint32_t *sites = g_new(uint32_t, (all / period + 1) * THINNED_RUN);
    for (guint index = 0; index < scenario->legs->len; index++) {
        struct leg *leg = &g_array_index(scenario->legs, struct leg, index);
        while (send < leg->send_end) {
            sites[order->len] = scenario->sites[send];
            g_array_append_val(order, g_array_index(scenario->order, uint32_t, send));
            send += send % period == THINNED_RUN - 1 ? period - THINNED_RUN + 1 : 1;
        }
        leg->send_end = order->len;
    }
    scenario->order = order;
    scenario->sites = scenario->own_sites = sites;
    return (double)all / order->len;
}

// A first send also realizes its class, which must not be scaled up with the sample.
static void ask_new_questions(struct trial *trial)
{
    uint32_t first = trial->done.question_end;
    trial->loops->each(trial->stage->lookup, trial->calls + first, trial->leg.question_end - first,
                       trial->answers + first);
}

// A fresh process has yet to map the workload's pages, which no timed send should pay for.
static void touch_pages(const volatile uint32_t *numbers, size_t count)
{
    for (size_t index = 0; index < count; index += NUMBERS_PER_PAGE)
        (void)numbers[index];
}

static void prepare_recording(struct trial *trial)
{
    trial_use_sender(trial, ((const struct replay *)trial->context)->sender);
    touch_pages((const uint32_t *)(const void *)trial->scenario->order->data, trial->scenario->order->len);
    if (trial->sender)
        touch_pages(trial->scenario->sites, trial->scenario->order->len);
}

// Between the timed steps, the harness copies receivers and selectors into its table of calls.
static double sample_recording(struct trial *trial)
{
    const struct replay *replay = trial->context;
    double time = time_step(trial_load_launch_images, trial);
    while (trial_next_leg(trial)) {
        time += time_step(trial_load_leg, trial);
        trial_bind_some(trial, trial->done.question_end, trial->leg.question_end);
        if (replay->scale > 1 && trial_is_ok(trial))
            time += time_step(ask_new_questions, trial);
        time += replay->scale * time_step(trial_send_stretch, trial);
    }
    return time;
}

static void check_recording(struct trial *trial)
{
    trial_check_sum(trial, ((const struct replay *)trial->context)->sum, SUM_OF_RESULTS);
    trial_check_after(trial);
}

void recording_time_through(struct job *job, struct custom_sender *sender)
{
    g_autoptr(Scenario) scenario = recording_scenario_new(job);
    bool caches = contender_can(job->contender, CAN_CACHE) || (sender && sender->caches);
    struct replay replay = {.sender = sender, .scale = caches ? 1 : thin_out(scenario)};
    replay.sum = trace_sum_of_legs(scenario, SUM_OF_RESULTS);
    job_time(job, scenario,
             (struct timing){.context = &replay,
                             .repetition = REPEAT_FORKED,
                             .prepare = prepare_recording,
                             .sample = sample_recording,
                             .check = check_recording,
                             .operations = 1,
                             .seconds = 0.02});
    reading_count(&job->reading, "sends", scenario->order->len);
}

void recording_time(struct job *job)
{
    recording_time_through(job, NULL);
}
