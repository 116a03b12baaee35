// Makes a trial's sends from the trace's own call sites, in one form.
#pragma once

#include "harness/trial.h"
#include "sites/code.h"

// The scenario that it plays must have `sites`, and the trace's messages as its first questions. `known-imp`
// has only its own form, whichever is asked for. Free it with g_free().
struct custom_sender *site_sender_new(const struct job *job, enum form form);

// Leaves the site caches as the whole trace would, for exact counts of bytes.
void site_sender_run_trace(struct trial *trial);

// Forgets the misses so far.
void site_sender_start_counting(struct trial *trial);
