#include "audit/subject.h"

#include "support/error.h"
#include "workload/builder.h"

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
    g_clear_pointer(&subject->copy, workload_free);
    g_free(subject);
}

bool subject_prepare(struct subject *subject, const char *log, GError **error)
{
    struct workload *workload = subject->workload;
    if (log) {
        workload = subject->copy = builder_new_with_names(subject->workload);
        for (uint32_t image = 0; image < subject->workload->image_count; image++)
            builder_copy_image(workload, subject->workload, image);
    }
    if ((!log || builder_finish(workload, subject->name, error)) &&
        workload_prepare_opened(workload, subject->name, log, SUBJECT_SEED, &subject->preparation, error))
        subject->prepared = workload;
    return subject->prepared;
}
