// Takes a script's steps on one runtime.
#pragma once

#include "contenders/images.h"
#include "harness/steps/script.h"

#include <dispatchbench/dispatchbench.h>

struct playback {
    const struct script *script;
    const db_strategy *strategy;
    struct built_images *built;
    db_runtime *runtime;
    bool *loaded;      // for each image
    uint32_t *waiting; // for the first image of each name, the earliest of that name that may not be loaded
    struct playback *twin; // takes the same steps, but through the `send` entry; NULL for the reference
    bool by_send;          // this is such a twin
    GArray *events; // the struct db_event of the launch or the latest step, if observed; otherwise NULL
};

// What a step gave, which must be the same under every strategy.
struct answer {
    db_imp bodies[2];     // the one that a send reached, or those that a change took out of their entries
    uintptr_t sent;       // what a send through the `send` entry returned: its body's number, or 0
    bool refused;         // `add` found that the class has the method
    db_selector selector; // of a send; only this differs between runtimes
};

// Launches: loads together every image that is not late.
struct playback *playback_new(const struct script *script, const db_strategy *strategy, bool observed,
                              GError **error);
void playback_free(struct playback *playback);
typedef struct playback Playback;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Playback, playback_free)

// Fails if the step makes no sense at this point, as when its class is not yet loaded.
bool playback_step(struct playback *playback, const struct step *step, struct answer *answer, GError **error);

// The class or metaclass that the target names.
db_class *playback_class(const struct playback *playback, const struct target *target);

// The names of the placeholders that a search for the target passes, any of which may really have the method.
// The target's class must have been used.
GPtrArray *playback_placeholders(const struct playback *playback, const struct target *target);

// NULL if the answers agree; otherwise a sentence that gives both.
char *playback_difference(const struct playback *playback, const struct answer *answer,
                          const struct answer *reference);

// Whether the runtime is about to call a body of its own accord.
static inline bool event_is_call(const struct db_event *event)
{
    return event->kind == DB_EVENT_LOAD || event->kind == DB_EVENT_INITIALIZE ||
           event->kind == DB_EVENT_RESOLVER;
}

// The strategy whose answers are right by definition.
#define REFERENCE_STRATEGY "linear"
