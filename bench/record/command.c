// `dispatchbench record`. Three processes take part: this one stands in for the program towards the user's
// shell, the program fills the spool, and a saver in a session of its own writes the file. The saver
// survives even when the other two are killed together, as by `timeout -s KILL`.
#include "support/command.h"
#include "record/child.h"
#include "record/convert.h"
#include "support/error.h"
#include "support/files.h"
#include "support/options.h"
#include "workload/builder.h"
#include "workload/prepare.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

struct request {
    char *out, *name;
    gboolean quiet;
    char **program;
    int spool_file;
};

static void request_clear(struct request *request)
{
    g_free(request->out);
    g_free(request->name);
}

static struct spool *map_spool(const struct request *request, size_t index)
{
    void *spool =
        mmap(NULL, sizeof(struct spool), PROT_READ, MAP_SHARED, request->spool_file, spool_offset(index));
    return spool == MAP_FAILED ? NULL : spool;
}

// A script may start several programs. The one that sent the most is taken to be the one meant.
static struct spool *busiest_spool(const struct request *request, unsigned process_count)
{
    struct spool *busiest = NULL;
    for (size_t index = 0; index < MIN(process_count, SPOOL_PROCESSES); index++) {
        struct spool *spool = map_spool(request, index);
        struct spool *other = spool;
        if (spool && spool->journal_size > 0 && (!busiest || spool->chunk_count > busiest->chunk_count)) {
            other = busiest;
            busiest = spool;
        }
        if (other)
            munmap(other, sizeof *other);
    }
    return busiest;
}

static void *summarize(void *workload)
{
    struct preparation preparation = {0};
    workload_count_agreement(workload, &preparation);
    return preparation_describe(workload, &preparation);
}

// The summary and the file each take a pass over the sends, so they are made side by side.
static bool write_and_summarize(const struct request *request, struct workload *workload, GError **error)
{
    GThread *thread = request->quiet ? NULL : g_thread_new("summary", summarize, workload);
    bool written = workload_write(workload, request->out, error);
    g_autofree char *summary = thread ? g_thread_join(thread) : NULL;
    g_autofree char *path = printable(request->out);
    if (written && summary)
        fprintf(stderr, "%sSaved in %s\n", summary, path);
    return written;
}

static bool save(const struct request *request, GError **error)
{
    struct spool_header header = {0};
    if (pread(request->spool_file, &header, sizeof header, 0) < 0)
        return failure(error, "cannot read the recording: %s", g_strerror(errno));
    unsigned process_count = header.process_count;
    struct spool *spool = busiest_spool(request, process_count);
    if (!spool && process_count > 0)
        return failure(error, "nothing was recorded: recording needs 1 GB of address space; see 'ulimit -v'");
    if (!spool)
        return bad_input(
            error,
            "nothing was recorded: %s did not use GCC's Objective-C runtime as a shared library, "
            "or it ignores LD_PRELOAD, as set-user-ID programs do",
            request->program[0]);

    uint64_t lost_sends;
    g_autoptr(Workload) workload = spool_convert(spool, &lost_sends, error);
    bool full = spool->full;
    munmap(spool, sizeof *spool);
    if (!workload)
        return false;
    g_autofree char *program = printable(workload_name(workload, workload->name));
    if (request->name)
        workload->name = builder_name(workload, request->name);
    if (!write_and_summarize(request, workload, error))
        return false;

    if (process_count > 1)
        fprintf(stderr, "dispatchbench: %u processes used Objective-C; kept the busiest, %s\n", process_count,
                program);
    if (full)
        fprintf(stderr, "dispatchbench: the recording reached its size limit, and stops after %zu sends\n",
                workload->send_count);
    if (lost_sends > 0)
        fprintf(stderr, "dispatchbench: %" G_GUINT64_FORMAT " sends were lost as the program ended\n",
                lost_sends);
    return true;
}

// Saves once every copy of the pipe's other end is closed, unless a byte comes through first.
static int be_saver(const struct request *request, int pipe_end, GError **error)
{
    setsid();
    signal(SIGPIPE, SIG_IGN);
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
    g_autofree char *spool = path_through_proc(request->spool_file);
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
    request->spool_file = memfd_create("dispatchbench-spool", MFD_CLOEXEC);
    if (request->spool_file < 0 || ftruncate(request->spool_file, spool_offset(SPOOL_PROCESSES)) != 0 ||
        pipe2(pipe_ends, O_CLOEXEC) != 0 || (saver = fork()) < 0) {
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

// Finding out afterwards would cost the user the whole run.
static bool check_request(const struct request *request, GError **error)
{
    if (!request->out || !*request->out || !request->program[0])
        return bad_input(error, "usage: dispatchbench record --out FILE -- PROGRAM [ARG...]");
    if (request->name && (!*request->name || strlen(request->name) > WORKLOAD_NAME_LIMIT))
        return bad_input(error, "--name needs from 1 to %d bytes", WORKLOAD_NAME_LIMIT);
    g_autofree char *folder = g_path_get_dirname(request->out);
    if (g_file_test(request->out, G_FILE_TEST_IS_DIR))
        return bad_input(error, "cannot write %s: it is a folder", request->out);
    return access(folder, W_OK | X_OK) == 0 ||
           bad_input(error, "cannot write %s: %s", request->out, g_strerror(errno));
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
