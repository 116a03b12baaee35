// One side of `versus`: a build of dispatchbench, which may be this one, and what it is to measure.
#pragma once

#include "runner/arguments.h"

#include <stdio.h>

struct side {
    const char *typed, *program;
    struct run_word contender; // the option of `run` that names it; empty if the side is a whole build
    bool serves;               // has `run --serve`; a release without it is run anew for each sample
    GArray *words;             // of struct run_word: what `run` is given
    GPtrArray *left_out;       // the words that such a release does not know
    struct result *result;     // from side_survey()
    GPid process;
    FILE *replies;
    int turns; // its end of the socket on which workers take turns
};

// Tells from the operand what kind of side it is. Clear the side even after a failure.
bool side_identify(struct side *side, const char *typed, GError **error);
void side_clear(struct side *side);

typedef struct side Side;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)

// Chooses the words of both sides. A build that faces a contender measures that contender.
bool sides_choose_words(struct side *old, struct side *new, const struct run_arguments *arguments,
                        GError **error);

// Whether a case of the side's result is its contender's, rather than a companion's.
bool side_owns(const struct side *side, const struct result_case *entry);

bool sides_connect(struct side *old, struct side *new, GError **error);

// The survey measures every case once, which checks the answers and takes the counts. Its times are of no
// use, so both sides may be started before either is waited for.
bool side_start(struct side *side, GError **error);
bool side_survey(struct side *side, GError **error);

// Measures cases of one metric in the layout of a round, into `samples`. A case may fail instead.
bool side_measure(struct side *side, const GPtrArray *cases, uint64_t seed, unsigned round, double *samples,
                  GError **error);

// The same for one case of a side that serves, in two steps, so that both sides can work together. The answer
// is as in run/serve.h.
#define ALONE (-1)
void side_ask(const struct side *side, const struct result_case *entry, unsigned round, int processor);
json_t *side_answer(struct side *side, struct result_case *entry, GError **error);
