// Decides which plots a topic gets, from the axes that its cases vary.
#include "report/content/parts.h"

#include <math.h>

struct plot *plot_new(const struct topic *topic, enum plot_kind kind, const char *name, const char *subtitle)
{
    const struct machine *machine = topic->machine;
    struct pool *pool = machine->pool;
    const char *suite = g_str_has_prefix(topic->metric, topic->suite) ? "" : topic->suite;
    return POOL_COPY(pool, struct plot, .kind = kind,
                     .name = pool_text(pool, "%s %s %s %s", suite, topic->metric, name, machine->name),
                     .title = pool_join(pool, topic->title, " ", topic->is_stress ? "(stress)" : ""),
                     .subtitle = pool_join(pool, machine->name, ": ", subtitle), .note = "",
                     .term = topic->name, .x_label = "", .y_label = topic->quantity, .x_unit = "",
                     .y_unit = topic->unit, .series = pool_list(pool));
}

void plot_add_mark(struct pool *pool, struct plot *plot, struct series series, struct mark mark)
{
    struct series *found = NULL;
    FOR_EACH (struct series, each, plot->series)
        found = same(each->label, series.label) ? each : found;
    if (!found) {
        series.marks = pool_list(pool);
        g_ptr_array_add(plot->series, found = pool_keep(pool, g_memdup2(&series, sizeof series)));
    }
    if (!mark.text)
        mark.text = isnan(mark.y.value) ? "failed" : describe_estimate(pool, mark.y, plot->y_unit);
    guint place = found->marks->len;
    while (place > 0 && ((const struct mark *)found->marks->pdata[place - 1])->x > mark.x)
        place--;
    g_ptr_array_insert(found->marks, (int)place, pool_keep(pool, g_memdup2(&mark, sizeof mark)));
}

// The workload and the words of a setting, which tell the files of a metric's plots apart.
static const char *variant_name(const struct entry *entry, const char *except)
{
    const char *name = entry->measured->workload, *key;
    json_t *value;
    json_object_foreach (entry->measured->params, key, value)
        if (!json_is_integer(value) && !same(key, except))
            name = pool_join(entry->topic->machine->pool, name, " ", describe_place(entry, key));
    return name;
}

struct plot *ranking_plot(const struct ranking *ranking)
{
    const struct entry *sample = ranking->sample;
    struct pool *pool = sample->topic->machine->pool;
    struct plot *plot =
        plot_new(sample->topic, PLOT_BARS, variant_name(sample, NULL), describe_setting(sample, NULL, NULL));
    GPtrArray *rows = pool_list(pool);
    FOR_EACH (struct standing, standing, ranking->standings)
        g_ptr_array_add(rows, (char *)standing->contender);
    FOR_EACH (struct standing, standing, ranking->standings) {
        struct cell cell = ranking_cell(ranking, standing->contender, rows);
        double rewritten = number_at(first_entry(standing->entries)->measured->counts, "rewritten_bytes");
        bool has_parts = same(plot->y_unit, "bytes") && rewritten > 0 && ranking->workloads->len == 1;
        if (has_parts)
            plot->note = "The solid part of a bar is heap, and the hollow part is rewritten method lists.";
        if (standing->kind == KIND_LIMIT && !isnan(cell.value))
            plot->note = "Grey bars are limits, which do not compete.";
        plot_add_mark(
            pool, plot,
            (struct series){standing->contender, standing->contender, .contender = standing->contender},
            (struct mark){.x = has_parts ? fmax(cell.value - rewritten, 0) : cell.value,
                          .y = standing->value,
                          .place =
                              has_parts ? pool_text(pool, "%s rewritten", format_bytes(rewritten).text) : "",
                          .tick = cell.text,
                          .text = isnan(cell.value) ? cell.text : NULL,
                          .ratio = cell.detail,
                          .ratios = cell.ratios});
    }
    return plot;
}

// Says why lines have gaps or stop short.
static void note_gaps(struct pool *pool, struct plot *plot, guint points)
{
    GPtrArray *failed = pool_list(pool), *partial = pool_list(pool);
    FOR_EACH (struct series, series, plot->series) {
        if (series->marks->len < points)
            list_add_once(partial, series->label);
        FOR_EACH (struct mark, mark, series->marks)
            if (isnan(mark->y.value))
                list_add_once(failed, series->label);
    }
    if (partial->len > 0)
        plot->note = pool_text(pool, "Not run at every point, to save time or for lack of support: %s.",
                               describe_list(pool, partial));
    if (failed->len > 0)
        plot->note =
            pool_join(pool, plot->note, " ",
                      pool_text(pool, "Failed cases are not drawn: %s.", describe_list(pool, failed)));
}

static const char *lower_case(struct pool *pool, const char *title)
{
    bool is_sentence = g_ascii_isupper(title[0]) && g_ascii_islower(title[1]);
    return is_sentence ? pool_text(pool, "%c%s", g_ascii_tolower(*title), title + 1) : title;
}

// With `count`, that count is drawn in place of the samples. It is a total over the case's operations.
static struct plot *draw_lines(const GPtrArray *entries, const char *axis, const char *lines,
                               const char *count)
{
    const struct entry *first = first_entry(entries);
    const struct topic *topic = first->topic;
    struct pool *pool = topic->machine->pool;
    bool of_contenders = same(lines, CONTENDER);
    const char *by =
        of_contenders ? "" : pool_text(pool, "by %s", lower_case(pool, axis_title(topic, lines)));
    const char *owner = of_contenders ? "" : first->contender;
    struct plot *plot = plot_new(
        topic, PLOT_LINES,
        pool_text(pool, "%s %s %s %s %s", variant_name(first, lines), count ? count : "", axis, by, owner),
        pool_join(pool, owner, ", ", describe_setting(first, axis, lines)));
    plot->x_label = axis_title(topic, axis);
    plot->title = pool_join(pool,
                            pool_text(pool, "%s%s against %s", plot->title, count ? ": bytes moved" : "",
                                      lower_case(pool, plot->x_label)),
                            ", ", by);
    if (count) {
        plot->y_unit = "bytes";
        plot->y_label = "Bytes moved per operation";
    }
    g_autoptr(json_t) points = json_object();
    FOR_EACH (struct entry, entry, entries) {
        double x = number_at(entry->point, axis);
        double each = count ? number_at(entry->measured->counts, count) /
                                  fmax(number_at(entry->measured->counts, "operations"), 1)
                            : 0;
        const char *label =
            *describe_place(entry, lines) ? describe_place(entry, lines) : text_at(entry->point, lines);
        json_object_set_new(points, number_cell(pool, x, NULL).text, json_null());
        plot_add_mark(pool, plot, (struct series){label, label, .contender = entry->contender},
                      (struct mark){x, count ? (struct estimate){each, each, each} : entry->value,
                                    describe_place(entry, axis), .tick = number_cell(pool, x, NULL).text});
    }
    note_gaps(pool, plot, (guint)json_object_size(points));
    return json_object_size(points) > 1 ? plot : NULL;
}

struct plot *line_plot(const GPtrArray *entries, const char *axis, const char *lines)
{
    return entries->len > 0 ? draw_lines(entries, axis, lines, NULL) : NULL;
}

// Whether the key's other values were tried on just one contender, as attach policies are. The lines of a
// plot are then those values, as they are for allocators.
static bool is_aside(const struct topic *topic, const char *key)
{
    g_autoptr(GPtrArray) contenders = g_ptr_array_new();
    FOR_EACH (struct entry, entry, topic->entries)
        if (*key != '@' && !json_is_integer(json_object_get(entry->point, key)) && !entry_rests(entry, key))
            list_add_once(contenders, entry->contender);
    return contenders->len == 1 || same(key, ALLOCATOR);
}

// Adds the entries that it draws to `drawn`.
static void add_line_plots(struct document *document, const struct topic *topic, const char *axis,
                           const char *lines, const GPtrArray *asides, GHashTable *drawn)
{
    GPtrArray *entries = pool_list(document->pool);
    const GPtrArray *along = topic_select(topic, HELD_NUMBERS, axis);
    FOR_EACH (struct entry, entry, along) {
        bool is_wanted = json_is_integer(json_object_get(entry->point, axis));
        FOR_EACH (char, aside, asides)
            is_wanted &= same(aside, lines) || entry_rests(entry, aside);
        if (is_wanted)
            g_ptr_array_add(entries, entry);
    }
    const GPtrArray *groups = entries_group(entries, axis, lines);
    FOR_EACH (GPtrArray, group, groups) {
        struct plot *plot = line_plot(group, axis, lines);
        if (!plot || (!same(lines, CONTENDER) && plot->series->len < 2))
            continue;
        document_add_plot(document, plot);
        bool moves_bytes = same(first_entry(group)->measured->strategy, "none");
        FOR_EACH (struct entry, entry, group) {
            g_hash_table_add(drawn, entry);
            moves_bytes &= json_object_get(entry->measured->counts, "bytes_moved") != NULL;
        }
        if (moves_bytes)
            document_add_plot(document, draw_lines(group, axis, lines, "bytes_moved"));
    }
}

static void add_time_against_memory(struct document *document, const struct ranking *times)
{
    struct pool *pool = document->pool;
    const struct topic *topic = times->sample->topic,
                       *memory = machine_topic(topic->machine, topic->suite, "memory");
    if (!memory || !same(topic->unit, "ns"))
        return;
    const char *workload = times->sample->measured->workload;
    struct plot *plot = plot_new(topic, PLOT_SCATTER, "",
                                 pool_join(pool, describe_setting(times->sample, NULL, NULL), "; ",
                                           "lower and further left is better"));
    plot->name =
        pool_text(pool, "time against memory %s %s %s", workload, topic->metric, topic->machine->name);
    plot->title = pool_text(pool, "%s against memory", plot->title);
    plot->x_label = memory->quantity;
    plot->x_unit = memory->unit;
    const GPtrArray *sizes = topic_select(memory, HELD_ALL, NULL);
    GPtrArray *failed = pool_list(pool);
    FOR_EACH (struct entry, size, sizes) {
        const struct entry *time =
            entry_neighbour(topic, times->sample, CONTENDER, json_object_get(size->point, CONTENDER));
        if (!time || !same(size->measured->workload, workload))
            continue;
        if (isnan(time->value.value + size->value.value))
            list_add_once(failed, size->contender);
        else
            plot_add_mark(pool, plot,
                          (struct series){size->contender, size->contender, .contender = size->contender},
                          (struct mark){size->value.value, time->value, .place = describe_value(size)});
    }
    if (failed->len > 0)
        plot->note = pool_text(pool, "Failed cases are not drawn: %s.", describe_list(pool, failed));
    if (plot->series->len > 0)
        document_add_plot(document, plot);
}

void add_topic_plots(struct document *document, const struct topic *topic)
{
    g_autoptr(GHashTable) drawn = g_hash_table_new(NULL, NULL);
    GPtrArray *asides = pool_list(document->pool);
    const char *axis;
    json_t *values;
    json_object_foreach (topic->values, axis, values)
        if (is_aside(topic, axis))
            list_add_once(asides, axis);
    json_object_foreach (topic->values, axis, values) {
        if (*axis == '@' || json_array_size(values) < 2)
            continue;
        add_line_plots(document, topic, axis, CONTENDER, asides, drawn);
        FOR_EACH (char, aside, asides)
            add_line_plots(document, topic, axis, aside, asides, drawn);
    }
    const GPtrArray *resting = rankings_of(topic_select(topic, HELD_ALL & ~HELD_WORDS, NULL), false);
    FOR_EACH (struct ranking, ranking, resting)
        if (!g_hash_table_contains(drawn, ranking->sample))
            document_add_plot(document, ranking_plot(ranking));
    const GPtrArray *central = rankings_of(topic_select(topic, HELD_ALL, NULL), false);
    FOR_EACH (struct ranking, ranking, central)
        if (*ranking->sample->measured->workload)
            add_time_against_memory(document, ranking);
}
