// Finds a workload by name or path.
#include "support/error.h"
#include "support/files.h"
#include "support/suggest.h"
#include "workload/format.h"
#include "workload/made_up.h"

const struct bundled_workload bundled_workloads[] = {
    {"textedit", "GNUstep TextEdit starting and opening a file, with its recorded sends",
     "workloads/textedit.json.gz", true},
    {"autogsdoc", "GNUstep's autogsdoc documenting six headers, with its recorded sends",
     "workloads/autogsdoc.json.gz", true},
    {"gnumail", "GNUMail starting, with its recorded sends", "workloads/gnumail.json.gz", true},
    {"steptalk", "a StepTalk script under stexec, with its recorded sends", "workloads/steptalk.json.gz",
     true},
    {"app", "a seeded graph shaped like UIKit, with made-up sends", NULL, false},
    {"family", "three classes and five categories, small enough to follow by eye", "workloads/family.json",
     false},
    {0},
};

static struct workload *open_file(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, WORKLOAD_FILE_LIMIT, error);
    if (!bytes)
        return NULL;
    size_t size;
    const char *text = g_bytes_get_data(bytes, &size);
    return workload_parse(text, size, path, error);
}

struct workload *workload_open(const char *name_or_path, uint64_t seed, GError **error)
{
    struct suggestion suggestion = {.typed = name_or_path};
    for (const struct bundled_workload *bundled = bundled_workloads; bundled->name; bundled++) {
        if (strcmp(bundled->name, name_or_path) == 0) {
            if (!bundled->file)
                return make_up_app(seed);
            g_autofree char *path = bundled_path(bundled->file);
            return open_file(path, error);
        }
        suggestion_offer(&suggestion, bundled->name);
    }
    if (!strpbrk(name_or_path, "/.") && !g_file_test(name_or_path, G_FILE_TEST_EXISTS)) {
        bad_input(error, "unknown workload '%s': no such file or bundled name; did you mean '%s'?",
                  name_or_path, suggestion.nearest);
        return NULL;
    }
    return open_file(name_or_path, error);
}
