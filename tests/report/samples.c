#include "report/samples.h"

static json_t *parse(const char *text)
{
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    json_t *value = json_loads(quoted, 0, NULL);
    assert_non_null(value);
    return value;
}

static struct result_case *add_rounds(struct result *result, struct case_identity identity, double value)
{
    static const double strays[] = {1, 1.01, 0.99, 1.02, 0.98, 1.03, 0.97};
    bool exact = strcmp(identity.metric, "memory") == 0;
    struct result_case *entry = result_add(result, identity, exact ? "bytes" : "ns");
    for (size_t round = 0; round < G_N_ELEMENTS(strays); round++)
        case_add_sample(entry,
                        exact ? value
                              : value * strays[(round + strlen(identity.strategy)) % G_N_ELEMENTS(strays)]);
    return entry;
}

struct result_case *add_case(struct result *result, const char *suite, const char *metric,
                             const char *workload, const char *strategy, const char *params, double value)
{
    g_autoptr(json_t) parsed = parse(params);
    return add_rounds(result, (struct case_identity){suite, metric, workload, strategy, "system", parsed},
                      value);
}

struct result_case *add_allocator_case(struct result *result, const char *strategy, const char *allocator,
                                       double value)
{
    return add_rounds(result, (struct case_identity){"replay", "start", "editor", strategy, allocator, NULL},
                      value);
}

void add_context(struct result *result, const char *members)
{
    json_object_update_new(result->context, parse(members));
}

struct result *sample_result(void)
{
    static const struct {
        const char *name;
        double start, warm_send, churn;
        int heap, rewritten;
    } rows[] = {{"tuned", 1e6, 4, 6, 1 << 18, 0},
                {"objc4-951", 3e6, 4.01, 12, 3 << 18, 1 << 18},
                {"merged", 2e6, 5, 3, 1 << 21, 0},
                {"objfw", 1, 1, 1, 1, 0}};
    struct result *result = result_new();
    add_context(
        result,
        "{'cpu': 'Test CPU', 'seed': '7', 'command': ['dispatchbench', 'run', '--workload', 'my app']}");
    for (size_t index = 0; index < G_N_ELEMENTS(rows); index++) {
        const char *name = rows[index].name;
        add_case(result, "replay", "start", "editor", name, "{}", rows[index].start);
        add_case(result, "replay", "warm_send", "editor", name, "{}", rows[index].warm_send);
        add_case(result, "replay", "churn", "editor", name, "{}", rows[index].churn);
        struct result_case *memory = add_case(result, "replay", "memory", "editor", name, "{}",
                                              rows[index].heap + rows[index].rewritten);
        json_object_update_new(memory->counts, json_pack("{sisi}", "heap_bytes", rows[index].heap,
                                                         "rewritten_bytes", rows[index].rewritten));
        add_case(result, "lookup", "search", "", name, "{'lists': 1}", rows[index].churn);
        add_case(result, "lookup", "search", "", name, "{'lists': 64}", 100 * rows[index].churn);
    }
    add_case(result, "replay", "warm_send", "editor", "floor", "{}", 3.5);
    add_case(result, "replay", "warm_send", "editor", "empty-call", "{}", 3);
    for (guint index = 0; index < result->cases->len; index++)
        if (strcmp(result_case_at(result, index)->strategy, "objfw") == 0)
            case_fail(result_case_at(result, index), CASE_FAILED, "too many selectors");
    return result;
}

struct result *programs_result(void)
{
    static const struct {
        const char *name;
        double times[3];
    } rows[] = {{"tuned", {10e6, 90e6, 1e6}},
                {"merged", {10e6, 40e6, 900e6}},
                {"objc4-951-small", {30e6, 120e6, 9e6}},
                {"empty-call", {5e6, 20e6, 1e5}}};
    static const char *const workloads[] = {"editor", "mail", "app"};
    struct result *result = result_new();
    add_context(result,
                "{'workloads': {'app': {'made_up_trace': true}, 'editor': {'cpu_nanoseconds': 100000000},"
                "'mail': {'cpu_nanoseconds': 1000000000}}}");
    for (size_t row = 0; row < G_N_ELEMENTS(rows); row++)
        for (size_t index = 0; index < G_N_ELEMENTS(workloads); index++)
            add_case(result, "replay", "whole_run", workloads[index], rows[row].name, "{}",
                     rows[row].times[index]);
    return result;
}

struct result *builds_result(void)
{
    struct result *result = sample_result();
    add_context(result, "{'definitions': {'BITS': [8, 10]}, 'strategies': {'mine': {'kind': 'plugin'}}}");
    add_case(result, "replay", "start", "editor", "mine", "{'BITS': 8}", 6e6);
    add_case(result, "replay", "start", "editor", "mine", "{'BITS': 10}", 1.5e6);
    add_case(result, "replay", "memory", "editor", "mine", "{'BITS': 8}", 1 << 17);
    add_case(result, "replay", "memory", "editor", "mine", "{'BITS': 10}", 1 << 19);
    return result;
}

struct result *dated_result(int day, const char *context)
{
    struct result *result = sample_result();
    add_context(result, context);
    json_object_set_new(result->context, "date", json_sprintf("2027-01-%02d", day));
    GArray *samples = result_case_at(result, 0)->samples;
    for (guint round = 0; round < samples->len; round++)
        g_array_index(samples, double, round) *= day;
    return result;
}

const char *const *hostile_names(void)
{
    static const char *names[] = {NULL,
                                  NULL,
                                  NULL,
                                  "</script><script>ran=1</script>",
                                  "<img src=x onerror=ran=1>",
                                  "=1+1",
                                  "中文_a^b {c} @d",
                                  "%s%n &#x0; &amp; \\n \\101",
                                  "| *a* [b](c) ~~d~~ $e$",
                                  "1. one",
                                  "- dash",
                                  NULL};
    if (!names[0]) {
        names[0] = g_strdup_printf("`touch %s`", scratch_path("ran"));
        names[1] = g_strdup_printf("'\"; system('touch %s')", scratch_path("ran"));
        names[2] = g_strdup_printf("a\nEND\n!touch %s", scratch_path("ran"));
    }
    return names;
}

struct result *hostile_result(void)
{
    struct result *result = result_new();
    const char *const *names = hostile_names();
    g_autofree char *all = g_strjoinv(" ", (char **)names);
    json_object_update_new(result->context, json_pack("{ss s[ss] s{s[{ss}]}}", "cpu", all, "command", "run",
                                                      all, "audit", "loads", "method", all));
    for (size_t index = 0; names[index]; index++) {
        const char *name = names[index];
        add_case(result, "replay", "start", names[0], name, "{}", 100 + 10 * (double)index);
        add_case(result, "replay", "memory", names[0], name, "{}", 1000 * (double)(index + 1));
        case_fail(add_case(result, "replay", "churn", names[0], name, "{}", 1), CASE_FAILED, name);
        for (int size = 1; size <= 2; size++) {
            g_autoptr(json_t) params = json_pack("{siss}", name, size, "mode", name);
            add_rounds(result, (struct case_identity){name, name, name, name, name, params}, size);
        }
    }
    add_case(result, "replay", "start", names[0], "\x1b[2J\a\xEF\xBF\xBF", "{}", 50);
    return result;
}

const char *save(struct result *result, const char *name)
{
    const char *path = scratch_path(name);
    assert_true(result_write(result, path, NULL));
    result_free(result);
    return path;
}

void make_report(const char *result_path, const char *folder, const char *formats)
{
    struct outcome outcome =
        DISPATCHBENCH("report", result_path, "--out", scratch_path(folder), "--format", formats);
    assert_string_equal(outcome.errors, "");
    assert_int_equal(outcome.status, 0);
}

const char *markdown_of(struct result *result)
{
    make_report(save(result, "result.json"), "text", "md,svg");
    return output_text("text", "report.md");
}

static const char *output_path(const char *folder, const char *name)
{
    g_autofree char *relative = g_build_filename(folder, name, NULL);
    return scratch_path(relative);
}

const char *output_text(const char *folder, const char *name)
{
    return file_text(output_path(folder, name));
}

bool output_exists(const char *folder, const char *name)
{
    return g_file_test(output_path(folder, name), G_FILE_TEST_EXISTS);
}
