// Answers come before times: each plug-in is checked in a worker before any round.
#include "run/protocol.h"
#include "run/rounds.h"

#include <errno.h>

static void print_explain_command(const struct run *run, const struct entrant *plugin, const char *evidence,
                                  const json_t *steps)
{
    g_autofree char *workload = g_shell_quote(evidence);
    g_autofree char *path = g_shell_quote(g_hash_table_lookup(run->plugin_paths, plugin));
    g_autoptr(GString) command = g_string_new(NULL);
    g_string_printf(command, "%s explain --plugin %s %s", program_invocation_name, path, workload);
    for (size_t index = 0; index < json_array_size(steps); index++) {
        g_autofree char *step = g_shell_quote(json_string_value(json_array_get(steps, index)));
        g_string_append_printf(command, " %s", step);
    }
    run_note(run, "Replay it with:");
    run_note(run, "  %s", command->str);
}

// Never the file of another plug-in or an earlier run.
static char *evidence_path(const char *folder)
{
    char *path = g_build_filename(folder, "wrong-answer.json", NULL);
    for (unsigned number = 2; g_file_test(path, G_FILE_TEST_EXISTS); number++) {
        g_free(path);
        path = g_strdup_printf("%s/wrong-answer-%u.json", folder, number);
    }
    return path;
}

static void check_plugin(struct run *run, const struct entrant *plugin, const char *folder)
{
    g_autofree char *evidence = folder ? evidence_path(folder) : NULL;
    g_autoptr(json_t) request =
        json_pack("{s:s, s:o, s:I, s:o}", "task", "check", "entrant", entrant_to_json(plugin), "seed",
                  (json_int_t)run->options.seed, "evidence", bytes_to_json(evidence));
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_t) reply =
        worker_ask((struct worker_order){.request = request, .limits = run->options.limits}, &cause);
    if (interruption() || (reply && !text_at(reply, "error")))
        return;
    if (!reply) {
        g_autofree char *message =
            g_strconcat("while its answers were being checked, it ", cause->message, NULL);
        reply = json_pack("{s:o}", "error", text_to_json(message));
    }
    for (size_t index = 0; index < run->result->cases->len; index++)
        if (strcmp(result_case_at(run->result, index)->strategy, plugin->name) == 0)
            fail_as_replied(result_case_at(run->result, index), reply);
    run_note(run, "%s will not be timed: %s", plugin->name, text_at(reply, "error"));
    if (evidence && json_object_get(reply, "steps"))
        print_explain_command(run, plugin, evidence, json_object_get(reply, "steps"));
}

void run_check_plugins(struct run *run, const char *folder)
{
    for (size_t index = 0; index < run->entrants->len; index++) {
        const struct entrant *entrant = run->entrants->pdata[index];
        if (entrant->kind == ENTRANT_PLUGIN)
            check_plugin(run, entrant, folder);
    }
}
