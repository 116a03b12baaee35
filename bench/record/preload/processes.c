// Keeps the recording to one process: follows it through exec, and counts the forks and children left out.
#include "record/preload/recorder.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD="
#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

// Unlike `spool`, it stays set in a fork.
static struct spool *family_spool;
static bool fork_is_counted;
static char spool_setting[96];
static const char *library_path;

// Looked up beforehand, because a fork of a threaded program cannot safely call dlsym().
static struct {
    __typeof__(execve) *execve, *execvpe;
    __typeof__(fexecve) *fexecve;
} next;

__attribute__((constructor)) static void find_exec_functions(void)
{
    if (next.execve)
        return;
    next.fexecve = NEXT(fexecve);
    next.execvpe = NEXT(execvpe);
    next.execve = NEXT(execve);
}

// The program and its children then see the environment that they would have had alone.
static void leave_environment(void)
{
    unsetenv(SPOOL_VARIABLE);
    char *list = getenv("LD_PRELOAD");
    char *entry = list ? strstr(list, library_path) : NULL;
    if (!entry)
        return;
    const char *rest = entry + strlen(library_path);
    if (entry == list && !*rest) {
        unsetenv("LD_PRELOAD");
        return;
    }
    rest += *rest == ':';
    memmove(entry, rest, strlen(rest) + 1);
}

static void stop_in_fork(void)
{
    spool = NULL;
    fork_is_counted = false;
}

void process_start(void)
{
    const char *path = getenv(SPOOL_VARIABLE);
    Dl_info library;
    if (!path || !dladdr(&spool, &library))
        return;
    library_path = library.dli_fname;
    snprintf(spool_setting, sizeof spool_setting, SPOOL_VARIABLE "=%s", path);
    journal_open(path);
    leave_environment();
    if (!spool)
        return;
    family_spool = spool;
    spool->process = getpid();
    strncpy(spool->program, program_invocation_short_name, sizeof spool->program - 1);
    pthread_atfork(NULL, NULL, stop_in_fork);
}

void process_note_missed_send(void)
{
    if (spool || !family_spool || fork_is_counted)
        return;
    fork_is_counted = true;
    family_spool->fork_count++;
}

static void copy_program_name(char *name, const char *path)
{
    const char *last_slash = strrchr(path, '/');
    strncpy(name, last_slash ? last_slash + 1 : path, PROGRAM_NAME_SIZE - 1);
}

static void note_child(const char *path)
{
    if (family_spool && family_spool->child_count++ == 0)
        copy_program_name(family_spool->first_child, path);
}

struct exec_request {
    const char *path; // NULL to run `file`
    bool searches;
    int file;
    char *const *arguments;
};

static int call_exec(struct exec_request request, char *const *environment)
{
    find_exec_functions();
    if (!request.path)
        return next.fexecve(request.file, request.arguments, environment);
    return (request.searches ? next.execvpe : next.execve)(request.path, request.arguments, environment);
}

// The new program takes the recorder out of its environment again, if it uses Objective-C.
static int exec_with_recorder(struct exec_request request, char *const *environment)
{
    size_t count = 0, place = SIZE_MAX;
    for (; environment && environment[count]; count++)
        if (strncmp(environment[count], PRELOAD, strlen(PRELOAD)) == 0)
            place = count;
    const char *others = place == SIZE_MAX ? "" : environment[place] + strlen(PRELOAD);
    char preload[sizeof PRELOAD + strlen(library_path) + 1 + strlen(others)];
    snprintf(preload, sizeof preload, PRELOAD "%s%s%s", library_path, *others ? ":" : "", others);
    char *extended[count + 3];
    for (size_t index = 0; index < count; index++)
        extended[index] = environment[index];
    extended[place == SIZE_MAX ? count++ : place] = preload;
    extended[count++] = spool_setting;
    extended[count] = NULL;
    return call_exec(request, extended);
}

// If exec returns, it has failed, and what was noted is taken back.
static int exec(struct exec_request request, char *const *environment)
{
    const char *name = request.path ? request.path : "a program";
    if (!family_spool)
        return call_exec(request, environment);
    if (getpid() != family_spool->process) {
        note_child(name);
        call_exec(request, environment);
        family_spool->child_count--;
        return -1;
    }
    sends_settle();
    copy_program_name(family_spool->successor, name);
    exec_with_recorder(request, environment);
    family_spool->successor[0] = '\0';
    return -1;
}

// The arguments end with NULL, which the environment may follow.
static int exec_list(struct exec_request request, const char *first, va_list rest, bool has_environment)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 0;
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    char *const *environment = has_environment ? va_arg(counted, char *const *) : environ;
    va_end(counted);
    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t index = 1; index <= count; index++)
        arguments[index] = va_arg(rest, char *);
    request.arguments = arguments;
    return exec(request, environment);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved ones

// libc's functions call each other directly, so each needs a hook.
HOOK int execve(const char *path, char *const arguments[], char *const environment[])
{
    return exec((struct exec_request){.path = path, .arguments = arguments}, environment);
}

HOOK int execvpe(const char *path, char *const arguments[], char *const environment[])
{
    return exec((struct exec_request){.path = path, .searches = true, .arguments = arguments}, environment);
}

HOOK int fexecve(int file, char *const arguments[], char *const environment[])
{
    return exec((struct exec_request){.file = file, .arguments = arguments}, environment);
}

HOOK int execv(const char *path, char *const arguments[])
{
    return exec((struct exec_request){.path = path, .arguments = arguments}, environ);
}

HOOK int execvp(const char *path, char *const arguments[])
{
    return exec((struct exec_request){.path = path, .searches = true, .arguments = arguments}, environ);
}

#define LIST_HOOK(name, searching, has_environment)                                                          \
    HOOK int name(const char *path, const char *first, ...)                                                  \
    {                                                                                                        \
        va_list rest;                                                                                        \
        va_start(rest, first);                                                                               \
        int result = exec_list((struct exec_request){.path = path, .searches = (searching)}, first, rest,    \
                               has_environment);                                                             \
        va_end(rest);                                                                                        \
        return result;                                                                                       \
    }

LIST_HOOK(execl, false, false)
LIST_HOOK(execle, false, true)
LIST_HOOK(execlp, true, false)

#define SPAWN_HOOK(name)                                                                                     \
    HOOK int name(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,                 \
                  const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[])   \
    {                                                                                                        \
        int failure = NEXT(name)(child, path, actions, attributes, arguments, environment);                  \
        if (!failure)                                                                                        \
            note_child(path);                                                                                \
        return failure;                                                                                      \
    }

SPAWN_HOOK(posix_spawn)
SPAWN_HOOK(posix_spawnp)

HOOK int system(const char *command)
{
    note_child("sh");
    return NEXT(system)(command);
}

HOOK FILE *popen(const char *command, const char *mode)
{
    note_child("sh");
    return NEXT(popen)(command, mode);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
