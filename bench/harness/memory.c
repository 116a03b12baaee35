#include "harness/memory.h"

#include "harness/trace.h"

static void launch_and_warm(void *trial)
{
    trial_launch(trial);
    trial_warm(trial);
}

static double sample_memory(struct trial *trial)
{
    struct db_usage before = trial_usage(trial);
    size_t heap_bytes = in_empty_arena(launch_and_warm, trial);
    struct db_usage after = trial_usage(trial);
    uint64_t rewritten_bytes = after.rewritten_bytes - before.rewritten_bytes;

    reading_count(trial->reading, "heap_bytes", heap_bytes);
    reading_count(trial->reading, "rewritten_bytes", rewritten_bytes);
    if (trial->stage->runtime)
        reading_count(trial->reading, "requested_bytes",
                      MAX(after.heap.live_bytes, before.heap.live_bytes) - before.heap.live_bytes);
    return (double)(heap_bytes + rewritten_bytes);
}

void measure_memory(struct job *job, trial_step *prepare)
{
    g_autoptr(Scenario) scenario = trace_scenario_new(job);
    job_time(job, scenario,
             (struct timing){.repetition = REPEAT_FORKED,
                             .prepare = prepare,
                             .sample = sample_memory,
                             .check = trial_check_answers,
                             .operations = 1,
                             .uncounted = true});
}
