// The timed loops. There is one copy of each, compiled apart from its callers, and every contender goes
// through it by a function pointer.
#pragma once

#include "contenders/stage.h"

// A stretch of sends, as indexes in a table of distinct calls. At four bytes a send, read in order, it costs
// the loop no cache misses.
struct stretch {
    const struct call *calls;
    const uint32_t *order;
    size_t count;
};

// Looks each call up once, and keeps the answers.
void loop_each(lookup_function lookup, const struct call *calls, size_t count, db_imp *answers);

// These return the sum of the answers' addresses, so that the timed answers can be checked too.
uintptr_t loop_lookups(lookup_function lookup, struct stretch stretch);
uintptr_t loop_searches(struct stretch stretch);

// The two ways to send.
typedef void send_loop(const struct stage *stage, struct stretch stretch);
send_loop loop_sends_by_entry, loop_sends_by_lookup;
