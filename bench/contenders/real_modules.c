#include "contenders/real_modules.h"
#include "contenders/packed_names.h"

enum {
    ABI_VERSION = 8,
    CLASS_FLAG = 1,
    METACLASS_FLAG = 2,
    // Definitions in one module. For each module GCC's runtime walks every class that it has, and does work
    // that grows with the square of the module's size. The sum is least near here.
    MODULE_LIMIT = 256
};

struct real_method_list {
    struct real_method_list *next;
    int count;
    struct real_method {
        const char *name, *types;
        db_imp body;
    } methods[];
};

struct real_protocol_list {
    struct real_protocol_list *next;
    size_t count;
};

struct real_category {
    const char *name, *class_name;
    struct real_method_list *instance_methods, *class_methods;
    struct real_protocol_list *protocols;
};

struct real_symbols {
    unsigned long reference_count;
    struct real_selector *references; // ended by a null name
    unsigned short class_count, category_count;
    void *definitions[]; // the classes, the categories, and a null list of static instances
};

struct compiler {
    const struct workload *workload;
    const struct bodies *bodies;
    struct real_modules built;
    struct packed_names names;
    uint32_t *list_of_name; // the newest method list that has each name, as its first member plus 1
    bool *class_emitted;
    GPtrArray *modules, *definitions;
};

// Some runtimes drop their pointers to a module's parts, which would then look like leaks.
static void *keep(void *block)
{
    static GPtrArray *kept;
    if (!kept)
        kept = g_ptr_array_new();
    g_ptr_array_add(kept, block);
    return block;
}

static void *allocate(size_t bytes)
{
    return keep(g_malloc0(bytes));
}

// A compiler refuses a method defined twice in one list, and the runtimes disagree on which would win.
static struct real_method_list *compile_methods(const struct compiler *compiler, struct span members)
{
    if (!members.count)
        return NULL;
    struct real_method_list *list = allocate(sizeof *list + members.count * sizeof list->methods[0]);
    for (uint32_t member = members.first; member < members.first + members.count; member++) {
        uint32_t *newest_list = &compiler->list_of_name[compiler->workload->members[member]];
        if (*newest_list != members.first + 1)
            list->methods[list->count++] = (struct real_method){
                compiler->names.of_member[member], METHOD_TYPES, body_at(compiler->bodies, member)};
        *newest_list = members.first + 1;
    }
    return list;
}

static void rename_taken_classes(const struct compiler *compiler, void *(*find_class)(const char *))
{
    for (uint32_t index = 0; index < compiler->workload->class_count; index++) {
        const char **name = &compiler->names.of_class[index];
        if (!find_class(*name))
            continue;
        do
            *name = keep(g_strdup_printf("%s_%u", *name, index));
        while (find_class(*name) || workload_find_class(compiler->workload, *name) != NO_CLASS);
    }
}

static void compile_class(const struct compiler *compiler, uint32_t index)
{
    const struct workload_class *classes = compiler->workload->classes, *source = &classes[index];
    const char **names = compiler->names.of_class;
    uint32_t root = index;
    while (classes[root].superclass != NO_CLASS)
        root = classes[root].superclass;

    struct real_class *cls = &compiler->built.classes[index], *metaclass = allocate(sizeof *metaclass);
    *cls = (struct real_class){.isa = metaclass,
                               .superclass_name = root == index ? NULL : names[source->superclass],
                               .name = names[index],
                               .flags = CLASS_FLAG,
                               .instance_bytes = sizeof(db_object),
                               .methods = compile_methods(compiler, source->members[INSTANCE_METHODS])};
    *metaclass = (struct real_class){.isa = (void *)names[root],
                                     .superclass_name = cls->superclass_name,
                                     .name = cls->name,
                                     .flags = METACLASS_FLAG,
                                     .instance_bytes = sizeof *cls,
                                     .methods = compile_methods(compiler, source->members[CLASS_METHODS])};
    g_ptr_array_add(compiler->definitions, cls);
}

// Superclasses go first: GCC's runtime holds back every module while one class lacks its superclass, and
// then treats them as one large module.
static void compile_with_superclasses(const struct compiler *compiler, uint32_t index, uint32_t image)
{
    if (index == NO_CLASS || compiler->class_emitted[index] ||
        compiler->workload->classes[index].image != image)
        return;
    compiler->class_emitted[index] = true;
    compile_with_superclasses(compiler, compiler->workload->classes[index].superclass, image);
    compile_class(compiler, index);
}

static void compile_category(const struct compiler *compiler, uint32_t index)
{
    const struct workload_category *source = &compiler->workload->categories[index];
    struct real_category *category = allocate(sizeof *category);
    category->name = compiler->names.of_category[index];
    category->class_name = compiler->names.of_class[source->class_index];
    category->instance_methods = compile_methods(compiler, source->members[INSTANCE_METHODS]);
    category->class_methods = compile_methods(compiler, source->members[CLASS_METHODS]);
    category->protocols = allocate(sizeof *category->protocols); // libobjc2 does not expect a null list
    g_ptr_array_add(compiler->definitions, category);
}

static struct real_selector *compile_references(const struct compiler *compiler, struct span members)
{
    struct real_selector *references = allocate((members.count + 1) * sizeof *references);
    for (uint32_t index = 0; index < members.count; index++) {
        references[index] =
            (struct real_selector){compiler->names.of_member[members.first + index], METHOD_TYPES};
        compiler->built.references[members.first + index] = &references[index];
    }
    return references;
}

static struct real_module *new_module(size_t definition_count)
{
    struct real_module *module = allocate(sizeof *module);
    *module =
        (struct real_module){ABI_VERSION, sizeof *module, "workload.m",
                             allocate(sizeof *module->symbols + (definition_count + 1) * sizeof(void *))};
    return module;
}

struct real_module *real_module_new_empty(void)
{
    return new_module(0);
}

// Shares an image's definitions, of which the first `class_count` are classes, among one or more modules.
static void emit_modules(const struct compiler *compiler, guint class_count, struct real_selector *references)
{
    const GPtrArray *definitions = compiler->definitions;
    guint next = 0;
    do {
        guint count = MIN(definitions->len - next, MODULE_LIMIT);
        struct real_module *module = new_module(count);
        struct real_symbols *symbols = module->symbols;
        symbols->references = next == 0 ? references : NULL;
        for (guint index = 0; index < count; index++, next++) {
            symbols->definitions[index] = definitions->pdata[next];
            ++*(next < class_count ? &symbols->class_count : &symbols->category_count);
        }
        g_ptr_array_add(compiler->modules, module);
    } while (next < definitions->len);
}

// These runtimes attach categories as they meet them. So a category goes with the latest of its own image,
// its class's, and that of the last one to attach to its class at start. Each list is in attach order.
static GSList **categories_by_image(const struct workload *workload)
{
    GSList **of_image = g_new0(GSList *, workload->image_count);
    g_autofree uint32_t *last_image = g_new0(uint32_t, workload->class_count);
    for (uint32_t place = 0; place < workload->category_count; place++) {
        uint32_t index = workload->attach_order[place];
        const struct workload_category *category = &workload->categories[index];
        if (category->class_index == NO_CLASS)
            continue;
        uint32_t image = MAX(category->image, workload->classes[category->class_index].image);
        if (!workload->images[category->image].late)
            image = last_image[category->class_index] = MAX(image, last_image[category->class_index]);
        of_image[image] = g_slist_prepend(of_image[image], GUINT_TO_POINTER(index));
    }
    for (uint32_t image = 0; image < workload->image_count; image++)
        of_image[image] = g_slist_reverse(of_image[image]);
    return of_image;
}

static void compile_images(const struct compiler *compiler)
{
    const struct workload *workload = compiler->workload;
    g_autofree GSList **categories = categories_by_image(workload);
    for (uint32_t index = 0; index < workload->image_count; index++) {
        const struct workload_image *image = &workload->images[index];
        g_ptr_array_set_size(compiler->definitions, 0);
        for (uint32_t cls = 0; cls < image->classes.count; cls++)
            compile_with_superclasses(compiler, image->classes.first + cls, index);
        for (const GSList *item = categories[index]; item; item = item->next)
            compile_category(compiler, GPOINTER_TO_UINT(item->data));
        g_slist_free(categories[index]);
        emit_modules(compiler, image->classes.count,
                     compile_references(compiler, image->selector_references));
        compiler->built.first_module[index + 1] = compiler->modules->len;
    }
}

struct real_modules real_modules_new(const struct workload *workload, const struct bodies *bodies,
                                     void *(*find_class)(const char *name))
{
    g_autofree uint32_t *list_of_name = g_new0(uint32_t, workload->name_count);
    g_autofree bool *class_emitted = g_new0(bool, workload->class_count);
    g_autoptr(GPtrArray) definitions = g_ptr_array_new();
    struct compiler compiler = {
        .workload = workload,
        .bodies = bodies,
        .built = {.classes = allocate(workload->class_count * sizeof(struct real_class)),
                  .references = g_new0(struct real_selector *, workload->member_count),
                  .first_module = g_new0(size_t, workload->image_count + 1)},
        .names = packed_names_new(workload),
        .list_of_name = list_of_name,
        .class_emitted = class_emitted,
        .modules = g_ptr_array_new(),
        .definitions = definitions};
    rename_taken_classes(&compiler, find_class);
    compile_images(&compiler);
    keep(g_steal_pointer(&compiler.names.text));
    packed_names_clear(&compiler.names);
    compiler.built.modules = (struct real_module **)g_ptr_array_free(compiler.modules, FALSE);
    return compiler.built;
}

void real_modules_clear(struct real_modules *modules)
{
    g_free(modules->references);
    g_free(modules->modules);
    g_free(modules->first_module);
    *modules = (struct real_modules){0};
}
