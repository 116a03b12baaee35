// The import command on binaries that clang and lld built, and on folders of them.
#include "macho/system_classes.h"
#include "support.h"
#include "workload/workload.h"

#include <plist/plist.h>
#include <unistd.h>

#define PLACEHOLDERS "[Placeholders]\nNSObject?\nNSString?:NSObject\n"
#define VIEWS "UIResponder?:NSObject\nUIView?:UIResponder\nUILabel?:UIView\n"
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
    assert_contains(DISPATCHBENCH("import", FIXTURE("Kit"), "--base", base, "--out", base).errors, "input");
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
    assert_contains(DISPATCHBENCH("import", copy, "--out", copy).errors, "input");
    assert_string_equal(IMPORTED(copy), PLACEHOLDERS KIT);
}

static const char *summary_of(const char *name)
{
    struct outcome outcome = DISPATCHBENCH("import", scratch_path(name), "--out", scratch_path("out.json"));
    assert_int_equal(outcome.status, 0);
    return outcome.output;
}

// Linked links First and then Second, and Second links Third. Each has a category with +who and +load.
TEST(the_library_linked_first_wins_though_its_load_runs_first)
{
    const char *out = scratch_path("linked.json");
    assert_int_equal(DISPATCHBENCH("import", FIXTURE("Third"), FIXTURE("Second"), FIXTURE("First"),
                                   FIXTURE("Linked"), "--out", out)
                         .status,
                     0);
    const char *text = DISPATCHBENCH("audit", out, "--no-measure").output;
    assert_contains(text, "wins:     NSObject(First) in First\n      hidden:   NSObject(Second) in Second\n"
                          "      hidden:   NSObject(Third) in Third\n");
    assert_contains(text,
                    "(First) load] in First\n  +[NSObject(Third) load] in Third\n  +[NSObject(Second) load]");
    assert_contains(DISPATCHBENCH("explain", out, "send +[NSObject who]").output,
                    "runs +[NSObject(First) who]");
}

TEST(a_library_that_only_a_test_bundle_links_comes_late_with_it)
{
    copy_fixture(FIXTURE("App"), "Host/App.app/App");
    copy_fixture(FIXTURE("Kit"), "Host/App.app/Frameworks/Kit.framework/Kit");
    copy_fixture(FIXTURE("Second"), "Host/App.app/Frameworks/Second.framework/Second");
    copy_fixture(FIXTURE("Tests"), "Host/App.app/PlugIns/Tests.xctest/Tests");
    copy_fixture(FIXTURE("First"), "Host/App.app/PlugIns/Tests.xctest/Frameworks/First.framework/First");
    copy_fixture(FIXTURE("Kit"), "Host/App.app/PlugIns/Tests.xctest/Frameworks/Kit.framework/Kit");
    assert_string_equal(IMPORTED(scratch_path("Host/App.app")),
                        PLACEHOLDERS VIEWS KIT APP "[Second late]\nNSObject(Second) +load +who\n"
                                                   "[First late]\nNSObject(First) +load +who\n"
                                                   "[Tests late]\nLabel:UILabel\n"
                                                   "UIView(Frame) -width\n");
}

TEST(mergeable_and_stray_libraries_are_read_and_the_rest_is_named)
{
    copy_fixture(FIXTURE("App"), "Debug/App.app/App");
    const char *kit = copy_fixture(FIXTURE("Kit"), "Debug/App.app/ReexportedBinaries/Kit.framework/Kit");
    const char *list = copy_fixture(FIXTURE("../kit.h"), "Debug/App.app/Frameworks/Kit.framework/Info.plist");
    const char *widget = copy_fixture(FIXTURE("Model"), "Debug/App.app/PlugIns/Widget.appex/Widget");
    copy_fixture(FIXTURE("Model"), "Debug/App.app/Data/.tool");
    scratch_file("Debug/App.app/Data/Main.class", "\xca\xfe\xba\xbe\x01\x01\x01\x34");
    scratch_file("Debug/App.app/Frameworks/libStatic.dylib", "!<arch>\n");
    assert_string_equal(IMPORTED(scratch_path("Debug/App.app")), PLACEHOLDERS KIT APP);
    const char *summary = summary_of("Debug/App.app");
    assert_contains(summary, "Left out: 4.\n");
    assert_contains(summary, "Frameworks/Kit.framework: it has no binary\n");
    assert_contains(summary, "libStatic.dylib: a static library");
    assert_contains(summary, "Widget.appex/Widget: part of an extension");
    assert_contains(summary, "Data/.tool: nothing that was read links it\n");

    const char *const inputs[] = {kit, list, widget};
    for (size_t index = 0; index < G_N_ELEMENTS(inputs); index++) {
        g_autoptr(GByteArray) before = fixture_bytes(inputs[index]);
        assert_int_equal(
            DISPATCHBENCH("import", scratch_path("Debug/App.app"), "--out", inputs[index]).status, 2);
        g_autoptr(GByteArray) after = fixture_bytes(inputs[index]);
        assert_int_equal(after->len, before->len);
    }

    assert_int_equal(unlink(kit), 0);
    assert_contains(summary_of("Debug/App.app"), "not among the inputs: 1.\n  @rpath/Kit.framework/Kit\n");
    copy_fixture(FIXTURE("Kit"), "Debug/App.app/Data/Libraries/Kit");
    assert_string_equal(IMPORTED(scratch_path("Debug/App.app")), PLACEHOLDERS KIT APP);
}

TEST(an_archive_gives_its_app_or_its_frameworks)
{
    copy_fixture(FIXTURE("App"), "A.xcarchive/Products/Applications/App.app/App");
    copy_fixture(FIXTURE("Kit"), "A.xcarchive/Products/Applications/App.app/Frameworks/Kit.framework/Kit");
    copy_fixture(FIXTURE("Model"), "A.xcarchive/dSYMs/App.app.dSYM/Contents/Resources/DWARF/App");
    assert_string_equal(IMPORTED(scratch_path("A.xcarchive/")), PLACEHOLDERS KIT APP);
    assert_contains(summary_of("A.xcarchive"), "DWARF/App: debugging symbols\n");
    copy_fixture(FIXTURE("Linked"), "A.xcarchive/Products/Applications/Agent.app/Agent");
    scratch_file("A.xcarchive/Info.plist",
                 "<plist><dict><key>ApplicationProperties</key><dict><key>ApplicationPath</key>"
                 "<string>Applications/App.app</string></dict></dict></plist>");
    assert_string_equal(IMPORTED(scratch_path("A.xcarchive")), PLACEHOLDERS KIT APP);
    copy_fixture(FIXTURE("Kit"), "K.xcarchive/Products/Library/Frameworks/Kit.framework/Kit");
    assert_string_equal(IMPORTED(scratch_path("K.xcarchive")), PLACEHOLDERS KIT);
}

TEST(an_xcframework_gives_one_slice)
{
    copy_fixture(FIXTURE("Model"), "Kit.xcframework/ios-arm64-simulator/Kit.framework/Kit");
    copy_fixture(FIXTURE("Kit"), "Kit.xcframework/ios-arm64_armv7/Kit.framework/Kit");
    copy_fixture(FIXTURE("App"), "Kit.xcframework/macos-arm64_x86_64/Kit.framework/Versions/A/Kit");
    assert_string_equal(IMPORTED(scratch_path("Kit.xcframework")), PLACEHOLDERS KIT);
    assert_contains(summary_of("Kit.xcframework"), "simulator/Kit.framework/Kit: for another platform\n");
    assert_contains(IMPORTED(scratch_path("Kit.xcframework"), "--arch", "x86_64"), "Circle:Shape");
}

TEST(placeholders_stand_where_the_system_has_them)
{
    assert_string_equal(IMPORTED(FIXTURE("Tests")),
                        "[Placeholders]\nNSObject?\n" VIEWS "[Tests]\nLabel:UILabel\nUIView(Frame) -width\n");
    assert_string_equal(system_superclass("NSTextView"), "NSText");
    assert_string_equal(system_superclass("NSTex"), "NSObject");
    assert_null(system_superclass("NSProxy"));
}

TEST(a_bundled_base_is_said_not_to_be_apples)
{
    assert_contains(
        DISPATCHBENCH("import", FIXTURE("Kit"), "--base", "app", "--out", scratch_path("b.json")).output,
        "The base 'app' is not Apple's classes");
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
        cmocka_unit_test(the_library_linked_first_wins_though_its_load_runs_first),
        cmocka_unit_test(a_library_that_only_a_test_bundle_links_comes_late_with_it),
        cmocka_unit_test(mergeable_and_stray_libraries_are_read_and_the_rest_is_named),
        cmocka_unit_test(an_archive_gives_its_app_or_its_frameworks),
        cmocka_unit_test(an_xcframework_gives_one_slice),
        cmocka_unit_test(placeholders_stand_where_the_system_has_them),
        cmocka_unit_test(a_bundled_base_is_said_not_to_be_apples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
