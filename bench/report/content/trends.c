// Sentences about what holds across many cases. Each is left out if the result lacks what it needs.
#include "report/content/parts.h"
#include "report/content/words.h"
#include "report/plots/scale.h"

#include <math.h>

#define SLIGHT_CHANGE 0.05 // a clear difference below this still "matters little"

static double param(const struct result_case *entry, const char *name)
{
    return json_number_value(json_object_get(entry->params, name));
}

static bool has_param(const struct result_case *entry, const char *name, const char *value)
{
    return same(json_string_value(json_object_get(entry->params, name)), value);
}

static int compare_along(const void *first, const void *second, void *axis)
{
    double left = param(first_case(*(GPtrArray *const *)first), axis);
    double right = param(first_case(*(GPtrArray *const *)second), axis);
    return (left > right) - (left < right);
}

// The contests along one axis, smallest first, that have a text parameter `key` equal to `value`, if it is
// not NULL, and in which the strategy succeeded.
static GPtrArray *sweep(const struct machine *machine, const struct topic *topic, const char *axis,
                        const char *key, const char *value, const char *strategy)
{
    GPtrArray *contests = pool_list(machine->pool);
    if (!topic)
        return contests;
    FOR_EACH (GPtrArray, contest, topic->contests) {
        const struct result_case *entry = succeeded(contest_find(contest, strategy));
        if (entry && json_object_get(entry->params, axis) && case_is_plain(topic, entry) &&
            case_is_central(topic, entry, axis) && (!key || has_param(entry, key, value)))
            g_ptr_array_add(contests, contest);
    }
    g_ptr_array_sort_with_data(contests, compare_along, (void *)axis);
    return contests;
}

static const struct topic *topic_of(const struct machine *machine, const char *suite, const char *metric)
{
    return machine_topic(machine, suite, metric, "");
}

static const char *describe_crossover(const struct machine *machine, const char *metric)
{
    struct pool *pool = machine->pool;
    const GPtrArray *contests =
        sweep(machine, topic_of(machine, "lookup", metric), "methods", "target", "base", "binary");
    const struct result_case *from = NULL, *last = NULL;
    struct estimate ratio = {0};
    FOR_EACH (GPtrArray, contest, contests) {
        if (!succeeded(contest_find(contest, "linear")))
            continue;
        last = contest_find(contest, "binary");
        ratio = case_ratio(contest_find(contest, "linear"), last);
        from = ratio.low > 1 ? (from ? from : last) : NULL;
    }
    if (!last)
        return "";
    const char *when =
        same(metric, "search") ? "In repeated searches" : "On a first lookup, which pays for sorting,";
    struct formatted largest = format_count(param(last, "methods"));
    if (from)
        return pool_text(
            pool, "%s binary search overtakes linear from %s methods per list, and at %s it is %s.", when,
            format_count(param(from, "methods")).text, largest.text, describe_ratio(pool, ratio, "faster"));
    if (ratio.high < 1)
        return pool_text(pool,
                         "%s binary search does not overtake linear: at %s methods per list it is %s slower.",
                         when, largest.text, format_ratio(1 / ratio.value).text);
    return pool_text(pool, "%s binary search is within noise of linear even at %s methods per list.", when,
                     largest.text);
}

// Ours, the models and plug-ins if there are any, or else whoever competes.
static GPtrArray *featured(const struct machine *machine, const struct topic *topic)
{
    GPtrArray *names = pool_list(machine->pool);
    static const unsigned choices[] = {KIND_OURS | KIND_MODEL | KIND_PLUGIN, KIND_COMPETING};
    for (size_t index = 0; topic && index < G_N_ELEMENTS(choices) && names->len == 0; index++)
        FOR_EACH (struct result_case, entry, topic->cases)
            if (strategy_kind(machine, entry->strategy) & choices[index])
                list_add_once(names, entry->strategy);
    return names;
}

static const char *describe_attach_cost(const struct machine *machine)
{
    struct pool *pool = machine->pool;
    const struct topic *topic = topic_of(machine, "attach", "attach_categories");
    const GPtrArray *strategies = featured(machine, topic);
    GPtrArray *costs = pool_list(pool);
    const struct result_case *shown = NULL;
    FOR_EACH (char, strategy, strategies) {
        const GPtrArray *contests = sweep(machine, topic, "categories", "mode", "one_by_one", strategy);
        FOR_EACH (GPtrArray, contest, contests) {
            const struct result_case *entry = contest_find(contest, strategy);
            if (!case_is_central(topic, entry, NULL))
                continue;
            shown = entry;
            list_add_once(costs, pool_text(pool, "%s with %s", describe_value(pool, entry), strategy));
        }
    }
    return shown
               ? pool_text(
                     pool,
                     "One more category, attached to a class in use, costs %s (the mean over %s categories).",
                     describe_list(pool, costs), format_count(param(shown, "categories")).text)
               : "";
}

// The slope from the fewest categories or lists to the most.
static const char *describe_slopes(const struct machine *machine, const struct topic *topic, const char *axis,
                                   const char *target, const char *opening)
{
    struct pool *pool = machine->pool;
    const GPtrArray *strategies = featured(machine, topic);
    GPtrArray *costs = pool_list(pool);
    FOR_EACH (char, strategy, strategies) {
        const GPtrArray *contests = sweep(machine, topic, axis, target ? "target" : NULL, target, strategy);
        if (contests->len < 2)
            continue;
        const struct result_case *few = contest_find(contests->pdata[0], strategy);
        const struct result_case *many = contest_find(contests->pdata[contests->len - 1], strategy);
        double slope = (case_value(many) - case_value(few)) / (param(many, axis) - param(few, axis));
        bool clear = case_ratio(many, few).low > 1 && slope > 0 && isfinite(slope);
        list_add_once(costs, pool_text(pool, "%s with %s",
                                       clear ? format_time(slope).text : "nothing beyond noise", strategy));
    }
    return costs->len > 0 ? pool_text(pool, "%s %s.", opening, describe_list(pool, costs)) : "";
}

// Each round's geometric mean over many cases makes one sample, so that one interval covers them all and no
// single case is picked for having been lucky.
static struct estimate pooled_ratio(const GPtrArray *pairs)
{
    guint rounds = G_MAXUINT, count = pairs->len / 2;
    FOR_EACH (struct result_case, entry, pairs)
        rounds = MIN(rounds, entry->samples->len);
    g_autoptr(Result) scratch = result_new();
    struct result_case *sides[2];
    for (guint side = 0; side < 2; side++) {
        sides[side] = result_add(scratch, (struct case_identity){.strategy = side ? "base" : "other"}, "ns");
        for (guint round = 0; round < rounds; round++) {
            double sum = 0;
            for (guint pair = 0; pair < count; pair++)
                sum += log(case_samples(pairs->pdata[2 * pair + side])[round]);
            case_add_sample(sides[side], exp(sum / count));
        }
    }
    return case_ratio(sides[0], sides[1]);
}

// The allocator's own start-up is most of what it can add to a launch, and is no cost of dispatch.
static const char *describe_empty_launch(const struct topic *topic, const char *allocator)
{
    FOR_EACH (struct result_case, entry, topic->cases) {
        if (!same(entry->strategy, "empty") || !same(entry->allocator, allocator))
            continue;
        struct case_identity identity = case_identity(entry);
        identity.allocator = topic->allocator;
        const struct result_case *base = result_find(topic->machine->result, identity);
        if (case_ratio(entry, base).low > 1)
            return pool_text(topic->machine->pool, " (even an empty launch takes %s longer)",
                             format_time(case_value(entry) - case_value(base)).text);
    }
    return "";
}

static const char *describe_allocators(const struct topic *topic)
{
    struct pool *pool = topic->machine->pool;
    GPtrArray *allocators = pool_list(pool), *verdicts = pool_list(pool), *alike = pool_list(pool);
    FOR_EACH (struct result_case, entry, topic->cases)
        if (!same(entry->allocator, topic->allocator))
            list_add_once(allocators, entry->allocator);
    bool matters = false;
    FOR_EACH (char, allocator, allocators) {
        GPtrArray *pairs = pool_list(pool);
        FOR_EACH (struct result_case, entry, topic->cases) {
            struct case_identity identity = case_identity(entry);
            identity.allocator = topic->allocator;
            struct result_case *base =
                same(entry->allocator, allocator) ? result_find(topic->machine->result, identity) : NULL;
            if (succeeded(entry) && succeeded(base) &&
                strategy_kind(topic->machine, entry->strategy) != KIND_LIMIT) {
                g_ptr_array_add(pairs, entry);
                g_ptr_array_add(pairs, base);
            }
        }
        struct estimate ratio = pairs->len > 0 ? pooled_ratio(pairs) : case_ratio(NULL, NULL);
        matters |= ratio_is_clear(ratio) && fabs(ratio.value - 1) >= SLIGHT_CHANGE;
        if (ratio_is_clear(ratio))
            list_add_once(verdicts, pool_text(pool, "%s takes %.0f%% %s time%s", allocator,
                                              fabs(ratio.value - 1) * 100, ratio.value < 1 ? "less" : "more",
                                              describe_empty_launch(topic, allocator)));
        else if (!isnan(ratio.value))
            list_add_once(alike, allocator);
    }
    const char *text = describe_list(pool, verdicts);
    if (alike->len > 0)
        text = pool_join(
            pool, text, "; ",
            pool_text(pool, "%s %s within noise", describe_list(pool, alike), alike->len > 1 ? "are" : "is"));
    const char *verdict = matters             ? "matters"
                          : verdicts->len > 0 ? "matters little"
                                              : "makes no clear difference";
    const char *place =
        pool_join(pool, topic->metric, " on ", describe_workload(topic->machine, topic->workload));
    return *text ? pool_text(pool, "The allocator %s in %s. Against %s: %s.", verdict, place,
                             topic->allocator, text)
                 : "";
}

static const char *describe_disturbance(const struct machine *machine, const struct topic *topic)
{
    struct pool *pool = machine->pool;
    const GPtrArray *strategies = featured(machine, topic);
    GPtrArray *shares = pool_list(pool);
    FOR_EACH (char, strategy, strategies) {
        g_autoptr(json_t) params = json_pack("{sisb}", "threads", 1, "attaching", false);
        struct case_identity identity = {topic->suite, topic->metric,    topic->workload,
                                         strategy,     topic->allocator, params};
        const struct result_case *alone = result_find(machine->result, identity);
        json_object_set_new(params, "attaching", json_true());
        struct estimate kept = case_ratio(alone, result_find(machine->result, identity));
        if (!isnan(kept.value))
            list_add_once(shares, pool_text(pool, "%.0f%% with %s%s", 100 * kept.value, strategy,
                                            ratio_is_clear(kept) ? "" : " (within noise of 100%)"));
    }
    if (shares->len == 0)
        return "";
    return pool_text(pool,
                     "While another thread attaches categories, the share of its throughput that one "
                     "sender%s%s keeps is %s.",
                     *topic->workload ? " of " : "", describe_workload(machine, topic->workload),
                     describe_list(pool, shares));
}

// Who most often has the lowest median in a suite, and how often that lead is more than noise.
static const char *describe_wins(const struct machine *machine, const char *suite)
{
    struct pool *pool = machine->pool;
    GPtrArray *contests = pool_list(pool), *names = pool_list(pool);
    FOR_EACH (struct topic, topic, machine->topics)
        FOR_EACH (GPtrArray, contest, topic->contests) {
            const struct result_case *best = contest_best(machine, contest, KIND_COMPETING, NULL);
            if (same(topic->suite, suite) && best && case_is_plain(topic, best) &&
                same(case_contender(best), best->strategy) &&
                contest_best(machine, contest, KIND_COMPETING, best)) {
                g_ptr_array_add(contests, contest);
                list_add_once(names, best->strategy);
            }
        }
    g_autofree guint *wins = g_new0(guint, names->len);
    guint level = contests->len;
    FOR_EACH (GPtrArray, contest, contests) {
        const struct result_case *best = contest_best(machine, contest, KIND_COMPETING, NULL);
        if (case_ratio(contest_best(machine, contest, KIND_COMPETING, best), best).low > 1) {
            wins[list_add_once(names, best->strategy)]++;
            level--;
        }
    }
    GPtrArray *scores = pool_list(pool);
    for (guint count = contests->len; count > 0; count--)
        for (guint index = 0; index < names->len; index++)
            if (wins[index] == count)
                list_add_once(scores, pool_text(pool, "%s%s %u", (char *)names->pdata[index],
                                                scores->len ? "" : " wins", count));
    const char *text = pool_join(pool, describe_list(pool, scores), "; ",
                                 level ? pool_text(pool, "the lead is within noise in %u", level) : "");
    return *text ? pool_text(pool, "Of the %u comparison%s in %s, %s.", contests->len,
                             contests->len == 1 ? "" : "s", suite, text)
                 : "";
}

void add_trends(struct document *document, const struct machine *machine)
{
    struct pool *pool = document->pool;
    GPtrArray *sentences = pool_list(pool), *suites = pool_list(pool);
    list_add_once(sentences, ""); // so that no finding that came out empty is added
    list_add_once(sentences, pool_join(pool, describe_crossover(machine, "search"), " ",
                                       describe_crossover(machine, "first_lookup")));
    list_add_once(sentences, describe_attach_cost(machine));
    list_add_once(sentences, describe_slopes(machine, topic_of(machine, "launch", "launch"), "categories",
                                             NULL, "What each category adds to a launch:"));
    list_add_once(
        sentences,
        describe_slopes(
            machine, topic_of(machine, "lookup", "search"), "lists", "base",
            "What each category's list adds to an uncached search for a method of the class itself:"));
    FOR_EACH (struct topic, topic, machine->topics)
        list_add_once(sentences, describe_allocators(topic));
    FOR_EACH (struct topic, topic, machine->topics) {
        if (same(topic->suite, "threads") && same(topic->metric, "send"))
            list_add_once(sentences, describe_disturbance(machine, topic));
        if (!same(topic->suite, "replay"))
            list_add_once(suites, topic->suite);
    }
    FOR_EACH (char, suite, suites)
        list_add_once(sentences, describe_wins(machine, suite));

    document_add(document, BLOCK_HEADING, "%s", on_machine(machine, "Across the suites"));
    for (guint index = 1; index < sentences->len; index++)
        document_add(document, BLOCK_ITEM, "%s", (const char *)sentences->pdata[index]);
}
