// A session is one contender playing one scenario: the steps that cases are made of, and their checks.
#pragma once

#include "harness/loops.h"
#include "harness/scenario.h"
#include "harness/suite.h"

// What a measurement found. It holds no pointer to the heap, so it can come back from another process.
struct reading {
    enum {
        READING_OK,
        READING_FAILED,
        READING_WRONG_ANSWER
    } status;
    double value;
    struct {
        const char *name; // a literal
        uint64_t value;
    } counts[16];
    size_t count_count;
    char message[512];
};

struct session {
    const struct scenario *scenario;
    const struct entrant *entrant;
    struct reading *reading;
    const void *context; // the suite's own

    struct stage *stage;
    struct call *calls; // for each question
    db_imp *answers;    // the latest, for each question
    uintptr_t sum;      // of the latest stretch of lookups
    send_loop *send;    // set by session_launch_to_send()
    GPtrArray *handles; // methods or objects that a suite holds
    bool changed;       // for a suite that makes and undoes its changes

    bool counting; // an observer fills `events`, and the time is not used
    struct db_event_counts events;
};

// Builds the stage, given the first four fields and `counting`. Close a session even if this fails.
void session_open(struct session *session, db_policy policy);
void session_close(struct session *session);

static inline bool session_is_ok(const struct session *session)
{
    return session->reading->status == READING_OK;
}

// The first failure stands.
void session_fail(struct session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);
void session_count(struct session *session, const char *name, uint64_t value);

// Steps. Each does nothing once the session has failed.
void session_load(struct session *session, uint32_t first, uint32_t count);
void session_load_launch_images(struct session *session);
void session_load_changes(struct session *session); // each later image, on its own
void session_bind(struct session *session);
void session_launch(struct session *session);      // load the launch images, and bind
void session_launch_warm(struct session *session); // launch, warm and check
void session_ask(struct session *session);         // each question of the first phase, once
void session_warm(struct session *session);        // ask until every answer is cached
void session_replay(struct session *session);      // look up the whole order

// Launches warm, and sets `send` to the faster of the contender's ways, by a short trial of each on the
// order.
void session_launch_to_send(struct session *session);

// Checks.
void session_check_answers(struct session *session); // those of the last session_ask()
void session_check_after(struct session *session);   // asks every question again, after the changes
void session_check_sum(struct session *session, uintptr_t expected);
void session_check_replay(struct session *session); // the sum of the whole order; also counts probes

struct db_usage session_usage(const struct session *session); // zero without a runtime of ours
struct stretch session_stretch(const struct session *session, size_t first, size_t count);
struct stretch session_whole_order(const struct session *session);

// A strategy such as `linear`, which searches at every send. For a plug-in it is known only in a worker.
bool entrant_is_uncached(const struct entrant *entrant);
