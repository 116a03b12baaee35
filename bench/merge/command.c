// `dispatchbench merge`: joins results that hold different parts of one run.
#include "support/command.h"
#include "results/result.h"
#include "support/error.h"
#include "support/files.h"
#include "support/options.h"

static const char *const MACHINE_KEYS[] = {"cpu",   "cores",     "system", "compiler",
                                           "flags", "libraries", "hashes"};

struct merger {
    struct result *result;
    json_t *machines;     // label -> description
    GHashTable *contests; // key of a case less its strategy and allocator -> the path that holds it
    const char *label;    // for parts that have none; NULL to number them
};

static json_t *describe_machine(const json_t *context)
{
    json_t *description = json_object();
    for (size_t index = 0; index < G_N_ELEMENTS(MACHINE_KEYS); index++)
        json_object_set_new(description, MACHINE_KEYS[index],
                            json_deep_copy(json_object_get(context, MACHINE_KEYS[index])));
    return description;
}

// Adds a description under a label, unless that label has another. Parts may use different libraries.
static bool add_machine(json_t *machines, const char *label, json_t *description)
{
    g_autoptr(json_t) joined = json_deep_copy(description);
    json_t *known = json_object_get(machines, label), *value;
    const char *key;
    json_object_foreach(known, key, value)
    {
        if (json_is_object(value))
            json_object_update_missing(json_object_get(joined, key), value);
        else if (!json_equal(value, json_object_get(joined, key)))
            return false;
    }
    return json_object_set(machines, label, joined) == 0;
}

// Sets *label to the one for the part's cases that have none yet.
static bool add_machines(struct merger *merger, const json_t *context, const char **label, GError **error)
{
    g_autoptr(json_t) machines = json_incref(json_object_get(context, "machines"));
    if (!machines) {
        g_autoptr(json_t) description = describe_machine(context);
        for (unsigned number = 1; !*label; number++) {
            g_autofree char *numbered = g_strdup_printf("machine %u", number);
            if (add_machine(merger->machines, numbered, description))
                *label = g_intern_string(numbered);
        }
        machines = json_pack("{sO}", *label, description);
    }
    const char *name;
    json_t *description;
    json_object_foreach(machines, name, description)
    {
        if (!add_machine(merger->machines, name, description))
            return bad_input(error, "'%s' is a different machine in an earlier part", name);
    }
    return true;
}

static bool check_same_run(const struct result *merged, const struct result *part, GError **error)
{
    static const char *const keys[] = {"dispatchbench", "seed", "mode"};
    for (size_t index = 0; index < G_N_ELEMENTS(keys); index++) {
        const char *earlier = result_context_text(merged, keys[index]);
        const char *own = result_context_text(part, keys[index]);
        if (strcmp(earlier, own) != 0)
            return bad_input(error, "not part of the same run: its %s is '%s', and an earlier part's is '%s'",
                             keys[index], own, earlier);
    }
    const char *name;
    json_t *workload;
    json_object_foreach(json_object_get(merged->context, "workloads"), name, workload)
    {
        const char *digest = result_workload_digest(part, name);
        if (*digest && strcmp(digest, result_workload_digest(merged, name)) != 0)
            return bad_input(error, "its workload '%s' differs from an earlier part's of that name", name);
    }
    return true;
}

// The index of the first option of `dispatchbench run SUITE... OPTION...`.
static size_t first_option(const json_t *command)
{
    size_t index = 0;
    while (index < json_array_size(command) && *json_string_value(json_array_get(command, index)) != '-')
        index++;
    return index;
}

// One command that repeats both parts, or NULL if they differ in more than their suites.
static json_t *join_commands(const json_t *first, const json_t *second)
{
    size_t options = first_option(first), suites_end = first_option(second);
    size_t option_count = json_array_size(first) - options;
    if (options < 3 || suites_end < 3 || json_array_size(second) - suites_end != option_count)
        return NULL;
    for (size_t index = 0; index < option_count; index++)
        if (!json_equal(json_array_get(first, options + index), json_array_get(second, suites_end + index)))
            return NULL;
    json_t *joined = json_deep_copy(first);
    for (size_t index = 2; index < suites_end; index++)
        json_array_insert(joined, options++, json_array_get(second, index));
    return joined;
}

// The whole can claim no more than its weakest part.
static bool is_weaker(const char *key, const json_t *value, const json_t *known)
{
    return (strcmp(key, "interrupted") == 0 && json_is_true(value)) ||
           (strcmp(key, "fixed_addresses") == 0 && json_is_false(value)) ||
           (strcmp(key, "rounds") == 0 && json_integer_value(value) < json_integer_value(known));
}

static void join_contexts(json_t *merged, json_t *part)
{
    g_autoptr(json_t) command =
        join_commands(json_object_get(merged, "command"), json_object_get(part, "command"));
    bool layouts_agree = json_equal(json_object_get(merged, "layouts"), json_object_get(part, "layouts"));
    const char *key;
    json_t *value;
    json_object_foreach(part, key, value)
    {
        json_t *known = json_object_get(merged, key);
        if (json_is_object(known) && g_str_equal(key, "suites")) // parts may hold other metrics of one suite
            json_object_update_recursive(known, value);
        else if (json_is_object(known))
            json_object_update_missing(known, value);
        else if (!known || is_weaker(key, value, known))
            json_object_set(merged, key, value);
    }
    if (!layouts_agree)
        json_object_del(merged, "layouts");
    if (command)
        json_object_set(merged, "command", command);
    else
        json_object_del(merged, "command");
}

// Where the machines differ, the context says so rather than speak for the first alone.
static void describe_all_machines(json_t *context, json_t *machines)
{
    for (size_t index = 0; index < G_N_ELEMENTS(MACHINE_KEYS); index++) {
        const char *key = MACHINE_KEYS[index], *label;
        g_autoptr(GString) each = g_string_new(NULL);
        bool differ = false;
        json_t *description;
        json_object_foreach(machines, label, description)
        {
            json_t *value = json_object_get(description, key);
            differ |= !json_is_object(value) && !json_equal(value, json_object_get(context, key));
            if (json_is_string(value))
                g_string_append_printf(each, "%s%s: %s", each->len ? "; " : "", label,
                                       json_string_value(value));
        }
        if (differ && each->len)
            json_object_set_new(context, key, json_string(each->str));
        else if (differ)
            json_object_del(context, key);
    }
    json_object_set(context, "machines", machines);
}

static bool add_case(struct merger *merger, const struct result_case *entry, const char *path,
                     const char *label, GError **error)
{
    struct case_identity contest = case_identity(entry);
    contest.strategy = contest.allocator = NULL;
    g_autofree char *key = case_key(contest);
    const char *holder = g_hash_table_lookup(merger->contests, key);
    if (holder && holder != path)
        return bad_input(error,
                         "%s %s is also in %s. Contenders that are compared must come from one run; to see "
                         "runs side by side, give them all to 'dispatchbench report'",
                         entry->suite, entry->metric, holder);
    g_hash_table_insert(merger->contests, g_steal_pointer(&key), (char *)path);

    struct result_case *copy = result_add(merger->result, case_identity(entry), entry->unit);
    copy->status = entry->status;
    copy->error = entry->error;
    copy->steps = json_incref(entry->steps);
    copy->missed = json_incref(entry->missed);
    copy->machine = entry->machine ? entry->machine : label;
    g_array_append_vals(copy->samples, entry->samples->data, entry->samples->len);
    json_object_update(copy->counts, entry->counts);
    return true;
}

static bool add_part(struct merger *merger, const struct result *part, const char *path, bool first,
                     GError **error)
{
    const char *label = merger->label;
    if ((!first && !check_same_run(merger->result, part, error)) ||
        !add_machines(merger, part->context, &label, error))
        return false;
    if (first)
        json_object_update(merger->result->context, part->context);
    else
        join_contexts(merger->result->context, part->context);
    for (size_t index = 0; index < part->cases->len; index++)
        if (!add_case(merger, result_case_at(part, index), path, label, error))
            return false;
    return true;
}

// A folder stands for the results in it. An output that does not exist yet is none of the parts.
static bool check_output(const char *out, const char *part, GError **error)
{
    g_autofree char *inside = g_build_filename(part, "results.json", NULL);
    return !g_file_test(out, G_FILE_TEST_IS_REGULAR) ||
           file_check_output(out, (const char *[]){part, inside, NULL}, error);
}

static int command_merge(int argc, char **argv, GError **error)
{
    g_autofree char *out = NULL, *label = NULL;
    const GOptionEntry options[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out, "Write the joined result here", "FILE"},
        {"machine", 0, 0, G_OPTION_ARG_STRING, &label, "Label the parts' machine (default: by number)",
         "LABEL"},
        {0}};
    if (!options_parse(&argc, &argv, "RESULT...", "Joins results that hold different parts of one run.",
                       options, error))
        return STATUS_BAD_INPUT;
    if (argc < 2 || !out) {
        bad_input(error, "usage: dispatchbench merge RESULT... --out FILE");
        return STATUS_BAD_INPUT;
    }
    g_autoptr(Result) result = result_new();
    g_autoptr(json_t) machines = json_object();
    g_autoptr(GHashTable) contests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct merger merger = {result, machines, contests, label};
    for (int index = 1; index < argc; index++) {
        g_autoptr(Result) part =
            check_output(out, argv[index], error) ? result_read(argv[index], error) : NULL;
        if (!part)
            return STATUS_BAD_INPUT;
        if (!add_part(&merger, part, argv[index], index == 1, error)) {
            g_prefix_error(error, "%s: ", argv[index]);
            return STATUS_BAD_INPUT;
        }
    }
    describe_all_machines(result->context, machines);
    return result_write(result, out, error) ? STATUS_SUCCESS : STATUS_FAILED;
}

const struct command merge_command = {"merge", "join results that hold different parts of one run",
                                      command_merge};
