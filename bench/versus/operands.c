// Turns OLD, NEW and the options into two command lines of `run`.
#include "contenders/plugin.h"
#include "runner/origin.h"
#include "support/error.h"
#include "support/suggest.h"
#include "versus/side.h"

#include <errno.h>
#include <unistd.h>

#define UNNAMED_RUNTIME "runtime"

static bool is_built_in(const char *name, GError **error)
{
    g_autoptr(GPtrArray) contenders = built_in_contenders(), names = g_ptr_array_new();
    for (guint index = 0; index < contenders->len; index++)
        g_ptr_array_add(names, (char *)((const struct contender *)contenders->pdata[index])->name);
    return names_are_known((const char *[]){name, NULL}, "strategy", names, error);
}

// Reads the file, since loading it would run its code in this process.
static bool holds_text(const char *path, const char *text)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    return file && g_mapped_file_get_length(file) > 0 &&
           memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), text, strlen(text));
}

static bool identify_build(struct side *side, GError **error)
{
    g_autofree char *inside = g_build_filename(side->typed, "dispatchbench", NULL);
    g_autofree char *program =
        realpath(g_file_test(side->typed, G_FILE_TEST_IS_DIR) ? inside : side->typed, NULL);
    g_autofree char *help = program && holds_text(program, "Usage: dispatchbench COMMAND")
                                ? program_output((const char *[]){program, "--help", NULL})
                                : NULL;
    if (!help)
        return bad_input(error,
                         "%s is not a plug-in, a library or a working build of dispatchbench; for stored "
                         "results, use 'dispatchbench compare'",
                         side->typed);
    side->program = g_intern_string(program);
    side->serves = strstr(help, "\n  versus ") != NULL;
    return true;
}

bool side_identify(struct side *side, const char *typed, GError **error)
{
    g_autofree char *own = g_file_read_link("/proc/self/exe", NULL);
    *side = (struct side){typed, g_intern_string(own), .serves = true,
                          .words = g_array_new(FALSE, FALSE, sizeof(struct run_word)),
                          .left_out = g_ptr_array_new_with_free_func(g_free)};
    bool exists = access(typed, F_OK) == 0,
         is_library = g_regex_match_simple("\\.so(\\.[0-9]+)*$", typed, G_REGEX_RAW, 0);
    g_autofree char *unnamed = g_strconcat(UNNAMED_RUNTIME "=", typed, NULL);
    if (is_built_in(typed, NULL))
        side->contender = (struct run_word){"strategy", typed};
    else if (!exists && strchr(typed, '='))
        side->contender = (struct run_word){"runtime", typed};
    else if (!exists && (strchr(typed, '/') || plugin_is_source(typed)))
        return bad_input(error, "%s: %s", typed, g_strerror(ENOENT));
    else if (plugin_is_source(typed) || (is_library && holds_text(typed, "db_plugin_strategy")))
        side->contender = (struct run_word){"plugin", typed};
    else if (is_library)
        side->contender = (struct run_word){"runtime", g_intern_string(unnamed)};
    else
        return exists ? identify_build(side, error) : is_built_in(typed, error);
    return true;
}

static bool is_one_of(struct run_word word, const char *const *options)
{
    return word.option && g_strv_contains(options, word.option);
}
#define IS_ONE_OF(word, ...) is_one_of(word, (const char *const[]){__VA_ARGS__, NULL})

static bool is_source(struct run_word contender)
{
    return IS_ONE_OF(contender, "plugin") && plugin_is_source(contender.value);
}

static void add_word(struct side *side, const char *option, const char *value)
{
    g_array_append_val(side->words, ((struct run_word){option, value}));
}

// A release's bundled workload may have been recorded again since. It cannot read the new one, so both sides
// get its own.
static const char *shared_workload(const struct side *release, const char *name)
{
    g_autofree char *folder = release ? g_path_get_dirname(release->program) : NULL;
    g_autofree char *path = folder ? g_strdup_printf("%s/workloads/%s.json.gz", folder, name) : NULL;
    return path && access(path, R_OK) == 0 ? g_intern_string(path) : name;
}

static void choose_words(struct side *side, const struct side *other, const struct run_arguments *arguments)
{
    const struct side *release = !side->serves ? side : !other->serves ? other : NULL;
    for (guint index = 0; index < arguments->words->len; index++) {
        struct run_word word = g_array_index(arguments->words, struct run_word, index);
        if (!side->serves && IS_ONE_OF(word, "sweep", "define", "simulate"))
            g_ptr_array_add(side->left_out, g_strconcat("--", word.option, NULL));
        else if (IS_ONE_OF(word, "workload"))
            add_word(side, word.option, shared_workload(release, word.value));
        else if (!IS_ONE_OF(word, "rounds") && (side->serves || !IS_ONE_OF(word, "label", "baseline")) &&
                 (!IS_ONE_OF(word, "define") || is_source(side->contender) || !is_source(other->contender)))
            add_word(side, word.option, word.value);
    }
    if (release && !arguments->workloads && !arguments->traces)
        add_word(side, "workload", shared_workload(release, "textedit"));
    if (!arguments->options.allocators)
        add_word(side, "allocator", SYSTEM_ALLOCATOR);
    if (!side->contender.option)
        return;
    add_word(side, side->contender.option, side->contender.value);
    if (!IS_ONE_OF(side->contender, "strategy"))
        add_word(side, "strategy", side->serves ? NO_CONTENDER : "empty-call");
}

bool sides_choose_words(struct side *old, struct side *new, const struct run_arguments *arguments,
                        GError **error)
{
    if (!old->contender.option)
        old->contender = new->contender;
    if (!new->contender.option)
        new->contender = old->contender;
    for (guint index = 0; old->contender.option && index < arguments->words->len; index++) {
        struct run_word word = g_array_index(arguments->words, struct run_word, index);
        if (IS_ONE_OF(word, "strategy", "plugin", "runtime", "baseline"))
            return bad_input(
                error,
                "--%s is only for two builds; give a strategy, a plug-in or NAME=LIBRARY as OLD or NEW",
                word.option);
    }
    json_t *macros = arguments->options.definitions;
    for (void *at = json_object_iter(macros); at; at = json_object_iter_next(macros, at))
        if (json_array_size(json_object_iter_value(at)) > 1 &&
            is_source(old->contender) != is_source(new->contender))
            return bad_input(error, "--define %s has several values, so both sides must be .c files",
                             json_object_iter_key(at));
    choose_words(old, new, arguments);
    choose_words(new, old, arguments);
    return true;
}

bool side_owns(const struct side *side, const struct result_case *entry)
{
    if (IS_ONE_OF(side->contender, "strategy"))
        return g_str_equal(entry->strategy, side->contender.value);
    return !side->contender.option ||
           result_strategy_kind(side->result, entry->strategy) & (KIND_PLUGIN | KIND_RUNTIME);
}
