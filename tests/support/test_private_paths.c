#include "support/private_paths.h"
#include "support/program.h"

// @ stands for the home folder.
static void assert_public(const char *message, const char *expected)
{
    g_autoptr(GString) text = g_string_new(message);
    g_string_replace(text, "@", g_get_home_dir(), 0);
    g_autofree char *found = without_private_paths(text->str);
    assert_string_equal(found, expected);
}

TEST(folders_with_spaces_go_even_if_they_are_on_another_machine)
{
    static const char *const cases[][2] = {
        {"worker: @/Client Work/Acme Corp/p.c:12: fill: Assertion `a / b' failed.",
         "worker: p.c:12: fill: Assertion `a / b' failed."},
        {"~/Client Work/Acme Corp/p.c:3:1: error: and/or", "p.c:3:1: error: and/or"},
        {"/home/ann/Bob's Work (old)/Acme Inc. 2/lib.so: undefined symbol: f", "lib.so: undefined symbol: f"},
        {"'/home/ann/A B/p.c' and \"/home/ann/C D/q.c\" (/home/ann/E F/r.c)", "'p.c' and \"q.c\" (r.c)"},
        {"-O2 -I/home/ann/A B/include -I/usr/include -fPIC", "-O2 include -I/usr/include -fPIC"},
        {"/usr/bin/cc cannot read /home/ann/A B/p.c at 1/2", "/usr/bin/cc cannot read p.c at 1/2"},
        {"/home/ann/tool\nand/or", "tool\nand/or"},
        {"no file in @ at all", "no file in ~ at all"},
        {"/opt/Open Source/p.c: 3/4 \xff/", "/opt/Open Source/p.c: 3/4 \xff/"}};
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++)
        assert_public(cases[index][0], cases[index][1]);
}

TEST(folders_that_exist_go_whatever_their_names)
{
    static const char *const pieces[] = {"Acme", " ", "a.com", ": ", "'", "\"",
                                         "=",    "(", ")",     "-I", "é", "1"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 200; trial++) {
        g_autoptr(GString) path = g_string_new(g_get_home_dir());
        for (int piece = 0; piece < 9; piece++)
            g_string_append_printf(path, "%s%s", piece % 3 ? "" : "/",
                                   pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        assert_int_equal(g_mkdir_with_parents(path->str, 0700), 0);
        g_autofree char *message = g_strdup_printf("worker: %s/p.c:1: in /usr/lib/x.so", path->str);
        assert_public(message, "worker: p.c:1: in /usr/lib/x.so");
    }
}

int main(void)
{
    g_setenv("HOME", scratch_path("Ann Smith"), TRUE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folders_with_spaces_go_even_if_they_are_on_another_machine),
        cmocka_unit_test(folders_that_exist_go_whatever_their_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
