// An audit is a JSON object, laid out as docs/audit.md describes.
#pragma once

#include "audit/baseline.h"
#include "workload/workload.h"

#define AUDIT_FORMAT "dispatchbench-audit"
enum {
    AUDIT_VERSION = 1,
    CONFLICT_LISTS = 2, // the first of `finding_lists`, which every stored audit has
    FINDING_LISTS = 4
};

// The keys of the lists that a baseline is compared with.
extern const char *const finding_lists[FINDING_LISTS];

// Everything but the cost. `baseline` may be NULL.
json_t *audit_workload(const struct workload *workload, const struct baseline *baseline);

// Adds "used_by" to each finding with two sides, if the workload has selector references. Give it one that
// is not prepared, since preparing makes references up.
void audit_add_users(json_t *audit, const struct workload *workload);

// Prints at most `most` entries of each ranked list.
void audit_print_findings(json_t *audit, size_t most);
// The cost, and how many findings are new.
void audit_print_outcome(json_t *audit);
