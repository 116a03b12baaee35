// Stands in front of the runtime's entry points, and writes down what changes the class graph.
#include "record/preload/recorder.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>

struct gcc_runtime runtime;

// Objects that the loader lists after this one were loaded late.
static const struct link_map *last_start_object;

static void *find_symbol(const char *name)
{
    void *symbol = dlsym(RTLD_NEXT, name);
    // A program may have opened the runtime privately, with a plug-in.
    void *library = symbol ? NULL : dlopen("libobjc.so.4", RTLD_LAZY | RTLD_NOLOAD);
    return library ? dlsym(library, name) : symbol;
}

static void start_once(void)
{
    int saved_errno = errno;
    runtime = (struct gcc_runtime){
        .load_module = find_symbol("__objc_exec_class"),
        .look_up = find_symbol("objc_msg_lookup"),
        .look_up_super = find_symbol("objc_msg_lookup_super"),
        .add_method = find_symbol("class_addMethod"),
        .register_class = find_symbol("objc_registerClassPair"),
        .selector_name = find_symbol("sel_getName"),
        .lock = find_symbol("objc_mutex_lock"),
        .try_lock = find_symbol("objc_mutex_trylock"),
        .unlock = find_symbol("objc_mutex_unlock"),
        .mutex = find_symbol("__objc_runtime_mutex"),
    };
    for (last_start_object = _r_debug.r_map; last_start_object->l_next;)
        last_start_object = last_start_object->l_next;
    // Other runtimes have the same entry points, but lay classes out differently.
    if (runtime.mutex)
        process_start();
    errno = saved_errno;
}

// The runtime's own constructors arrive here before this library's would have run.
static void start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
}

static void start_at_send(void)
{
    start();
    process_note_missed_send();
}

static void add_methods(enum event_kind kind, const struct gcc_method_list *list, bool loaded)
{
    for (; list; list = list->next)
        for (const struct gcc_method *method = list->methods; method < list->methods + list->count; method++)
            if (method->name)
                journal_add(kind, 0, list, loaded ? runtime.selector_name(method->selector) : method->name,
                            "");
}

static void add_protocols(const struct gcc_protocol_list *list)
{
    for (; list; list = list->next)
        for (size_t index = 0; index < list->count; index++)
            journal_add(EVENT_PROTOCOL, 0, NULL, list->protocols[index]->name, "");
}

static void add_class(const struct gcc_class *class, bool loaded)
{
    const char *superclass = !class->superclass ? ""
                             : loaded           ? class->superclass->name
                                                : class->superclass_name;
    journal_add(EVENT_CLASS, 0, NULL, class->name, superclass);
    add_methods(EVENT_INSTANCE_METHOD, class->methods, loaded);
    add_methods(EVENT_CLASS_METHOD, class->isa->methods, loaded);
    add_protocols(class->protocols);
}

static void add_symbols(const struct gcc_symbols *symbols)
{
    for (size_t index = 0; index < symbols->class_count; index++)
        add_class(symbols->definitions[index], false);
    for (size_t index = 0; index < symbols->category_count; index++) {
        const struct gcc_category *category = symbols->definitions[symbols->class_count + index];
        journal_add(EVENT_CATEGORY, 0, NULL, category->name, category->class_name);
        add_methods(EVENT_INSTANCE_METHOD, category->instance_methods, false);
        add_methods(EVENT_CLASS_METHOD, category->class_methods, false);
        add_protocols(category->protocols);
    }
    for (const struct gcc_selector *selector = symbols->references; selector && selector->name; selector++)
        journal_add(EVENT_REFERENCE, 0, NULL, selector->name, "");
}

static void add_module(const struct gcc_module *module)
{
    struct dl_find_object found;
    const struct link_map *object = _dl_find_object((void *)module, &found) == 0 ? found.dlfo_link_map : NULL;
    // A module built in memory has no file, and counts as an addition.
    const char *path = !object ? "" : *object->l_name ? object->l_name : spool->program;
    while (object && object != last_start_object)
        object = object->l_next;
    if (!journal_begin())
        return;
    sends_note_change(object ? EVENT_START_MODULE : EVENT_LATE_MODULE, path, NULL);
    add_symbols(module->symbols);
    journal_end();
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): the runtime's name for it
HOOK void __objc_exec_class(const struct gcc_module *module)
{
    start();
    // Loading overwrites the names, and runs +load methods whose sends must come after the module.
    if (spool && module->version == GCC_MODULE_VERSION)
        add_module(module);
    runtime.load_module(module);
}

HOOK void *objc_msg_lookup(const struct gcc_object *receiver, const struct gcc_selector *selector)
{
    if (!spool) // a recorded process has started already
        start_at_send();
    void *implementation = runtime.look_up(receiver, selector);
    if (spool && receiver)
        sends_record(receiver->isa, selector, implementation, __builtin_return_address(0));
    return implementation;
}

// As in Apple's log, a super send counts as a send to the class where its lookup begins.
HOOK void *objc_msg_lookup_super(const struct gcc_super *super, const struct gcc_selector *selector)
{
    if (!spool)
        start_at_send();
    void *implementation = runtime.look_up_super(super, selector);
    if (spool && super->receiver)
        sends_record(super->start, selector, implementation, __builtin_return_address(0));
    return implementation;
}

HOOK unsigned char class_addMethod(const struct gcc_class *class, const struct gcc_selector *selector,
                                   void *implementation, const char *types)
{
    start();
    unsigned char added = runtime.add_method(class, selector, implementation, types);
    // A class in construction is written down whole, when it is registered.
    if (!added || !spool || (class->flags & GCC_IN_CONSTRUCTION))
        return added;
    const char *name = runtime.selector_name(selector);
    if (journal_begin()) {
        sends_note_change(EVENT_ADDITION, "", selector);
        journal_add(EVENT_CATEGORY, 0, NULL, "AddedWhileRunning", class->name);
        journal_add(class->flags & GCC_METACLASS ? EVENT_CLASS_METHOD : EVENT_INSTANCE_METHOD, 0,
                    find_implementer(class, selector->id, implementation).list, name, "");
        journal_end();
    }
    return added;
}

HOOK void objc_registerClassPair(const struct gcc_class *class)
{
    start();
    bool was_in_construction = spool && class && (class->flags & GCC_IN_CONSTRUCTION);
    runtime.register_class(class);
    if (!was_in_construction || (class->flags & GCC_IN_CONSTRUCTION))
        return;
    runtime.lock(*runtime.mutex);
    if (journal_begin()) {
        sends_note_change(EVENT_ADDITION, "", NULL);
        add_class(class, true);
        journal_end();
    }
    runtime.unlock(*runtime.mutex);
}
