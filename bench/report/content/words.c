#include "report/content/words.h"

#include <math.h>

static const double CLOSE_WITHIN = 1.1, WIDEST_INTERVAL = 100;

const char *axis_title(const struct topic *topic, const char *axis)
{
    const char *title = text_at(json_object_get(topic->axis_words, axis), "title");
    return *title ? title : same(axis, ALLOCATOR) ? "Allocator" : axis;
}

const char *describe_place(const struct entry *entry, const char *axis)
{
    struct pool *pool = entry->topic->machine->pool;
    const json_t *words = json_object_get(entry->topic->axis_words, axis),
                 *value = json_object_get(entry->point, axis);
    if (!value)
        return "";
    const char *plain = pool_keep(pool, param_text(value));
    if (json_is_integer(value) && *text_at(words, "many")) {
        bool is_one = json_integer_value(value) == 1 && *text_at(words, "one");
        GString *text = g_string_new(text_at(words, is_one ? "one" : "many"));
        g_string_replace(text, "#", format_count(json_number_value(value)).text, 1);
        return pool_keep(pool, g_string_free(text, FALSE));
    }
    const char *phrase = json_string_value(json_object_get(json_object_get(words, "phrases"), plain));
    return phrase ? phrase : *axis == '@' ? plain : pool_text(pool, "%s=%s", axis, plain);
}

const char *describe_setting(const struct entry *entry, const char *first, const char *second)
{
    const struct machine *machine = entry->topic->machine;
    const char *text = "", *key;
    json_t *value;
    json_object_foreach (entry->point, key, value) {
        if (same(key, first) || same(key, second))
            continue;
        if (same(key, WORKLOAD))
            text =
                pool_join(machine->pool, describe_workload(machine, entry->measured->workload), ", ", text);
        else if (same(key, ALLOCATOR) ? !same(entry->measured->allocator, "system")
                                      : json_object_get(entry->measured->params, key) != NULL)
            text = pool_join(machine->pool, text, ", ", describe_place(entry, key));
    }
    return text;
}

const char *describe_case(const struct entry *entry)
{
    const struct topic *topic = entry->topic;
    struct pool *pool = topic->machine->pool;
    const char *name = pool_join(pool, g_str_has_prefix(topic->metric, topic->suite) ? "" : topic->suite, " ",
                                 topic->metric);
    const char *setting =
        pool_join(pool, topic->is_stress ? "stress" : "", ", ", describe_setting(entry, NULL, NULL));
    return *setting ? pool_text(pool, "%s (%s)", name, setting) : name;
}

const char *describe_workload(const struct machine *machine, const char *workload)
{
    return pool_join(machine->pool, workload, " ",
                     workload_is_made_up(machine, workload) ? "(made-up trace)" : "");
}

const char *on_machine(const struct machine *machine, const char *text)
{
    return pool_join(machine->pool, text, machine->history->len > 1 ? ", in " : ", on ", machine->name);
}

const char *describe_list(struct pool *pool, const GPtrArray *names)
{
    GString *text = g_string_new(NULL);
    for (guint index = 0; index < names->len; index++) {
        g_string_append(text, index == 0 ? "" : index + 1 < names->len ? ", " : " and ");
        g_string_append(text, names->pdata[index]);
    }
    return pool_keep(pool, g_string_free(text, FALSE));
}

const char *describe_value(const struct entry *entry)
{
    if (entry->measured->status != CASE_OK)
        return entry->measured->status == CASE_WRONG_ANSWER ? "wrong answer" : "failed";
    return number_cell(entry->topic->machine->pool, entry->value.value, entry->topic->unit).text;
}

const char *describe_span(struct pool *pool, const char *least, const char *most)
{
    return same(least, most) ? pool_text(pool, "%s", least) : pool_text(pool, "%s to %s", least, most);
}

const char *describe_interval(struct pool *pool, struct estimate estimate, const char *unit)
{
    if (!isfinite(estimate.high) || estimate.low == estimate.high)
        return "";
    if (estimate.low > 0 && estimate.high > estimate.low * WIDEST_INTERVAL)
        return "too wide to give";
    return describe_span(pool, (unit ? format_value(estimate.low, unit) : format_ratio(estimate.low)).text,
                         (unit ? format_value(estimate.high, unit) : format_ratio(estimate.high)).text);
}

const char *describe_estimate(struct pool *pool, struct estimate estimate, const char *unit)
{
    const char *interval = describe_interval(pool, estimate, unit);
    return pool_text(pool, "%s%s%s%s", format_value(estimate.value, unit).text,
                     *interval ? " (95% interval " : "", interval, *interval ? ")" : "");
}

enum certainty ratio_certainty(struct estimate ratio)
{
    if (ratio_is_clear(ratio) || ratio.low == ratio.high)
        return CLEAR;
    return ratio.low >= 1 / CLOSE_WITHIN && ratio.high <= CLOSE_WITHIN ? CLOSE : UNDECIDED;
}

const char *ratio_text(struct pool *pool, struct estimate ratio)
{
    enum certainty certainty = ratio_certainty(ratio);
    return isnan(ratio.value) ? ""
                              : pool_text(pool, "%s%s%s", certainty == CLOSE ? "≈" : "",
                                          format_ratio(ratio.value).text, certainty == UNDECIDED ? "?" : "");
}

struct cell number_cell(struct pool *pool, double value, const char *unit)
{
    const char *text =
        isnan(value) ? "–"
                     : pool_text(pool, "%s", (unit ? format_value(value, unit) : format_count(value)).text);
    return (struct cell){.text = text, .numeric = true, .value = value};
}

struct cell entry_cell(const struct entry *entry)
{
    if (!entry)
        return number_cell(NULL, NAN, NULL);
    return (struct cell){.text = describe_value(entry),
                         .numeric = true,
                         .value = entry->value.value,
                         .failed = entry->measured->status != CASE_OK};
}
