#include "support.h"

#include "support/error.h"

const char *json_file(const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return scratch_file("input.json", json);
}

const char *workload_file(const char *images)
{
    g_autofree char *text =
        g_strdup_printf("{'format':'dispatchbench-workload','version':1,'images':[%s]}", images);
    return json_file(text);
}

static struct workload *succeeded(struct workload *workload, const GError *error)
{
    if (error)
        fail_msg("%s", error->message);
    assert_non_null(workload);
    return workload;
}

struct workload *opened(const char *name_or_path)
{
    GError *error = NULL;
    struct workload *workload = workload_open(name_or_path, 1, &error);
    return succeeded(workload, error);
}

struct workload *prepared(const char *name_or_path, const char *log_path, struct preparation *preparation)
{
    GError *error = NULL;
    struct workload *workload = workload_prepare(name_or_path, log_path, 1, preparation, &error);
    return succeeded(workload, error);
}

void assert_refused(const char *name_or_path, const char *log_path, const char *part)
{
    struct preparation preparation;
    g_autoptr(GError) error = NULL;
    assert_null(workload_prepare(name_or_path, log_path, 1, &preparation, &error));
    assert_non_null(error);
    assert_int_equal(error->code, STATUS_BAD_INPUT);
    assert_contains(error->message, part);
}
