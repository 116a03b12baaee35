// Decides which plots a topic gets, from the parameters that its cases vary.
#include "report/content/parts.h"
#include "report/content/words.h"

#include <math.h>

// What one family of line plots shows.
struct view {
    const char *axis;  // an integer parameter
    const char *lines; // "contender", "policy" or "allocator"
    const char *count; // plotted instead of the samples, or NULL
};

static struct estimate exactly(double value)
{
    return (struct estimate){value, value, value};
}

static double number_in(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static const char *describe_estimate(struct pool *pool, struct estimate estimate, const char *unit)
{
    const char *interval = describe_interval(pool, estimate, unit);
    return pool_text(pool, "%s%s%s%s", format_value(estimate.value, unit).text,
                     *interval ? " (95% interval " : "", interval, *interval ? ")" : "");
}

// The plot starts as one of `entry`'s metric. `varied` has a key for whatever differs within it.
static struct plot *plot_new(const struct machine *machine, enum plot_kind kind,
                             const struct result_case *entry, const json_t *varied)
{
    struct pool *pool = machine->pool;
    struct metric_words words = metric_words(entry->metric);
    g_autoptr(json_t) variant = json_object();
    const char *name;
    json_t *value;
    json_object_foreach (entry->params, name, value)
        if (!json_is_integer(value) && !json_object_get(varied, name))
            json_object_set(variant, name, value);
    return POOL_COPY(pool, struct plot, .kind = kind, .title = words.title, .note = "",
                     .name = pool_text(pool, "%s %s %s %s",
                                       g_str_has_prefix(entry->metric, entry->suite) ? "" : entry->suite,
                                       entry->metric, entry->workload, describe_params(pool, variant, NULL)),
                     .subtitle = describe_setting(machine, entry, varied), .x_unit = "",
                     .y_unit = entry->unit, .y_label = words.axis, .series = pool_list(pool));
}

static void add_mark(struct pool *pool, struct plot *plot, const char *name, const char *label,
                     struct mark mark)
{
    struct series *found = NULL;
    FOR_EACH (struct series, series, plot->series)
        if (same(series->label, label))
            found = series;
    if (!found) {
        found = POOL_COPY(pool, struct series, name, label, pool_list(pool));
        g_ptr_array_add(plot->series, found);
    }
    g_ptr_array_add(found->marks, pool_keep(pool, g_memdup2(&mark, sizeof mark)));
}

static int compare_marks(const void *first, const void *second)
{
    double left = (*(struct mark *const *)first)->x.value, right = (*(struct mark *const *)second)->x.value;
    return (left > right) - (left < right);
}

static void note_failures(struct pool *pool, struct plot *plot, const GPtrArray *names)
{
    if (names->len > 0)
        plot->note = pool_text(pool, "Failed cases are not drawn: %s.", describe_list(pool, names));
}

static const char *line_name(const struct result_case *entry, struct view view)
{
    if (same(view.lines, "policy"))
        return json_string_value(json_object_get(entry->params, "policy"));
    return same(view.lines, "allocator") ? entry->allocator : case_contender(entry);
}

static bool is_in_view(const struct topic *topic, const struct result_case *entry, struct view view)
{
    if (!json_is_integer(json_object_get(entry->params, view.axis)) ||
        !case_is_central(topic, entry, view.axis) ||
        (view.count && entry->status == CASE_OK && !json_object_get(entry->counts, view.count)))
        return false;
    if (same(view.lines, "policy"))
        return same(entry->allocator, topic->allocator) && !case_is_plain(topic, entry);
    if (same(view.lines, "allocator"))
        return strategy_kind(topic->machine, entry->strategy) != KIND_LIMIT;
    return case_is_plain(topic, entry);
}

// A count is a total over the operations counted, whose number differs from case to case.
static struct estimate count_per_operation(const struct result_case *entry, struct view view)
{
    double operations = number_in(entry->counts, "operations");
    return exactly(number_in(entry->counts, view.count) /
                   fmax(operations > 0 ? operations : number_in(entry->params, view.axis), 1));
}

static void add_point(const struct topic *topic, struct plot *plot, const struct result_case *entry,
                      struct view view, double x)
{
    struct pool *pool = topic->machine->pool;
    struct estimate y =
        view.count && entry->status == CASE_OK ? count_per_operation(entry, view) : case_median(entry);
    g_autoptr(json_t) place = json_pack("{sO*}", view.axis, json_object_get(entry->params, view.axis));
    const char *name = line_name(entry, view);
    const char *tip =
        pool_text(pool, "%s\n%s", pool_join(pool, name, ", ", describe_params(pool, place, NULL)),
                  describe_estimate(pool, y, plot->y_unit));
    add_mark(pool, plot, name, name, (struct mark){exactly(x), y, tip});
}

// A limit that has no parameters, such as the empty launch, is a level line from end to end.
static void add_level_lines(const struct topic *topic, struct plot *plot, struct view view, double least,
                            double most)
{
    FOR_EACH (struct result_case, entry, topic->cases)
        if (json_object_size(entry->params) == 0 && case_is_plain(topic, entry) &&
            same(entry->unit, plot->y_unit) && strategy_kind(topic->machine, entry->strategy) == KIND_LIMIT) {
            add_point(topic, plot, entry, view, least);
            add_point(topic, plot, entry, view, most);
        }
}

static void name_line_plot(struct pool *pool, struct plot *plot, const struct result_case *entry,
                           struct view view)
{
    bool by_policy = same(view.lines, "contender") && !same(case_contender(entry), entry->strategy);
    const char *lines = by_policy ? "policy" : same(view.lines, "contender") ? "" : view.lines;
    const char *owner = *lines && !same(entry->strategy, "none") ? entry->strategy : "";
    const char *by = *lines ? pool_text(pool, "by %s", lines) : "";
    plot->x_label = parameter_title(view.axis);
    const char *axis =
        same(plot->x_label, view.axis) ? view.axis : pool_keep(pool, g_ascii_strdown(plot->x_label, -1));
    plot->title = pool_text(pool, "%s%s against %s", plot->title, view.count ? ": bytes moved" : "", axis);
    plot->title = pool_join(pool, plot->title, ", ", by);
    plot->subtitle = pool_join(pool, owner, ", ", plot->subtitle);
    plot->name =
        pool_text(pool, "%s %s %s %s %s", plot->name, view.count ? view.count : "", view.axis, by, owner);
}

static bool lines_coincide(const struct plot *plot)
{
    const GPtrArray *first = ((const struct series *)plot->series->pdata[0])->marks;
    FOR_EACH (struct series, series, plot->series)
        FOR_EACH (struct mark, mark, series->marks)
            FOR_EACH (struct mark, other, first)
                if (mark->x.value == other->x.value && mark->y.value != other->y.value)
                    return false;
    return true;
}

// NULL if the cases make no line, or no comparison in a sweep.
static struct plot *line_plot(const struct topic *topic, const GPtrArray *cases, struct view view)
{
    struct pool *pool = topic->machine->pool;
    const struct result_case *first = first_case(cases);
    bool contenders = same(view.lines, "contender");
    g_autoptr(json_t) varied = json_pack("{snsn}", view.axis, contenders ? "policy" : view.lines);
    struct plot *plot = plot_new(topic->machine, PLOT_LINES, first, varied);
    name_line_plot(pool, plot, first, view);
    if (view.count) {
        plot->y_unit = "bytes";
        plot->y_label = "Bytes moved per category";
    }

    GPtrArray *failed = pool_list(pool);
    double least = INFINITY, most = -INFINITY;
    FOR_EACH (struct result_case, entry, cases) {
        double x = number_in(entry->params, view.axis);
        least = fmin(least, x);
        most = fmax(most, x);
        add_point(topic, plot, entry, view, x);
        if (entry->status != CASE_OK)
            list_add_once(failed, line_name(entry, view));
    }
    if (least == most || (!contenders && (plot->series->len < 2 || (view.count && lines_coincide(plot)))))
        return NULL;
    if (contenders && !view.count)
        add_level_lines(topic, plot, view, least, most);
    FOR_EACH (struct series, series, plot->series)
        g_ptr_array_sort(series->marks, compare_marks);
    note_failures(pool, plot, failed);
    return plot;
}

static void add_line_plots(GPtrArray *plots, const struct topic *topic, struct view view)
{
    struct pool *pool = topic->machine->pool;
    GPtrArray *cases = pool_list(pool);
    FOR_EACH (struct result_case, entry, topic->cases)
        if (is_in_view(topic, entry, view))
            g_ptr_array_add(cases, entry);
    const GPtrArray *groups = cases_group(pool, cases, view.axis, view.lines);
    FOR_EACH (GPtrArray, group, groups) {
        struct plot *plot = line_plot(topic, group, view);
        if (plot)
            g_ptr_array_add(plots, plot);
    }
}

static void add_row(struct pool *pool, struct plot *plot, const struct result_case *entry, const char *label)
{
    struct mark mark = {.y = case_median(entry)};
    mark.tip = pool_text(pool, "%s\n%s", label, describe_estimate(pool, mark.y, entry->unit));
    if (plot->kind == PLOT_BARS) {
        double rewritten = fmin(number_in(entry->counts, "rewritten_bytes"), mark.y.value);
        mark.x = exactly(mark.y.value - rewritten);
        mark.tip = pool_text(pool, "%s: %s of heap and %s rewritten", mark.tip,
                             format_bytes(mark.x.value).text, format_bytes(rewritten).text);
    }
    add_mark(pool, plot, case_contender(entry), label, mark);
}

// Best first, and failures last.
static int compare_rows(const void *first, const void *second)
{
    double left = case_value(*(struct result_case *const *)first);
    double right = case_value(*(struct result_case *const *)second);
    return isnan(left) || isnan(right) ? !!isnan(left) - !!isnan(right) : (left > right) - (left < right);
}

static struct plot *row_plot(const struct topic *topic, GPtrArray *contest)
{
    const struct result_case *first = first_case(contest);
    bool memory = false;
    FOR_EACH (struct result_case, entry, contest)
        memory |= same(entry->unit, "bytes") && json_object_get(entry->counts, "rewritten_bytes");
    g_autoptr(json_t) varied = json_pack("{sn}", "policy");
    struct plot *plot = plot_new(topic->machine, memory ? PLOT_BARS : PLOT_DOTS, first, varied);
    plot->part_names[0] = "heap (full colour)";
    plot->part_names[1] = "rewritten lists (pale)";
    g_autoptr(GPtrArray) ranked = g_ptr_array_copy(contest, NULL, NULL);
    g_ptr_array_sort(ranked, compare_rows);
    FOR_EACH (struct result_case, entry, ranked)
        add_row(topic->machine->pool, plot, entry, case_contender(entry));
    return plot;
}

// Where there is no axis to draw lines along, one plot holds every contender that ran under several
// allocators.
static void add_allocator_rows(GPtrArray *plots, const struct topic *topic, const GPtrArray *contest)
{
    struct pool *pool = topic->machine->pool;
    g_autoptr(json_t) varied = json_pack("{sn}", "allocator");
    struct plot *plot = plot_new(topic->machine, PLOT_DOTS, first_case(contest), varied);
    plot->title = pool_text(pool, "%s, by allocator", plot->title);
    plot->name = pool_text(pool, "%s by allocator", plot->name);
    const GPtrArray *groups = cases_group(pool, topic->cases, "allocator", NULL);
    FOR_EACH (GPtrArray, group, groups) {
        if (group->len < 2 || !json_equal(first_case(group)->params, first_case(contest)->params))
            continue;
        FOR_EACH (struct result_case, entry, group)
            add_row(pool, plot, entry, pool_text(pool, "%s, %s", case_contender(entry), entry->allocator));
    }
    if (plot->series->len > 0)
        g_ptr_array_add(plots, plot);
}

static bool has_integer(json_t *params)
{
    const char *name;
    json_t *value;
    json_object_foreach (params, name, value)
        if (json_is_integer(value))
            return true;
    return false;
}

GPtrArray *topic_plots(const struct topic *topic)
{
    static const char *const lines[] = {"contender", "policy", "allocator"};
    GPtrArray *plots = pool_list(topic->machine->pool);
    for (size_t index = 0; index < G_N_ELEMENTS(lines); index++) {
        const char *axis;
        json_t *centre;
        json_object_foreach (topic->centre, axis, centre) {
            add_line_plots(plots, topic, (struct view){axis, lines[index], NULL});
            if (same(topic->metric, "attach_lists"))
                add_line_plots(plots, topic, (struct view){axis, lines[index], "bytes_moved"});
        }
    }
    bool has_lines = plots->len > 0;
    FOR_EACH (GPtrArray, contest, topic->headlines) {
        if (has_lines && has_integer(first_case(contest)->params))
            continue;
        g_ptr_array_add(plots, row_plot(topic, contest));
        add_allocator_rows(plots, topic, contest);
    }
    return plots;
}

static struct plot *scatter_plot(const struct topic *topic, const GPtrArray *contest)
{
    const struct machine *machine = topic->machine;
    struct pool *pool = machine->pool;
    struct plot *plot = plot_new(machine, PLOT_SCATTER, first_case(contest), NULL);
    plot->name = pool_text(pool, "time against memory %s %s", topic->workload, topic->metric);
    plot->title = pool_text(pool, "%s time against memory", plot->title);
    plot->subtitle = pool_join(pool, plot->subtitle, "; ", "lower and further left is better");
    plot->x_label = metric_words("memory").axis;
    plot->x_unit = "bytes";
    GPtrArray *failed = pool_list(pool);
    FOR_EACH (struct result_case, entry, contest) {
        struct case_identity identity = case_identity(entry);
        identity.metric = "memory";
        const struct result_case *memory = result_find(machine->result, identity);
        if (entry->status != CASE_OK || (memory && memory->status != CASE_OK)) {
            list_add_once(failed, entry->strategy);
        } else if (memory) {
            struct mark mark = {.x = case_median(memory), .y = case_median(entry)};
            mark.tip = pool_text(pool, "%s\n%s\n%s", entry->strategy,
                                 describe_estimate(pool, mark.y, entry->unit), describe_value(pool, memory));
            add_mark(pool, plot, entry->strategy, entry->strategy, mark);
        }
    }
    note_failures(pool, plot, failed);
    return plot;
}

GPtrArray *time_against_memory_plots(const struct machine *machine)
{
    static const char *const times[] = {"start", "warm_send", "churn", NULL};
    GPtrArray *plots = pool_list(machine->pool);
    FOR_EACH (struct topic, topic, machine->topics) {
        if (!same(topic->suite, "replay") || !g_strv_contains(times, topic->metric))
            continue;
        FOR_EACH (GPtrArray, contest, topic->headlines) {
            struct plot *plot =
                json_object_size(first_case(contest)->params) == 0 ? scatter_plot(topic, contest) : NULL;
            if (plot && plot->series->len > 0)
                g_ptr_array_add(plots, plot);
        }
    }
    return plots;
}
