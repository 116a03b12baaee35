// A real program's sends, each from code of its own call site.
#include "harness/churn.h"
#include "harness/recording.h"
#include "sites/site_sender.h"
#include "suites/suites.h"

enum {
    WINDOWS = 64,
    WINDOW_SENDS = 8192,
    UNCACHED_WINDOW_SENDS = 128,
    CHURN_SENDS = 1000000
};

// The choices are in the order of `enum form`.
static const struct axis form = {
    .name = "form",
    .title = "Form of the call site",
    .points = {"call,stub,cached,cached-global,hashed"},
    .centre = "call",
    .crossed = true,
    .choices = {{"call", "by a direct call"},
                {"stub", "through a stub"},
                {"cached", "caching the last class"},
                {"cached-global", "caching the last class under a global version"},
                {"hashed", "caching classes by hash"}}};

static const struct axis interval = {.name = "interval",
                                     .title = "Sends between categories",
                                     .points = {"10000", [MODE_FULL] = "625,2500,10000,40000,160000"},
                                     .centre = "10000",
                                     .implied = true,
                                     .least = 100,
                                     .most = CHURN_SENDS,
                                     .many = "a category every # sends"};

static enum form form_of(const json_t *params)
{
    enum form chosen = 0;
    while (!axis_is(&form, params, form.choices[chosen].word))
        chosen++;
    return chosen;
}

struct play {
    struct custom_sender *sender;
    uintptr_t sum; // that the timed region should give
};

static void prepare_sites(struct trial *trial)
{
    trial_launch_warm(trial);
    trial_use_sender(trial, ((const struct play *)trial->context)->sender);
    if (trial->counting && trial->sender->caches)
        site_sender_run_trace(trial);
    trial_send(trial);
    trial_check_sends(trial);
    site_sender_start_counting(trial);
    trial->sum = 0;
}

static void check_play(struct trial *trial)
{
    trial_check_sum(trial, ((const struct play *)trial->context)->sum, SUM_OF_RESULTS);
}

static void send_and_check(struct trial *trial)
{
    trial_send(trial);
    check_play(trial);
}

static void measure_send(struct job *job)
{
    g_autofree struct custom_sender *sender = site_sender_new(job, form_of(job->params));
    g_autoptr(Scenario) scenario = trace_scenario_new(job);
    bool caches = sender->caches || contender_can(job->contender, CAN_CACHE);
    trace_sample_with_sites(scenario, job->workload, job->workload->send_count, WINDOWS,
                            caches ? WINDOW_SENDS : UNCACHED_WINDOW_SENDS);
    job_time(job, scenario,
             (struct timing){.context = &(struct play){sender, scenario_sum(scenario, 0, scenario->order->len,
                                                                            SUM_OF_RESULTS)},
                             .repetition = REPEAT_AS_IT_IS,
                             .prepare = prepare_sites,
                             .region = send_and_check,
                             .operations = scenario->order->len,
                             .seconds = 0.004});
}

static void measure_whole_run(struct job *job)
{
    g_autofree struct custom_sender *sender = site_sender_new(job, form_of(job->params));
    recording_time_through(job, sender);
}

static void run_churn(struct trial *trial)
{
    while (trial_next_leg(trial)) {
        trial_load_leg(trial);
        trial_send_stretch(trial);
    }
}

static void measure_churn(struct job *job)
{
    size_t length = axis_number(&interval, job->params), intervals = CHURN_SENDS / length;
    g_autofree struct custom_sender *sender = site_sender_new(job, form_of(job->params));
    g_autoptr(Scenario) scenario =
        churn_scenario_new(job, (struct churn){intervals, .overrides = 1, .host = HOST_ROOT});
    trace_sample_with_sites(scenario, job->workload, intervals * length, intervals, length);
    for (uint32_t number = 1; number <= intervals; number++)
        g_array_append_vals(
            scenario->legs,
            &(struct leg){scenario->launch_images + number, scenario->questions->len, number * length}, 1);
    job_time(job, scenario,
             (struct timing){.context = &(struct play){sender, trace_sum_of_legs(scenario, SUM_OF_RESULTS)},
                             .repetition = REPEAT_FORKED,
                             .prepare = prepare_sites,
                             .region = run_churn,
                             .check = check_play,
                             .operations = scenario->order->len});
    reading_count(&job->reading, "changes", intervals);
    reading_count(&job->reading, "overrides", scenario->override_count);
}

// `known-imp` is the same code in every form.
static bool has_form(const struct candidate *candidate)
{
    return !form_has_cache(form_of(candidate->params)) ||
           contender_can(candidate->contender, CAN_USE_LIBRARY) || is_known_imp(candidate->contender);
}

static bool wants_every_point(const struct candidate *candidate)
{
    return candidate->mode == MODE_FULL || candidate->contenders_named ||
           json_object_get(candidate->sweeps, form.name);
}

// A site cache seldom reaches the strategy, so one model can stand for the rest in those forms.
static bool plays_every_form(const struct candidate *candidate)
{
    return candidate->contender->kind & (KIND_OURS | KIND_PLUGIN) ||
           g_str_equal(candidate->contender->name, "objc4-951");
}

static bool wants_send_case(const struct candidate *candidate)
{
    enum form chosen = form_of(candidate->params);
    if (!has_form(candidate) || wants_every_point(candidate))
        return has_form(candidate);
    if (chosen == FORM_CALL)
        return candidate->is_main_workload ||
               candidate->contender->kind & (KIND_OURS | KIND_PLUGIN | KIND_MODEL) ||
               is_known_imp(candidate->contender);
    if (plays_every_form(candidate))
        return candidate->is_main_workload || chosen == FORM_CACHED || chosen == FORM_HASHED;
    enum form second = contender_can(candidate->contender, CAN_USE_LIBRARY) ? FORM_CACHED : FORM_STUB;
    return chosen == second && candidate->is_main_workload && plays_variants(candidate) &&
           !is_known_imp(candidate->contender);
}

static bool wants_whole_case(const struct candidate *candidate)
{
    enum form chosen = form_of(candidate->params);
    enum contender_kind kind = candidate->contender->kind;
    if (!has_form(candidate) || wants_every_point(candidate))
        return has_form(candidate);
    if (chosen == FORM_CALL)
        return kind & (KIND_PLUGIN | KIND_MODEL) || (candidate->is_main_workload && is_featured(candidate));
    return chosen == FORM_HASHED && plays_every_form(candidate) &&
           (candidate->is_main_workload || kind != KIND_MODEL);
}

static bool wants_churn_case(const struct candidate *candidate)
{
    return wants_every_point(candidate) ||
           (plays_every_form(candidate) && form_of(candidate->params) != FORM_STUB &&
            form_of(candidate->params) != FORM_HASHED);
}

static const struct metric metrics[] = {
    {.name = "site_send",
     .unit = "ns",
     .title = "Send from its call site",
     .quantity = "Time per send",
     .explanation =
         "Warm sends, each from code of its own call site, joined by the branches that the program took. "
         "A form's time less known-imp's, which looks nothing up, is its dispatch overhead.",
     .axes = {&form},
     .needs = CAN_ANSWER,
     .companion = &known_imp,
     .workloads = EVERY_WORKLOAD,
     .is_wanted = wants_send_case,
     .measure = measure_send},
    {.name = "whole_run",
     .unit = "ns",
     .title = "Whole run through call sites",
     .quantity = "Time for the whole recording",
     .explanation =
         "The recording as it happened, from a fresh process, with each send made from code of its own "
         "call site. Site caches start empty, and making them ready is timed.",
     .axes = {&form},
     .needs = CAN_ANSWER,
     .companion = &known_imp,
     .workloads = EVERY_WORKLOAD,
     .is_wanted = wants_whole_case,
     .group = "whole",
     .measure = measure_whole_run},
    {.name = "site_churn",
     .unit = "ns",
     .title = "Call sites under change",
     .quantity = "Time per send",
     .explanation =
         "Sends from their call sites while made-up categories keep arriving on the root class, each "
         "overriding one selector in use. A global version makes every site look its method up again; "
         "the other site caches lose only that selector's answers.",
     .is_stress = true,
     .axes = {&form, &interval},
     .needs = CAN_USE_LIBRARY | CAN_CACHE,
     .workloads = FIRST_WORKLOAD,
     .is_wanted = wants_churn_case,
     .group = "churn",
     .measure = measure_churn},
    {0}};

const struct suite sites_suite = {
    "sites", "Each send of a program is made from code of its own call site, in several forms.",
    .metrics = {metrics}};
