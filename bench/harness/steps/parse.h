// The grammar of steps.
#pragma once

#include "harness/steps/script.h"

// Fills in the step from its text.
bool step_parse(struct step *step, const struct script *script, GError **error);

// One line for each kind of step, for --help.
char *steps_help(void);
