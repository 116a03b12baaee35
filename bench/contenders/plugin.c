#include "contenders/plugin.h"

#include "contenders/build_settings.h"
#include "contenders/definitions.h"
#include "support/error.h"
#include "support/files.h"
#include "support/temporary.h"

#include <dispatchbench/strategy.h>
#include <dlfcn.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    KEPT_SECONDS = 7 * 24 * 60 * 60
};

static const char *temporary_library(GError **error)
{
    const char *folder = temporary_folder("plugin", error);
    g_autofree char *library = folder ? g_build_filename(folder, "plugin.so", NULL) : NULL;
    return g_intern_string(library);
}

static bool compile(const char *path, json_t *build, const char *library, GError **error)
{
    g_auto(GStrv) flags = NULL;
    if (!g_shell_parse_argv(STRATEGY_FLAGS, NULL, &flags, error))
        return false;
    // An installed package may be on a machine without the compiler that built it.
    const char *compiler = g_file_test(COMPILER_PATH, G_FILE_TEST_IS_EXECUTABLE) ? COMPILER_PATH : "cc";
    g_autofree char *headers = bundled_path("include");
    g_autofree char *source = g_strconcat(strchr("-@", path[0]) ? "./" : "", path, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, compiler);
    g_strv_builder_addv(builder, (const char **)flags);
    g_auto(GStrv) macros = definitions_as_words(build);
    for (char **macro = macros; *macro; macro++)
        g_strv_builder_add_many(builder, "-D", *macro, NULL);
    g_strv_builder_add_many(builder, "-g", "-shared", "-I", headers, "-o", library, source, NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);

    int status = 0;
    g_autoptr(GError) cause = NULL;
    if (!g_spawn_sync(NULL, arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status, &cause))
        return bad_input(error, "%s: a plug-in in C needs a compiler: %s", path, cause->message);
    return status == 0 || bad_input(error, "%s: the plug-in did not compile", path);
}

static void remove_old_libraries(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (g_regex_match_simple("-[0-9a-f]{16}\\.so$", name, G_REGEX_RAW, 0) && stat(path, &status) == 0 &&
            time(NULL) - status.st_mtime > KEPT_SECONDS)
            unlink(path);
    }
}

// A profiler reads a library's symbols after the run has ended, so a copy stays in the user's cache, and that
// is the one which runs. Without a cache folder, the temporary file runs.
static const char *keep_library(const char *source, const char *library)
{
    g_autoptr(GBytes) code = file_read(library, SIZE_MAX, NULL);
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "dispatchbench", "plugins", NULL);
    if (!code || g_mkdir_with_parents(folder, 0700) != 0)
        return library;
    remove_old_libraries(folder);
    g_autofree char *name = g_path_get_basename(source);
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, code);
    g_autofree char *path = g_strdup_printf("%s/%.*s-%.16s.so", folder, (int)strlen(name) - 2, name, digest);
    return file_write(path, g_bytes_get_data(code, NULL), g_bytes_get_size(code), NULL)
               ? g_intern_string(path)
               : library;
}

const char *plugin_build(const char *path, json_t *build, GError **error)
{
    g_autofree char *absolute = realpath(path, NULL);
    if (!absolute || access(path, R_OK) != 0) {
        bad_input(error, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    if (!plugin_is_source(path))
        return g_intern_string(absolute);
    const char *library = temporary_library(error);
    return library && compile(path, build, library, error) ? keep_library(path, library) : NULL;
}

static bool validate(const db_strategy *strategy, GError **error)
{
    if (!strategy)
        return bad_input(error, "it does not export db_plugin_strategy; define that with DB_STRATEGY");
    if (strategy->version != DB_STRATEGY_VERSION)
        return bad_input(error,
                         "it has strategy version %u, and this program needs %d; "
                         "use DB_ENTRY_POINTS and build it against this program's headers",
                         strategy->version, DB_STRATEGY_VERSION);
    if (!strategy->name || !*strategy->name)
        return bad_input(error, "its strategy has no name");
    if (!strategy->lookup || !strategy->send || !strategy->cached)
        return bad_input(error, "its strategy lacks an entry point; use DB_ENTRY_POINTS");
    return true;
}

const db_strategy *plugin_open(const char *library, GError **error)
{
    void *handle = dlopen(library, RTLD_NOW);
    if (!handle) {
        const char *cause = dlerror();
        if (g_str_has_prefix(cause, library)) // which may be a temporary file
            cause += strlen(library) + strspn(cause + strlen(library), ": ");
        bad_input(error, "cannot load it: %s", cause);
        return NULL;
    }
    const db_strategy *strategy = dlsym(handle, "db_plugin_strategy");
    return validate(strategy, error) ? strategy : NULL;
}

const db_strategy *plugin_load(const char *path, json_t *build, GError **error)
{
    const char *library = plugin_build(path, build, error);
    if (!library)
        return NULL;
    const db_strategy *strategy = plugin_open(library, error);
    if (!strategy)
        g_prefix_error(error, "%s: ", path);
    return strategy;
}
