// Runs the real program the way a user does, on files in a scratch folder.
#pragma once

#include "support/unit.h"

#include <glib.h>

struct outcome {
    int status; // the exit status, or 128 plus the signal that ended it
    const char *output;
    const char *errors;
};

// Every string returned here lasts until the test program exits, which also removes the scratch folder.
struct outcome run_program(const char *const *argv);
struct outcome run_dispatchbench(const char *const *arguments);
#define DISPATCHBENCH(...) run_dispatchbench((const char *const[]){__VA_ARGS__, NULL})

const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const char *contents);
const char *file_text(const char *path);

#define assert_contains(text, part)                                                                          \
    do {                                                                                                     \
        const char *whole_text = (text);                                                                     \
        if (!strstr(whole_text, (part)))                                                                     \
            fail_msg("\"%s\" is not in:\n%.4000s", (part), whole_text);                                      \
    } while (0)
