// What the workload tests share.
#pragma once

#include "support/program.h"
#include "workload/prepare.h"

// Writes a workload file around `images`. Single quotes stand for double ones.
const char *workload_file(const char *images);
const char *json_file(const char *text);

// These fail the test on an error.
struct workload *opened(const char *name_or_path);
struct workload *prepared(const char *name_or_path, const char *log_path, struct preparation *preparation);

// Asserts that preparing is refused as bad input, with `part` in the message.
void assert_refused(const char *name_or_path, const char *log_path, const char *part);
