// Copies of results that are fit to publish.
#pragma once

#include "results/result.h"

// Adds to `parts` one new result for each machine that ran some of this one. In them every home folder is
// "~", and the labels of hosts are gone. What is removed does not depend on who makes the report, or where.
void result_split_for_publishing(const struct result *result, GPtrArray *parts);
