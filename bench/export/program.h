// A scenario as a program that any Objective-C compiler accepts. The sources and the plan are both written
// from this, so the machine's runtime and the models get the same names and lists.
#pragma once

#include "export/carried/plan.h"
#include "harness/scenario.h"

struct program {
    struct plan header;
    GArray *arrays[PLAN_ARRAYS];
    uint32_t moved; // classes and categories that are in another image's library
};

#define PROGRAM_ITEM(program, array, type, index) (&g_array_index((program)->arrays[array], type, index))

// The scenario must have legs. The program has no calls or sends yet.
struct program *program_new(const struct scenario *scenario);
void program_free(struct program *program);
typedef struct program Program;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

static inline const char *program_text(const struct program *program, uint32_t name)
{
    return PROGRAM_ITEM(program, PLAN_TEXT, char, name);
}

// The contents of plan.bin.
GString *program_pack(const struct program *program);

// An identifier that stands for `name` alone, and means nothing to a compiler or a runtime. Compilers join
// these with underscores to name a method's code, so only a selector's may have more of those.
char *exported_name(const char *name, bool is_selector);
