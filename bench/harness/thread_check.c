#include "harness/thread_check.h"

#include "harness/race.h"

enum {
    SENDERS = 3,
    MILLISECONDS = 25,
    MOST_SUBCLASSES = 16,
    STRETCHES = 4
};

// Each category overrides the next of the base class's methods.
static struct scenario *racing_scenario(uint64_t seed, uint32_t subclasses)
{
    uint32_t methods = 2 * subclasses;
    struct scenario *scenario = scenario_new_made_up(seed);
    uint32_t base = scenario_add_family(scenario, subclasses, methods), overrides[MILLISECONDS];
    uint32_t first_method = scenario_methods(scenario, base).first;
    for (uint32_t index = 0; index < MILLISECONDS; index++) {
        scenario_add_image(scenario);
        overrides[index] = scenario_add_category(scenario, base, 1).first;
        scenario->draft->members[overrides[index]] = scenario->draft->members[first_method + index % methods];
        for (uint32_t subclass = 0; subclass < subclasses; subclass++)
            scenario_question(scenario, subclass * methods + index % methods)->answers[AFTER_CHANGES] =
                overrides[index];
    }
    while (scenario->order->len < STRETCHES * SENDS_PER_CHECKPOINT)
        scenario_send(scenario, scenario_pick(scenario, scenario->questions->len));
    scenario_finish(scenario);
    for (uint32_t index = 0; index < MILLISECONDS; index++)
        body_imitate(scenario->bodies, overrides[index], first_method + index % methods);
    return scenario;
}

static void launch_to_look_up(struct trial *trial)
{
    trial_launch(trial);
    trial->send = trial->loops->sends_by_lookup;
}

// Threads meet at one entry most often when the working set is just too large for the cache, so several sizes
// are tried.
struct reading check_on_threads(const struct contender *contender, uint64_t seed)
{
    struct job job = {.mode = MODE_DEFAULT, .seed = seed, .contender = contender};
    trial_step *const ways[] = {trial_launch, launch_to_look_up};
    for (uint32_t subclasses = 1; subclasses <= MOST_SUBCLASSES; subclasses *= 2) {
        g_autoptr(Scenario) scenario = racing_scenario(seed, subclasses);
        for (size_t way = 0; way < G_N_ELEMENTS(ways) && job.reading.status == CASE_OK; way++)
            race_time(&job, scenario,
                      (struct race_settings){SENDERS, MILLISECONDS, .attaching = true, .prepare = ways[way]});
    }
    return job.reading;
}
