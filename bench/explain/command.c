// `dispatchbench explain`. The steps run twice: first on the reference, which finds a bad one before anything
// is printed and gives the right answers, then observed, on the chosen strategy.
#include "support/command.h"
#include "contenders/definitions.h"
#include "contenders/plugin.h"
#include "explain/narrate.h"
#include "harness/steps/parse.h"
#include "support/error.h"
#include "support/files.h"
#include "support/options.h"

#include <stdio.h>

#define DEFAULT_STRATEGY "objc4-951"

struct expectation {
    struct answer answer;
    GPtrArray *losers, *placeholders;
};

static void expectation_clear(void *expectation)
{
    g_ptr_array_unref(((struct expectation *)expectation)->losers);
    g_ptr_array_unref(((struct expectation *)expectation)->placeholders);
}

static GArray *expect(const struct script *script, GError **error)
{
    g_autoptr(Playback) reference = playback_new(script, db_strategy_named(REFERENCE_STRATEGY), false, error);
    if (!reference)
        return NULL;
    g_autoptr(GArray) expectations = g_array_new(FALSE, FALSE, sizeof(struct expectation));
    g_array_set_clear_func(expectations, expectation_clear);
    for (size_t index = 0; index < script->step_count; index++) {
        struct expectation expectation;
        if (!playback_step(reference, &script->steps[index], &expectation.answer, error))
            return NULL;
        expectation.losers = describe_losers(reference, &script->steps[index]);
        expectation.placeholders = script->steps[index].kind == STEP_SEND
                                       ? playback_placeholders(reference, &script->steps[index].targets[0])
                                       : g_ptr_array_new();
        g_array_append_val(expectations, expectation);
    }
    return g_steal_pointer(&expectations);
}

// The runtime's own empty +initialize is not one of the workload's bodies, and is left out.
static void add_call(json_t *calls, const struct script *script, db_imp body, const db_class *receiver,
                     const GPtrArray *placeholders)
{
    if (body != db_forward && !script_has_body(script, body))
        return;
    g_autofree char *name = body == db_forward ? NULL : script_body_name(script, body);
    json_t *call = json_pack("{s:s?, s:s}", "method", name, "receiver", receiver->name);
    json_array_append_new(calls, call);
    if (!placeholders || placeholders->len == 0)
        return;
    json_t *names = json_array();
    for (guint index = 0; index < placeholders->len; index++)
        json_array_append_new(names, json_string(placeholders->pdata[index]));
    if (!name)
        json_object_set_new(call, "unknown", json_true());
    json_object_set_new(call, "placeholders", names);
}

static void add_runtime_calls(json_t *calls, const struct playback *playback)
{
    for (guint index = 0; index < playback->events->len; index++) {
        const struct db_event *event = &g_array_index(playback->events, struct db_event, index);
        if (event_is_call(event))
            add_call(calls, playback->script, event->imp, event->cls, NULL);
    }
}

// Prints prose, or collects the calls if `calls` is not NULL. Stops after a wrong answer.
static bool play(const struct script *script, const db_strategy *strategy, const GArray *expectations,
                 json_t *calls, GError **error)
{
    g_autoptr(Playback) playback = playback_new(script, strategy, true, error);
    if (!playback)
        return false;
    g_autoptr(Narrator) narrator = narrator_new(playback);
    if (calls)
        add_runtime_calls(calls, playback);
    else
        narrate_launch(narrator);
    for (const struct step *step = script->steps; step && step < script->steps + script->step_count; step++) {
        fflush(stdout); // in case a plug-in crashes
        const struct expectation *expected = &g_array_index(expectations, struct expectation, step->index);
        struct answer answer;
        g_autoptr(GError) refusal = NULL;
        bool taken = playback_step(playback, step, &answer, &refusal);
        g_autofree char *difference = playback_difference(playback, &answer, &expected->answer);
        if (!taken && !difference)
            return failure(error, "%s", refusal->message);
        if (calls) {
            add_runtime_calls(calls, playback);
            if (step->kind == STEP_SEND)
                add_call(calls, script, answer.bodies[0], playback_class(playback, &step->targets[0]),
                         expected->placeholders);
        } else if (taken) {
            narrate_step(narrator, step, &answer, difference ? NULL : expected->losers,
                         expected->placeholders);
        }
        if (difference) {
            failure(error, "wrong answer: %s", difference);
            return step_failed(step, error);
        }
    }
    return true;
}

static bool explain(const struct script *script, const db_strategy *strategy, bool as_json, GError **error)
{
    g_autoptr(GArray) expectations = expect(script, error);
    if (!expectations)
        return false;
    g_autoptr(json_t) document = json_pack("{s:[]}", "calls");
    bool right =
        play(script, strategy, expectations, as_json ? json_object_get(document, "calls") : NULL, error);
    if (as_json) {
        json_dumpf(document, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
        putchar('\n');
    }
    fflush(stdout); // before any error
    return right;
}

static const db_strategy *load_plugin(const char *path, char **macros, GError **error)
{
    g_autoptr(json_t) definitions = json_object();
    for (; macros && *macros; macros++)
        if (!definitions_add(definitions, *macros, error))
            return NULL;
    g_autoptr(json_t) builds = definitions_combine(definitions);
    if (json_array_size(builds) == 1)
        return plugin_load(path, json_array_get(builds, 0), error);
    bad_input(error, "explain watches one build of a plug-in, so give each --define one value");
    return NULL;
}

static const db_strategy *choose_strategy(const char *name, const char *plugin_path, char **macros,
                                          GError **error)
{
    const db_strategy *plugin = plugin_path ? load_plugin(plugin_path, macros, error) : NULL;
    if (plugin_path && (!plugin || !name || strcmp(name, plugin->name) == 0))
        return plugin;
    const db_strategy *strategy = db_strategy_named(name ? name : DEFAULT_STRATEGY);
    if (strategy)
        return strategy;
    g_autoptr(GString) known = g_string_new(plugin ? plugin->name : NULL);
    for (const db_strategy *const *each = db_strategies; *each; each++)
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", (*each)->name);
    bad_input(error, "cannot explain strategy '%s'; choose one of %s", name, known->str);
    return NULL;
}

static GPtrArray *gather_steps(const struct workload *workload, bool load_all, char **given)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    if (load_all)
        add_late_loads(texts, workload);
    for (; *given; given++)
        g_ptr_array_add(texts, g_strdup(*given));
    g_ptr_array_add(texts, NULL);
    return texts;
}

struct request {
    char *strategy, *plugin, *seed, **macros;
    gboolean json, load_all;
};

static bool parse_arguments(int *argc, char ***argv, struct request *request, GError **error)
{
    for (int index = 1; index < *argc; index++)
        if (g_str_has_prefix((*argv)[index], "-["))
            return bad_input(error, "'%s' is not a whole step; quote each one, as in 'send -[Son run]'",
                             (*argv)[index]);
    const GOptionEntry entries[] = {
        {"strategy", 0, 0, G_OPTION_ARG_STRING, &request->strategy,
         "The strategy to watch (default: " DEFAULT_STRATEGY ")", "NAME"},
        {"plugin", 0, 0, G_OPTION_ARG_FILENAME, &request->plugin, "Watch your own strategy, a .c or .so file",
         "FILE"},
        {"define", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request->macros, "Build the plug-in with this macro",
         "NAME=VALUE"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &request->json, "Print only the bodies that ran, as JSON", NULL},
        {"load-all", 0, 0, G_OPTION_ARG_NONE, &request->load_all, "Load every late image before the steps",
         NULL},
        {"seed", 0, 0, G_OPTION_ARG_STRING, &request->seed, "The seed of a generated workload (default: 1)",
         "N"},
        {0}};
    g_autofree char *help = steps_help();
    g_autofree char *summary =
        g_strconcat("Shows which method runs, and why. Each step is one argument:\n", help, NULL);
    if (!options_parse(argc, argv, "WORKLOAD [STEP...]", summary, entries, error))
        return false;
    return *argc >= 2 ||
           bad_input(error, "name a workload, as in: dispatchbench explain family 'send -[Son run]'");
}

static bool serve(const struct request *request, char **operands, GError **error)
{
    guint64 seed = 1;
    if (request->seed && !g_ascii_string_to_unsigned(request->seed, 10, 0, UINT64_MAX, &seed, NULL))
        return bad_input(error, "--seed takes a whole number, not '%s'", request->seed);
    const db_strategy *strategy = choose_strategy(request->strategy, request->plugin, request->macros, error);
    g_autoptr(Workload) workload = strategy ? workload_open(operands[0], seed, error) : NULL;
    if (!workload)
        return false;
    g_autoptr(GPtrArray) texts = gather_steps(workload, request->load_all, operands + 1);
    g_autoptr(Script) script = script_new(workload, (const char *const *)texts->pdata, error);
    return script && explain(script, strategy, request->json, error);
}

static int command_explain(int argc, char **argv, GError **error)
{
    struct request request = {0};
    bool served = parse_arguments(&argc, &argv, &request, error) && serve(&request, argv + 1, error);
    g_free(request.strategy);
    g_free(request.plugin);
    g_free(request.seed);
    g_strfreev(request.macros);
    return served ? STATUS_SUCCESS : STATUS_FAILED;
}

const struct command explain_command = {"explain", "show which method runs, and why", command_explain};
