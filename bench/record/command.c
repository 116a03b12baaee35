// `dispatchbench record`. Three processes take part: this one stands in for the program towards the user's
// shell, the program fills the spool, and a saver in a session of its own writes the file. The saver
// survives even when the other two are killed together, as by `timeout -s KILL`.
#include "support/command.h"
#include "record/child.h"
#include "record/spools.h"
#include "support/error.h"
#include "support/files.h"
#include "support/options.h"
#include "workload/builder.h"
#include "workload/prepare.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct request {
    char *out, *name;
    gboolean quiet;
    char **program;
    struct spools spools;
};

static void request_clear(struct request *request)
{
    g_free(request->out);
    g_free(request->name);
    spools_clear(&request->spools);
}

static void *summarize(void *workload)
{
    struct preparation preparation = {0};
    workload_count_agreement(workload, &preparation);
    return preparation_describe(workload, &preparation);
}

static void print_summary(const struct workload *workload, const char *summary, const char *path)
{
    fprintf(stderr, "%s  Call sites: %u. The program's own CPU time: ", summary, workload->site_count);
    if (workload->cpu_nanoseconds > 0)
        fprintf(stderr, "about %.0f ms.\n", (double)workload->cpu_nanoseconds / 1e6);
    else
        fputs("unknown.\n", stderr);
    fprintf(stderr, "Saved in %s\n", path);
}

// The summary and the file each take a pass over the sends, so they are made side by side.
static bool write_and_summarize(const struct request *request, struct workload *workload, GError **error)
{
    GThread *thread = request->quiet ? NULL : g_thread_new("summary", summarize, workload);
    bool written = workload_write(workload, request->out, error);
    g_autofree char *summary = thread ? g_thread_join(thread) : NULL;
    g_autofree char *path = printable(request->out);
    if (written && summary)
        print_summary(workload, summary, path);
    return written;
}

static bool save(struct request *request, GError **error)
{
    struct spools *spools = &request->spools;
    if (!spools_read(spools, error))
        return false;
    if (spools->busiest.program_count == 0 && spools->claimed > 0)
        return failure(error,
                       "nothing was recorded: recording needs 1.1 GB of address space; see 'ulimit -v'");
    if (spools->busiest.program_count == 0)
        return bad_input(
            error,
            "nothing was recorded: %s did not use GCC's Objective-C runtime as a shared library, "
            "or it ignores LD_PRELOAD, as set-user-ID programs do",
            request->program[0]);

    uint64_t lost_sends;
    g_autoptr(Workload) workload = spool_convert(&spools->busiest, &lost_sends, error);
    if (!workload)
        return false;
    if (request->name)
        workload->name = builder_name(workload, request->name);
    if (!write_and_summarize(request, workload, error))
        return false;
    print_omissions(spools, workload->send_count, lost_sends);
    return true;
}

// Saves once every copy of the pipe's other end is closed, unless a byte comes through first.
static int be_saver(struct request *request, int pipe_end, GError **error)
{
    setsid();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); // so that a write past `ulimit -f` fails with a message
    char cancelled;
    if (read(pipe_end, &cancelled, 1) == 1)
        return STATUS_SUCCESS;
    return save(request, error) ? STATUS_SUCCESS : STATUS_FAILED;
}

// The program reaches this process's files through /proc, and so inherits no descriptor.
static char *path_through_proc(int descriptor)
{
    return g_strdup_printf("/proc/%d/fd/%d", getpid(), descriptor);
}

static bool run_program(const struct request *request, int *wait_status, GError **error)
{
    g_autofree char *library = bundled_path("libdispatchbench-record.so");
    int library_file = open(library, O_RDONLY | O_CLOEXEC);
    if (library_file < 0)
        return failure(error, "%s: %s", library, g_strerror(errno));
    // LD_PRELOAD has no way to quote its separators.
    g_autofree char *entry = strpbrk(library, " :") ? path_through_proc(library_file) : g_strdup(library);
    g_autofree char *preload = g_strjoin(":", entry, g_getenv("LD_PRELOAD"), NULL);
    g_autofree char *spool = path_through_proc(request->spools.header_file);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LD_PRELOAD", preload, TRUE);
    environment = g_environ_setenv(environment, SPOOL_VARIABLE, spool, TRUE);
    bool ran = child_run(request->program, environment, wait_status, error);
    close(library_file);
    return ran;
}

static int record(struct request *request, GError **error)
{
    int pipe_ends[2];
    pid_t saver = -1;
    if (!spools_create(&request->spools, error))
        return STATUS_FAILED;
    if (pipe2(pipe_ends, O_CLOEXEC) != 0 || (saver = fork()) < 0) {
        failure(error, "cannot start recording: %s", g_strerror(errno));
        return STATUS_FAILED;
    }
    close(pipe_ends[saver == 0]);
    if (saver == 0)
        return be_saver(request, pipe_ends[0], error);

    int program_status = 0, saver_status = 0;
    bool ran = run_program(request, &program_status, error);
    if (!ran && write(pipe_ends[1], "", 1) != 1)
        kill(saver, SIGKILL);
    close(pipe_ends[1]);
    waitpid(saver, &saver_status, 0);
    if (ran && WIFSIGNALED(saver_status))
        failure(error, "cannot save the recording: %s", g_strsignal(WTERMSIG(saver_status)));
    // A saver that failed has said why.
    return saver_status != 0 ? WEXITSTATUS(saver_status) : child_exit_alike(program_status);
}

// Whatever may name a file that the program needs: the program, its standard input, its arguments, the
// values of options such as --in=FILE, and the words of a command for a shell.
static char **possible_inputs(char **program)
{
    g_autoptr(GStrvBuilder) inputs = g_strv_builder_new();
    g_autofree char *executable = g_find_program_in_path(program[0]);
    g_strv_builder_add(inputs, executable ? executable : program[0]);
    struct stat status;
    if (fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode))
        g_strv_builder_add(inputs, "/dev/stdin");
    for (char **argument = program + 1; *argument; argument++) {
        g_strv_builder_add(inputs, *argument);
        const char *equals = strchr(*argument, '=');
        if (equals)
            g_strv_builder_add(inputs, equals + 1);
        g_auto(GStrv) words = NULL;
        g_shell_parse_argv(*argument, NULL, &words, NULL);
        for (char **word = words; word && *word; word++)
            if (g_file_test(*word, G_FILE_TEST_IS_REGULAR))
                g_strv_builder_add(inputs, *word);
    }
    return g_strv_builder_end(inputs);
}

// Finding out afterwards would cost the user the whole run.
static bool check_request(const struct request *request, GError **error)
{
    if (!request->out || !*request->out || !request->program[0])
        return bad_input(error, "usage: dispatchbench record --out FILE -- PROGRAM [ARG...]");
    if (request->name && (!*request->name || strlen(request->name) > WORKLOAD_NAME_LIMIT))
        return bad_input(error, "--name needs from 1 to %d bytes", WORKLOAD_NAME_LIMIT);
    g_auto(GStrv) inputs = possible_inputs(request->program);
    return file_check_output(request->out, (const char *const *)inputs, error);
}

static int command_record(int argc, char **argv, GError **error)
{
    __attribute__((cleanup(request_clear))) struct request request = {0};
    const GOptionEntry entries[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &request.out,
         "Where to save the workload; gzip if it ends in .gz", "FILE"},
        {"name", 0, 0, G_OPTION_ARG_STRING, &request.name, "The workload's name (default: the program's)",
         "NAME"},
        {"quiet", 0, 0, G_OPTION_ARG_NONE, &request.quiet, "Print no summary", NULL},
        {0},
    };
    if (!options_parse(&argc, &argv, "-- PROGRAM [ARG...]",
                       "Runs a program that uses GCC's Objective-C runtime, and saves its classes and sends.",
                       entries, error))
        return STATUS_BAD_INPUT;
    request.program = argv + 1;
    return check_request(&request, error) ? record(&request, error) : STATUS_BAD_INPUT;
}

const struct command record_command = {"record", "record a program that uses GCC's Objective-C runtime",
                                       command_record};
