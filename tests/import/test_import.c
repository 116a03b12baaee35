// The import command on binaries that clang and lld built, and on folders of them.
#include "support.h"
#include "workload/workload.h"

#include <plist/plist.h>
#include <unistd.h>

#define PLACEHOLDERS "[Placeholders]\nNSObject?\nNSString?:NSObject\n"
#define KIT                                                                                                  \
    "[Kit]\n"                                                                                                \
    "Shape:NSObject -draw -sides +load +count <Drawable @sides +@count\n"                                    \
    "Loner -wander\n"                                                                                        \
    "Logger:NSObject -logForKit\n"                                                                           \
    "NSString(Kit) -trim\n"
#define APP                                                                                                  \
    "[App]\n"                                                                                                \
    "Circle:Shape -draw -größe:by:\n"                                                                      \
    "Logger@App:NSObject -logForApp\n"                                                                       \
    "FileLogger:Logger@App\n"                                                                                \
    "Shape(Extras) -draw -area +load +limit <Measurable @area +@limit\n"                                     \
    "NSString(App) -trim\n"
#define PATCH "[Patch late]\nShape(Patch) -draw\n"

static const char *copy_fixture(const char *fixture, const char *name)
{
    g_autoptr(GByteArray) bytes = fixture_bytes(fixture);
    return save_bytes(name, bytes);
}

TEST(classic_binds_and_pointer_lists)
{
    assert_string_equal(IMPORTED("--arch", "x86_64", FIXTURE("Kit"), FIXTURE("App")), PLACEHOLDERS KIT APP);
}

TEST(chained_fixups_and_relative_lists)
{
    assert_string_equal(IMPORTED("--arch", "arm64", FIXTURE("Kit"), FIXTURE("App")), PLACEHOLDERS KIT APP);
}

TEST(images_come_out_in_load_order_and_once)
{
    assert_string_equal(IMPORTED(FIXTURE("Patch"), FIXTURE("App"), FIXTURE("Kit"), FIXTURE("App")),
                        PLACEHOLDERS KIT APP PATCH);
}

TEST(a_bundle_alone_is_not_late)
{
    assert_string_equal(IMPORTED(FIXTURE("Patch")),
                        "[Placeholders]\nNSObject?\nShape?:NSObject\n[Patch]\nShape(Patch) -draw\n");
}

TEST(swift_classes)
{
    assert_string_equal(IMPORTED(FIXTURE("Client"), FIXTURE("Model")),
                        "[Placeholders]\n"
                        "_TtCs12_SwiftObject?\n"
                        "NSObject?\n"
                        "UnknownSwiftSuperclass?:NSObject\n"
                        "_TtC5Model9Resilient?:NSObject\n"
                        "[Model]\n"
                        "_TtC5Model5Store:_TtCs12_SwiftObject -save\n"
                        "_TtC5Model3Box:UnknownSwiftSuperclass -open\n"
                        "_TtC5Model9Resilient(Model) -bend\n"
                        "[Client]\n"
                        "_TtC6Client10CloudStore:_TtC5Model5Store -upload\n"
                        "_TtC5Model5Store(Client) -reset\n");
}

TEST(selector_references_and_summary)
{
    const char *out = scratch_path("app.json.gz");
    struct outcome outcome =
        DISPATCHBENCH("import", FIXTURE("App"), FIXTURE("Kit"), "--arch=x86_64", "--out", out);
    assert_contains(outcome.output, "3           2  x86_64  App\n");
    assert_contains(outcome.output, "not read: 2.");
    assert_contains(outcome.output, "  Logger@App\n");
    g_autoptr(Workload) workload = workload_open(out, 1, NULL);
    assert_non_null(workload);
    assert_string_equal(workload_name(workload, workload->name), "App");
    struct span references = workload->images[2].selector_references;
    assert_int_equal(references.count, 1);
    assert_string_equal(workload_name(workload, workload->members[references.first]), "draw");
}

TEST(an_imported_app_can_be_run_explained_and_audited)
{
    const char *out = scratch_path("whole.json.gz");
    assert_int_equal(
        DISPATCHBENCH("import", FIXTURE("App"), FIXTURE("Kit"), FIXTURE("Patch"), "--out", out).status, 0);
    assert_int_equal(DISPATCHBENCH("run", "replay", "--quick", "--rounds", "1", "--strategy", "tuned",
                                   "--workload", out, "--out", scratch_path("run"))
                         .status,
                     0);
    assert_contains(DISPATCHBENCH("explain", out, "load Patch", "send -[Circle area]").output,
                    "runs -[Shape(Extras) area]");
    assert_contains(DISPATCHBENCH("audit", out, "--rounds", "1").output, "wins:     Shape(Patch) in Patch");
}

TEST(a_base_supplies_classes_and_its_placeholders_give_way)
{
    const char *base = scratch_file("base.json", "{\"format\": \"dispatchbench-workload\", \"version\": 1, "
                                                 "\"images\": [{\"name\": \"System\", \"classes\": ["
                                                 "{\"name\": \"NSObject\", \"class_methods\": [\"alloc\"]}, "
                                                 "{\"name\": \"Shape\", \"placeholder\": true}]}]}");
    assert_string_equal(IMPORTED(FIXTURE("Kit"), "--base", base),
                        "[System]\nNSObject +alloc\n[Placeholders]\nNSString?:NSObject\n" KIT);
    assert_contains(DISPATCHBENCH("import", FIXTURE("Kit"), "--base", base, "--out", base).errors,
                    "would overwrite");
}

TEST(an_ios_app_with_a_binary_property_list)
{
    copy_fixture(FIXTURE("App"), "Draw It.app/App");
    copy_fixture(FIXTURE("Kit"), "Draw It.app/Frameworks/Kit.framework/Kit");
    copy_fixture(FIXTURE("Model"), "Draw It.app/PlugIns/Widget.appex/Widget"); // another process
    scratch_file("Draw It.app/Frameworks/._Kit.framework", "attributes");

    plist_t root = plist_new_dict();
    plist_dict_set_item(root, "CFBundleExecutable", plist_new_string("App"));
    char *bytes = NULL;
    uint32_t size = 0;
    plist_to_bin(root, &bytes, &size);
    save_bytes("Draw It.app/Info.plist", &(GByteArray){(guint8 *)bytes, size});
    free(bytes);
    plist_free(root);
    assert_string_equal(IMPORTED(scratch_path("Draw It.app/")), PLACEHOLDERS KIT APP);
}

TEST(a_mac_app_with_a_versioned_framework_and_a_plug_in)
{
    copy_fixture(FIXTURE("App"), "Mac.app/Contents/MacOS/App");
    copy_fixture(FIXTURE("Model"), "Mac.app/Contents/MacOS/Helper");
    copy_fixture(FIXTURE("Kit"), "Mac.app/Contents/Frameworks/Kit.framework/Versions/C/Kit");
    copy_fixture(FIXTURE("Patch"), "Mac.app/Contents/PlugIns/Patch.bundle/Contents/MacOS/Patch");
    copy_fixture(FIXTURE("Model"), "Mac.app/Contents/PlugIns/Pictures.bundle/picture");
    assert_int_equal(symlink("C", scratch_path("Mac.app/Contents/Frameworks/Kit.framework/Versions/Current")),
                     0);
    scratch_file("Mac.app/Contents/Info.plist",
                 "\xEF\xBB\xBF<?xml version=\"1.0\"?>\r\n<plist version=\"1.0\"><dict>\r\n"
                 "<key>CFBundleExecutable</key>\r\n<string>App</string></dict></plist>\r\n");
    assert_string_equal(IMPORTED(scratch_path("Mac.app")), PLACEHOLDERS KIT APP PATCH);
    assert_string_equal(IMPORTED(scratch_path("Mac.app/Contents/Frameworks/Kit.framework")),
                        PLACEHOLDERS KIT);

    scratch_file("Mac.app/Contents/Info.plist", "<plist><dict><key>cut");
    assert_refused(scratch_path("Mac.app"), "MacOS/Mac, and no readable Info.plist");
    scratch_file("Mac.app/Contents/Info.plist", "");
    assert_refused(scratch_path("Mac.app"), "MacOS/Mac, and no readable Info.plist");
}

TEST(files_of_other_kinds_are_named)
{
    assert_refused(scratch_path("absent"), "No such file");
    assert_refused(scratch_file("empty", ""), "not a Mach-O file");
    assert_refused(scratch_file("text", "#!/bin/sh\n"), "not a Mach-O file");
    assert_refused(scratch_file("libold.a", "!<arch>\n"), "static library");
    assert_refused(scratch_file("App.ipa", "PK\x03\x04"), "unzip");
    assert_refused(scratch_file("old", "\xce\xfa\xed\xfe"), "32-bit");
    copy_fixture(FIXTURE("Kit"), "Kit.xcframework/ios/Kit.framework/Kit");
    assert_refused(scratch_path("Kit.xcframework"), "name one .framework folder");
}

TEST(bad_usage)
{
    const char *out = scratch_path("unused.json");
    assert_contains(DISPATCHBENCH("import", FIXTURE("Kit")).errors, "--out FILE");
    assert_contains(DISPATCHBENCH("import", FIXTURE("Kit"), "--out", out, "--arch", "ppc").errors,
                    "unknown architecture 'ppc'");
    assert_contains(DISPATCHBENCH("import", FIXTURE("Kit"), "--out", out, "--arch", "arm64e").errors,
                    "has no arm64e code");
    assert_contains(DISPATCHBENCH("import", FIXTURE("Patch"), "--out", out, "--arch", "x86_64").errors,
                    "only arm64");
    const char *copy = copy_fixture(FIXTURE("Kit"), "Kit");
    assert_contains(DISPATCHBENCH("import", copy, "--out", copy).errors, "would overwrite");
    assert_string_equal(IMPORTED(copy), PLACEHOLDERS KIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(classic_binds_and_pointer_lists),
        cmocka_unit_test(chained_fixups_and_relative_lists),
        cmocka_unit_test(images_come_out_in_load_order_and_once),
        cmocka_unit_test(a_bundle_alone_is_not_late),
        cmocka_unit_test(swift_classes),
        cmocka_unit_test(selector_references_and_summary),
        cmocka_unit_test(an_imported_app_can_be_run_explained_and_audited),
        cmocka_unit_test(a_base_supplies_classes_and_its_placeholders_give_way),
        cmocka_unit_test(an_ios_app_with_a_binary_property_list),
        cmocka_unit_test(a_mac_app_with_a_versioned_framework_and_a_plug_in),
        cmocka_unit_test(files_of_other_kinds_are_named),
        cmocka_unit_test(bad_usage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
