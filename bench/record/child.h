// Runs a program as if the user had started it: same descriptors, process group and signal settings.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Waits for the program, passing on the signals that other processes send to this one.
bool child_run(char **argv, char **environment, int *wait_status, GError **error);

// Returns the program's exit status, or dies of the signal that it died of.
int child_exit_alike(int wait_status);
