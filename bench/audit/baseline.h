// An earlier audit, whose findings are known and so do not fail a CI job.
#pragma once

#include "support/files.h"

// Reads what `audit --json` printed, or the result that `audit --out` wrote.
json_t *baseline_read(const char *path, GError **error);

// For each method with a finding, the class and categories that define it.
json_t *baseline_index(json_t *audit);

// Whether the finding's method is not in the index, or has gained a definition since.
bool baseline_lacks(json_t *index, json_t *finding);
