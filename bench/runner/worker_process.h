// Runs one worker process and watches over it.
#pragma once

#include "support/files.h"

// Where a worker finds its files.
enum {
    REQUEST_DESCRIPTOR = 3, // one JSON object
    REPLY_DESCRIPTOR,       // JSON objects, one on each line
    WORKLOAD_DESCRIPTOR,
    TURN_DESCRIPTOR // a socket; also where a side of `versus` finds it
};

struct worker_limits {
    unsigned seconds;   // without a reply, after which the worker has hung
    unsigned mebibytes; // in memory, with the processes that it starts
};

struct worker_order {
    json_t *request;
    const char *preload;        // the allocator's library, or NULL
    const char *environment;    // "NAME=VALUE", or NULL
    const int *workload;        // a descriptor from workload_pack(), or NULL
    bool takes_turns;           // hand it this process's TURN_DESCRIPTOR
    const char *const *wrapper; // a command that runs the worker, or NULL
    struct worker_limits limits;
    bool fixed_addresses; // turn off address randomization, where the system allows it
    unsigned pages_moved; // with that, how far to move the libraries and every later mapping
};

// Whether the system allows that. Docker's default profile does not.
bool can_fix_addresses(void);

// Returns the worker's replies, as an array. Unless the worker exited with 0, *problem says how it ended.
// Neither the worker nor anything that it started outlives the call, or this process.
json_t *worker_run(struct worker_order order, char **problem);

// For a request with one reply. An error, crash or hang is bad input.
json_t *worker_ask(struct worker_order order, GError **error);

// From now on SIGINT, SIGTERM and SIGHUP end the worker instead of this process.
void interruption_catch(void);

// The signal caught, or 0.
int interruption(void);

// A command's exit status: `status`, or after a signal the one that a shell would report.
int interruption_status(int status, GError **error);
