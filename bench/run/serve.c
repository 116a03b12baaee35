#include "run/serve.h"

#include "support/error.h"

#include <stdio.h>

// Returns the slices. The patience is well within the timeout, so that only a case that hangs is failed.
static json_t *sample_in_turns(const struct run *run, struct result_case *entry, unsigned round,
                               int processor)
{
    struct turns turns = {TURN_DESCRIPTOR, processor, (int)run->options.limits.seconds * 1000 / 4};
    turn_wait(turns);
    json_t *slices = run_sample_case(run, entry, round, &turns);
    turn_finish(turns.socket);
    return slices;
}

static bool answer(const struct run *run, const char *line, GError **error)
{
    g_autoptr(json_t) request = json_loads(line, 0, NULL);
    int index = 0, round = 0, processor = -1;
    if (json_unpack(request, "{si si s?i}", "case", &index, "round", &round, "processor", &processor) != 0 ||
        index < 0 || (guint)index >= run->result->cases->len || round < 0)
        return bad_input(error, "--serve is for 'dispatchbench versus'");
    struct result_case *entry = result_case_at(run->result, (size_t)index);
    g_autoptr(json_t) slices = processor < 0 ? run_sample_case(run, entry, (unsigned)round, NULL)
                                             : sample_in_turns(run, entry, (unsigned)round, processor);
    if (interruption())
        return false;
    g_autoptr(json_t) reply =
        entry->status == CASE_OK
            ? json_pack("{sf sO*}", "sample", case_samples(entry)[0], "slices", slices)
            : json_pack("{ss sb}", "error", entry->error, "wrong_answer", entry->status == CASE_WRONG_ANSWER);
    json_dumpf(reply, stdout, JSON_COMPACT);
    putchar('\n');
    return true;
}

bool run_serve(struct run *run, GError **error)
{
    run_check_plugins(run, NULL);
    if (!run_measure(run, NULL, NULL, error) || interruption())
        return false;
    g_autofree char *text = result_to_text(run->result), *line = NULL;
    puts(g_strdelimit(text, "\n", ' '));
    for (size_t size = 0; fflush(stdout) == 0 && !interruption() && getline(&line, &size, stdin) > 0;)
        if (!answer(run, line, error))
            return false;
    return true;
}
