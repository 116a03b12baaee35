// Prints the answer of a category's method.
#include <dispatchbench/dispatchbench.h>
#include <stdio.h>

static uintptr_t answer(db_object *self, db_selector selector, uintptr_t argument)
{
    return self && selector ? 2 * argument : 0;
}

int main(void)
{
    db_runtime *runtime;
    db_class *oracle;
    uintptr_t result;
    db_image *image = db_image_create("consumer", NULL);
    struct db_description category = {.name = "Answers",
                                      .class_methods = DB_METHOD_ARRAY({"double:", NULL, answer})};
    if (!image || db_runtime_create(NULL, &runtime) != DB_OK ||
        db_image_add_class(image, NULL, &(struct db_description){.name = "Oracle"}, &oracle) != DB_OK ||
        db_image_add_category(image, oracle, &category, NULL) != DB_OK ||
        db_runtime_load(runtime, &image, 1) != DB_OK ||
        db_send(db_class_object(oracle), db_selector_register(runtime, "double:"), 21, &result) != DB_OK)
        return 1;
    printf("%d\n", (int)result);
    db_runtime_destroy(runtime);
    db_image_destroy(image);
    return 0;
}
