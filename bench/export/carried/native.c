// The machine's own runtime as a contender. The clock starts when the loader has mapped and relocated a
// library, since the models have no loader.
#include "common.h"
#include "contender.h"

#include <dlfcn.h>

static const struct plan *plan;
static const char *folder;
static bool is_timing;
static double started;

#ifdef __APPLE__
#include <mach-o/dyld.h>
#include <objc/runtime.h>

// dyld makes this call for each new image, and then hands them all to the runtime.
static void image_arrived(const struct mach_header *header __attribute__((unused)),
                          intptr_t slide __attribute__((unused)))
{
    if (is_timing) {
        touch_new_images();
        started = now();
    }
}

static method_body lookup(void *receiver, const void *selector)
{
    return (method_body)(uintptr_t)class_getMethodImplementation(object_getClass(receiver), (SEL)selector);
}

// objc_getClass would realize it.
static void *class_named(const char *name)
{
    return dlsym(RTLD_DEFAULT, format_text("OBJC_CLASS_$_%s", name));
}
#else
method_body lookup(void *receiver, const void *selector) __asm__("objc_msg_lookup");
void *class_named(const char *name) __asm__("objc_lookUpClass");

// Each library makes this call, and the runtime's work comes between them.
void library_arrived(void)
{
    if (is_timing && started == 0) {
        touch_new_images();
        started = now();
    }
}
#endif

void contender_open(const struct plan *opened, const char *name)
{
    plan = opened;
    folder = name;
#ifndef LAUNCHED
    is_timing = true;
#ifdef __APPLE__
    _dyld_register_func_for_add_image(image_arrived);
#endif
#elif defined(__APPLE__)
    (void)image_arrived;
#endif
}

double contender_load(struct contender *contender, uint32_t library)
{
    const struct plan_library *libraries = plan_array(plan, PLAN_LIBRARIES);
    char *path = format_text("%s/%s", folder, plan_text(plan, libraries[library].file));
    bool is_main = library == plan->main_library;
    started = 0;
    // A launched program is its own main library.
    void *handle = dlopen(is_main && !is_timing ? NULL : path, RTLD_NOW | RTLD_GLOBAL);
    double time = now() - started;
    if (!handle)
        fail("%s", dlerror());
    if (is_timing && started == 0)
        fail("the loader did not announce %s", path);
    if (is_main)
        *contender = (struct contender){lookup, ((selectors_function *)dlsym(handle, "sent_selectors"))(),
                                        (sites_function *)dlsym(handle, "send_from_sites")};
    return time;
}

void *contender_class(uint32_t index)
{
    const char *name =
        plan_text(plan, ((const struct plan_holder *)plan_array(plan, PLAN_CLASSES))[index].name);
    void *cls = class_named(name);
    if (!cls)
        fail("the runtime has no class %s", name);
    return cls;
}
