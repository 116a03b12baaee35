// Errors travel up as GError and are printed once, by main(). An error's code is the exit status.
#pragma once

#include <glib.h>
#include <stdbool.h>

enum exit_status {
    STATUS_SUCCESS = 0,
    STATUS_FAILED = 1,   // a failed case, a wrong answer, a regression, a file that cannot be written
    STATUS_BAD_INPUT = 2 // bad usage or input
};

#define BENCH_ERROR (g_quark_from_static_string("dispatchbench"))

// Both set *error and return false, so that a caller can write `return bad_input(...)`.
bool bad_input(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool failure(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

// A copy of a user's text that is safe to print to a terminal: control characters become escapes.
char *printable(const char *text);
