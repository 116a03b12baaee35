// The three questions that the project began with, and the lesser findings. Each is left out if the result
// lacks what it needs.
#include "report/content/parts.h"

#include <math.h>

// The entries along an axis, with all else at the centre, and the allocator too if `held` says so.
static GPtrArray *sweep(const struct machine *machine, const char *suite, const char *metric,
                        const char *axis, unsigned held)
{
    const struct topic *topic = machine_topic(machine, suite, metric);
    GPtrArray *entries = pool_list(machine->pool);
    const GPtrArray *central = topic ? topic_select(topic, held, axis) : pool_list(machine->pool);
    FOR_EACH (struct entry, entry, central)
        if (json_is_integer(json_object_get(entry->point, axis)))
            g_ptr_array_add(entries, entry);
    return entries;
}

// A contender's first and last entries that succeeded. False unless there are two.
static bool find_ends(const GPtrArray *entries, const char *contender, const struct entry *ends[2])
{
    ends[0] = ends[1] = NULL;
    FOR_EACH (struct entry, entry, entries)
        if (same(entry->contender, contender) && !isnan(entry->value.value)) {
            ends[0] = ends[0] ? ends[0] : entry;
            ends[1] = entry;
        }
    return ends[0] != ends[1];
}

// The furthest point that every line reaches. Past it, a contender could lead only because the others
// stopped.
static const struct ranking *shared_end(const GPtrArray *entries, const char *axis)
{
    double end = INFINITY;
    const struct entry *ends[2];
    const GPtrArray *lines = entries_group(entries, axis, NULL), *points = rankings_of(entries, false);
    FOR_EACH (GPtrArray, line, lines)
        if (find_ends(line, first_entry(line)->contender, ends))
            end = fmin(end, number_at(ends[1]->point, axis));
    const struct ranking *last = points->pdata[0];
    FOR_EACH (struct ranking, point, points)
        last = number_at(point->sample->point, axis) <= end ? point : last;
    return last;
}

// The baseline or the best rival, and then the lowest.
static const char *describe_growth(const GPtrArray *entries, const char *axis)
{
    struct pool *pool = first_entry(entries)->topic->machine->pool;
    const struct ranking *last = shared_end(entries, axis);
    const struct standing *best = ranking_best(last, KIND_COMPETING, NULL);
    const struct standing *rival =
        last->sample->topic->machine->baseline ? last->reference : ranking_best(last, KIND_RIVALS, NULL);
    const struct standing *told[] = {rival != best ? rival : NULL, best};
    const char *role = !ranking_best(last, KIND_COMPETING, best) ? ""
                       : ranking_has_leader(last)                ? ", the lowest there,"
                                                                 : ", among the lowest there,";
    const char *text = "";
    for (size_t index = 0; index < G_N_ELEMENTS(told); index++) {
        const struct entry *ends[2];
        if (told[index] && find_ends(entries, told[index]->contender, ends))
            text =
                pool_join(pool, text, "; ",
                          pool_text(pool, "%s%s goes from %s at %s to %s at %s", told[index]->contender,
                                    index ? role : "", describe_value(ends[0]), describe_place(ends[0], axis),
                                    describe_value(first_entry(told[index]->entries)),
                                    describe_place(last->sample, axis)));
    }
    return *text ? pool_text(pool, "%s.", text) : "";
}

static void add_answer(struct document *document, const struct entry *sample, const char *sentence,
                       struct plot *plot)
{
    if (*sentence)
        document_add(document, BLOCK_PARAGRAPH, "%s",
                     pool_join(document->pool, sample->topic->machine->name, ": ", sentence));
    document_add_plot(document, plot);
    document_add(document, BLOCK_NOTE, "%s", sample->topic->explanation);
}

static void add_growth(struct document *document, const struct machine *machine, const char *suite,
                       const char *metric, const char *axis)
{
    const GPtrArray *entries = sweep(machine, suite, metric, axis, HELD_ALL);
    struct plot *plot = line_plot(entries, axis, CONTENDER);
    if (plot)
        add_answer(document, first_entry(entries), describe_growth(entries, axis), plot);
}

// Every policy under the usual allocator, and under the others the one policy that leans on realloc.
static void add_attaching(struct document *document, const struct machine *machine)
{
    static const char policy[] = "realloc-memmove", axis[] = "categories";
    struct pool *pool = document->pool;
    const GPtrArray *entries = sweep(machine, "attach", "attach_lists", axis, HELD_ALL);
    struct plot *plot = line_plot(entries, axis, CONTENDER);
    if (!plot)
        return add_growth(document, machine, "attach", "attach_categories", axis);
    const struct entry *sample = first_entry(entries), *ends[2];
    const GPtrArray *lines =
        entries_group(sweep(machine, "attach", "attach_lists", axis, HELD_ALL & ~HELD_ALLOCATOR), axis, NULL);
    GPtrArray *effects = pool_list(pool);
    FOR_EACH (GPtrArray, line, lines) {
        const char *allocator = first_entry(line)->measured->allocator,
                   *effect = describe_allocator_effect(line);
        if (!same(first_entry(line)->contender, policy) || !*effect)
            continue;
        list_add_once(effects, pool_text(pool, "%s with %s", effect, allocator));
        FOR_EACH (struct entry, entry, line)
            plot_add_mark(
                pool, plot,
                (struct series){allocator, pool_join(pool, policy, ", ", allocator), .contender = policy},
                (struct mark){number_at(entry->point, axis), entry->value, describe_place(entry, axis),
                              .tick = number_cell(pool, number_at(entry->point, axis), NULL).text});
    }
    const char *sentence = "";
    if (find_ends(entries, policy, ends))
        sentence = pool_text(
            pool, "With %s, each category costs %s at %s and %s at %s%s.", policy, describe_value(ends[0]),
            describe_place(ends[0], axis), describe_value(ends[1]), describe_place(ends[1], axis),
            effects->len > 0 ? pool_text(pool, "; against the %s allocator it takes %s",
                                         sample->measured->allocator, describe_list(pool, effects))
                             : "");
    if (effects->len > 0) {
        plot->name = pool_join(pool, plot->name, " ", "and allocator");
        plot->title = pool_join(pool, plot->title, " ", "and allocator");
    }
    add_answer(document, sample, sentence, plot);
}

void add_questions(struct document *document, const GPtrArray *machines)
{
    document_add(document, BLOCK_HEADING, "How does a lookup slow down as categories add method lists?");
    FOR_EACH (struct machine, machine, machines)
        add_growth(document, machine, "lookup", "search", "lists");
    document_add(document, BLOCK_HEADING,
                 "What does attaching a category cost, and does the allocator matter?");
    FOR_EACH (struct machine, machine, machines)
        add_attaching(document, machine);
    document_add(document, BLOCK_HEADING, "What does flushing caches cost as a class gains subclasses?");
    FOR_EACH (struct machine, machine, machines)
        add_growth(document, machine, "cache", "flush", "subclasses");
}

static void add_crossover(struct document *document, const struct machine *machine, const char *metric)
{
    const GPtrArray *points = rankings_of(sweep(machine, "lookup", metric, "methods", HELD_ALL), false);
    const struct ranking *from = NULL, *last = NULL;
    FOR_EACH (struct ranking, point, points) {
        struct estimate ratio = standing_ratio(ranking_find(point, "linear"), ranking_find(point, "binary"));
        last = isnan(ratio.value) ? last : point;
        from = isnan(ratio.value) ? from : ratio.low <= 1 ? NULL : from ? from : point;
    }
    if (last)
        document_add(document, BLOCK_ITEM, "%s: binary search %s %s. At %s it takes %s, against %s.",
                     last->sample->topic->title,
                     from ? "stays ahead of linear from" : "is not clearly ahead of linear even at",
                     describe_place((from ? from : last)->sample, "methods"),
                     describe_place(last->sample, "methods"), ranking_cell(last, "binary", NULL).text,
                     ranking_cell(last, "linear", NULL).text);
}

// What one more step along the axis adds, from its near end to its far end.
static void add_slopes(struct document *document, const GPtrArray *entries, const char *axis,
                       const char *opening)
{
    struct pool *pool = document->pool;
    GPtrArray *costs = pool_list(pool);
    const GPtrArray *lines = entries_group(entries, axis, NULL);
    FOR_EACH (GPtrArray, line, lines) {
        const struct entry *ends[2];
        if (first_entry(line)->kind == KIND_LIMIT || !find_ends(line, first_entry(line)->contender, ends))
            continue;
        const struct entry *entry = ends[0];
        double slope = (ends[1]->value.value - entry->value.value) /
                       (number_at(ends[1]->point, axis) - number_at(entry->point, axis));
        struct estimate ratio = entry_ratio(ends[1], entry);
        list_add_once(costs, pool_text(pool, "%s with %s",
                                       ratio.low > 1 && isfinite(slope)      ? format_time(slope).text
                                       : ratio_certainty(ratio) == UNDECIDED ? "an amount too noisy to tell"
                                                                             : "nothing beyond noise",
                                       entry->contender));
    }
    if (costs->len > 0)
        document_add(document, BLOCK_ITEM, "%s %s.", opening, describe_list(pool, costs));
}

void add_other_findings(struct document *document, const struct machine *machine)
{
    document_add(document, BLOCK_HEADING, "%s", on_machine(machine, "Lists and categories"));
    add_crossover(document, machine, "search");
    add_crossover(document, machine, "first_lookup");
    add_slopes(document, sweep(machine, "lookup", "search", "lists", HELD_ALL), "lists",
               "To an uncached search, each category's list adds");
    add_slopes(document, sweep(machine, "launch", "launch", "categories", HELD_ALL), "categories",
               "To a launch, each category adds");
}
