#include "results/result.h"

#include <math.h>

// Five digits are far below the noise of any time. Whole numbers, such as bytes, are kept exact.
enum {
    LINE_FORMAT = JSON_COMPACT | JSON_REAL_PRECISION(5)
};

static json_t *sample_to_json(double value)
{
    return value >= 1e4 || value == round(value) ? json_integer(llround(value)) : json_real(value);
}

static json_t *case_to_json(const struct result_case *entry)
{
    json_t *samples = json_array();
    for (size_t index = 0; index < entry->samples->len; index++)
        json_array_append_new(samples, sample_to_json(case_samples(entry)[index]));
    return json_pack("{ss ss ss ss ss sO ss ss* ss so sO sO* sO* ss*}", "suite", entry->suite, "metric",
                     entry->metric, "workload", entry->workload, "strategy", entry->strategy, "allocator",
                     entry->allocator, "params", entry->params, "status", case_status_name(entry->status),
                     "error", entry->error, "unit", entry->unit, "samples", samples, "counts", entry->counts,
                     "steps", entry->steps, "missed", entry->missed, "machine", entry->machine);
}

char *result_to_text(const struct result *result)
{
    GString *text = g_string_new(NULL);
    g_autofree char *context = json_dumps(result->context, JSON_COMPACT);
    g_string_printf(text, "{\"format\":\"%s\",\"version\":%d,\n\"context\":%s,\n\"cases\":[", RESULT_FORMAT,
                    RESULT_VERSION, context);
    const char *separator = "\n";
    for (size_t index = 0; index < result->cases->len; index++) {
        const struct result_case *entry = result_case_at(result, index);
        if (entry->status == CASE_OK && entry->samples->len == 0)
            continue;
        g_autoptr(json_t) object = case_to_json(entry);
        g_autofree char *line = json_dumps(object, LINE_FORMAT);
        g_string_append(g_string_append(text, separator), line);
        separator = ",\n";
    }
    return g_string_free(g_string_append(text, "\n]}\n"), FALSE);
}

bool result_write(const struct result *result, const char *path, GError **error)
{
    g_autofree char *text = result_to_text(result);
    return file_write(path, text, strlen(text), error);
}
