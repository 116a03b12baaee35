// Looks for a wrong answer in a strategy, and reports it as a few steps that `explain` can replay.
// The strategy runs in this process, so one that crashes takes the caller with it.
#pragma once

#include "workload/workload.h"

#include <dispatchbench/types.h>

struct wrong_answer {
    char *message;             // what the last step gave, and what `linear` gives
    char **steps;              // ended by NULL
    struct workload *workload; // the one that check_strategy() made up for the steps; otherwise NULL
};

// Both return NULL if every answer was that of `linear`.

// Takes seeded random steps on small made-up workloads.
struct wrong_answer *check_strategy(const db_strategy *strategy, uint64_t seed);

// Sends each message of the workload's trace twice, before and after the late images arrive.
struct wrong_answer *check_trace(const db_strategy *strategy, const struct workload *workload);

void wrong_answer_free(struct wrong_answer *wrong);
typedef struct wrong_answer WrongAnswer;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WrongAnswer, wrong_answer_free)
