// The timed loops. They are compiled apart from their callers, and in a round every contender goes through
// the same machine code, which reaches it by a function pointer.
#pragma once

#include "contenders/stage.h"

// A stretch of sends, as indexes in a table of distinct calls. At four bytes a send, read in order, it costs
// the loop no cache misses.
struct stretch {
    const struct call *calls;
    const uint32_t *order;
    size_t count;
};

// Returns a sum by which the timed answers are checked.
typedef uintptr_t loop_function(const struct stage *stage, struct stretch stretch);

struct loops {
    // Looks each call up once, and keeps the answers.
    void (*each)(lookup_function lookup, const struct call *calls, size_t count, db_imp *answers);

    loop_function *lookups, *searches;               // add up the answers' addresses
    loop_function *sends_by_entry, *sends_by_lookup; // add up what the bodies return
};

// There are several copies, at different offsets in their pages. The layout chooses one.
const struct loops *layout_loops(void);
