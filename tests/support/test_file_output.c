#include "support/error.h"
#include "support/files.h"
#include "support/program.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static struct stat status_of(const char *path)
{
    struct stat status;
    assert_int_equal(lstat(path, &status), 0);
    return status;
}

static const char *scratch_link(const char *name, const char *target)
{
    assert_int_equal(symlink(target, scratch_path(name)), 0);
    return scratch_path(name);
}

TEST(links_are_written_through_even_if_they_dangle)
{
    scratch_link("inner", "target");
    const char *outer = scratch_link("outer", scratch_path("inner"));
    for (const char *const *text = (const char *const[]){"first", "second", NULL}; *text; text++) {
        assert_true(file_check_output(outer, NULL, NULL));
        assert_true(file_write(outer, *text, strlen(*text), NULL));
        assert_string_equal(file_text(scratch_path("target")), *text);
        assert_true(S_ISLNK(status_of(outer).st_mode) && S_ISLNK(status_of(scratch_path("inner")).st_mode));
    }
}

TEST(a_fifo_is_written_through)
{
    const char *path = scratch_path("fifo");
    assert_int_equal(mkfifo(path, 0600), 0);
    assert_true(file_check_output(path, NULL, NULL)); // which must not wait for a reader
    int reader = open(path, O_RDONLY | O_NONBLOCK);
    assert_true(reader >= 0);
    assert_true(file_write(path, "text", 4, NULL));
    char text[8] = "";
    assert_int_equal(read(reader, text, sizeof text), 4);
    assert_string_equal(text, "text");
    assert_true(S_ISFIFO(status_of(path).st_mode));
    close(reader);
}

TEST(an_open_file_keeps_what_it_holds)
{
    const char *path = scratch_file("log", "before ");
    int descriptor = open(path, O_WRONLY | O_APPEND);
    g_autofree char *name = g_strdup_printf("/proc/self/fd/%d", descriptor);
    assert_true(file_write(name, "after", 5, NULL));
    assert_string_equal(file_text(path), "before after");
    close(descriptor);
}

TEST(a_file_keeps_its_mode_and_owner_and_is_replaced_whole)
{
    const char *path = scratch_file("private", "old");
    if (geteuid() == 0)
        assert_int_equal(chown(path, 1234, 5678), 0);
    for (const mode_t *mode = (const mode_t[]){0600, 0666, 0750, 0}; *mode; mode++) {
        assert_int_equal(chmod(path, *mode), 0);
        struct stat before = status_of(path);
        assert_true(file_write(path, "new", 3, NULL));
        struct stat after = status_of(path);
        assert_int_equal(after.st_mode, before.st_mode);
        assert_int_equal(after.st_uid, before.st_uid);
        assert_int_equal(after.st_gid, before.st_gid);
        assert_int_not_equal(after.st_ino, before.st_ino);
    }
}

static void assert_refused(const char *path, const char *input, const char *cause)
{
    g_autoptr(GError) error = NULL;
    assert_false(file_check_output(path, (const char *[]){"no such file", input, NULL}, &error));
    assert_int_equal(error->code, STATUS_BAD_INPUT);
    assert_contains(error->message, path);
    assert_contains(error->message, cause);
}

TEST(an_input_is_refused_under_any_name)
{
    const char *input = scratch_file("input", "data");
    assert_int_equal(link(input, scratch_path("hard")), 0);
    assert_refused(scratch_path("./input"), input, "also the input");
    assert_refused(scratch_path("hard"), input, "also the input");
    assert_refused(scratch_link("soft", "input"), input, "also the input");
    assert_refused(input, scratch_path("soft"), "also the input");
    assert_true(file_check_output(scratch_file("twin", "data"), (const char *[]){input, NULL}, NULL));
}

TEST(what_cannot_be_written_is_refused)
{
    assert_refused(scratch_path("."), NULL, "Is a directory");
    assert_refused(scratch_path("absent/file"), NULL, "No such file");
    assert_refused(scratch_link("astray", "absent/file"), NULL, "No such file");
    assert_refused(scratch_link("loop", "loop"), NULL, "Too many levels");
    assert_refused("", NULL, "No such file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(links_are_written_through_even_if_they_dangle),
        cmocka_unit_test(a_fifo_is_written_through),
        cmocka_unit_test(an_open_file_keeps_what_it_holds),
        cmocka_unit_test(a_file_keeps_its_mode_and_owner_and_is_replaced_whole),
        cmocka_unit_test(an_input_is_refused_under_any_name),
        cmocka_unit_test(what_cannot_be_written_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
