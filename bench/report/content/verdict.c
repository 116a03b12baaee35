// What the replays of whole programs say, in a few lines, one picture and one table.
#include "report/content/parts.h"

#include <math.h>

GPtrArray *headline_rankings(const struct machine *machine, bool made_up)
{
    GPtrArray *headline = pool_list(machine->pool);
    for (int stress = 0; stress < 2; stress++)
        FOR_EACH (struct topic, topic, machine->topics) {
            if (!same(topic->suite, HEADLINE_SUITE) || topic->is_stress != stress)
                continue;
            const GPtrArray *central = topic_select(topic, HELD_ALL, NULL);
            GPtrArray *entries = pool_list(machine->pool);
            FOR_EACH (struct entry, entry, central)
                if (workload_is_made_up(machine, entry->measured->workload) == made_up)
                    g_ptr_array_add(entries, entry);
            g_ptr_array_extend(headline, rankings_of(entries, true), NULL, NULL);
        }
    return headline;
}

const char *headline_caption(const GPtrArray *headline)
{
    const struct ranking *lead = headline->pdata[0];
    const struct machine *machine = lead->sample->topic->machine;
    return on_machine(machine, pool_text(machine->pool, "%s %s",
                                         lead->workloads->len > 1 ? "Geometric means over" : "Replaying",
                                         ranking_workloads(lead)));
}

// "takes 1.25x the time of objc4-951 (1.10–1.40 by program)".
static const char *describe_relation(const struct ranking *ranking, const struct standing *subject,
                                     const struct standing *object, const char *object_words)
{
    struct pool *pool = ranking->sample->topic->machine->pool;
    struct estimate ratio = standing_ratio(subject, object);
    if (isnan(ratio.value))
        return pool_text(pool, "cannot be compared with %s", object_words);
    const char *range = standing_range(subject, object);
    enum certainty certainty = ratio_certainty(ratio);
    return pool_text(pool, "takes %s the %s of %s%s%s", format_ratio(ratio.value).text,
                     same(ranking->sample->topic->unit, "bytes") ? "memory" : "time", object_words,
                     *range ? pool_text(pool, " (%s by program)", range) : "",
                     certainty == CLEAR   ? ""
                     : certainty == CLOSE ? ", which is within noise"
                                          : ", but this run is too noisy to be sure");
}

static const char *describe_lead(const struct ranking *lead, const struct standing *best)
{
    const struct topic *topic = lead->sample->topic;
    struct pool *pool = topic->machine->pool;
    const struct standing *next = ranking_best(lead, KIND_COMPETING, best);
    const char *value = ranking_cell(lead, best->contender, NULL).text;
    const char *opening =
        pool_text(pool, "%s (%s):", topic->quantity,
                  pool_join(pool, topic->metric, ", ", describe_setting(lead->sample, WORKLOAD, NULL)));
    if (!next)
        return pool_text(pool, "%s %s takes %s, with no other contender to compare.", opening,
                         best->contender, value);
    const char *next_value = ranking_cell(lead, next->contender, NULL).text;
    struct estimate ratio = standing_ratio(next, best);
    if (ratio.low > 1)
        return pool_text(pool, "%s %s is best at %s, and %s is next at %s.", opening, best->contender, value,
                         next->contender, next_value);
    return pool_text(pool, "%s %s (%s) and %s (%s) lead; %s.", opening, best->contender, value,
                     next->contender, next_value,
                     ratio_certainty(ratio) == UNDECIDED ? "this run is too noisy to tell them apart"
                     : ratio.low == ratio.high           ? "they are equal"
                                                         : "they are equal within noise");
}

// The best, and whoever the reader came for, against the baseline or else the best rival.
static void add_standings(struct document *document, const struct ranking *lead, const struct standing *best)
{
    const char *baseline = lead->sample->topic->machine->baseline;
    const struct standing *rival = baseline ? lead->reference : ranking_best(lead, KIND_RIVALS, NULL);
    if (!rival)
        return;
    const char *words = pool_text(document->pool, "%s, %s", rival->contender,
                                  baseline ? "the baseline" : "the best objc4 model or real runtime");
    GPtrArray *told = pool_list(document->pool); // of a plug-in's builds, only the best
    FOR_EACH (struct standing, standing, lead->standings) {
        guint before = told->len;
        if (standing != rival && !isnan(standing->value.value) &&
            ((standing == best && !document->is_compact) || standing->kind & (KIND_OURS | KIND_PLUGIN)) &&
            list_add_once(told, first_entry(standing->entries)->measured->strategy) == before)
            document_add(document, BLOCK_ITEM, "%s %s.", standing->contender,
                         describe_relation(lead, standing, rival, words));
    }
}

static void add_left_out(struct document *document, const struct ranking *lead)
{
    GPtrArray *names = pool_list(document->pool);
    FOR_EACH (struct standing, standing, lead->standings)
        if (standing->kind != KIND_LIMIT && isnan(standing->value.value))
            list_add_once(
                names, pool_join(document->pool, standing->contender, " ",
                                 standing_ratio(standing, ranking_best(lead, KIND_COMPETING, NULL)).value < 1
                                     ? "(lower than the best where it ran)"
                                     : ""));
    if (names->len > 0)
        document_add(document, BLOCK_ITEM, "Not ranked, for lack of a figure on every program: %s.",
                     describe_list(document->pool, names));
}

static void add_other_leaders(struct document *document, const GPtrArray *headline)
{
    struct pool *pool = document->pool;
    GPtrArray *leaders = pool_list(pool), *metrics = pool_list(pool);
    for (guint index = 1; index < headline->len; index++) {
        const struct ranking *ranking = headline->pdata[index];
        const struct standing *best = ranking_best(ranking, KIND_COMPETING, NULL);
        const struct standing *next = ranking_best(ranking, KIND_COMPETING, best);
        if (!next || ranking->sample->topic->is_stress)
            continue;
        guint place = list_add_once(leaders, ranking_has_leader(ranking)
                                                 ? pool_text(pool, "%s is best", best->contender)
                                                 : "there is no clear leader");
        if (place == metrics->len)
            g_ptr_array_add(metrics, pool_list(pool));
        list_add_once(metrics->pdata[place], ranking->sample->topic->metric);
    }
    const char *text = "";
    for (guint place = 0; place < leaders->len; place++)
        text = pool_join(
            pool, text, "; ",
            pool_join(pool, leaders->pdata[place], " in ", describe_list(pool, metrics->pdata[place])));
    if (*text)
        document_add(document, BLOCK_ITEM, "Besides, %s.", text);
}

// NULL if no recording was replayed, or only under stress.
static const struct ranking *lead_of(const GPtrArray *headline)
{
    const struct ranking *first = headline->len > 0 ? headline->pdata[0] : NULL;
    return first && !first->sample->topic->is_stress ? first : NULL;
}

void add_verdict_lines(struct document *document, const struct machine *machine)
{
    const GPtrArray *headline = headline_rankings(machine, false);
    const struct ranking *lead = lead_of(headline);
    const struct standing *best = lead ? ranking_best(lead, KIND_COMPETING, NULL) : NULL;
    if (!best)
        return;
    document_add(document, BLOCK_ITEM, "%s", describe_lead(lead, best));
    add_standings(document, lead, best);
}

void add_verdict(struct document *document, const struct machine *machine)
{
    struct pool *pool = document->pool;
    const GPtrArray *recorded = headline_rankings(machine, false);
    const GPtrArray *made_up = headline_rankings(machine, true);

    const struct ranking *lead = lead_of(recorded);
    add_verdict_lines(document, machine);
    add_other_leaders(document, recorded);
    if (lead)
        add_left_out(document, lead);
    const char *share = describe_share(machine);
    if (*share)
        document_add(document, BLOCK_ITEM, "%s", share);
    if (lead) {
        struct plot *plot = ranking_plot(lead);
        plot->name = pool_text(pool, "%s %s headline %s", lead->sample->topic->suite,
                               lead->sample->topic->metric, machine->name);
        plot->subtitle = pool_join(pool, headline_caption(recorded), "; ", "shorter is better");
        plot->note =
            pool_join(pool,
                      pool_text(pool, "Each value has its ratio%s; " RATIO_MARKS ".",
                                lead->workloads->len > 1 ? " and that ratio's range over the programs" : ""),
                      " ", plot->note);
        document_add_plot(document, plot);
    } else if (recorded->len + made_up->len > 0) {
        document_add(document, BLOCK_PARAGRAPH,
                     "There is no verdict, because a stress or a made-up trace cannot give one.");
    }
    const GPtrArray *tables[] = {recorded, made_up};
    for (size_t index = 0; index < G_N_ELEMENTS(tables); index++)
        if (tables[index]->len > 0)
            document_add_table(document, headline_caption(tables[index]),
                               rankings_table(pool, tables[index]));
    if (recorded->len + made_up->len > 0)
        document_add(document, BLOCK_NOTE,
                     "Lower is better. Each value has its ratio to the one marked best or baseline in its "
                     "column and, over "
                     "several programs, that ratio's range. " RATIO_MARKS
                     ". A dash means that the contender was not "
                     "measured there, or not on every program. A limit, such as floor, does not compete.");
}
