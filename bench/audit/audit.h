// An audit is a JSON object, laid out as docs/audit.md describes.
#pragma once

#include "support/files.h"
#include "workload/workload.h"

#define AUDIT_FORMAT "dispatchbench-audit"
enum {
    AUDIT_VERSION = 1
};

// Everything but the cost. `baseline` is an earlier audit, or NULL.
json_t *audit_workload(const struct workload *workload, json_t *baseline);

// Prints at most `most` entries of each ranked list.
void audit_print_findings(json_t *audit, size_t most);
// The cost, and how many findings are new.
void audit_print_outcome(json_t *audit);
