// Answers come before times: each plug-in is checked in a worker before any round, and a wrong answer is
// shown as a command that replays it.
#include "contenders/definitions.h"
#include "runner/protocol.h"
#include "runner/rounds.h"

#include <errno.h>

static void print_explain_command(const struct run *run, const struct contender *contender,
                                  const char *evidence, const json_t *steps)
{
    const char *path = contender->source;
    g_autofree char *program = g_shell_quote(program_invocation_name);
    g_autofree char *strategy = g_shell_quote(path ? path : contender->name);
    g_autofree char *workload = g_shell_quote(evidence);
    g_autoptr(GString) command = g_string_new(NULL);
    g_string_printf(command, "%s explain %s %s %s", program, workload, path ? "--plugin" : "--strategy",
                    strategy);
    g_auto(GStrv) definitions = definitions_as_words(contender->definitions);
    for (char **definition = definitions; *definition; definition++) {
        g_autofree char *quoted = g_shell_quote(*definition);
        g_string_append_printf(command, " --define %s", quoted);
    }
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

static void check_plugin(struct run *run, const struct contender *plugin, const char *folder)
{
    g_autofree char *evidence = folder ? evidence_path(folder) : NULL;
    g_autoptr(json_t) request =
        json_pack("{s:s, s:o, s:I, s:o}", "task", "check", "contender", contender_to_json(plugin), "seed",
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
    g_autoptr(GPtrArray) jobs = round_order(run, 0);
    for (size_t index = 0; index < jobs->len; index++) {
        const struct planned_job *job = jobs->pdata[index];
        for (size_t each = 0; job->contender == plugin && each < job->cases->len; each++)
            fail_as_replied(job->cases->pdata[each], reply);
    }
    g_hash_table_add(run->shown_wrong, (void *)plugin);
    g_autofree char *macros = case_params_text(plugin->definitions);
    run_note(run, "%s%s%s will not be timed: %s", plugin->name, *macros ? " with " : "", macros,
             text_at(reply, "error"));
    if (evidence && json_object_get(reply, "steps"))
        print_explain_command(run, plugin, evidence, json_object_get(reply, "steps"));
}

void run_check_plugins(struct run *run, const char *folder)
{
    for (size_t index = 0; index < run->contenders->len; index++) {
        const struct contender *contender = run->contenders->pdata[index];
        if (contender->kind == KIND_PLUGIN)
            check_plugin(run, contender, folder);
    }
}

static const struct result_case *find_replayable(const struct planned_job *job)
{
    for (size_t index = 0; job->workload && index < job->cases->len; index++) {
        const struct result_case *entry = job->cases->pdata[index];
        if (entry->steps && contender_can(job->contender, CAN_USE_LIBRARY))
            return entry;
    }
    return NULL;
}

// A log may have added classes to the workload, so the steps need it as prepared. They do not need its sends.
static bool show_wrong_answer(const struct run *run, const struct planned_job *job,
                              const struct result_case *entry, const char *folder, GError **error)
{
    struct workload graph = *job->workload->mapped;
    graph.send_count = graph.message_count = 0;
    g_autofree char *evidence = evidence_path(folder);
    if (!workload_write(&graph, evidence, error))
        return false;
    run_note(run, "%s gave a wrong answer on %s: %s", entry->strategy, entry->workload, entry->error);
    print_explain_command(run, job->contender, evidence, entry->steps);
    return true;
}

bool run_show_wrong_answers(struct run *run, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) jobs = round_order(run, 0);
    for (size_t index = 0; index < jobs->len; index++) {
        const struct planned_job *job = jobs->pdata[index];
        const struct result_case *entry = find_replayable(job);
        if (entry && g_hash_table_add(run->shown_wrong, (void *)job->contender) &&
            !show_wrong_answer(run, job, entry, folder, error))
            return false;
    }
    return true;
}
