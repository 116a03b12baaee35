// The library that `dispatchbench record` preloads. It uses nothing but libc, and never calls malloc.
#pragma once

#include "record/preload/gcc_runtime.h"
#include "record/spool.h"

#include <stdbool.h>

#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

// journal.c

// NULL when this process is not being recorded.
extern struct spool *spool;

// Claims a spool, and takes the recorder out of the environment.
void journal_open(void);

// Events are added in batches, one thread at a time. journal_begin() fails when there is nothing to record
// into, or in a signal handler that interrupted a batch. Never wait for the runtime's mutex in a batch.
bool journal_begin(void);
void journal_end(void);
// Returns the journal's copy of `first`, which its copy of `second` follows; or NULL once it is full.
const char *journal_add(enum event_kind kind, uint32_t number, const char *first, const char *second);

// sends.c

bool sends_open(void);
void sends_record(const struct gcc_class *class, const struct gcc_selector *selector, void *implementation);
// Starts a batch's change to the graph, which may alter who answers `selector`, or anything if it is NULL.
void sends_note_change(enum event_kind kind, const char *image, const struct gcc_selector *selector);
