// Shared by the tests of import.
#pragma once

#include "support/program.h"

#define FIXTURE(name) (SOURCE_FOLDER "/tests/import/fixtures/built/" name)

// Imports with these arguments, which must succeed, and describes the workload: a line for each image,
// class and category.
const char *imported(const char *const *arguments);
#define IMPORTED(...) imported((const char *const[]){__VA_ARGS__, NULL})

// Checks that importing is refused with a message that names the path and the cause, and writes nothing.
void assert_refused(const char *path, const char *cause);

GByteArray *fixture_bytes(const char *path);

// Writes a file in the scratch folder, with any folders that its name needs.
const char *save_bytes(const char *name, const GByteArray *bytes);
