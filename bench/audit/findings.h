// What the lists of findings share: how a finding is described, ranked and compared with a baseline.
#pragma once

#include "audit/baseline.h"
#include "workload/resolver.h"

struct survey {
    const struct workload *workload;
    const struct resolver *resolver;
    const struct definition *definitions; // the resolver's
    uint32_t definition_count;
    const uint32_t *family_sizes;    // each class with its descendants
    uint64_t *sends;                 // for each definition; NULL without a recorded trace
    const struct baseline *baseline; // or NULL
};

struct finding {
    json_t *json;
    uint32_t winner; // a definition
    bool is_new, system, across_images;
};

// The survey's `sends`.
uint64_t *count_sends(const struct survey *survey);

// `index` is that of a definition.
const struct workload_image *image_of(const struct survey *survey, uint32_t index);
bool is_load_method(const struct survey *survey, uint32_t index);

// "-[NSArray map:]"
json_t *describe_method(const struct survey *survey, uint32_t index);

// `unnamed` stands for the category of a definition that has none. It is NULL for a class's own method.
json_t *describe_source(const struct survey *survey, uint32_t index, const char *unnamed);

// Takes the three JSON values. `at_start` may be NULL.
struct finding finding_new(const struct survey *survey, uint32_t index, json_t *winner, json_t *losers,
                           json_t *at_start, bool system);

// Takes an array of struct finding, and lists them worst first.
json_t *list_worst_first(const struct survey *survey, GArray *findings);
