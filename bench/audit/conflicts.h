// Methods that a class gets more than once.
#pragma once

#include "audit/findings.h"

// Adds "hidden" and "collisions" to the audit, and sets `contested` for each definition in them.
void add_conflicts(json_t *audit, const struct survey *survey, bool *contested);
