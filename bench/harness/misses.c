#include "harness/misses.h"

static void add_one(GHashTable *table, void *key)
{
    g_hash_table_insert(table, key, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(table, key)) + 1));
}

static void observe(void *context, const struct db_event *event)
{
    struct miss_tally *tally = context;
    db_count_events(&tally->trial->events, event);
    if (event->kind == DB_EVENT_MISS) {
        add_one(tally->classes, event->cls);
        add_one(tally->selectors, GSIZE_TO_POINTER(event->selector));
    }
}

void miss_tally_start(struct miss_tally *tally, struct trial *trial)
{
    *tally = (struct miss_tally){trial, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    db_runtime_observe(trial->stage->runtime, observe, tally);
}

// Ties go by name, so that the list does not follow addresses.
static void rank(struct missed *ranked, const char *prefix, const char *name, size_t misses)
{
    struct missed entry = {.misses = misses};
    g_snprintf(entry.name, sizeof entry.name, "%s%s", prefix, name);
    for (struct missed *place = ranked; place < ranked + MOST_MISSED; place++) {
        if (entry.misses > place->misses ||
            (entry.misses == place->misses && strcmp(entry.name, place->name) < 0)) {
            struct missed displaced = *place;
            *place = entry;
            entry = displaced;
        }
    }
}

void miss_tally_finish(struct miss_tally *tally)
{
    struct trial *trial = tally->trial;
    db_runtime *runtime = trial->stage->runtime;
    db_runtime_observe(runtime, db_count_events, &trial->events);
    GHashTableIter entries;
    void *key, *misses;
    for (g_hash_table_iter_init(&entries, tally->classes); g_hash_table_iter_next(&entries, &key, &misses);) {
        const db_class *cls = key;
        rank(trial->reading->missed.classes, cls->is_metaclass ? "+" : "", cls->name,
             GPOINTER_TO_SIZE(misses));
    }
    for (g_hash_table_iter_init(&entries, tally->selectors); g_hash_table_iter_next(&entries, &key, &misses);)
        rank(trial->reading->missed.selectors, "", db_selector_name(runtime, GPOINTER_TO_SIZE(key)),
             GPOINTER_TO_SIZE(misses));
    g_hash_table_unref(tally->classes);
    g_hash_table_unref(tally->selectors);
}
