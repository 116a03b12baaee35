// Measures cases in interleaved rounds of fresh processes, and writes a result.
// Usage: measure results|launch BUILD RUNTIME FLAGS ROUNDS STRATEGY...|CATEGORIES...
#include "common.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __APPLE__
#include <sys/sysctl.h>
#endif

enum {
    MOST_ROUNDS = 10000,
    LAUNCHES = 7 // in a sample, which is their median
};

struct measured {
    const char *suite, *metric, *strategy, *params;
    bool has_workload;
    const char *command, *check; // for the shell; the check runs once, first
    const char *status, *error;  // NULL while all is well
    double *samples;
};

static struct measured *cases;
static size_t case_count, rounds;
static const char *build, *runtime, *hyperfine; // the last is a version, or NULL

static char *read_all(FILE *file)
{
    char *text = NULL;
    size_t capacity = 0;
    ssize_t length = file ? getdelim(&text, &capacity, '\0', file) : -1;
    if (length <= 0)
        return allocate(1, 1);
    text[length - (text[length - 1] == '\n')] = '\0';
    return text;
}

static char *read_file(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        fail("cannot read %s", path);
    char *text = read_all(file);
    fclose(file);
    return text;
}

static char *output_of(const char *command, int *status)
{
    FILE *pipe = popen(format_text("exec 2>&1; %s", command), "r");
    char *output = read_all(pipe);
    *status = pipe ? pclose(pipe) : -1;
    return output;
}

// NULL if the case fails, or has failed.
static char *run(struct measured *entry, const char *command)
{
    if (entry->status)
        return NULL;
    int status;
    char *output = output_of(format_text("exec %s", command), &status);
    if (status == 0)
        return output;
    bool is_wrong = WIFEXITED(status) && WEXITSTATUS(status) == EXIT_WRONG_ANSWER;
    entry->status = is_wrong ? "wrong_answer" : "failed";
    entry->error = WIFSIGNALED(status) ? format_text("%s. %s", strsignal(WTERMSIG(status)), output) : output;
    return NULL;
}

static int ascending(const void *first, const void *second)
{
    double one = *(const double *)first, other = *(const double *)second;
    return (one > other) - (one < other);
}

static double median(const double *values, size_t count)
{
    double *sorted = memcpy(allocate(count, sizeof *sorted), values, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, ascending);
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

static double time_launches(struct measured *entry)
{
    if (!hyperfine) {
        double times[LAUNCHES];
        for (size_t index = 0; index < LAUNCHES; index++) {
            double started = now();
            run(entry, entry->check);
            times[index] = now() - started;
        }
        return median(times, LAUNCHES);
    }
    char *path = format_text("%s/hyperfine.json", build);
    if (!run(entry, format_text("hyperfine --shell=none --style=none --runs %d --export-json %s '%s'",
                                LAUNCHES, path, entry->check)))
        return 0;
    const char *figure = strstr(read_file(path), "\"median\":");
    if (!figure)
        fail("hyperfine exported no median");
    return strtod(figure + strlen("\"median\":"), NULL) * 1e9;
}

// Each round starts with a different case.
static void measure(void)
{
    for (struct measured *entry = cases; entry < cases + case_count; entry++) {
        entry->samples = allocate(rounds, sizeof(double));
        run(entry, entry->check);
    }
    for (size_t round = 0; round < rounds; round++) {
        for (size_t turn = 0; turn < case_count; turn++) {
            struct measured *entry = &cases[(turn + round) % case_count];
            const char *output = entry->command ? run(entry, entry->command) : NULL;
            char *end = NULL;
            entry->samples[round] = output ? strtod(output, &end) : entry->command ? 0 : time_launches(entry);
            if (output && (end == output || *end)) {
                entry->status = "failed";
                entry->error = format_text("unexpected output: %s", output);
            }
        }
    }
}

static void add_plays(char *const *strategies, size_t count)
{
    static const char *const metrics[][4] = {{"replay", "start", "{}", "start"},
                                             {"sites", "whole_run", "{\"form\":\"stub\"}", "check"},
                                             {"sites", "site_send", "{\"form\":\"stub\"}", "start"}};
    for (size_t metric = 0; metric < sizeof metrics / sizeof *metrics; metric++) {
        const char *const *words = metrics[metric];
        for (size_t index = 0; index <= count; index++) {
            const char *strategy = index ? strategies[index - 1] : runtime;
            char *play = index ? format_text("%s/play-models app/plan.bin %s", build, strategy)
                               : format_text("%s/play-native app/plan.bin %s/app", build, build);
            cases[case_count++] = (struct measured){words[0],
                                                    words[1],
                                                    strategy,
                                                    words[2],
                                                    true,
                                                    .command = format_text("%s %s", play, words[1]),
                                                    .check = format_text("%s %s", play, words[3])};
        }
    }
}

static void add_launch(const char *metric, const char *params, bool has_workload, const char *program)
{
    char *folder = format_text("%s/%s", build, program);
    cases[case_count++] = (struct measured){
        "export",     metric,
        runtime,      params,
        has_workload, .check = format_text("%s/launch %s/plan.bin %s launch", folder, program, folder)};
}

static void add_launches(char *const *sweep, size_t count)
{
    int status;
    const char *version = output_of("hyperfine --version", &status);
    hyperfine = status == 0 && strchr(version, ' ') ? strchr(version, ' ') + 1 : NULL;
    if (!hyperfine)
        puts("hyperfine is not installed, so each time includes starting a shell.");
    add_launch("app_launch", "{\"merged\":false}", true, "app");
    add_launch("app_launch", "{\"merged\":true}", true, "merged");
    for (size_t index = 0; index < count; index++)
        add_launch("category_launch", format_text("{\"categories\":%s}", sweep[index]), false,
                   format_text("sweep-%s", sweep[index]));
}

static void write_member(FILE *file, const char *key, const char *text)
{
    fprintf(file, "\"%s\":", key);
    write_json_string(file, text);
    fputc(',', file);
}

static void write_machine(FILE *file, const char *flags)
{
    struct utsname kernel;
    uname(&kernel);
    // What follows the version in a home-built kernel's release may be its builder's name.
    kernel.release[strspn(kernel.release, "0123456789.")] = '\0';
#ifdef __APPLE__
    char cpu[256] = "";
    sysctlbyname("machdep.cpu.brand_string", cpu, &(size_t){sizeof cpu - 1}, NULL, 0);
#else
    const char *cpu =
        output_of("sed -n '/^model name/{s/[^:]*: *//p;q;}' /proc/cpuinfo 2>/dev/null", &(int){0});
#endif
    char date[32];
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime(&(time_t){time(NULL)}));
    write_member(file, "date", date);
    write_member(file, "cpu", *cpu ? cpu : kernel.machine);
    write_member(file, "system", format_text("%s %s, %s", kernel.sysname, kernel.release, kernel.machine));
#ifdef __clang__
    write_member(file, "compiler",
                 format_text("Clang %d.%d.%d", __clang_major__, __clang_minor__, __clang_patchlevel__));
#else
    write_member(file, "compiler", "GNU " __VERSION__);
#endif
    write_member(file, "flags", flags);
    fprintf(file, "\"cores\":%ld,\"rounds\":%zu,\"interrupted\":false,\"libraries\":{",
            sysconf(_SC_NPROCESSORS_ONLN), rounds);
    if (hyperfine) {
        fputs("\"hyperfine\":", file);
        write_json_string(file, hyperfine);
    }
    fputs("},", file);
}

static void write_case(FILE *file, const struct measured *entry, const char *workload)
{
    fprintf(file, "{\"suite\":\"%s\",\"metric\":\"%s\",\"workload\":%s,", entry->suite, entry->metric,
            entry->has_workload ? workload : "\"\"");
    write_member(file, "strategy", entry->strategy);
    fprintf(file, "\"allocator\":\"system\",\"params\":%s,", entry->params);
    write_member(file, "status", entry->status ? entry->status : "ok");
    if (entry->status)
        write_member(file, "error", entry->error);
    fputs("\"unit\":\"ns\",\"samples\":[", file);
    for (size_t round = 0; !entry->status && round < rounds; round++)
        fprintf(file, "%s%.6g", round ? "," : "", entry->samples[round]);
    fputs("],\"counts\":{}}", file);
}

// The file has three lines of JSON: the workload's name, the models' entries in `strategies`, and the rest of
// what was known when exporting. The last two have no braces around them.
static void write_result(const char *stem, const char *flags)
{
    char *rest = read_file("app/context.txt");
    const char *workload = strsep(&rest, "\n"), *strategies = strsep(&rest, "\n");
    FILE *file = output_begin(stem);
    fputs("{\"format\":\"dispatchbench-result\",\"version\":1,\n\"context\":{", file);
    write_machine(file, flags);
    fprintf(file,
            "\"strategies\":{\"%s\":{\"kind\":\"runtime\",\"summary\":\"the machine's own runtime, with "
            "the workload compiled for it\"},%s},%s},\n\"cases\":[\n",
            runtime, strategies, rest);
    for (size_t index = 0; index < case_count; index++) {
        write_case(file, &cases[index], workload);
        fputs(index + 1 < case_count ? ",\n" : "\n]}\n", file);
    }
    output_finish(file, stem);
}

// The loader's messages hold whole paths, and results get published.
static const char *without_folder(const char *text)
{
    const char *folder = getcwd(NULL, 0), *found;
    while (folder && folder[1] && (found = strstr(text, folder)))
        text = format_text("%.*s.%s", (int)(found - text), text, found + strlen(folder));
    return text;
}

int main(int argc, char **argv)
{
    if (argc < 6)
        fail("this program is run by `make run` and `make launch`");
    build = argv[2];
    runtime = argv[3];
    char *end;
    rounds = strtoul(argv[5], &end, 10);
    if (*end || rounds < 1 || rounds > MOST_ROUNDS)
        fail("ROUNDS must be from 1 to %d, not '%s'", MOST_ROUNDS, argv[5]);
    cases = allocate(3 * (size_t)argc, sizeof *cases);
    (strcmp(argv[1], "launch") == 0 ? add_launches : add_plays)(argv + 6, (size_t)argc - 6);
    measure();
    int status = EXIT_SUCCESS;
    for (struct measured *entry = cases; entry < cases + case_count; entry++) {
        printf("%-16s %-20s %-16s ", entry->metric, entry->command ? "" : entry->params, entry->strategy);
        if (entry->status) {
            entry->error = without_folder(entry->error);
            printf("%s:\n%s\n", entry->status, entry->error);
            status = EXIT_FAILURE;
            continue;
        }
        double time = median(entry->samples, rounds);
        printf("%9.3f %s\n", time < 1e3 ? time : time / 1e6, time < 1e3 ? "ns" : "ms");
    }
    write_result(argv[1], argv[4]);
    return status;
}
