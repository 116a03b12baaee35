// Whole processes, timed with hyperfine.
#include "suites/launch/program.h"
#include "suites/suites.h"
#include "support/ending.h"
#include "support/error.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct contender empty_launch = {
    .name = EMPTY_LAUNCH,
    .summary = "the launched process with no runtime: it starts, lays out the same image and exits",
    .kind = KIND_LIMIT};

static const struct axis category_count = {
    .name = "categories",
    .title = "Categories",
    .points = {"16,256,4096", [MODE_FULL] = "1,4,16,64,256,1024,4096,16384"},
    .centre = "256",
    .least = 0,
    .most = LAUNCH_CATEGORY_LIMIT,
    .one = "# category",
    .many = "# categories"};

// Of which hyperfine's median is one sample.
static const char *const launches[MODES] = {"3", "5", "21"};

// Returns the exit status of waitpid(), or -1 if the program could not be started.
static int run_and_capture(const char *const *arguments, char **output, char **errors, GError **error)
{
    int status = 0;
    return g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                        NULL, NULL, output, errors, &status, error)
               ? status
               : -1;
}

static char *hyperfine_version(GError **error)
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

static bool is_wanted(const struct candidate *candidate)
{
    if (candidate->mode == MODE_FULL || candidate->allocators_named)
        return true;
    if (is_at_centre(candidate, &category_count))
        return plays_allocator(candidate) || candidate->contender == &empty_launch;
    return candidate->is_main_allocator && is_featured(candidate);
}

static bool succeeds(struct reading *reading, const char *name, const char *const *arguments, char **output)
{
    g_autofree char *errors = NULL;
    g_autoptr(GError) error = NULL;
    int status = run_and_capture(arguments, output, &errors, &error);
    g_autofree char *ending = error ? g_strdup(error->message) : describe_ending(status, errors);
    if (!error && WIFEXITED(status) && WEXITSTATUS(status) == LAUNCH_WRONG_ANSWER)
        reading_fail(reading, CASE_WRONG_ANSWER, "%s", g_strchomp(errors));
    else if (ending)
        reading_fail(reading, CASE_FAILED, "%s %s", name, ending);
    return !ending;
}

static void time_launches(struct reading *reading, const char *const *launch, const char *runs)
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
    if (succeeds(reading, "hyperfine", arguments, &output)) {
        g_autoptr(json_t) root = json_load_file(path, 0, NULL);
        double seconds = 0;
        if (json_unpack(root, "{s:[{s:F}]}", "results", "median", &seconds) == 0)
            reading->value = seconds * 1e9;
        else
            reading_fail(reading, CASE_FAILED, "hyperfine exported no median");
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
    g_autofree char *categories = g_strdup_printf("%zu", axis_number(&category_count, job->params));
    const char *const launch[] = {program,
                                  job->contender->library ? "plug-in" : job->contender->name,
                                  job->contender->library ? job->contender->library : ballast,
                                  categories,
                                  g_getenv("LD_PRELOAD"),
                                  NULL};
    g_autofree char *output = NULL;
    if (!succeeds(&job->reading, "the launched program", launch, &output))
        return;
    guint64 calls = 0;
    if (!g_ascii_string_to_unsigned(last_line(output), 10, 0, UINT64_MAX, &calls, NULL)) {
        reading_fail(&job->reading, CASE_FAILED, "the launched program exited before it had finished");
        return;
    }
    reading_count(&job->reading, "allocator_calls", calls);
    time_launches(&job->reading, launch, launches[job->mode]);
}

static const struct metric metrics[] = {
    {.name = "launch",
     .unit = "ns",
     .title = "Launch",
     .quantity = "Time per process",
     .explanation =
         "The gap above the empty launch is the cost of the classes, the categories and the first sends.",
     .axes = {&category_count},
     .needs = CAN_USE_LIBRARY,
     .companion = &empty_launch,
     .allocators = EVERY_ALLOCATOR,
     .is_wanted = is_wanted,
     .measure = measure_launch},
    {0}};

const struct suite launch_suite = {
    "launch",
    "A whole process that loads classes and categories, sends each selector once and exits.",
    {metrics},
    "hyperfine",
    hyperfine_version};
