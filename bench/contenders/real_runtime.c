// A real Objective-C runtime as a contender: any library that speaks version 8 of GCC's module ABI.
//
// A lookup that nothing answers gives db_forward, so that it compares equal to a strategy's answer. Unlike a
// strategy's, it must not be called.
#include "contenders/packed_names.h"
#include "contenders/real_modules.h"
#include "contenders/stage.h"
#include "support/error.h"

#include <dlfcn.h>

struct real_stage {
    struct stage stage;
    struct stage_operations operations; // those that this library has
    struct real_modules built;
    db_object *instances;
    db_selector dealloc;

    void (*load_module)(struct real_module *module);
    void *(*find_class)(const char *name);
    unsigned char (*add_method)(db_class *cls, db_selector selector, db_imp body, const char *types);
    db_imp (*replace_method)(db_class *cls, db_selector selector, db_imp body, const char *types);
    void *(*find_method)(db_class *cls, db_selector selector);
    void (*exchange)(void *first_method, void *second_method);
    void (*add_thread)(void);
    void (*remove_thread)(void);
    db_selector (*register_selector)(const char *name);
    db_object *(*create_object)(db_class *cls, size_t extra_bytes);
    void *(*destroy_object)(db_object *object);
    void (*associate)(db_object *owner, const void *key, db_object *value, uintptr_t policy);
    db_object *(*associated)(db_object *owner, const void *key);
};

static struct real_stage *own(void *stage)
{
    return stage;
}

// Late images go last, so that their categories win.
static bool load(struct stage *stage, uint32_t first, uint32_t count)
{
    const struct real_stage *self = own(stage);
    const size_t *first_module = self->built.first_module;
    for (int late = 0; late <= 1; late++)
        for (uint32_t image = first; image < first + count; image++)
            for (size_t index = first_module[image];
                 stage->workload->images[image].late == late && index < first_module[image + 1]; index++)
                self->load_module(self->built.modules[index]);
    return true;
}

// ObjFW sets a class up when asked for it by name, which is work for the first send to do. So only a runtime
// that made its own copy is asked.
static struct call bind(struct stage *stage, uint32_t class_index, bool to_class, uint32_t reference)
{
    struct real_stage *self = own(stage);
    db_object *instance = &self->instances[class_index];
    if (!instance->isa) {
        struct real_class *cls = &self->built.classes[class_index];
        instance->isa = cls->dispatch_table ? (void *)cls : self->find_class(cls->name);
    }
    return (struct call){to_class ? db_class_object(instance->isa) : instance,
                         (db_selector)self->built.references[reference]};
}

static void destroy(struct stage *stage)
{
    real_modules_clear(&own(stage)->built);
    g_free(own(stage)->instances);
    g_free(stage);
}

static bool add_method(struct stage *stage, struct call call, db_imp body)
{
    return own(stage)->add_method(call.receiver->isa, call.selector, body, METHOD_TYPES);
}

static db_imp replace_method(struct stage *stage, struct call call, db_imp body)
{
    return own(stage)->replace_method(call.receiver->isa, call.selector, body, METHOD_TYPES);
}

static void *find_method(struct stage *stage, struct call call)
{
    return own(stage)->find_method(call.receiver->isa, call.selector);
}

static void exchange(struct stage *stage, void *first_method, void *second_method)
{
    own(stage)->exchange(first_method, second_method);
}

// GCC's runtime frees replaced tables at once unless it knows of a second thread.
static void *thread_begin(struct stage *stage)
{
    if (own(stage)->add_thread)
        own(stage)->add_thread();
    return stage;
}

static void thread_checkpoint(void *thread G_GNUC_UNUSED)
{
}

static void thread_end(void *thread)
{
    if (own(thread)->remove_thread)
        own(thread)->remove_thread();
}

// The runtime must count references itself, as it does for a class with no -retain of its own. ObjFW does so
// only for a class that has this marker.
static db_object *create_object(struct stage *stage, db_class *cls)
{
    struct real_stage *self = own(stage);
    self->dealloc = self->register_selector("dealloc");
    self->add_method(cls, self->dealloc, db_nil_method, METHOD_TYPES);
    self->add_method(cls, self->register_selector("_usesRuntimeRR"), db_nil_method, METHOD_TYPES);
    return self->create_object(cls, 0);
}

// A last release sends -dealloc. Without a message, libobjc2 would skip the object's associations.
static void destroy_object(struct stage *stage, db_object *object)
{
    if (!object)
        return;
    stage->lookup(object, own(stage)->dealloc)(object, own(stage)->dealloc, 0);
    own(stage)->destroy_object(object);
}

static bool associate(struct stage *stage, db_object *owner, const void *key, db_object *value)
{
    own(stage)->associate(owner, key, value, DB_ASSOCIATE_RETAIN_NONATOMIC);
    return true;
}

static db_object *associated(struct stage *stage, db_object *owner, const void *key)
{
    return own(stage)->associated(owner, key);
}

static void offer_associations(struct real_stage *self, void *library)
{
    self->register_selector = dlsym(library, "sel_registerName");
    self->create_object = dlsym(library, "class_createInstance");
    self->destroy_object = dlsym(library, "object_dispose");
    self->associate = dlsym(library, "objc_setAssociatedObject");
    self->associated = dlsym(library, "objc_getAssociatedObject");
    if (!self->add_method || !self->register_selector || !self->create_object || !self->destroy_object ||
        !self->associate || !self->associated)
        return;
    self->operations.create_object = create_object;
    self->operations.destroy_object = destroy_object;
    self->operations.associate = associate;
    self->operations.associated = associated;
}

static db_imp find_forwarder(db_object *receiver G_GNUC_UNUSED, db_selector selector G_GNUC_UNUSED)
{
    return db_forward;
}

static void install_forwarder(void *library)
{
    lookup_function *hook = dlsym(library, "__objc_msg_forward2");
    if (hook)
        *hook = find_forwarder;
    void (*set_handlers)(db_imp plain, db_imp structure) = dlsym(library, "objc_setForwardHandler");
    if (set_handlers)
        set_handlers(db_forward, db_forward);
}

// The library is never closed, since a runtime cannot be unloaded.
static void *open_runtime(const char *path, GError **error)
{
    g_autofree char *shown = printable(path);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        g_autofree char *cause = printable(dlerror());
        bad_input(error, "cannot load the runtime %s: %s", shown, cause);
        return NULL;
    }
    static const char *const required[] = {"__objc_exec_class", "objc_getClass", "objc_msg_lookup"};
    for (size_t index = 0; index < G_N_ELEMENTS(required); index++)
        if (!dlsym(library, required[index])) {
            bad_input(error, "%s is not an Objective-C runtime with GCC's module ABI: it does not export %s",
                      shown, required[index]);
            return NULL;
        }
    return library;
}

struct stage *real_runtime_stage_new(const char *library, const struct workload *workload,
                                     const struct bodies *bodies, GError **error)
{
    void *handle = open_runtime(library, error);
    if (!handle)
        return NULL;
    struct real_stage *self = g_new(struct real_stage, 1);
    *self = (struct real_stage){.stage = {.operations = &self->operations,
                                          .workload = workload,
                                          .lookup = dlsym(handle, "objc_msg_lookup"),
                                          .send = dlsym(handle, "objc_msgSend")},
                                .instances = g_new0(db_object, workload->class_count),
                                .load_module = dlsym(handle, "__objc_exec_class"),
                                .find_class = dlsym(handle, "objc_getClass"),
                                .add_method = dlsym(handle, "class_addMethod"),
                                .replace_method = dlsym(handle, "class_replaceMethod"),
                                .find_method = dlsym(handle, "class_getInstanceMethod"),
                                .exchange = dlsym(handle, "method_exchangeImplementations"),
                                .add_thread = dlsym(handle, "objc_thread_add"),
                                .remove_thread = dlsym(handle, "objc_thread_remove")};
    self->operations =
        (struct stage_operations){.load = load,
                                  .bind = bind,
                                  .destroy = destroy,
                                  .add_method = self->add_method ? add_method : NULL,
                                  .replace_method = self->replace_method ? replace_method : NULL,
                                  .find_method = self->find_method ? find_method : NULL,
                                  .exchange = self->exchange ? exchange : NULL,
                                  .thread_begin = thread_begin,
                                  .thread_checkpoint = thread_checkpoint,
                                  .thread_end = thread_end};
    offer_associations(self, handle);
    // GCC's runtime starts up when it is opened, and the others at their first module.
    self->load_module(real_module_new_empty());
    install_forwarder(handle);
    self->built = real_modules_new(workload, bodies, self->find_class);
    return &self->stage;
}
