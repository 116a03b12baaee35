// Cells that hold numbers. One that has no number has no value either, so sorting cannot put it among the
// fast.
#include "report/content/parts.h"
#include "report/content/words.h"
#include "report/plots/scale.h"

#include <math.h>

struct cell number_cell(struct pool *pool, double value, const char *unit)
{
    const char *text =
        isnan(value) ? "–"
                     : pool_text(pool, "%s", (unit ? format_value(value, unit) : format_count(value)).text);
    return (struct cell){.text = text, .numeric = true, .value = value};
}

struct cell count_cell(struct pool *pool, const json_t *object, const char *key)
{
    const json_t *count = json_object_get(object, key);
    return number_cell(pool, json_is_number(count) ? json_number_value(count) : NAN,
                       g_str_has_suffix(key, "_bytes") ? "bytes" : NULL);
}

struct cell value_cell(struct pool *pool, const struct result_case *entry)
{
    if (!entry)
        return number_cell(pool, NAN, NULL);
    return (struct cell){.text = describe_value(pool, entry),
                         .numeric = true,
                         .value = case_value(entry),
                         .failed = entry->status != CASE_OK};
}

const char *ratio_text(struct pool *pool, struct estimate ratio)
{
    bool certain = ratio_is_clear(ratio) || ratio.low == ratio.high || isnan(ratio.value);
    return pool_text(pool, "%s%s", certain ? "" : "≈", format_ratio(ratio.value).text);
}

struct cell ratio_cell(struct pool *pool, struct estimate ratio)
{
    return (struct cell){ratio_text(pool, ratio), describe_interval(pool, ratio, NULL), .numeric = true,
                         .value = ratio.value};
}
