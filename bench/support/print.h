#pragma once

#include <glib.h>

// Prints a line that holds users' text to standard output. Control characters become escapes.
void print_line(const char *format, ...) G_GNUC_PRINTF(1, 2);
