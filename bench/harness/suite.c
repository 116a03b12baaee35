#include "harness/suite.h"

const struct metric *suite_metric(const struct suite *suite, size_t index)
{
    for (size_t part = 0; part < G_N_ELEMENTS(suite->metrics); part++)
        for (const struct metric *metric = suite->metrics[part]; metric && metric->name; metric++)
            if (index-- == 0)
                return metric;
    return NULL;
}

const struct metric *suite_metric_named(const struct suite *suite, const char *name)
{
    const struct metric *metric;
    for (size_t index = 0; (metric = suite_metric(suite, index)) && !g_str_equal(metric->name, name); index++)
        continue;
    return metric;
}

json_t *metric_describe(const struct metric *metric)
{
    json_t *axes = json_object();
    for (const struct axis *const *axis = metric->axes; *axis; axis++)
        json_object_set_new(axes, (*axis)->name, axis_describe(*axis));
    return json_pack("{ss ss ss sb so}", "title", metric->title, "quantity", metric->quantity, "explanation",
                     metric->explanation, "stress", metric->is_stress, "axes", axes);
}
