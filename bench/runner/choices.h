// Turns a run's options into its metrics, allocators and contenders. What the user named must work. What is
// there only by default and is missing is left out, with a note.
#pragma once

#include "runner/run.h"

bool choose_metrics(struct run *run, GError **error);
bool choose_allocators(struct run *run, GError **error);
bool choose_contenders(struct run *run, GError **error);
bool choose_plugins(struct run *run, GError **error); // a part of that
bool choose_simulator(struct run *run, GError **error);

// Notes or refuses something missing, and returns whether the run can go on. `package` may be NULL.
bool leave_out_missing(const struct run *run, bool was_named, const GError *cause, const char *package,
                       GError **error);

const char *unused_contender_name(const struct run *run, const char *name);
