// The cases of results, sorted into topics and placed on their axes. What is known of suites, metrics and
// axes comes from each result's own context.
#pragma once

#include "report/pool.h"
#include "report/report.h"
#include "results/statistics.h"

// Keys of a point, beside those of the metric's axes.
#define CONTENDER "@contender"
#define ALLOCATOR "@allocator"
#define WORKLOAD "@workload"

// What one machine measured in one run. Ratios are only ever taken within it.
struct machine {
    struct pool *pool;
    const char *name;      // "machine 2", a run's label, or "" if the report has no other
    struct result *result; // a copy, without home folders or host labels
    GPtrArray *cases;      // in the order of the report
    GPtrArray *topics;
    const char *baseline; // the contender that every ratio is relative to, or NULL for the best
    GPtrArray *history;   // this machine's runs, oldest first
    bool is_outdated;     // later runs have all of its topics
};

// The cases of one metric.
struct topic {
    const struct machine *machine;
    const char *suite, *metric, *unit;
    const char *suite_summary, *title, *quantity, *explanation;
    bool is_stress;
    json_t *axis_words; // by axis, as in the context; may be NULL
    GPtrArray *entries;
    json_t *values;   // by axis, those that were measured
    json_t *centre;   // where each axis and the allocator rest while another varies
    json_t *places;   // indexes of entries, by their points
    const char *name; // the metric's, after the suite's if an earlier suite has one like it
};

// One case.
struct entry {
    const struct topic *topic;
    const struct result_case *measured;
    const char
        *contender; // its strategy, with a plug-in's macros; or the policy, where no strategy takes part
    enum contender_kind kind;
    json_t *point;         // its params with defaults filled in, and the three keys above
    json_t *macros;        // the params that come from --define
    struct estimate value; // NAN if it failed
};

// One machine for each result, or for each part of a merged one. Unreference the list before the pool goes.
GPtrArray *machines_new(struct pool *pool, const struct result *const *results, size_t count,
                        struct report_choices choices);

// history.c: tells runs on one machine from runs on several, and names them. `hosts` has each machine's label
// in a merged result, or "".
void machines_find_histories(const GPtrArray *machines, const GPtrArray *hosts);

// NULL if there is none.
const struct topic *machine_topic(const struct machine *machine, const char *suite, const char *metric);

const json_t *workload_facts(const struct machine *machine, const char *workload);
bool workload_is_made_up(const struct machine *machine, const char *workload);

// Lists of entries whose points differ only in the two keys, which may be NULL, in order of first appearance.
GPtrArray *entries_group(const GPtrArray *entries, const char *first, const char *second);

// The entry of `topic` whose point is that of `entry` with one key changed, or NULL. `key` may be NULL.
const struct entry *entry_neighbour(const struct topic *topic, const struct entry *entry, const char *key,
                                    json_t *value);

// Whether the entry is at the centre on that key.
bool entry_rests(const struct entry *entry, const char *key);

// The entries that are at the centre in all that `held` names, except on the key `free`, which may be NULL.
enum {
    HELD_NUMBERS = 1 << 0,
    HELD_WORDS = 1 << 1,
    HELD_ALLOCATOR = 1 << 2,
    HELD_ALL = (1 << 3) - 1
};
GPtrArray *topic_select(const struct topic *topic, unsigned held, const char *free);

// Either may be NULL.
struct estimate entry_ratio(const struct entry *numerator, const struct entry *denominator);

static inline const struct entry *first_entry(const GPtrArray *entries)
{
    return entries->pdata[0];
}

static inline double case_value(const struct result_case *entry)
{
    return median(case_samples(entry), entry->samples->len);
}

static inline bool same(const char *first, const char *second)
{
    return g_strcmp0(first, second) == 0;
}

// "" if the key holds no text.
static inline const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

// NAN if the key holds no number.
double number_at(const json_t *object, const char *key);
