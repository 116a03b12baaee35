// The order of a report, and the files that it becomes.
#include "report/report.h"

#include "report/folder.h"
#include "report/parts.h"
#include "report/words.h"

// Each machine's plots come in one list. Plots of the same thing are put next to each other.
static void add_plots(struct document *document, const GPtrArray *machines, const GPtrArray *lists)
{
    struct pool *pool = document->pool;
    GPtrArray *names = pool_list(pool), *rows = pool_list(pool);
    for (guint index = 0; index < lists->len; index++) {
        const struct machine *machine = machines->pdata[index];
        const GPtrArray *plots = lists->pdata[index];
        FOR_EACH (struct plot, plot, plots) {
            guint row = list_add_once(names, plot->name);
            if (row == rows->len)
                g_ptr_array_add(rows, pool_list(pool));
            g_ptr_array_add(rows->pdata[row], plot);
            plot->name = pool_join(pool, plot->name, " ", machine->name);
            plot->subtitle = pool_join(pool, machine->name, ": ", plot->subtitle);
        }
    }
    FOR_EACH (GPtrArray, row, rows)
        FOR_EACH (struct plot, plot, row)
            document_add_plot(document, plot);
}

static void add_heat_maps(struct document *document, const GPtrArray *machines)
{
    document_add(document, BLOCK_SECTION, "Heat map");
    document_add_lead(document, "Lower is better. With each value is its ratio to the best in its column; ≈ "
                                "marks a difference within "
                                "noise. Blue is within a quarter of the best, and orange deepens beyond "
                                "1.25x, 2x, 4x and 16x. Limits, "
                                "such as floor, do not compete.");
    FOR_EACH (struct machine, machine, machines) {
        const GPtrArray *chapters = machine_chapters(machine);
        FOR_EACH (GPtrArray, chapter, chapters)
            add_heat_map(document, chapter, true);
    }
}

static void add_time_against_memory(struct document *document, const GPtrArray *machines)
{
    GPtrArray *lists = pool_list(document->pool);
    document_add(document, BLOCK_SECTION, "Time against memory");
    document_add_lead(
        document, "A strategy is worth its memory only if no other is both below it and to its left. Both "
                  "axes are logarithmic, and an upright line is the 95% interval of the time.");
    FOR_EACH (struct machine, machine, machines)
        g_ptr_array_add(lists, time_against_memory_plots(machine));
    add_plots(document, machines, lists);
}

static void add_metric(struct document *document, const GPtrArray *machines, const char *suite,
                       const char *metric)
{
    struct metric_words words = metric_words(metric);
    document_add(document, BLOCK_HEADING, "%s", words.title);
    document_add_lead(document, words.reading);
    GPtrArray *lists = pool_list(document->pool), *topics = pool_list(document->pool);
    FOR_EACH (struct machine, machine, machines) {
        GPtrArray *plots = pool_list(document->pool);
        g_ptr_array_add(lists, plots);
        FOR_EACH (struct topic, topic, machine->topics)
            if (same(topic->suite, suite) && same(topic->metric, metric)) {
                g_ptr_array_extend(plots, topic_plots(topic), NULL, NULL);
                g_ptr_array_add(topics, topic);
            }
    }
    add_plots(document, machines, lists);
    FOR_EACH (struct topic, topic, topics)
        if (same(metric, "memory"))
            add_memory_table(document, topic);
}

static void add_suite(struct document *document, const GPtrArray *machines, const char *suite)
{
    document_add(document, BLOCK_SECTION, "Suite: %s", suite);
    document_add_lead(document, pool_join(document->pool, suite_summary(suite), " ",
                                          "Lower is better. A point is a median and the line through it a "
                                          "95% interval, on logarithmic axes."));
    GPtrArray *metrics = pool_list(document->pool);
    FOR_EACH (struct machine, machine, machines)
        FOR_EACH (struct topic, topic, machine->topics)
            if (same(topic->suite, suite))
                list_add_once(metrics, topic->metric);
    FOR_EACH (char, metric, metrics)
        add_metric(document, machines, suite, metric);
    FOR_EACH (struct machine, machine, machines)
        add_case_table(document, machine, suite);
}

static struct document *compose(struct pool *pool, const GPtrArray *machines)
{
    struct document *document = document_new(pool, "Method dispatch benchmarks");
    add_warnings(document, machines);
    document_add(document, BLOCK_SECTION, "Findings");
    FOR_EACH (struct machine, machine, machines)
        add_findings(document, machine);
    add_failures(document, machines);
    add_heat_maps(document, machines);
    add_time_against_memory(document, machines);

    document_add(document, BLOCK_SECTION, "How tuned stands");
    FOR_EACH (struct machine, machine, machines) {
        add_rival_table(document, machine);
        add_loss_tables(document, machine);
    }
    document_add(document, BLOCK_SECTION, "Machines side by side");
    document_add_lead(
        document, "Times from different runs drift apart even on one machine. To tell a change from drift, "
                  "use dispatchbench compare.");
    add_side_by_side(document, machines);

    GPtrArray *suites = pool_list(pool);
    FOR_EACH (struct machine, machine, machines)
        FOR_EACH (struct topic, topic, machine->topics)
            list_add_once(suites, topic->suite);
    FOR_EACH (char, suite, suites)
        add_suite(document, machines, suite);
    document_add(document, BLOCK_SECTION, "About this run");
    add_about(document, machines);
    return document;
}

static void add_text(struct pool *pool, GPtrArray *outputs, const char *name, char *text)
{
    g_ptr_array_add(outputs, POOL_COPY(pool, struct output, name, pool_keep(pool, text), strlen(text)));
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
    FOR_EACH (struct plot, plot, document->plots)
        g_checksum_update(checksum, (const guchar *)plot->name, -1);
    return pool_text(document->pool, "%s", g_checksum_get_string(checksum));
}

static const struct {
    enum report_format format;
    const char *extension;
} picture_kinds[PICTURE_FORMATS] = {[PICTURE_INLINE] = {REPORT_HTML, NULL},
                                    [PICTURE_SVG] = {REPORT_SVG, "svg"},
                                    [PICTURE_PNG] = {REPORT_PNG, "png"},
                                    [PICTURE_PDF] = {REPORT_PDF, "pdf"}};

static bool write_files(const struct document *document, const GPtrArray *machines,
                        GPtrArray *const *pictures, const char *folder, unsigned formats, GError **error)
{
    struct pool *pool = document->pool;
    GPtrArray *outputs = pool_list(pool);
    for (size_t format = PICTURE_SVG; format < PICTURE_FORMATS; format++)
        for (guint index = 0; pictures[format] && index < document->plots->len; index++) {
            const struct plot *plot = document->plots->pdata[index];
            const GString *picture = pictures[format]->pdata[index];
            const char *name = pool_text(pool, "plots/%s.%s", plot->name, picture_kinds[format].extension);
            g_ptr_array_add(outputs, POOL_COPY(pool, struct output, name, picture->str, picture->len));
        }
    const char *data = raw_data(pool, machines);
    if (formats & REPORT_HTML)
        add_text(pool, outputs, "report.html", document_to_html(document, pictures[PICTURE_INLINE], data));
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

bool report_write(const struct result *const *results, size_t count, const char *folder, unsigned formats,
                  GError **error)
{
    g_autoptr(Pool) pool = pool_new();
    g_autoptr(GPtrArray) machines = machines_new(pool, results, count);
    const struct document *document = compose(pool, machines);

    unsigned wanted = 0;
    for (size_t format = 0; format < PICTURE_FORMATS; format++)
        wanted |= formats & picture_kinds[format].format ? 1U << format : 0;
    GPtrArray *pictures[PICTURE_FORMATS] = {0};
    bool written = plots_draw(document->plots, wanted, pictures, error) &&
                   write_files(document, machines, pictures, folder, formats, error);
    for (size_t format = 0; format < PICTURE_FORMATS; format++)
        g_clear_pointer(&pictures[format], g_ptr_array_unref);
    return written;
}
