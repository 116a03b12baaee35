// A trace's call sites, described once for all that generates code for them, and how polymorphic they are.
//
// The code of a site makes its send, and reads the next send's site from the stream. It compares that with
// each of its successors in turn and branches there; any other site is reached through a table.
#pragma once

#include "workload/site.h"
#include "workload/workload.h"

struct site_graph {
    struct site *sites; // every one, in order of first use
    uint32_t site_count;
    size_t counted_sends;
    struct site_stream stream; // the whole trace, in the workload's own arrays
};

// The workload must be prepared, and outlive the graph. In a trace of more than `most_counted` sends, about
// that many are counted, in evenly spaced runs.
#define EVERY_SEND SIZE_MAX
struct site_graph *site_graph_new(const struct workload *workload, size_t most_counted);

void site_graph_free(struct site_graph *graph);
typedef struct site_graph SiteGraph;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SiteGraph, site_graph_free)

// The index of the first `wanted` from `first` on, or `end` if none comes before that. Sites and messages are
// numbered in order of first use, so this finds where each is first used.
size_t find_number(const uint32_t *numbers, size_t first, size_t end, uint32_t wanted);

// A class and its instances count as two classes. A site's first send has no class before it to match.
struct site_polymorphism {
    uint64_t sites_for_90_percent; // the fewest that make 90% of the sends
    uint64_t one_class_sends;      // at sites that only ever see one class
    uint64_t same_as_last_sends;   // to the class of their site's previous send
    uint64_t among_last_two_sends; // to one of the last two distinct classes that their site saw
};

struct site_polymorphism site_polymorphism(const struct workload *workload);
