// A recorded process's journals, read into memory: what the parts of the conversion share.
#pragma once

#include "record/convert.h"

#define NO_EVENT UINT32_MAX

struct event {
    enum event_kind kind;
    uint32_t number; // a change's is counted over the chunks of all the programs
    uint64_t address;
    name_number first, second; // NO_NAME if empty
    bool after_exec;
    bool added;
    // For a message, a method in the list that answered it. For a method, the first event that told of it.
    uint32_t method;
    uint32_t category; // of a method, once it is added; as workload_chosen_category() has it
};

struct journal {
    GArray *events; // an empty one follows the last
    // Where each program's start, and then their number.
    uint32_t first_event[SPOOL_PROCESSES + 1], first_chunk[SPOOL_PROCESSES + 1];
};

static inline struct event *event_at(const struct journal *journal, uint32_t index)
{
    return &g_array_index(journal->events, struct event, index);
}

// After exec every module is late, and one that an earlier program loaded is marked as added.
struct journal journal_read(const struct recorded_process *process, struct workload *names);

// Adds the messages, sends and sites. A message's receiver is left as a name. `methods` gains each message's
// `method`, and `sends_before` is filled for each chunk and the end. Returns how many sends were lost.
uint64_t add_trace(struct workload *workload, const struct recorded_process *process,
                   const struct journal *journal, GArray *methods, uint32_t *sends_before);

// The CPU time that the process would have taken alone, or 0 if that cannot be told.
uint64_t own_cpu_time(const struct recorded_process *process, size_t send_count);
