#include "suites/launch.h"

#include "harness/suite.h"
#include "support/ending.h"
#include "support/error.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct entrant empty_launch = {
    .name = EMPTY_LAUNCH,
    .summary = "the launched process with no runtime: it starts, lays out the same image and exits",
    .kind = ENTRANT_LIMIT};

static const struct sweep {
    unsigned fewest, most, factor; // categories
    const char *runs;              // of which hyperfine's median is one sample
} sweeps[] = {[MODE_QUICK] = {16, 4096, 16, "5"},
              [MODE_DEFAULT] = {16, 4096, 4, "9"},
              [MODE_FULL] = {1, 16384, 4, "21"}};

enum {
    CENTRE = 256 // categories
};

// Returns the exit status of waitpid(), or -1 if the program could not be started.
static int run_and_capture(const char *const *arguments, char **output, char **errors, GError **error)
{
    int status = 0;
    return g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                        NULL, NULL, output, errors, &status, error)
               ? status
               : -1;
}

char *hyperfine_version(GError **error)
{
    g_autofree char *output = NULL, *errors = NULL;
    if (run_and_capture((const char *[]){"hyperfine", "--version", NULL}, &output, &errors, NULL) != 0 ||
        !g_str_has_prefix(output, "hyperfine ")) {
        bad_input(error, "the launch suite needs hyperfine");
        return NULL;
    }
    const char *version = g_strstrip(output + strlen("hyperfine "));
    if (strverscmp(version, "1.13") < 0) { // which brought --shell=none
        bad_input(error, "the launch suite needs hyperfine 1.13 or later, not %s", version);
        return NULL;
    }
    return g_strdup(version);
}

static void plan_entrant(struct plan *plan, const struct entrant *entrant)
{
    const struct sweep *sweep = &sweeps[plan->mode];
    bool crosses_axes = plan->mode == MODE_FULL || plan->allocators_chosen;
    bool sweeps_allocators = crosses_axes || plan->entrants_chosen || entrant->kind != ENTRANT_BASELINE;
    for (unsigned categories = sweep->fewest; categories <= sweep->most; categories *= sweep->factor) {
        g_autofree char *group = g_strdup_printf("%u", categories);
        for (const char *const *allocator = plan->allocators; *allocator; allocator++) {
            if (allocator != plan->allocators && !crosses_axes &&
                !(sweeps_allocators && categories == CENTRE))
                continue;
            plan_job(plan,
                     (struct job_description){.entrant = entrant, .allocator = *allocator, .group = group});
            plan_case(plan, "launch", "ns", json_pack("{s:i}", "categories", categories));
        }
    }
}

static void plan_launch(struct plan *plan)
{
    bool has_strategy = false;
    for (const struct entrant *const *entrant = plan->entrants; *entrant; entrant++) {
        if (entrant_is_strategy(*entrant)) {
            has_strategy = true;
            plan_entrant(plan, *entrant);
        }
    }
    if (has_strategy)
        plan_entrant(plan, &empty_launch);
    plan_centre(plan, json_pack("{s:i}", "categories", CENTRE));
}

static bool succeeds(struct trial *trial, const char *name, const char *const *arguments, char **output)
{
    g_autofree char *errors = NULL;
    g_autoptr(GError) error = NULL;
    int status = run_and_capture(arguments, output, &errors, &error);
    g_autofree char *ending = error ? g_strdup(error->message) : describe_ending(status, errors);
    if (!error && WIFEXITED(status) && WEXITSTATUS(status) == LAUNCH_WRONG_ANSWER)
        trial_wrong_answer(trial, NULL, "%s", g_strchomp(errors));
    else if (ending)
        trial_fail(trial, "%s %s", name, ending);
    return !ending;
}

static void time_launches(struct trial *trial, const char *const *launch, const char *runs)
{
    g_autoptr(GString) command = g_string_new(NULL);
    for (const char *const *argument = launch; *argument; argument++) {
        g_autofree char *quoted = g_shell_quote(*argument);
        g_string_append_printf(command, "%s ", quoted);
    }
    int export = memfd_create("hyperfine", 0);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", export);
    g_autofree char *output = NULL;
    const char *const arguments[] = {"hyperfine",     "--shell=none", "--style=none", "--runs", runs,
                                     "--export-json", path,           command->str,   NULL};
    if (succeeds(trial, "hyperfine", arguments, &output)) {
        g_autoptr(json_t) root = json_load_file(path, 0, NULL);
        double seconds = 0;
        if (json_unpack(root, "{s:[{s:F}]}", "results", "median", &seconds) == 0)
            trial_sample(trial, seconds * 1e9);
        else
            trial_fail(trial, "hyperfine exported no median");
    }
    close(export);
}

// A plug-in may print too.
static const char *last_line(char *output)
{
    const char *line_end = strrchr(g_strchomp(output), '\n');
    return line_end ? line_end + 1 : output;
}

// The launched program inherits this worker's LD_PRELOAD. hyperfine would hide its messages, so it first runs
// once on its own, which also warms it up.
static void measure_launch(struct job *job)
{
    g_autofree char *program = bundled_path("dispatchbench-launch");
    g_autofree char *ballast = bundled_path("dispatchbench-launch-ballast.so");
    for (struct trial *trial; (trial = job_next(job));) {
        g_autofree char *categories = g_strdup_printf("%zu", trial_number(trial, "categories"));
        const char *const launch[] = {program,
                                      job->entrant->library ? "plug-in" : job->entrant->name,
                                      job->entrant->library ? job->entrant->library : ballast,
                                      categories,
                                      g_getenv("LD_PRELOAD"),
                                      NULL};
        g_autofree char *output = NULL;
        if (!succeeds(trial, "the launched program", launch, &output))
            continue;
        guint64 calls = 0;
        if (!g_ascii_string_to_unsigned(last_line(output), 10, 0, UINT64_MAX, &calls, NULL)) {
            trial_fail(trial, "the launched program exited before it had finished");
            continue;
        }
        trial_count(trial, "allocator_calls", calls);
        time_launches(trial, launch, sweeps[job->mode].runs);
    }
}

const struct suite launch_suite = {
    "launch", "a process that loads classes and categories, sends each selector once and exits", plan_launch,
    measure_launch};
