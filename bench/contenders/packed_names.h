// A workload's names, laid out as in real binaries: each image has its own packed, byte-aligned copy of every
// name that it uses, which its method lists and its selector references share.
#pragma once

#include "workload/workload.h"

// The type string of every method: uintptr_t (id, SEL, uintptr_t).
#define METHOD_TYPES "Q24@0:8Q16"

struct packed_names {
    const char **of_member;   // indexed like the workload's `members`
    const char **of_class;    // like its `classes`
    const char **of_category; // like its `categories`
    char *text;
    size_t text_bytes;
};

struct packed_names packed_names_new(const struct workload *workload);
void packed_names_clear(struct packed_names *names);
