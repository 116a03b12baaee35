// The part of a report that shows context.audit. Any key may be absent or of another type.
#include "report/content/parts.h"

#include <math.h>

enum {
    ROWS_SHOWN = 20 // the lists come worst first, and the rest is folded
};

typedef void row_function(struct pool *pool, struct table *table, const json_t *item);

static const char *word_if(const json_t *object, const char *key, const char *word)
{
    return json_is_true(json_object_get(object, key)) ? word : "";
}

static const char *describe_source(struct pool *pool, const json_t *source)
{
    const char *image =
        pool_join(pool, text_at(source, "image"), ", ", word_if(source, "late", "loaded late"));
    return pool_join(pool, text_at(source, "name"), " in ", image);
}

static void add_finding(struct pool *pool, struct table *table, const json_t *finding)
{
    const char *marks = pool_join(pool, word_if(finding, "new", "new"), ", ",
                                  word_if(finding, "system", "system libraries only"));
    table_add_cell(pool, table, (struct cell){text_at(finding, "method"), .detail = marks});
    const char *earlier = describe_source(pool, json_object_get(finding, "winner_at_start"));
    table_add_cell(pool, table,
                   (struct cell){describe_source(pool, json_object_get(finding, "winner")),
                                 .detail = *earlier ? pool_text(pool, "at start: %s", earlier) : NULL});
    const json_t *losers = json_object_get(finding, "losers");
    GPtrArray *names = pool_list(pool);
    for (size_t index = 0; index < json_array_size(losers); index++)
        g_ptr_array_add(names, (char *)describe_source(pool, json_array_get(losers, index)));
    table_add_text(pool, table, describe_list(pool, names));
    const json_t *users = json_object_get(finding, "used_by");
    GPtrArray *images = pool_list(pool);
    for (size_t index = 0; index < json_array_size(users); index++)
        if (json_is_string(json_array_get(users, index)))
            list_add_once(images, json_string_value(json_array_get(users, index)));
    table_add_text(pool, table, describe_list(pool, images));
    table_add_cell(pool, table, number_cell(pool, number_at(finding, "classes_affected"), NULL));
    table_add_cell(pool, table, number_cell(pool, number_at(finding, "sends"), NULL));
}

static void add_unprefixed(struct pool *pool, struct table *table, const json_t *finding)
{
    table_add_cell(pool, table,
                   (struct cell){text_at(finding, "method"), .detail = word_if(finding, "new", "new")});
    table_add_text(pool, table, describe_source(pool, json_object_get(finding, "winner")));
    table_add_cell(pool, table, number_cell(pool, number_at(finding, "classes_affected"), NULL));
}

static void add_unchecked(struct pool *pool, struct table *table, const json_t *item)
{
    table_add_text(pool, table, text_at(item, "method"));
    table_add_text(pool, table, describe_source(pool, json_object_get(item, "source")));
    table_add_cell(
        pool, table,
        (struct cell){text_at(item, "placeholder"), .detail = word_if(item, "inherited", "an ancestor")});
}

static void add_load(struct pool *pool, struct table *table, const json_t *load)
{
    table_add_text(pool, table, text_at(load, "method"));
    table_add_cell(pool, table,
                   (struct cell){text_at(load, "image"), .detail = word_if(load, "late", "loaded late")});
}

static void add_class(struct pool *pool, struct table *table, const json_t *item)
{
    static const char *const keys[] = {"categories", "instance_lists", "class_lists",
                                       "subclasses", "caches_flushed", "caches_flushed_by_class_methods"};
    table_add_text(pool, table, text_at(item, "class"));
    for (size_t index = 0; index < G_N_ELEMENTS(keys); index++)
        table_add_cell(pool, table, number_cell(pool, number_at(item, keys[index]), NULL));
}

static void add_cost(struct pool *pool, struct table *table, const json_t *cost)
{
    table_add_text(pool, table, text_at(cost, "strategy"));
    table_add_text(pool, table, text_at(cost, "metric"));
    table_add_cell(pool, table, number_cell(pool, number_at(cost, "as_built"), text_at(cost, "unit")));
    table_add_cell(pool, table, number_cell(pool, number_at(cost, "merged"), text_at(cost, "unit")));
    struct estimate ratio = {number_at(cost, "ratio"), number_at(cost, "low"), number_at(cost, "high")};
    table_add_cell(pool, table,
                   (struct cell){pool_text(pool, "%s", format_ratio(ratio.value).text),
                                 describe_interval(pool, ratio, NULL), .numeric = true,
                                 .value = ratio.value});
    // The audit says "within noise" of any change that it cannot call clear, however large.
    const char *verdict = text_at(cost, "verdict");
    if (same(verdict, "within noise") && ratio_certainty(ratio) != CLOSE && ratio.value != 1)
        verdict = ratio_is_clear(ratio) ? "too small to matter" : "too noisy to tell";
    table_add_text(pool, table, verdict);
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
        {"overrides", "Overrides on other images' classes"},
        {"unprefixed", "Methods with no prefix on other images' classes"},
        {"new", "Findings that are not in the baseline"},
        {"loads", "+load methods"},
        {"unchecked_methods", "Category methods on classes whose own methods are unknown"},
        {"unchecked_overrides", "Category methods on classes whose inherited methods are unknown"},
        {"skipped_categories", "Categories whose class is missing"}};
    for (size_t index = 0; index < G_N_ELEMENTS(totals); index++)
        if (!isnan(number_at(summary, totals[index][0])))
            document_add(document, BLOCK_ITEM, "%s: %s", totals[index][1],
                         format_count(number_at(summary, totals[index][0])).text);
}

void add_audit(struct document *document, const struct machine *machine)
{
    static const char *const findings[] = {"Method",           "Runs",  "Never runs", "Used by",
                                           "Classes affected", "Sends", NULL};
    static const char *const overrides[] = {"Method",           "Runs",  "In place of", "Used by",
                                            "Classes affected", "Sends", NULL};
    static const char *const unprefixed[] = {"Method", "Defined by", "Classes affected", NULL};
    static const char *const unchecked[] = {"Method", "Defined by", "Placeholder class", NULL};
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
    const char *title = pool_join(document->pool, "Category audit", " of ", text_at(audit, "workload"));
    document_add(document, BLOCK_SECTION, "%s", on_machine(machine, title));
    const json_t *conclusion = json_object_get(audit, "conclusion");
    if (*text_at(conclusion, "verdict"))
        document_add(
            document, BLOCK_PARAGRAPH, "The cost of the categories is %s: they add at most %s and %s.",
            text_at(conclusion, "verdict"), format_time(number_at(conclusion, "most_nanoseconds")).text,
            format_bytes(number_at(conclusion, "most_bytes")).text);
    add_totals(document, json_object_get(audit, "summary"));
    add_list(document, json_object_get(audit, "hidden"),
             "Categories that hide a class's own method, worst first", findings, add_finding);
    add_list(document, json_object_get(audit, "collisions"),
             "Categories that collide, worst first; load order picks the winner", findings, add_finding);
    add_list(document, json_object_get(audit, "overrides"),
             "Categories that override what another image's class inherits, worst first", overrides,
             add_finding);
    add_list(document, json_object_get(audit, "unprefixed"),
             "Methods with no prefix on another image's class, which may meet a private or future one",
             unprefixed, add_unprefixed);
    add_list(document, json_object_get(audit, "unchecked"),
             "Methods that could not be checked, since a class's own methods are unknown", unchecked,
             add_unchecked);
    add_list(document, json_object_get(audit, "loads"), "+load methods, in running order", loads, add_load);
    add_list(document, json_object_get(audit, "classes"),
             "The classes with the most lists, and the caches that a late category would flush", classes,
             add_class);
    add_list(document, json_object_get(audit, "cost"),
             "What the categories cost, against the same app with them merged", costs, add_cost);
}
