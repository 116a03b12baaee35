// The adapter, on GCC's runtime and on each library in DISPATCHBENCH_TEST_RUNTIMES, separated by colons.
#include "contenders/stage.h"
#include "support/error.h"
#include "support/program.h"
#include "workload/builder.h"
#include "workload/prepare.h"

#include <dispatchbench/strategy.h>
#include <dlfcn.h>

#define GCC_RUNTIME "libobjc.so.4"

static const char *library;

// GCC's runtime leaks the list cells with which it orders +load.
// NOLINTNEXTLINE(bugprone-reserved-identifier): LeakSanitizer looks for this name.
const char *__lsan_default_suppressions(void)
{
    return "leak:" GCC_RUNTIME;
}

// A real runtime beside the reference, on the same workload and bodies.
struct pair {
    struct workload *workload;
    struct bodies *bodies;
    struct stage *real, *linear;
};

// Takes over the workload. Its last image, which is loaded first, refers to every name.
static struct pair pair_new(struct workload *workload)
{
    assert_non_null(workload);
    struct workload_image *references = builder_image(workload, builder_name(workload, "References"));
    references->late = true;
    references->loaded_before_send = workload->send_count;
    for (name_number name = 0; name < workload->name_count; name++)
        builder_member(workload, &references->selector_references, name);
    assert_true(builder_finish(workload, "test", NULL));

    struct pair pair = {.workload = workload, .bodies = bodies_new(workload->member_count, NULL)};
    pair.real = real_runtime_stage_new(library, workload, pair.bodies, NULL);
    assert_non_null(pair.real);
    pair.linear = strategy_stage_new((struct strategy_choice){.strategy = db_strategy_named("linear")},
                                     workload, pair.bodies);
    assert_true(pair.real->operations->load(pair.real, workload->image_count - 1, 1));
    assert_true(pair.linear->operations->load(pair.linear, workload->image_count - 1, 1));
    return pair;
}

static void pair_load(const struct pair *pair, uint32_t first, uint32_t count)
{
    assert_true(pair->real->operations->load(pair->real, first, count));
    assert_true(pair->linear->operations->load(pair->linear, first, count));
}

static struct pair pair_from_images(const char *images)
{
    g_autofree char *text =
        g_strdup_printf("{'format': 'dispatchbench-workload', 'version': 1, 'images': [%s]}", images);
    return pair_new(workload_open(scratch_file("workload.json", g_strdelimit(text, "'", '"')), 1, NULL));
}

// The bodies stay, because a runtime remembers the address of each +load that it has run.
static void pair_free(const struct pair *pair)
{
    static GSList *used_bodies;
    used_bodies = g_slist_prepend(used_bodies, pair->bodies);
    pair->real->operations->destroy(pair->real);
    pair->linear->operations->destroy(pair->linear);
    workload_free(pair->workload);
}

static struct call bind_message(struct stage *stage, struct trace_message message)
{
    const struct workload *workload = stage->workload;
    uint32_t reference =
        workload->images[workload->image_count - 1].selector_references.first + message.selector;
    return stage->operations->bind(stage, message.receiver, message.to_class, reference);
}

// A message is written as in "-Son run".
static struct call bind_text(struct stage *stage, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text + 1, " ", 2);
    return bind_message(stage,
                        (struct trace_message){.receiver = workload_find_class(stage->workload, words[0]),
                                               .selector = workload_find_name(stage->workload, words[1]),
                                               .to_class = text[0] == '+'});
}

static db_imp look_up(struct stage *stage, struct call call)
{
    return stage->lookup(call.receiver, call.selector);
}

static db_imp answer(struct stage *stage, const char *text)
{
    return look_up(stage, bind_text(stage, text));
}

static db_imp agreed_answer(const struct pair *pair, const char *text)
{
    db_imp expected = answer(pair->linear, text);
    if (answer(pair->real, text) != expected)
        fail_msg("%s differs from linear on %s", library, text);
    return expected;
}

TEST(the_textedit_trace_gets_the_answers_of_linear)
{
    struct preparation preparation;
    struct pair pair = pair_new(workload_prepare("textedit", NULL, 1, &preparation, NULL));
    pair_load(&pair, 0, pair.workload->image_count - 1);
    assert_true(pair.workload->message_count > 4000);
    for (uint32_t index = 0; index < pair.workload->message_count; index++) {
        struct call call = bind_message(pair.real, pair.workload->messages[index]);
        db_imp expected = look_up(pair.linear, bind_message(pair.linear, pair.workload->messages[index]));
        assert_ptr_equal(look_up(pair.real, call), expected);
        if (pair.real->send)
            assert_int_equal(pair.real->send(call.receiver, call.selector, 0), 0);
    }
    pair_free(&pair);
}

TEST(what_a_compiler_would_refuse_still_gets_the_answers_of_linear)
{
    struct pair pair = pair_from_images(
        "{'name': 'Early', 'categories': [{'name': 'A', 'class': 'Object', 'instance_methods': ['run']},"
        "                                 {'name': 'A', 'class': 'Object', 'instance_methods': ['run']},"
        "                                 {'name': 'B', 'class': 'Missing', 'instance_methods': ['run']}]},"
        "{'name': 'Later', 'classes': [{'name': 'Protocol', 'superclass': 'Object'}, {'name': 'Object_2'},"
        "                              {'name': 'Object', 'instance_methods': ['twice', 'run', 'twice']}]}");
    pair_load(&pair, 0, 2);
    assert_ptr_not_equal(agreed_answer(&pair, "-Protocol run"), db_forward);
    assert_ptr_not_equal(agreed_answer(&pair, "-Protocol twice"), db_forward);
    assert_ptr_equal(agreed_answer(&pair, "-Object_2 run"), db_forward);
    pair_free(&pair);
}

TEST(an_image_may_outgrow_the_16_bit_counts_of_a_module)
{
    struct workload *workload = builder_new("large");
    builder_image(workload, builder_name(workload, "App"));
    name_number cls = builder_name(workload, "Crowded"), run = builder_name(workload, "run");
    builder_class(workload, cls, NO_NAME);
    for (int index = 0; index <= UINT16_MAX; index++)
        builder_category(workload, cls, cls);
    builder_member(workload, &builder_category(workload, cls, cls)->members[CLASS_METHODS], run);
    struct pair pair = pair_new(workload);
    pair_load(&pair, 0, 1);
    assert_ptr_not_equal(agreed_answer(&pair, "+Crowded run"), db_forward);
    pair_free(&pair);
}

static const char root_and_leaf[] =
    "{'name': 'App', 'classes': [{'name': 'Root', 'instance_methods': ['run', 'stop']},"
    "                            {'name': 'Middle', 'superclass': 'Root'},"
    "                            {'name': 'Leaf', 'superclass': 'Middle'}]},"
    "{'name': 'Late', 'categories': [{'name': 'A', 'class': 'Root', 'instance_methods': ['run', 'new']},"
    "                                {'name': 'B', 'class': 'Middle', 'instance_methods': ['stop']}]}";

TEST(methods_are_added_and_exchanged)
{
    struct pair pair = pair_from_images(root_and_leaf);
    struct stage *real = pair.real;
    pair_load(&pair, 0, 1);
    db_imp run = agreed_answer(&pair, "-Leaf run"), stop = agreed_answer(&pair, "-Leaf stop");
    assert_false(real->operations->add_method(real, bind_text(real, "-Root run"), stop));
    assert_true(real->operations->add_method(real, bind_text(real, "-Root new"), stop));
    assert_ptr_equal(answer(real, "-Leaf new"), stop);
    assert_true(real->operations->exchange || !g_str_equal(library, GCC_RUNTIME));
    if (real->operations->exchange) {
        real->operations->exchange(real, real->operations->find_method(real, bind_text(real, "-Leaf run")),
                                   real->operations->find_method(real, bind_text(real, "-Leaf stop")));
        assert_ptr_equal(answer(real, "-Leaf run"), stop);
        assert_ptr_equal(answer(real, "-Leaf stop"), run);
    }
    pair_free(&pair);
}

static unsigned reference_count(db_object *object)
{
    void *handle = dlopen(library, RTLD_NOW);
    void *function = dlsym(handle, "object_getRetainCount_np");
    function = function ? function : dlsym(handle, "_objc_rootRetainCount");
    assert_non_null(function);
    return ((unsigned (*)(db_object *))function)(object);
}

TEST(objects_keep_associations_except_under_gcc)
{
    static const char key;
    struct pair pair = pair_from_images(root_and_leaf);
    pair_load(&pair, 0, 1);
    agreed_answer(&pair, "-Leaf run");
    assert_int_equal(!pair.real->operations->associate, g_str_equal(library, GCC_RUNTIME));
    struct stage *stages[] = {pair.linear, pair.real};
    for (size_t index = 0; index < G_N_ELEMENTS(stages) && stages[index]->operations->associate; index++) {
        struct stage *stage = stages[index];
        const struct stage_operations *operations = stage->operations;
        db_class *cls = bind_text(stage, "-Leaf run").receiver->isa;
        db_object *owner = operations->create_object(stage, cls),
                  *value = operations->create_object(stage, cls);
        assert_true(operations->associate(stage, owner, &key, value));
        assert_ptr_equal(operations->associated(stage, owner, &key), value);
        assert_null(operations->associated(stage, value, &key));
        unsigned before = stage == pair.real ? reference_count(value) : 0;
        operations->destroy_object(stage, owner);
        if (stage == pair.real)
            assert_int_equal(reference_count(value), before - 1);
        operations->destroy_object(stage, value);
    }
    pair_free(&pair);
}

TEST(a_late_category_reaches_warm_subclasses)
{
    struct pair pair = pair_from_images(root_and_leaf);
    pair_load(&pair, 0, 1);
    db_imp inherited = agreed_answer(&pair, "-Leaf stop");
    assert_ptr_equal(agreed_answer(&pair, "-Leaf new"), db_forward);
    pair_load(&pair, 1, 1);
    assert_ptr_not_equal(agreed_answer(&pair, "-Leaf stop"), inherited);
    assert_ptr_not_equal(agreed_answer(&pair, "-Leaf new"), db_forward);
    assert_ptr_not_equal(agreed_answer(&pair, "+Leaf new"), db_forward);
    pair_free(&pair);
}

// GCC's runtime copies a root's instance methods to its metaclass, where they hide any that come later.
// libobjc2 ignores a method that would hide one of a warm class's own. The adapter must show both.
TEST(a_category_that_hides_a_warm_root_method_shows_the_known_differences)
{
    bool is_gcc = g_str_equal(library, GCC_RUNTIME);
    struct pair pair = pair_from_images(root_and_leaf);
    bool is_libobjc2 = pair.real->send != NULL;
    pair_load(&pair, 0, 1);
    db_imp original = agreed_answer(&pair, "+Leaf run");
    pair_load(&pair, 1, 1);
    db_imp patched = answer(pair.linear, "-Leaf run");
    assert_ptr_not_equal(patched, original);
    assert_ptr_equal(answer(pair.linear, "+Leaf run"), patched);
    assert_ptr_equal(answer(pair.real, "-Leaf run"), is_libobjc2 ? original : patched);
    assert_ptr_equal(answer(pair.real, "+Leaf run"), is_libobjc2 || is_gcc ? original : patched);
    pair_free(&pair);
}

static void assert_refused(const char *path, const char *cause)
{
    g_autoptr(GError) error = NULL;
    assert_null(real_runtime_stage_new(path, NULL, NULL, &error));
    assert_int_equal(error->code, STATUS_BAD_INPUT);
    assert_contains(error->message, path);
    assert_contains(error->message, cause);
}

TEST(a_library_that_is_no_runtime_is_refused_by_name)
{
    assert_refused(scratch_path("absent.so"), "cannot load the runtime");
    assert_refused(scratch_file("text.so", "not a library"), "cannot load the runtime");
    assert_refused("libm.so.6", "does not export __objc_exec_class");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_textedit_trace_gets_the_answers_of_linear),
        cmocka_unit_test(a_late_category_reaches_warm_subclasses),
        cmocka_unit_test(what_a_compiler_would_refuse_still_gets_the_answers_of_linear),
        cmocka_unit_test(an_image_may_outgrow_the_16_bit_counts_of_a_module),
        cmocka_unit_test(methods_are_added_and_exchanged),
        cmocka_unit_test(objects_keep_associations_except_under_gcc),
        cmocka_unit_test(a_category_that_hides_a_warm_root_method_shows_the_known_differences),
        cmocka_unit_test(a_library_that_is_no_runtime_is_refused_by_name)};
    g_autofree char *list = g_strjoin(":", GCC_RUNTIME, g_getenv("DISPATCHBENCH_TEST_RUNTIMES"), NULL);
    g_auto(GStrv) libraries = g_strsplit(list, ":", 0);
    int failures = 0;
    for (char **next = libraries; *next && **next; next++) {
        library = *next;
        failures += cmocka_run_group_tests_name(library, tests, NULL, NULL);
    }
    return failures != 0;
}
