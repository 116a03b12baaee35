// Saves the classes of the running system's frameworks as a workload, through the runtime's public calls.
// Usage: save-base LIBRARY...
#include "common.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#ifdef __APPLE__
#include <objc/runtime.h>
#else // each of the other runtimes has these, in a header of its own
typedef struct objc_class *Class;
typedef struct objc_method *Method;
typedef const struct objc_selector *SEL;
int objc_getClassList(Class *classes, int count);
const char *class_getName(Class cls);
Class class_getSuperclass(Class cls);
Method *class_copyMethodList(Class cls, unsigned *count);
Method class_getInstanceMethod(Class cls, SEL selector);
void *method_getImplementation(Method method);
SEL method_getName(Method method);
const char *sel_getName(SEL selector);
#define object_getClass(object) (*(Class *)(object))
#endif

struct entry {
    const char *name, *image;
    Class cls;
};

// Each of these structures starts with its name.
static int by_name(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

static int by_image(const void *first, const void *second)
{
    int order = strcmp(((const struct entry *)first)->image, ((const struct entry *)second)->image);
    return order ? order : by_name(first, second);
}

// Returns how many are left.
static size_t sort_distinct(void *items, size_t count, size_t size)
{
    qsort(items, count, size, by_name);
    char *bytes = items;
    size_t kept = 0;
    for (size_t index = 0; index < count; index++)
        if (kept == 0 || by_name(bytes + (kept - 1) * size, bytes + index * size) != 0)
            memmove(bytes + kept++ * size, bytes + index * size, size);
    return kept;
}

// GCC's runtime copies a root class's instance methods to its metaclass.
static bool is_copy(Class root, Method method)
{
    Method original = root ? class_getInstanceMethod(root, method_getName(method)) : NULL;
    return original && method_getImplementation(original) == method_getImplementation(method);
}

static void write_methods(FILE *file, const char *key, Class cls, Class root)
{
    unsigned count = 0;
    Method *methods = class_copyMethodList(cls, &count);
    const char **names = allocate(count, sizeof *names);
    size_t kept = 0;
    for (unsigned index = 0; index < count; index++)
        if (!is_copy(root, methods[index]))
            names[kept++] = sel_getName(method_getName(methods[index]));
    kept = sort_distinct(names, kept, sizeof *names);
    fprintf(file, ",\"%s\":[", key);
    for (size_t index = 0; index < kept; index++) {
        fputs(index ? "," : "", file);
        write_json_string(file, names[index]);
    }
    fputc(']', file);
    free(names);
    free(methods);
}

static void write_class(FILE *file, Class cls, const struct entry *known, size_t count)
{
    fputs("\n{\"name\":", file);
    write_json_string(file, class_getName(cls));
    // A generic Swift superclass is in no list.
    Class superclass = class_getSuperclass(cls);
    while (superclass &&
           !bsearch(&(const char *){class_getName(superclass)}, known, count, sizeof *known, by_name))
        superclass = class_getSuperclass(superclass);
    if (superclass) {
        fputs(",\"superclass\":", file);
        write_json_string(file, class_getName(superclass));
    }
    write_methods(file, "instance_methods", cls, NULL);
#ifdef __APPLE__
    write_methods(file, "class_methods", object_getClass((id)cls), NULL);
#else
    write_methods(file, "class_methods", object_getClass(cls), superclass ? NULL : cls);
#endif
    fputc('}', file);
}

static const char *image_of(Class cls)
{
    Dl_info place;
    if (!dladdr((const void *)cls, &place) || !place.dli_fname)
        return "made while running";
    const char *slash = strrchr(place.dli_fname, '/');
    return slash ? slash + 1 : place.dli_fname;
}

int main(int argc, char **argv)
{
    for (int index = 1; index < argc; index++)
        if (!dlopen(argv[index], RTLD_LAZY | RTLD_GLOBAL))
            fail("%s\nName the libraries to load with FRAMEWORKS=...", dlerror());
    int room = objc_getClassList(NULL, 0);
    Class *classes = allocate((size_t)room, sizeof *classes);
    int listed = objc_getClassList(classes, room);
    size_t count = (size_t)(listed < room ? listed : room);
    struct entry *known = allocate(count, sizeof *known), *sorted = allocate(count, sizeof *sorted);
    for (size_t index = 0; index < count; index++)
        known[index] =
            (struct entry){class_getName(classes[index]), image_of(classes[index]), classes[index]};
    count = sort_distinct(known, count, sizeof *known);
    if (count == 0)
        fail("the runtime has no classes");
    qsort(memcpy(sorted, known, count * sizeof *known), count, sizeof *sorted, by_image);

    FILE *file = output_begin("base");
    fputs("{\"format\":\"dispatchbench-workload\",\"version\":1,\"name\":\"base\",\"images\":[", file);
    for (size_t index = 0; index < count; index++) {
        if (index > 0 && strcmp(sorted[index].image, sorted[index - 1].image) == 0) {
            fputc(',', file);
        } else {
            fputs(index ? "]},\n{\"name\":" : "\n{\"name\":", file);
            write_json_string(file, sorted[index].image);
            fputs(",\"prelinked\":true,\"classes\":[", file);
        }
        write_class(file, sorted[index].cls, known, count);
    }
    fputs("]}]}\n", file);
    printf("Found %zu classes\n", count);
    output_finish(file, "base");
    return 0;
}
