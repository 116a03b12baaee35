// What the files of attach/ share. Unless it says otherwise, a function here needs the runtime locked.
#pragma once

#include "internal.h"
#include "pointer_array.h"
#include "small_lists.h"

#include <dispatchbench/dispatchbench.h>

struct db_image {
    const char *name;
    db_heap heap;
    struct db_arena class_arena, list_arena; // apart, as a binary's writable and constant data are
    struct db_pointer_array classes, categories;
    struct db_pointer_array load_classes, load_categories; // those with +load
    db_selector *references;
    size_t reference_count;
    bool has_small_lists;
    db_selector *method_references; // for the names in small lists that are not among `references`
    size_t method_reference_count;

    // How far loading has come, so that it can carry on after running out of memory.
    db_runtime *runtime;
    db_image *next_in_runtime;
    bool is_listed, classes_mapped, references_registered;
    bool is_spent, ends_with_runtime; // its runtime was destroyed first; it was destroyed first
};

struct db_class_table {
    db_class **classes;
    uint8_t *marks; // 0 for an empty slot
    size_t count, capacity;
};

struct db_load_queue {
    struct db_pointer_array items; // pairs: a class or category, then its +load
    size_t called;
};

// A runtime as attach/ sees it.
struct db_full_runtime {
    db_runtime dispatch;
    void *user_data;
    db_image *images;
    bool launched;
    struct db_class_table classes;
    struct db_pointer_map unattached;

    pthread_mutex_t load_lock; // recursive; taken before the runtime's lock
    struct db_load_queue class_loads, category_loads;
    bool calling_loads;

    pthread_mutex_t object_lock; // guards the two below, and nothing is locked inside it
    db_heap object_heap;
    struct db_pointer_map associations;
};

DB_INLINE struct db_full_runtime *db_full(db_runtime *runtime)
{
    return (struct db_full_runtime *)runtime;
}

DB_INLINE bool db_holds_kind(const db_class *cls, enum db_list_kind kind)
{
    if (!cls->is_metaclass || kind == DB_METHODS)
        return true;
    const struct db_traits *traits = &cls->runtime->traits;
    return kind == DB_PROPERTIES ? traits->has_class_properties : traits->gives_protocols_to_metaclass;
}

// attach_lists.c: undoes an attach, with no allocation.
void db_detach_lists(db_list_array *array, size_t count);

// image.c: the body of the first method of that name in a list, which may be NULL.
db_imp db_imp_named(const db_method_list *list, const char *name);

// image.c: the image's method lists, by an index below twice its number of classes and categories. Any may be
// NULL.
db_method_list *db_image_list(const db_image *image, size_t index);

DB_INLINE size_t db_image_list_count(const db_image *image)
{
    return 2 * (image->classes.count + image->categories.count);
}

// class_table.c. Insertion needs room reserved, and is false for a duplicate. Insertions may be undone in
// any order, but all later ones must be undone too before the table is next used.
bool db_class_table_reserve(db_heap *heap, struct db_class_table *table, size_t extra);
bool db_class_table_insert(struct db_class_table *table, db_class *cls);
void db_class_table_undo_insert(struct db_class_table *table, const db_class *cls);
db_class *db_class_table_find(const struct db_class_table *table, const char *name);
void db_class_table_release(db_heap *heap, struct db_class_table *table);

// unattached.c: categories that wait for a class or metaclass, oldest first.
bool db_unattached_add(db_class *cls, db_category *category);
struct db_lists db_unattached_for(db_class *cls);
void db_unattached_drop(db_class *cls);

// categories.c
db_status db_attach_categories(db_class *cls, struct db_lists categories);
db_status db_add_category_side(db_category *category, bool to_metaclass);
db_status db_attach_to_class(db_class *cls, enum db_list_kind kind, void *const *lists, size_t count);
void db_announce_lists(db_class *cls, size_t count);

// realize.c
db_status db_realize(db_class *cls);
db_status db_lock_realized(db_class *cls); // call it unlocked; it returns locked only on success
bool db_ensure_attached_lists(db_class *cls);
void db_release_class_state(db_class *cls);

// introspection.c
db_method_handle db_own_method(db_class *cls, db_selector selector);

// mutation.c
db_status db_append_method(db_class *cls, db_selector selector, db_imp imp, const char *types);
void db_release_added_methods(db_class *cls);

// load_methods.c: call it unlocked.
db_status db_run_load_methods(db_image *image);

// objects.c: these need `object_lock` instead.
bool db_pool_retain(db_pool *pool, db_object *object);
void db_note_association(db_object *owner);
