#include "run/runs.h"

static GSList *kept_results;

const char *beside_program(const char *name)
{
    g_autofree char *path = bundled_path(name);
    return g_intern_string(path);
}

const struct result *read_result(const char *folder)
{
    g_autoptr(GError) error = NULL;
    struct result *result = result_read(folder, &error);
    if (error)
        fail_msg("%s", error->message);
    assert_non_null(result);
    kept_results = g_slist_prepend(kept_results, result);
    return result;
}

const char *new_folder(void)
{
    static unsigned count;
    g_autofree char *name = g_strdup_printf("out-%u", ++count);
    return scratch_path(name);
}

const struct result_case *find_case(const struct result *result, const char *strategy, const char *param,
                                    json_int_t value)
{
    const struct result_case *found = NULL;
    for (size_t index = 0; index < result->cases->len && !found; index++) {
        const struct result_case *entry = result_case_at(result, index);
        if (strcmp(entry->strategy, strategy) == 0 &&
            (!param || json_integer_value(json_object_get(entry->params, param)) == value))
            found = entry;
    }
    assert_non_null(found);
    return found;
}

size_t count_cases(const struct result *result, const char *strategy, enum case_status status)
{
    size_t count = 0;
    for (size_t index = 0; index < result->cases->len; index++) {
        const struct result_case *entry = result_case_at(result, index);
        count += entry->status == status && strcmp(entry->strategy, strategy) == 0;
    }
    return count;
}

const struct result *run_once(int status, const char *const *arguments)
{
    const char *out = new_folder();
    const char *const common[] = {"run", "--quick", "--rounds=1", "--allocator=system", "--out", out, NULL};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)common);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) all = g_strv_builder_end(builder);
    struct outcome outcome = run_dispatchbench((const char *const *)all);
    assert_status(outcome, status);
    return read_result(out);
}

const struct result_case *case_of(const struct result *result, const char *strategy, const char *metric,
                                  const char *params)
{
    g_autofree char *text = g_strdelimit(g_strdup(params), "'", '"');
    json_auto_t *wanted = json_loads(text, 0, NULL);
    const struct result_case *found = NULL;
    for (size_t index = 0; index < result->cases->len; index++) {
        const struct result_case *entry = result_case_at(result, index);
        if (strcmp(entry->strategy, strategy) == 0 && strcmp(entry->metric, metric) == 0 &&
            json_equal(entry->params, wanted))
            found = entry;
    }
    assert_non_null(found);
    return found;
}

json_int_t count_of(const struct result_case *entry, const char *name)
{
    assert_int_equal(entry->status, CASE_OK);
    assert_true(json_is_integer(json_object_get(entry->counts, name)));
    return json_integer_value(json_object_get(entry->counts, name));
}

void assert_all_ok(const struct result *result)
{
    for (size_t index = 0; index < result->cases->len; index++) {
        const struct result_case *entry = result_case_at(result, index);
        if (entry->status != CASE_OK)
            fail_msg("%s of %s: %s", entry->metric, entry->strategy, entry->error);
    }
}
