#include "runner/origin.h"

#include "support/files.h"

#include <dlfcn.h>

char *file_hash(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
    return bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes) : NULL;
}

char *library_hash(const void *address)
{
    Dl_info information;
    return dladdr(address, &information) ? file_hash(information.dli_fname) : NULL;
}

char *program_output(const char *const *arguments)
{
    g_autofree char *output = NULL;
    int status = 0;
    bool ran = g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                            NULL, NULL, &output, NULL, &status, NULL);
    return ran && status == 0 ? g_strdup(g_strstrip(output)) : NULL;
}

static char *commit_of_file(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *tracked = program_output((const char *[]){
        "git", "-C", folder, "--literal-pathspecs", "ls-files", "--error-unmatch", "--", name, NULL});
    return tracked ? program_output((const char *[]){"git", "-C", folder, "describe", "--always", "--dirty",
                                                     "--abbrev=12", "--exclude=*", NULL})
                   : NULL;
}

char *measured_commit(const char *const *plugins)
{
    for (; plugins && *plugins; plugins++) {
        char *commit = commit_of_file(*plugins);
        if (commit)
            return commit;
    }
    g_autofree char *path = bundled_path("commit"), *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && *g_strstrip(text) ? g_steal_pointer(&text) : NULL;
}
