#include "runner/arguments.h"

#include "contenders/definitions.h"
#include "runner/protocol.h"
#include "support/error.h"
#include "support/options.h"
#include "support/private_paths.h"

#include <inttypes.h>

enum {
    DEFAULT_SEED = 1,
    SECOND_LIMIT = 1000000,
    MEBIBYTE_LIMIT = 1 << 30
};

static void add_word(struct run_arguments *arguments, const char *option, const char *value,
                     const char *shown)
{
    g_array_append_val(arguments->words, ((struct run_word){option, g_intern_string(value)}));
    if (option)
        json_array_append_new(arguments->command, json_sprintf("--%s", option));
    if (value)
        json_array_append_new(arguments->command, text_to_json(shown));
}

static void add_to_command(struct run_arguments *arguments, const char *option, const char *value)
{
    add_word(arguments, option, value, value);
}

static void add_list_to_command(struct run_arguments *arguments, const char *option, const char *const *items)
{
    for (; *items; items++) {
        const char *equals = g_strcmp0(option, "runtime") == 0 ? strchr(*items, '=') : NULL;
        int name_length = equals ? (int)(equals + 1 - *items) : 0;
        g_autofree char *value =
            g_strdup_printf("%.*s%s", name_length, *items, public_path(*items + name_length));
        add_word(arguments, option, *items, value);
    }
}

// Each value may hold several items between commas, unless it names a file or a runtime as it stands.
static bool take_list(struct run_arguments *arguments, const char *option, char **values,
                      const char *const **list, GError **error)
{
    if (!values || !*values)
        return true;
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    for (; *values; values++) {
        const char *equals = strchr(*values, '=');
        bool is_whole = g_file_test(*values, G_FILE_TEST_EXISTS) ||
                        (equals && g_file_test(equals + 1, G_FILE_TEST_EXISTS));
        g_auto(GStrv) parts = g_strsplit(*values, ",", is_whole ? 1 : 0);
        for (char **part = parts; *part; part++)
            if (*(is_whole ? *part : g_strstrip(*part)))
                g_ptr_array_add(items, g_strdup(*part));
    }
    if (items->len == 0)
        return option ? bad_input(error, "--%s is empty", option)
                      : bad_input(error, "a suite's name is empty");
    g_ptr_array_add(items, NULL);
    *list = (const char *const *)g_ptr_array_free(g_steal_pointer(&items), FALSE);
    g_ptr_array_add(arguments->lists, (void *)*list);
    add_list_to_command(arguments, option, *list);
    return true;
}

static bool take_number(struct run_arguments *arguments, const char *option, const char *text, uint64_t least,
                        uint64_t most, guint64 *number, GError **error)
{
    if (!text)
        return true;
    add_to_command(arguments, option, text);
    return g_ascii_string_to_unsigned(text, 10, least, most, number, NULL) ||
           bad_input(error, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option,
                     least, most, text);
}

static bool take_sweeps(struct run_arguments *arguments, char **texts, GError **error)
{
    json_t *sweeps = arguments->options.sweeps = json_object();
    for (; texts && *texts; texts++) {
        add_to_command(arguments, "sweep", *texts);
        g_autofree char *name = NULL;
        const char *points = option_split_setting("sweep", *texts, &name, error);
        if (!points)
            return false;
        const char *earlier = text_at(sweeps, name);
        json_object_set_new(sweeps, name,
                            earlier ? json_sprintf("%s,%s", earlier, points) : json_string(points));
    }
    return true;
}

static bool take_definitions(struct run_arguments *arguments, char **texts, GError **error)
{
    json_t *definitions = arguments->options.definitions = json_object();
    for (; texts && *texts; texts++) {
        add_to_command(arguments, "define", *texts);
        if (!definitions_add(definitions, *texts, error))
            return false;
    }
    return true;
}

static bool check_together(const struct run_arguments *arguments, bool quick, bool full, GError **error)
{
    if (quick && full)
        return bad_input(error, "choose one of --quick and --full");
    if (arguments->out && !*arguments->out)
        return bad_input(error, "--out is empty");
    if (arguments->label && !*arguments->label)
        return bad_input(error, "--label is empty");
    if (arguments->workloads && arguments->traces &&
        g_strv_length((char **)arguments->traces) != g_strv_length((char **)arguments->workloads))
        return bad_input(error, "give one --trace for each --workload, in the same order, or none");
    return true;
}

static GOptionEntry *join_entries(const GOptionEntry *own, const GOptionEntry *shared)
{
    GArray *entries = g_array_new(TRUE, TRUE, sizeof *own);
    for (const GOptionEntry *entry = own; entry->long_name; entry++)
        if (entry->arg_data)
            g_array_append_vals(entries, entry, 1);
    for (; shared->long_name; shared++) {
        GOptionEntry entry = *shared;
        for (const GOptionEntry *other = own; other->long_name; other++)
            if (g_str_equal(other->long_name, entry.long_name))
                entry.description = other->description;
        g_array_append_val(entries, entry);
    }
    return (GOptionEntry *)(void *)g_array_free(entries, FALSE);
}

static bool take_operands(struct run_arguments *arguments, struct run_usage usage, int argc, char **argv,
                          GError **error)
{
    if (argc <= usage.leading_operands)
        return bad_input(error, "usage: %s %s [OPTION...]", g_get_prgname(), usage.operands);
    arguments->operands = argv + 1;
    return take_list(arguments, NULL, argv + 1 + usage.leading_operands, &arguments->options.suites, error);
}

bool run_arguments_parse(struct run_arguments *arguments, struct run_usage usage, int argc, char **argv,
                         GError **error)
{
    g_auto(GStrv) strategies = NULL, allocators = NULL, metrics = NULL, workloads = NULL, traces = NULL,
                  runtimes = NULL, plugins = NULL, sweeps = NULL, definitions = NULL;
    g_autofree char *rounds = NULL, *seed = NULL, *timeout = NULL, *memory = NULL;
    gboolean quick = FALSE, full = FALSE, simulate = FALSE;
    // Read as file names, which GLib passes through whatever their bytes.
    const GOptionArg list = G_OPTION_ARG_FILENAME_ARRAY, text = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[] = {
        {"strategy", 0, 0, list, &strategies, "Strategies to measure (default: all)", "A,B"},
        {"allocator", 0, 0, list, &allocators, "Allocators, by name or path (default: all installed)", "A,B"},
        {"metric", 0, 0, list, &metrics, "Metrics to measure (default: all)", "A,B"},
        {"workload", 0, 0, list, &workloads, "Workloads, by name or path (default: the recordings)",
         "NAME|FILE"},
        {"trace", 0, 0, list, &traces, "A message log to replay in place of the workload's sends", "LOG"},
        {"runtime", 0, 0, list, &runtimes, "Add a real runtime that speaks GCC's module ABI", "NAME=LIBRARY"},
        {"plugin", 0, 0, list, &plugins, "Add your own strategy, as a .c or .so file", "FILE"},
        {"sweep", 0, 0, list, &sweeps, "Measure an axis at these points, in place of its own", "AXIS=V,V"},
        {"define", 0, 0, list, &definitions, "Build each .c plug-in once for each value", "NAME=V,V"},
        {"baseline", 0, 0, text, &arguments->baseline, "Give every ratio relative to this contender",
         "STRATEGY"},
        {"simulate", 0, 0, G_OPTION_ARG_NONE, &simulate,
         "Also count instructions, cache misses and branch misses, with Valgrind", NULL},
        {"label", 0, 0, text, &arguments->label, "Name this run in a report of several", "TEXT"},
        {"rounds", 0, 0, text, &rounds, "Samples of each case (default: 6, or 3 with --quick)", "N"},
        {"quick", 0, 0, G_OPTION_ARG_NONE, &quick, "Fewer points and rounds", NULL},
        {"full", 0, 0, G_OPTION_ARG_NONE, &full, "Cross the axes", NULL},
        {"seed", 0, 0, text, &seed, "Seeds the order and all made-up data (default: 1)", "N"},
        {"out", 0, 0, text, &arguments->out, "Where to write (default: a new folder under results/)", "DIR"},
        {"timeout", 0, 0, text, &timeout, "Fail a case after this long (default: 60, or 300 with --full)",
         "SECONDS"},
        {"memory-limit", 0, 0, text, &memory, "Fail a case that needs more (default: half of memory)", "MIB"},
        {0}};
    arguments->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    arguments->words = g_array_new(FALSE, FALSE, sizeof(struct run_word));
    arguments->command = json_pack("[s, s]", "dispatchbench", "run");
    struct run_options *options = &arguments->options;
    guint64 round_count = 0, seed_number = DEFAULT_SEED, seconds = 0, mebibytes = 0;
    g_autofree GOptionEntry *all_entries = join_entries(usage.entries, entries);
    if (!options_parse(&argc, &argv, usage.operands, usage.summary, all_entries, error) ||
        !take_operands(arguments, usage, argc, argv, error) ||
        !take_list(arguments, "metric", metrics, &options->metrics, error) ||
        !take_list(arguments, "strategy", strategies, &options->strategies, error) ||
        !take_list(arguments, "allocator", allocators, &options->allocators, error) ||
        !take_list(arguments, "workload", workloads, &arguments->workloads, error) ||
        !take_list(arguments, "trace", traces, &arguments->traces, error) ||
        !take_list(arguments, "runtime", runtimes, &options->runtimes, error) ||
        !take_list(arguments, "plugin", plugins, &options->plugins, error) ||
        !take_sweeps(arguments, sweeps, error) || !take_definitions(arguments, definitions, error) ||
        !take_number(arguments, "rounds", rounds, 1, ROUND_LIMIT, &round_count, error) ||
        !take_number(arguments, "seed", seed, 0, UINT64_MAX, &seed_number, error) ||
        !take_number(arguments, "timeout", timeout, 1, SECOND_LIMIT, &seconds, error) ||
        !take_number(arguments, "memory-limit", memory, 1, MEBIBYTE_LIMIT, &mebibytes, error))
        return false;
    options->mode = quick ? MODE_QUICK : full ? MODE_FULL : MODE_DEFAULT;
    options->baseline = arguments->baseline;
    options->label = arguments->label;
    options->simulate = simulate;
    if (arguments->baseline)
        add_to_command(arguments, "baseline", arguments->baseline);
    if (arguments->label)
        add_to_command(arguments, "label", arguments->label);
    if (simulate)
        add_to_command(arguments, "simulate", NULL);
    options->rounds = (unsigned)round_count;
    options->seed = seed_number;
    options->limits = (struct worker_limits){(unsigned)seconds, (unsigned)mebibytes};
    if (quick || full)
        add_to_command(arguments, quick ? "quick" : "full", NULL);
    return check_together(arguments, quick, full, error);
}

const char **run_arguments_inputs(const struct run_arguments *arguments)
{
    GPtrArray *inputs = g_ptr_array_new();
    for (size_t index = 0; index < arguments->lists->len; index++)
        for (char **item = arguments->lists->pdata[index]; *item; item++)
            g_ptr_array_add(inputs, *item);
    g_ptr_array_add(inputs, NULL);
    return (const char **)g_ptr_array_free(inputs, FALSE);
}

void run_arguments_clear(struct run_arguments *arguments)
{
    g_clear_pointer(&arguments->lists, g_ptr_array_unref);
    json_decref(arguments->command);
    json_decref(arguments->options.sweeps);
    json_decref(arguments->options.definitions);
    g_free(arguments->out);
    g_free(arguments->baseline);
    g_free(arguments->label);
    g_clear_pointer(&arguments->words, g_array_unref);
}
