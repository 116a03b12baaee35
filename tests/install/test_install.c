// The installed tree, the Debian package, and other projects that use the library.
#include "support/program.h"

// Runs a shell script in the scratch folder, which is outside the checkout, and returns its output.
static const char *shell(const char *script)
{
    g_autofree char *whole = g_strconcat("set -e; cd \"$1\"; source=$2 build=$3; ", script, NULL);
    struct outcome outcome = run_program(
        (const char *const[]){"sh", "-c", whole, "sh", scratch_path(""), SOURCE_FOLDER, BUILD_FOLDER, NULL});
    if (outcome.status != 0)
        fail_msg("%s\n%s%s", script, outcome.output, outcome.errors);
    return outcome.output;
}

// The tree is moved once installed, to show that it holds no absolute path.
static int install(G_GNUC_UNUSED void **state)
{
    shell("cmake --install \"$build\" --prefix \"$PWD/first\"; mv first moved");
    return 0;
}

// Uses the bundled workload, every helper program and library, and the headers.
static void assert_runs(const char *prefix)
{
    g_setenv("prefix", prefix, TRUE);
    assert_contains(
        shell("\"$prefix\"/bin/dispatchbench run replay launch --quick --rounds 1 --allocator system "
              "--strategy objc4-951,floor --metric warm_lookup,launch --out \"$prefix.out\" "
              "--plugin \"$prefix\"/share/doc/dispatchbench/examples/plugin.c"),
        "report.html");
    assert_contains(shell("cat \"$prefix.out/report.html\""), "textedit");
    const char *libraries = shell("find \"$prefix\" -type f -executable | xargs ldd");
    assert_contains(libraries, "libdispatchbench.so");
    assert_null(strstr(libraries, BUILD_FOLDER));
    assert_null(strstr(libraries, "not found"));
    assert_contains(shell("find \"$prefix\" -name '*.so'"), "libdispatchbench-record.so");
}

TEST(the_installed_program_runs)
{
    assert_runs("moved");
}

TEST(the_package_runs_and_names_its_dependencies)
{
    shell(
        "cpack --config \"$build/CPackConfig.cmake\" -B package; dpkg-deb --extract package/*.deb unpacked");
    const char *depends = shell("dpkg-deb --field package/*.deb Depends");
    static const char *const needed[] = {"libbenchmark", "libglib2.0", "libjansson", "hyperfine", "gnuplot"};
    for (size_t index = 0; index < G_N_ELEMENTS(needed); index++)
        assert_contains(depends, needed[index]);
    shell("apt-get install --simulate ./package/*.deb");
    assert_runs("unpacked/usr");
}

TEST(cmake_finds_the_library)
{
    assert_string_equal(
        shell("cmake -S \"$source/tests/install/consumer\" -B found -DCMAKE_PREFIX_PATH=\"$PWD/moved\" >&2;"
              "cmake --build found >&2; found/consumer"),
        "42\n");
}

TEST(pkg_config_finds_the_library)
{
    assert_string_equal(
        shell("export PKG_CONFIG_LIBDIR=$(dirname $(find \"$PWD/moved\" -name dispatchbench.pc));"
              "cc \"$source/tests/install/consumer/consumer.c\" $(pkg-config --cflags --libs dispatchbench) "
              "-o plain;"
              "LD_LIBRARY_PATH=$(pkg-config --variable=libdir dispatchbench) ./plain"),
        "42\n");
}

// With no package to be found and no C++ compiler, nothing of the benchmark's can be in use.
TEST(a_subdirectory_needs_none_of_the_benchmarks_dependencies)
{
    assert_string_equal(
        shell("export PKG_CONFIG_LIBDIR=/nonexistent CXX=false;"
              "cmake -S \"$source/tests/install/consumer\" -B nested -DDISPATCHBENCH_SOURCE=\"$source\" >&2;"
              "cmake --build nested --parallel 2 >&2; nested/consumer"),
        "42\n");
}

// Each command's section names every option that its --help does.
TEST(the_manual_covers_every_command_and_option)
{
    assert_string_equal(
        shell("MANWIDTH=200 man --warnings -l moved/share/man/man1/dispatchbench.1 2>&1 >/dev/null"), "");
    const char *commands = shell("moved/bin/dispatchbench --help | awk '/^  [a-z]/ { print $1 }'");
    assert_contains(commands, "audit\n");
    g_setenv("commands", commands, TRUE);
    assert_string_equal(shell("for command in $commands; do"
                              "  sed -n \"/^.SS $command\\$/,/^.S[SH] /p\" "
                              "moved/share/man/man1/dispatchbench.1 | tr -d '\\\\' >section;"
                              "  for word in $command $(moved/bin/dispatchbench $command --help | grep -o -e "
                              "'--[a-z-][a-z-]*'); do"
                              "    [ $word = --help ] || grep -q -w -e $word section || echo $command $word;"
                              "  done;"
                              "done"),
                        "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_installed_program_runs),
        cmocka_unit_test(the_package_runs_and_names_its_dependencies),
        cmocka_unit_test(cmake_finds_the_library),
        cmocka_unit_test(pkg_config_finds_the_library),
        cmocka_unit_test(a_subdirectory_needs_none_of_the_benchmarks_dependencies),
        cmocka_unit_test(the_manual_covers_every_command_and_option),
    };
    return cmocka_run_group_tests(tests, install, NULL);
}
