// The data that a compiler would emit and a runtime works on.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct db_runtime db_runtime;
typedef struct db_strategy db_strategy;
typedef struct db_class db_class;

typedef enum db_status {
    DB_OK,
    DB_NO_MEMORY, // nothing is damaged, and the call may be repeated
    DB_INVALID_ARGUMENT,
    DB_DUPLICATE_CLASS,
    DB_MISSING_SUPERCLASS,
    DB_SUPERCLASS_CYCLE,
    DB_CATEGORY_HAS_VARIABLES,
    DB_METHOD_EXISTS,
    DB_UNRECOGNIZED_SELECTOR,
    DB_UNKNOWN_STRATEGY
} db_status;

const char *db_status_text(db_status status);

// Within one runtime, equal names give equal selectors. The rest is the strategy's choice. Never 0.
typedef uintptr_t db_selector;

// Anything that can receive a message: an instance or a class.
typedef struct db_object {
    db_class *isa;
} db_object;

// A method's body. Methods take one argument, which is enough to carry a number or a pointer.
typedef uintptr_t (*db_imp)(db_object *self, db_selector selector, uintptr_t argument);

typedef struct db_method {
    const char *name;
    const char *types;
    db_imp imp;
} db_method;

enum db_list_flags {
    DB_LIST_PREPARED = 1,  // the strategy has seen it
    DB_LIST_REWRITTEN = 2, // its pages are dirty, and it has been counted as memory
    DB_LIST_OWNED = 4      // the runtime allocated it, for an added method
};

// objc4's method_list_t. If two entries share a name, the first wins.
typedef struct db_method_list {
    uint32_t flags;
    uint32_t count;
    db_method methods[];
} db_method_list;

// Protocols or properties.
typedef struct db_name_list {
    size_t count;
    const char *names[];
} db_name_list;

enum db_list_kind {
    DB_METHODS,
    DB_PROPERTIES,
    DB_PROTOCOLS,
    DB_LIST_KINDS
};

// objc4's list_array_tt: no list, one list, or a block of them with bit 0 set. Newest first.
typedef struct db_list_array {
    void *word;
} db_list_array;

// The lists fill the end of the block, so that any spare room is at the front.
struct db_list_block {
    uint32_t count, capacity;
    void *slots[];
};

// How a list array grows, with the scratch space and table of waiting categories that go with it.
typedef enum db_policy {
    DB_POLICY_DEFAULT, // the strategy's own; in a strategy, headroom
    DB_POLICY_REALLOC_MEMMOVE,
    DB_POLICY_MALLOC_COPY,
    DB_POLICY_HEADROOM
} db_policy;

// objc4's class_rw_t: what a class gains when it is realized.
struct db_class_state {
    _Atomic uint8_t initialization;
    uint32_t strategy_bits;  // free for the strategy; starts as 0
    db_list_array *attached; // one for each db_list_kind; NULL until something is attached
    db_class *first_subclass, *next_sibling;
};

// A class or a metaclass. Images make them in pairs, the metaclass directly after its class.
struct db_class {
    db_class *isa;
    db_class *superclass;
    _Atomic uintptr_t cache[2];   // free for the strategy; starts as its `empty_cache`
    struct db_class_state *state; // NULL until realized
    db_runtime *runtime;          // NULL until its image is loaded
    const char *name;
    db_list_array base[DB_LIST_KINDS];        // its own lists: none or one of each kind
    uint32_t variable_offset, variable_bytes; // its instance variables, after its superclasses'
    bool is_metaclass;
    bool has_load, load_scheduled;
    bool has_waiting_categories;
    bool mapped, linked; // its name is known to the runtime; its superclasses are, too
};

static inline db_object *db_class_object(db_class *cls)
{
    return (db_object *)cls;
}

// A class itself, or the class of a metaclass.
static inline db_class *db_instance_side(db_class *cls)
{
    return cls - cls->is_metaclass;
}

struct db_lists {
    void *const *items;
    size_t count;
};

static inline struct db_lists db_list_array_view(const db_list_array *array)
{
    if (!((uintptr_t)array->word & 1))
        return (struct db_lists){&array->word, array->word != NULL};
    const struct db_list_block *block = (const void *)((const char *)array->word - 1);
    return (struct db_lists){block->slots + (block->capacity - block->count), block->count};
}

// A realized class's lists in search order: the newest category's first, its own last.
static inline struct db_lists db_class_lists(const db_class *cls, enum db_list_kind kind)
{
    const db_list_array *attached = cls->state->attached;
    return db_list_array_view(attached ? &attached[kind] : &cls->base[kind]);
}
