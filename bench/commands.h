// The commands. Each gets its own name as argv[0] and returns an exit status. One that sets *error
// exits with the error's status instead.
#pragma once

#include <glib.h>

typedef int command_function(int argc, char **argv, GError **error);

command_function command_run, command_list, command_report, command_compare, command_merge, command_explain,
    command_audit, command_import, command_record;
