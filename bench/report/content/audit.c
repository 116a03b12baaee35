// The part of a report that shows context.audit. Any key may be absent or of another type.
#include "report/content/parts.h"
#include "report/content/words.h"
#include "report/plots/scale.h"

#include <math.h>

enum {
    ROWS_SHOWN = 20 // the lists come worst first, and the rest is folded
};

typedef void row_function(struct pool *pool, struct table *table, const json_t *item);

static const char *text_in(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static double number_in(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static const char *word_if(const json_t *object, const char *key, const char *word)
{
    return json_is_true(json_object_get(object, key)) ? word : "";
}

static const char *describe_source(struct pool *pool, const json_t *source)
{
    const char *image =
        pool_join(pool, text_in(source, "image"), ", ", word_if(source, "late", "loaded late"));
    return pool_join(pool, text_in(source, "name"), " in ", image);
}

static void add_finding(struct pool *pool, struct table *table, const json_t *finding)
{
    const char *marks = pool_join(pool, word_if(finding, "new", "new"), ", ",
                                  word_if(finding, "system", "system libraries only"));
    table_add_cell(pool, table, (struct cell){text_in(finding, "method"), .detail = marks});
    const char *earlier = describe_source(pool, json_object_get(finding, "winner_at_start"));
    table_add_cell(pool, table,
                   (struct cell){describe_source(pool, json_object_get(finding, "winner")),
                                 .detail = *earlier ? pool_text(pool, "at start: %s", earlier) : NULL});
    const json_t *losers = json_object_get(finding, "losers");
    GPtrArray *names = pool_list(pool);
    for (size_t index = 0; index < json_array_size(losers); index++)
        g_ptr_array_add(names, (char *)describe_source(pool, json_array_get(losers, index)));
    table_add_text(pool, table, describe_list(pool, names));
    table_add_cell(pool, table, count_cell(pool, finding, "classes_affected"));
    table_add_cell(pool, table, count_cell(pool, finding, "sends"));
}

static void add_load(struct pool *pool, struct table *table, const json_t *load)
{
    table_add_text(pool, table, text_in(load, "method"));
    table_add_cell(pool, table,
                   (struct cell){text_in(load, "image"), .detail = word_if(load, "late", "loaded late")});
}

static void add_class(struct pool *pool, struct table *table, const json_t *item)
{
    static const char *const keys[] = {"categories", "instance_lists", "class_lists",
                                       "subclasses", "caches_flushed", "caches_flushed_by_class_methods"};
    table_add_text(pool, table, text_in(item, "class"));
    for (size_t index = 0; index < G_N_ELEMENTS(keys); index++)
        table_add_cell(pool, table, count_cell(pool, item, keys[index]));
}

static void add_cost(struct pool *pool, struct table *table, const json_t *cost)
{
    table_add_text(pool, table, text_in(cost, "strategy"));
    table_add_text(pool, table, text_in(cost, "metric"));
    table_add_cell(pool, table, number_cell(pool, number_in(cost, "as_built"), text_in(cost, "unit")));
    table_add_cell(pool, table, number_cell(pool, number_in(cost, "merged"), text_in(cost, "unit")));
    struct estimate ratio = {number_in(cost, "ratio"), number_in(cost, "low"), number_in(cost, "high")};
    table_add_cell(pool, table,
                   (struct cell){pool_text(pool, "%s", format_ratio(ratio.value).text),
                                 describe_interval(pool, ratio, NULL), .numeric = true,
                                 .value = ratio.value});
    table_add_text(pool, table, text_in(cost, "verdict"));
}

static void add_list(struct document *document, const json_t *list, const char *caption,
                     const char *const *columns, row_function *add_row)
{
    struct pool *pool = document->pool;
    struct table *first = table_new(pool, columns), *rest = table_new(pool, columns);
    rest->folded = true;
    for (size_t index = 0; index < json_array_size(list); index++) {
        struct table *table = index < ROWS_SHOWN ? first : rest;
        table_add_row(pool, table);
        add_row(pool, table, json_array_get(list, index));
    }
    struct formatted count = format_count((double)json_array_size(list));
    document_add_table(document,
                       rest->rows->len > 1
                           ? pool_text(pool, "%s (the first %d of %s)", caption, ROWS_SHOWN, count.text)
                           : caption,
                       first);
    document_add_table(document, pool_text(pool, "The other %s", format_count(rest->rows->len - 1).text),
                       rest);
}

static void add_totals(struct document *document, const json_t *summary)
{
    static const char *const totals[][2] = {
        {"classes", "Classes"},
        {"categories", "Categories"},
        {"hidden", "Methods that a category hides"},
        {"collisions", "Methods on which categories collide"},
        {"new", "Findings that are not in the baseline"},
        {"loads", "+load methods"},
        {"unchecked_methods", "Category methods on classes whose own methods are unknown"}};
    for (size_t index = 0; index < G_N_ELEMENTS(totals); index++)
        if (!isnan(number_in(summary, totals[index][0])))
            document_add(document, BLOCK_ITEM, "%s: %s", totals[index][1],
                         format_count(number_in(summary, totals[index][0])).text);
}

void add_audit(struct document *document, const struct machine *machine)
{
    static const char *const findings[] = {"Method", "Runs", "Never runs", "Classes affected", "Sends", NULL};
    static const char *const loads[] = {"Method", "Image", NULL};
    static const char *const costs[] = {"Strategy",          "Metric",  "As built", "Merged",
                                        "As built ÷ merged", "Verdict", NULL};
    static const char *const classes[] = {"Class",
                                          "Categories",
                                          "Instance lists",
                                          "Class lists",
                                          "Subclasses",
                                          "Flushed by instance methods",
                                          "Flushed by class methods",
                                          NULL};
    const json_t *audit = json_object_get(machine->result->context, "audit");
    const char *title = pool_join(document->pool, "Category audit", " of ", text_in(audit, "workload"));
    document_add(document, BLOCK_SECTION, "%s", on_machine(machine, title));
    add_totals(document, json_object_get(audit, "summary"));
    add_list(document, json_object_get(audit, "hidden"),
             "Categories that hide a class's own method, worst first", findings, add_finding);
    add_list(document, json_object_get(audit, "collisions"),
             "Categories that collide, worst first; load order picks the winner", findings, add_finding);
    add_list(document, json_object_get(audit, "loads"), "+load methods, in running order", loads, add_load);
    add_list(document, json_object_get(audit, "classes"),
             "The classes with the most lists, and the caches that a late category would flush", classes,
             add_class);
    add_list(document, json_object_get(audit, "cost"),
             "What the categories cost, against the same app with them merged", costs, add_cost);
}
