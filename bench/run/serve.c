#include "run/serve.h"

#include "support/error.h"

#include <stdio.h>

static bool answer(const struct run *run, const char *line, GError **error)
{
    g_autoptr(json_t) request = json_loads(line, 0, NULL);
    int index = 0, round = 0;
    if (json_unpack(request, "{si si}", "case", &index, "round", &round) != 0 || index < 0 ||
        (guint)index >= run->result->cases->len || round < 0)
        return bad_input(error, "--serve is for 'dispatchbench versus'");
    struct result_case *entry = result_case_at(run->result, (size_t)index);
    run_sample_case(run, entry, (unsigned)round);
    if (interruption())
        return false;
    g_autoptr(json_t) reply =
        entry->status == CASE_OK
            ? json_pack("{sf}", "sample", case_samples(entry)[0])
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
