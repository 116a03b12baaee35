#include "audit/cost.h"

#include "results/statistics.h"

#include <math.h>

// Which of two apps needs a few more fresh pages is luck, but the same luck in every round, so the interval
// does not show it.
#define PAGE_FAULT_NOISE_NS 50000

static const char *verdict(const struct result_case *as_built, const struct result_case *merged)
{
    struct estimate ratio = case_ratio(as_built, merged);
    double difference = case_median(as_built).value - case_median(merged).value;
    if (g_str_equal(as_built->unit, "ns") && fabs(difference) < PAGE_FAULT_NOISE_NS)
        return WITHIN_NOISE;
    if (ratio_is_clear(ratio))
        return ratio.value > 1 ? "costs more" : "costs less";
    return ratio.low == ratio.high ? "same" : WITHIN_NOISE;
}

json_t *list_costs(const struct result *result)
{
    json_t *costs = json_array();
    g_autoptr(json_t) merged_params = json_pack("{sb}", "merged", true);
    for (size_t index = 0; index < result->cases->len; index++) {
        const struct result_case *as_built = result_case_at(result, index);
        struct case_identity identity = case_identity(as_built);
        identity.params = merged_params;
        const struct result_case *merged = result_find(result, identity);
        struct estimate ratio = case_ratio(as_built, merged);
        if (merged == as_built || isnan(ratio.value))
            continue;
        // json_real() gives NULL for an unbounded end of the interval, which is then written as null.
        json_array_append_new(costs,
                              json_pack("{ss ss ss sf sf sf so? so? ss}", "strategy", as_built->strategy,
                                        "metric", as_built->metric, "unit", as_built->unit, "as_built",
                                        case_median(as_built).value, "merged", case_median(merged).value,
                                        "ratio", ratio.value, "low", json_real(ratio.low), "high",
                                        json_real(ratio.high), "verdict", verdict(as_built, merged)));
    }
    return costs;
}

struct extra {
    double least, most;
};

// What a case adds, by the ends of its interval. It cannot add more than its whole time or size.
static struct extra extra_of(json_t *cost)
{
    double as_built = json_number_value(json_object_get(cost, "as_built"));
    double merged = json_number_value(json_object_get(cost, "merged"));
    json_t *low = json_object_get(cost, "low"), *high = json_object_get(cost, "high");
    double most = json_is_number(high) ? fmin(merged * (json_number_value(high) - 1), as_built) : as_built;
    return (struct extra){fmax(merged * (json_number_value(low) - 1), 0), fmax(most, 0)};
}

// Under a millisecond and a mebibyte nobody can tell, and under a frame at 60 Hz few can.
static const char *size_of(double nanoseconds, double bytes)
{
    double share = fmax(nanoseconds / 1e6, bytes / (1 << 20));
    return share < 1 ? "negligible" : share < 16 ? "small" : "noticeable";
}

json_t *conclude_costs(json_t *costs)
{
    struct extra time = {NAN, NAN}, memory = {0, 0};
    for (size_t index = 0; index < json_array_size(costs); index++) {
        json_t *cost = json_array_get(costs, index);
        if (!g_str_equal(json_string_value(json_object_get(cost, "unit")), "ns")) {
            memory = (struct extra){fmax(memory.least, extra_of(cost).least),
                                    fmax(memory.most, extra_of(cost).most)};
            continue;
        }
        struct extra sum = {0, 0};
        for (size_t at = 0; at < json_array_size(costs); at++) {
            json_t *other = json_array_get(costs, at);
            if (json_equal(json_object_get(other, "strategy"), json_object_get(cost, "strategy")) &&
                json_equal(json_object_get(other, "unit"), json_object_get(cost, "unit")))
                sum = (struct extra){sum.least + extra_of(other).least, sum.most + extra_of(other).most};
        }
        time = (struct extra){fmax(time.least, sum.least), fmax(time.most, sum.most)};
    }
    if (isnan(time.most))
        return NULL;
    const char *least = size_of(time.least, memory.least), *most = size_of(time.most, memory.most);
    return json_pack("{so sf sf}", "verdict",
                     g_str_equal(least, most) ? json_string(most) : json_sprintf("%s to %s", least, most),
                     "most_nanoseconds", time.most, "most_bytes", memory.most);
}
