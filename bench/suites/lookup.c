// The search behind a cache miss: the first one, which prepares lists, and a repeated one.
#include "harness/timing.h"
#include "suites/suites.h"

#define METHODS_PER_BATCH 8192 // of all the cold classes together
#define MOST_COPIES 64
#define SEARCHES 128
#define MOST_CROSSED_METHODS 262144 // lists times methods, where a full run crosses the axes
#define METHOD_LIMIT 2097152

static const struct axis lists = {.name = "lists",
                                  .title = "Method lists",
                                  .points = {"4,64,1024", "1,4,16,64,256,1024"},
                                  .centre = "4",
                                  .least = 1,
                                  .most = 65536,
                                  .one = "# list",
                                  .many = "# lists"};

static const struct axis methods = {.name = "methods",
                                    .title = "Methods per list",
                                    .points = {"16,256", "1,16,64,1024", "1,4,16,64,256,1024"},
                                    .centre = "16",
                                    .least = 1,
                                    .most = 262144,
                                    .one = "# method per list",
                                    .many = "# methods per list"};

static const struct axis depth = {.name = "depth",
                                  .title = "Depth of the hierarchy",
                                  .points = {"1,16", "1,16", "1,4,16"},
                                  .centre = "1",
                                  .least = 1,
                                  .most = 1000,
                                  .one = "depth #",
                                  .many = "depth #"};

static const struct axis target_list = {
    .name = "target",
    .title = "Where the method is",
    .points = {"base,newest,absent"},
    .centre = "base",
    .crossed = true,
    .choices = {{"base", "in the base list"}, {"newest", "in the newest list"}, {"absent", "absent method"}}};

struct shape {
    size_t lists, methods, depth;
};

static struct shape shape_of(const json_t *params)
{
    return (struct shape){axis_number(&lists, params), axis_number(&methods, params),
                          axis_number(&depth, params)};
}

static size_t method_count(struct shape shape)
{
    return (shape.lists + shape.depth - 1) * shape.methods;
}

static bool fits(const json_t *params)
{
    return method_count(shape_of(params)) <= METHOD_LIMIT;
}

// Where the method lies matters most as the lists grow in number.
static bool is_wanted(const struct candidate *candidate)
{
    if (candidate->mode == MODE_FULL)
        return is_within(candidate, &lists, MOST_CROSSED_METHODS / shape_of(candidate->params).methods) ||
               is_at_centre(candidate, &methods);
    bool along_lists = is_at_centre(candidate, &methods) && is_at_centre(candidate, &depth);
    return is_at_centre(candidate, &target_list) ? along_lists || plays_variants(candidate)
                                                 : along_lists && is_featured(candidate);
}

// A class with the lists, and below it `depth` - 1 subclasses with one list each. The last one is asked for
// up to `questions` of the target's methods, spread over its list.
static void add_chain(struct scenario *scenario, struct shape shape, const char *target, size_t questions)
{
    uint32_t cls = scenario_add_class(scenario, ROOT_CLASS, shape.methods);
    struct span base = scenario_methods(scenario, cls), newest = base;
    for (size_t list = 1; list < shape.lists; list++)
        newest = scenario_add_category(scenario, cls, shape.methods);
    for (size_t level = 1; level < shape.depth; level++)
        cls = scenario_add_class(scenario, cls, shape.methods);

    size_t stride = MAX(1, shape.methods / questions);
    uint32_t first = strcmp(target, "base") == 0 ? base.first : newest.first;
    for (size_t index = 0; index < MIN(questions, shape.methods); index++) {
        if (strcmp(target, "absent") == 0)
            scenario_ask_name(scenario, cls, scenario_new_selector(scenario), FORWARDED);
        else
            scenario_ask(scenario, cls, first + (uint32_t)(index * stride) + scenario_pick(scenario, stride));
    }
}

static struct timing first_lookup(struct scenario *scenario, struct shape shape, const char *target)
{
    size_t copies = CLAMP(METHODS_PER_BATCH / method_count(shape), 1, MOST_COPIES);
    for (size_t copy = 0; copy < copies; copy++)
        add_chain(scenario, shape, target, 1);
    return (struct timing){.repetition = REPEAT_REBUILT,
                           .prepare = trial_launch,
                           .region = trial_ask,
                           .check = trial_check_answers,
                           .operations = copies,
                           .seconds = 0.002};
}

static void search(struct trial *trial)
{
    trial->sum = trial->loops->searches(trial->stage, trial_whole_order(trial));
}

static void prepare_search(struct trial *trial)
{
    trial_launch(trial);
    if (trial_is_ok(trial))
        search(trial);
}

static void check_search(struct trial *trial)
{
    trial_check_sum(trial, scenario_sum(trial->scenario, 0, SEARCHES, SUM_OF_ADDRESSES), SUM_OF_ADDRESSES);
}

static struct timing repeated_search(struct scenario *scenario, struct shape shape, const char *target)
{
    add_chain(scenario, shape, target, SEARCHES);
    for (size_t index = 0; index < SEARCHES; index++)
        scenario_send(scenario, scenario_pick(scenario, scenario->questions->len));
    return (struct timing){.repetition = REPEAT_AS_IT_IS,
                           .prepare = prepare_search,
                           .region = search,
                           .check = check_search,
                           .operations = SEARCHES,
                           .seconds = 0.0005};
}

static void measure(struct job *job)
{
    g_autoptr(Scenario) scenario = scenario_new_made_up(job->seed);
    struct timing timing = (job_measures(job, "search") ? repeated_search : first_lookup)(
        scenario, shape_of(job->params), axis_word(&target_list, job->params));
    scenario_finish(scenario);
    job_time(job, scenario, timing);
}

static const struct metric metrics[] = {
    {.name = "first_lookup",
     .unit = "ns",
     .title = "First lookup",
     .quantity = "Time per lookup",
     .explanation = "The first lookup in a class, which pays for sorting or indexing its lists. A rising "
                    "line is preparation that grows with the class.",
     .axes = {&lists, &methods, &depth, &target_list},
     .fits = fits,
     .limit = G_STRINGIFY(METHOD_LIMIT) " methods in all",
     .needs = CAN_USE_LIBRARY,
     .is_wanted = is_wanted,
     .measure = measure},
    {.name = "search",
     .unit = "ns",
     .title = "Uncached search",
     .quantity = "Time per lookup",
     .explanation = "A repeated search of prepared lists. A flat line does not depend on the parameter; "
                    "where two lines cross, one design overtakes the other.",
     .axes = {&lists, &methods, &depth, &target_list},
     .fits = fits,
     .limit = G_STRINGIFY(METHOD_LIMIT) " methods in all",
     .needs = CAN_USE_LIBRARY,
     .is_wanted = is_wanted,
     .measure = measure},
    {0}};

const struct suite lookup_suite = {"lookup", "Finding a method in a class's lists, with no cache to help.",
                                   .metrics = {metrics}};
