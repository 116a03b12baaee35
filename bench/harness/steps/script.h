// A workload with the steps to take on it, and a name for every body that they can reach.
#pragma once

#include "contenders/bodies.h"
#include "workload/workload.h"

#define NO_IMAGE UINT32_MAX

enum step_kind {
    STEP_SEND,
    STEP_LOAD,
    STEP_ADD,
    STEP_REPLACE,
    STEP_SET,
    STEP_EXCHANGE,
    STEP_SUPERCLASS,
    STEP_FLUSH
};

// "-[Son run]", or a class alone.
struct target {
    uint32_t class_index; // NO_CLASS if the step has no such operand
    bool class_side;
    char *selector;
};

struct step {
    enum step_kind kind;
    size_t index; // in the script
    char *text;
    struct target targets[2];
    char *name;     // of an image, or of the body that the step brings
    uint32_t image; // of a load: the first of that name
};

struct script {
    const struct workload *workload;
    struct bodies *bodies; // one for each of the workload's members, then one for each step
    struct step *steps;
    size_t step_count;
    uint32_t *owners;         // for each method, its class's index, or class_count plus its category's
    uint32_t *image_of_name;  // the first, or NO_IMAGE
    uint32_t *next_namesakes; // for each image, the next of the same name, or NO_IMAGE
};

// `texts` ends with NULL. A bad step is an error that names it and suggests the nearest known name.
struct script *script_new(const struct workload *workload, const char *const *texts, GError **error);
void script_free(struct script *script);
typedef struct script Script;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Script, script_free)

// Appends the text of a `load` step for each late image, and says whether there were any.
bool add_late_loads(GPtrArray *texts, const struct workload *workload);

db_imp script_step_body(const struct script *script, const struct step *step);

// Whether the workload or a step gave this body, and not the runtime.
bool script_has_body(const struct script *script, db_imp body);

// "-[Father(One) run]", the name that a step gave the body, or a phrase for one of the runtime's own.
char *script_body_name(const struct script *script, db_imp body);

// The selector most like the target's among the methods that its class has or inherits, or NULL.
const char *script_nearest_selector(const struct script *script, const struct target *target);

// Starts the error with the step's number and text, and returns false.
bool step_failed(const struct step *step, GError **error);
