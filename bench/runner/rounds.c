// Hands each job to a worker, round after round, and puts the replies into the result.
#include "runner/rounds.h"

#include "harness/simulation.h"
#include "runner/context.h"
#include "runner/progress.h"
#include "runner/protocol.h"
#include "support/private_paths.h"
#include "workload/made_up.h"

enum {
    MOST_PAGES_MOVED = 16384,
    SIMULATION_SLOWDOWN = 20 // stretches the timeout
};

static GPtrArray *shuffled(const GPtrArray *items, GRand *random)
{
    GPtrArray *order = g_ptr_array_sized_new(items->len);
    for (unsigned index = 0; index < items->len; index++)
        g_ptr_array_insert(order, g_rand_int_range(random, 0, (int)index + 1), items->pdata[index]);
    return order;
}

GPtrArray *round_order(const struct run *run, unsigned round)
{
    const uint32_t seeds[] = {(uint32_t)run->options.seed, (uint32_t)(run->options.seed >> 32), round};
    g_autoptr(GRand) random = g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds));
    g_autoptr(GPtrArray) groups = shuffled(run->groups, random);
    GPtrArray *order = g_ptr_array_new();
    for (size_t index = 0; index < groups->len; index++)
        g_ptr_array_extend_and_steal(order, shuffled(groups->pdata[index], random));
    return order;
}

// What a worker is started for.
struct pass {
    unsigned round;
    bool counts;
    const char *simulation_file; // if it is to simulate, and take no sample
    const struct turns *turns;
    json_t *slices; // with `turns`, gets those of the one case
};

static json_t *measure_request(const struct run *run, const struct planned_job *job, const GPtrArray *cases,
                               struct pass pass)
{
    json_t *list = json_array();
    for (size_t index = 0; index < cases->len; index++) {
        const struct result_case *entry = cases->pdata[index];
        json_array_append_new(list, json_pack("{ss sO}", "metric", entry->metric, "params", entry->params));
    }
    json_t *turns = pass.turns ? json_pack("[i i]", pass.turns->processor, pass.turns->patience) : NULL;
    return json_pack("{ss so so ss sb si sI sb so so* so}", "task", "measure", "preload",
                     bytes_to_json(job->allocator->preload), "contender", contender_to_json(job->contender),
                     "suite", job->suite->name, "workload", job->workload != NULL, "mode", run->options.mode,
                     "seed", (json_int_t)round_seed(run->options.seed, pass.round), "counts", pass.counts,
                     "simulation", bytes_to_json(pass.simulation_file), "turns", turns, "cases", list);
}

static void fail_case(struct result_case *entry, enum case_status status, const char *message)
{
    g_autofree char *text = without_private_paths(message);
    case_fail(entry, status, text);
}

void fail_as_replied(struct result_case *entry, const json_t *reply)
{
    bool is_wrong = json_integer_value(json_object_get(reply, "status")) == CASE_WRONG_ANSWER;
    fail_case(entry, is_wrong ? CASE_WRONG_ANSWER : CASE_FAILED, text_at(reply, "error"));
    entry->steps = json_incref(json_object_get(reply, "steps"));
}

static void record_reply(struct result_case *entry, const json_t *reply, struct pass pass)
{
    if (text_at(reply, "error")) {
        fail_as_replied(entry, reply);
        return;
    }
    if (!pass.simulation_file)
        case_add_sample(entry, json_number_value(json_object_get(reply, "sample")));
    json_array_extend(pass.slices, json_object_get(reply, "slices"));
    if (pass.counts)
        entry->missed = json_incref(json_object_get(reply, "missed"));
    json_object_update(entry->counts, json_object_get(reply, "counts"));
}

// Starts one worker on `cases`, and takes from the list those that it settled, which is at least one.
static void run_worker(const struct run *run, const struct planned_job *job, GPtrArray *cases,
                       struct pass pass)
{
    g_autoptr(json_t) request = measure_request(run, job, cases, pass);
    g_auto(GStrv) valgrind = pass.simulation_file ? simulation_command(pass.simulation_file) : NULL;
    // Probe counts depend on addresses, so the round that counts leaves the libraries where they are.
    g_autoptr(GRand) random = random_stream(round_seed(run->options.seed, pass.round), "libraries");
    struct worker_order order = {.request = request,
                                 .preload = job->allocator->preload,
                                 .environment = job->environment,
                                 .workload = job->workload ? &job->workload->descriptor : NULL,
                                 .takes_turns = pass.turns != NULL,
                                 .wrapper = (const char *const *)valgrind,
                                 .limits = run->options.limits,
                                 .fixed_addresses = true,
                                 .pages_moved = pass.round ? random_below(random, MOST_PAGES_MOVED) : 0};
    order.limits.seconds *= valgrind ? SIMULATION_SLOWDOWN : 1;
    g_autofree char *problem = NULL;
    g_autoptr(json_t) replies = worker_run(order, &problem);
    if (interruption())
        return;
    const char *refusal = text_at(json_array_get(replies, 0), "refusal");
    size_t reply_count = refusal ? 0 : json_array_size(replies);
    unsigned ended = (unsigned)MIN(reply_count / 2, cases->len);
    for (size_t index = 0; index < ended; index++)
        record_reply(cases->pdata[index], json_array_get(replies, 2 * index + 1), pass);

    // Trouble in a case is that case's. Before the first or after the last, it casts doubt on them all.
    g_autofree char *cause = g_strconcat(valgrind ? "under Valgrind: " : "",
                                         refusal   ? refusal
                                         : problem ? problem
                                                   : "exited before it had finished",
                                         NULL);
    if (ended < cases->len && reply_count % 2 == 1) {
        fail_case(cases->pdata[ended], CASE_FAILED, cause);
        g_ptr_array_remove_range(cases, 0, ended + 1);
        return;
    }
    for (size_t index = 0; (problem || ended < cases->len) && index < cases->len; index++)
        fail_case(cases->pdata[index], CASE_FAILED, cause);
    g_ptr_array_set_size(cases, 0);
}

// Whole processes, races between threads and sizes count no operations, and have no region to simulate.
static bool is_in_pass(const struct result_case *entry, struct pass pass)
{
    return entry->status == CASE_OK &&
           (!pass.simulation_file || json_object_get(entry->counts, "operations"));
}

static void run_job(const struct run *run, const struct planned_job *job, struct pass pass)
{
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    for (size_t index = 0; index < job->cases->len; index++)
        if (is_in_pass(job->cases->pdata[index], pass))
            g_ptr_array_add(cases, job->cases->pdata[index]);
    while (cases->len > 0 && !interruption())
        run_worker(run, job, cases, pass);
}

json_t *run_sample_case(const struct run *run, struct result_case *entry, unsigned round,
                        const struct turns *turns)
{
    struct pass pass = {round, .turns = turns, .slices = turns ? json_array() : NULL};
    g_array_set_size(entry->samples, 0);
    g_autoptr(GPtrArray) only = g_ptr_array_new();
    g_ptr_array_add(only, entry);
    for (size_t number = 0; number < run->groups->len; number++) {
        const GPtrArray *group = run->groups->pdata[number];
        for (size_t index = 0; index < group->len; index++) {
            const struct planned_job *job = group->pdata[index];
            if (g_ptr_array_find(job->cases, entry, NULL))
                run_worker(run, job, only, pass);
        }
    }
    return pass.slices;
}

static void simulate(const struct run *run)
{
    g_autoptr(GPtrArray) order = round_order(run, 0);
    for (guint index = 0; index < order->len && !interruption(); index++) {
        if (!run->options.is_side && (index == 0 || index * 10 / order->len > (index - 1) * 10 / order->len))
            run_note(run, "Simulating, %u%% done", index * 100 / order->len);
        run_job(run, order->pdata[index], (struct pass){.simulation_file = run->simulation_file});
    }
    json_object_set_new(run->result->context, "simulated", json_string(SIMULATED_MACHINE));
}

static void run_round(struct run *run, struct progress *progress)
{
    g_autoptr(GPtrArray) order = round_order(run, run->finished_rounds);
    for (size_t index = 0; index < order->len && !interruption(); index++) {
        struct planned_job *job = order->pdata[index];
        progress_show(progress, run, order, index);
        g_autoptr(GTimer) timer = g_timer_new();
        run_job(run, job, (struct pass){.round = run->finished_rounds, .counts = run->finished_rounds == 0});
        job->seconds = g_timer_elapsed(timer, NULL);
    }
    progress_clear(progress);
}

// Samples with equal indexes are paired, so an unfinished round is of no use.
static void drop_unfinished_round(struct run *run)
{
    for (size_t index = 0; index < run->result->cases->len; index++) {
        GArray *samples = result_case_at(run->result, index)->samples;
        g_array_set_size(samples, MIN(samples->len, run->finished_rounds));
    }
}

bool run_measure(struct run *run, round_function *finished_round, void *context, GError **error)
{
    struct progress progress = progress_start(run);
    while (run->finished_rounds < run->options.rounds) {
        run_round(run, &progress);
        if (interruption()) {
            drop_unfinished_round(run);
            return true;
        }
        run->finished_rounds++;
        bool is_last = run->finished_rounds == run->options.rounds;
        if (is_last && run->simulation_file)
            simulate(run);
        context_set_rounds(run->result->context, run->finished_rounds,
                           !is_last || (run->simulation_file && interruption()));
        if (finished_round && !finished_round(run, context, error))
            return false;
    }
    return true;
}
