#include "support/program.h"

#include "support/files.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/wait.h>

static GPtrArray *kept_strings;
static const char *scratch_folder;

static const char *keep(char *text)
{
    if (!kept_strings)
        kept_strings = g_ptr_array_new();
    g_ptr_array_add(kept_strings, text);
    return text;
}

struct outcome run_program(const char *const *argv)
{
    char *output = NULL, *errors = NULL;
    int status = 0;
    assert_true(g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, &errors,
                             &status, NULL));
    return (struct outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), keep(output),
                            keep(errors)};
}

struct outcome run_dispatchbench(const char *const *arguments)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    g_ptr_array_add(argv, (char *)keep(bundled_path("dispatchbench")));
    for (; *arguments; arguments++)
        g_ptr_array_add(argv, (char *)*arguments);
    g_ptr_array_add(argv, NULL);
    return run_program((const char *const *)argv->pdata);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int kind,
                        G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

static void remove_scratch_folder(void)
{
    nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    if (!scratch_folder) {
        scratch_folder = keep(g_dir_make_tmp("dispatchbench-test-XXXXXX", NULL));
        assert_non_null(scratch_folder);
        atexit(remove_scratch_folder);
    }
    return keep(g_build_filename(scratch_folder, name, NULL));
}

const char *scratch_file(const char *name, const char *contents)
{
    const char *path = scratch_path(name);
    assert_true(g_file_set_contents(path, contents, -1, NULL));
    return path;
}

const char *file_text(const char *path)
{
    char *contents = NULL;
    if (!g_file_get_contents(path, &contents, NULL, NULL))
        fail_msg("cannot read %s", path);
    return keep(contents);
}
