// The JSON that passes between the main process and a worker.
//
// A request has a "task", and the "preload" that must be serving malloc. If the worker cannot start on it,
// the only reply is {"refusal": why}. Otherwise:
//   allocator  replies {"version", "hash"}
//   contender  loads the "contender" and replies {"abilities", "hash"}, with {"name", "summary"} for a
//   plug-in, or
//              {"file"} for a runtime
//   check      replies {}, or a failure after writing the workload that its steps need to "evidence"
//   measure    replies {} as each of "cases" starts, and {"sample", "counts", "missed"} or a failure as it
//   ends;
//              with "simulation", the file that Valgrind writes, only the counts mean anything;
//              with "turns", a processor and a patience, the reply also has "slices"
// A failure is {"error", "status", "steps"}.
#pragma once

#include "contenders/contender.h"
#include "runner/worker_process.h"

// A path may be any bytes, but JSON holds only UTF-8. NULL gives null, and the bytes read back are interned.
json_t *bytes_to_json(const char *bytes);
const char *bytes_from_json(const json_t *value);

// For a message: bytes that are not UTF-8 are replaced.
json_t *text_to_json(const char *text);

// The text under a key, or NULL.
const char *text_at(const json_t *object, const char *key);

json_t *contender_to_json(const struct contender *contender);
struct contender contender_from_json(const json_t *value);

// Has a worker load a real runtime or a plug-in, sets its abilities, and returns the reply.
json_t *contender_probe(struct contender *contender, struct worker_limits limits, GError **error);

// `steps` end with NULL, and may be NULL.
json_t *failure_to_json(enum case_status status, const char *message, const char *const *steps);

// In a worker. Takes over `reply`.
void send_reply(json_t *reply);
