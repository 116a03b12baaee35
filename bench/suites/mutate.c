// The rest of a runtime's work: changing methods, +load, +initialize and associated objects.
#include "suites/mutate.h"

#define OTHER_METHODS 8 // of each class that has +load or +initialize

const struct axis mutated_classes = {.name = "classes",
                                     .title = "Classes",
                                     .points = MUTATE_POINTS,
                                     .centre = "1024",
                                     .least = 1,
                                     .most = MUTATE_LIMIT,
                                     .one = "# class",
                                     .many = "# classes"};

// A real runtime's tables grow with classes times selectors.
bool plays_mutate_point(const struct candidate *candidate, const struct axis *axis)
{
    if (candidate->contender->kind == KIND_RUNTIME)
        return is_within(candidate, axis, candidate->mode == MODE_FULL ? 4096 : 1024);
    return is_featured(candidate) ||
           (is_at_centre(candidate, axis) &&
            (plays_variants(candidate) || candidate->contender->kind == KIND_MODEL));
}

bool plays_mutated_classes(const struct candidate *candidate)
{
    return plays_mutate_point(candidate, &mutated_classes);
}

// A class with the class method, which it is asked for.
static void add_class_with(struct scenario *scenario, const char *class_method)
{
    struct workload *draft = scenario->draft;
    uint32_t cls = scenario_add_class(scenario, ROOT_CLASS, OTHER_METHODS);
    struct span *list = &draft->classes[cls].members[CLASS_METHODS];
    builder_member(draft, list, builder_name(draft, class_method));
    scenario_ask(scenario, cls, list->first)->to_class = true;
}

// The bodies are empty, so only the observer can see that each one ran.
static void check_each_ran(struct trial *trial, enum db_event_kind kind)
{
    uint64_t calls = trial->events.events[kind], classes = trial->scenario->questions->len;
    if (trial->counting && calls < classes)
        trial_fail(trial, "it ran for only %" G_GUINT64_FORMAT " of the classes", calls);
    trial_check_after(trial);
}

static void check_load(struct trial *trial)
{
    trial_bind(trial);
    check_each_ran(trial, DB_EVENT_LOAD);
}

static void check_initialize(struct trial *trial)
{
    check_each_ran(trial, DB_EVENT_INITIALIZE);
}

static void measure_class_hook(struct job *job)
{
    bool load = job_measures(job, "load");
    size_t classes = axis_number(&mutated_classes, job->params);
    g_autoptr(Scenario) scenario = scenario_new_made_up(job->seed);
    if (load)
        scenario_add_image(scenario);
    for (size_t index = 0; index < classes; index++)
        add_class_with(scenario, job->metric);
    scenario_finish(scenario);
    job_time(job, scenario,
             (struct timing){.repetition = REPEAT_FORKED,
                             .prepare = load ? trial_load_launch_images : trial_launch,
                             .region = load ? trial_load_changes : trial_ask,
                             .check = load ? check_load : check_initialize,
                             .operations = classes,
                             .seconds = 0.002});
}

static const struct metric metrics[] = {
    {.name = "load",
     .unit = "ns",
     .title = "+load",
     .quantity = "Time per class",
     .explanation = "Loading classes that have +load methods. A flat line scales well.",
     .axes = {&mutated_classes},
     .needs = CAN_LOAD,
     .is_wanted = plays_mutated_classes,
     .measure = measure_class_hook},
    {.name = "initialize",
     .unit = "ns",
     .title = "+initialize",
     .quantity = "Time per class",
     .explanation = "The first message to a class, which runs its +initialize. A flat line scales well.",
     .axes = {&mutated_classes},
     .needs = CAN_LOAD,
     .is_wanted = plays_mutated_classes,
     .measure = measure_class_hook},
    {0}};

const struct suite mutate_suite = {"mutate", "Changing classes and objects while the program runs.",
                                   .metrics = {method_metrics, metrics, association_metrics}};
