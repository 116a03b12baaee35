#include "harness/timing.h"

#include "harness/steps/check.h"
#include "harness/timer.h"
#include "support/fresh_process.h"

#include <gsl/gsl_statistics_double.h>

#define MOST_PROCESSES 15
#define STEADY_PROCESSES 3
#define STEADYING_OVERRUN 20 // times the experiment's seconds

struct bench {
    struct experiment experiment;
    const struct scenario *scenario;
    const struct entrant *entrant;
    struct session *sessions; // one for each runtime
    struct reading reading;
    bool counting;
};

double seconds_for(const struct job *job, double seconds)
{
    return seconds * (job->mode == MODE_QUICK ? 0.4 : job->mode == MODE_FULL ? 2 : 1);
}

static void run_step(const struct bench *bench, session_step *step)
{
    for (size_t index = 0; step && bench->reading.status == READING_OK && index < bench->experiment.runtimes;
         index++)
        step(&bench->sessions[index]);
}

static void build(void *context)
{
    struct bench *bench = context;
    const struct experiment *experiment = &bench->experiment;
    bench->sessions = g_new(struct session, experiment->runtimes);
    for (size_t index = 0; index < experiment->runtimes; index++) {
        bench->sessions[index] = (struct session){.scenario = bench->scenario,
                                                  .entrant = bench->entrant,
                                                  .reading = &bench->reading,
                                                  .context = experiment->context,
                                                  .counting = bench->counting};
        session_open(&bench->sessions[index], experiment->policy);
    }
    run_step(bench, experiment->prepare);
}

static void run_rewind(void *context)
{
    const struct bench *bench = context;
    run_step(bench, bench->experiment.rewind);
}

static void run_region(void *context)
{
    const struct bench *bench = context;
    run_step(bench, bench->experiment.region);
}

static void check_and_close(void *context)
{
    struct bench *bench = context;
    run_step(bench, bench->experiment.check);
    for (size_t index = 0; index < bench->experiment.runtimes; index++)
        session_close(&bench->sessions[index]);
    g_clear_pointer(&bench->sessions, g_free);
}

static double sample_once(struct bench *bench)
{
    if (bench->experiment.sample && bench->reading.status == READING_OK)
        return bench->experiment.sample(bench->sessions);
    return time_once(run_region, bench);
}

static void measure(void *context)
{
    struct bench *bench = context;
    const struct experiment *experiment = &bench->experiment;
    double *value = &bench->reading.value;
    if (experiment->repetition == REPEAT_REBUILT) {
        *value = time_prepared((struct prepared_batch){build, run_region, check_and_close}, bench,
                               experiment->seconds);
        return;
    }
    build(bench);
    if (experiment->repetition == REPEAT_AS_IT_IS) {
        *value = time_repeated(run_region, bench, experiment->seconds);
    } else if (experiment->repetition == REPEAT_REWOUND) {
        *value =
            time_prepared((struct prepared_batch){run_rewind, run_region, NULL}, bench, experiment->seconds);
    } else {
        settle_process();
        *value = sample_once(bench);
    }
    check_and_close(bench);
}

static bool wants_another_process(const struct experiment *experiment, size_t count, double seconds_spent)
{
    double overrun = experiment->steadied && count < STEADY_PROCESSES ? STEADYING_OVERRUN : 1;
    return experiment->repetition == REPEAT_FORKED && count < MOST_PROCESSES &&
           seconds_spent < experiment->seconds * overrun;
}

static void measure_in_fresh_processes(struct bench *bench)
{
    double samples[MOST_PROCESSES];
    size_t count = 0;
    gint64 start = g_get_monotonic_time();
    do {
        bench->reading = (struct reading){0};
        in_fresh_process(measure, bench, &bench->reading, sizeof bench->reading);
        samples[count++] = bench->reading.value;
    } while (bench->reading.status == READING_OK &&
             wants_another_process(&bench->experiment, count,
                                   (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC));
    bench->reading.value = gsl_stats_median(samples, 1, count);
}

uint64_t allocator_calls(struct db_heap_counts counts)
{
    return counts.mallocs + counts.callocs + counts.reallocs + counts.frees;
}

static void count_region(struct bench *bench)
{
    static const struct {
        const char *name;
        enum db_event_kind event;
    } counted[] = {{"misses", DB_EVENT_MISS},
                   {"lists_searched", DB_EVENT_LIST_SEARCHED},
                   {"indexes_searched", DB_EVENT_INDEX_SEARCHED},
                   {"classes_visited", DB_EVENT_CLASS_VISITED},
                   {"caches_flushed", DB_EVENT_CACHE_FLUSHED},
                   {"entries_changed", DB_EVENT_ENTRY_CHANGED}};
    struct session *session = bench->sessions;
    session->events = (struct db_event_counts){0};
    uint64_t calls_before = allocator_calls(session_usage(session).heap);
    sample_once(bench);
    for (size_t index = 0; index < G_N_ELEMENTS(counted); index++)
        session_count(session, counted[index].name, session->events.events[counted[index].event]);
    session_count(session, "bytes_moved", session->events.bytes_moved);
    session_count(session, "allocator_calls", allocator_calls(session_usage(session).heap) - calls_before);
}

static void count(void *context)
{
    struct bench *bench = context;
    build(bench);
    run_rewind(bench);
    count_region(bench);
    check_and_close(bench);
}

// Collisions depend on addresses, so the heap must be laid out alike on every run.
static void count_repeatably(void *context)
{
    in_empty_arena(count, context);
}

// `explain` can replay steps only on a workload that the user has.
static void report_wrong_answer(const struct job *job, struct trial *trial, const char *message)
{
    g_autoptr(WrongAnswer) wrong =
        job->workload && job->entrant->strategy ? check_trace(job->entrant->strategy, job->workload) : NULL;
    trial_wrong_answer(trial, wrong ? (const char *const *)wrong->steps : NULL, "%s",
                       wrong ? wrong->message : message);
}

static bool report(const struct job *job, struct trial *trial, const struct reading *reading)
{
    g_autofree char *message = g_utf8_make_valid(reading->message, -1); // it may be cut inside a character
    if (reading->status == READING_WRONG_ANSWER)
        report_wrong_answer(job, trial, message);
    else if (reading->status == READING_FAILED)
        trial_fail(trial, "%s", message);
    for (size_t index = 0; reading->status == READING_OK && index < reading->count_count; index++)
        trial_count(trial, reading->counts[index].name, reading->counts[index].value);
    return reading->status == READING_OK;
}

void experiment_run(const struct job *job, struct trial *trial, const struct scenario *scenario,
                    struct experiment experiment)
{
    experiment.runtimes = MAX(experiment.runtimes, 1);
    experiment.seconds = seconds_for(job, experiment.seconds);
    struct bench timed = {.experiment = experiment, .scenario = scenario, .entrant = job->entrant};
    if (experiment.repetition == REPEAT_FORKED || job->entrant->kind == ENTRANT_RUNTIME)
        measure_in_fresh_processes(&timed);
    else
        measure(&timed);
    if (!report(job, trial, &timed.reading))
        return;

    // In a process of its own, so that the round with counts leaves the same heap behind as the others.
    if (job->wants_counts && entrant_is_strategy(job->entrant) && !experiment.uncounted) {
        struct bench counted = {
            .experiment = experiment, .scenario = scenario, .entrant = job->entrant, .counting = true};
        counted.experiment.runtimes = 1;
        in_fresh_process(count_repeatably, &counted, &counted.reading, sizeof counted.reading);
        if (!report(job, trial, &counted.reading))
            return;
    }
    if (!experiment.uncounted)
        trial_count(trial, "operations", experiment.operations);
    trial_sample(trial, timed.reading.value / (double)(experiment.operations * experiment.runtimes));
}

struct timed_step {
    session_step *step;
    struct session *session;
};

static void run_timed_step(void *context)
{
    const struct timed_step *timed = context;
    timed->step(timed->session);
}

double time_step(session_step *step, struct session *session)
{
    return time_once(run_timed_step, &(struct timed_step){step, session});
}
