#include "harness/steps/check.h"

#include "harness/steps/made_up_steps.h"
#include "harness/steps/playback.h"

enum {
    ROUNDS = 24,
    STEPS_PER_ROUND = 1500,
    // Bounds the time spent shrinking. A replay costs the workload's members plus the steps.
    SHRINKING_BUDGET = 20000000
};

// Takes the steps on the strategy and on the reference, and returns the first difference. The steps are then
// cut to end with that one. A step that the reference refuses is dropped too: it would stop `explain`.
static char *replay(const struct script *script, const db_strategy *strategy, GPtrArray *steps)
{
    g_autoptr(Playback) reference = playback_new(script, db_strategy_named(REFERENCE_STRATEGY), false, NULL);
    g_autoptr(Playback) playback = reference ? playback_new(script, strategy, false, NULL) : NULL;
    char *difference = NULL;
    guint kept = 0;
    for (guint index = 0; playback && index < steps->len && !difference; index++) {
        const struct step *step = steps->pdata[index];
        struct answer expected, answer;
        if (!playback_step(reference, step, &expected, NULL))
            continue;
        playback_step(playback, step, &answer, NULL);
        steps->pdata[kept++] = steps->pdata[index];
        difference = playback_difference(playback, &answer, &expected);
    }
    g_ptr_array_set_size(steps, (gint)kept);
    return difference;
}

// Drops runs of steps, halving their length down to one, for as long as some answer stays wrong.
static void shrink(const struct script *script, const db_strategy *strategy, GPtrArray **steps,
                   char **difference)
{
    size_t spent = 0;
    for (guint run = MAX((*steps)->len / 2, 1); run;) {
        guint before = (*steps)->len;
        for (guint first = 0; first < (*steps)->len && spent < SHRINKING_BUDGET;) {
            spent += script->workload->member_count + (*steps)->len;
            g_autoptr(GPtrArray) fewer = g_ptr_array_copy(*steps, NULL, NULL);
            g_ptr_array_remove_range(fewer, first, MIN(run, fewer->len - first));
            char *still = replay(script, strategy, fewer);
            if (!still) {
                first += run;
                continue;
            }
            g_free(*difference);
            *difference = still;
            g_ptr_array_unref(*steps);
            *steps = g_steal_pointer(&fewer);
        }
        if (run > 1 || (*steps)->len == before)
            run /= 2;
    }
}

static struct wrong_answer *check_steps(const db_strategy *strategy, const struct workload *workload,
                                        char **texts)
{
    g_autoptr(Script) script = script_new(workload, (const char *const *)texts, NULL);
    if (!script)
        return NULL;
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    for (size_t index = 0; index < script->step_count; index++)
        g_ptr_array_add(steps, &script->steps[index]);
    g_autofree char *difference = replay(script, strategy, steps);
    if (!difference)
        return NULL;
    shrink(script, strategy, &steps, &difference);

    struct wrong_answer *wrong = g_new0(struct wrong_answer, 1);
    wrong->steps = g_new0(char *, steps->len + 1);
    for (guint index = 0; index < steps->len; index++)
        wrong->steps[index] = g_strdup(((const struct step *)steps->pdata[index])->text);
    wrong->message = g_strdup_printf("at '%s', %s", wrong->steps[steps->len - 1], difference);
    return wrong;
}

struct wrong_answer *check_strategy(const db_strategy *strategy, uint64_t seed)
{
    const guint32 words[] = {(guint32)seed, (guint32)(seed >> 32)};
    g_autoptr(GRand) random = g_rand_new_with_seed_array(words, G_N_ELEMENTS(words));
    for (uint32_t round = 0; round < ROUNDS; round++) {
        // The smallest first, as their steps are the easiest to read.
        g_autoptr(Workload) workload = random_workload(random, 4u << (round / 3));
        g_auto(GStrv) texts = random_steps(random, workload, STEPS_PER_ROUND);
        struct wrong_answer *wrong = check_steps(strategy, workload, texts);
        if (wrong) {
            wrong->workload = g_steal_pointer(&workload);
            return wrong;
        }
    }
    return NULL;
}

// Sends to classes that are not yet loaded are refused, and so dropped.
static void add_sends(GPtrArray *texts, const struct workload *workload)
{
    for (size_t index = 0; index < 2 * (size_t)workload->message_count; index++) {
        const struct trace_message *message = &workload->messages[index % workload->message_count];
        g_ptr_array_add(texts,
                        g_strdup_printf("send %c[%s %s]", message->to_class ? '+' : '-',
                                        workload_name(workload, workload->classes[message->receiver].name),
                                        workload_name(workload, message->selector)));
    }
}

struct wrong_answer *check_trace(const db_strategy *strategy, const struct workload *workload)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    add_sends(texts, workload);
    if (add_late_loads(texts, workload))
        add_sends(texts, workload);
    g_ptr_array_add(texts, NULL);
    return check_steps(strategy, workload, (char **)texts->pdata);
}

void wrong_answer_free(struct wrong_answer *wrong)
{
    if (!wrong)
        return;
    g_free(wrong->message);
    g_strfreev(wrong->steps);
    if (wrong->workload)
        workload_free(wrong->workload);
    g_free(wrong);
}
