// A result: the context of a run and its cases, as docs/results.md describes them.
#pragma once

#include "support/files.h"

#define RESULT_FORMAT "dispatchbench-result"

enum {
    RESULT_VERSION = 1
};

enum case_status {
    CASE_OK,
    CASE_FAILED,
    CASE_WRONG_ANSWER
};

// As bits, so that a set of kinds is one number.
enum contender_kind {
    KIND_OURS = 1 << 0,  // tuned
    KIND_MODEL = 1 << 1, // of objc4
    KIND_RUNTIME = 1 << 2,
    KIND_PLUGIN = 1 << 3,
    KIND_BASELINE = 1 << 4, // the library's other strategies
    KIND_LIMIT = 1 << 5,    // shows what is possible, and does not compete
    KIND_RIVALS = KIND_MODEL | KIND_RUNTIME,
    KIND_COMPETING = KIND_OURS | KIND_RIVALS | KIND_PLUGIN | KIND_BASELINE
};

// The counts that --simulate adds. The list ends with NULL.
extern const char *const simulated_counts[];

// As a result writes it.
const char *kind_name(enum contender_kind kind);

// The kind of one of the usual contenders.
enum contender_kind kind_of_name(const char *name);

// What tells one case from another. A NULL string means "", and NULL params mean none.
struct case_identity {
    const char *suite, *metric, *workload, *strategy, *allocator;
    json_t *params; // integers, strings and booleans; their order does not matter
};

// Every `const char *` here is interned, so it outlives the result. Only fields that say so can be NULL.
struct result_case {
    const char *suite, *metric, *workload, *strategy, *allocator;
    json_t *params;
    enum case_status status;
    const char *error;   // NULL if the case is ok
    const char *unit;    // "ns" or "bytes"; lower is better
    GArray *samples;     // of double, one per round; once read, empty exactly when the case is not ok
    json_t *counts;      // an object of integers
    json_t *steps;       // an array of `explain` steps that show a wrong answer, or NULL
    json_t *missed;      // "classes" and "selectors", each an array of {"name", "misses"}; or NULL
    const char *machine; // in a merged result, the label of the machine that ran it; otherwise NULL
};

struct result {
    json_t *context;
    GPtrArray *cases; // of struct result_case, in the order they were added
    GHashTable *index;
};

struct result *result_new(void);
void result_free(struct result *result);

// For g_autoptr(Result).
typedef struct result Result;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_free)

// Reads and validates a plain or gzip file, or results.json in a folder. Each documented key of the context
// is absent or has its documented type.
struct result *result_read(const char *path, GError **error);

// The same, for a file's parsed contents.
struct result *result_from_json(json_t *root, GError **error);

// The text of the file, with one case on each line. Cases that are ok but have no sample yet are left out.
char *result_to_text(const struct result *result);
bool result_write(const struct result *result, const char *path, GError **error);

// NULL if there is no such case.
struct result_case *result_find(const struct result *result, struct case_identity identity);

// Finds the case, or adds it as ok with no samples. The identity's strings and params are copied.
struct result_case *result_add(struct result *result, struct case_identity identity, const char *unit);

// The text under a key of the context, or "" if there is none.
const char *result_context_text(const struct result *result, const char *key);

// The recorded kind, or else the one that goes with the name.
enum contender_kind result_strategy_kind(const struct result *result, const char *strategy);

// context.workloads[workload].digest, or "" if it is not recorded.
const char *result_workload_digest(const struct result *result, const char *workload);

// The identity borrows from the case. Change a field of it to find a neighbour, such as another strategy.
struct case_identity case_identity(const struct result_case *entry);

// A string that is equal for equal identities only.
char *case_key(struct case_identity identity);

// Appends a parameter's value to an array, unless that has it.
void params_add_distinct(json_t *values, json_t *value);

// A parameter's value, as it is typed.
char *param_text(const json_t *value);

// "depth=4 target=base", in order of name. Not escaped.
char *case_params_text(json_t *params);

// Adds the next round's sample, unless the case has failed. A negative or non-finite value fails it.
void case_add_sample(struct result_case *entry, double value);

// Drops the samples. A case keeps its first failure.
void case_fail(struct result_case *entry, enum case_status status, const char *error);

const char *case_status_name(enum case_status status);

static inline struct result_case *result_case_at(const struct result *result, size_t index)
{
    return result->cases->pdata[index];
}

static inline const double *case_samples(const struct result_case *entry)
{
    return (const double *)(const void *)entry->samples->data;
}
