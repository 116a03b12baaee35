// Progress on standard error: one line that is redrawn on a terminal, and an occasional line elsewhere.
#pragma once

#include "runner/run.h"

struct progress {
    bool is_terminal, is_drawn;
    int64_t shown_at; // in microseconds
};

// Says how much there is to do.
struct progress progress_start(const struct run *run);

// Call it before each job. `order` holds this round's jobs, and `next` is the one about to start.
void progress_show(struct progress *progress, const struct run *run, const GPtrArray *order, size_t next);

// Leaves the cursor at the start of an empty line.
void progress_clear(struct progress *progress);
