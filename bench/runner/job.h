// The worker's side of a job.
#pragma once

#include "harness/suite.h"

// Has the suite measure `trials`, an array of {"metric", "params"}, and sends the replies for each.
void job_measure(const struct suite *suite, struct job job, json_t *trials);
