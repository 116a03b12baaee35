// Several results from one machine are runs over time, and results from several are machines side by side.
#include "report/topics.h"

enum {
    COMMIT_LETTERS = 12,
    DATE_LETTERS = 16 // to the minute
};

static const char *date_of(const struct machine *machine)
{
    return result_context_text(machine->result, "date");
}

static int compare_dates(const void *first, const void *second)
{
    return strcmp(date_of(*(struct machine *const *)first), date_of(*(struct machine *const *)second));
}

// A machine is known by its processor and cores, since its system and compiler are updated over time.
static bool is_same_hardware(const struct machine *first, const struct machine *second)
{
    const json_t *one = first->result->context, *other = second->result->context;
    return *text_at(one, "cpu") && same(text_at(one, "cpu"), text_at(other, "cpu")) &&
           json_integer_value(json_object_get(one, "cores")) ==
               json_integer_value(json_object_get(other, "cores"));
}

// Hosts with different labels are different machines, however alike.
static GPtrArray *find_history(const GPtrArray *histories, const GPtrArray *machines, const GPtrArray *hosts,
                               guint index)
{
    FOR_EACH (GPtrArray, history, histories) {
        bool fits = is_same_hardware(history->pdata[0], machines->pdata[index]);
        for (guint other = 0; other < index; other++)
            fits &= ((struct machine *)machines->pdata[other])->history != history ||
                    same(hosts->pdata[other], hosts->pdata[index]);
        if (fits)
            return history;
    }
    return NULL;
}

static const char *run_name(const struct machine *run, guint number)
{
    const char *label = result_context_text(run->result, "label"),
               *commit = result_context_text(run->result, "commit");
    size_t digits = strspn(commit, "0123456789abcdef");
    if (*label || *commit)
        return *label ? label
                      : pool_text(run->pool, "%.*s%s", (int)MIN(digits, COMMIT_LETTERS), commit,
                                  commit + digits);
    return *date_of(run)
               ? pool_keep(run->pool,
                           g_strdelimit(g_utf8_substring(date_of(run), 0,
                                                         MIN(g_utf8_strlen(date_of(run), -1), DATE_LETTERS)),
                                        "T", ' '))
               : pool_text(run->pool, "run %u", number);
}

static bool is_measured_later(const struct topic *topic, const GPtrArray *history, guint index)
{
    while (++index < history->len) {
        const struct topic *later = machine_topic(history->pdata[index], topic->suite, topic->metric);
        if (later &&
            json_equal(json_object_get(later->values, WORKLOAD), json_object_get(topic->values, WORKLOAD)))
            return true;
    }
    return false;
}

static void name_runs(GPtrArray *history, const char *machine_name)
{
    g_ptr_array_sort(history, compare_dates);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint index = 0; index < history->len; index++) {
        struct machine *run = history->pdata[index];
        const char *name = history->len > 1 ? run_name(run, index + 1) : "";
        while (list_add_once(names, name) < index)
            name = pool_text(run->pool, "%s (run %u)", name, index + 1);
        run->name = pool_join(run->pool, machine_name, ", ", name);
        run->is_outdated = run->topics->len > 0;
        FOR_EACH (struct topic, topic, run->topics)
            run->is_outdated &= is_measured_later(topic, history, index);
    }
}

void machines_find_histories(const GPtrArray *machines, const GPtrArray *hosts)
{
    g_autoptr(GPtrArray) histories = g_ptr_array_new();
    for (guint index = 0; index < machines->len; index++) {
        struct machine *machine = machines->pdata[index];
        machine->history = find_history(histories, machines, hosts, index);
        if (!machine->history)
            g_ptr_array_add(histories, machine->history = pool_list(machine->pool));
        g_ptr_array_add(machine->history, machine);
    }
    for (guint index = 0; index < histories->len; index++) {
        g_autofree char *name = g_strdup_printf("machine %u", index + 1);
        name_runs(histories->pdata[index], histories->len > 1 ? g_intern_string(name) : "");
    }
}
