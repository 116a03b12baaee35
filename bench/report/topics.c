#include "report/topics.h"

#include "report/anonymize.h"
#include "suites/suites.h"

#include <math.h>

double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const json_t *workload_facts(const struct machine *machine, const char *workload)
{
    return json_object_get(json_object_get(machine->result->context, "workloads"), workload);
}

bool workload_is_made_up(const struct machine *machine, const char *workload)
{
    return json_is_true(json_object_get(workload_facts(machine, workload), "made_up_trace"));
}

static char *point_key(json_t *point, const char *first, const char *second)
{
    g_autoptr(json_t) rest = json_copy(point);
    json_object_del(rest, first);
    json_object_del(rest, second);
    return json_dumps(rest, JSON_COMPACT | JSON_SORT_KEYS);
}

GPtrArray *entries_group(const GPtrArray *entries, const char *first, const char *second)
{
    static GPtrArray none;
    if (entries->len == 0)
        return &none;
    struct pool *pool = first_entry(entries)->topic->machine->pool;
    GPtrArray *groups = pool_list(pool);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (struct entry, entry, entries) {
        g_autofree char *key = point_key(entry->point, first, second);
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

const struct entry *entry_neighbour(const struct topic *topic, const struct entry *entry, const char *key,
                                    json_t *value)
{
    g_autoptr(json_t) point = json_copy(entry->point);
    json_object_set(point, key, value);
    g_autofree char *text = point_key(point, NULL, NULL);
    const json_t *index = topic ? json_object_get(topic->places, text) : NULL;
    return index ? topic->entries->pdata[json_integer_value(index)] : NULL;
}

bool entry_rests(const struct entry *entry, const char *key)
{
    const json_t *value = json_object_get(entry->point, key);
    return !value || json_equal(value, json_object_get(entry->topic->centre, key));
}

GPtrArray *topic_select(const struct topic *topic, unsigned held, const char *free)
{
    GPtrArray *chosen = pool_list(topic->machine->pool);
    FOR_EACH (struct entry, entry, topic->entries) {
        bool is_chosen = true;
        const char *key;
        json_t *value;
        json_object_foreach (entry->point, key, value) {
            unsigned sort = same(key, ALLOCATOR)     ? HELD_ALLOCATOR
                            : json_is_integer(value) ? HELD_NUMBERS
                                                     : HELD_WORDS;
            is_chosen &= !(held & sort) || same(key, free) || same(key, CONTENDER) || same(key, WORKLOAD) ||
                         entry_rests(entry, key);
        }
        if (is_chosen)
            g_ptr_array_add(chosen, entry);
    }
    return chosen;
}

struct estimate entry_ratio(const struct entry *numerator, const struct entry *denominator)
{
    return case_ratio(numerator ? numerator->measured : NULL, denominator ? denominator->measured : NULL);
}

const struct topic *machine_topic(const struct machine *machine, const char *suite, const char *metric)
{
    FOR_EACH (struct topic, topic, machine->topics)
        if (same(topic->suite, suite) && same(topic->metric, metric))
            return topic;
    return NULL;
}

// A result that lacks a metric's words gets those of its declaration.
static struct topic *topic_new(const struct machine *machine, const struct result_case *measured,
                               json_t *context)
{
    struct pool *pool = machine->pool;
    const struct suite *suite = suite_named(measured->suite);
    const struct metric *metric = suite ? suite_metric_named(suite, measured->metric) : NULL;
    if (metric)
        context_describe_metric(context, suite, metric);
    const json_t *suite_words = json_object_get(json_object_get(context, "suites"), measured->suite);
    const json_t *words = json_object_get(json_object_get(suite_words, "metrics"), measured->metric);
    const char *title = *text_at(words, "title") ? text_at(words, "title") : measured->metric;
    return POOL_COPY(pool, struct topic, machine, measured->suite, measured->metric, measured->unit,
                     text_at(suite_words, "summary"), title,
                     *text_at(words, "quantity") ? text_at(words, "quantity") : title,
                     text_at(words, "explanation"), json_is_true(json_object_get(words, "stress")),
                     json_object_get(words, "axes"), pool_list(pool), pool_json(pool, json_object()),
                     pool_json(pool, json_object()), pool_json(pool, json_object()), measured->metric);
}

static struct entry *entry_new(const struct topic *topic, const struct result_case *measured)
{
    const struct machine *machine = topic->machine;
    struct pool *pool = machine->pool;
    struct entry *entry =
        POOL_COPY(pool, struct entry, topic, measured, measured->strategy,
                  result_strategy_kind(machine->result, measured->strategy), pool_json(pool, json_object()),
                  pool_json(pool, json_object()), case_median(measured));
    const char *name;
    json_t *value;
    json_object_foreach (topic->axis_words, name, value)
        json_object_set(entry->point, name, json_object_get(value, "default"));
    json_object_foreach (measured->params, name, value)
        if (json_object_get(json_object_get(machine->result->context, "definitions"), name))
            json_object_set(entry->macros, name, value);
        else
            json_object_set(entry->point, name, value);
    entry->contender =
        pool_join(pool, measured->strategy, " ", pool_keep(pool, case_params_text(entry->macros)));
    if (same(measured->strategy, "none") && *text_at(measured->params, "policy")) {
        entry->contender = text_at(measured->params, "policy");
        json_object_del(entry->point, "policy");
    }
    json_object_update_new(entry->point, json_pack("{ss ss ss}", WORKLOAD, measured->workload, ALLOCATOR,
                                                   measured->allocator, CONTENDER, entry->contender));
    return entry;
}

// The size of the object if it lacks the key.
static size_t place_in(json_t *object, const char *key)
{
    size_t place = 0;
    for (void *at = json_object_iter(object); at && !same(json_object_iter_key(at), key);
         at = json_object_iter_next(object, at))
        place++;
    return place;
}

// Recordings come before made-up traces, words in the order of their axis, and limits last.
static char *entry_order(const struct entry *entry)
{
    const struct machine *machine = entry->topic->machine;
    const struct result_case *measured = entry->measured;
    GString *order = g_string_new(NULL);
    g_string_printf(order, "%d\1%zu\1%s", workload_is_made_up(machine, measured->workload),
                    place_in(json_object_get(machine->result->context, "workloads"), measured->workload),
                    measured->workload);
    const char *name;
    json_t *value;
    json_object_foreach (entry->point, name, value) {
        g_autofree char *text = param_text(value);
        json_t *phrases = json_object_get(json_object_get(entry->topic->axis_words, name), "phrases");
        if (*name != '@')
            g_string_append_printf(order, "\2%s\1%zu\1%s", name, place_in(phrases, text), text);
    }
    g_string_append_printf(order, "\1%d\1%s\1%d\1%s", !same(measured->allocator, SYSTEM_ALLOCATOR),
                           measured->allocator, entry->kind == KIND_LIMIT, entry->contender);
    return g_string_free(order, FALSE);
}

// The order of the declarations, and then of names.
static char *topic_order(const struct topic *topic)
{
    size_t suite = 0, metric = 0;
    while (suites[suite] && !same(suites[suite]->name, topic->suite))
        suite++;
    const struct suite *declared = suite_named(topic->suite);
    while (declared && suite_metric(declared, metric) &&
           !same(suite_metric(declared, metric)->name, topic->metric))
        metric++;
    return g_strdup_printf("%zu\1%s\1%zu\1%s\1%s", suite, topic->suite, metric, topic->metric, topic->unit);
}

static int compare_by_order(const void *first, const void *second, void *orders)
{
    return strverscmp(g_hash_table_lookup(orders, *(void *const *)first),
                      g_hash_table_lookup(orders, *(void *const *)second));
}

// The centre that the run states or the axis's default, if it was measured. Failing those, the axis rests
// where cases lack it, or else at its commonest value.
static json_t *choose_centre(const struct topic *topic, const char *name, json_t *values)
{
    const json_t *centres = json_object_get(topic->machine->result->context, "centres");
    const json_t *stated = json_object_get(json_object_get(centres, topic->suite), name);
    const json_t *usual = json_object_get(json_object_get(topic->axis_words, name), "default");
    const json_t *wishes[] = {stated, usual};
    json_t *centre = NULL, *value;
    size_t most = 0, index;
    for (size_t wish = 0; wish < G_N_ELEMENTS(wishes); wish++)
        json_array_foreach (values, index, value)
            if (json_equal(value, wishes[wish]))
                return value;
    g_autoptr(json_t) counts = json_object();
    FOR_EACH (struct entry, entry, topic->entries) {
        value = json_object_get(entry->point, name);
        if (!value && entry->kind != KIND_LIMIT)
            return NULL;
        g_autofree char *text = value ? param_text(value) : NULL;
        size_t count = text ? (size_t)json_integer_value(json_object_get(counts, text)) + 1 : 0;
        json_object_set_new(counts, text, json_integer((json_int_t)count));
        centre = count > most ? value : centre;
        most = MAX(most, count);
    }
    return centre;
}

static void topic_place_entries(struct topic *topic)
{
    const char *name;
    json_t *value;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint index = 0; index < topic->entries->len; index++) {
        const struct entry *entry = topic->entries->pdata[index];
        g_autofree char *key = point_key(entry->point, NULL, NULL);
        json_object_set_new(topic->places, key, json_integer(index));
        g_ptr_array_add(topic->machine->cases, (void *)entry->measured);
        json_object_foreach (entry->point, name, value) {
            if (!json_object_get(topic->values, name))
                json_object_set_new(topic->values, name, json_array());
            g_autofree char *text = param_text(value);
            if (g_hash_table_add(seen, g_strdup_printf("%s\1%d%s", name, json_typeof(value), text)))
                json_array_append(json_object_get(topic->values, name), value);
        }
    }
    json_object_foreach (topic->values, name, value)
        json_object_set(topic->centre, name, choose_centre(topic, name, value));
}

static void machine_arrange(struct machine *machine)
{
    json_t *words = pool_json(machine->pool, json_deep_copy(machine->result->context));
    g_autoptr(GHashTable) orders = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (struct result_case, measured, machine->result->cases) {
        g_autofree char *name = g_strjoin("\1", measured->suite, measured->metric, measured->unit, NULL);
        struct topic *topic = g_hash_table_lookup(by_name, name);
        if (!topic) {
            topic = topic_new(machine, measured, words);
            g_ptr_array_add(machine->topics, topic);
            g_hash_table_insert(orders, topic, topic_order(topic));
            g_hash_table_insert(by_name, g_steal_pointer(&name), topic);
        }
        struct entry *entry = entry_new(topic, measured);
        g_ptr_array_add(topic->entries, entry);
        g_hash_table_insert(orders, entry, entry_order(entry));
    }
    g_ptr_array_sort_with_data(machine->topics, compare_by_order, orders);
    FOR_EACH (struct topic, topic, machine->topics) {
        g_ptr_array_sort_with_data(topic->entries, compare_by_order, orders);
        topic_place_entries(topic);
        FOR_EACH (struct topic, other, machine->topics)
            if (same(other->name, topic->name) && !same(other->suite, topic->suite) &&
                json_object_size(other->places) > 0)
                topic->name = pool_join(machine->pool, topic->suite, " ", topic->metric);
    }
}

// The name of a plug-in that was built several times stands for its first build.
static const char *contender_named(const struct machine *machine, const char *name)
{
    FOR_EACH (struct topic, topic, machine->topics)
        FOR_EACH (struct entry, entry, topic->entries)
            if (same(entry->contender, name) || same(entry->measured->strategy, name))
                return entry->contender;
    return name;
}

static void machine_clear(void *machine)
{
    result_free(((struct machine *)machine)->result);
}

GPtrArray *machines_new(struct pool *pool, const struct result *const *results, size_t count,
                        struct report_choices choices)
{
    for (size_t index = 0; index < count && !choices.baseline; index++)
        choices.baseline = json_string_value(json_object_get(results[index]->context, "baseline"));
    GPtrArray *kept = pool_list(pool), *parts = pool_list(pool), *hosts = pool_list(pool);
    for (const char *const *name = choices.strategies; name && *name; name++)
        g_ptr_array_add(kept, (char *)*name);
    if (choices.baseline) { // "evicting BITS=8" is a build of the strategy "evicting"
        g_ptr_array_add(kept, (char *)choices.baseline);
        g_ptr_array_add(kept, pool_keep(pool, g_strndup(choices.baseline, strcspn(choices.baseline, " "))));
    }
    g_ptr_array_add(kept, NULL);
    for (size_t index = 0; index < count; index++)
        result_split_anonymous(results[index], choices.strategies ? (const char *const *)kept->pdata : NULL,
                               parts, hosts);
    GPtrArray *machines = g_ptr_array_new_with_free_func(machine_clear);
    FOR_EACH (struct result, part, parts) {
        struct machine *machine =
            POOL_COPY(pool, struct machine, pool, "", part, pool_list(pool), .topics = pool_list(pool));
        machine_arrange(machine);
        if (choices.baseline) {
            json_object_set_new(part->context, "baseline", json_string(choices.baseline));
            machine->baseline = contender_named(machine, choices.baseline);
        }
        g_ptr_array_add(machines, machine);
    }
    machines_find_histories(machines, hosts);
    return machines;
}
