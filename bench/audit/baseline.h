// An earlier audit, whose findings are known and so do not fail a CI job.
#pragma once

#include "support/files.h"

struct baseline {
    json_t *sources;         // for each method with a finding, the class and categories that it names
    json_t *category_counts; // by class; NULL unless the audit lacks "overrides" and "unprefixed"
};

// Reads what `audit --json` printed, or the result that `audit --out` wrote.
struct baseline *baseline_read(const char *path, GError **error);
void baseline_free(struct baseline *baseline);
typedef struct baseline Baseline;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

// Whether the finding's method had no finding, or has gained a definition since.
bool baseline_lacks(const struct baseline *baseline, json_t *finding);
