#include "comparison/why.h"

#include "results/format.h"
#include "results/statistics.h"

#include <math.h>

enum {
    MOST_EXPLAINED = 3,
    MOST_SIMULATED_ROWS = 30
};

// One round has no interval, so a plug-in must then lose by this much.
static const double PLAIN_LOSS = 1.25;

static const struct {
    const char *count, *heading;
} columns[] = {{"misses", "misses"},
               {"probes", "probes"},
               {"caches_flushed", "flushes"},
               {"instructions", "instructions*"},
               {"cache_misses", "cache misses*"},
               {"branch_misses", "branch misses*"}};

const char *case_name(struct pool *pool, const struct result_case *entry, bool with_strategy)
{
    const char *parts[] = {entry->metric, entry->workload, pool_keep(pool, case_params_text(entry->params)),
                           g_str_equal(entry->allocator, "system") ? "" : entry->allocator};
    const char *name = pool_join(pool, with_strategy ? entry->strategy : "", ": ", entry->suite);
    for (size_t index = 0; index < G_N_ELEMENTS(parts); index++)
        name = pool_join(pool, name, " ", parts[index]);
    return entry->error ? pool_text(pool, "%s (%s: %s)", name, case_status_name(entry->status), entry->error)
                        : name;
}

void table_add_figure(struct pool *pool, struct table *table, const char *text)
{
    table_add_cell(pool, table, (struct cell){.text = pool_text(pool, "%s", text), .numeric = true});
}

static bool has_count(const struct result_case *entry, const char *name)
{
    return json_object_get(entry->counts, name) != NULL;
}

// A whole run is one operation, and also counts its sends.
static double operations(const struct result_case *entry)
{
    return fmax(1, json_number_value(
                       json_object_get(entry->counts, has_count(entry, "sends") ? "sends" : "operations")));
}

static const char *operation_name(const struct result_case *entry)
{
    if (operations(entry) == 1)
        return "case";
    return *entry->workload || has_count(entry, "probes") ? "lookup" : "operation";
}

// A table with the columns that any of the cases has, and a row for each case.
static void add_counts(struct document *document, const char *caption, const GPtrArray *cases)
{
    struct pool *pool = document->pool;
    bool shown[G_N_ELEMENTS(columns)] = {0};
    struct table *table = TABLE_NEW(pool, "time");
    for (size_t column = 0; column < G_N_ELEMENTS(columns); column++) {
        FOR_EACH (struct showing, showing, cases)
            shown[column] |= has_count(showing->entry, columns[column].count);
        if (shown[column])
            table_add_text(pool, table, columns[column].heading);
    }
    table_add_text(pool, table, "for each");
    table_add_text(pool, table, "case");
    FOR_EACH (struct showing, showing, cases) {
        const struct result_case *entry = showing->entry;
        table_add_row(pool, table);
        table_add_figure(pool, table, format_time(showing->time).text);
        for (size_t column = 0; column < G_N_ELEMENTS(columns); column++) {
            const json_t *count = json_object_get(entry->counts, columns[column].count);
            double each = json_number_value(count) / operations(entry);
            if (shown[column])
                table_add_figure(pool, table,
                                 count ? pool_text(pool, each >= 100 ? "%.0f" : "%.3g", each) : "n/a");
        }
        table_add_text(pool, table, operation_name(entry));
        table_add_text(pool, table, pool_text(pool, "%s: %s", showing->name, case_name(pool, entry, false)));
    }
    document_add_table(
        document, pool_join(pool, caption, " ", shown[G_N_ELEMENTS(columns) - 1] ? "(* is simulated)" : ""),
        table);
}

static void add_missed(struct document *document, const struct loss *loss, const char *kind)
{
    struct pool *pool = document->pool;
    const json_t *ranked = json_object_get(loss->loser.entry->missed, kind);
    const char *list = "";
    for (size_t index = 0; index < json_array_size(ranked); index++) {
        const json_t *entry = json_array_get(ranked, index);
        list = pool_join(pool, list, ", ",
                         pool_text(pool, "%s (%lld)", json_string_value(json_object_get(entry, "name")),
                                   json_integer_value(json_object_get(entry, "misses"))));
    }
    if (*list)
        document_add(document, BLOCK_ITEM, "The %s that %s missed most in %s: %s", kind, loss->loser.name,
                     case_name(pool, loss->loser.entry, false), list);
}

static double ratio_of(const struct loss *loss)
{
    return loss->loser.time / loss->winner.time;
}

// A recording says more than made-up classes do, and warm lookups say most, as only they count probes.
static int compare_losses(const void *left_pointer, const void *right_pointer)
{
    const struct loss *left = left_pointer, *right = right_pointer;
    int order = (*right->loser.entry->workload != 0) - (*left->loser.entry->workload != 0);
    order = order ? order : has_count(right->loser.entry, "probes") - has_count(left->loser.entry, "probes");
    return order ? order : (ratio_of(left) < ratio_of(right)) - (ratio_of(left) > ratio_of(right));
}

void why_add(struct document *document, GArray *losses)
{
    struct pool *pool = document->pool;
    GPtrArray *explained = pool_list(pool), *metrics = pool_list(pool), *cases = pool_list(pool);
    g_array_sort(losses, compare_losses);
    for (guint index = 0; index < losses->len && explained->len < MOST_EXPLAINED; index++) {
        struct loss *loss = &g_array_index(losses, struct loss, index);
        bool has_counts =
            has_count(loss->loser.entry, "misses") || has_count(loss->loser.entry, "instructions");
        if (!has_counts || list_add_once(metrics, loss->loser.entry->metric) < explained->len)
            continue;
        g_ptr_array_add(explained, loss);
        g_ptr_array_add(cases, &loss->loser);
        g_ptr_array_add(cases, &loss->winner);
    }
    if (explained->len == 0)
        return;
    const struct loss *first = explained->pdata[0];
    add_counts(
        document,
        pool_text(pool, "Why %s lost: its counts above the winner's%s", first->loser.name,
                  first->loser.entry->samples->len == 1 ? " (in one round, so the times may be noise)" : ""),
        cases);
    bool is_listed = false;
    FOR_EACH (struct loss, loss, explained) {
        if (is_listed || !loss->loser.entry->missed)
            continue;
        add_missed(document, loss, "classes");
        add_missed(document, loss, "selectors");
        is_listed = true;
    }
    if (!has_count(first->loser.entry, "instructions"))
        document_add(
            document, BLOCK_ITEM,
            "If these do not explain it, --simulate adds instructions, cache misses and branch misses.");
}

static struct showing showing_of(const struct result_case *entry)
{
    return (struct showing){entry, entry->strategy, case_median(entry).value};
}

static struct loss find_loss(const struct result *result, const struct result_case *entry)
{
    g_autoptr(json_t) plain = json_copy(entry->params);
    json_t *macros = json_object_get(result->context, "definitions");
    for (void *at = json_object_iter(macros); at; at = json_object_iter_next(macros, at))
        json_object_del(plain, json_object_iter_key(at));

    struct loss loss = {.loser = showing_of(entry), .winner.time = INFINITY};
    struct case_identity identity = case_identity(entry);
    json_t *strategies = json_object_get(result->context, "strategies");
    for (void *at = json_object_iter(strategies); at; at = json_object_iter_next(strategies, at)) {
        identity.strategy = json_object_iter_key(at);
        identity.params = entry->params;
        const struct result_case *rival = result_find(result, identity);
        identity.params = plain;
        rival = rival ? rival : result_find(result, identity);
        struct estimate ratio = case_ratio(entry, rival);
        bool loses = ratio.low > 1 || (entry->samples->len == 1 && ratio.value > PLAIN_LOSS);
        if (loses && showing_of(rival).time < loss.winner.time &&
            result_strategy_kind(result, identity.strategy) & KIND_COMPETING)
            loss.winner = showing_of(rival);
    }
    return loss;
}

static void add_plugin(struct document *document, const struct result *result, const char *plugin)
{
    g_autoptr(GArray) losses = g_array_new(FALSE, FALSE, sizeof(struct loss));
    FOR_EACH (struct result_case, entry, result->cases) {
        if (!g_str_equal(entry->strategy, plugin) || !g_str_equal(entry->unit, "ns"))
            continue;
        struct loss loss = find_loss(result, entry);
        if (loss.winner.entry)
            g_array_append_val(losses, loss);
    }
    why_add(document, losses);
}

static void add_simulated(struct document *document, const struct result *result)
{
    GPtrArray *cases = pool_list(document->pool);
    size_t total = 0;
    FOR_EACH (struct result_case, entry, result->cases) {
        if (entry->status != CASE_OK || !has_count(entry, "instructions") || ++total > MOST_SIMULATED_ROWS)
            continue;
        struct showing showing = showing_of(entry);
        g_ptr_array_add(cases, pool_keep(document->pool, g_memdup2(&showing, sizeof showing)));
    }
    add_counts(document, "Counts", cases);
    if (total > cases->len)
        document_add(document, BLOCK_ITEM, "The report has %zu more.", total - cases->len);
}

char *why_summary(const struct result *result)
{
    g_autoptr(Pool) pool = pool_new();
    struct document *document = document_new(pool, "");
    add_simulated(document, result);
    json_t *strategies = json_object_get(result->context, "strategies");
    for (void *at = json_object_iter(strategies); at; at = json_object_iter_next(strategies, at))
        if (result_strategy_kind(result, json_object_iter_key(at)) == KIND_PLUGIN)
            add_plugin(document, result, json_object_iter_key(at));
    return document_to_terminal(document);
}
