// Copies of results that are fit to publish.
#pragma once

#include "results/result.h"

// Adds to `parts` one new result for each machine that ran some of this one. In them every home folder is
// "~", and the labels of hosts are gone. What is removed does not depend on who makes the report, or where.
// Each part's label, or "", is added to `hosts`.
// Only the cases of `strategies`, which ends with NULL, and those that have no contender are copied. NULL
// copies them all.
void result_split_anonymous(const struct result *result, const char *const *strategies, GPtrArray *parts,
                            GPtrArray *hosts);
