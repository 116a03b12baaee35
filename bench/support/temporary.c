#include "support/temporary.h"

#include "support/error.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

enum {
    MOST_SWEEPS = 100
};

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ};

// Changed only while those signals are blocked.
static struct temporary {
    struct temporary *next;
    pid_t owner; // a forked child inherits the list
    char path[];
} * temporaries;

// Safe in a signal handler. It sweeps until the folder is gone, as another thread or process may be adding to
// it.
static void remove_path(const char *path)
{
    if (unlink(path) == 0)
        return;
    for (int sweep = 0; sweep < MOST_SWEEPS && rmdir(path) != 0 && errno == ENOTEMPTY; sweep++) {
        int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        _Alignas(struct dirent64) char entries[4096];
        for (ssize_t size; (size = getdents64(folder, entries, sizeof entries)) > 0;)
            for (char *at = entries; at < entries + size; at += ((struct dirent64 *)at)->d_reclen)
                unlinkat(folder, at + offsetof(struct dirent64, d_name), 0);
        close(folder);
    }
}

static void remove_all(void)
{
    for (const struct temporary *entry = temporaries; entry; entry = entry->next)
        if (entry->owner == getpid())
            remove_path(entry->path);
}

static void remove_all_and_end(int number)
{
    if (gettid() != getpid()) { // only the main thread knows that the list is not being changed
        tgkill(getpid(), getpid(), number);
        return;
    }
    remove_all();
    signal(number, SIG_DFL);
    raise(number);
}

static sigset_t block_signals(void)
{
    sigset_t ending, previous;
    sigemptyset(&ending);
    for (size_t index = 0; index < G_N_ELEMENTS(ending_signals); index++)
        sigaddset(&ending, ending_signals[index]);
    pthread_sigmask(SIG_BLOCK, &ending, &previous);
    return previous;
}

// A signal that is ignored stays so, and a command that catches one goes on to exit by itself.
static void watch_endings(void)
{
    atexit(remove_all);
    for (size_t index = 0; index < G_N_ELEMENTS(ending_signals); index++) {
        struct sigaction present, action = {.sa_handler = remove_all_and_end, .sa_flags = SA_RESTART};
        if (sigaction(ending_signals[index], NULL, &present) == 0 && present.sa_handler == SIG_DFL)
            sigaction(ending_signals[index], &action, NULL);
    }
}

static const char *add(const char *path)
{
    static bool is_watching;
    if (!is_watching)
        watch_endings();
    is_watching = true;
    size_t size = strlen(path) + 1;
    struct temporary *entry = g_malloc(sizeof *entry + size);
    entry->next = temporaries;
    entry->owner = getpid();
    temporaries = entry;
    return memcpy(entry->path, path, size);
}

const char *temporary_folder(const char *purpose, GError **error)
{
    g_autofree char *template = g_strdup_printf("%s/dispatchbench-%s-XXXXXX", g_get_tmp_dir(), purpose);
    sigset_t previous = block_signals();
    const char *path = g_mkdtemp(template) ? add(template) : NULL;
    if (!path)
        failure(error, "cannot create a folder in %s: %s", g_get_tmp_dir(), g_strerror(errno));
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return path;
}

int temporary_file(char *template, int mode)
{
    sigset_t previous = block_signals();
    int descriptor = g_mkstemp_full(template, O_WRONLY | O_CLOEXEC, mode);
    if (descriptor >= 0)
        add(template);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return descriptor;
}

void temporary_remove(const char *path)
{
    int cause = errno;
    sigset_t previous = block_signals();
    for (struct temporary **link = &temporaries, *entry; (entry = *link); link = &entry->next)
        if (strcmp(entry->path, path) == 0) {
            remove_path(entry->path);
            *link = entry->next;
            g_free(entry);
            break;
        }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    errno = cause;
}
