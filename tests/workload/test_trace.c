// Message logs, and what preparing does with a trace.
#include "support.h"
#include "workload/resolver.h"

#include <zlib.h>

static const char clean_log[] =
    "+ Son NSObject alloc\n- Son NSObject init\n- Son Father run\n- Son NSObject init\n";

static const char *log_file(const char *text)
{
    return scratch_file("sends.log", text);
}

static void assert_describes(const struct workload *workload, const struct preparation *preparation,
                             const char *part)
{
    g_autofree char *description = preparation_describe(workload, preparation);
    assert_contains(description, part);
}

static const char *superclass_of(const struct workload *workload, const char *name)
{
    uint32_t index = workload_find_class(workload, name);
    assert_true(index != NO_CLASS);
    name_number superclass = workload->classes[index].superclass_name;
    return superclass == NO_NAME ? "" : workload_name(workload, superclass);
}

TEST(pasted_logs_equal_the_clean_one)
{
    static const struct {
        const char *before, *separator, *ending, *after;
        uint64_t skipped;
    } forms[] = {
        {"\xEF\xBB\xBF", " ", "\r\n", "", 0},
        {"", " ", "\r", "", 0},
        {"", "\xC2\xA0", "\n", "", 0},
        {"\n\n", "\t", "  \n \n    ", "", 0},
        {"$ cat /tmp/msgSends-501\n- - - -\n", "  ", "\n", "", 2},
        {"", " ", "\n", "- Son Fath", 1},
        {"", " ", "\n", "- Son Father ru", 1},
        {"", " ", "\n", "- Son Father ru- Son Father run\n- Son Father \xFF\n", 2},
    };
    struct preparation clean, pasted;
    workload_free(prepared("family", log_file(clean_log), &clean));
    assert_int_equal(clean.agreed, 4);
    for (size_t index = 0; index < G_N_ELEMENTS(forms); index++) {
        g_autoptr(GString) text = g_string_new(clean_log);
        g_string_replace(text, " ", forms[index].separator, 0);
        g_string_replace(text, "\n", forms[index].ending, 0);
        g_string_append(g_string_prepend(text, forms[index].before), forms[index].after);
        workload_free(prepared("family", log_file(text->str), &pasted));
        assert_string_equal(pasted.digest, clean.digest);
        assert_int_equal(pasted.skipped_lines, forms[index].skipped);
    }
    g_autofree char *unended = g_strchomp(g_strdup(clean_log));
    workload_free(prepared("family", log_file(unended), &pasted));
    assert_string_equal(pasted.digest, clean.digest);
}

TEST(a_long_gzip_log_is_read_whole_and_a_cut_one_is_refused)
{
    const char *path = scratch_path("long.log.gz");
    gzFile file = gzopen(path, "wb1");
    for (int index = 0; index < 20000; index++)
        gzputs(file, clean_log);
    gzclose(file);
    struct preparation preparation;
    g_autoptr(Workload) workload = prepared("family", path, &preparation);
    assert_int_equal(preparation.agreed, 80000);
    assert_int_equal(preparation.skipped_lines, 0);
    assert_int_equal(workload->message_count, 3);
    assert_int_equal(truncate(path, 1000), 0);
    assert_refused("family", path, "long.log.gz: unexpected end of file");
}

TEST(every_send_is_accounted_for)
{
    struct preparation preparation;
    g_autoptr(Workload) workload =
        prepared("family",
                 log_file("My \033log\n- Ghost NSObject init\n- Son Son run\n- Son Son fly\n"
                          "- Son NSObject init\n- Son Father run\n"),
                 &preparation);
    assert_int_equal(preparation.agreed, 2);
    assert_int_equal(preparation.differed, 2);
    assert_int_equal(preparation.unanswered, 1);
    assert_int_equal(preparation.unknown_class, 1);
    assert_int_equal(workload->message_count, 2); // the two kinds of `run` are one message
    assert_int_equal(workload->send_count, 3);
    assert_memory_equal(workload->sends, ((uint32_t[]){0, 1, 0}), 3 * sizeof(uint32_t));
    assert_describes(workload, &preparation,
                     "2 sends agreed with the recorded implementer (50.00%); 2 differed");
    assert_describes(workload, &preparation,
                     "Skipped 1 line that is not a whole send: line 1, 'My \\u001blog'");
}

TEST(a_late_image_counts_from_its_place_and_keeps_it)
{
    const char *frozen = SOURCE_FOLDER "/tests/workload/fixtures/version-1.json";
    struct preparation preparation;
    g_autoptr(Workload) workload = prepared(frozen, NULL, &preparation);
    assert_int_equal(preparation.agreed, 5);
    assert_int_equal(preparation.differed, 0);
    assert_int_equal(preparation.unanswered, 1);
    assert_int_equal(workload->images[2].loaded_before_send, 3); // one send before it was left out

    g_autoptr(Workload) with_log = prepared(frozen, log_file("- Leaf Leaf init\n"), &preparation);
    assert_int_equal(preparation.agreed, 1);
    assert_int_equal(with_log->send_count, 1);
}

TEST(both_meanings_of_the_sign_are_understood)
{
    const char *graph = workload_file(
        "{'name':'I','selector_references':['other'],'classes':[{'name':'Root','instance_methods':['self']},"
        "{'name':'Leaf','superclass':'Root','instance_methods':['self']}]}");
    struct preparation preparation;
    g_autoptr(Workload) workload =
        prepared(graph, log_file("+ Leaf Root self\n- Leaf Root self\n- Leaf Leaf self\n"), &preparation);
    assert_int_equal(preparation.agreed, 3);
    assert_memory_equal(workload->sends, ((uint32_t[]){0, 0, 1}), 3 * sizeof(uint32_t));
    assert_int_equal(workload->images[0].selector_references.count, 2); // gains the one that is sent
}

TEST(observed_objects_get_their_subclass)
{
    struct preparation preparation;
    g_autoptr(Workload) workload = prepared("family",
                                            log_file("- NSKVONotifying_Son NSKVONotifying_Son setAge:\n"
                                                     "- NSKVONotifying_Son Father run\n"
                                                     "- NSKVONotifying_Ghost NSObject init\n"),
                                            &preparation);
    assert_string_equal(superclass_of(workload, "NSKVONotifying_Son"), "Son");
    assert_int_equal(preparation.observer_classes, 1);
    assert_int_equal(preparation.agreed, 2);
    assert_int_equal(preparation.unknown_class, 1);
}

TEST(a_log_alone_gives_its_hierarchy)
{
    struct preparation preparation;
    g_autoptr(Workload) workload =
        prepared(NULL,
                 log_file("- NSButton NSObject retain\n- NSButton NSView draw\n- NSButton NSControl layout\n"
                          "- NSView NSView layout\n- NSView NSObject retain\n+ Loner Loner new\n"),
                 &preparation);
    assert_string_equal(superclass_of(workload, "NSButton"), "NSControl");
    assert_string_equal(superclass_of(workload, "NSControl"), "NSView");
    assert_string_equal(superclass_of(workload, "NSView"), "NSObject");
    assert_string_equal(superclass_of(workload, "Loner"), "NSObject");
    assert_int_equal(preparation.agreed, 6);
    assert_describes(workload, &preparation, "Unknown: categories");
}

TEST(a_log_that_contradicts_itself_is_still_a_tree)
{
    struct preparation preparation;
    g_autoptr(Workload) workload = prepared(NULL, log_file("- A B m\n- B C n\n- C A o\n"), &preparation);
    assert_int_equal(workload->class_count, 3);
    assert_int_equal(preparation.agreed, 2);
    assert_int_equal(preparation.unanswered, 1);
}

// Logs sends on a random hierarchy in which class N's superclass has a lower number.
static const char *random_log(GRand *random, int sends)
{
    enum {
        CLASSES = 30,
        SELECTORS = 12
    };
    int superclasses[CLASSES];
    uint32_t methods[CLASSES];
    for (int index = 0; index < CLASSES; index++) {
        superclasses[index] = index ? g_rand_int_range(random, 0, index) : 0;
        uint32_t half = g_rand_int(random);
        methods[index] = index ? half & g_rand_int(random) : UINT32_MAX;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    for (; sends > 0; sends--) {
        int receiver = g_rand_int_range(random, 0, CLASSES),
            selector = g_rand_int_range(random, 0, SELECTORS);
        int implementer = receiver;
        while (!(methods[implementer] >> selector & 1))
            implementer = superclasses[implementer];
        g_string_append_printf(text, "- C%d C%d m%d\n", receiver, implementer, selector);
    }
    return log_file(text->str);
}

TEST(classes_from_a_true_log_answer_all_of_it)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 1; round <= 200; round++) {
        struct preparation preparation;
        g_autoptr(Workload) workload = prepared(NULL, random_log(random, round * 3), &preparation);
        assert_int_equal(workload->send_count, round * 3);
    }
}

TEST(unusable_logs_are_refused)
{
    assert_refused("family", log_file("just some words\n"), "sends.log: holds no sends");
    assert_refused("family", log_file("\xFF\xFE-"), "saved as UTF-16");
    assert_refused("family", log_file("- Ghost Ghost run\n"), "1 go to classes that it lacks");
    assert_refused("family", scratch_path("absent.log"), "absent.log: No such file");
    assert_refused(NULL, scratch_path(""), "Is a directory");
    g_autofree char *endless = g_strnfill(300000, 'x');
    assert_refused(NULL, log_file(endless), "sends.log:1: not a message log");
}

TEST(the_newest_loaded_category_answers)
{
    g_autoptr(Workload) workload = opened(workload_file(
        "{'name':'Late','late':true,'loaded_before_send':5,'categories':[{'name':'C','class':'A','instance_"
        "methods':['m']}]},"
        "{'name':'I','classes':[{'name':'A','instance_methods':['m']}],'categories':["
        "{'name':'C','class':'A','instance_methods':['m']},{'name':'C','class':'A','instance_methods':['m']},"
        "{'name':'C','class':'Absent','instance_methods':['m']}]}"));
    g_autoptr(Resolver) resolver = resolver_new(workload);
    struct trace_message message = {.receiver = 0, .selector = workload_find_name(workload, "m")};
    assert_int_equal(resolver_find(resolver, message, 4)->category, 2);
    assert_int_equal(resolver_find(resolver, message, 5)->category, 0);
}

TEST(a_swift_class_is_one_class_under_both_of_its_names)
{
    const char *graph = workload_file(
        "{'name':'I','classes':[{'name':'_TtCs12_SwiftObject','instance_methods':['self']},"
        "{'name':'_TtC5Model5Store','superclass':'_TtCs12_SwiftObject','instance_methods':['save'],"
        "'class_methods':['shared']},{'name':'Really.Dotted','instance_methods':['m']}]}");
    const char *log = log_file("- Model.Store Model.Store save\n+ _TtC5Model5Store _TtC5Model5Store shared\n"
                               "- Model.Store Swift._SwiftObject self\n- Really.Dotted Really.Dotted m\n"
                               "- NSKVONotifying_Model.Store Model.Store save\n"
                               "- ..NSKVONotifying_Model.Store Model.Store save\n");
    struct preparation preparation;
    g_autoptr(Workload) workload = prepared(graph, log, &preparation);
    assert_int_equal(preparation.agreed, 6);
    assert_string_equal(superclass_of(workload, "NSKVONotifying_Model.Store"), "_TtC5Model5Store");
    g_autoptr(Workload) inferred = prepared(NULL, log, &preparation);
    assert_int_equal(inferred->class_count, 5);
    assert_string_equal(superclass_of(inferred, "_TtC5Model5Store"), "_TtCs12_SwiftObject");
}

TEST(a_receiver_may_have_hundreds_of_implementers)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int index = 0; index < 9000; index++)
        g_string_append_printf(text, "- Leaf C%d m%d\n", index % 900, index);
    // C0 has C899's method as well, and so must be above it; likewise C898 and C1.
    g_string_append(text, "- C0 C0 m899\n- C898 C898 m1\n");
    struct preparation preparation;
    g_autoptr(Workload) workload = prepared(NULL, log_file(text->str), &preparation);
    assert_int_equal(workload->class_count, 901);
    assert_int_equal(preparation.agreed, 9002);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pasted_logs_equal_the_clean_one),
        cmocka_unit_test(a_long_gzip_log_is_read_whole_and_a_cut_one_is_refused),
        cmocka_unit_test(every_send_is_accounted_for),
        cmocka_unit_test(a_late_image_counts_from_its_place_and_keeps_it),
        cmocka_unit_test(both_meanings_of_the_sign_are_understood),
        cmocka_unit_test(observed_objects_get_their_subclass),
        cmocka_unit_test(a_log_alone_gives_its_hierarchy),
        cmocka_unit_test(a_log_that_contradicts_itself_is_still_a_tree),
        cmocka_unit_test(classes_from_a_true_log_answer_all_of_it),
        cmocka_unit_test(unusable_logs_are_refused),
        cmocka_unit_test(the_newest_loaded_category_answers),
        cmocka_unit_test(a_swift_class_is_one_class_under_both_of_its_names),
        cmocka_unit_test(a_receiver_may_have_hundreds_of_implementers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
