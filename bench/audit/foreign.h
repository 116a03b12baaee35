// What categories do to classes that come from another image, and so are not their author's.
#pragma once

#include "audit/findings.h"

// Adds "overrides", "unprefixed" and "unchecked" to the audit. `contested` is as add_conflicts() left it.
void add_foreign_findings(json_t *audit, const struct survey *survey, const bool *contested);
