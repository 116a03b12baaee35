// The macros of --define: an object with, for each name, an array of values or, for one build, one value.
// A value is an integer if it is written as one, and otherwise a string.
#pragma once

#include "support/files.h"

enum {
    BUILD_LIMIT = 64 // of one plug-in
};

// Adds "NAME=VALUE,VALUE...".
bool definitions_add(json_t *definitions, const char *text, GError **error);

// An array of each combination of the values. With no macro, or NULL, it holds one empty object.
json_t *definitions_combine(json_t *definitions);

// "NAME=VALUE" for each macro of one build, which may be NULL.
char **definitions_as_words(json_t *build);
