#include "runner/choices.h"
#include "runner/context.h"
#include "runner/points.h"
#include "support/error.h"
#include "support/suggest.h"

static void add_name(GPtrArray *names, const char *name)
{
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, (char *)name);
}

// Of the chosen suites, to check the user's against.
struct known_names {
    GPtrArray *metrics, *axes;
};

static bool add_metrics(struct run *run, const struct suite *suite, struct known_names known, GError **error)
{
    g_autoptr(json_t) centres = json_object();
    const struct metric *metric;
    for (size_t index = 0; (metric = suite_metric(suite, index)); index++) {
        add_name(known.metrics, metric->name);
        if (run->options.metrics && !g_strv_contains(run->options.metrics, metric->name))
            continue;
        for (const struct axis *const *axis = metric->axes; *axis; axis++)
            add_name(known.axes, (*axis)->name);
        struct chosen_metric chosen = {
            suite, metric, metric_points(metric, run->options.mode, run->options.sweeps, centres, error)};
        if (!chosen.points)
            return false;
        g_array_append_val(run->metrics, chosen);
    }
    if (json_object_size(centres) > 0)
        json_object_set(json_object_get(run->result->context, "centres"), suite->name, centres);
    return true;
}

static bool add_suite(struct run *run, const struct suite *suite, struct known_names known, GError **error)
{
    if (suite->tool) {
        g_autoptr(GError) cause = NULL;
        g_autofree char *version = suite->tool_version(&cause);
        if (!version)
            return leave_out_missing(run, run->options.suites, cause, suite->tool, error);
        context_add_library(run->result->context, suite->tool, version);
    }
    return add_metrics(run, suite, known, error);
}

static bool add_suites(struct run *run, struct known_names known, GError **error)
{
    const char *const *named = run->options.suites;
    if (run->options.only_suite)
        return add_suite(run, run->options.only_suite, known, error);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct suite *const *suite = suites; *suite; suite++)
        add_name(names, (*suite)->name);
    if (!names_are_known(named, "suite", names, error))
        return false;
    for (const struct suite *const *suite = suites; *suite; suite++)
        if ((!named || g_strv_contains(named, (*suite)->name)) && !add_suite(run, *suite, known, error))
            return false;
    return true;
}

bool choose_metrics(struct run *run, GError **error)
{
    g_autoptr(GPtrArray) metrics = g_ptr_array_new(), axes = g_ptr_array_new();
    if (!add_suites(run, (struct known_names){metrics, axes}, error) ||
        !names_are_known(run->options.metrics, "metric for these suites,", metrics, error))
        return false;
    const char *name;
    json_t *value;
    json_object_foreach(run->options.sweeps, name, value)
    {
        if (axes->len == 0)
            return bad_input(error, "--sweep %s: these metrics have no axes; see 'dispatchbench list'", name);
        if (!names_are_known((const char *[]){name, NULL}, "axis for these metrics,", axes, error))
            return false;
    }
    json_object_foreach(run->options.definitions, name, value) if (
        g_ptr_array_find_with_equal_func(
            axes, name, g_str_equal,
            NULL)) return bad_input(error, "--define %s: that is the name of an axis; choose another", name);
    return true;
}
