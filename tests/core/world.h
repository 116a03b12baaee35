// One runtime at a time, with classes written in a line each and bodies that log their calls.
#pragma once

#include "support/unit.h"

#include <dispatchbench/dispatchbench.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// Prime, so that answers which are a power of two apart have different bodies.
enum {
    BODY_COUNT = 1021
};

extern const db_strategy *strategy;
extern db_runtime *runtime;

// A test that has a runtime with the current strategy, and fails if the runtime leaks.
#define WORLD_TEST(name) cmocka_unit_test_setup_teardown(name, world_set_up, world_tear_down)
int world_set_up(void **state);
int world_tear_down(void **state);

// Replaces the runtime, its images and the log. The strategy is always the current one.
void world_restart(struct db_runtime_options options);
// The same, but returns the failure of db_runtime_create, after which there is no runtime.
db_status world_try_restart(struct db_runtime_options options);

// Runs the tests once for each strategy whose name starts with `prefix`, and gives the exit status.
int run_for_strategies(const char *prefix, const struct CMUnitTest *tests, size_t count);

// A string that lasts as long as the runtime. Equal strings get different addresses, as in real images.
__attribute__((format(printf, 1, 2))) char *text(const char *format, ...);

// The names "nFIRST:" and onwards, packed as in a binary. They last as long as the runtime.
struct db_names numbered_names(size_t first, size_t count);

// Members are separated by spaces: -method +method <Protocol> @property +@classProperty. Each method gets a
// body of its own, labelled like "-[Son(Extras) run]".
db_image *new_image(void);
db_class *new_class(db_image *image, const char *name, db_class *superclass, const char *members);
db_category *new_category(db_image *image, const char *name, db_class *cls, const char *members);
void load(db_image *image);

// A class whose method n has body `first_body` + n.
db_class *new_numbered_class(db_image *image, const char *name, db_class *superclass, struct db_names names,
                             size_t first_body);

// Body n returns n. One with a label logs it, and then returns what its action does, if it has one.
db_imp numbered_body(size_t number);
db_imp new_body(const char *label);
db_imp body(const char *label);
void set_action(const char *label, db_imp action);
#define ACTION(name)                                                                                         \
    static uintptr_t name(db_object *self __attribute__((unused)), db_selector sent __attribute__((unused)), \
                          uintptr_t argument __attribute__((unused)))

// The calls since the last look, separated by ", ". An inherited +initialize adds " for RECEIVER".
const char *take_calls(void);
void log_call(const char *label);
#define assert_calls(expected) assert_string_equal(take_calls(), expected)

db_selector selector(const char *name);
db_method_handle method(db_class *cls, const char *name);

// Sends "-name" to an instance of the class, or "+name" to the class.
db_status try_send(db_class *cls, const char *message);
#define assert_sent(cls, message) assert_int_equal(try_send(cls, message), DB_OK)
#define assert_send_calls(cls, message, expected)                                                            \
    do {                                                                                                     \
        assert_sent(cls, message);                                                                           \
        assert_calls(expected);                                                                              \
    } while (0)
#define assert_ok(call) assert_int_equal(call, DB_OK)
