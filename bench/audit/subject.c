#include "audit/subject.h"

#include "support/error.h"

#include <unistd.h>

static bool is_bundled(const char *name)
{
    for (const struct bundled_workload *bundled = bundled_workloads; bundled->name; bundled++)
        if (g_str_equal(bundled->name, name))
            return true;
    return false;
}

struct subject *subject_open(const char *name, const char *architecture, const char *base, GError **error)
{
    g_autoptr(Subject) subject = g_new0(struct subject, 1);
    subject->name = name;
    if (!is_bundled(name) && (g_file_test(name, G_FILE_TEST_IS_DIR) || is_macho_file(name))) {
        subject->app = app_read((char *const[]){(char *)name, NULL}, architecture, base, error);
        subject->workload = subject->app ? subject->app->workload : NULL;
    } else if (architecture || base) {
        bad_input(error,
                  "%s: --base and --arch are for an app or a binary; give them to 'import' for a workload",
                  name);
    } else {
        subject->workload = workload_open(name, SUBJECT_SEED, error);
    }
    return subject->workload ? g_steal_pointer(&subject) : NULL;
}

void subject_free(struct subject *subject)
{
    if (subject->app)
        app_free(subject->app);
    else if (subject->workload)
        workload_free(subject->workload);
    g_clear_pointer(&subject->prepared, workload_free);
    g_free(subject);
}

bool subject_prepare(struct subject *subject, const char *log, GError **error)
{
    if (is_bundled(subject->name) || (!subject->app && g_file_test(subject->name, G_FILE_TEST_IS_REGULAR))) {
        if (!log) // two copies of a recorded trace would only take memory
            g_clear_pointer(&subject->workload, workload_free);
        subject->prepared = workload_prepare(subject->name, log, SUBJECT_SEED, &subject->preparation, error);
        return subject->prepared;
    }
    // Preparing starts from a file, and neither an app nor a spent pipe is one.
    g_autofree char *copy = NULL;
    g_autoptr(GError) cause = NULL;
    int file = g_file_open_tmp("dispatchbench-XXXXXX.json", &copy, &cause);
    if (file < 0)
        return failure(error, "%s", cause->message);
    close(file);
    if (workload_write(subject->workload, copy, &cause))
        subject->prepared = workload_prepare(copy, log, SUBJECT_SEED, &subject->preparation, &cause);
    unlink(copy);
    if (subject->prepared)
        return true;
    g_autoptr(GString) message = g_string_new(cause->message);
    if (cause->code == STATUS_BAD_INPUT)
        g_string_replace(message, copy, subject->name, 0);
    g_set_error_literal(error, cause->domain, cause->code, message->str);
    return false;
}
