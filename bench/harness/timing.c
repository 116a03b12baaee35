#include "harness/timing.h"

#include "contenders/layout.h"
#include "harness/misses.h"
#include "harness/simulation.h"
#include "harness/steps/check.h"
#include "harness/timer.h"
#include "harness/turns.h"
#include "support/fresh_process.h"

#include <gsl/gsl_statistics_double.h>

#define SLICES 7
#define LEAST_SECONDS_IN_TURNS 0.004
#define FORKING_SECONDS_IN_TURNS 0.02
#define LONG_SECONDS 0.002
#define SLICING_OVERRUN 4 // times the timing's seconds
#define LONG_REGION_OPERATIONS 65536

// The trials that are timed together.
struct batch {
    struct timing timing;
    const struct scenario *scenario;
    const struct contender *contender;
    struct trial *trials; // one for each runtime
    struct reading reading;
    bool counting;
    bool names_misses; // when counting; made-up names would tell nobody anything
};

static void run_step(const struct batch *batch, trial_step *step)
{
    for (size_t index = 0; step && batch->reading.status == CASE_OK && index < batch->timing.runtimes;
         index++)
        step(&batch->trials[index]);
}

static void build(void *context)
{
    struct batch *batch = context;
    const struct timing *timing = &batch->timing;
    batch->trials = g_new(struct trial, timing->runtimes);
    for (size_t index = 0; index < timing->runtimes; index++) {
        batch->trials[index] = (struct trial){.scenario = batch->scenario,
                                              .contender = batch->contender,
                                              .reading = &batch->reading,
                                              .context = timing->context,
                                              .counting = batch->counting};
        trial_open(&batch->trials[index], timing->policy);
    }
    run_step(batch, timing->prepare);
}

static void run_rewind(void *context)
{
    const struct batch *batch = context;
    run_step(batch, batch->timing.rewind);
}

static void run_region(void *context)
{
    const struct batch *batch = context;
    run_step(batch, batch->timing.region);
}

static void check_and_close(void *context)
{
    struct batch *batch = context;
    run_step(batch, batch->timing.check);
    for (size_t index = 0; index < batch->timing.runtimes; index++)
        trial_close(&batch->trials[index]);
    g_clear_pointer(&batch->trials, g_free);
}

static double run_sample(void *context)
{
    struct batch *batch = context;
    return batch->timing.sample(batch->trials);
}

static double sample_once(struct batch *batch)
{
    if (batch->timing.sample && batch->reading.status == CASE_OK)
        return time_in_parts(run_sample, batch);
    return time_once(run_region, batch);
}

static double time_repeats(struct batch *batch, double seconds)
{
    if (batch->timing.repetition == REPEAT_REBUILT)
        return time_prepared((struct prepared_batch){build, run_region, check_and_close}, batch, seconds);
    if (batch->timing.repetition == REPEAT_REWOUND)
        return time_prepared((struct prepared_batch){run_rewind, run_region, NULL}, batch, seconds);
    return time_repeated(run_region, batch, seconds);
}

static void add_slice(struct reading *reading, double value)
{
    reading->slices[reading->slice_count++] = value;
}

static double median_slice(const struct reading *reading)
{
    struct reading sorted = *reading;
    return gsl_stats_median(sorted.slices, 1, sorted.slice_count);
}

// Both workers time as many slices, and so keep in step, unless one is slow. A long region is not warmed
// again after the partner's turn, since it soon makes up for what was evicted.
static double time_in_turns(struct batch *batch)
{
    const struct timing *timing = &batch->timing;
    struct reading *reading = &batch->reading;
    double seconds = MAX(timing->seconds, LEAST_SECONDS_IN_TURNS);
    double call = timing->repetition == REPEAT_AS_IT_IS ? time_part(run_region, batch) / 1e9 : 0;
    do {
        turn_pass();
        add_slice(reading,
                  call > LONG_SECONDS ? time_part(run_region, batch) : time_repeats(batch, seconds / SLICES));
    } while (reading->slice_count < SLICES &&
             call * (double)reading->slice_count < seconds * SLICING_OVERRUN);
    turn_pass();
    return median_slice(reading);
}

// A short region must follow its set-up at once, or it would find the caches cold. Threads need every
// processor.
static double time_forked(struct batch *batch)
{
    bool is_long = batch->timing.operations >= LONG_REGION_OPERATIONS && !batch->timing.uncounted;
    settle_process();
    if (is_long)
        turn_pass();
    double value = sample_once(batch);
    if (is_long)
        turn_pass();
    return value;
}

static void measure(void *context)
{
    struct batch *batch = context;
    const struct timing *timing = &batch->timing;
    if (timing->repetition != REPEAT_REBUILT)
        build(batch);
    batch->reading.value = timing->repetition == REPEAT_FORKED ? time_forked(batch)
                           : is_taking_turns()                 ? time_in_turns(batch)
                                                               : time_repeats(batch, timing->seconds);
    if (timing->repetition != REPEAT_REBUILT)
        check_and_close(batch);
}

static bool wants_another_process(const struct timing *timing, size_t count, double seconds_spent)
{
    double seconds = is_taking_turns() && timing->seconds > 0 ? MAX(timing->seconds, FORKING_SECONDS_IN_TURNS)
                                                              : timing->seconds;
    return timing->repetition == REPEAT_FORKED && count < MOST_SLICES && seconds_spent < seconds;
}

static double own_seconds(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC - turn_seconds_waited();
}

static void measure_in_fresh_processes(struct batch *batch)
{
    struct reading all = {0};
    double start = own_seconds();
    do {
        if (!batch->timing.uncounted)
            turn_pass();
        batch->reading = (struct reading){0};
        in_fresh_process(measure, batch, &batch->reading, sizeof batch->reading);
        add_slice(&all, batch->reading.value);
    } while (batch->reading.status == CASE_OK &&
             wants_another_process(&batch->timing, all.slice_count, own_seconds() - start));
    batch->reading.value = median_slice(&all);
    if (batch->timing.repetition == REPEAT_FORKED) {
        memcpy(batch->reading.slices, all.slices, sizeof all.slices);
        batch->reading.slice_count = all.slice_count;
    }
}

uint64_t allocator_calls(struct db_heap_counts counts)
{
    return counts.mallocs + counts.callocs + counts.reallocs + counts.frees;
}

static void count_region(struct batch *batch)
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
    struct trial *trial = batch->trials;
    trial->events = (struct db_event_counts){0};
    uint64_t calls_before = allocator_calls(trial_usage(trial).heap);
    // A region that creates its own runtime starts cold, where every design misses alike.
    struct miss_tally tally = {0};
    if (batch->names_misses && trial->stage->runtime)
        miss_tally_start(&tally, trial);
    sample_once(batch);
    if (tally.trial)
        miss_tally_finish(&tally);
    for (size_t index = 0; index < G_N_ELEMENTS(counted); index++)
        reading_count(trial->reading, counted[index].name, trial->events.events[counted[index].event]);
    reading_count(trial->reading, "bytes_moved", trial->events.bytes_moved);
    reading_count(trial->reading, "allocator_calls", allocator_calls(trial_usage(trial).heap) - calls_before);
}

static void count(void *context)
{
    struct batch *batch = context;
    build(batch);
    run_rewind(batch);
    count_region(batch);
    check_and_close(batch);
}

// Collisions depend on addresses, so names and the heap must be laid out alike on every run.
static void count_repeatably(void *context)
{
    layout_choose(PLAIN_LAYOUT);
    in_empty_arena(count, context);
}

// In a process of its own, so that the round with counts leaves the same heap behind as the others.
static void add_counts(struct reading *reading, struct batch batch)
{
    batch.counting = true;
    batch.timing.runtimes = 1;
    batch.reading = (struct reading){0};
    in_fresh_process(count_repeatably, &batch, &batch.reading, sizeof batch.reading);
    if (batch.reading.status != CASE_OK)
        reading_fail(reading, batch.reading.status, "%s", batch.reading.message);
    for (size_t index = 0; index < batch.reading.count_count; index++)
        reading_count(reading, batch.reading.counts[index].name, batch.reading.counts[index].value);
    reading->missed = batch.reading.missed;
}

// `explain` can replay steps only on a workload that the user has.
static void find_steps(struct job *job)
{
    g_autoptr(WrongAnswer) wrong = job->workload && job->contender->strategy
                                       ? check_trace(job->contender->strategy, job->workload)
                                       : NULL;
    if (!wrong)
        return;
    g_strlcpy(job->reading.message, wrong->message, sizeof job->reading.message);
    job->steps = g_steal_pointer(&wrong->steps);
}

void job_time(struct job *job, const struct scenario *scenario, struct timing timing)
{
    timing.runtimes = is_simulating() ? 1 : MAX(timing.runtimes, 1);
    timing.seconds = seconds_for(job, timing.seconds);
    struct batch batch = {.timing = timing,
                          .scenario = scenario,
                          .contender = job->contender,
                          .names_misses = job->workload != NULL};
    if (!timing.uncounted)
        turn_pass(); // so that set-up, too, is on the processor that times
                     // A real runtime cannot be unloaded. A simulation has a fresh process already.
    if ((timing.repetition == REPEAT_FORKED || job->contender->kind == KIND_RUNTIME) && !is_simulating())
        measure_in_fresh_processes(&batch);
    else
        measure(&batch);
    job->reading = batch.reading;
    job->reading.value /= (double)(timing.operations * timing.runtimes);
    for (size_t index = 0; index < job->reading.slice_count; index++)
        job->reading.slices[index] /= (double)(timing.operations * timing.runtimes);

    if (job->reading.status == CASE_OK && job->wants_counts && !timing.uncounted) {
        if (contender_can(job->contender, CAN_USE_LIBRARY))
            add_counts(&job->reading, batch);
        reading_count(&job->reading, "operations", timing.operations);
    }
    if (job->reading.status == CASE_WRONG_ANSWER)
        find_steps(job);
}

struct timed_step {
    trial_step *step;
    struct trial *trial;
};

static void run_timed_step(void *context)
{
    const struct timed_step *timed = context;
    timed->step(timed->trial);
}

double time_step(trial_step *step, struct trial *trial)
{
    static double since_turn; // each sample has a process of its own
    double time = time_part(run_timed_step, &(struct timed_step){step, trial});
    since_turn += time;
    if (since_turn > 2 * LONG_SECONDS * 1e9) {
        since_turn = 0;
        turn_pass();
    }
    return time;
}
