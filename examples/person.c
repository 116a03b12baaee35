// A Person class gains a category from a late image. In Objective-C the category would read:
//
//     @interface Person (Measurements) <Measurable>
//     @property(retain) Number *height, *weight;
//     + (NSUInteger)averageHeight;
//     @end
//
// A category cannot add instance variables, so the properties keep their values in associated objects.
#include <dispatchbench/dispatchbench.h>

#include <stdio.h>
#include <stdlib.h>

static db_runtime *runtime;
static db_class *number_class;
static const char height_key, weight_key; // only their addresses matter

static void check(db_status status)
{
    if (status != DB_OK) {
        fprintf(stderr, "person: %s\n", db_status_text(status));
        exit(EXIT_FAILURE);
    }
}

static db_selector selector(const char *name)
{
    db_selector result = db_selector_register(runtime, name);
    check(result ? DB_OK : DB_NO_MEMORY);
    return result;
}

static uintptr_t send(db_object *receiver, const char *name, uintptr_t argument)
{
    uintptr_t result = 0;
    check(db_send(receiver, selector(name), argument, &result));
    return result;
}

static db_object *create(db_class *cls)
{
    db_object *object = db_object_create(cls);
    check(object ? DB_OK : DB_NO_MEMORY);
    return object;
}

static unsigned *number_value(db_object *number)
{
    return db_object_variables(number, number_class);
}

static void store(db_object *person, const void *key, uintptr_t value)
{
    db_object *number = create(number_class);
    *number_value(number) = (unsigned)value;
    check(db_association_set(person, key, number, DB_ASSOCIATE_RETAIN_NONATOMIC));
    db_release(number);
}

static unsigned fetch(db_object *person, const void *key)
{
    db_object *number = NULL;
    check(db_association_get(person, key, NULL, &number));
    return number ? *number_value(number) : 0;
}

#define METHOD(name)                                                                                         \
    static uintptr_t name(__attribute__((unused)) db_object *self, __attribute__((unused)) db_selector sent, \
                          __attribute__((unused)) uintptr_t argument)

METHOD(number_dealloc)
{
    printf("released %u\n", *number_value(self));
    return 0;
}

METHOD(person_describe)
{
    puts("a person");
    return 0;
}

METHOD(measurements_describe)
{
    printf("a person of %u cm and %u kg\n", (unsigned)send(self, "height", 0),
           (unsigned)send(self, "weight", 0));
    return 0;
}

METHOD(height)
{
    return fetch(self, &height_key);
}

METHOD(set_height)
{
    store(self, &height_key, argument);
    return 0;
}

METHOD(weight)
{
    return fetch(self, &weight_key);
}

METHOD(set_weight)
{
    store(self, &weight_key, argument);
    return 0;
}

METHOD(average_height)
{
    return 170;
}

static db_image *create_image(const char *name)
{
    db_image *image = db_image_create(name, NULL);
    check(image ? DB_OK : DB_NO_MEMORY);
    return image;
}

static db_image *load_app(void)
{
    struct db_description number = {.name = "Number",
                                    .instance_methods = DB_METHOD_ARRAY({"dealloc", NULL, number_dealloc}),
                                    .variable_bytes = sizeof(unsigned)};
    struct db_description person = {.name = "Person",
                                    .instance_methods = DB_METHOD_ARRAY({"describe", NULL, person_describe})};
    db_image *image = create_image("App");
    check(db_image_add_class(image, NULL, &number, &number_class));
    check(db_image_add_class(image, NULL, &person, NULL));
    check(db_runtime_load(runtime, &image, 1));
    return image;
}

static db_image *load_plugin(db_class *person_class)
{
    struct db_description measurements = {
        .name = "Measurements",
        .instance_methods = DB_METHOD_ARRAY({"describe", NULL, measurements_describe},
                                            {"height", NULL, height}, {"setHeight:", NULL, set_height},
                                            {"weight", NULL, weight}, {"setWeight:", NULL, set_weight}),
        .class_methods = DB_METHOD_ARRAY({"averageHeight", NULL, average_height}),
        .protocols = DB_NAME_ARRAY("Measurable"),
        .properties = DB_NAME_ARRAY("height", "weight")};
    db_image *image = create_image("Plugin");
    check(db_image_add_category(image, person_class, &measurements, NULL));
    check(db_runtime_load(runtime, &image, 1));
    return image;
}

int main(void)
{
    check(db_runtime_create(NULL, &runtime));
    db_image *app = load_app();
    db_class *person_class = db_class_named(runtime, "Person");
    db_object *person = create(person_class);
    send(person, "describe", 0);

    // The object already exists, and its class's cache is warm.
    db_image *plugin = load_plugin(person_class);
    send(person, "setHeight:", 180);
    send(person, "setWeight:", 75);
    send(person, "describe", 0);
    printf("average height: %u cm\n", (unsigned)send(db_class_object(person_class), "averageHeight", 0));

    const char *names[2];
    size_t count = 0;
    check(db_class_list_protocols(person_class, names, 1, &count));
    printf("protocol: %s\n", names[0]);
    check(db_class_list_properties(person_class, names, 2, &count));
    printf("properties: %s, %s\n", names[0], names[1]);

    db_release(person); // releases both numbers too
    uint64_t leaked = db_runtime_destroy(runtime);
    db_image_destroy(plugin);
    db_image_destroy(app);
    return leaked ? EXIT_FAILURE : EXIT_SUCCESS;
}
