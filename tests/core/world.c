#include "core/world.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MEMBER_LIMIT = 256,
    LOG_BYTES = 1 << 16
};

const db_strategy *strategy;
db_runtime *runtime;

// Something to destroy after the runtime: an image, or else a string.
struct possession {
    struct possession *next;
    db_image *image;
    char text[];
};

static struct {
    struct possession *possessions;
    const char *labels[BODY_COUNT];
    db_imp actions[BODY_COUNT];
    size_t label_count;
    char log[LOG_BYTES];
    size_t log_length;
} world;
static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;

static struct possession *possess(size_t text_bytes)
{
    struct possession *possession = calloc(1, sizeof *possession + text_bytes);
    assert_non_null(possession);
    possession->next = world.possessions;
    world.possessions = possession;
    return possession;
}

char *text(const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *result = possess(bytes)->text;
    vsnprintf(result, bytes, format, again);
    va_end(again);
    va_end(arguments);
    return result;
}

struct db_names numbered_names(size_t first, size_t count)
{
    enum {
        LONGEST = 24
    };
    const char **names = (void *)possess(count * sizeof *names)->text;
    char *bytes = possess(count * LONGEST)->text;
    for (size_t index = 0; index < count; index++) {
        names[index] = bytes;
        bytes += snprintf(bytes, LONGEST, "n%zu:", first + index) + 1;
    }
    return (struct db_names){names, count};
}

static void world_end(void)
{
    uint64_t leaked = runtime ? db_runtime_destroy(runtime) : 0;
    runtime = NULL;
    for (struct possession *at = world.possessions, *next; at; at = next) {
        next = at->next;
        if (at->image)
            db_image_destroy(at->image);
        free(at);
    }
    memset(&world, 0, sizeof world);
    assert_int_equal(leaked, 0);
}

db_status world_try_restart(struct db_runtime_options options)
{
    world_end();
    options.strategy = strategy;
    db_runtime *created = NULL;
    db_status status = db_runtime_create(&options, &created);
    runtime = status == DB_OK ? created : NULL;
    return status;
}

void world_restart(struct db_runtime_options options)
{
    assert_ok(world_try_restart(options));
}

int world_set_up(void **state __attribute__((unused)))
{
    world_restart((struct db_runtime_options){0});
    return 0;
}

int world_tear_down(void **state __attribute__((unused)))
{
    world_end();
    return 0;
}

int run_for_strategies(const char *prefix, const struct CMUnitTest *tests, size_t count)
{
    int runs = 0, failures = 0;
    for (const db_strategy *const *each = db_strategies; *each; each++) {
        if (strncmp((*each)->name, prefix, strlen(prefix)) != 0)
            continue;
        strategy = *each;
        print_message("strategy %s\n", strategy->name);
        failures += _cmocka_run_group_tests(strategy->name, tests, count, NULL, NULL);
        runs++;
    }
    return failures || !runs;
}

void log_call(const char *label)
{
    pthread_mutex_lock(&log_lock);
    size_t room = LOG_BYTES - world.log_length;
    size_t length =
        (size_t)snprintf(world.log + world.log_length, room, "%s%s", world.log_length ? ", " : "", label);
    world.log_length += length < room ? length : room - 1;
    pthread_mutex_unlock(&log_lock);
}

const char *take_calls(void)
{
    const char *calls = text("%s", world.log);
    world.log[world.log_length = 0] = '\0';
    return calls;
}

static void log_body(const char *label, const db_object *self)
{
    const char *receiver = strstr(label, " initialize]") ? self->isa->name : NULL;
    if (!receiver || (strcspn(label + 2, "( ") == strlen(receiver) &&
                      strncmp(label + 2, receiver, strlen(receiver)) == 0)) {
        log_call(label);
        return;
    }
    char line[128];
    snprintf(line, sizeof line, "%s for %s", label, receiver);
    log_call(line);
}

__attribute__((noinline)) static uintptr_t run_body(db_object *self, db_selector sent, uintptr_t argument,
                                                    size_t number)
{
    if (world.labels[number])
        log_body(world.labels[number], self);
    return world.actions[number] ? world.actions[number](self, sent, argument) : number;
}

// Bodies need different addresses, so the preprocessor writes 1,024 of them, named in hexadecimal.
// clang-format off
#define SIXTEEN(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) \
                      X(n##8) X(n##9) X(n##a) X(n##b) X(n##c) X(n##d) X(n##e) X(n##f)
#define PAGE(X, n) SIXTEEN(X, n##0) SIXTEEN(X, n##1) SIXTEEN(X, n##2) SIXTEEN(X, n##3) \
                   SIXTEEN(X, n##4) SIXTEEN(X, n##5) SIXTEEN(X, n##6) SIXTEEN(X, n##7) \
                   SIXTEEN(X, n##8) SIXTEEN(X, n##9) SIXTEEN(X, n##a) SIXTEEN(X, n##b) \
                   SIXTEEN(X, n##c) SIXTEEN(X, n##d) SIXTEEN(X, n##e) SIXTEEN(X, n##f)
#define EVERY_BODY(X) PAGE(X, 0x0) PAGE(X, 0x1) PAGE(X, 0x2) PAGE(X, 0x3)
#define DEFINE_BODY(n) \
    static uintptr_t body_##n(db_object *self, db_selector sent, uintptr_t argument) \
    { return run_body(self, sent, argument, (n) % BODY_COUNT); }
#define NAME_BODY(n) body_##n,
EVERY_BODY(DEFINE_BODY)
static const db_imp bodies[] = {EVERY_BODY(NAME_BODY)};
// clang-format on

db_imp numbered_body(size_t number)
{
    return bodies[number % BODY_COUNT];
}

db_imp new_body(const char *label)
{
    assert_true(world.label_count < BODY_COUNT);
    world.labels[world.label_count] = label;
    return bodies[world.label_count++];
}

static size_t body_number(const char *label)
{
    for (size_t number = 0; number < world.label_count; number++)
        if (strcmp(world.labels[number], label) == 0)
            return number;
    fail_msg("no body is labelled %s", label);
    return 0;
}

db_imp body(const char *label)
{
    return bodies[body_number(label)];
}

void set_action(const char *label, db_imp action)
{
    world.actions[body_number(label)] = action;
}

db_image *new_image(void)
{
    db_image *image = db_image_create("image", NULL);
    assert_non_null(image);
    return possess(0)->image = image;
}

struct parsed_members {
    db_method methods[2][MEMBER_LIMIT];
    const char *protocols[MEMBER_LIMIT], *properties[2][MEMBER_LIMIT];
};

static struct db_description describe(const char *name, const char *owner, const char *members,
                                      struct parsed_members *parsed)
{
    size_t methods[2] = {0}, properties[2] = {0}, protocols = 0, words = 0;
    char *rest = NULL;
    for (char *word = strtok_r(text("%s", members), " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        assert_true(++words <= MEMBER_LIMIT);
        size_t side = word[0] == '+';
        if (word[0] == '<')
            parsed->protocols[protocols++] = text("%.*s", (int)strlen(word) - 2, word + 1);
        else if (word[side] == '@')
            parsed->properties[side][properties[side]++] = word + side + 1;
        else
            parsed->methods[side][methods[side]++] =
                (db_method){word + 1, NULL, new_body(text("%c[%s %s]", word[0], owner, word + 1))};
    }
    return (struct db_description){.name = name,
                                   .instance_methods = {parsed->methods[0], methods[0]},
                                   .class_methods = {parsed->methods[1], methods[1]},
                                   .protocols = {parsed->protocols, protocols},
                                   .properties = {parsed->properties[0], properties[0]},
                                   .class_properties = {parsed->properties[1], properties[1]}};
}

db_class *new_class(db_image *image, const char *name, db_class *superclass, const char *members)
{
    struct parsed_members parsed;
    struct db_description description = describe(name, name, members, &parsed);
    db_class *cls = NULL;
    assert_ok(db_image_add_class(image, superclass, &description, &cls));
    return cls;
}

db_class *new_numbered_class(db_image *image, const char *name, db_class *superclass, struct db_names names,
                             size_t first_body)
{
    db_method *methods = test_malloc(names.count * sizeof *methods);
    for (size_t index = 0; index < names.count; index++)
        methods[index] = (db_method){names.items[index], NULL, numbered_body(first_body + index)};
    struct db_description description = {.name = name, .instance_methods = {methods, names.count}};
    db_class *cls = NULL;
    assert_ok(db_image_add_class(image, superclass, &description, &cls));
    test_free(methods);
    return cls;
}

db_category *new_category(db_image *image, const char *name, db_class *cls, const char *members)
{
    struct parsed_members parsed;
    struct db_description description =
        describe(name, text("%s(%s)", cls ? cls->name : "Missing", name), members, &parsed);
    db_category *category = NULL;
    assert_ok(db_image_add_category(image, cls, &description, &category));
    return category;
}

void load(db_image *image)
{
    assert_ok(db_runtime_load(runtime, &image, 1));
}

db_selector selector(const char *name)
{
    db_selector registered = db_selector_register(runtime, name);
    assert_true(registered != 0);
    return registered;
}

db_method_handle method(db_class *cls, const char *name)
{
    db_method_handle handle;
    assert_ok(db_class_get_method(cls, selector(name), &handle));
    return handle;
}

db_status try_send(db_class *cls, const char *message)
{
    db_object instance = {cls};
    db_selector sent = db_selector_register(runtime, message + 1);
    return sent ? db_send(message[0] == '+' ? db_class_object(cls) : &instance, sent, 0, NULL) : DB_NO_MEMORY;
}
