// Reading, writing and handing over workloads.
#include "support.h"
#include "support/files.h"
#include "workload/builder.h"

#include <sys/mman.h>
#include <unistd.h>

#define FROZEN SOURCE_FOLDER "/tests/workload/fixtures/version-1.json"

static void assert_is_frozen_workload(const struct workload *workload)
{
    assert_string_equal(workload_name(workload, workload->name), "frozen");
    assert_int_equal(workload->image_count, 3);
    assert_true(workload->images[0].prelinked && !workload->images[0].late && workload->images[2].late);
    assert_int_equal(workload->images[1].selector_references.count, 3);
    assert_int_equal(workload->images[2].loaded_before_send, 4);
    assert_int_equal(workload_find_class(workload, "Leaf"), 2);
    assert_int_equal(workload_find_class(workload, "init"), NO_CLASS);
    assert_true(workload->classes[1].placeholder);
    const struct workload_class *leaf = &workload->classes[2];
    assert_int_equal(leaf->superclass, 0);
    assert_string_equal(workload_name(workload, workload->members[leaf->members[CLASS_PROPERTIES].first]),
                        "shared");
    assert_int_equal(workload->categories[0].class_index, 2);
    assert_int_equal(workload->send_count, 6);
    assert_memory_equal(workload->sends, ((uint32_t[]){0, 1, 2, 1, 3, 3}), 6 * sizeof(uint32_t));
    assert_true(workload->messages[0].to_class);
    assert_int_equal(workload->messages[2].implementer, NO_NAME);
}

TEST(version_1_still_opens_with_the_same_digest)
{
    g_autoptr(Workload) workload = opened(FROZEN);
    assert_is_frozen_workload(workload);
    assert_int_equal(workload_digest(workload), 0xe7217a3e1b5d96db);
}

TEST(the_frozen_textedit_and_app_keep_their_digests)
{
    struct preparation preparation;
    workload_free(prepared(SOURCE_FOLDER "/tests/workload/fixtures/textedit-1.json.gz", NULL, &preparation));
    assert_string_equal(preparation.digest, "faf3e487c0aadd7b");
    workload_free(prepared("app", NULL, &preparation));
    assert_string_equal(preparation.digest, "9ae7a337205187aa");
}

TEST(a_written_workload_reads_back)
{
    g_autoptr(Workload) original = opened(FROZEN);
    static const char *const names[] = {"copy.json", "copy.json.gz"};
    for (size_t index = 0; index < G_N_ELEMENTS(names); index++) {
        const char *path = scratch_path(names[index]);
        assert_true(workload_write(original, path, NULL));
        assert_int_equal(file_text(path)[0], index ? '\x1F' : '{');
        g_autoptr(Workload) copy = opened(path);
        assert_is_frozen_workload(copy);
        assert_int_equal(workload_digest(copy), workload_digest(original));
    }
}

TEST(any_name_and_any_message_number_reads_back)
{
    const char *odd = "\"quoted\"\n</script>\\ 中文 😀";
    g_autoptr(Workload) workload = builder_new(odd);
    builder_image(workload, workload->name);
    builder_class(workload, workload->name, NO_NAME);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int index = 0; index < 70000; index++) {
        builder_message(workload, (struct trace_message){0, workload->name, NO_NAME, false});
        builder_send(workload, (uint32_t)g_rand_int_range(random, 0, index + 1));
    }
    assert_true(builder_finish(workload, "built", NULL));
    for (int gzip = 0; gzip < 2; gzip++) {
        const char *path = scratch_path(gzip ? "odd.json.gz" : "odd.json");
        assert_true(workload_write(workload, path, NULL));
        g_autoptr(Workload) copy = opened(path);
        assert_int_equal(workload_find_class(copy, odd), 0);
        assert_int_equal(copy->send_count, 70000);
        assert_memory_equal(copy->sends, workload->sends, 70000 * sizeof(uint32_t));
    }
}

TEST(a_mapped_workload_outlives_its_source)
{
    struct workload *original = opened(FROZEN);
    int descriptor = memfd_create("workload", 0);
    assert_true(workload_pack(original, descriptor, NULL));
    workload_free(original);
    g_autoptr(Workload) mapped = workload_map(descriptor, NULL);
    close(descriptor);
    assert_non_null(mapped);
    assert_is_frozen_workload(mapped);
}

TEST(copied_images_are_equal_and_a_change_shows_in_the_digest)
{
    g_autoptr(Workload) original = opened("family");
    g_autoptr(Workload) copy = builder_new("another name");
    for (uint32_t index = 0; index < original->image_count; index++)
        builder_copy_image(copy, original, index);
    assert_true(builder_finish(copy, "copy", NULL));
    assert_int_equal(workload_digest(copy), workload_digest(original));

    struct span *list = &copy->classes[0].members[INSTANCE_METHODS];
    builder_member(copy, list, builder_name(copy, "extra"));
    assert_string_equal(workload_name(copy, copy->members[list->first]), "init");
    assert_int_not_equal(workload_digest(copy), workload_digest(original));
}

TEST(key_order_nulls_and_a_byte_order_mark_make_no_difference)
{
    g_autoptr(Workload) clean =
        opened(workload_file("{'name':'I','classes':[{'name':'A','instance_methods':['m']}]}"));
    g_autoptr(Workload) saved = opened(json_file(
        "\xEF\xBB\xBF\r\n{'images':[{'classes':[{'instance_methods':['m'],'superclass':null,'name':'A'}],\r\n"
        "'name':'I'}],'version':1,'format':'dispatchbench-workload'}  \r\n"));
    assert_int_equal(workload_digest(saved), workload_digest(clean));
    assert_string_equal(workload_name(saved, saved->name), "input");
}

TEST(bad_graphs_name_the_place_and_cause)
{
    static const char *const cases[][2] = {
        {"{'name':'I','classes':[{'name':'A'}]},{'name':'J','classes':[{'name':'B'},{'name':'A'}]}",
         "input.json: images[1].classes[1].name (class A): duplicate class; image 'I' already defines it"},
        {"{'name':'I','classes':[{'name':'Base'},{'name':'A','superclass':'Bsae'}]}",
         "images[0].classes[1].superclass (class A): unknown superclass 'Bsae'; did you mean 'Base'?"},
        {"{'name':'I','classes':[{'name':'A','superclass':'B'}]},{'name':'J','late':true,'classes':[{'name':'"
         "B'}]}",
         "images[0].classes[0].superclass (class A): superclass 'B' arrives only later, in the late image "
         "'J'"},
        {"{'name':'I','late':true,'classes':[{'name':'A','superclass':'B'}]},"
         "{'name':'J','late':true,'classes':[{'name':'B'}]}",
         "superclass 'B' arrives only later"},
        {"{'name':'I','classes':[{'name':'A','superclass':'A'}]}", "superclass cycle: A -> A"},
        {"{'name':'I','classes':[{'name':'C','superclass':'A'},{'name':'A','superclass':'B'},"
         "{'name':'B','superclass':'A'}]}",
         "(class A): superclass cycle: A -> B -> A"},
        {"{'name':'I','classes':[{'name':'A','instance_method':[]}]}",
         "images[0].classes[0] (class A): unknown key 'instance_method'; did you mean 'instance_methods'?"},
        {"{'name':'I','classes':[{'name':'A','class_methods':['m',3]}]}",
         "images[0].classes[0].class_methods[1] (class A): expected a string, found a whole number"},
        {"{'name':'I','categories':[{'name':'X','class':'A','ivars':['height']}]}",
         "categories[0].ivars (category X): a category cannot declare instance variables"},
        {"{'name':'I','categories':[{'name':'X'}]}", "categories[0].class (category X): missing"},
        {"{'name':'I','categories':[7]}", "categories[0]: expected an object"},
        {"{'name':'I','classes':[{'name':''}]}", "classes[0].name: a name cannot be empty"},
        {"{'name':'I','name':'J'}", "images[0]: the key 'name' appears twice"},
        {"{'name':'I\\u0000'}", "a string cannot hold \\u0000"},
        {"{'name':'I\\udc00'}", "not valid UTF-8"},
        {"{'name':'I','late':'yes'}", "images[0].late: expected true or false, found a string"},
        {"{'name':'I','loaded_before_send':3}", "only a late image has a place"},
        {"{'name':'I','late':true,'loaded_before_send':3},{'name':'J','late':true,'loaded_before_send':2}",
         "images[1].loaded_before_send: images are in load order"},
        {"{'name':'I','classes':[{'name':'A','class_methods':['load']}]}", "no class has a method to send"},
        {"", "no class has a method to send"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++)
        assert_refused(workload_file(cases[index][0]), NULL, cases[index][1]);
}

#define WITH_TRACE(trace)                                                                                    \
    "{'format':'dispatchbench-workload','version':1,'images':[{'name':'I','classes':[{'name':'A'}]}],'"      \
    "trace':" trace "}"

TEST(bad_files_name_the_cause)
{
    static const char *const cases[][2] = {
        {"", "not valid JSON"},
        {"{\n 'format': oops", "input.json:2:12: not valid JSON"},
        {"{'format':'dispatchbench-workload','images':[", "premature EOF"},
        {"\xFF\xFE{", "saved as UTF-16"},
        {"[]", "not a workload"},
        {"\xCF\xFA\xED\xFE", "a Mach-O file; make one with 'dispatchbench import'"},
        {"- NSView NSObject init\n", "a message log; pass it with --trace"},
        {"{'format':'dispatchbench-result','version':1}", "not a workload"},
        {"{'future':1,'format':'dispatchbench-workload','version':3}", "version 3 needs a newer release"},
        {"{'format':'dispatchbench-workload','version':1}", "images: missing"},
        {"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "deeper than the limit of 32"},
        {WITH_TRACE("{'count':1,'messages':[['-','B','A','m']]}"), "trace.messages[0]: unknown class 'B'"},
        {WITH_TRACE("{'count':1,'messages':[['-',[],'A','m']]}"), "expected [SIGN, RECEIVER"},
        {WITH_TRACE("{'count':1,'sends':'AAAA'}"), "trace.sends: the compressed sends are damaged"},
        {WITH_TRACE("{'count':1,'sends':'KLUv/QRYCQAAAGgnBds='}"),
         "send 0 is not one of the trace's 0 messages"},
        {WITH_TRACE("{'count':2,'messages':[['-','A','A','m']],'sends':'KLUv/QRYCQAAAGgnBds='}"),
         "holds 1 sends, but the count is 2"},
        {WITH_TRACE("{'count':1,'messages':[['-','A','A','m',0]]}"), "there is no category 0"},
        {WITH_TRACE("{'count':1,'calls':[[0,0]]}"), "trace.calls[0]: there is no message 0"},
        {WITH_TRACE("{'count':4000000000,'sends':''}"), "more than the limit"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++)
        assert_refused(json_file(cases[index][0]), NULL, cases[index][1]);
    assert_refused("textedti", NULL, "did you mean 'textedit'?");
    assert_refused("absent.json", NULL, "absent.json: No such file");
}

static const char *chain_file(int length)
{
    g_autoptr(GString) image = g_string_new("{'name':'I','classes':[");
    for (int index = 1; index < length; index++)
        g_string_append_printf(image, "{'name':'C%d','superclass':'C%d'},", index, index + 1);
    g_string_append_printf(image, "{'name':'C%d'}]}", length);
    return workload_file(image->str);
}

static const char *long_name_file(size_t length)
{
    g_autofree char *name = g_strnfill(length, 'n');
    g_autofree char *image = g_strdup_printf("{'name':'%s'}", name);
    return workload_file(image);
}

TEST(limits_hold_on_both_sides)
{
    workload_free(opened(chain_file(WORKLOAD_DEPTH_LIMIT)));
    assert_refused(chain_file(WORKLOAD_DEPTH_LIMIT + 1), NULL, "1025 classes deep, past the limit of 1024");
    workload_free(opened(long_name_file(WORKLOAD_NAME_LIMIT)));
    assert_refused(long_name_file(WORKLOAD_NAME_LIMIT + 1), NULL, "longer than the limit of 16384 bytes");
}

// Checks the promises about sites. Returns the percentage of sends at sites that meet several classes.
static size_t checked_polymorphic_share(const struct workload *workload)
{
    g_autofree uint32_t *first_message = g_new0(uint32_t, workload->site_count);
    g_autofree bool *polymorphic = g_new0(bool, workload->site_count);
    uint32_t seen = 0;
    size_t count = 0;
    for (size_t send = 0; send < workload->send_count; send++) {
        uint32_t site = workload_site(workload, send), message = workload->sends[send];
        if (site == seen && seen < workload->site_count)
            first_message[seen++] = message;
        if (site >= seen ||
            workload->messages[message].selector != workload->messages[first_message[site]].selector)
            fail_msg("send %zu has a wrong site", send);
        polymorphic[site] |= message != first_message[site];
    }
    assert_int_equal(seen, workload->site_count);
    for (size_t send = 0; send < workload->send_count; send++)
        count += polymorphic[workload_site(workload, send)];
    return count * 100 / MAX(workload->send_count, 1);
}

TEST(the_bundled_recordings_are_small_and_agree_with_their_graphs)
{
    size_t bytes = 0, count = 0;
    for (const struct bundled_workload *bundled = bundled_workloads; bundled->name; bundled++) {
        if (!bundled->recorded)
            continue;
        count++;
        g_autofree char *path = bundled_path(bundled->file);
        g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
        bytes += g_mapped_file_get_length(file);
        struct preparation preparation;
        g_autoptr(Workload) workload = prepared(bundled->name, NULL, &preparation);
        assert_true(workload->send_count > 3000000 && !workload->trace_is_made_up);
        assert_true(workload->cpu_nanoseconds > 0 && !workload->sites_are_made_up);
        assert_int_equal(preparation.agreed, workload->send_count);
        assert_int_equal(preparation.differed, 0);
        assert_int_equal(preparation.forwarded, preparation.unanswered);
        assert_in_range(checked_polymorphic_share(workload), 10, 80);
        for (name_number name = 0; name < workload->name_count; name++) {
            const char *text = workload_name(workload, name);
            assert_true(!strchr(text, '/') || strlen(text) <= strlen("//:")); // StepTalk's operators
        }
    }
    assert_int_equal(count, 4);
    assert_true(bytes < 4000000);
}

TEST(a_trace_without_sites_gets_made_up_ones)
{
    static const char *const names[] = {SOURCE_FOLDER "/tests/workload/fixtures/textedit-1.json.gz", "app"};
    for (size_t index = 0; index < G_N_ELEMENTS(names); index++) {
        struct preparation preparation;
        g_autoptr(Workload) workload = prepared(names[index], NULL, &preparation);
        assert_in_range(checked_polymorphic_share(workload), 20, 45);
        g_autofree char *description = preparation_describe(workload, &preparation);
        assert_contains(description, "The call sites are made up");
    }
    struct preparation preparation;
    g_autoptr(Workload) logged =
        prepared("autogsdoc", scratch_file("sends.log", "- NSObject NSObject init\n"), &preparation);
    assert_true(logged->sites_are_made_up && logged->site_count == 1 && logged->cpu_nanoseconds == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_still_opens_with_the_same_digest),
        cmocka_unit_test(the_frozen_textedit_and_app_keep_their_digests),
        cmocka_unit_test(a_written_workload_reads_back),
        cmocka_unit_test(any_name_and_any_message_number_reads_back),
        cmocka_unit_test(a_mapped_workload_outlives_its_source),
        cmocka_unit_test(copied_images_are_equal_and_a_change_shows_in_the_digest),
        cmocka_unit_test(key_order_nulls_and_a_byte_order_mark_make_no_difference),
        cmocka_unit_test(bad_graphs_name_the_place_and_cause),
        cmocka_unit_test(bad_files_name_the_cause),
        cmocka_unit_test(limits_hold_on_both_sides),
        cmocka_unit_test(the_bundled_recordings_are_small_and_agree_with_their_graphs),
        cmocka_unit_test(a_trace_without_sites_gets_made_up_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
