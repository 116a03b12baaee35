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
