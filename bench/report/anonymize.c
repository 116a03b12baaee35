#include "report/anonymize.h"

// Also works on JSON text, because a match ends before any quote or backslash.
static char *without_homes(const GRegex *home, const char *text)
{
    return g_regex_replace_literal(home, text, -1, 0, "~", 0, NULL);
}

static json_t *json_without_homes(const GRegex *home, const json_t *value)
{
    if (!value)
        return NULL;
    char *text = json_dumps(value, JSON_COMPACT);
    g_autofree char *clean = without_homes(home, text);
    free(text);
    return json_loads(clean, 0, NULL);
}

static void copy_case(struct result *part, const struct result_case *entry, const GRegex *home)
{
    g_autofree char *workload = without_homes(home, entry->workload);
    g_autofree char *strategy = without_homes(home, entry->strategy);
    g_autofree char *allocator = without_homes(home, entry->allocator);
    struct case_identity identity = {entry->suite, entry->metric, workload,
                                     strategy,     allocator,     entry->params};
    g_autoptr(GString) distinct = g_string_new(allocator);
    while (result_find(part, identity)) // two users' paths have become one
        identity.allocator = g_string_append_c(distinct, '\'')->str;

    struct result_case *copy = result_add(part, identity, entry->unit);
    g_array_append_vals(copy->samples, entry->samples->data, entry->samples->len);
    json_object_update(copy->counts, entry->counts);
    copy->missed = json_incref(entry->missed);
    copy->steps = json_incref(entry->steps);
    if (entry->status != CASE_OK) {
        g_autofree char *error = without_homes(home, entry->error);
        case_fail(copy, entry->status, error);
    }
}

static struct result *new_part(const struct result *result, const char *label, const GRegex *home)
{
    g_autoptr(json_t) context = json_copy(result->context);
    if (label)
        json_object_update(context, json_object_get(json_object_get(result->context, "machines"), label));
    json_object_del(context, "machines");
    struct result *part = result_new();
    json_object_update_new(part->context, json_without_homes(home, context));
    return part;
}

void result_split_anonymous(const struct result *result, const char *const *strategies, GPtrArray *parts,
                            GPtrArray *hosts)
{
    g_autoptr(GRegex) home = g_regex_new(
        "(/var|/usr)?/(home|Users)/[^/\\s\"'\\\\]+(( [\\w.]+){1,3}(?=/))?" // a name may hold spaces
        "|(?<![\\w.~])/root(?![\\w.-])",
        G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GHashTable) by_label = g_hash_table_new(NULL, NULL); // labels are interned
    for (guint index = 0; index < result->cases->len; index++) {
        const struct result_case *entry = result_case_at(result, index);
        if (entry->status == CASE_OK && entry->samples->len == 0) // the run was interrupted before its turn
            continue;
        if (strategies && !g_strv_contains(strategies, entry->strategy) &&
            !g_str_equal(entry->strategy, "none"))
            continue;
        struct result *part = g_hash_table_lookup(by_label, entry->machine);
        if (!part) {
            part = new_part(result, entry->machine, home);
            g_hash_table_insert(by_label, (void *)entry->machine, part);
            g_ptr_array_add(parts, part);
            g_ptr_array_add(hosts, entry->machine ? (char *)entry->machine : "");
        }
        copy_case(part, entry, home);
    }
    if (g_hash_table_size(by_label) == 0) {
        g_ptr_array_add(parts, new_part(result, NULL, home));
        g_ptr_array_add(hosts, "");
    }
}
