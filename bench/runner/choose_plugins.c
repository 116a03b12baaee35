// A plug-in in C is built once for each combination of the values that --define gives.
#include "contenders/definitions.h"
#include "contenders/plugin.h"
#include "runner/choices.h"
#include "runner/context.h"
#include "runner/protocol.h"
#include "support/error.h"

static const char *name_plugin(const struct run *run, const char *path, const char *own_name)
{
    const char *name = unused_contender_name(run, own_name);
    if (g_str_equal(name, own_name))
        return name;
    g_autofree char *marked = g_strconcat(own_name, "-plugin", NULL);
    name = unused_contender_name(run, marked);
    run_note(run, "%s: the name '%s' is taken, so it runs as '%s'", path, own_name, name);
    return name;
}

// Every build has the first one's name, since their cases differ in `params`.
static bool add_build(struct run *run, struct contender *build, GError **error)
{
    build->library = plugin_build(build->source, build->definitions, error);
    if (!build->library)
        return false;
    g_autoptr(json_t) reply = contender_probe(build, run->options.limits, error);
    if (!reply) {
        g_prefix_error(error, "%s: ", build->source);
        return false;
    }
    if (!*build->name)
        build->name = name_plugin(run, build->source, text_at(reply, "name"));
    build->summary = g_intern_string(text_at(reply, "summary"));
    g_autofree char *macros = case_params_text(build->definitions);
    g_autofree char *key = g_strjoin(" ", build->name, *macros ? macros : NULL, NULL);
    context_add_hash(run->result->context, key, text_at(reply, "hash"));
    json_incref(contenders_add(run->contenders, *build)->definitions);
    return true;
}

static bool add_plugin(struct run *run, const char *path, GError **error)
{
    g_autoptr(json_t) builds = definitions_combine(plugin_is_source(path) ? run->options.definitions : NULL);
    struct contender build = {.name = "", .kind = KIND_PLUGIN, .source = path};
    g_autoptr(GHashTable) libraries = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t index = 0; index < json_array_size(builds); index++) {
        build.definitions = json_array_get(builds, index);
        if (!add_build(run, &build, error))
            return false;
        g_hash_table_add(libraries, (char *)build.library);
    }
    if (g_hash_table_size(libraries) < json_array_size(builds))
        run_note(run,
                 "%s: different values of --define gave the same code; does the file use each macro, and "
                 "define it only under #ifndef?",
                 path);
    return true;
}

bool choose_plugins(struct run *run, GError **error)
{
    bool has_source = false;
    for (const char *const *path = run->options.plugins; path && *path; path++) {
        has_source |= plugin_is_source(*path);
        if (!add_plugin(run, *path, error))
            return false;
    }
    return has_source || json_object_size(run->options.definitions) == 0 ||
           bad_input(error, "--define needs a --plugin that is a .c file");
}
