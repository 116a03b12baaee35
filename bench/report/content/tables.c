// The tables of measurements.
#include "report/content/parts.h"

#include <math.h>

// One table for each workload, of the suite's metrics with their numbers at the centre. Policies that compete
// with no strategy get a table of their own.
void add_suite_tables(struct document *document, const struct machine *machine, const char *suite)
{
    struct pool *pool = document->pool;
    GPtrArray *captions = pool_list(pool), *columns = pool_list(pool);
    FOR_EACH (struct topic, topic, machine->topics) {
        if (!same(topic->suite, suite))
            continue;
        const GPtrArray *resting = rankings_of(topic_select(topic, HELD_ALL & ~HELD_WORDS, NULL), false);
        FOR_EACH (struct ranking, ranking, resting) {
            const struct result_case *sample = ranking->sample->measured;
            const char *subject = same(sample->strategy, "none") ? topic->metric : suite;
            guint index = list_add_once(
                captions, pool_join(pool, subject, " on ", describe_workload(machine, sample->workload)));
            if (index == columns->len)
                g_ptr_array_add(columns, pool_list(pool));
            g_ptr_array_add(columns->pdata[index], ranking);
        }
    }
    for (guint index = 0; index < captions->len; index++)
        document_add_table(document, on_machine(machine, captions->pdata[index]),
                           rankings_table(pool, columns->pdata[index]));
}

// A variant may have run on fewer workloads than the plain case, which is then cut down to the same ones.
void add_variant_table(struct document *document, const struct machine *machine)
{
    struct pool *pool = document->pool;
    GPtrArray *columns = pool_list(pool);
    FOR_EACH (struct topic, topic, machine->topics) {
        if (!same(topic->suite, HEADLINE_SUITE))
            continue;
        const GPtrArray *resting = topic_select(topic, HELD_ALL & ~HELD_WORDS, NULL),
                        *plain = topic_select(topic, HELD_ALL, NULL);
        g_autoptr(GHashTable) varied = g_hash_table_new(NULL, NULL); // workloads, whose names are interned
        FOR_EACH (struct entry, entry, resting)
            if (!g_ptr_array_find((GPtrArray *)plain, entry, NULL) &&
                !workload_is_made_up(machine, entry->measured->workload))
                g_hash_table_add(varied, (char *)entry->measured->workload);
        GPtrArray *entries = pool_list(pool);
        FOR_EACH (struct entry, entry, resting)
            if (g_hash_table_contains(varied, entry->measured->workload))
                g_ptr_array_add(entries, entry);
        g_ptr_array_extend(columns, rankings_of(entries, true), NULL, NULL);
    }
    if (columns->len > 0)
        document_add_table(document, headline_caption(columns), rankings_table(pool, columns));
}

// An average over settings would hide the one that matters, so this gives the least and the greatest.
const char *describe_allocator_effect(const GPtrArray *entries)
{
    const struct topic *topic = first_entry(entries)->topic;
    struct estimate least = {.value = INFINITY}, most = {.value = -1};
    FOR_EACH (struct entry, entry, entries) {
        struct estimate ratio = entry_ratio(
            entry, entry_neighbour(topic, entry, ALLOCATOR, json_object_get(topic->centre, ALLOCATOR)));
        if (entry_rests(entry, ALLOCATOR))
            continue;
        least = ratio.value < least.value ? ratio : least;
        most = ratio.value > most.value ? ratio : most;
    }
    struct pool *pool = topic->machine->pool;
    return most.value < 0 ? "" : describe_span(pool, ratio_text(pool, least), ratio_text(pool, most));
}

// The axis of numbers along which allocators were swept, or NULL.
static const char *allocator_axis(const struct topic *topic)
{
    FOR_EACH (struct entry, entry, topic->entries) {
        const char *axis;
        json_t *value;
        json_object_foreach (entry->point, axis, value)
            if (json_is_integer(value) && !entry_rests(entry, axis) && !entry_rests(entry, ALLOCATOR))
                return axis;
    }
    return NULL;
}

void add_allocator_table(struct document *document, const struct machine *machine)
{
    struct pool *pool = document->pool;
    struct table *table = TABLE_NEW(pool, "Metric", "Setting", "Contender", "Allocator", "Against", "Time");
    FOR_EACH (struct topic, topic, machine->topics) {
        const char *axis = allocator_axis(topic);
        const GPtrArray *lines = entries_group(topic->entries, axis, NULL);
        FOR_EACH (GPtrArray, line, lines) {
            const struct entry *first = first_entry(line), *last = line->pdata[line->len - 1];
            const char *effect = entry_rests(first, ALLOCATOR) ? "" : describe_allocator_effect(line);
            if (!*effect)
                continue;
            const char *span =
                axis ? describe_span(pool, describe_place(first, axis), describe_place(last, axis)) : "";
            table_add_row(pool, table);
            table_add_text(pool, table, topic->metric);
            table_add_text(pool, table,
                           pool_join(pool, describe_setting(first, axis, ALLOCATOR), ", ", span));
            table_add_cell(pool, table, (struct cell){first->contender, .contender = first->contender});
            table_add_text(pool, table, first->measured->allocator);
            table_add_text(pool, table, text_at(topic->centre, ALLOCATOR));
            table_add_cell(
                pool, table,
                (struct cell){effect, .numeric = true,
                              .value = g_ascii_strtod(effect + strcspn(effect, "0123456789"), NULL)});
        }
    }
    document_add_table(
        document,
        on_machine(machine, "The same cases under another allocator, from the least ratio to the greatest"),
        table);
}

static void add_loss(struct table *table, const struct ranking *ranking, const struct standing *loser)
{
    struct pool *pool = ranking->sample->topic->machine->pool;
    FOR_EACH (struct standing, winner, ranking->standings) {
        if (winner == loser)
            return;
        if (!(standing_ratio(winner, loser).high < 1))
            continue;
        table_add_row(pool, table);
        table_add_text(pool, table, describe_case(ranking->sample));
        const struct standing *sides[] = {loser, winner};
        for (size_t side = 0; side < G_N_ELEMENTS(sides); side++) {
            table_add_cell(
                pool, table,
                (struct cell){sides[side]->contender, .contender = side ? NULL : loser->contender});
            table_add_cell(pool, table, entry_cell(first_entry(sides[side]->entries)));
        }
        return;
    }
}

void add_loss_table(struct document *document, const struct machine *machine)
{
    struct table *table =
        TABLE_NEW(document->pool, "Case", "Contender", "Its value", "Beaten by", "Whose value is");
    FOR_EACH (struct topic, topic, machine->topics) {
        const GPtrArray *rankings = rankings_of(topic->entries, false);
        FOR_EACH (struct ranking, ranking, rankings)
            FOR_EACH (struct standing, standing, ranking->standings)
                if (standing->kind & (KIND_OURS | KIND_PLUGIN))
                    add_loss(table, ranking, standing);
    }
    document_add_table(
        document, on_machine(machine, "Every case in which another contender is lower beyond noise"), table);
}

// A workload of the same name may hold something else on another machine. That is not the same case.
static const struct entry *counterpart(const struct machine *other, const struct entry *entry)
{
    const struct topic *topic = entry->topic;
    const char *workload = entry->measured->workload;
    return same(result_workload_digest(other->result, workload),
                result_workload_digest(topic->machine->result, workload))
               ? entry_neighbour(machine_topic(other, topic->suite, topic->metric), entry, NULL, NULL)
               : NULL;
}

static void add_machines_row(struct table *table, const GPtrArray *machines, const struct entry *entry)
{
    struct pool *pool = entry->topic->machine->pool;
    const struct machine *first = NULL;
    int count = 0;
    FOR_EACH (struct machine, other, machines)
        if (counterpart(other, entry) && count++ == 0)
            first = other;
    if (first != entry->topic->machine || count < 2)
        return;
    table_add_row(pool, table);
    table_add_text(pool, table, describe_case(entry));
    table_add_cell(pool, table, (struct cell){entry->contender, .contender = entry->contender});
    FOR_EACH (struct machine, other, machines)
        table_add_cell(pool, table, entry_cell(counterpart(other, entry)));
}

void add_side_by_side(struct document *document, const GPtrArray *machines)
{
    for (int folded = 0; machines->len > 1 && folded < 2; folded++) {
        struct table *table = TABLE_NEW(document->pool, "Case", "Contender");
        table->folded = folded;
        FOR_EACH (struct machine, machine, machines)
            table_add_cell(
                document->pool, table,
                (struct cell){machine->name, .detail = result_context_text(machine->result, "cpu")});
        FOR_EACH (struct machine, machine, machines)
            FOR_EACH (struct topic, topic, machine->topics)
                FOR_EACH (struct entry, entry, topic->entries)
                    if ((same(topic->suite, HEADLINE_SUITE) && entry_rests(entry, ALLOCATOR)) !=
                        table->folded)
                        add_machines_row(table, machines, entry);
        document_add_table(document,
                           folded ? "The other cases that they share" : "The replays that they share", table);
    }
}

static const char *describe_counts(struct pool *pool, json_t *counts)
{
    static const char *const simulated[] = {"instructions", "cache_misses", "branch_misses", NULL};
    const char *text = "", *name;
    json_t *count;
    json_object_foreach (counts, name, count)
        if (json_integer_value(count) != 0)
            text = pool_join(pool, text, ", ",
                             pool_text(pool, "%s %s%s", name, format_count(json_number_value(count)).text,
                                       g_strv_contains(simulated, name) ? " (simulated)" : ""));
    return text;
}

void add_case_table(struct document *document, const GPtrArray *machines)
{
    struct pool *pool = document->pool;
    FOR_EACH (struct machine, machine, machines) {
        struct table *table = TABLE_NEW(pool, "Metric", "Contender", "Setting", "Allocator", "Median",
                                        "95% interval", "Counts, other than 0");
        table->folded = true;
        FOR_EACH (struct topic, topic, machine->topics)
            FOR_EACH (struct entry, entry, topic->entries) {
                const char *interval = describe_interval(pool, entry->value, topic->unit);
                table_add_row(pool, table);
                table_add_cell(pool, table,
                               (struct cell){topic->metric,
                                             .detail = pool_text(pool, "%s: %s%s", topic->suite, topic->title,
                                                                 topic->is_stress ? " (stress)" : "")});
                table_add_cell(pool, table, (struct cell){entry->contender, .contender = entry->contender});
                table_add_text(pool, table, describe_setting(entry, ALLOCATOR, NULL));
                table_add_text(pool, table, entry->measured->allocator);
                table_add_cell(pool, table, entry_cell(entry));
                table_add_cell(
                    pool, table,
                    (struct cell){interval, .numeric = true, .value = *interval ? entry->value.low : NAN});
                table_add_cell(pool, table,
                               (struct cell){"", .detail = describe_counts(pool, entry->measured->counts)});
            }
        document_add_table(
            document,
            on_machine(machine, pool_text(pool, "All %s cases", format_count(machine->cases->len).text)),
            table);
    }
}
