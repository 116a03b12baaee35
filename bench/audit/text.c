// An audit for the terminal.
#include "audit/audit.h"

#include "audit/cost.h"
#include "results/format.h"
#include "support/print.h"

#include <stdio.h>

enum {
    MOST_USERS_SHOWN = 8
};

static const char *text_of(json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static json_int_t count_of(json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static const char *if_set(json_t *object, const char *key, const char *text)
{
    return json_is_true(json_object_get(object, key)) ? text : "";
}

static void print_source(const char *role, json_t *source)
{
    print_line("      %-9s %s in %s%s", role, text_of(source, "name"), text_of(source, "image"),
               if_set(source, "late", ", loaded late"));
}

static void print_users(json_t *users)
{
    size_t count = json_array_size(users);
    g_autoptr(GString) names = g_string_new(count ? NULL : "no image that was read");
    for (size_t index = 0; index < MIN(count, MOST_USERS_SHOWN); index++)
        g_string_append_printf(names, "%s%s", index ? ", " : "",
                               json_string_value(json_array_get(users, index)));
    if (count > MOST_USERS_SHOWN)
        g_string_append_printf(names, " and %zu more", count - MOST_USERS_SHOWN);
    print_line("      used by:  %s", names->str);
}

static void print_rivals(json_t *finding, const char *losers_role)
{
    json_int_t affected = count_of(finding, "classes_affected"), sends = count_of(finding, "sends");
    g_autofree char *sent =
        sends ? g_strdup_printf(", %lld send%s", sends, sends == 1 ? "" : "s") : g_strdup("");
    print_line("  %s%s  (%lld class%s%s%s)", if_set(finding, "new", "NEW "), text_of(finding, "method"),
               affected, affected == 1 ? "" : "es", sent,
               if_set(finding, "system", ", within system libraries"));
    print_source("wins:", json_object_get(finding, "winner"));
    json_t *losers = json_object_get(finding, "losers");
    for (size_t index = 0; index < json_array_size(losers); index++)
        print_source(losers_role, json_array_get(losers, index));
    if (json_object_get(finding, "winner_at_start"))
        print_source("at start:", json_object_get(finding, "winner_at_start"));
    if (json_object_get(finding, "used_by"))
        print_users(json_object_get(finding, "used_by"));
}

static void print_finding(json_t *finding)
{
    print_rivals(finding, "hidden:");
}

static void print_override(json_t *finding)
{
    print_rivals(finding, "over:");
}

// "-[NSArray(Blocks) map:] in PodA"
static void print_method(json_t *entry, const char *source_key)
{
    json_t *source = json_object_get(entry, source_key);
    const char *method = text_of(entry, "method"), *name = text_of(source, "name");
    size_t class_length = strlen(name) - strlen(text_of(source, "category")) - strlen("()");
    print_line("  %s%.2s%s%s in %s%s%s", if_set(entry, "new", "NEW "), method, name,
               method + 2 + class_length, text_of(source, "image"),
               if_set(entry, "inherited", ", under the placeholder "),
               if_set(entry, "inherited", text_of(entry, "placeholder")));
}

static void print_unprefixed(json_t *finding)
{
    print_method(finding, "winner");
}

static void print_unchecked(json_t *entry)
{
    print_method(entry, "source");
}

static void print_load(json_t *load)
{
    print_line("  %s in %s%s", text_of(load, "method"), text_of(load, "image"),
               if_set(load, "late", ", loaded late"));
}

static void print_class(json_t *class)
{
    print_line("  %10lld %8lld %6lld %9lld %7lld  %s%s", count_of(class, "categories"),
               count_of(class, "instance_lists"), count_of(class, "class_lists"),
               count_of(class, "caches_flushed"), count_of(class, "caches_flushed_by_class_methods"),
               text_of(class, "class"), if_set(class, "placeholder", " (placeholder)"));
}

static void print_list(json_t *list, const char *title, json_int_t unchecked, const char *advice, size_t most,
                       void (*print)(json_t *))
{
    size_t count = json_array_size(list);
    printf("\n%s: %zu", title, count);
    if (unchecked > 0)
        printf(" found, but %lld method%s could not be checked", unchecked, unchecked == 1 ? "" : "s");
    printf("\n%s", count ? advice : "");
    size_t shown = 0;
    // New findings come first, and are why a CI job failed, so none is left out.
    for (;
         shown < count && (shown < most || json_is_true(json_object_get(json_array_get(list, shown), "new")));
         shown++)
        print(json_array_get(list, shown));
    if (shown < count)
        printf("  ... and %zu more; --all shows them.\n", count - shown);
}

static void print_cost(json_t *costs)
{
    printf("\nWhat the categories cost, against the same app with them merged into their classes:\n");
    printf("  %-16s %-12s %10s %10s %8s  %s\n", "strategy", "metric", "as built", "merged", "change",
           "verdict");
    for (size_t index = 0; index < json_array_size(costs); index++) {
        json_t *cost = json_array_get(costs, index);
        g_autoptr(GString) row = g_string_new(NULL);
        static const char *const keys[] = {"as_built", "merged"};
        for (size_t key = 0; key < G_N_ELEMENTS(keys); key++) {
            struct formatted value =
                format_value(json_number_value(json_object_get(cost, keys[key])), text_of(cost, "unit"));
            g_string_append_printf(row, "%*s%s ", 10 - (int)g_utf8_strlen(value.text, -1), "", value.text);
        }
        struct formatted change = format_change(json_number_value(json_object_get(cost, "ratio")));
        print_line("  %-16s %-12s %s%8s  %s", text_of(cost, "strategy"), text_of(cost, "metric"), row->str,
                   g_str_equal(text_of(cost, "verdict"), WITHIN_NOISE) ? "" : change.text,
                   text_of(cost, "verdict"));
    }
    printf("Measured on this machine. The objc4 models follow Apple's source, and have not been timed "
           "against it.\n");
}

void audit_print_findings(json_t *audit, size_t most)
{
    json_t *summary = json_object_get(audit, "summary");
    print_line("Audit of %s. Classes: %lld. Categories: %lld.", text_of(audit, "workload"),
               count_of(summary, "classes"), count_of(summary, "categories"));
    if (count_of(summary, "unchecked_methods"))
        printf("Category methods on placeholder classes: %lld. They may hide unknown methods; import with "
               "--base to check.\n",
               count_of(summary, "unchecked_methods"));
    if (count_of(summary, "skipped_categories"))
        printf("Categories skipped, because no image defines their class: %lld.\n",
               count_of(summary, "skipped_categories"));

    print_list(json_object_get(audit, "hidden"), "Categories that hide a class's own method",
               count_of(summary, "unchecked_methods"),
               "The class's version never runs, not even through super. Rename the method, or subclass.\n",
               most, print_finding);
    print_list(json_object_get(audit, "collisions"), "Categories that collide", 0,
               "Link and load order pick the winner, and can change. Give each method a prefix.\n", most,
               print_finding);
    json_t *unchecked = json_object_get(audit, "unchecked");
    print_list(json_object_get(audit, "overrides"),
               "Categories that override what another image's class inherits",
               (json_int_t)json_array_size(unchecked),
               "Every caller gets the category's method, the system's code too. Rename it, or subclass.\n",
               most, print_override);
    print_list(
        json_object_get(audit, "unprefixed"), "Methods with no prefix, on another image's class", 0,
        "A private method, or a later version, may have the same name. Add a prefix, as in abc_width.\n",
        most, print_unprefixed);
    if (json_array_size(unchecked) > 0)
        print_list(unchecked, "Methods that could not be checked", 0,
                   "A placeholder may have a method of the same name. --base supplies its methods.\n", most,
                   print_unchecked);
    print_list(json_object_get(audit, "loads"), "+load methods, in running order", 0,
               "Each runs as its image loads, whether or not the class is ever used.\n", SIZE_MAX,
               print_load);
    print_list(
        json_object_get(audit, "classes"), "Classes with categories, most lists first", 0,
        "A miss searches every list. A late category flushes up to this many caches, by its kind of method.\n"
        "                method lists    caches flushed\n"
        "  categories instance  class  instance   class  name\n",
        most, print_class);
    fflush(stdout);
}

void audit_print_outcome(json_t *audit)
{
    json_t *summary = json_object_get(audit, "summary");
    if (json_array_size(json_object_get(audit, "cost")))
        print_cost(json_object_get(audit, "cost"));
    json_t *conclusion = json_object_get(audit, "conclusion");
    if (conclusion)
        printf("The categories add at most %s and %s to a launch. Their cost is %s.\n",
               format_value(json_number_value(json_object_get(conclusion, "most_nanoseconds")), "ns").text,
               format_value(json_number_value(json_object_get(conclusion, "most_bytes")), "bytes").text,
               text_of(conclusion, "verdict"));
    if (json_object_get(summary, "new"))
        printf("\nFindings that are new since the baseline: %lld\n", count_of(summary, "new"));
}
