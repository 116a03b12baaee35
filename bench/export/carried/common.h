// What all of the folder's programs need. They are short-lived, so a failure ends the process.
#pragma once

#include <stdbool.h>
#include <stdio.h>

enum {
    EXIT_WRONG_ANSWER = 3
};

// Prints a line on standard error, and exits with 1.
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

void *allocate(size_t count, size_t size); // zeroed
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

// In nanoseconds.
double now(void);

void write_json_string(FILE *file, const char *text);

// Writes STEM.json atomically. One that is already there is kept, as STEM-earlier-N.json.
FILE *output_begin(const char *stem);
void output_finish(FILE *file, const char *stem);
