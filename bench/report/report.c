// The files that a report becomes.
#include "report/report.h"

#include "report/content/parts.h"
#include "report/folder.h"
#include "support/error.h"

enum {
    MOST_CASES = 200000,
    MOST_TOPICS = 2000,
    MOST_STRATEGIES = 100,
    MOST_PARAMS = 16
};

static void add_text(struct pool *pool, GPtrArray *outputs, const char *name, char *text)
{
    g_ptr_array_add(outputs, POOL_COPY(pool, struct folder_file, name, pool_keep(pool, text), strlen(text)));
}

static const char *raw_data(struct pool *pool, const GPtrArray *machines)
{
    const char *data = "";
    FOR_EACH (struct machine, machine, machines)
        data = pool_join(pool, data, ",", pool_keep(pool, result_to_text(machine->result)));
    return pool_text(pool, "[%s]", data);
}

static const char *edition_of(const struct document *document, const char *data)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(checksum, (const guchar *)DISPATCHBENCH_VERSION, -1);
    g_checksum_update(checksum, (const guchar *)data, -1);
    g_checksum_update(checksum, (const guchar *)document->title, -1);
    FOR_EACH (struct plot, plot, document->plots)
        g_checksum_update(checksum, (const guchar *)plot->name, -1);
    return pool_text(document->pool, "%s", g_checksum_get_string(checksum));
}

static const struct {
    enum report_format format;
    const char *extension;
} picture_kinds[PICTURE_FORMATS] = {[PICTURE_PAGES] = {REPORT_PDF, NULL},
                                    [PICTURE_SVG] = {REPORT_SVG, "svg"},
                                    [PICTURE_PNG] = {REPORT_PNG, "png"},
                                    [PICTURE_PDF] = {REPORT_PDF, "pdf"}};

static bool write_files(const struct document *document, const GPtrArray *machines,
                        GPtrArray *const *pictures, const char *folder, unsigned formats, GError **error)
{
    struct pool *pool = document->pool;
    GPtrArray *outputs = pool_list(pool);
    for (size_t format = 0; format < PICTURE_PAGES; format++)
        for (guint index = 0; pictures[format] && index < document->plots->len; index++) {
            const struct plot *plot = document->plots->pdata[index];
            const GString *picture = pictures[format]->pdata[index];
            const char *name = pool_text(pool, "plots/%s.%s", plot->name, picture_kinds[format].extension);
            g_ptr_array_add(outputs, POOL_COPY(pool, struct folder_file, name, picture->str, picture->len));
        }
    if (pictures[PICTURE_PAGES]) {
        const GString *pages = pictures[PICTURE_PAGES]->pdata[0];
        g_ptr_array_add(outputs, POOL_COPY(pool, struct folder_file, "report.pdf", pages->str, pages->len));
    }
    const char *data = raw_data(pool, machines);
    if (formats & REPORT_HTML)
        add_text(pool, outputs, "report.html", document_to_html(document, data));
    if (formats & REPORT_MARKDOWN)
        add_text(pool, outputs, "report.md",
                 document_to_markdown(document, formats & REPORT_SVG   ? "svg"
                                                : formats & REPORT_PNG ? "png"
                                                                       : NULL));
    if (formats & REPORT_CSV)
        add_text(pool, outputs, "results.csv", machines_to_csv(machines));
    for (guint index = 0; (formats & REPORT_BENCHMARK) && index < machines->len; index++)
        add_text(pool, outputs,
                 machines->len > 1 ? pool_text(pool, "google-benchmark-%u.json", index + 1)
                                   : "google-benchmark.json",
                 machine_to_benchmark_json(machines->pdata[index]));
    return folder_update(folder, outputs, edition_of(document, data), error);
}

static bool takes_part(const struct result *const *results, size_t count, const char *name)
{
    for (size_t index = 0; index < count; index++)
        FOR_EACH (struct result_case, entry, results[index]->cases)
            if (same(entry->strategy, name))
                return true;
    return false;
}

static bool check_choices(const struct result *const *results, size_t count, struct report_choices choices,
                          const struct document *document, GError **error)
{
    for (const char *const *name = choices.strategies; name && *name; name++)
        if (!takes_part(results, count, *name))
            return bad_input(error, "--strategy: these results have no contender named '%s'", *name);
    GPtrArray *names = pool_list(document->pool);
    FOR_EACH (struct contender_choice, contender, document->contenders)
        list_add_once(names, contender->name);
    return !choices.baseline || takes_part(results, count, choices.baseline) ||
           g_ptr_array_find_with_equal_func(names, choices.baseline, g_str_equal, NULL) ||
           bad_input(error, "--baseline: these results have no contender named '%s'; they have %s",
                     choices.baseline, describe_list(document->pool, names));
}

// Far above what any run makes. Past them nobody could read the report, and it would take minutes to draw.
static bool check_limits(const struct result *const *results, size_t count, GError **error)
{
    guint cases = 0;
    g_autoptr(GHashTable) topics = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) strategies = g_hash_table_new(NULL, NULL); // their names are interned
    for (size_t index = 0; index < count; index++)
        FOR_EACH (struct result_case, entry, results[index]->cases) {
            cases++;
            g_hash_table_add(topics, g_strjoin("\1", entry->suite, entry->metric, entry->workload, NULL));
            g_hash_table_add(strategies, (char *)entry->strategy);
            if (g_hash_table_size(strategies) > MOST_STRATEGIES ||
                json_object_size(entry->params) > MOST_PARAMS)
                return bad_input(error,
                                 "%s %s: a report compares at most %d strategies, with at most %d parameters",
                                 entry->suite, entry->metric, MOST_STRATEGIES, MOST_PARAMS);
        }
    return (cases <= MOST_CASES && g_hash_table_size(topics) <= MOST_TOPICS) ||
           bad_input(error,
                     "a report holds at most %d cases and %d pairs of metric and workload; these results "
                     "have %u and %u",
                     MOST_CASES, MOST_TOPICS, cases, g_hash_table_size(topics));
}

bool report_write_chosen(const struct result *const *results, size_t count, const char *folder,
                         unsigned formats, struct report_choices choices, GError **error)
{
    if (!check_limits(results, count, error))
        return false;
    g_autoptr(Pool) pool = pool_new();
    g_autoptr(GPtrArray) machines = machines_new(pool, results, count, choices);
    const struct document *document = report_compose(pool, machines, choices.title);
    if (!check_choices(results, count, choices, document, error))
        return false;

    unsigned wanted = 0;
    for (size_t format = 0; format < PICTURE_FORMATS; format++)
        wanted |= formats & picture_kinds[format].format ? 1U << format : 0;
    GPtrArray *pictures[PICTURE_FORMATS] = {0};
    bool written = plots_draw(document, wanted, pictures, error) &&
                   write_files(document, machines, pictures, folder, formats, error);
    for (size_t format = 0; format < PICTURE_FORMATS; format++)
        g_clear_pointer(&pictures[format], g_ptr_array_unref);
    return written;
}

static bool starts_with_words(const char *name, const char *first, const char *second)
{
    g_autofree char *stem = g_strdelimit(g_strjoin("-", first, second, NULL), "_ ", '-');
    return g_str_has_prefix(name, stem) && strspn(name + strlen(stem), "-.") > 0;
}

bool report_may_draw(const struct result *plan, const char *name)
{
    FOR_EACH (struct result_case, entry, plan->cases)
        if (starts_with_words(name, entry->suite, entry->metric) ||
            (g_str_has_prefix(entry->metric, entry->suite) && starts_with_words(name, entry->metric, NULL)) ||
            (strcmp(entry->metric, "memory") == 0 && starts_with_words(name, "time against", "memory")))
            return true;
    return plan->cases->len == 0 && starts_with_words(name, "audit", NULL);
}
