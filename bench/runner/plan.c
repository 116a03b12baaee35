// Makes a case of each metric, point, contender, allocator and workload that go together, and sorts the cases
// into jobs, and the jobs into the groups that a round keeps together.
#include "runner/context.h"
#include "runner/run.h"
#include "support/error.h"

static const struct contender nobody = {.name = NO_CONTENDER};

static void job_free(void *pointer)
{
    struct planned_job *job = pointer;
    g_ptr_array_unref(job->cases);
    g_free(job);
}

static GPtrArray *find_group(struct run *run, const struct planned_job *job)
{
    for (size_t index = run->groups->len; index-- > 0;) {
        GPtrArray *group = run->groups->pdata[index];
        const struct planned_job *member = group->pdata[0];
        if (member->suite == job->suite && member->workload == job->workload &&
            g_strcmp0(member->group, job->group) == 0)
            return group;
    }
    GPtrArray *group = g_ptr_array_new_with_free_func(job_free);
    g_ptr_array_add(run->groups, group);
    return group;
}

static struct planned_job *find_job(struct run *run, struct planned_job wanted)
{
    GPtrArray *group = find_group(run, &wanted);
    for (size_t index = 0; index < group->len; index++) {
        struct planned_job *job = group->pdata[index];
        if (job->contender == wanted.contender && job->allocator == wanted.allocator)
            return job;
    }
    wanted.cases = g_ptr_array_new();
    g_ptr_array_add(group, g_memdup2(&wanted, sizeof wanted));
    if (wanted.contender != &nobody)
        context_add_contender(run->result->context, wanted.contender);
    if (wanted.workload && !wanted.workload->is_used) {
        wanted.workload->is_used = true;
        context_add_workload(run->result->context, wanted.workload);
    }
    return group->pdata[group->len - 1];
}

// Returns whether it added any.
static bool add_cases(struct run *run, const struct chosen_metric *chosen, struct planned_job job,
                      struct candidate candidate)
{
    const struct metric *metric = chosen->metric;
    size_t before = run->result->cases->len;
    candidate.contender = job.contender;
    for (size_t index = 0; index < json_array_size(chosen->points); index++) {
        g_autoptr(json_t) params = json_copy(json_array_get(chosen->points, index));
        candidate.params = params;
        if (metric->is_wanted && !metric->is_wanted(&candidate))
            continue;
        json_object_update(params, job.contender->definitions);
        struct case_identity identity = {
            job.suite->name,     metric->name,        job.workload ? job.workload->name : "",
            job.contender->name, job.allocator->name, params};
        g_ptr_array_add(find_job(run, job)->cases, result_add(run->result, identity, metric->unit));
        context_describe_metric(run->result->context, job.suite, metric);
    }
    return run->result->cases->len > before;
}

static void add_contenders(struct run *run, const struct chosen_metric *chosen, struct planned_job job,
                           struct candidate candidate)
{
    const struct metric *metric = chosen->metric;
    bool has_company = metric->has_no_contender;
    for (size_t index = 0; !metric->has_no_contender && index < run->contenders->len; index++) {
        job.contender = run->contenders->pdata[index];
        has_company |= !is_known_imp(job.contender) && contender_can(job.contender, metric->needs) &&
                       add_cases(run, chosen, job, candidate);
    }
    job.contender = metric->has_no_contender ? &nobody : metric->companion;
    if (job.contender && has_company)
        add_cases(run, chosen, job, candidate);
}

static void add_allocators(struct run *run, const struct chosen_metric *chosen, struct planned_job job,
                           struct candidate candidate)
{
    const struct metric *metric = chosen->metric;
    for (size_t index = 0; index < run->allocators->len; index++) {
        job.allocator = run->allocators->pdata[index];
        bool system_only = metric->allocators == SYSTEM_ALLOCATOR_ONLY;
        candidate.is_main_allocator = system_only ? !job.allocator->preload : index == 0;
        if (candidate.is_main_allocator ||
            (metric->allocators == EVERY_ALLOCATOR && index < run->allocator_count))
            add_contenders(run, chosen, job, candidate);
    }
}

static bool uses_every_workload(const struct run *run, const struct metric *metric)
{
    const struct run_options *options = &run->options;
    if (metric->workloads == EVERY_WORKLOAD)
        return options->mode != MODE_QUICK || options->suites || options->metrics || options->strategies;
    return metric->workloads == FIRST_WORKLOAD && options->mode == MODE_FULL;
}

static void add_metric(struct run *run, const struct chosen_metric *chosen)
{
    const struct metric *metric = chosen->metric;
    struct planned_job job = {
        .suite = chosen->suite, .group = metric->group, .environment = metric->environment};
    struct candidate candidate = {.mode = run->options.mode,
                                  .sweeps = run->options.sweeps,
                                  .contenders_named = run->options.strategies != NULL,
                                  .allocators_named = run->options.allocators != NULL,
                                  .metrics_named = run->options.metrics != NULL,
                                  .is_main_workload = true};
    if (metric->workloads == MADE_UP_CLASSES) {
        add_allocators(run, chosen, job, candidate);
        return;
    }
    for (size_t index = 0; index < run->workloads->len; index++) {
        job.workload = run->workloads->pdata[index];
        candidate.is_main_workload = index == 0 || !job.workload->is_default || candidate.mode == MODE_FULL;
        // A side of `versus` always names its contender. That is no wish for every variant on every
        // recording.
        candidate.contenders_named &= candidate.is_main_workload || !run->options.is_side;
        if (candidate.is_main_workload || uses_every_workload(run, metric))
            add_allocators(run, chosen, job, candidate);
    }
}

bool run_wants_workload(const struct run *run)
{
    bool wanted = false;
    for (guint index = 0; index < run->metrics->len; index++) {
        const struct metric *metric = g_array_index(run->metrics, struct chosen_metric, index).metric;
        wanted |= run->workloads->len == 0 ? metric->workloads != MADE_UP_CLASSES
                                           : uses_every_workload(run, metric);
    }
    return wanted;
}

static bool takes_part(const struct run *run, const char *contender)
{
    return json_object_get(json_object_get(run->result->context, "strategies"), contender) != NULL;
}

bool run_plan(struct run *run, GError **error)
{
    for (guint index = 0; index < run->metrics->len; index++)
        add_metric(run, &g_array_index(run->metrics, struct chosen_metric, index));
    if (run->groups->len == 0)
        return bad_input(error,
                         "nothing to measure: these strategies take no part in these suites and metrics");
    const char *baseline = run->options.baseline;
    if (baseline && !takes_part(run, baseline))
        return bad_input(error, "--baseline %s takes no part in these suites and metrics", baseline);
    for (size_t index = 0; run->options.strategies && index < run->contenders->len; index++) {
        const struct contender *contender = run->contenders->pdata[index];
        if (!takes_part(run, contender->name))
            run_note(run, "Left out: %s takes no part in these suites and metrics", contender->name);
    }
    return true;
}
