#include "contenders/plugin.h"

#include "contenders/build_settings.h"
#include "support/error.h"
#include "support/files.h"
#include "support/temporary.h"

#include <dispatchbench/strategy.h>
#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

static const char *temporary_library(GError **error)
{
    const char *folder = temporary_folder("plugin", error);
    g_autofree char *library = folder ? g_build_filename(folder, "plugin.so", NULL) : NULL;
    return g_intern_string(library);
}

static bool compile(const char *path, const char *library, GError **error)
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
    g_strv_builder_add_many(builder, "-shared", "-I", headers, "-o", library, source, NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);

    int status = 0;
    g_autoptr(GError) cause = NULL;
    if (!g_spawn_sync(NULL, arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status, &cause))
        return bad_input(error, "%s: a plug-in in C needs a compiler: %s", path, cause->message);
    return status == 0 || bad_input(error, "%s: the plug-in did not compile", path);
}

const char *plugin_build(const char *path, GError **error)
{
    g_autofree char *absolute = realpath(path, NULL);
    if (!absolute || access(path, R_OK) != 0) {
        bad_input(error, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    if (!g_str_has_suffix(path, ".c"))
        return g_intern_string(absolute);
    const char *library = temporary_library(error);
    return library && compile(path, library, error) ? library : NULL;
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

const db_strategy *plugin_load(const char *path, GError **error)
{
    const char *library = plugin_build(path, error);
    if (!library)
        return NULL;
    const db_strategy *strategy = plugin_open(library, error);
    if (!strategy)
        g_prefix_error(error, "%s: ", path);
    return strategy;
}
