// The launch suite, which times whole processes with hyperfine.
#pragma once

#include "run/launch/program.h"

#include <glib.h>

// NULL if hyperfine cannot be run.
char *hyperfine_version(GError **error);
