// The files that differ from one workload to the next.
#pragma once

#include "export/program.h"

struct sources {
    GPtrArray *files; // of struct folder_file, which it owns
    GString *rules;   // for make
};

// Takes over both.
void sources_add(struct sources *sources, char *name, GString *contents);
void sources_free_file(void *file);

// Adds the program's Objective-C and its plan, in a subfolder, and the rules that build it.
void sources_add_program(struct sources *sources, const char *folder, const struct program *program);

// Gives the program the sends of `traced`, which its scenario was made from, and adds their call sites. Call
// it before sources_add_program().
struct coverage {
    uint32_t sites; // that have code of their own
    uint64_t sends; // that those make
};
struct coverage sources_add_sites(struct sources *sources, struct program *program,
                                  const struct scenario *scenario, const struct workload *traced);
