// Associated objects: each owner gets one retained value. GCC's runtime has none.
#include "harness/candidate.h"
#include "harness/timing.h"
#include "suites/mutate.h"

static const char key;

// The session's handles are the owners, and then the one value that they share.
static size_t owner_count(const struct session *session)
{
    return *(const size_t *)session->context;
}

static db_object *value_of(const struct session *session)
{
    return session->handles->pdata[owner_count(session)];
}

static db_object *create_object(struct session *session)
{
    struct stage *stage = session->stage;
    db_object *object = stage->operations->create_object(stage, session->calls[0].receiver->isa);
    if (!object)
        session_fail(session, "%s", db_status_text(DB_NO_MEMORY));
    return object;
}

static void prepare(struct session *session)
{
    session_launch_warm(session);
    g_ptr_array_set_size(session->handles, (gint)owner_count(session));
    if (session_is_ok(session) && !session->stage->operations->create_object)
        session_fail(session, "it lacks an entry point that associated objects need");
    if (session_is_ok(session))
        g_ptr_array_add(session->handles, create_object(session));
}

static void destroy(struct session *session)
{
    for (size_t index = 0; index < owner_count(session); index++) {
        session->stage->operations->destroy_object(session->stage, session->handles->pdata[index]);
        session->handles->pdata[index] = NULL;
    }
}

static void renew(struct session *session)
{
    destroy(session);
    for (size_t index = 0; index < owner_count(session); index++)
        session->handles->pdata[index] = create_object(session);
}

static void set(struct session *session)
{
    db_object *value = value_of(session);
    for (size_t index = 0; index < owner_count(session); index++)
        if (!session->stage->operations->associate(session->stage, session->handles->pdata[index], &key,
                                                   value))
            session_fail(session, "cannot set an associated object");
}

static void get(struct session *session)
{
    session->sum = 0;
    for (size_t index = 0; index < owner_count(session); index++)
        session->sum += (uintptr_t)session->stage->operations->associated(
            session->stage, session->handles->pdata[index], &key);
}

static void renew_and_set(struct session *session)
{
    renew(session);
    set(session);
}

static void prepare_to_get(struct session *session)
{
    prepare(session);
    if (session_is_ok(session))
        renew_and_set(session);
}

static void release_value(struct session *session)
{
    session->stage->operations->destroy_object(session->stage, value_of(session));
}

static void check_and_release(struct session *session)
{
    get(session);
    session_check_sum(session, (uintptr_t)value_of(session) * owner_count(session));
    destroy(session);
    release_value(session);
}

void measure_association(const struct job *job, struct trial *trial)
{
    size_t owners = trial_number(trial, "objects");
    g_autoptr(Scenario) scenario = scenario_new_made_up(job->seed);
    scenario_add_family(scenario, 1, 1);
    scenario_finish(scenario);

    struct experiment experiment = {.repetition = REPEAT_REWOUND,
                                    .prepare = prepare,
                                    .rewind = renew,
                                    .region = set,
                                    .check = check_and_release};
    if (trial_is(trial, "associate_get")) {
        experiment = (struct experiment){.repetition = REPEAT_AS_IT_IS,
                                         .prepare = prepare_to_get,
                                         .region = get,
                                         .check = check_and_release};
    } else if (trial_is(trial, "associate_destroy")) {
        experiment.rewind = renew_and_set;
        experiment.region = destroy;
        experiment.check = release_value;
    }
    experiment.context = &owners;
    experiment.operations = owners;
    experiment.seconds = 0.002;
    experiment_run(job, trial, scenario, experiment);
}
