// Registering selectors. Unless the strategy says otherwise, a selector is the address of its one canonical
// name, as in objc4: mostly a packed, byte-aligned string inside an image.
#include "internal.h"

#include <string.h>

static bool register_addresses(db_runtime *runtime, db_selector *references, size_t count, size_t expected)
{
    // Only the launch sizes the table beforehand. After a failure some references are replaced, which does
    // no harm: each is still the address of its name.
    if (!runtime->selectors.slots && !db_name_set_reserve(&runtime->head.heap, &runtime->selectors, expected))
        return false;
    return db_name_set_unique(&runtime->head.heap, &runtime->selectors, references, count,
                              sizeof *references);
}

static db_selector find_address(db_runtime *runtime, const char *name)
{
    return (db_selector)db_name_set_find(&runtime->selectors, name);
}

static const char *name_at_address(db_runtime *runtime, db_selector selector)
{
    (void)runtime;
    return (const char *)selector;
}

const struct db_selector_hooks db_name_addresses = {register_addresses, find_address, name_at_address};

bool db_register_known_selectors(db_runtime *runtime, size_t expected)
{
    if (runtime->known[0])
        return true;
    db_selector known[DB_KNOWN_SELECTORS] = {
        [DB_SELECTOR_LOAD] = (db_selector) "load",
        [DB_SELECTOR_INITIALIZE] = (db_selector) "initialize",
        [DB_SELECTOR_RESOLVE_INSTANCE] = (db_selector) "resolveInstanceMethod:",
        [DB_SELECTOR_RESOLVE_CLASS] = (db_selector) "resolveClassMethod:",
        [DB_SELECTOR_DEALLOC] = (db_selector) "dealloc",
        [DB_SELECTOR_COPY] = (db_selector) "copy",
    };
    if (!runtime->hooks.selectors->register_references(runtime, known, DB_KNOWN_SELECTORS,
                                                       expected + DB_KNOWN_SELECTORS))
        return false;
    memcpy(runtime->known, known, sizeof known);
    return true;
}

static db_selector register_copy(db_runtime *runtime, const char *name)
{
    size_t bytes = strlen(name) + 1;
    char *copy = db_arena_allocate(&runtime->head.heap, &runtime->copied_names, bytes, 1);
    if (!copy)
        return 0;
    db_selector selector = (db_selector)memcpy(copy, name, bytes);
    return runtime->hooks.selectors->register_references(runtime, &selector, 1, 1) ? selector : 0;
}

db_selector db_selector_register(db_runtime *runtime, const char *name)
{
    if (!runtime || !name)
        return 0;
    db_lock(runtime);
    db_selector selector = runtime->hooks.selectors->find(runtime, name);
    if (!selector)
        selector = register_copy(runtime, name);
    db_unlock(runtime);
    return selector;
}

const char *db_selector_name(db_runtime *runtime, db_selector selector)
{
    if (!runtime || !selector)
        return NULL;
    db_lock_for_search(runtime);
    const char *name = runtime->hooks.selectors->name(runtime, selector);
    db_unlock(runtime);
    return name;
}
