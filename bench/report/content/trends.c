// Plots whose axis is not one of a metric's own: a plug-in's macro, or a machine's runs over time.
#include "report/content/parts.h"

#include <math.h>

static const char *describe_mean(const struct ranking *ranking)
{
    struct pool *pool = ranking->sample->topic->machine->pool;
    if (ranking->workloads->len == 1)
        return describe_setting(ranking->sample, NULL, NULL);
    return pool_join(pool, pool_text(pool, "geometric mean over %s", ranking_workloads(ranking)), ", ",
                     describe_setting(ranking->sample, WORKLOAD, NULL));
}

// For scale, the baseline, the best rival and the best built-in design are level lines.
static void add_build_plot(struct document *document, const struct ranking *ranking, const char *macro)
{
    struct pool *pool = document->pool;
    struct plot *plot = plot_new(ranking->sample->topic, PLOT_LINES, pool_join(pool, "against", " ", macro),
                                 describe_mean(ranking));
    plot->title = pool_text(pool, "%s against %s", plot->title, macro);
    plot->x_label = macro;
    const struct standing *levels[] = {ranking->reference, ranking_best(ranking, KIND_RIVALS, NULL),
                                       ranking_best(ranking, KIND_COMPETING & ~KIND_PLUGIN, NULL)};
    GPtrArray *places = pool_list(pool);
    FOR_EACH (struct standing, build, ranking->standings) {
        const struct entry *entry = first_entry(build->entries);
        double x = number_at(entry->macros, macro);
        if (!(x >= 0))
            continue;
        json_t *others = pool_json(pool, json_copy(entry->macros));
        json_object_del(others, macro);
        const char *label =
            pool_join(pool, entry->measured->strategy, " ", pool_keep(pool, case_params_text(others)));
        struct mark mark = {x, build->value, pool_text(pool, "%s=%.0f", macro, x),
                            .tick = number_cell(pool, x, NULL).text};
        plot_add_mark(pool, plot, (struct series){label, label, .contender = ""}, mark);
        guint known = places->len;
        if (list_add_once(places, mark.place) < known)
            continue;
        for (size_t index = 0; index < G_N_ELEMENTS(levels); index++) {
            const struct standing *level = levels[index];
            if (!level || json_object_size(first_entry(level->entries)->macros) > 0 ||
                (index > 0 && level == levels[0]) || (index > 1 && level == levels[1]))
                continue;
            mark.y = level->value;
            plot_add_mark(pool, plot,
                          (struct series){level->contender, level->contender, .contender = level->contender},
                          mark);
        }
    }
    if (places->len > 1)
        document_add_plot(document, plot);
}

void add_build_plots(struct document *document, const struct machine *machine)
{
    GPtrArray *rankings = headline_rankings(machine, false);
    bool has_headline = rankings->len > 0;
    FOR_EACH (struct topic, topic, machine->topics)
        if (!has_headline)
            g_ptr_array_extend(rankings, rankings_of(topic_select(topic, HELD_ALL, NULL), true), NULL, NULL);
    const char *macro;
    json_t *values;
    json_object_foreach (json_object_get(machine->result->context, "definitions"), macro, values)
        FOR_EACH (struct ranking, ranking, rankings)
            add_build_plot(document, ranking, macro);
}

// The same cases in another run. A workload of the same name that holds something else is not the same.
static const struct ranking *ranking_in(const struct machine *run, const struct ranking *model)
{
    const struct topic *own = model->sample->topic, *topic = machine_topic(run, own->suite, own->metric);
    GPtrArray *entries = pool_list(run->pool);
    if (!topic)
        return NULL;
    FOR_EACH (struct entry, entry, topic->entries) {
        const char *workload = entry->measured->workload;
        g_autoptr(json_t) point = json_copy(model->sample->point);
        json_object_set(point, CONTENDER, json_object_get(entry->point, CONTENDER));
        json_object_set(point, WORKLOAD, json_object_get(entry->point, WORKLOAD));
        if (json_equal(point, entry->point) && g_ptr_array_find(model->workloads, workload, NULL) &&
            same(result_workload_digest(run->result, workload),
                 result_workload_digest(own->machine->result, workload)))
            g_ptr_array_add(entries, entry);
    }
    const struct ranking *found = entries->len > 0 ? ranking_new(entries) : NULL;
    return found && found->workloads->len == model->workloads->len ? found : NULL;
}

// Axes are logarithmic, so powers of two space the runs evenly.
static void add_history_plot(struct document *document, const GPtrArray *history,
                             const struct ranking *latest)
{
    struct pool *pool = document->pool;
    struct plot *plot = plot_new(latest->sample->topic, PLOT_LINES, "over time to", "");
    plot->subtitle = describe_mean(latest);
    plot->title = pool_text(pool, "%s over time", plot->title);
    plot->x_label = "Run, oldest first";
    guint runs = 0;
    for (guint index = 0; index < history->len; index++) {
        const struct machine *run = history->pdata[index];
        const struct ranking *ranking = ranking_in(run, latest);
        if (!ranking) {
            plot->note = "Runs that lack these cases, or whose workloads differ, are left out.";
            continue;
        }
        FOR_EACH (struct standing, standing, ranking->standings)
            if (standing->entries->len == ranking->workloads->len)
                plot_add_mark(pool, plot,
                              (struct series){standing->contender, standing->contender,
                                              .contender = standing->contender},
                              (struct mark){exp2(runs), standing->value, run->name, .tick = run->name});
        runs++;
    }
    if (runs > 1)
        document_add_plot(document, plot);
}

void add_history_plots(struct document *document, const GPtrArray *history, bool of_headline)
{
    GPtrArray *seen = pool_list(document->pool);
    for (guint index = history->len; index-- > 1;) {
        const struct machine *run = history->pdata[index];
        FOR_EACH (struct topic, topic, run->topics) {
            guint known = seen->len;
            if (same(topic->suite, HEADLINE_SUITE) != of_headline ||
                list_add_once(seen, pool_join(document->pool, topic->suite, " ", topic->metric)) < known)
                continue;
            const GPtrArray *central = rankings_of(topic_select(topic, HELD_ALL, NULL), true);
            FOR_EACH (struct ranking, ranking, central)
                add_history_plot(document, history, ranking);
        }
    }
}
