// A command of the program. Each has a folder of its own, and main.c lists them.
#pragma once

#include <glib.h>

struct command {
    const char *name, *summary;
    // Gets the command's name as argv[0], and returns an exit status. One that sets *error exits with the
    // error's status instead.
    int (*function)(int argc, char **argv, GError **error);
};
