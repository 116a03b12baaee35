// Sends from several threads, with and without another that attaches a category every millisecond.
#include "harness/candidate.h"
#include "harness/timing.h"
#include "harness/trace.h"

#include <errno.h>
#include <pthread.h>
#include <sys/resource.h>
#include <time.h>

#define SENDS_PER_CHECKPOINT 4096
#define BILLION 1000000000
#define ATTACH_PERIOD (BILLION / 1000)

static json_t *thread_params(size_t threads, bool attaching)
{
    return json_pack("{sI sb}", "threads", NUMBER(threads), "attaching", attaching);
}

static void plan_threads_of(struct plan *plan, const struct entrant *entrant, size_t threads)
{
    // GCC's runtime crashes a sender whose class's table is being replaced.
    bool attaches = entrant->kind != ENTRANT_LIMIT && !entrant_is_gcc(entrant);
    for (int attaching = 0; attaching <= attaches; attaching++) {
        plan_case(plan, "send", "ns", thread_params(threads, attaching));
        if (entrant_is_featured(plan, entrant) && (threads == 1 || plan->mode != MODE_QUICK))
            plan_case(plan, "slowest_send", "ns", thread_params(threads, attaching));
    }
}

static void plan_entrant(struct plan *plan, const struct workload *workload, const struct entrant *entrant)
{
    size_t most = entrant_is_featured(plan, entrant) ? g_get_num_processors() : 1;
    struct axis counts = axis_of(plan, 1, most);
    plan_job(plan, (struct job_description){.entrant = entrant, .workload = workload});
    for (const size_t *count = counts.points; *count; count++)
        plan_threads_of(plan, entrant, *count);
}

static void plan_threads(struct plan *plan)
{
    plan_centre(plan, thread_params(1, false));
    for (const struct workload *const *workload = plan->workloads; *workload; workload++)
        for (const struct entrant *const *entrant = plan->entrants; *entrant; entrant++)
            if (plan->entrants_chosen ||
                (!entrant_is_uncached(*entrant) && entrant_plays_variants(plan, *entrant)))
                plan_entrant(plan, *workload, *entrant);
}

// Google Benchmark cannot time a single send, nor threads that stop when another says so.
static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * BILLION + time.tv_nsec;
}

static void sleep_until(int64_t moment)
{
    struct timespec time = {moment / BILLION, moment % BILLION};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL) == EINTR)
        continue;
}

struct settings {
    size_t threads, milliseconds;
    bool attaching, slowest;
};

struct race {
    const struct session *session;
    pthread_barrier_t start;
    atomic_bool over;
};

struct sender {
    struct race *race;
    GThread *thread;
    size_t position; // in the order
    double result;
};

static long preemptions(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nivcsw;
}

// Stretches in which the scheduler took the core away are kept apart, since they time some other task.
// Waiting for a lock is voluntary, and is not preemption.
struct slowest {
    int64_t undisturbed, preempted;
};

// The time of each send includes one reading of the clock.
static void time_each_send(const struct session *session, struct stretch stretch, struct slowest *so_far)
{
    long preemptions_before = preemptions();
    int64_t slowest = 0, before = now();
    for (size_t index = 0; index < stretch.count; index++) {
        session->send(session->stage, (struct stretch){stretch.calls, stretch.order + index, 1});
        int64_t after = now();
        slowest = MAX(slowest, after - before);
        before = after;
    }
    int64_t *record = preemptions() == preemptions_before ? &so_far->undisturbed : &so_far->preempted;
    *record = MAX(*record, slowest);
}

static void *send_until_over(void *context)
{
    struct sender *sender = context;
    const struct session *session = sender->race->session;
    const struct settings *settings = session->context;
    const struct stage_operations *operations = session->stage->operations;
    void *thread = operations->thread_begin ? operations->thread_begin(session->stage) : NULL;
    pthread_barrier_wait(&sender->race->start);

    struct slowest slowest = {0};
    int64_t start = now();
    size_t sends = 0;
    do {
        struct stretch stretch = session_stretch(
            session, (sender->position + sends) % session->scenario->order->len, SENDS_PER_CHECKPOINT);
        if (settings->slowest)
            time_each_send(session, stretch, &slowest);
        else
            session->send(session->stage, stretch);
        sends += SENDS_PER_CHECKPOINT;
        if (operations->thread_checkpoint)
            operations->thread_checkpoint(thread);
    } while (!atomic_load_explicit(&sender->race->over, memory_order_relaxed));
    sender->result = settings->slowest
                         ? (double)(slowest.undisturbed ? slowest.undisturbed : slowest.preempted)
                         : (double)(now() - start) / (double)sends;

    if (operations->thread_end)
        operations->thread_end(thread);
    return NULL;
}

// This thread wakes on the same schedule whether it attaches or not. One that falls behind does not sleep.
static void keep_time(struct session *session, const struct settings *settings)
{
    int64_t moment = now() + ATTACH_PERIOD / 2;
    for (uint32_t tick = 0; tick < settings->milliseconds; tick++) {
        sleep_until(moment);
        if (settings->attaching)
            session_load(session, session->scenario->launch_images + tick, 1);
        moment += ATTACH_PERIOD;
    }
    sleep_until(moment - ATTACH_PERIOD / 2);
}

static double run_race(struct session *session)
{
    const struct settings *settings = session->context;
    struct race race = {.session = session};
    pthread_barrier_init(&race.start, NULL, (unsigned)settings->threads + 1);
    g_autofree struct sender *senders = g_new0(struct sender, settings->threads);
    size_t stretches = session->scenario->order->len / SENDS_PER_CHECKPOINT;
    for (size_t index = 0; index < settings->threads; index++) {
        senders[index].race = &race;
        senders[index].position = stretches * index / settings->threads * SENDS_PER_CHECKPOINT;
        senders[index].thread = g_thread_new("sender", send_until_over, &senders[index]);
    }
    pthread_barrier_wait(&race.start);
    keep_time(session, settings);
    atomic_store(&race.over, true);

    double slowest = 0, total = 0;
    for (size_t index = 0; index < settings->threads; index++) {
        g_thread_join(senders[index].thread);
        slowest = MAX(slowest, senders[index].result);
        total += senders[index].result;
    }
    pthread_barrier_destroy(&race.start);
    return settings->slowest ? slowest : total / (double)settings->threads;
}

static void check_unchanged(struct session *session)
{
    session_ask(session);
    session_check_answers(session);
}

static void measure_threads(struct job *job)
{
    size_t milliseconds = (size_t)(seconds_for(job, 0.03) * 1000);
    g_autoptr(Scenario) scenario =
        trace_scenario_new(job, job->entrant->kind == ENTRANT_LIMIT ? 0 : milliseconds);
    trace_sample_whole(scenario, job);
    trace_ask_linear(scenario);
    for (struct trial *trial; (trial = job_next(job));) {
        struct settings settings = {trial_number(trial, "threads"), milliseconds,
                                    trial_flag(trial, "attaching"), trial_is(trial, "slowest_send")};
        experiment_run(
            job, trial, scenario,
            (struct experiment){.context = &settings,
                                .repetition = REPEAT_FORKED,
                                .prepare = session_launch_to_send,
                                .sample = run_race,
                                .check = settings.attaching ? session_check_after : check_unchanged,
                                .operations = 1,
                                .uncounted = true});
    }
}

const struct suite threads_suite = {"threads",
                                    "sends from several threads, while another attaches categories",
                                    plan_threads, measure_threads};
