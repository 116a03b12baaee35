// A call is one message sent from one site. Recorders and files hold a trace as a list of the distinct calls
// and a number for each send, which takes little more room than the messages alone.
#pragma once

#include "workload/workload.h"

struct trace_call {
    uint64_t place; // any number that tells one place in the code from another
    uint32_t message;
};

// Takes `sends` as indexes in `calls`, and turns them into messages and sites. A place that sends several
// selectors becomes one site for each.
void calls_expand(struct workload *workload, const GArray *calls);

// The other way: appends the distinct calls in order of first use, and returns each send's index among them.
uint32_t *calls_gather(const struct workload *workload, GArray *calls);
