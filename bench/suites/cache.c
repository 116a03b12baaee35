// Caches: a hit, filling from empty, flushing, and refilling.
#include "harness/timing.h"
#include "suites/suites.h"

#include <gsl/gsl_interp.h>

#define SHORTEST_ORDER 131072   // too long for a branch predictor to learn
#define SELECTORS_PER_FILL 1024 // of all the cold classes together
#define CLASSES_PER_FLUSH 64    // of all the runtimes together
#define INHERITED_SELECTORS 4
#define SIZE_LIMIT 1048576

static const struct axis working_set = {
    .name = "working_set",
    .title = "Working set",
    .points = {"16,256,4096", "1,4,16,64,256,4096", "1,4,16,64,256,1024,4096,16384,65536,262144"},
    .centre = "256",
    .least = 1,
    .most = SIZE_LIMIT,
    .one = "working set of #",
    .many = "working set of #"};

static const struct axis send_order = {
    .name = "order",
    .title = "Order of the sends",
    .points = {"shuffled,rotating,zipf"},
    .centre = "shuffled",
    .choices = {{"shuffled", "shuffled order"}, {"rotating", "rotating order"}, {"zipf", "Zipf order"}}};

static const struct axis subclasses = {
    .name = "subclasses",
    .title = "Subclasses",
    .points = {"1,256,1024", "1,16,256,1024,10000", "1,4,16,64,256,1024,4096,10000"},
    .centre = "256",
    .least = 1,
    .most = SIZE_LIMIT,
    .one = "# subclass",
    .many = "# subclasses"};

static const struct axis classes = {.name = "classes",
                                    .title = "Classes",
                                    .points = {"1,16,256,4096", "1,4,16,64,256,1024,4096,16384,65536",
                                               "1,4,16,64,256,1024,4096,16384,65536,262144"},
                                    .centre = "256",
                                    .least = 1,
                                    .most = SIZE_LIMIT,
                                    .one = "# class",
                                    .many = "# classes"};

static const struct axis selector = {
    .name = "selector",
    .title = "The selector that each class is sent",
    .points = {"shared,own"},
    .centre = "shared",
    .crossed = true,
    .implied = true,
    .choices = {{"shared", "one inherited selector"}, {"own", "each its own selector"}}};

// ObjFW aborts past 65,536 selectors, and a search with no cache would take minutes.
static size_t largest_size(const struct candidate *candidate)
{
    if (candidate->contender->kind == KIND_RUNTIME || !contender_can(candidate->contender, CAN_CACHE))
        return 4096;
    return is_featured(candidate) ? SIZE_LIMIT : candidate->mode == MODE_QUICK ? 256 : 4096;
}

// Small method lists are scanned from the front, so filling one class takes the square of its size.
static size_t largest_working_set(const struct candidate *candidate)
{
    return MIN(largest_size(candidate),
               g_str_has_suffix(candidate->contender->name, "-small") ? 16384 : SIZE_LIMIT);
}

static bool is_wanted(const struct candidate *candidate)
{
    size_t largest = largest_size(candidate);
    return plays_caches(candidate) && (plays_variants(candidate) || is_at_centre(candidate, &send_order)) &&
           is_within(candidate, &working_set, largest_working_set(candidate)) &&
           is_within(candidate, &subclasses, largest) && is_within(candidate, &classes, largest);
}

static bool is_wanted_across_classes(const struct candidate *candidate)
{
    return is_wanted(candidate) && (candidate->mode == MODE_FULL || candidate->metrics_named ||
                                    json_object_get(candidate->sweeps, classes.name));
}

// A class that is asked for every one of its methods.
static void add_working_set(struct scenario *scenario, size_t selectors)
{
    uint32_t cls = scenario_add_class(scenario, ROOT_CLASS, selectors);
    scenario_ask_all(scenario, cls, scenario_methods(scenario, cls));
}

// The question of rank N is sent in proportion to 1 / N.
static void send_by_zipf(struct scenario *scenario, size_t length)
{
    size_t count = scenario->questions->len;
    g_autofree double *bounds = g_new0(double, count + 1);
    for (size_t rank = 1; rank <= count; rank++)
        bounds[rank] = bounds[rank - 1] + 1 / (double)rank;
    for (size_t index = 0; index < length; index++)
        scenario_send(scenario,
                      gsl_interp_bsearch(bounds, g_rand_double(scenario->random) * bounds[count], 0, count));
}

static struct timing hit(struct scenario *scenario, const char *order, bool uncached)
{
    size_t count = scenario->questions->len, length = uncached ? 4096 : MAX(SHORTEST_ORDER, count);
    bool rotating = strcmp(order, "rotating") == 0;
    if (strcmp(order, "zipf") == 0)
        send_by_zipf(scenario, length);
    while (scenario->order->len < length)
        scenario_send(scenario, rotating ? scenario->order->len % count : scenario_pick(scenario, count));
    return (struct timing){.repetition = REPEAT_AS_IT_IS,
                           .prepare = trial_launch_warm,
                           .region = trial_replay,
                           .check = trial_check_replay,
                           .operations = length,
                           .seconds = 0.0015};
}

// Leaves each class initialized and its lists prepared. Its cache has never grown, since a message to the
// class goes through the metaclass's. The flush is for designs in which a search builds the cache.
static void prepare_fill(struct trial *trial)
{
    trial_launch(trial);
    const db_class *previous = NULL;
    for (guint index = 0; trial_is_ok(trial) && index < trial->scenario->questions->len; index++) {
        struct call call = trial->calls[index];
        if (call.receiver->isa == previous)
            continue;
        previous = call.receiver->isa;
        db_search(call.receiver->isa, call.selector);
        db_lookup(db_class_object(call.receiver->isa), db_selector_register(trial->stage->runtime, "class"));
    }
    if (trial_is_ok(trial))
        db_flush_caches(trial->stage->runtime, NULL);
}

static struct timing fill(const struct scenario *scenario)
{
    return (struct timing){.repetition = REPEAT_REBUILT,
                           .prepare = prepare_fill,
                           .region = trial_ask,
                           .check = trial_check_answers,
                           .operations = scenario->questions->len,
                           .seconds = 0.0015};
}

static void flush(struct trial *trial)
{
    db_flush_caches(trial->stage->runtime, trial->calls[0].receiver->isa->superclass);
}

static void warm_and_flush(struct trial *trial)
{
    trial_warm(trial);
    flush(trial);
}

static struct timing flush_or_refill(struct scenario *scenario, size_t count, bool refill)
{
    scenario_add_family(scenario, count, INHERITED_SELECTORS);
    return (struct timing){.repetition = REPEAT_REWOUND,
                           .runtimes = CLASSES_PER_FLUSH / count,
                           .prepare = trial_launch,
                           .rewind = refill ? warm_and_flush : trial_warm,
                           .region = refill ? trial_ask : flush,
                           .check = refill ? trial_check_answers : trial_check_after,
                           .operations = refill ? scenario->questions->len : 1,
                           .seconds = 0.0015};
}

static void measure_flush_or_refill(struct job *job)
{
    g_autoptr(Scenario) scenario = scenario_new_made_up(job->seed);
    struct timing timing =
        flush_or_refill(scenario, axis_number(&subclasses, job->params), job_measures(job, "refill"));
    scenario_finish(scenario);
    job_time(job, scenario, timing);
}

static void add_cached_classes(struct scenario *scenario, const struct job *job)
{
    size_t count = axis_number(&classes, job->params);
    if (!g_str_has_suffix(job->metric, "across_classes"))
        add_working_set(scenario, axis_number(&working_set, job->params));
    else if (axis_is(&selector, job->params, "shared"))
        scenario_add_family(scenario, count, 1);
    else
        while (count-- > 0)
            add_working_set(scenario, 1);
}

static void measure_hit_or_fill(struct job *job)
{
    g_autoptr(Scenario) scenario = scenario_new_made_up(job->seed);
    bool filling = g_str_has_prefix(job->metric, "fill");
    do
        add_cached_classes(scenario, job);
    while (filling && scenario->questions->len < SELECTORS_PER_FILL);
    struct timing timing = filling ? fill(scenario)
                                   : hit(scenario, axis_word(&send_order, job->params),
                                         !contender_can(job->contender, CAN_CACHE));
    scenario_finish(scenario);
    job_time(job, scenario, timing);
}

static const struct metric metrics[] = {
    {.name = "hit",
     .unit = "ns",
     .title = "Cache hit",
     .quantity = "Time per lookup",
     .explanation = "A lookup whose answer is cached. A step up is where the working set outgrows a "
                    "processor cache or the branch predictor.",
     .axes = {&working_set, &send_order},
     .is_wanted = is_wanted,
     .measure = measure_hit_or_fill},
    {.name = "fill",
     .unit = "ns",
     .title = "Cache fill",
     .quantity = "Time per selector",
     .explanation = "One lookup of each selector, starting from an empty cache. A rising line is the cost of "
                    "growing the table.",
     .axes = {&working_set},
     .needs = CAN_USE_LIBRARY,
     .is_wanted = is_wanted,
     .measure = measure_hit_or_fill},
    {.name = "hit_across_classes",
     .unit = "ns",
     .title = "Cache hit across classes",
     .quantity = "Time per lookup",
     .explanation = "A cached lookup while many classes are in use. A step up is where their tables outgrow "
                    "a processor cache.",
     .axes = {&classes, &selector},
     .needs = CAN_USE_LIBRARY,
     .is_wanted = is_wanted_across_classes,
     .measure = measure_hit_or_fill},
    {.name = "fill_across_classes",
     .unit = "ns",
     .title = "Cache fill across classes",
     .quantity = "Time per lookup",
     .explanation =
         "First lookups while many classes are in use. A flat line has no cliff at any number of classes.",
     .axes = {&classes, &selector},
     .needs = CAN_USE_LIBRARY,
     .is_wanted = is_wanted_across_classes,
     .measure = measure_hit_or_fill},
    {.name = "flush",
     .unit = "ns",
     .title = "Cache flush",
     .quantity = "Time per flush",
     .explanation = "One flush of a class and its subclasses. A rising line visits every subclass. Read it "
                    "with the refill, since a design can put work off until then.",
     .axes = {&subclasses},
     .needs = CAN_USE_LIBRARY,
     .is_wanted = is_wanted,
     .measure = measure_flush_or_refill},
    {.name = "refill",
     .unit = "ns",
     .title = "Refill after a flush",
     .quantity = "Time per lookup",
     .explanation = "The lookups that follow a flush. A design that forgets less has less to find again.",
     .axes = {&subclasses},
     .needs = CAN_USE_LIBRARY,
     .is_wanted = is_wanted,
     .measure = measure_flush_or_refill},
    {0}};

const struct suite cache_suite = {
    "cache", "What a method cache costs when it hits, when it fills and when it is emptied.",
    .metrics = {metrics}};
