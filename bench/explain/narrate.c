#include "explain/narrate.h"

#include "support/print.h"

#include <stdio.h>

struct narrator {
    const struct playback *playback;
    GHashTable *categories; // from a method list to its db_category
    GHashTable *images;     // from a db_image to its workload_image
};

// One step's events, told in order. Runs of events of one kind share a line.
struct account {
    const struct narrator *narrator;
    const struct db_event *events;
    size_t count;
    GPtrArray *scraps; // strings to free when the account is told
};

static void append_item(GString *list, const char *item)
{
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", item);
}

static const char *scrap(const struct account *account, char *text)
{
    g_ptr_array_add(account->scraps, text);
    return text;
}

static const char *counted(const struct account *account, size_t count, const char *one, const char *many)
{
    return scrap(account, g_strdup_printf("%zu %s", count, count == 1 ? one : many));
}

static const char *body_name(const struct account *account, db_imp body)
{
    return scrap(account, script_body_name(account->narrator->playback->script, body));
}

// A metaclass is written with a plus sign, like its methods.
static const char *class_name(const struct account *account, const db_class *cls)
{
    return cls ? scrap(account, g_strconcat(cls->is_metaclass ? "+" : "", cls->name, NULL)) : "all classes";
}

static const char *list_name(const struct account *account, const db_class *cls, const db_method_list *list)
{
    const db_category *category = g_hash_table_lookup(account->narrator->categories, list);
    if (category)
        return scrap(account, g_strdup_printf("%s(%s)", cls->name, category->name));
    return list->flags & DB_LIST_OWNED ? "an added method" : "its own list";
}

static struct account account_of(const struct narrator *narrator)
{
    const GArray *events = narrator->playback->events;
    return (struct account){narrator, (const void *)events->data, events->len,
                            g_ptr_array_new_with_free_func(g_free)};
}

static size_t count_events(const struct account *account, enum db_event_kind kind, db_selector selector)
{
    size_t count = 0;
    for (size_t index = 0; index < account->count; index++)
        count +=
            account->events[index].kind == kind && (!selector || account->events[index].selector == selector);
    return count;
}

// The categories of one image that are not attached. At launch, waiting is the rule and goes unsaid.
static void tell_unattached(const struct playback *playback, const struct workload_image *image)
{
    const struct workload *workload = playback->script->workload;
    for (uint32_t index = image->categories.first; index - image->categories.first < image->categories.count;
         index++) {
        const db_category *category = playback->built->categories[index];
        const char *cls = workload_name(workload, workload->categories[index].class_name);
        if (!category->cls)
            print_line("  skips %s(%s): its class is not loaded", cls, category->name);
        else if (image->late && !category->cls->state)
            print_line("  keeps %s(%s) waiting until its class is first used", cls, category->name);
    }
}

static void tell_image(const struct account *account, const db_image *image)
{
    const struct playback *playback = account->narrator->playback;
    const struct workload_image *described = g_hash_table_lookup(account->narrator->images, image);
    print_line("  maps %s: %s, %s", db_image_name(image),
               counted(account, described->classes.count, "class", "classes"),
               counted(account, described->categories.count, "category", "categories"));
    tell_unattached(playback, described);
}

// Returns the number of events told: the run of searches in one class.
static size_t tell_searches(const struct account *account, size_t first)
{
    const struct db_event *start = &account->events[first], *event = start;
    g_autoptr(GString) lists = g_string_new(NULL);
    for (;
         event < account->events + account->count && event->kind == start->kind && event->cls == start->cls &&
         event->selector == start->selector && (event == start || event->subject != start->subject);
         event++)
        append_item(lists, list_name(account, event->cls, event->subject));
    print_line("  searches %s: %s", class_name(account, start->cls), lists->str);
    return (size_t)(event - start);
}

static size_t tell_lookup_event(const struct account *account, size_t index)
{
    const struct db_event *event = &account->events[index];
    const char *cls = class_name(account, event->cls);
    const db_strategy *strategy = account->narrator->playback->strategy;
    if (event->kind == DB_EVENT_LIST_SEARCHED)
        return tell_searches(account, index);
    if (event->kind == DB_EVENT_MISS && !strategy->invalidate)
        print_line("  no cache: %s searches for every send", strategy->name);
    else if (event->kind == DB_EVENT_MISS)
        print_line("  cache miss in %s", cls);
    else if (event->kind == DB_EVENT_CACHE_PROBED)
        print_line("  asks the cache of %s: %s", cls,
                   event->imp ? body_name(account, event->imp) : "not there");
    else if (event->kind == DB_EVENT_INDEX_SEARCHED)
        print_line("  searches %s: one index over all its lists", cls);
    else if (event->kind == DB_EVENT_CACHE_FILLED)
        print_line("  caches the answer for %s", cls);
    return 1;
}

static void tell_call(const struct account *account, const struct db_event *event)
{
    if (!script_has_body(account->narrator->playback->script, event->imp))
        return;
    if (event->kind == DB_EVENT_LOAD)
        print_line("  runs %s", body_name(account, event->imp));
    else
        print_line("  runs %s for %s", body_name(account, event->imp), event->cls->name);
}

// 951 takes a category with protocols to the metaclass too, although it adds nothing there.
static void tell_attachment(const struct account *account, const db_class *cls, const db_category *category)
{
    if (!cls->is_metaclass || category->lists[1][DB_METHODS] || category->lists[1][DB_PROPERTIES])
        print_line("  attaches %s(%s) to %s", cls->name, category->name, class_name(account, cls));
}

// Lookups for other selectors, such as the one for +initialize itself, are left out.
static void tell_events(const struct account *account, db_selector sent, bool with_categories)
{
    for (size_t index = 0, told; index < account->count; index += told) {
        const struct db_event *event = &account->events[index];
        told = 1;
        if (event->kind == DB_EVENT_IMAGE_MAPPED)
            tell_image(account, event->subject);
        else if (event->kind == DB_EVENT_CATEGORY_ATTACHED && with_categories)
            tell_attachment(account, event->cls, event->subject);
        else if (event_is_call(event))
            tell_call(account, event);
        else if (sent && event->selector == sent)
            told = tell_lookup_event(account, index);
    }
}

static void tell_invalidation(const struct account *account)
{
    db_runtime *runtime = account->narrator->playback->runtime;
    g_autoptr(GString) flushed = g_string_new(NULL);
    size_t visited = count_events(account, DB_EVENT_CLASS_VISITED, 0);
    if (visited)
        print_line("  visits %s", counted(account, visited, "class", "classes"));
    for (const struct db_event *event = account->events; event < account->events + account->count; event++) {
        if (event->kind == DB_EVENT_CACHE_FLUSHED)
            append_item(flushed, class_name(account, event->cls));
        else if (event->kind == DB_EVENT_ENTRY_CHANGED)
            print_line("  drops or corrects the cached answer to %s for %s",
                       db_selector_name(runtime, event->selector), class_name(account, event->cls));
    }
    if (flushed->len)
        print_line("  flushes the cache of %s", flushed->str);
    else
        print_line("  flushes no cache");
}

static void tell_forwarding(const struct account *account, const struct target *target)
{
    const char *nearest = script_nearest_selector(account->narrator->playback->script, target);
    if (!nearest || strcmp(nearest, target->selector) == 0)
        print_line("  no method answers%s, so the message is forwarded", nearest ? " at this point" : "");
    else
        print_line("  no method answers, so the message is forwarded; did you mean '%s'?", nearest);
}

static void tell_outcome(const struct account *account, const struct target *target, db_imp body,
                         const GPtrArray *placeholders)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint index = 0; index < placeholders->len; index++)
        append_item(names, placeholders->pdata[index]);
    const char *noun = placeholders->len == 1 ? "placeholder" : "placeholders";
    if (body != db_forward)
        print_line("  runs %s", body_name(account, body));
    if (body != db_forward && placeholders->len > 0)
        print_line("  unless one of the unknown methods of the %s %s answers first", noun, names->str);
    else if (placeholders->len > 0)
        print_line("  the answer is unknown: it may be in the %s %s; import with --base", noun, names->str);
    else if (body == db_forward)
        tell_forwarding(account, target);
}

static void tell_send(const struct account *account, const struct target *target, const struct answer *answer,
                      const GPtrArray *placeholders)
{
    const struct playback *playback = account->narrator->playback;
    if (!count_events(account, DB_EVENT_MISS, answer->selector))
        print_line("  cache hit in %s", class_name(account, playback_class(playback, target)));
    tell_events(account, answer->selector, true);
    if (playback->strategy->rules == DB_RULES_951 && count_events(account, DB_EVENT_INITIALIZE, 0) &&
        !count_events(account, DB_EVENT_CACHE_FILLED, answer->selector))
        print_line("  caches nothing: 951 does not cache the message that initializes a class");
    tell_outcome(account, target, answer->bodies[0], placeholders);
}

static void tell_change(const struct account *account, const struct step *step, const struct answer *answer)
{
    tell_events(account, 0, true);
    if (answer->refused)
        print_line("  adds nothing: the class or one of its categories already has the method");
    else if (step->kind == STEP_EXCHANGE)
        print_line("  exchanges %s and %s", body_name(account, answer->bodies[0]),
                   body_name(account, answer->bodies[1]));
    else if (answer->bodies[0])
        print_line("  puts %s in place of %s", step->name, body_name(account, answer->bodies[0]));
    else if (step->kind == STEP_ADD || step->kind == STEP_REPLACE)
        print_line("  adds %s in a list of its own, in front of the others", step->name);
    tell_invalidation(account);
}

void narrate_launch(const struct narrator *narrator)
{
    const struct workload *workload = narrator->playback->script->workload;
    struct account account = account_of(narrator);
    print_line("Launch %s with %s", workload_name(workload, workload->name),
               narrator->playback->strategy->name);
    tell_events(&account, 0, false);
    g_autoptr(GString) late = g_string_new(NULL);
    for (uint32_t index = 0; index < workload->image_count; index++)
        if (workload->images[index].late)
            append_item(late, workload_name(workload, workload->images[index].name));
    if (late->len)
        print_line("  leaves for a later 'load': %s", late->str);
    g_ptr_array_unref(account.scraps);
}

void narrate_step(const struct narrator *narrator, const struct step *step, const struct answer *answer,
                  const GPtrArray *losers, const GPtrArray *placeholders)
{
    struct account account = account_of(narrator);
    putchar('\n');
    print_line("Step %zu: %s", step->index + 1, step->text);
    if (step->kind == STEP_SEND)
        tell_send(&account, &step->targets[0], answer, placeholders);
    else
        tell_change(&account, step, answer);
    for (guint index = 0; losers && index < losers->len; index++)
        print_line("  %s", (const char *)losers->pdata[index]);
    g_ptr_array_unref(account.scraps);
}

GPtrArray *describe_losers(const struct playback *reference, const struct step *step)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    const db_class *winner = NULL;
    const db_class *cls = step->kind == STEP_SEND ? playback_class(reference, &step->targets[0]) : NULL;
    for (; cls; cls = cls->superclass) {
        struct db_lists lists = db_class_lists(cls, DB_METHODS);
        for (size_t index = 0; index < lists.count; index++) {
            const db_method_list *list = lists.items[index];
            for (const db_method *method = list->methods; method < list->methods + list->count; method++) {
                if (strcmp(method->name, step->targets[0].selector) != 0)
                    continue;
                if (winner && script_has_body(reference->script, method->imp)) {
                    g_autofree char *name = script_body_name(reference->script, method->imp);
                    g_ptr_array_add(lines, g_strconcat(cls == winner ? "hides " : "overrides ", name, NULL));
                }
                winner = winner ? winner : cls;
            }
        }
    }
    return lines;
}

struct narrator *narrator_new(const struct playback *playback)
{
    struct narrator *narrator = g_new(struct narrator, 1);
    *narrator = (struct narrator){playback, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    for (uint32_t index = 0; index < playback->script->workload->image_count; index++)
        g_hash_table_insert(narrator->images, playback->built->images[index],
                            &playback->script->workload->images[index]);
    for (uint32_t index = 0; index < playback->script->workload->category_count; index++) {
        db_category *category = playback->built->categories[index];
        for (size_t side = 0; side < 2; side++)
            g_hash_table_insert(narrator->categories, category->lists[side][DB_METHODS], category);
    }
    return narrator;
}

void narrator_free(struct narrator *narrator)
{
    g_hash_table_unref(narrator->categories);
    g_hash_table_unref(narrator->images);
    g_free(narrator);
}
