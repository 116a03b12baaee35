// Turns a run's options into its suites, allocators and entrants. What the user named must work. What is
// there only by default and is missing is left out, with a note.
#pragma once

#include "runner/run.h"

bool choose_suites(struct run *run, GError **error);
bool choose_allocators(struct run *run, GError **error);
bool choose_entrants(struct run *run, GError **error);
