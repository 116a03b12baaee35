// A real program's sends, each from code of its own call site.
#include "harness/churn.h"
#include "harness/recording.h"
#include "sites/site_sender.h"
#include "suites/suites.h"

enum {
    WINDOWS = 64,
    WINDOW_SENDS = 8192,
    UNCACHED_WINDOW_SENDS = 128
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

static void launch_with_sites(struct trial *trial)
{
    trial_launch_warm(trial);
    trial_use_sender(trial, ((const struct play *)trial->context)->sender);
}

// Bytes are counted as the whole trace leaves them.
static void warm_sites(struct trial *trial)
{
    if (trial->counting && trial->sender->caches)
        site_sender_run_trace(trial);
    trial_send(trial);
    trial_check_sends(trial);
    site_sender_start_counting(trial);
    trial->sum = 0;
}

// When timing, the timer's own untimed pass does the warming.
static void prepare_send(struct trial *trial)
{
    launch_with_sites(trial);
    if (trial->counting)
        warm_sites(trial);
}

static void prepare_churn(struct trial *trial)
{
    launch_with_sites(trial);
    warm_sites(trial);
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

// Everyone makes exactly one pass before the timed one. With more, the processor would learn the sample's
// branches by heart, and best for whoever is fast enough to fit in the most passes.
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
                             .prepare = prepare_send,
                             .region = send_and_check,
                             .operations = scenario->order->len});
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

static void check_churn(struct trial *trial)
{
    trial_check_after(trial);
    check_play(trial);
}

static void measure_churn(struct job *job)
{
    size_t length = axis_number(&churn_interval, job->params), intervals = CHURN_SENDS / length;
    g_autofree struct custom_sender *sender = site_sender_new(job, form_of(job->params));
    g_autoptr(Scenario) scenario =
        churn_scenario_new(job, (struct churn){intervals, .overrides = 1, .host = HOST_ROOT});
    trace_sample_with_sites(scenario, job->workload, intervals * length, intervals, length);
    churn_add_legs(scenario, length);
    job_time(job, scenario,
             (struct timing){.context = &(struct play){sender, trace_sum_of_legs(scenario, SUM_OF_RESULTS)},
                             .repetition = REPEAT_FORKED,
                             .prepare = prepare_churn,
                             .region = run_churn,
                             .check = check_churn,
                             .operations = scenario->order->len});
    reading_count(&job->reading, "changes", intervals);
    reading_count(&job->reading, "overrides", scenario->override_count);
}

// A set of forms has a bit for each.
enum {
    CALL = 1 << FORM_CALL,
    STUB = 1 << FORM_STUB,
    CACHED = 1 << FORM_CACHED,
    VERSIONED = 1 << FORM_VERSIONED,
    HASHED = 1 << FORM_HASHED,
    EVERY_FORM = CALL | STUB | CACHED | VERSIONED | HASHED
};

// A site cache seldom reaches the strategy, so one model can stand for the rest in those forms.
enum role {
    SUBJECT, // `tuned` and plug-ins
    MAIN_MODEL,
    OTHER_MODEL,
    BASELINE,
    KNOWN_IMP,
    OUTSIDER, // real runtimes and `floor`
    ROLES
};

static enum role role_of(const struct contender *contender)
{
    if (contender->kind == KIND_MODEL)
        return is_main_model(contender) ? MAIN_MODEL : OTHER_MODEL;
    if (contender_can(contender, CAN_USE_LIBRARY))
        return contender->kind == KIND_BASELINE ? BASELINE : SUBJECT;
    return is_known_imp(contender) ? KNOWN_IMP : OUTSIDER;
}

// The forms that a role plays in a run that the user has not shaped.
struct forms {
    unsigned quick, on_main_workload, on_the_others;
};

static bool plays(const struct candidate *candidate, const struct forms by_role[ROLES])
{
    enum role role = role_of(candidate->contender);
    unsigned wanted = !candidate->is_main_workload    ? by_role[role].on_the_others
                      : candidate->mode == MODE_QUICK ? by_role[role].quick
                                                      : by_role[role].on_main_workload;
    if (candidate->mode == MODE_FULL || candidate->contenders_named ||
        json_object_get(candidate->sweeps, form.name))
        wanted = role == OUTSIDER ? CALL | STUB : EVERY_FORM;
    return wanted >> form_of(candidate->params) & 1;
}

static bool wants_send_case(const struct candidate *candidate)
{
    static const struct forms by_role[ROLES] = {
        [SUBJECT] = {EVERY_FORM, EVERY_FORM, EVERY_FORM},
        [MAIN_MODEL] = {CALL | STUB | CACHED | HASHED, EVERY_FORM, CALL | CACHED | HASHED},
        [OTHER_MODEL] = {CALL, CALL | CACHED, CALL},
        [BASELINE] = {0, CALL, 0},
        [KNOWN_IMP] = {CALL, CALL, CALL},
        [OUTSIDER] = {CALL, CALL | STUB, 0}};
    return plays(candidate, by_role);
}

static bool wants_whole_case(const struct candidate *candidate)
{
    static const struct forms by_role[ROLES] = {[SUBJECT] = {CALL | HASHED, CALL | HASHED, CALL | HASHED},
                                                [MAIN_MODEL] = {CALL, CALL | HASHED, CALL},
                                                [OTHER_MODEL] = {0, CALL, 0},
                                                [KNOWN_IMP] = {0, CALL, 0}};
    return plays(candidate, by_role);
}

static bool wants_churn_case(const struct candidate *candidate)
{
    static const struct forms by_role[ROLES] = {
        [SUBJECT] = {CACHED | VERSIONED, CALL | CACHED | VERSIONED, 0},
        [MAIN_MODEL] = {0, CALL | CACHED | VERSIONED, 0}};
    return plays(candidate, by_role);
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
         "overriding one selector in use. A global version makes every cached answer be looked up again; "
         "the other site caches lose only that selector's answers.",
     .is_stress = true,
     .axes = {&form, &churn_interval},
     .needs = CAN_USE_LIBRARY | CAN_CACHE,
     .workloads = FIRST_WORKLOAD,
     .is_wanted = wants_churn_case,
     .group = "churn",
     .measure = measure_churn},
    {0}};

const struct suite sites_suite = {
    "sites", "Each send of a program is made from code of its own call site, in several forms.",
    .metrics = {metrics}};
