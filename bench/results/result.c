#include "results/result.h"

const char *const simulated_counts[] = {"instructions", "cache_misses", "branch_misses", NULL};

static void case_free(void *pointer)
{
    struct result_case *entry = pointer;
    json_decref(entry->params);
    json_decref(entry->counts);
    json_decref(entry->steps);
    json_decref(entry->missed);
    g_array_unref(entry->samples);
    g_free(entry);
}

struct result *result_new(void)
{
    struct result *result = g_new(struct result, 1);
    *result = (struct result){.context = json_object(),
                              .cases = g_ptr_array_new_with_free_func(case_free),
                              .index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return result;
}

void result_free(struct result *result)
{
    if (!result)
        return;
    json_decref(result->context);
    g_ptr_array_unref(result->cases);
    g_hash_table_unref(result->index);
    g_free(result);
}

// File names and a crashed worker's last words may be any bytes, and JSON holds only UTF-8.
static const char *intern(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    return g_intern_string(valid);
}

static int append_text(const char *text, size_t size, void *string)
{
    g_string_append_len(string, text, (gssize)size);
    return 0;
}

char *case_key(struct case_identity identity)
{
    const char *names[] = {identity.suite, identity.metric, identity.workload, identity.strategy,
                           identity.allocator};
    GString *key = g_string_new(NULL);
    for (size_t index = 0; index < G_N_ELEMENTS(names); index++)
        g_string_append_c(g_string_append(key, intern(names[index])), '\xFF'); // never part of UTF-8
    if (json_object_size(identity.params) > 0)
        json_dump_callback(identity.params, append_text, key, JSON_COMPACT | JSON_SORT_KEYS);
    return g_string_free(key, FALSE);
}

struct result_case *result_find(const struct result *result, struct case_identity identity)
{
    g_autofree char *key = case_key(identity);
    return g_hash_table_lookup(result->index, key);
}

struct result_case *result_add(struct result *result, struct case_identity identity, const char *unit)
{
    g_autofree char *key = case_key(identity);
    struct result_case *entry = g_hash_table_lookup(result->index, key);
    if (entry)
        return entry;
    entry = g_new(struct result_case, 1);
    *entry = (struct result_case){.suite = intern(identity.suite),
                                  .metric = intern(identity.metric),
                                  .workload = intern(identity.workload),
                                  .strategy = intern(identity.strategy),
                                  .allocator = intern(identity.allocator),
                                  .params = identity.params ? json_copy(identity.params) : json_object(),
                                  .unit = intern(unit),
                                  .samples = g_array_new(FALSE, FALSE, sizeof(double)),
                                  .counts = json_object()};
    g_ptr_array_add(result->cases, entry);
    g_hash_table_insert(result->index, g_steal_pointer(&key), entry);
    return entry;
}

static const char *text_in(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

const char *result_context_text(const struct result *result, const char *key)
{
    return text_in(result->context, key);
}

const char *kind_name(enum contender_kind kind)
{
    static const char *const names[] = {"ours", "model", "runtime", "plugin", "baseline", "limit"};
    return names[g_bit_nth_lsf(kind, -1)];
}

enum contender_kind kind_of_name(const char *name)
{
    if (g_strv_contains((const char *[]){"gcc-libobjc", "libobjc2", "objfw", NULL}, name))
        return KIND_RUNTIME;
    if (g_strv_contains((const char *[]){"floor", "known-imp", "empty-call", "empty", NULL}, name))
        return KIND_LIMIT;
    return g_str_equal(name, "tuned")         ? KIND_OURS
           : g_str_has_prefix(name, "objc4-") ? KIND_MODEL
                                              : KIND_BASELINE;
}

enum contender_kind result_strategy_kind(const struct result *result, const char *strategy)
{
    const char *word =
        text_in(json_object_get(json_object_get(result->context, "strategies"), strategy), "kind");
    for (unsigned kind = KIND_OURS; kind <= KIND_LIMIT; kind *= 2)
        if (g_str_equal(word, kind_name(kind)))
            return kind;
    return *word ? KIND_BASELINE : kind_of_name(strategy);
}

const char *result_workload_digest(const struct result *result, const char *workload)
{
    return text_in(json_object_get(json_object_get(result->context, "workloads"), workload), "digest");
}

struct case_identity case_identity(const struct result_case *entry)
{
    return (struct case_identity){entry->suite,    entry->metric,    entry->workload,
                                  entry->strategy, entry->allocator, entry->params};
}

void params_add_distinct(json_t *values, json_t *value)
{
    for (size_t index = 0; index < json_array_size(values); index++)
        if (json_equal(json_array_get(values, index), value))
            return;
    json_array_append(values, value);
}

char *param_text(const json_t *value)
{
    return json_is_string(value) ? g_strdup(json_string_value(value)) : json_dumps(value, JSON_ENCODE_ANY);
}

char *case_params_text(json_t *params)
{
    g_autoptr(GList) names = NULL;
    for (void *at = json_object_iter(params); at; at = json_object_iter_next(params, at))
        names = g_list_prepend(names, (char *)json_object_iter_key(at));
    names = g_list_sort(names, (GCompareFunc)strcmp);

    GString *text = g_string_new(NULL);
    for (GList *name = names; name; name = name->next) {
        g_autofree char *value = param_text(json_object_get(params, name->data));
        g_string_append_printf(text, "%s%s=%s", name->prev ? " " : "", (char *)name->data, value);
    }
    return g_string_free(text, FALSE);
}

void case_add_sample(struct result_case *entry, double value)
{
    // Within these bounds, which no measurement comes near, ratios cannot overflow.
    if (!(value >= 0 && value <= 1e18))
        case_fail(entry, CASE_FAILED, "the measurement was negative, absurdly large or not a number");
    if (value < 1e-9)
        value = 0;
    if (entry->status == CASE_OK)
        g_array_append_val(entry->samples, value);
}

void case_fail(struct result_case *entry, enum case_status status, const char *error)
{
    if (entry->status != CASE_OK)
        return;
    entry->status = status;
    entry->error = intern(error);
    g_array_set_size(entry->samples, 0);
}

const char *case_status_name(enum case_status status)
{
    static const char *const names[] = {"ok", "failed", "wrong_answer"};
    return names[status];
}
