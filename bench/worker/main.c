// dispatchbench-worker: does one request in a fresh process. Allocators, real runtimes and plug-ins are
// loaded only here, where they cannot harm the run.
#include "contenders/plugin.h"
#include "harness/steps/check.h"
#include "harness/timer.h"
#include "runner/allocators.h"
#include "runner/job.h"
#include "runner/protocol.h"
#include "runner/worker_process.h"
#include "support/active_allocator.h"
#include "support/error.h"

#include <dispatchbench/strategy.h>
#include <dlfcn.h>
#include <gnu/libc-version.h>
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
    void *handle = dlopen(library, RTLD_NOW);
    if (!handle)
        return failure(error, "%s", dlerror());
    Dl_info information = {0};
    const char *const needed[] = {"objc_getClass", "objc_msg_lookup", "__objc_exec_class"};
    for (size_t index = 0; index < G_N_ELEMENTS(needed); index++)
        if (!dladdr(dlsym(handle, needed[index]), &information))
            return failure(error, "%s has no %s, so it does not speak GCC's module ABI", library,
                           needed[index]);
    g_autofree char *path = realpath(information.dli_fname, NULL);
    g_autofree char *file = g_path_get_basename(path ? path : library);
    send_reply(json_pack("{s:o}", "file", text_to_json(file)));
    return true;
}

static bool describe_entrant(const struct entrant *entrant, GError **error)
{
    if (!entrant->strategy)
        return describe_runtime(entrant->library, error);
    const char *summary = entrant->strategy->summary;
    send_reply(json_pack("{s:o, s:o}", "name", text_to_json(entrant->strategy->name), "summary",
                         text_to_json(summary ? summary : "a plug-in")));
    return true;
}

static uint64_t request_seed(const json_t *request)
{
    return (uint64_t)json_integer_value(json_object_get(request, "seed"));
}

static bool check(const json_t *request, const struct entrant *entrant, GError **error)
{
    g_autoptr(WrongAnswer) wrong = check_strategy(entrant->strategy, request_seed(request));
    const char *evidence = bytes_from_json(json_object_get(request, "evidence"));
    if (wrong && evidence && !workload_write(wrong->workload, evidence, error))
        return false;
    send_reply(wrong ? failure_to_json(CASE_WRONG_ANSWER, wrong->message, (const char *const *)wrong->steps)
                     : json_object());
    return true;
}

static bool measure(const json_t *request, const struct entrant *entrant, GError **error)
{
    g_autoptr(Workload) workload = NULL;
    if (json_is_true(json_object_get(request, "workload")) &&
        !(workload = workload_map(WORKLOAD_DESCRIPTOR, error)))
        return false;
    const char *name = text_at(request, "suite");
    const struct suite *suite = strcmp(name, "audit") == 0 ? &audit_suite : suite_named(name, error);
    if (!suite)
        return false;
    unsigned round = (unsigned)json_integer_value(json_object_get(request, "round"));
    struct job job = {.mode = (enum run_mode)json_integer_value(json_object_get(request, "mode")),
                      .seed = request_seed(request),
                      .round = round,
                      .wants_counts = round == 0,
                      .entrant = entrant->name ? entrant : NULL,
                      .allocator = text_at(request, "allocator"),
                      .workload = workload,
                      .group = text_at(request, "group")};
    timer_start();
    job_measure(suite, job, json_object_get(request, "trials"));
    return true;
}

static bool serve(const json_t *request, GError **error)
{
    const char *preload = bytes_from_json(json_object_get(request, "preload"));
    if (!confirm_allocator(preload, error))
        return false;
    const char *task = text_at(request, "task");
    if (strcmp(task, "allocator") == 0) {
        send_reply(json_pack("{s:o}", "version", allocator_version(preload)));
        return true;
    }
    struct entrant entrant = entrant_from_json(json_object_get(request, "entrant"));
    if (entrant.kind == ENTRANT_PLUGIN && !(entrant.strategy = plugin_open(entrant.library, error)))
        return false;
    if (entrant.name && entrant_is_strategy(&entrant) && !entrant.strategy)
        entrant.strategy = db_strategy_named(entrant.name);
    if (strcmp(task, "entrant") == 0)
        return describe_entrant(&entrant, error);
    return strcmp(task, "check") == 0 ? check(request, &entrant, error) : measure(request, &entrant, error);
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

    g_autoptr(GError) error = NULL;
    if (!serve(request, &error))
        send_reply(json_pack("{s:o}", "refusal", text_to_json(error->message)));
    // A real runtime cannot be torn down, so neither its exit handlers nor a leak check have anything to
    // tell.
    if (entrant_from_json(json_object_get(request, "entrant")).kind == ENTRANT_RUNTIME)
        _exit(STATUS_SUCCESS);
    return STATUS_SUCCESS;
}
