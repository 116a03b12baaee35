// The measurements for other programs to read.
#include "report/content/parts.h"
#include "report/formats/escape.h"

#include <math.h>

static void append_number(GString *output, double value)
{
    if (isfinite(value))
        g_string_append_printf(output, "%.15g", value);
}

// With a comma before each. An interval with no upper end is left out.
static void append_estimate(GString *output, struct estimate estimate)
{
    double numbers[] = {estimate.value, isfinite(estimate.high) ? estimate.low : NAN, estimate.high};
    for (size_t index = 0; index < G_N_ELEMENTS(numbers); index++)
        append_number(g_string_append_c(output, ','), numbers[index]);
}

static struct estimate ratio_to_baseline(const struct entry *entry)
{
    g_autoptr(json_t) baseline = json_string(entry->topic->machine->baseline);
    return entry_ratio(entry, baseline ? entry_neighbour(entry->topic, entry, CONTENDER, baseline) : NULL);
}

static void append_row(GString *output, const struct entry *row, const GPtrArray *count_names,
                       bool has_ratios)
{
    const struct machine *machine = row->topic->machine;
    const struct result_case *entry = row->measured;
    g_autofree char *params = case_params_text(entry->params);
    const char *texts[] = {machine->name,
                           entry->suite,
                           entry->metric,
                           entry->workload,
                           workload_is_made_up(machine, entry->workload) ? "true" : "false",
                           entry->strategy,
                           entry->allocator,
                           params,
                           case_status_name(entry->status),
                           entry->error ? entry->error : "",
                           entry->unit};
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++)
        append_csv(g_string_append(output, index ? "," : ""), texts[index]);
    append_estimate(output, case_median(entry));
    g_string_append_c(output, ',');
    for (guint round = 0; round < entry->samples->len; round++) {
        g_string_append(output, round ? " " : "");
        append_number(output, case_samples(entry)[round]);
    }
    FOR_EACH (char, name, count_names) {
        const json_t *count = json_object_get(entry->counts, name);
        g_string_append_c(output, ',');
        if (count)
            g_string_append_printf(output, "%lld", json_integer_value(count));
    }
    if (has_ratios)
        append_estimate(output, ratio_to_baseline(row));
    g_string_append_c(output, '\n');
}

static int compare_names(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

char *machines_to_csv(const GPtrArray *machines)
{
    g_autoptr(GPtrArray) count_names = g_ptr_array_new();
    FOR_EACH (struct machine, machine, machines)
        FOR_EACH (struct result_case, entry, machine->cases)
            for (void *at = json_object_iter(entry->counts); at;
                 at = json_object_iter_next(entry->counts, at))
                list_add_once(count_names, json_object_iter_key(at));
    g_ptr_array_sort(count_names, compare_names);

    GString *output =
        g_string_new("machine,suite,metric,workload,made_up_trace,strategy,allocator,params,status,error,"
                     "unit,median,low,high,samples");
    FOR_EACH (char, name, count_names)
        append_csv(g_string_append_c(output, ','), name);
    bool has_ratios = false;
    FOR_EACH (struct machine, machine, machines)
        has_ratios |= machine->baseline != NULL;
    g_string_append(output, has_ratios ? ",ratio,ratio_low,ratio_high\n" : "\n");
    FOR_EACH (struct machine, machine, machines)
        FOR_EACH (struct topic, topic, machine->topics)
            FOR_EACH (struct entry, entry, topic->entries)
                append_row(output, entry, count_names, has_ratios);
    return g_string_free(output, FALSE);
}

// The format knows only times, so a size says in its name that it is not one.
static const char *benchmark_name(struct pool *pool, const struct result_case *entry)
{
    const char *parts[] = {entry->suite,
                           entry->metric,
                           entry->workload,
                           entry->strategy,
                           entry->allocator,
                           pool_keep(pool, case_params_text(entry->params)),
                           same(entry->unit, "bytes") ? "unit=bytes" : ""};
    const char *name = "";
    for (size_t index = 0; index < G_N_ELEMENTS(parts); index++)
        name = pool_join(pool, name, "/", parts[index]);
    return name;
}

static json_t *benchmark_row(const char *name, size_t family, const struct result_case *entry, double value)
{
    return json_pack("{ss+ sI si ss ss ss ss si si si sf sf ss}", "name", name, "_median", "family_index",
                     (json_int_t)family, "per_family_instance_index", 0, "run_name", name, "run_type",
                     "aggregate", "aggregate_name", "median", "aggregate_unit", "time", "repetitions",
                     (int)entry->samples->len, "threads", 1, "iterations", 1, "real_time", value, "cpu_time",
                     value, "time_unit", "ns");
}

static void append_json(GString *output, const char *before, json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(15));
    g_string_append_printf(output, "%s%s", before, text);
    free(text);
    json_decref(value);
}

// A case has one row, as with --benchmark_report_aggregates_only, since dashboards take each row for a
// benchmark. A failed case has none, because they would take its time of 0 for a record. Bencher insists on
// `caches`.
char *machine_to_benchmark_json(const struct machine *machine)
{
    const struct result *result = machine->result;
    GString *output = g_string_new(NULL);
    append_json(output, "{\"context\":",
                json_pack("{s[] ss ss sI ss ss ss}", "caches", "date", result_context_text(result, "date"),
                          "executable", "dispatchbench", "num_cpus",
                          json_integer_value(json_object_get(result->context, "cores")), "cpu",
                          result_context_text(result, "cpu"), "compiler",
                          result_context_text(result, "compiler"), "seed",
                          result_context_text(result, "seed")));
    g_string_append(output, ",\n\"benchmarks\":[");
    size_t family = 0;
    FOR_EACH (struct result_case, entry, machine->cases) {
        if (entry->status != CASE_OK)
            continue;
        json_t *row = benchmark_row(benchmark_name(machine->pool, entry), family, entry, case_value(entry));
        json_object_update_missing(row, entry->counts);
        append_json(output, family++ ? ",\n" : "\n", row);
    }
    g_string_append(output, "\n]}\n");
    return g_string_free(output, FALSE);
}
