// Replies and output go to files in memory, not pipes, so that a worker never wakes this process while it is
// timing. A worker leads its own process group, which is killed whole.
#include "runner/worker_process.h"

#include "support/ending.h"
#include "support/error.h"

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CHECKS_PER_SECOND = 20,
    OUTPUT_TAIL_BYTES = 4096
};

struct worker {
    pid_t id;
    int request, replies, output;
};

static volatile sig_atomic_t caught_signal;

static void note_signal(int number)
{
    caught_signal = number;
}

void interruption_catch(void)
{
    struct sigaction action = {.sa_handler = note_signal}, hang_up;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) // as nohup leaves it
        sigaction(SIGHUP, &action, NULL);
}

int interruption(void)
{
    return caught_signal;
}

int interruption_status(int status, GError **error)
{
    if (!caught_signal)
        return status;
    if (*error) { // which the signal is likely to have caused
        g_clear_error(error);
        fputs("Interrupted.\n", stderr);
    }
    return 128 + caught_signal;
}

static size_t file_size(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
}

static char *file_tail(int descriptor, size_t limit)
{
    size_t size = file_size(descriptor), length = MIN(size, limit);
    char *text = g_malloc(length + 1);
    ssize_t count = pread(descriptor, text, length, (off_t)(size - length));
    text[MAX(count, 0)] = '\0';
    return text;
}

// Of a process and its descendants. A limit on address space would refuse the ranges that allocators and
// sanitizers reserve and never touch.
static size_t resident_bytes(long id)
{
    g_autofree char *sizes_path = g_strdup_printf("/proc/%ld/statm", id);
    g_autofree char *children_path = g_strdup_printf("/proc/%ld/task/%ld/children", id, id);
    g_autofree char *sizes = NULL, *children = NULL;
    if (!g_file_get_contents(sizes_path, &sizes, NULL, NULL))
        return 0;
    size_t bytes = strtoul(sizes + strcspn(sizes, " "), NULL, 10) * (size_t)getpagesize();
    g_file_get_contents(children_path, &children, NULL, NULL);
    long child;
    for (char *next = children; next && (child = strtol(next, &next, 10)) > 0;)
        bytes += resident_bytes(child);
    return bytes;
}

static char **worker_environment(struct worker_order order)
{
    char **environment = g_get_environ();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) // Google Benchmark would take these as flags
        if (g_str_has_prefix(*name, "BENCHMARK_") || strcmp(*name, "V") == 0)
            environment = g_environ_unsetenv(environment, *name);
    environment = g_environ_unsetenv(environment, "LD_PRELOAD");
    if (order.preload)
        environment = g_environ_setenv(environment, "LD_PRELOAD", order.preload, TRUE);
    if (order.environment) {
        g_auto(GStrv) parts = g_strsplit(order.environment, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    return environment;
}

struct child_settings {
    pid_t parent;
    bool fixed_addresses;
    size_t bytes_moved;
};

static bool stop_randomizing(void)
{
    return personality((unsigned)personality(UINT32_MAX) | ADDR_NO_RANDOMIZE) != -1;
}

bool can_fix_addresses(void)
{
    unsigned before = (unsigned)personality(UINT32_MAX);
    bool allowed = stop_randomizing();
    personality(before);
    return allowed;
}

// Linux maps libraries below the room that it leaves for the stack, which is at least 128 MiB.
static void move_mappings(size_t bytes)
{
    struct rlimit stack;
    if (bytes > 0 && getrlimit(RLIMIT_STACK, &stack) == 0)
        setrlimit(RLIMIT_STACK, &(struct rlimit){(128 << 20) + bytes, stack.rlim_max});
}

// Runs in the child, before exec. The worker answers SIGHUP by killing its group.
static void set_up_child(void *context)
{
    const struct child_settings *settings = context;
    if (settings->fixed_addresses)
        stop_randomizing();
    move_mappings(settings->bytes_moved);
    setpgid(0, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGHUP, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGHUP);
    if (getppid() != settings->parent)
        _exit(STATUS_FAILED);
}

static bool worker_start(struct worker *worker, struct worker_order order, GError **error)
{
    worker->request = memfd_create("request", MFD_CLOEXEC);
    worker->replies = memfd_create("replies", MFD_CLOEXEC);
    worker->output = memfd_create("output", MFD_CLOEXEC);
    g_autofree char *request = json_dumps(order.request, JSON_COMPACT);
    if (worker->request < 0 || worker->replies < 0 || worker->output < 0 || !request ||
        pwrite(worker->request, request, strlen(request), 0) < 0)
        return failure(error, "%s", g_strerror(errno));

    g_autofree char *program = bundled_path("dispatchbench-worker");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (order.wrapper)
        g_strv_builder_addv(builder, (const char **)order.wrapper);
    g_strv_builder_add(builder, program);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_auto(GStrv) environment = worker_environment(order);
    int sources[4] = {worker->request, worker->replies, order.workload ? *order.workload : -1};
    int targets[4] = {REQUEST_DESCRIPTOR, REPLY_DESCRIPTOR, WORKLOAD_DESCRIPTOR};
    size_t count = order.workload ? 3 : 2;
    if (order.takes_turns) {
        sources[count] = targets[count] = TURN_DESCRIPTOR;
        count++;
    }
    struct child_settings settings = {getpid(), order.fixed_addresses,
                                      order.pages_moved * (size_t)getpagesize()};
    return g_spawn_async_with_pipes_and_fds(
        NULL, (const char *const *)command, (const char *const *)environment,
        G_SPAWN_DO_NOT_REAP_CHILD | (order.wrapper ? G_SPAWN_SEARCH_PATH : 0), set_up_child, &settings, -1,
        worker->output, worker->output, sources, targets, count, &worker->id, NULL, NULL, NULL, error);
}

// Leaves the worker unreaped, so that its group's number cannot yet be given to another.
static bool has_ended(pid_t id)
{
    siginfo_t ending = {0};
    return waitid(P_PID, (id_t)id, &ending, WEXITED | WNOHANG | WNOWAIT) != 0 || ending.si_pid == id;
}

// Returns NULL once the worker has ended, or else the reason to end it. Silence is counted in checks, not by
// the clock, so that a suspended run does not look hung.
static char *watch(const struct worker *worker, struct worker_limits limits, const sigset_t *child_ended)
{
    size_t reply_bytes = 0;
    uint64_t silent_checks = 0;
    while (!interruption()) {
        if (has_ended(worker->id))
            return NULL;
        if (sigtimedwait(child_ended, NULL, &(struct timespec){.tv_nsec = 1000000000 / CHECKS_PER_SECOND}) >
            0)
            continue;
        size_t size = file_size(worker->replies);
        silent_checks = size == reply_bytes ? silent_checks + 1 : 0;
        reply_bytes = size;
        if (silent_checks >= (uint64_t)limits.seconds * CHECKS_PER_SECOND)
            return g_strdup_printf("hung: no answer in %u s (see --timeout)", limits.seconds);
        if ((resident_bytes(worker->id) + file_size(worker->output)) >> 20 >= limits.mebibytes)
            return g_strdup_printf("needed more than %u MiB of memory (see --memory-limit)",
                                   limits.mebibytes);
    }
    return g_strdup("interrupted");
}

static char *worker_finish(const struct worker *worker, struct worker_limits limits,
                           const sigset_t *child_ended)
{
    char *problem = watch(worker, limits, child_ended);
    kill(-worker->id, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(worker->id, &status, 0));
    g_autofree char *output = file_tail(worker->output, OUTPUT_TAIL_BYTES);
    return problem ? problem : describe_ending(status, output);
}

static json_t *read_replies(int descriptor)
{
    json_t *replies = json_array();
    g_autofree char *text = file_tail(descriptor, SIZE_MAX);
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        json_array_append_new(replies, json_loads(line, 0, NULL)); // which drops a line that was cut short
    return replies;
}

json_t *worker_run(struct worker_order order, char **problem)
{
    sigset_t child_ended, previous;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    signal(SIGCHLD, SIG_DFL); // if it came ignored, there would be no status to wait for
    sigprocmask(SIG_BLOCK, &child_ended, &previous);

    struct worker worker = {0};
    g_autoptr(GError) error = NULL;
    *problem = worker_start(&worker, order, &error)
                   ? worker_finish(&worker, order.limits, &child_ended)
                   : g_strdup_printf("cannot start a worker: %s", error ? error->message : "");
    sigprocmask(SIG_SETMASK, &previous, NULL);

    json_t *replies = read_replies(worker.replies);
    close(worker.request);
    close(worker.replies);
    close(worker.output);
    return replies;
}

json_t *worker_ask(struct worker_order order, GError **error)
{
    g_autofree char *problem = NULL;
    g_autoptr(json_t) replies = worker_run(order, &problem);
    json_t *reply = json_array_get(replies, 0);
    const char *refusal = json_string_value(json_object_get(reply, "refusal"));
    if (reply && !refusal && !problem)
        return json_incref(reply);
    bad_input(error, "%s", refusal ? refusal : problem ? problem : "exited without an answer");
    return NULL;
}
