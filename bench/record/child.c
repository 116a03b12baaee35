#include "record/child.h"

#include "support/error.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static const int watched_signals[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                      SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE};

struct signal_settings {
    sigset_t mask;
    struct sigaction actions[G_N_ELEMENTS(watched_signals)];
};

static void restore_in_child(void *context)
{
    const struct signal_settings *settings = context;
    for (size_t index = 0; index < G_N_ELEMENTS(watched_signals); index++)
        sigaction(watched_signals[index], &settings->actions[index], NULL);
    sigprocmask(SIG_SETMASK, &settings->mask, NULL);
    // SIGKILL is the one signal that cannot be passed on by hand.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

bool child_run(char **argv, char **environment, int *wait_status, GError **error)
{
    struct signal_settings settings;
    sigset_t watched;
    sigemptyset(&watched);
    for (size_t index = 0; index < G_N_ELEMENTS(watched_signals); index++) {
        sigaddset(&watched, watched_signals[index]);
        sigaction(watched_signals[index], NULL, &settings.actions[index]);
    }
    // They stay blocked, so that a second Ctrl-C does not cut the saving short.
    sigprocmask(SIG_BLOCK, &watched, &settings.mask);
    signal(SIGCHLD, SIG_DFL);

    GPid child;
    g_autoptr(GError) cause = NULL;
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                        G_SPAWN_CHILD_INHERITS_STDIN;
    if (!g_spawn_async(NULL, argv, environment, flags, restore_in_child, &settings, &child, &cause))
        return bad_input(error, "%s", cause->message);
    while (waitpid(child, wait_status, WNOHANG) != child) {
        siginfo_t received;
        if (sigwaitinfo(&watched, &received) < 0 || received.si_signo == SIGCHLD)
            continue;
        // The terminal signals the whole group, so the program has had those already.
        bool from_terminal =
            received.si_code == SI_KERNEL && (received.si_signo == SIGINT || received.si_signo == SIGQUIT);
        if (!from_terminal && received.si_pid != child)
            kill(child, received.si_signo);
    }
    return true;
}

int child_exit_alike(int wait_status)
{
    if (WIFEXITED(wait_status))
        return WEXITSTATUS(wait_status);
    int number = WTERMSIG(wait_status);
    prctl(PR_SET_DUMPABLE, 0); // the program's core file is the one worth keeping
    signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return 128 + number;
}
