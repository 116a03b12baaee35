#pragma once
#include "suites/launch/program.h"
#include <glib.h>
char *hyperfine_version(GError **error);
