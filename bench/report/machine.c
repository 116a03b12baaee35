#include "report/machine.h"

#include "report/content/words.h"
#include "report/publish.h"

#include <math.h>

enum contender_kind strategy_kind(const struct machine *machine, const char *strategy)
{
    return result_strategy_kind(machine->result, strategy);
}

bool workload_is_made_up(const struct machine *machine, const char *workload)
{
    const json_t *facts = json_object_get(json_object_get(machine->result->context, "workloads"), workload);
    return json_is_true(json_object_get(facts, "made_up_trace"));
}

static const char *policy_of(const struct result_case *entry)
{
    return json_string_value(json_object_get(entry->params, "policy"));
}

static bool policy_competes(const struct result_case *entry)
{
    return same(entry->strategy, "none") && policy_of(entry);
}

const char *case_contender(const struct result_case *entry)
{
    return policy_competes(entry) ? policy_of(entry) : entry->strategy;
}

static void forget(struct case_identity *identity, const struct result_case *entry, const char *name)
{
    if (same(name, "contender")) {
        identity->strategy = "";
        if (policy_competes(entry))
            json_object_set_new(identity->params, "policy", json_null());
    } else if (same(name, "allocator")) {
        identity->allocator = "";
    } else if (name) {
        json_object_del(identity->params, name);
    }
}

GPtrArray *cases_group(struct pool *pool, const GPtrArray *cases, const char *first, const char *second)
{
    GPtrArray *groups = pool_list(pool);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (struct result_case, entry, cases) {
        g_autoptr(json_t) params = json_copy(entry->params);
        struct case_identity identity = case_identity(entry);
        identity.params = params;
        forget(&identity, entry, first);
        forget(&identity, entry, second);
        g_autofree char *plain_key = case_key(identity);
        g_autofree char *key = g_strconcat(entry->unit, plain_key, NULL);
        GPtrArray *group = g_hash_table_lookup(by_key, key);
        if (!group) {
            group = pool_list(pool);
            g_ptr_array_add(groups, group);
            g_hash_table_insert(by_key, g_steal_pointer(&key), group);
        }
        g_ptr_array_add(group, entry);
    }
    return groups;
}

bool case_is_central(const struct topic *topic, const struct result_case *entry, const char *axis)
{
    const char *name;
    json_t *value;
    json_object_foreach (entry->params, name, value)
        if (json_is_integer(value) && !same(name, axis) &&
            !json_equal(value, json_object_get(topic->centre, name)))
            return false;
    return true;
}

bool case_is_plain(const struct topic *topic, const struct result_case *entry)
{
    return same(entry->allocator, topic->allocator) &&
           (!policy_of(entry) || same(policy_of(entry), "own") || policy_competes(entry));
}

const struct result_case *contest_best(const struct machine *machine, const GPtrArray *contest,
                                       unsigned kinds, const struct result_case *except)
{
    const struct result_case *best = NULL;
    FOR_EACH (struct result_case, entry, contest)
        if (entry != except && entry->status == CASE_OK &&
            (strategy_kind(machine, entry->strategy) & kinds) &&
            (!best || case_value(entry) < case_value(best)))
            best = entry;
    return best;
}

const struct result_case *contest_winner_over(const struct machine *machine, const GPtrArray *contest,
                                              const struct result_case *loser)
{
    g_autoptr(GPtrArray) winners = g_ptr_array_new();
    FOR_EACH (struct result_case, entry, contest)
        if (case_ratio(entry, loser).high < 1)
            g_ptr_array_add(winners, entry);
    return contest_best(machine, winners, KIND_COMPETING, loser);
}

const struct result_case *contest_find(const GPtrArray *contest, const char *contender)
{
    FOR_EACH (struct result_case, entry, contest)
        if (same(case_contender(entry), contender))
            return entry;
    return NULL;
}

// Counts one more use of a value, and returns how many there have been.
static json_int_t tally(json_t *counts, const char *value)
{
    json_int_t count = json_integer_value(json_object_get(counts, value)) + 1;
    json_object_set_new(counts, value, json_integer(count));
    return count;
}

// The centre that the run states, if this topic was measured there; otherwise the value used most.
static json_t *choose_centre(const struct topic *topic, const char *name)
{
    const json_t *centres = json_object_get(topic->machine->result->context, "centres");
    const json_t *stated = json_object_get(json_object_get(centres, topic->suite), name);
    g_autoptr(json_t) counts = json_object();
    json_t *centre = NULL;
    json_int_t most = 0;
    FOR_EACH (struct result_case, entry, topic->cases) {
        json_t *value = json_object_get(entry->params, name);
        if (!json_is_integer(value))
            continue;
        if (json_equal(value, stated))
            return value;
        g_autofree char *text = g_strdup_printf("%lld", json_integer_value(value));
        json_int_t count = tally(counts, text);
        if (count >= most) {
            most = count;
            centre = value;
        }
    }
    return centre;
}

static const char *choose_allocator(const struct topic *topic)
{
    g_autoptr(json_t) counts = json_object();
    const char *allocator = "";
    json_int_t most = 0;
    FOR_EACH (struct result_case, entry, topic->cases) {
        json_int_t count = tally(counts, entry->allocator);
        if (count > most || (count == most && same(entry->allocator, "system"))) {
            most = count;
            allocator = entry->allocator;
        }
    }
    return allocator;
}

static void finish_topic(struct topic *topic)
{
    struct pool *pool = topic->machine->pool;
    topic->allocator = choose_allocator(topic);
    topic->centre = json_object();
    FOR_EACH (struct result_case, entry, topic->cases) {
        const char *name;
        json_t *value;
        json_object_foreach (entry->params, name, value)
            if (json_is_integer(value) && !json_object_get(topic->centre, name))
                json_object_set(topic->centre, name, choose_centre(topic, name));
    }
    topic->contests = cases_group(pool, topic->cases, "contender", NULL);
    topic->headlines = pool_list(pool);
    FOR_EACH (GPtrArray, contest, topic->contests)
        if (case_is_plain(topic, first_case(contest)) && case_is_central(topic, first_case(contest), NULL) &&
            !(strategy_kind(topic->machine, first_case(contest)->strategy) == KIND_LIMIT &&
              contest->len == 1 && topic->cases->len > 1))
            g_ptr_array_add(topic->headlines, contest);
}

static size_t workload_rank(const struct machine *machine, const char *workload)
{
    json_t *workloads = json_object_get(machine->result->context, "workloads");
    size_t rank = 0;
    for (void *at = json_object_iter(workloads); at; at = json_object_iter_next(workloads, at), rank++)
        if (same(json_object_iter_key(at), workload))
            return rank + 1;
    return 0;
}

// Recordings come before made-up traces, and ours before the others.
static char *sort_key(const struct machine *machine, const struct result_case *entry)
{
    g_autofree char *params = case_params_text(entry->params);
    return g_strdup_printf(
        "%zu\1%s\1%d\1%zu\1%s\1%zu\1%s\1%s\1%d\1%s\1%d\1%d\1%s", suite_rank(entry->suite), entry->suite,
        workload_is_made_up(machine, entry->workload), workload_rank(machine, entry->workload),
        entry->workload, metric_rank(entry->metric), entry->metric, params, !same(entry->allocator, "system"),
        entry->allocator, strategy_kind(machine, entry->strategy), same(entry->strategy, "empty-call"),
        entry->strategy);
}

static int compare_cases(const void *first, const void *second, void *keys)
{
    return strverscmp(g_hash_table_lookup(keys, *(void *const *)first),
                      g_hash_table_lookup(keys, *(void *const *)second));
}

static void machine_arrange(struct machine *machine)
{
    struct pool *pool = machine->pool;
    g_autoptr(GHashTable) keys = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    FOR_EACH (struct result_case, entry, machine->result->cases) {
        g_hash_table_insert(keys, entry, sort_key(machine, entry));
        g_ptr_array_add(machine->cases, entry);
    }
    g_ptr_array_sort_with_data(machine->cases, compare_cases, keys);

    struct topic *topic = NULL;
    FOR_EACH (struct result_case, entry, machine->cases) {
        if (!topic || !same(topic->suite, entry->suite) || !same(topic->metric, entry->metric) ||
            !same(topic->workload, entry->workload)) {
            topic = POOL_COPY(pool, struct topic, machine, entry->suite, entry->metric, entry->workload,
                              .cases = pool_list(pool));
            g_ptr_array_add(machine->topics, topic);
        }
        g_ptr_array_add(topic->cases, entry);
    }
    FOR_EACH (struct topic, each, machine->topics)
        finish_topic(each);
}

static void machine_clear(void *pointer)
{
    struct machine *machine = pointer;
    FOR_EACH (struct topic, topic, machine->topics)
        json_decref(topic->centre);
    result_free(machine->result);
}

GPtrArray *machines_new(struct pool *pool, const struct result *const *results, size_t count)
{
    GPtrArray *parts = pool_list(pool), *machines = g_ptr_array_new_with_free_func(machine_clear);
    for (size_t index = 0; index < count; index++)
        result_split_for_publishing(results[index], parts);
    FOR_EACH (struct result, part, parts) {
        const char *name = parts->len > 1 ? pool_text(pool, "machine %u", machines->len + 1) : "";
        struct machine *machine =
            POOL_COPY(pool, struct machine, pool, name, part, pool_list(pool), pool_list(pool));
        machine_arrange(machine);
        g_ptr_array_add(machines, machine);
    }
    return machines;
}

const struct topic *machine_topic(const struct machine *machine, const char *suite, const char *metric,
                                  const char *workload)
{
    FOR_EACH (struct topic, topic, machine->topics)
        if (same(topic->suite, suite) && same(topic->metric, metric) && same(topic->workload, workload))
            return topic;
    return NULL;
}

GPtrArray *machine_chapters(const struct machine *machine)
{
    GPtrArray *chapters = pool_list(machine->pool), *chapter = NULL;
    const struct topic *previous = NULL;
    FOR_EACH (struct topic, topic, machine->topics) {
        if (!previous || !same(previous->suite, topic->suite) || !same(previous->workload, topic->workload)) {
            chapter = pool_list(machine->pool);
            g_ptr_array_add(chapters, chapter);
        }
        g_ptr_array_add(chapter, topic);
        previous = topic;
    }
    return chapters;
}
