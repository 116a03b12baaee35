#include "suites/suites.h"

const struct suite *const suites[] = {&replay_suite, &sites_suite,   &lookup_suite,
                                      &cache_suite,  &attach_suite,  &launch_suite,
                                      &mutate_suite, &threads_suite, NULL};

const struct suite *suite_named(const char *name)
{
    for (const struct suite *const *suite = suites; *suite; suite++)
        if (g_str_equal((*suite)->name, name))
            return *suite;
    return g_str_equal(audit_suite.name, name) ? &audit_suite : NULL;
}

// Takes over `initial`.
static json_t *member(json_t *object, const char *key, json_t *initial)
{
    if (!json_object_get(object, key))
        json_object_set(object, key, initial);
    json_decref(initial);
    return json_object_get(object, key);
}

void context_describe_metric(json_t *context, const struct suite *suite, const struct metric *metric)
{
    json_t *entry = member(member(context, "suites", json_object()), suite->name,
                           json_pack("{ss}", "summary", suite->summary));
    member(member(entry, "metrics", json_object()), metric->name, metric_describe(metric));
}
