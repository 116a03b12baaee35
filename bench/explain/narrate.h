// Prints what an observed playback just did, for people.
#pragma once

#include "harness/steps/playback.h"

// The entries for a send's selector that lose to the first, as lines to print. It looks into the runtime, so
// give it the reference's, where that disturbs nothing.
GPtrArray *describe_losers(const struct playback *reference, const struct step *step);

struct narrator;
struct narrator *narrator_new(const struct playback *playback);
void narrator_free(struct narrator *narrator);
typedef struct narrator Narrator;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Narrator, narrator_free)

void narrate_launch(const struct narrator *narrator);

// `losers` may be NULL. `placeholders` are those that a send passed.
void narrate_step(const struct narrator *narrator, const struct step *step, const struct answer *answer,
                  const GPtrArray *losers, const GPtrArray *placeholders);
