#include "report/content/words.h"

#include "report/plots/scale.h"

#include <math.h>

static const struct {
    const char *name, *summary;
} suites[] = {
    {"replay", "Each strategy loads a program's classes and replays its sends."},
    {"lookup", "Finding a method in a class's lists, with no cache to help. One parameter varies at a time."},
    {"cache", "What a method cache costs when it hits, when it fills and when it is emptied."},
    {"attach",
     "Adding categories to a class: one by one while it is in use, or in a batch at its first use."},
    {"launch", "A whole process that loads classes and categories, sends each selector once and exits."},
    {"mutate", "Changing classes and objects while the program runs."},
    {"threads", "Sends from several threads, with and without another thread that attaches categories."},
    {"audit", "An app as built, and with its categories merged into their classes."},
};

static const struct metric_words metrics[] = {
    {"start", "Start", "Time to start",
     "The time to load every image, register its selectors and look up each distinct send once."},
    {"warm_lookup", "Warm lookup", "Time per send",
     "Finding the method with warm caches. No design can do much better than floor, a table resolved "
     "beforehand; "
     "empty-call is the cost of the call alone."},
    {"warm_send", "Warm send", "Time per send",
     "Finding and calling the method by each strategy's fastest path, with warm caches."},
    {"churn", "Churn", "Time per lookup",
     "Lookups while categories keep arriving on the root class. The gap from a warm lookup is what flushing "
     "and "
     "refilling cost."},
    {"attach", "Load and attach", "Time for the whole app",
     "Loading the app's images and attaching its categories."},
    {"first_sends", "First sends", "Time for the whole app", "The first lookup of each distinct send."},
    {"memory", "Memory", "Memory once warm",
     "Live heap, plus method lists rewritten in place, whose pages a real process could otherwise share. In "
     "a bar, which starts from zero, the lists are the pale part."},
    {"first_lookup", "First lookup", "Time per lookup",
     "The first lookup in a class, which pays for sorting or indexing its lists. A rising line is "
     "preparation "
     "that grows with the class."},
    {"search", "Uncached search", "Time per lookup",
     "A repeated search of prepared lists. A flat line does not depend on the parameter; where two lines "
     "cross, "
     "one design overtakes the other."},
    {"hit", "Cache hit", "Time per lookup",
     "A lookup whose answer is cached. A step up is where the working set outgrows a processor cache or the "
     "branch "
     "predictor."},
    {"fill", "Cache fill", "Time per selector",
     "One lookup of each selector, starting from an empty cache. A rising line is the cost of growing the "
     "table."},
    {"hit_across_classes", "Cache hit across classes", "Time per lookup",
     "A cached lookup while many classes are in use. A step up is where their tables outgrow a processor "
     "cache."},
    {"fill_across_classes", "Cache fill across classes", "Time per lookup",
     "First lookups while many classes are in use. A flat line has no cliff at any number of classes."},
    {"flush", "Cache flush", "Time per flush",
     "One flush of a class and its subclasses. A rising line visits every subclass. Read it with the refill, "
     "since a design can put work off until then."},
    {"refill", "Refill after a flush", "Time per lookup",
     "The lookups that follow a flush. A design that forgets less has less to find again."},
    {"attach_lists", "attachLists alone", "Time per category",
     "Growing the array of method lists. A flat line is a constant cost per category; a rising one makes the "
     "total "
     "quadratic, and the bytes moved show why. Those are plotted by allocator where allocators differ in "
     "them."},
    {"attach_categories", "attachCategories", "Time per category",
     "Attaching as a whole, with preparing lists and flushing caches. A flat line means that one more "
     "category "
     "costs the same however many came before."},
    {"launch", "Launch", "Time per process",
     "The gap above the empty launch is the cost of the classes, the categories and the first sends."},
    {"add_method", "Add a method", "Time per method",
     "Adding a method to a class in use. A rising line visits classes that the change may affect."},
    {"swizzle", "Swizzle", "Time per exchange",
     "Exchanging two methods' bodies. A rising line visits the cache of every class."},
    {"swizzle_and_sends", "Swizzle, then sends", "Time for both",
     "An exchange and the sends that follow it. The gap from the sends alone is the swizzle's whole cost."},
    {"sends_alone", "The same sends alone", "Time for the sends",
     "The sends that follow a swizzle, without the swizzle."},
    {"load", "+load", "Time per class", "Loading classes that have +load methods. A flat line scales well."},
    {"initialize", "+initialize", "Time per class",
     "The first message to a class, which runs its +initialize. A flat line scales well."},
    {"associate_set", "Set an associated object", "Time per object",
     "A rise with the number of objects is the table outgrowing the processor's caches."},
    {"associate_get", "Get an associated object", "Time per object",
     "This is what reading a category's property costs."},
    {"associate_destroy", "Destroy an object's associations", "Time per object",
     "This is added to the destruction of every object that has associations."},
    {"empty_module", "Empty module", "Time per module",
     "What a real runtime spends on loading a module, whatever it holds. Its attach and load times include "
     "this."},
    {"send", "Send time", "Time per send in each thread",
     "A flat line means that threads do not slow one another."},
    {"slowest_send", "Slowest send", "Time of the slowest send",
     "The longest wait that any sender saw. Interrupts count too, so only a figure well above empty-call's "
     "is the strategy's own."},
};

// In `one` and `many`, "#" stands for the number.
static const struct {
    const char *name, *title, *one, *many;
} numbers[] = {
    {"lists", "Method lists", "# list", "# lists"},
    {"methods", "Methods per list", "# method per list", "# methods per list"},
    {"depth", "Depth of the hierarchy", "depth #", "depth #"},
    {"working_set", "Working set", "working set of #", "working set of #"},
    {"subclasses", "Subclasses", "# subclass", "# subclasses"},
    {"categories", "Categories", "# category", "# categories"},
    {"classes", "Classes", "# class", "# classes"},
    {"objects", "Objects", "# object", "# objects"},
    {"threads", "Threads", "# thread", "# threads"},
    {"interval", "Sends between categories", "a category every send", "a category every # sends"},
};

static const char *const phrases[][2] = {
    {"target=newest", "in the newest list"},
    {"target=base", "in the base list"},
    {"target=absent", "absent method"},
    {"order=rotating", "rotating order"},
    {"order=shuffled", "shuffled order"},
    {"order=zipf", "Zipf order"},
    {"mode=one_by_one", "one by one"},
    {"mode=batched", "batched"},
    {"policy=own", ""},
    {"policy=realloc-memmove", "realloc-memmove"},
    {"policy=malloc-copy", "malloc-copy"},
    {"policy=headroom", "headroom"},
    {"attaching=true", "while attaching"},
    {"attaching=false", "undisturbed"},
    {"prelinked=true", "prelinked"},
    {"merged=true", "categories merged"},
    {"merged=false", "as built"},
};

size_t suite_rank(const char *suite)
{
    size_t rank = 0;
    while (rank < G_N_ELEMENTS(suites) && !same(suites[rank].name, suite))
        rank++;
    return rank;
}

size_t metric_rank(const char *metric)
{
    size_t rank = 0;
    while (rank < G_N_ELEMENTS(metrics) && !same(metrics[rank].name, metric))
        rank++;
    return rank;
}

const char *suite_summary(const char *suite)
{
    size_t rank = suite_rank(suite);
    return rank < G_N_ELEMENTS(suites) ? suites[rank].summary : "";
}

struct metric_words metric_words(const char *metric)
{
    size_t rank = metric_rank(metric);
    return rank < G_N_ELEMENTS(metrics) ? metrics[rank]
                                        : (struct metric_words){metric, metric, metric, "Lower is better."};
}

const char *parameter_title(const char *name)
{
    for (size_t index = 0; index < G_N_ELEMENTS(numbers); index++)
        if (same(numbers[index].name, name))
            return numbers[index].title;
    return name;
}

static const char *describe_param(struct pool *pool, const char *name, json_t *value)
{
    for (size_t index = 0; json_is_integer(value) && index < G_N_ELEMENTS(numbers); index++) {
        if (!same(numbers[index].name, name))
            continue;
        GString *text =
            g_string_new(json_integer_value(value) == 1 ? numbers[index].one : numbers[index].many);
        g_string_replace(text, "#", format_count(json_number_value(value)).text, 1);
        return pool_keep(pool, g_string_free(text, FALSE));
    }
    g_autoptr(json_t) alone = json_pack("{sO}", name, value);
    const char *plain = pool_keep(pool, case_params_text(alone));
    for (size_t index = 0; index < G_N_ELEMENTS(phrases); index++)
        if (same(phrases[index][0], plain))
            return phrases[index][1];
    return plain;
}

const char *describe_params(struct pool *pool, json_t *params, const json_t *except)
{
    const char *text = "", *name;
    json_t *value;
    json_object_foreach (params, name, value)
        if (!json_object_get(except, name))
            text = pool_join(pool, text, ", ", describe_param(pool, name, value));
    return text;
}

const char *on_machine(const struct machine *machine, const char *text)
{
    return pool_join(machine->pool, text, ", on ", machine->name);
}

const char *describe_workload(const struct machine *machine, const char *workload)
{
    return pool_join(machine->pool, workload, " ",
                     workload_is_made_up(machine, workload) ? "(made-up trace)" : "");
}

const char *describe_setting(const struct machine *machine, const struct result_case *entry,
                             const json_t *except)
{
    struct pool *pool = machine->pool;
    const char *text = describe_params(pool, entry->params, except);
    if (!json_object_get(except, "workload"))
        text = pool_join(pool, describe_workload(machine, entry->workload), ", ", text);
    if (!json_object_get(except, "allocator") && !same(entry->allocator, "system"))
        text = pool_join(pool, text, ", ", entry->allocator);
    return text;
}

const char *describe_contest(const struct machine *machine, const struct result_case *entry)
{
    const char *name = same(entry->suite, entry->metric)
                           ? entry->suite
                           : pool_join(machine->pool, entry->suite, " ", entry->metric);
    const char *setting = describe_setting(machine, entry, NULL);
    return *setting ? pool_text(machine->pool, "%s (%s)", name, setting) : name;
}

const char *describe_interval(struct pool *pool, struct estimate estimate, const char *unit)
{
    if (!isfinite(estimate.high) || estimate.low == estimate.high)
        return "";
    return pool_text(pool, "%s to %s",
                     (unit ? format_value(estimate.low, unit) : format_ratio(estimate.low)).text,
                     (unit ? format_value(estimate.high, unit) : format_ratio(estimate.high)).text);
}

const char *describe_ratio(struct pool *pool, struct estimate ratio, const char *relation)
{
    const char *text = pool_join(pool, pool_text(pool, "%s", format_ratio(ratio.value).text), " ", relation);
    const char *interval = describe_interval(pool, ratio, NULL);
    return *interval ? pool_text(pool, "%s (95%% interval %s)", text, interval) : text;
}

const char *describe_failure(const struct result_case *entry)
{
    return entry->status == CASE_WRONG_ANSWER ? "wrong answer" : "failed";
}

const char *describe_list(struct pool *pool, const GPtrArray *names)
{
    GString *text = g_string_new(NULL);
    for (guint index = 0; index < names->len; index++)
        g_string_append_printf(text, "%s%s",
                               index == 0               ? ""
                               : index + 1 < names->len ? ", "
                                                        : " and ",
                               (const char *)names->pdata[index]);
    return pool_keep(pool, g_string_free(text, FALSE));
}

const char *describe_value(struct pool *pool, const struct result_case *entry)
{
    if (entry->status != CASE_OK)
        return describe_failure(entry);
    return pool_text(pool, "%s", format_value(case_value(entry), entry->unit).text);
}
