// Seeded stand-ins for what a workload lacks. The same seed gives the same result on every machine.
#pragma once

#include "workload/resolver.h"

// A graph shaped like UIKit and the frameworks under it.
struct workload *make_up_app(uint64_t seed);

// Adds 2 million sends over at most 1,500 classes, or none if no class has a method to send.
void make_up_trace(struct workload *workload, const struct resolver *resolver, uint64_t seed);

// Gives the sends call sites, about as polymorphic as those of recordings if the trace allows it. The
// messages must be distinct.
void make_up_sites(struct workload *workload, uint64_t seed);

// Has each image refer to its methods' names: those that are sent, and 60% of the rest.
void make_up_references(struct workload *workload, uint64_t seed);

// Each adds a name that the workload lacks. The first takes the next of a fixed series, and moves `counter`
// on.
name_number make_up_selector(struct workload *workload, uint32_t *counter);
name_number make_up_random_selector(struct workload *workload, GRand *random);
name_number make_up_name(struct workload *workload, GRand *random, const char *prefix, const char *ending);

// Each purpose gets its own stream from one seed.
GRand *random_stream(uint64_t seed, const char *purpose);
uint32_t random_below(GRand *random, uint32_t limit);
// Favours small numbers: the chance of n falls roughly as 1 / (n + 1).
uint32_t random_rank(GRand *random, uint32_t limit);
void random_shuffle(GRand *random, uint32_t *values, uint32_t count);

// A distribution, as points from share 0 to share 1 with straight lines between them.
struct quantile {
    double share, value;
};

// `count` values that follow the distribution exactly, in random order.
uint32_t *random_spread(GRand *random, const struct quantile *quantiles, uint32_t count);
