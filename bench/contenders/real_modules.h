// A workload as GCC would compile it: modules in version 8 of its ABI, built in memory.
//
// A runtime rewrites them in place and cannot unload them, so they last as long as the process.
#pragma once

#include "contenders/bodies.h"
#include "workload/workload.h"

// A selector reference. Once its module is loaded, its address is a SEL.
struct real_selector {
    const char *name, *types;
};

struct real_class {
    struct real_class *isa;
    const char *superclass_name, *name;
    long version;
    unsigned long flags;
    long instance_bytes;
    void *variables;
    struct real_method_list *methods;
    void *dispatch_table; // stays NULL under a runtime that works on its own copy of the class
    void *unused[9];      // GCC's structure has four more words, ObjFW's seven and libobjc2's nine
};

struct real_module {
    unsigned long version, bytes;
    const char *file;
    struct real_symbols *symbols;
};

struct real_modules {
    struct real_class *classes;        // indexed like the workload's `classes`
    struct real_selector **references; // like its `members`
    struct real_module **modules;      // in load order
    size_t *first_module;              // of each image, and then the number of modules
};

// `find_class` is objc_getClass. A class is renamed if the runtime has one of that name, such as Object.
struct real_modules real_modules_new(const struct workload *workload, const struct bodies *bodies,
                                     void *(*find_class)(const char *name));

struct real_module *real_module_new_empty(void);

// Frees the indexes, and leaves the modules.
void real_modules_clear(struct real_modules *modules);
