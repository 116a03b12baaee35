// Associated objects: each owner gets one retained value. GCC's runtime has none.
#include "suites/mutate.h"

static const struct axis objects = {.name = "objects",
                                    .title = "Objects",
                                    .points = MUTATE_POINTS,
                                    .centre = "1024",
                                    .least = 1,
                                    .most = MUTATE_LIMIT,
                                    .one = "# object",
                                    .many = "# objects"};

static const char key;

// The trial's handles are the owners, and then the one value that they share.
static size_t owner_count(const struct trial *trial)
{
    return *(const size_t *)trial->context;
}

static db_object *value_of(const struct trial *trial)
{
    return trial->handles->pdata[owner_count(trial)];
}

static db_object *create_object(struct trial *trial)
{
    struct stage *stage = trial->stage;
    db_object *object = stage->operations->create_object(stage, trial->calls[0].receiver->isa);
    if (!object)
        trial_fail(trial, "%s", db_status_text(DB_NO_MEMORY));
    return object;
}

static void prepare(struct trial *trial)
{
    trial_launch_warm(trial);
    g_ptr_array_set_size(trial->handles, (gint)owner_count(trial));
    if (trial_is_ok(trial))
        g_ptr_array_add(trial->handles, create_object(trial));
}

static void destroy(struct trial *trial)
{
    for (size_t index = 0; index < owner_count(trial); index++) {
        trial->stage->operations->destroy_object(trial->stage, trial->handles->pdata[index]);
        trial->handles->pdata[index] = NULL;
    }
}

static void renew(struct trial *trial)
{
    destroy(trial);
    for (size_t index = 0; index < owner_count(trial); index++)
        trial->handles->pdata[index] = create_object(trial);
}

static void set(struct trial *trial)
{
    db_object *value = value_of(trial);
    for (size_t index = 0; index < owner_count(trial); index++)
        if (!trial->stage->operations->associate(trial->stage, trial->handles->pdata[index], &key, value))
            trial_fail(trial, "cannot set an associated object");
}

static void get(struct trial *trial)
{
    trial->sum = 0;
    for (size_t index = 0; index < owner_count(trial); index++)
        trial->sum +=
            (uintptr_t)trial->stage->operations->associated(trial->stage, trial->handles->pdata[index], &key);
}

static void renew_and_set(struct trial *trial)
{
    renew(trial);
    set(trial);
}

static void prepare_to_get(struct trial *trial)
{
    prepare(trial);
    if (trial_is_ok(trial))
        renew_and_set(trial);
}

static void release_value(struct trial *trial)
{
    trial->stage->operations->destroy_object(trial->stage, value_of(trial));
}

static void check_and_release(struct trial *trial)
{
    get(trial);
    trial_check_sum(trial, (uintptr_t)value_of(trial) * owner_count(trial), SUM_OF_ADDRESSES);
    destroy(trial);
    release_value(trial);
}

// The strategies share one table of associations, so one size is enough for the models.
static bool is_wanted(const struct candidate *candidate)
{
    return is_featured(candidate) && plays_mutate_point(candidate, &objects) &&
           (candidate->contender->kind != KIND_MODEL || candidate->mode == MODE_FULL ||
            is_at_centre(candidate, &objects));
}

static void measure(struct job *job)
{
    size_t owners = axis_number(&objects, job->params);
    g_autoptr(Scenario) scenario = scenario_new_made_up(job->seed);
    scenario_add_family(scenario, 1, 1);
    scenario_finish(scenario);

    struct timing timing = {.repetition = REPEAT_REWOUND,
                            .prepare = prepare,
                            .rewind = renew,
                            .region = set,
                            .check = check_and_release};
    if (job_measures(job, "associate_get")) {
        timing = (struct timing){.repetition = REPEAT_AS_IT_IS,
                                 .prepare = prepare_to_get,
                                 .region = get,
                                 .check = check_and_release};
    } else if (job_measures(job, "associate_destroy")) {
        timing.rewind = renew_and_set;
        timing.region = destroy;
        timing.check = release_value;
    }
    timing.context = &owners;
    timing.operations = owners;
    timing.seconds = 0.001;
    job_time(job, scenario, timing);
}

const struct metric association_metrics[] = {
    {.name = "associate_set",
     .unit = "ns",
     .title = "Set an associated object",
     .quantity = "Time per object",
     .explanation = "A rise with the number of objects is the table outgrowing the processor's caches.",
     .axes = {&objects},
     .needs = CAN_ASSOCIATE,
     .is_wanted = is_wanted,
     .measure = measure},
    {.name = "associate_get",
     .unit = "ns",
     .title = "Get an associated object",
     .quantity = "Time per object",
     .explanation = "This is what reading a category's property costs.",
     .axes = {&objects},
     .needs = CAN_ASSOCIATE,
     .is_wanted = is_wanted,
     .measure = measure},
    {.name = "associate_destroy",
     .unit = "ns",
     .title = "Destroy an object's associations",
     .quantity = "Time per object",
     .explanation = "This is added to the destruction of every object that has associations.",
     .axes = {&objects},
     .needs = CAN_ASSOCIATE,
     .is_wanted = is_wanted,
     .measure = measure},
    {0}};
