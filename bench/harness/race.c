#include "harness/race.h"

#include <errno.h>
#include <pthread.h>
#include <sys/resource.h>
#include <time.h>

#define BILLION 1000000000
#define ATTACH_PERIOD (BILLION / 1000)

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

struct race {
    const struct trial *trial;
    pthread_barrier_t start;
    atomic_bool over;
    uintptr_t *sums; // that each stretch of the order should give
};

struct sender {
    struct race *race;
    GThread *thread;
    size_t next_stretch;
    double result;
    uintptr_t error; // any bits in which a sum was wrong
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
static uintptr_t time_each_send(const struct trial *trial, struct stretch stretch, struct slowest *so_far)
{
    long preemptions_before = preemptions();
    int64_t slowest = 0, before = now();
    uintptr_t sum = 0;
    for (size_t index = 0; index < stretch.count; index++) {
        sum += trial->send(trial->stage, (struct stretch){stretch.calls, stretch.order + index, 1});
        int64_t after = now();
        slowest = MAX(slowest, after - before);
        before = after;
    }
    int64_t *record = preemptions() == preemptions_before ? &so_far->undisturbed : &so_far->preempted;
    *record = MAX(*record, slowest);
    return sum;
}

static void *send_until_over(void *context)
{
    struct sender *sender = context;
    const struct trial *trial = sender->race->trial;
    const struct race_settings *settings = trial->context;
    const struct stage_operations *operations = trial->stage->operations;
    void *thread = operations->thread_begin ? operations->thread_begin(trial->stage) : NULL;
    pthread_barrier_wait(&sender->race->start);

    struct slowest slowest = {0};
    int64_t start = now();
    size_t sends = 0;
    do {
        size_t number = sender->next_stretch++ % (trial->scenario->order->len / SENDS_PER_CHECKPOINT);
        struct stretch stretch = trial_stretch(trial, number * SENDS_PER_CHECKPOINT, SENDS_PER_CHECKPOINT);
        uintptr_t sum =
            settings->slowest ? time_each_send(trial, stretch, &slowest) : trial->send(trial->stage, stretch);
        sender->error |= sum ^ sender->race->sums[number];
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
static void keep_time(struct trial *trial, const struct race_settings *settings)
{
    int64_t moment = now() + ATTACH_PERIOD / 2;
    for (uint32_t tick = 0; tick < settings->milliseconds; tick++) {
        sleep_until(moment);
        if (settings->attaching)
            trial_load(trial, trial->scenario->launch_images + tick, 1);
        moment += ATTACH_PERIOD;
    }
    sleep_until(moment - ATTACH_PERIOD / 2);
}

static double run_race(struct trial *trial)
{
    const struct race_settings *settings = trial->context;
    struct race race = {.trial = trial};
    pthread_barrier_init(&race.start, NULL, (unsigned)settings->threads + 1);
    g_autofree struct sender *senders = g_new0(struct sender, settings->threads);
    size_t stretches = trial->scenario->order->len / SENDS_PER_CHECKPOINT;
    g_autofree uintptr_t *sums = race.sums = g_new(uintptr_t, stretches);
    for (size_t index = 0; index < stretches; index++)
        sums[index] =
            scenario_sum(trial->scenario, index * SENDS_PER_CHECKPOINT, SENDS_PER_CHECKPOINT, SUM_OF_RESULTS);
    for (size_t index = 0; index < settings->threads; index++) {
        senders[index].race = &race;
        senders[index].next_stretch = stretches * index / settings->threads;
        senders[index].thread = g_thread_new("sender", send_until_over, &senders[index]);
    }
    pthread_barrier_wait(&race.start);
    keep_time(trial, settings);
    atomic_store(&race.over, true);

    double slowest = 0, total = 0;
    for (size_t index = 0; index < settings->threads; index++) {
        g_thread_join(senders[index].thread);
        slowest = MAX(slowest, senders[index].result);
        total += senders[index].result;
        trial->sum |= senders[index].error;
    }
    trial_check_sum(trial, 0, SUM_OF_RESULTS);
    pthread_barrier_destroy(&race.start);
    return settings->slowest ? slowest : total / (double)settings->threads;
}

void race_time(struct job *job, const struct scenario *scenario, struct race_settings settings)
{
    job_time(job, scenario,
             (struct timing){.context = &settings,
                             .repetition = REPEAT_FORKED,
                             .prepare = settings.prepare,
                             .sample = run_race,
                             .check = settings.attaching ? trial_check_after : trial_ask_and_check,
                             .operations = 1,
                             .uncounted = true});
}
