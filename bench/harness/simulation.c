// Counts must repeat on any machine. So the caches have a fixed geometry, and a case builds everything in
// the plain layout, in a process and an arena of its own, where neither the environment nor an earlier case
// can move it.
#include "harness/simulation.h"

#include "harness/job.h"
#include "support/fresh_process.h"

#include <dlfcn.h>
#include <unistd.h>

// Only --simulate needs Valgrind, so a build does not.
#if __has_include(<valgrind/callgrind.h>)
#include <valgrind/callgrind.h>
#define HAS_CALLGRIND true
#define CALLGRIND(request) CALLGRIND_##request
#else
#define HAS_CALLGRIND false
#define CALLGRIND(request) (void)0
#endif

static bool simulating;

bool simulation_is_built_in(void)
{
    return HAS_CALLGRIND;
}

char **simulation_command(const char *file)
{
    g_autoptr(GString) output = g_string_new(file);
    g_string_replace(output, "%", "%%", 0);
    g_string_prepend(output, "--callgrind-out-file=");
    return g_strdupv((char *[]){"valgrind", "--command-line-only=yes", "--tool=callgrind", "--quiet",
                                "--vgdb=no", "--fair-sched=try", "--instr-atstart=no", "--collect-atstart=no",
                                "--cache-sim=yes", "--branch-sim=yes", "--I1=32768,8,64", "--D1=32768,8,64",
                                "--LL=1048576,16,64", output->str, NULL});
}

bool is_simulating(void)
{
    return simulating;
}

// Set-up runs several times faster before the first of these, which starts with empty caches.
void simulation_restart(void)
{
    CALLGRIND(START_INSTRUMENTATION);
    CALLGRIND(ZERO_STATS);
}

void simulation_count(void (*region)(void *context), void *context)
{
    CALLGRIND(TOGGLE_COLLECT);
    region(context);
    CALLGRIND(TOGGLE_COLLECT);
}

static char **line_of(const char *dump, const char *start)
{
    const char *line = strstr(dump, start);
    if (!line)
        return NULL;
    line += strlen(start);
    g_autofree char *words = g_strndup(line, strcspn(line, "\n"));
    return g_strsplit(g_strstrip(words), " ", 0);
}

// Callgrind leaves out zeros at the end of a line.
static uint64_t sum_events(char **names, char **totals, const char *const *wanted)
{
    uint64_t sum = 0;
    for (; *names && *totals; names++, totals++)
        if (g_strv_contains(wanted, *names))
            sum += g_ascii_strtoull(*totals, NULL, 10);
    return sum;
}

static void read_counts(struct reading *reading, const char *file)
{
    static const char *const events[][4] = {{"Ir"}, {"I1mr", "D1mr", "D1mw"}, {"Bcm", "Bim"}};
    CALLGRIND(DUMP_STATS);
    g_autofree char *path = g_strconcat(file, ".1", NULL), *dump = NULL; // this process's first dump
    g_file_get_contents(path, &dump, NULL, NULL);
    unlink(path);
    g_auto(GStrv) names = dump ? line_of(dump, "\nevents:") : NULL,
                  totals = dump ? line_of(dump, "\ntotals:") : NULL;
    if (!names || !totals || sum_events(names, totals, events[0]) == 0) {
        reading_fail(reading, CASE_FAILED, "Valgrind gave no counts");
        return;
    }
    reading->count_count = 0;
    for (size_t index = 0; simulated_counts[index]; index++)
        reading_count(reading, simulated_counts[index], sum_events(names, totals, events[index]));
}

struct simulation {
    struct job *job;
    void (*measure)(struct job *job);
    const char *file;
};

static void measure_and_read(void *context)
{
    const struct simulation *simulation = context;
    simulation->measure(simulation->job);
    read_counts(&simulation->job->reading, simulation->file);
}

static void simulate_in_arena(void *simulation)
{
    simulating = true;
    in_empty_arena(measure_and_read, simulation);
}

void simulate_case(struct job *job, void (*measure)(struct job *job), const char *file)
{
    // Opened here, since the length of its path would move everything else in the arena.
    if (job->contender->kind == KIND_RUNTIME)
        dlopen(job->contender->library, RTLD_NOW | RTLD_LOCAL);
    in_fresh_process(simulate_in_arena, &(struct simulation){job, measure, file}, &job->reading,
                     sizeof job->reading);
}
