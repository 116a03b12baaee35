// Realization: a class and its metaclass gain their writable state, and the categories that waited for them.
#include "attach_internal.h"

#include <string.h>

enum {
    VARIABLE_ALIGNMENT = 16
};

static void *allocate_state(db_runtime *runtime, size_t bytes)
{
    db_heap *heap = &runtime->head.heap;
    if (runtime->traits.pools_small_blocks)
        return db_arena_allocate(heap, &runtime->small_blocks.arena, bytes, sizeof(void *));
    return db_allocate_zeroed(heap, bytes);
}

static void free_state(db_runtime *runtime, void *block, size_t bytes)
{
    if (!runtime->traits.pools_small_blocks)
        db_free(&runtime->head.heap, block, bytes);
}

bool db_ensure_attached_lists(db_class *cls)
{
    struct db_class_state *state = cls->state;
    if (state->attached)
        return true;
    db_runtime *runtime = cls->runtime;
    state->attached = runtime->traits.state_holds_lists
                          ? (void *)(state + 1)
                          : allocate_state(runtime, runtime->traits.extension_bytes);
    if (state->attached)
        memcpy(state->attached, cls->base, sizeof cls->base);
    return state->attached != NULL;
}

void db_release_class_state(db_class *cls)
{
    db_runtime *runtime = cls->runtime;
    struct db_class_state *state = cls->state;
    if (!state)
        return;
    db_release_added_methods(cls);
    for (enum db_list_kind kind = 0; state->attached && kind < DB_LIST_KINDS; kind++)
        db_list_array_release(&runtime->head.heap, &state->attached[kind]);
    if (!runtime->traits.state_holds_lists)
        free_state(runtime, state->attached, runtime->traits.extension_bytes);
    free_state(runtime, state, runtime->traits.state_bytes);
    cls->state = NULL;
}

static uintptr_t empty_initialize(db_object *self, db_selector selector, uintptr_t argument)
{
    (void)self, (void)selector, (void)argument;
    return 0;
}

// Reads the list itself: the strategy must not be asked about a class whose lists are not all in place.
static bool lacks_initialize(const db_class *metaclass)
{
    return !db_imp_named(metaclass->base[DB_METHODS].word, "initialize");
}

// methodizeClass
static db_status build_state(db_class *cls, struct db_lists categories)
{
    db_runtime *runtime = cls->runtime;
    db_method_list *base = cls->base[DB_METHODS].word;
    cls->state = allocate_state(runtime, runtime->traits.state_bytes);
    if (!cls->state || (base && !db_prepare_list(runtime, base)))
        return DB_NO_MEMORY;
    if (cls->is_metaclass && !db_instance_side(cls)->superclass && lacks_initialize(cls)) {
        db_status status =
            db_append_method(cls, runtime->known[DB_SELECTOR_INITIALIZE], empty_initialize, NULL);
        if (status != DB_OK)
            return status;
    }
    return db_attach_categories(cls, categories);
}

// All or nothing. The superclass is realized.
static db_status realize_pair(db_class *cls)
{
    db_class *sides[] = {cls, cls->isa};
    struct db_lists waiting[] = {db_unattached_for(cls), db_unattached_for(cls->isa)};
    if (build_state(cls->isa, waiting[1]) != DB_OK || build_state(cls, waiting[0]) != DB_OK) {
        db_release_class_state(cls);
        db_release_class_state(cls->isa);
        return DB_NO_MEMORY;
    }
    if (cls->superclass) {
        uint32_t inherited = cls->superclass->variable_offset + cls->superclass->variable_bytes;
        cls->variable_offset = (inherited + VARIABLE_ALIGNMENT - 1) / VARIABLE_ALIGNMENT * VARIABLE_ALIGNMENT;
    }
    for (size_t side = 0; side < 2; side++) {
        db_unattached_drop(sides[side]);
        db_link_class(sides[side]);
        DB_OBSERVE(cls->runtime, DB_EVENT_CLASS_REALIZED, .cls = sides[side]);
    }
    return DB_OK;
}

db_status db_realize(db_class *cls)
{
    cls = db_instance_side(cls);
    db_status status = cls->linked ? DB_OK : DB_INVALID_ARGUMENT;
    while (status == DB_OK && !cls->state) {
        db_class *highest = cls;
        while (highest->superclass && !highest->superclass->state)
            highest = highest->superclass;
        status = realize_pair(highest);
    }
    return status;
}

db_status db_lock_realized(db_class *cls)
{
    if (!cls || !cls->runtime)
        return DB_INVALID_ARGUMENT;
    db_lock(cls->runtime);
    db_status status = cls->state ? DB_OK : db_realize(cls);
    if (status != DB_OK)
        db_unlock(cls->runtime);
    return status;
}

db_status db_class_realize(db_class *cls)
{
    db_status status = db_lock_realized(cls);
    if (status == DB_OK)
        db_unlock(cls->runtime);
    return status;
}
