// The order of a report.
#include "report/content/parts.h"
#include "report/content/words.h"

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

static void add_heat_maps(struct document *document, const GPtrArray *machines, const char *suite,
                          unsigned parts)
{
    FOR_EACH (struct machine, machine, machines) {
        const GPtrArray *chapters = machine_chapters(machine);
        FOR_EACH (GPtrArray, chapter, chapters)
            if (same(chapter_suite(chapter), suite))
                add_heat_map(document, chapter, parts);
    }
}

// The first suite's, which is replay if that was run. The others' are in their own sections.
static void add_first_heat_map(struct document *document, const GPtrArray *machines, const char *suite)
{
    document_add(document, BLOCK_SECTION, "Heat map");
    document_add_lead(
        document,
        "Lower is better. With each value is its ratio to the best in its column, round by "
        "round; ≈ marks a difference within noise. Where cells are shaded, blue is within 1.25x "
        "of the best, and orange deepens at 2x, 4x and 16x. Limits, such as floor, do not compete.");
    add_heat_maps(document, machines, suite, HEAT_PLAIN);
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
        if (same(suite, "replay") && same(metric, "memory"))
            add_memory_table(document, topic);
}

static void add_suite(struct document *document, const GPtrArray *machines, const char *suite, bool first)
{
    document_add(document, BLOCK_SECTION, "Suite: %s", suite);
    document_add_lead(document, pool_join(document->pool, suite_summary(suite), " ",
                                          "Lower is better. A point is a median and the line through it a "
                                          "95% interval, on logarithmic axes."));
    add_heat_maps(document, machines, suite, first ? HEAT_VARIANTS : HEAT_PLAIN | HEAT_VARIANTS);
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

struct document *report_compose(struct pool *pool, const GPtrArray *machines)
{
    struct document *document = document_new(pool, "Method dispatch benchmarks");
    GPtrArray *suites = pool_list(pool);
    FOR_EACH (struct machine, machine, machines)
        FOR_EACH (struct topic, topic, machine->topics)
            list_add_once(suites, topic->suite);

    add_warnings(document, machines);
    FOR_EACH (struct machine, machine, machines)
        add_audit(document, machine);
    document_add(document, BLOCK_SECTION, "Findings");
    FOR_EACH (struct machine, machine, machines) {
        add_findings(document, machine);
        add_trends(document, machine);
    }
    add_failures(document, machines);
    document_add(document, BLOCK_SECTION, "Machines side by side");
    document_add_lead(
        document, "Times from different runs drift apart even on one machine. To tell a change from drift, "
                  "use dispatchbench compare.");
    add_side_by_side(document, machines);
    if (suites->len > 0)
        add_first_heat_map(document, machines, suites->pdata[0]);
    add_time_against_memory(document, machines);

    document_add(document, BLOCK_SECTION, "How tuned stands");
    FOR_EACH (struct machine, machine, machines) {
        add_rival_table(document, machine);
        add_loss_tables(document, machine);
    }

    FOR_EACH (char, suite, suites)
        add_suite(document, machines, suite, suite == suites->pdata[0]);
    document_add(document, BLOCK_SECTION, "About this run");
    add_about(document, machines);
    return document;
}
