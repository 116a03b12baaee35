#include "runner/job.h"

#include "runner/protocol.h"

#include <math.h>

// What a suite is handed is the first member of each of these.
struct trial_state {
    struct trial trial;
    bool wants_counts, has_sample;
    double sample;
    json_t *counts, *failure;
};

struct job_state {
    struct job job;
    json_t *trials;
    size_t started;
    bool under_way;
    struct trial_state current;
};

static void end_trial(struct trial_state *state)
{
    if (!state->has_sample)
        trial_fail(&state->trial, "the suite took no sample");
    send_reply(state->failure ? state->failure
                              : json_pack("{s:f, s:O}", "sample", state->sample, "counts", state->counts));
    json_decref(state->counts);
}

struct trial *job_next(struct job *job)
{
    struct job_state *state = (struct job_state *)job;
    if (state->under_way)
        end_trial(&state->current);
    json_t *next = json_array_get(state->trials, state->started);
    state->under_way = next != NULL;
    if (!next)
        return NULL;
    state->started++;
    state->current = (struct trial_state){.trial = {text_at(next, "metric"), json_object_get(next, "params")},
                                          .wants_counts = job->wants_counts,
                                          .counts = json_object()};
    send_reply(json_object());
    return &state->current.trial;
}

#define FORMATTED(message, format)                                                                           \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    g_autofree char *message = g_strdup_vprintf(format, arguments); /* NOLINT(bugprone-macro-parentheses) */ \
    va_end(arguments)

static void set_failure(struct trial *trial, enum case_status status, const char *message,
                        const char *const *steps)
{
    struct trial_state *state = (struct trial_state *)trial;
    if (!state->failure)
        state->failure = failure_to_json(status, message, steps);
}

void trial_fail(struct trial *trial, const char *format, ...)
{
    FORMATTED(message, format);
    set_failure(trial, CASE_FAILED, message, NULL);
}

void trial_wrong_answer(struct trial *trial, const char *const *steps, const char *format, ...)
{
    FORMATTED(message, format);
    set_failure(trial, CASE_WRONG_ANSWER, message, steps);
}

size_t trial_number(const struct trial *trial, const char *param)
{
    return (size_t)json_integer_value(json_object_get(trial->params, param));
}

const char *trial_text(const struct trial *trial, const char *param)
{
    const char *text = text_at(trial->params, param);
    return text ? text : "";
}

bool trial_flag(const struct trial *trial, const char *param)
{
    return json_is_true(json_object_get(trial->params, param));
}

void trial_sample(struct trial *trial, double value)
{
    struct trial_state *state = (struct trial_state *)trial;
    state->has_sample = true;
    state->sample = isfinite(value) ? value : -1; // which JSON can hold, and which fails the case too
}

void trial_count(struct trial *trial, const char *name, uint64_t value)
{
    struct trial_state *state = (struct trial_state *)trial;
    if (state->wants_counts)
        json_object_set_new(state->counts, name, json_integer((json_int_t)value));
}

void job_measure(const struct suite *suite, struct job job, json_t *trials)
{
    struct job_state state = {.job = job, .trials = trials};
    suite->measure(&state.job);
    while (job_next(&state.job))
        continue;
}
