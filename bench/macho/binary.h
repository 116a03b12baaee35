// The Objective-C classes and categories of one Mach-O file, before they are joined with those of others.
#pragma once

#include "macho/macho.h"
#include "workload/workload.h"

// A class as another structure points to it. Exactly one of the fields is set, or none for no class.
struct class_reference {
    const char *name;   // it lies in the same file
    const char *symbol; // it is imported
};

// A class or a category.
struct declaration {
    const char *name;
    struct class_reference base;       // a class's superclass, or a category's class
    struct span members[MEMBER_KINDS]; // in the binary's `names`
};

struct binary {
    char *name; // of the file, without its folder
    GBytes *contents;
    GStringChunk *made_up_names;
    const char *architecture, *install_name;
    enum macho_kind kind;
    GPtrArray *libraries, *links; // as in struct macho
    GArray *classes, *categories; // of struct declaration, in link order
    GPtrArray *names;
    struct span selector_references; // in `names`
    GHashTable *exported_classes;    // symbol -> name
    bool late;
    guint attach_rank; // the binary with the lowest attaches its categories first
};

// Errors start with `path`, which is not opened.
struct binary *binary_read(const char *path, GBytes *contents, struct architecture_choice choice,
                           GError **error);
void binary_free(struct binary *binary);

// The name that a class has at run time, as far as its symbol tells.
const char *class_name_of_symbol(const char *symbol);
