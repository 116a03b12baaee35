// Helpers for tests that run the real program and read what it wrote.
#pragma once

#include "results/result.h"
#include "support/program.h"

// Both last until the test program exits.
const char *beside_program(const char *name);
const struct result *read_result(const char *folder);

// A scratch path that does not exist yet.
const char *new_folder(void);

// The first case of that strategy whose parameter has the value, or any of its cases if `param` is NULL.
const struct result_case *find_case(const struct result *result, const char *strategy, const char *param,
                                    json_int_t value);

size_t count_cases(const struct result *result, const char *strategy, enum case_status status);

// One quick round on the system's allocator, which must end with that exit status.
#define RUN(status, ...) run_once(status, (const char *const[]){__VA_ARGS__, NULL})
const struct result *run_once(int status, const char *const *arguments);

// `params` is JSON, with apostrophes for quotation marks.
const struct result_case *case_of(const struct result *result, const char *strategy, const char *metric,
                                  const char *params);
json_int_t count_of(const struct result_case *entry, const char *name);
void assert_all_ok(const struct result *result);

// The recording that Apple's own objc4 was run on.
#define FROZEN_TEXTEDIT ("--workload=" SOURCE_FOLDER "/tests/workload/fixtures/textedit-1.json.gz")

#define assert_status(outcome, expected)                                                                     \
    do {                                                                                                     \
        if ((outcome).status != (expected))                                                                  \
            fail_msg("exit status %d:\n%.2000s%.2000s", (outcome).status, (outcome).errors,                  \
                     (outcome).output);                                                                      \
    } while (0)
