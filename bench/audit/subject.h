// What is audited: a workload, or an app that is imported on the way. Each input may be a pipe.
#pragma once

#include "macho/app.h"
#include "workload/prepare.h"

struct subject {
    const char *name;          // as the user gave it
    struct app *app;           // NULL for a workload
    struct workload *workload; // as it was read
    struct workload *copy;     // of its graph, for a log
    struct workload *prepared; // one of those two; NULL until subject_prepare(), and if that failed
    struct preparation preparation;
};

// `architecture` and `base` are for an app, and may be NULL.
struct subject *subject_open(const char *name, const char *architecture, const char *base, GError **error);
void subject_free(struct subject *subject);
typedef struct subject Subject;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subject, subject_free)

// Call it at most once. `log` may be NULL, and then `workload` itself is prepared.
bool subject_prepare(struct subject *subject, const char *log, GError **error);

enum {
    SUBJECT_SEED = 1 // as in `run`, so that both make up the same workloads and traces
};
