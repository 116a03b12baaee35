// Images: what a compiler and linker would hand to the runtime. Building one is not the runtime's work, and
// counts towards neither its time nor its memory.
//
// Names are used in place, as a binary's are, and must outlive the runtime. Arrays are copied.
#pragma once

#include <dispatchbench/heap.h>

typedef struct db_image db_image;

struct db_methods {
    const db_method *items;
    size_t count;
};

struct db_names {
    const char *const *items;
    size_t count;
};

// DB_METHOD_ARRAY({"run", NULL, run}, {"stop", NULL, stop}) and DB_NAME_ARRAY("height", "weight").
#define DB_METHOD_ARRAY(...)                                                                                 \
    ((struct db_methods){(const db_method[]){__VA_ARGS__},                                                   \
                         sizeof((const db_method[]){__VA_ARGS__}) / sizeof(db_method)})
#define DB_NAME_ARRAY(...)                                                                                   \
    ((struct db_names){(const char *const[]){__VA_ARGS__},                                                   \
                       sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *)})

// A class or a category.
struct db_description {
    const char *name;
    struct db_methods instance_methods, class_methods;
    struct db_names protocols, properties, class_properties;
    uint32_t variable_bytes; // instance variables, beyond the superclass's; a category cannot have any
};

// objc4's category_t.
typedef struct db_category {
    const char *name;
    db_class *cls;                 // NULL if the class is missing: the category is then skipped
    void *lists[2][DB_LIST_KINDS]; // for the class, then for the metaclass; any may be NULL
    bool has_load, load_scheduled;
    bool marked;         // the loader's, while it checks an order
    uint8_t sides_added; // how far the loader has come
} db_category;

// `gate` may be NULL. Returns NULL when out of memory.
db_image *db_image_create(const char *name, const struct db_allocation_gate *gate);
void db_image_destroy(db_image *image); // if a runtime holds it, it goes when the runtime does
const char *db_image_name(const db_image *image);

// Add classes and categories in link order, before the image is loaded. The last argument may be NULL.
// For a class that comes before its superclass, pass NULL and assign its `superclass` field before loading.
db_status db_image_add_class(db_image *image, db_class *superclass, const struct db_description *description,
                             db_class **cls);
db_status db_image_add_category(db_image *image, db_class *cls, const struct db_description *description,
                                db_category **category);

// Gives the image its selector references, once. Loading turns (*references)[i] into names[i]'s selector.
db_status db_image_set_selector_references(db_image *image, struct db_names names,
                                           const db_selector **references);

// Does the linker's part of making small method lists, after which nothing can be added. Only
// `objc4-951-small` reads them. It makes this call itself for an image that lacks them, so call it beforehand
// to keep that time and memory out of a measurement.
db_status db_image_make_small_lists(db_image *image);
