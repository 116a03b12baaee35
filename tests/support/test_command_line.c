#include "support/files.h"
#include "support/program.h"

TEST(a_mistyped_command_suggests_the_nearest)
{
    struct outcome outcome = DISPATCHBENCH("explian");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.errors, "did you mean 'explain'?");
}

TEST(control_characters_do_not_reach_the_terminal)
{
    assert_contains(DISPATCHBENCH("a\033[2J\nb").errors, "'a\\u001b[2J\\nb'");
}

TEST(output_that_cannot_be_written_is_an_error)
{
    g_autofree char *program = bundled_path("dispatchbench");
    struct outcome outcome =
        run_program((const char *[]){"sh", "-c", "\"$0\" --version >/dev/full", program, NULL});
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.errors, "No space left");
}

TEST(a_file_past_its_limit_is_refused)
{
    g_autoptr(GError) error = NULL;
    assert_null(file_read("/dev/zero", 1 << 20, &error));
    assert_contains(error->message, "/dev/zero: larger than the limit of 1 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mistyped_command_suggests_the_nearest),
        cmocka_unit_test(control_characters_do_not_reach_the_terminal),
        cmocka_unit_test(output_that_cannot_be_written_is_an_error),
        cmocka_unit_test(a_file_past_its_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
