// dispatchbench-worker: does one request in a fresh process. Allocators, real runtimes and plug-ins are
// loaded only here, where they cannot harm the run.
#include "contenders/layout.h"
#include "contenders/plugin.h"
#include "harness/simulation.h"
#include "harness/steps/check.h"
#include "harness/thread_check.h"
#include "harness/timer.h"
#include "harness/turns.h"
#include "runner/origin.h"
#include "runner/protocol.h"
#include "suites/suites.h"
#include "support/active_allocator.h"
#include "support/error.h"

#include <dispatchbench/strategy.h>
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static bool confirm_allocator(const char *preload, GError **error)
{
    if (allocator_is_active(preload))
        return true;
    if (preload && !dlopen(preload, RTLD_LAZY))
        return failure(error, "%s", dlerror());
    return failure(error, "malloc is served by %s, not by %s", active_allocator(),
                   preload ? preload : "the C library");
}

// 209 is 2.0.9 and 30401 is 3.4.1. Four digits have been grouped in more than one way.
static json_t *mimalloc_version_text(int number)
{
    if (number >= 10000)
        return json_sprintf("%d.%d.%d", number / 10000, number / 100 % 100, number % 100);
    return number < 1000 ? json_sprintf("%d.%d.%d", number / 100, number / 10 % 10, number % 10)
                         : json_sprintf("%d", number);
}

static json_t *allocator_version(const char *preload)
{
    if (!preload)
        return json_sprintf("glibc %s", gnu_get_libc_version());
    int (*jemalloc_control)(const char *, void *, size_t *, void *, size_t) = dlsym(RTLD_DEFAULT, "mallctl");
    int (*mimalloc_version)(void) = dlsym(RTLD_DEFAULT, "mi_version");
    const char *(*tcmalloc_version)(int *, int *, const char **) = dlsym(RTLD_DEFAULT, "tc_version");
    const char *version = "unknown";
    if (jemalloc_control)
        jemalloc_control("version", &version, &(size_t){sizeof version}, NULL, 0);
    else if (tcmalloc_version)
        version = tcmalloc_version(NULL, NULL, NULL);
    else if (mimalloc_version)
        return mimalloc_version_text(mimalloc_version());
    return text_to_json(version);
}

static bool describe_runtime(const char *library, GError **error)
{
    unsigned abilities = real_runtime_abilities(library, error);
    if (!abilities)
        return false;
    Dl_info information = {.dli_fname = library};
    dladdr(dlsym(dlopen(library, RTLD_NOW | RTLD_NOLOAD), "__objc_exec_class"), &information);
    g_autofree char *path = realpath(information.dli_fname, NULL);
    g_autofree char *file = g_path_get_basename(path ? path : library);
    g_autofree char *hash = file_hash(information.dli_fname);
    send_reply(json_pack("{ss* so sI}", "hash", hash, "file", text_to_json(file), "abilities",
                         (json_int_t)abilities));
    return true;
}

static bool describe_contender(const struct contender *contender, GError **error)
{
    const db_strategy *strategy = contender->strategy;
    if (!strategy)
        return describe_runtime(contender->library, error);
    g_autofree char *hash = file_hash(contender->library);
    send_reply(json_pack("{ss* so so sI}", "hash", hash, "name", text_to_json(strategy->name), "summary",
                         text_to_json(strategy->summary ? strategy->summary : "a plug-in"), "abilities",
                         (json_int_t)strategy_abilities(strategy)));
    return true;
}

static uint64_t request_seed(const json_t *request)
{
    return (uint64_t)json_integer_value(json_object_get(request, "seed"));
}

static bool check(const json_t *request, const struct contender *contender, GError **error)
{
    g_autoptr(WrongAnswer) wrong = check_strategy(contender->strategy, request_seed(request));
    const char *evidence = bytes_from_json(json_object_get(request, "evidence"));
    if (wrong && evidence && !workload_write(wrong->workload, evidence, error))
        return false;
    if (wrong) {
        send_reply(failure_to_json(CASE_WRONG_ANSWER, wrong->message, (const char *const *)wrong->steps));
        return true;
    }
    struct reading reading = check_on_threads(contender, request_seed(request));
    g_autofree char *message = g_strconcat("on several threads, ", reading.message, NULL);
    send_reply(reading.status == CASE_OK ? json_object() : failure_to_json(reading.status, message, NULL));
    return true;
}

static json_t *missed_to_json(const struct missed *ranked)
{
    json_t *list = json_array();
    for (const struct missed *entry = ranked; entry < ranked + MOST_MISSED && entry->misses; entry++)
        json_array_append_new(list, json_pack("{so sI}", "name", text_to_json(entry->name), "misses",
                                              (json_int_t)entry->misses));
    return list;
}

static json_t *reading_to_json(const struct job *job, bool with_counts)
{
    const struct reading *reading = &job->reading;
    if (reading->status != CASE_OK)
        return failure_to_json(reading->status, reading->message, (const char *const *)job->steps);
    json_t *counts = json_object();
    for (size_t index = 0; with_counts && index < reading->count_count; index++)
        json_object_set_new(counts, reading->counts[index].name,
                            json_integer((json_int_t)reading->counts[index].value));
    json_t *missed = reading->missed.classes[0].misses
                         ? json_pack("{so so}", "classes", missed_to_json(reading->missed.classes),
                                     "selectors", missed_to_json(reading->missed.selectors))
                         : NULL;
    json_t *slices = is_taking_turns() ? json_array() : NULL;
    for (size_t index = 0; slices && index < reading->slice_count; index++)
        json_array_append_new(slices, json_real(reading->slices[index]));
    // JSON can hold -1, which fails the case too.
    return json_pack("{sf so so* so*}", "sample", isfinite(reading->value) ? reading->value : -1, "counts",
                     counts, "missed", missed, "slices", slices);
}

static bool measure(const json_t *request, const struct contender *contender, GError **error)
{
    g_autoptr(Workload) workload = NULL;
    if (json_is_true(json_object_get(request, "workload")) &&
        !(workload = workload_map(WORKLOAD_DESCRIPTOR, error)))
        return false;
    const struct suite *suite = suite_named(text_at(request, "suite"));
    const json_t *cases = json_object_get(request, "cases");
    const char *simulation = bytes_from_json(json_object_get(request, "simulation"));
    struct turns turns = {.socket = TURN_DESCRIPTOR};
    if (json_unpack(json_object_get(request, "turns"), "[i i]", &turns.processor, &turns.patience) == 0)
        turns_begin(turns);
    if (!simulation)
        layout_choose(request_seed(request) << 1 | 1); // never the plain one
    for (size_t index = 0; index < json_array_size(cases); index++) {
        struct job job = {.mode = (enum run_mode)json_integer_value(json_object_get(request, "mode")),
                          .seed = request_seed(request),
                          .wants_counts = json_is_true(json_object_get(request, "counts")),
                          .contender = contender,
                          .workload = workload,
                          .metric = text_at(json_array_get(cases, index), "metric"),
                          .params = json_object_get(json_array_get(cases, index), "params")};
        send_reply(json_object());
        const struct metric *metric = suite_metric_named(suite, job.metric);
        if (simulation)
            simulate_case(&job, metric->measure, simulation);
        else
            metric->measure(&job);
        send_reply(reading_to_json(&job, job.wants_counts || simulation));
        g_strfreev(job.steps);
    }
    return true;
}

static bool serve(const json_t *request, GError **error)
{
    const char *preload = bytes_from_json(json_object_get(request, "preload"));
    if (!confirm_allocator(preload, error))
        return false;
    const char *task = text_at(request, "task");
    if (strcmp(task, "allocator") == 0) {
        g_autofree char *hash = library_hash(dlsym(RTLD_DEFAULT, "malloc"));
        send_reply(json_pack("{so ss*}", "version", allocator_version(preload), "hash", hash));
        return true;
    }
    struct contender contender = contender_from_json(json_object_get(request, "contender"));
    if (contender.kind == KIND_PLUGIN && !(contender.strategy = plugin_open(contender.library, error)))
        return false;
    if (contender.kind != KIND_PLUGIN && contender_can(&contender, CAN_USE_LIBRARY))
        contender.strategy = db_strategy_named(contender.name);
    if (strcmp(task, "contender") == 0)
        return describe_contender(&contender, error);
    timer_start();
    return strcmp(task, "check") == 0 ? check(request, &contender, error)
                                      : measure(request, &contender, error);
}

static void kill_group(G_GNUC_UNUSED int number)
{
    kill(0, SIGKILL);
}

// If the machine runs short of memory before the limit is reached, the kernel should pick this process.
static void volunteer_for_out_of_memory(void)
{
    FILE *file = fopen("/proc/self/oom_score_adj", "we");
    if (file) {
        fputs("1000", file);
        fclose(file);
    }
}

// They would otherwise follow the stack's limit, which the runner raises to move the libraries.
static void keep_thread_stacks_small(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 8 << 20);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

int main(void)
{
    FILE *file = fdopen(REQUEST_DESCRIPTOR, "r");
    g_autoptr(json_t) request = file ? json_loadf(file, 0, NULL) : NULL;
    if (!text_at(request, "task")) {
        fputs("dispatchbench-worker is started by 'dispatchbench run'\n", stderr);
        return STATUS_BAD_INPUT;
    }
    fclose(file);
    signal(SIGHUP, kill_group); // sent when the main process dies
    volunteer_for_out_of_memory();
    keep_thread_stacks_small();

    g_autoptr(GError) error = NULL;
    if (!serve(request, &error))
        send_reply(json_pack("{s:o}", "refusal", text_to_json(error->message)));
    // A real runtime cannot be torn down, so neither its exit handlers nor a leak check have anything to
    // tell.
    if (contender_from_json(json_object_get(request, "contender")).kind == KIND_RUNTIME)
        _exit(STATUS_SUCCESS);
    return STATUS_SUCCESS;
}
