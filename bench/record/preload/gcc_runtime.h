// GCC's Objective-C runtime as the recorder sees it: version 8 of the module ABI, and a few functions.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Until the runtime has loaded a module, `name` is in use wherever there is a choice.
struct gcc_selector {
    union {
        uintptr_t id;
        const char *name;
    };
    const char *types;
};

struct gcc_method {
    union {
        const struct gcc_selector *selector;
        const char *name;
    };
    const char *types;
    void *implementation;
};

struct gcc_method_list {
    const struct gcc_method_list *next;
    int count;
    struct gcc_method methods[];
};

struct gcc_protocol {
    void *isa;
    const char *name;
};

struct gcc_protocol_list {
    const struct gcc_protocol_list *next;
    size_t count;
    const struct gcc_protocol *protocols[];
};

enum {
    GCC_MODULE_VERSION = 8,
    GCC_METACLASS = 0x2,
    GCC_IN_CONSTRUCTION = 0x10
};

struct gcc_class {
    const struct gcc_class *isa;
    union {
        const struct gcc_class *superclass;
        const char *superclass_name;
    };
    const char *name;
    long version;
    unsigned long flags;
    long instance_size;
    void *variables;
    const struct gcc_method_list *methods;
    void *dispatch_table, *subclasses, *sibling;
    const struct gcc_protocol_list *protocols;
};

struct gcc_category {
    const char *name, *class_name;
    const struct gcc_method_list *instance_methods, *class_methods;
    const struct gcc_protocol_list *protocols;
};

struct gcc_symbols {
    unsigned long reference_count;
    const struct gcc_selector *references; // ended by a null name
    unsigned short class_count, category_count;
    const void *definitions[]; // classes, then categories
};

struct gcc_module {
    unsigned long version, size;
    const char *name;
    const struct gcc_symbols *symbols;
};

struct gcc_object {
    const struct gcc_class *isa;
};

struct gcc_super {
    const struct gcc_object *receiver;
    const struct gcc_class *start;
};

extern struct gcc_runtime {
    void (*load_module)(const struct gcc_module *module);
    void *(*look_up)(const struct gcc_object *receiver, const struct gcc_selector *selector);
    void *(*look_up_super)(const struct gcc_super *super, const struct gcc_selector *selector);
    unsigned char (*add_method)(const struct gcc_class *class, const struct gcc_selector *selector,
                                void *implementation, const char *types);
    void (*register_class)(const struct gcc_class *class);
    const char *(*selector_name)(const struct gcc_selector *selector); // takes `mutex`
    int (*lock)(void *mutex), (*try_lock)(void *mutex), (*unlock)(void *mutex);
    void **mutex; // recursive; held while +load and +initialize run
} runtime;
