// Asks each suite for its jobs, and sorts them into the groups that a round keeps together.
#include "runner/context.h"
#include "runner/run.h"
#include "support/error.h"

struct planner {
    struct plan plan; // first, since it is what a suite is handed
    struct run *run;
    const struct suite *suite;
    struct planned_job next; // joins the run with its first case
    struct planned_job *latest;
    GPtrArray *metrics; // all that were offered
    GHashTable *entrants_in_use;
};

static void job_free(void *pointer)
{
    struct planned_job *job = pointer;
    g_ptr_array_unref(job->cases);
    g_free(job);
}

static const struct allocator *find_allocator(const struct run *run, const char *name)
{
    for (size_t index = 0; name && index < run->allocators->len; index++) {
        const struct allocator *allocator = run->allocators->pdata[index];
        if (strcmp(allocator->name, name) == 0)
            return allocator;
    }
    g_assert(!name);
    return run->allocators->pdata[0];
}

static struct run_workload *find_workload(const struct run *run, const struct workload *mapped)
{
    for (size_t index = 0; index < run->workloads->len; index++) {
        struct run_workload *workload = run->workloads->pdata[index];
        if (workload->mapped == mapped)
            return workload;
    }
    return NULL;
}

static GPtrArray *find_group(struct run *run, const struct planned_job *job)
{
    for (size_t index = run->groups->len; index-- > 0;) {
        GPtrArray *group = run->groups->pdata[index];
        const struct planned_job *member = group->pdata[0];
        if (member->suite == job->suite && member->workload == job->workload && member->group == job->group)
            return group;
    }
    GPtrArray *group = g_ptr_array_new_with_free_func(job_free);
    g_ptr_array_add(run->groups, group);
    return group;
}

void plan_job(struct plan *plan, struct job_description description)
{
    struct planner *planner = (struct planner *)plan;
    planner->latest = NULL;
    planner->next = (struct planned_job){.suite = planner->suite,
                                         .entrant = description.entrant,
                                         .allocator = find_allocator(planner->run, description.allocator),
                                         .workload = find_workload(planner->run, description.workload),
                                         .group = g_intern_string(description.group ? description.group : ""),
                                         .environment = g_intern_string(description.environment)};
}

static struct planned_job *add_job(struct planner *planner)
{
    struct planned_job *job = g_memdup2(&planner->next, sizeof *job);
    job->cases = g_ptr_array_new();
    g_ptr_array_add(find_group(planner->run, job), job);
    json_t *context = planner->run->result->context;
    if (job->entrant && g_hash_table_add(planner->entrants_in_use, (void *)job->entrant))
        context_add_entrant(context, job->entrant);
    if (job->workload && !job->workload->is_used) {
        job->workload->is_used = true;
        context_add_workload(context, job->workload);
    }
    return job;
}

void plan_case(struct plan *plan, const char *metric, const char *unit, json_t *params)
{
    struct planner *planner = (struct planner *)plan;
    g_autoptr(json_t) owned = params;
    if (!g_ptr_array_find_with_equal_func(planner->metrics, metric, g_str_equal, NULL))
        g_ptr_array_add(planner->metrics, (char *)g_intern_string(metric));

    const struct planned_job *next = &planner->next;
    struct case_identity identity = {planner->suite->name,
                                     metric,
                                     next->workload ? next->workload->name : "",
                                     next->entrant ? next->entrant->name : "none",
                                     next->allocator->name,
                                     owned};
    // Two axes meet at the centre, and the case there must still get one sample a round.
    const char *const *chosen = planner->run->options.metrics;
    if ((chosen && !g_strv_contains(chosen, metric)) || result_find(planner->run->result, identity))
        return;
    if (!planner->latest)
        planner->latest = add_job(planner);
    g_ptr_array_add(planner->latest->cases, result_add(planner->run->result, identity, unit));
}

void plan_centre(struct plan *plan, json_t *params)
{
    struct planner *planner = (struct planner *)plan;
    json_object_set_new(json_object_get(planner->run->result->context, "centres"), planner->suite->name,
                        params);
}

static bool review(const struct planner *planner, GError **error)
{
    const struct run *run = planner->run;
    for (const char *const *metric = run->options.metrics; metric && *metric && planner->metrics->len;
         metric++)
        if (!g_ptr_array_find_with_equal_func(planner->metrics, *metric, g_str_equal, NULL))
            return unknown_name(error, "metric for these suites and strategies,", *metric, planner->metrics);
    if (run->groups->len == 0)
        return bad_input(error, "nothing to measure: these strategies take no part in these suites");
    for (size_t index = 0; index < run->entrants->len; index++) {
        const struct entrant *entrant = run->entrants->pdata[index];
        if (run->options.strategies && !g_hash_table_contains(planner->entrants_in_use, entrant))
            run_note(run, "Left out: %s takes no part in these suites and metrics", entrant->name);
    }
    return true;
}

bool run_plan(struct run *run, GError **error)
{
    g_autofree const struct entrant **entrants = g_new0(const struct entrant *, run->entrants->len + 1);
    for (size_t index = 0; index < run->entrants->len; index++)
        entrants[index] = run->entrants->pdata[index];
    g_autofree const char **allocators = g_new0(const char *, run->allocator_count + 1);
    for (size_t index = 0; index < run->allocator_count; index++)
        allocators[index] = ((const struct allocator *)run->allocators->pdata[index])->name;
    g_autofree const struct workload **workloads = g_new0(const struct workload *, run->workloads->len + 1);
    for (size_t index = 0; index < run->workloads->len; index++)
        workloads[index] = ((const struct run_workload *)run->workloads->pdata[index])->mapped;

    g_autoptr(GPtrArray) metrics = g_ptr_array_new();
    g_autoptr(GHashTable) entrants_in_use = g_hash_table_new(NULL, NULL);
    struct planner planner = {.plan = {.mode = run->options.mode,
                                       .seed = run->options.seed,
                                       .entrants = entrants,
                                       .allocators = allocators,
                                       .workloads = workloads,
                                       .entrants_chosen = run->options.strategies != NULL,
                                       .allocators_chosen = run->options.allocators != NULL},
                              .run = run,
                              .metrics = metrics,
                              .entrants_in_use = entrants_in_use};
    for (size_t index = 0; index < run->suites->len; index++) {
        planner.suite = run->suites->pdata[index];
        planner.suite->plan(&planner.plan);
    }
    return review(&planner, error);
}
