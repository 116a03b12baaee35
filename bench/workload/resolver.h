// Says which method answers a message, from the graph alone: no runtime, no caches.
#pragma once

#include "workload/workload.h"

#define ALL_IMAGES UINT64_MAX

struct definition {
    name_number selector;
    uint32_t class_index;
    uint32_t category; // index in `categories`, or NO_CATEGORY for the class's own method
    uint32_t member;   // index in `members`
    bool class_method;
};

struct resolver {
    const struct workload *workload;
    struct definition *definitions;
    struct span *of_class;    // each class's definitions in search order: the newest category's first
    uint32_t *by_selector;    // indexes in `definitions`, by selector and then rising
    struct span *of_selector; // in `by_selector`, for each name below `name_count`
    uint32_t name_count;
};

struct resolver *resolver_new(const struct workload *workload);
void resolver_free(struct resolver *resolver);
typedef struct resolver Resolver;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Resolver, resolver_free)

// The method that answers, or NULL, among the images that have arrived by send number `send` (or
// ALL_IMAGES). A class message falls back on the root class's instance methods.
const struct definition *resolver_find(const struct resolver *resolver, struct trace_message message,
                                       uint64_t send);

// Whether the search that gave `found`, which may be NULL, passed a placeholder that might have answered.
bool resolver_passes_placeholder(const struct resolver *resolver, struct trace_message message,
                                 const struct definition *found);

// Equal for messages with the same receiver, side and selector. Mixed, so that it hashes well.
static inline uint64_t message_key(struct trace_message message)
{
    uint64_t key = (uint64_t)message.receiver << 33 | (uint64_t)message.selector << 1 | message.to_class;
    key *= 0x9E3779B97F4A7C15;
    return key ^ key >> 32;
}
