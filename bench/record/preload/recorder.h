// The library that `dispatchbench record` preloads. It uses nothing but libc, and never calls malloc.
#pragma once

#include "record/preload/gcc_runtime.h"
#include "record/spool.h"

#include <stdbool.h>
#include <time.h>

#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define HOOK __attribute__((visibility("default")))

// journal.c

// NULL when this process is not being recorded.
extern struct spool *spool;
extern size_t spool_size;

// Claims a spool, given the path of the header.
void journal_open(const char *path);

// Events are added in batches, one thread at a time. journal_begin() fails when there is nothing to record
// into, or in a signal handler that interrupted a batch. Never wait for the runtime's mutex in a batch.
// The CPU time of a batch counts as the recorder's.
bool journal_begin(void);
void journal_end(void);
// Returns the journal's copy of `first`, which its copy of `second` follows; or NULL once it is full.
const char *journal_add(enum event_kind kind, uint32_t number, const void *address, const char *first,
                        const char *second);

uint64_t clock_nanoseconds(clockid_t clock);

// processes.c

// Starts recording if the environment asks for it, and takes the recorder out of the environment.
void process_start(void);
// For a send that is made with no spool to record it in.
void process_note_missed_send(void);

// sends.c

struct implementer {
    const char *class_name; // empty if the send is forwarded
    const struct gcc_method_list *list;
};

struct implementer find_implementer(const struct gcc_class *class, uintptr_t selector, void *implementation);

bool sends_open(void);
// `site` is an address in the code that made the send.
void sends_record(const struct gcc_class *class, const struct gcc_selector *selector, void *implementation,
                  const void *site);
// Starts a batch's change to the graph, which may alter who answers `selector`, or anything if it is NULL.
void sends_note_change(enum event_kind kind, const char *image, const struct gcc_selector *selector);
// Writes down what is still pending, and the CPU time so far.
void sends_settle(void);
