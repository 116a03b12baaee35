// A trial is one contender playing one scenario: the steps that cases are made of, and their checks.
#pragma once

#include "harness/job.h"
#include "harness/loops.h"
#include "harness/scenario.h"

struct trial;

// Makes a trial's sends in place of the loops. It serves one trial at a time.
struct custom_sender {
    bool caches; // a repeated send needs no search, whatever the contender
    void (*open)(struct trial *trial);
    uintptr_t (*send)(struct trial *trial, struct stretch stretch); // adds up what the bodies return
    void (*close)(struct trial *trial);
};

struct trial {
    const struct scenario *scenario;
    const struct contender *contender;
    struct reading *reading;
    const void *context; // the suite's own

    struct stage *stage;
    struct call *calls;       // for each question
    uint32_t bound_questions; // so many of the calls are filled in
    db_imp *answers;          // the latest, for each question
    uintptr_t sum;            // that the timed loops gave
    const struct loops *loops;
    loop_function *send; // by the send entry if there is one, unless trial_launch_to_send() chose otherwise
    struct custom_sender *sender; // if set, used in place of `send`
    struct stretch stretch;       // of the present leg or burst
    struct leg done, leg;         // the previous leg and the present one
    uint32_t legs_begun;
    GPtrArray *handles; // methods or objects that a suite holds
    bool changed;       // for a suite that makes and undoes its changes

    bool counting; // an observer fills `events`, and the time is not used
    struct db_event_counts events;
};

// Builds the stage, given the first four fields and `counting`. Close a trial even if this fails.
void trial_open(struct trial *trial, db_policy policy);
void trial_close(struct trial *trial);

static inline bool trial_is_ok(const struct trial *trial)
{
    return trial->reading->status == CASE_OK;
}

#define trial_fail(trial, ...) reading_fail((trial)->reading, CASE_FAILED, __VA_ARGS__)

// Steps. Each does nothing once the trial has failed.
void trial_load(struct trial *trial, uint32_t first, uint32_t count);
void trial_load_launch_images(struct trial *trial);
void trial_load_changes(struct trial *trial); // each later image, on its own
void trial_bind(struct trial *trial);
void trial_bind_some(struct trial *trial, uint32_t first, uint32_t end);
void trial_launch(struct trial *trial);       // load the launch images, and bind
void trial_launch_warm(struct trial *trial);  // launch, warm and check
void trial_ask(struct trial *trial);          // each question of the first phase, once
void trial_warm(struct trial *trial);         // ask until every answer is cached
void trial_replay(struct trial *trial);       // look up the whole order
void trial_send(struct trial *trial);         // send the whole order
void trial_send_stretch(struct trial *trial); // send `stretch`, and add to the sum

// The sender, which may be NULL, is closed with the trial.
void trial_use_sender(struct trial *trial, struct custom_sender *sender);

// Moves on to the scenario's next leg, if there is one and all is well. Its images are still to be loaded.
bool trial_next_leg(struct trial *trial);
void trial_load_leg(struct trial *trial);

// Launches warm, and sets `send` to the faster of the contender's ways, by briefly timing each on the
// order.
void trial_launch_to_send(struct trial *trial);

// Checks.
void trial_check_answers(struct trial *trial); // those of the last trial_ask()
void trial_ask_and_check(struct trial *trial);
void trial_check_after(struct trial *trial); // asks every question again, after the changes
void trial_check_sum(struct trial *trial, uintptr_t expected, enum sum_kind kind);
void trial_check_replay(struct trial *trial); // the sum of the whole order; also counts probes
void trial_check_sends(struct trial *trial);  // the same for trial_send()

struct db_usage trial_usage(const struct trial *trial); // zero without a runtime of ours
struct stretch trial_stretch(const struct trial *trial, size_t first, size_t count);
struct stretch trial_whole_order(const struct trial *trial);
