#pragma once

#include "support/files.h"
#include "workload/workload.h"

// Every +load method, in the order that Apple's runtime would run them.
json_t *list_loads(const struct workload *workload);
