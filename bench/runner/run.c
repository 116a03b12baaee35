#include "runner/run.h"

#include "runner/choices.h"
#include "runner/context.h"
#include "support/error.h"
#include "support/suggest.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

struct worker_limits default_limits(enum run_mode mode)
{
    size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)getpagesize();
    return (struct worker_limits){.seconds = mode == MODE_FULL ? 300 : 60,
                                  .mebibytes = (unsigned)(memory / 2 >> 20)};
}

static struct run_options with_defaults(struct run_options options)
{
    struct worker_limits limits = default_limits(options.mode);
    if (!options.limits.seconds)
        options.limits.seconds = limits.seconds;
    if (!options.limits.mebibytes)
        options.limits.mebibytes = limits.mebibytes;
    if (!options.rounds)
        options.rounds = options.mode == MODE_QUICK ? 3 : 6;
    return options;
}

static void run_workload_free(void *pointer)
{
    struct run_workload *workload = pointer;
    workload_free(workload->mapped);
    close(workload->descriptor);
    g_free(workload);
}

struct run *run_new(const struct run_options *options, GError **error)
{
    g_autoptr(Run) run = g_new(struct run, 1);
    *run = (struct run){.options = with_defaults(*options),
                        .metrics = g_array_new(FALSE, FALSE, sizeof(struct chosen_metric)),
                        .contenders = built_in_contenders(),
                        .allocators = g_ptr_array_new_with_free_func(g_free),
                        .workloads = g_ptr_array_new_with_free_func(run_workload_free),
                        .groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                        .shown_wrong = g_hash_table_new(NULL, NULL),
                        .result = result_new()};
    context_describe_run(run->result->context, &run->options);
    if (!choose_metrics(run, error) || !choose_allocators(run, error) || !choose_contenders(run, error) ||
        (options->simulate && !choose_simulator(run, error)))
        return NULL;
    return g_steal_pointer(&run);
}

void run_free(struct run *run)
{
    g_ptr_array_unref(run->groups);
    for (guint index = 0; index < run->metrics->len; index++)
        json_decref(g_array_index(run->metrics, struct chosen_metric, index).points);
    g_array_unref(run->metrics);
    g_ptr_array_unref(run->contenders);
    g_ptr_array_unref(run->allocators);
    g_ptr_array_unref(run->workloads);
    g_hash_table_unref(run->shown_wrong);
    result_free(run->result);
    g_free(run);
}

struct run_workload *run_add_workload(struct run *run, const struct workload *workload,
                                      const struct preparation *preparation, GError **error)
{
    g_autoptr(GPtrArray) taken = g_ptr_array_new();
    for (size_t index = 0; index < run->workloads->len; index++)
        g_ptr_array_add(taken, (char *)((struct run_workload *)run->workloads->pdata[index])->name);
    struct run_workload *added = g_new0(struct run_workload, 1);
    g_ptr_array_add(run->workloads, added);
    added->name = distinct_name(workload_name(workload, workload->name), taken);
    if (preparation)
        added->preparation = *preparation;
    added->descriptor = memfd_create("workload", MFD_CLOEXEC);
    if (added->descriptor < 0)
        failure(error, "cannot hand over the workload: %s", g_strerror(errno));
    else if (workload_pack(workload, added->descriptor, error))
        added->mapped = workload_map(added->descriptor, error);
    return added->mapped ? added : NULL;
}

void run_note(const struct run *run, const char *format, ...)
{
    if (run->options.quiet)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *safe = printable(text);
    fprintf(stderr, "%s\n", safe);
}

struct result *run_suites(const struct run_options *options, const struct workload *const *workloads,
                          GError **error)
{
    g_autoptr(Run) run = run_new(options, error);
    if (!run)
        return NULL;
    for (; *workloads; workloads++)
        if (!run_add_workload(run, *workloads, NULL, error))
            return NULL;
    if (!run_plan(run, error))
        return NULL;
    run_check_plugins(run, NULL);
    return run_measure(run, NULL, NULL, error) ? g_steal_pointer(&run->result) : NULL;
}
