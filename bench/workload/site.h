// One call site, as site_graph.h describes it. It needs no GLib, so that generated code can be tested
// cross-built.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    SITE_SUCCESSORS = 4
};

struct site {
    uint32_t selector;                    // a name's number
    uint32_t first_message;               // the first that it sends
    uint32_t sends;                       // of the graph's `counted_sends`
    uint32_t successors[SITE_SUCCESSORS]; // the sites that most often send next, commonest first
    uint32_t successor_count;
};

// Send N is `messages[N]`, from `sites[N]`. To store one, calls_gather() makes a single number of the two.
struct site_stream {
    const uint32_t *sites, *messages;
    size_t count;
};
