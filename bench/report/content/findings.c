// Who wins each metric of a replay, and by how much, in sentences.
#include "report/content/parts.h"
#include "report/content/words.h"

#include <math.h>

static const char *describe_lead(const struct machine *machine, const GPtrArray *contest,
                                 const struct result_case *best)
{
    struct pool *pool = machine->pool;
    const struct result_case *next = contest_best(machine, contest, KIND_COMPETING, best);
    const char *value = describe_value(pool, best);
    bool bytes = same(best->unit, "bytes");
    if (!next)
        return pool_text(pool, "%s takes %s, with no other strategy to compare.", best->strategy, value);
    struct estimate ratio = case_ratio(next, best);
    if (ratio.low > 1) {
        const char *relation = pool_text(pool, "%s than %s", bytes ? "smaller" : "faster", next->strategy);
        return pool_text(pool, "%s is %s at %s, %s.", best->strategy, bytes ? "smallest" : "fastest", value,
                         describe_ratio(pool, ratio, relation));
    }
    const char *verdict = isnan(ratio.value) ? ""
                          : ratio.low == 1 && ratio.high == 1
                              ? "; they are equal"
                              : "; the difference between them is within noise";
    return pool_text(pool, "%s (%s) and %s (%s) lead%s.", best->strategy, value, next->strategy,
                     describe_value(pool, next), verdict);
}

// Where tuned or a plug-in stands against its best rival, unless the sentence about the lead has said so.
static const char *describe_standing(const struct machine *machine, const GPtrArray *contest,
                                     const struct result_case *best, const struct result_case *ours)
{
    struct pool *pool = machine->pool;
    const struct result_case *rival = contest_best(machine, contest, KIND_RIVALS, NULL);
    const struct result_case *next = contest_best(machine, contest, KIND_COMPETING, best);
    if (!rival || (ours == best && rival == next) || (rival == best && ours == next))
        return "";
    const char *subject = ours == best || ours == next
                              ? ours->strategy
                              : pool_text(pool, "%s, at %s,", ours->strategy, describe_value(pool, ours));
    const char *object = pool_text(pool, "the best model or real runtime, %s", rival->strategy);
    struct estimate ahead = case_ratio(rival, ours), behind = case_ratio(ours, rival);
    if (ahead.low > 1 || behind.low > 1)
        return pool_text(pool, "%s is %s.", subject,
                         describe_ratio(pool, ahead.low > 1 ? ahead : behind,
                                        pool_join(pool, ahead.low > 1 ? "ahead of" : "behind", " ", object)));
    return isnan(ahead.value + behind.value) ? ""
                                             : pool_text(pool, "%s is within noise of %s.", subject, object);
}

static const char *describe_contest_result(const struct machine *machine, const GPtrArray *contest)
{
    struct pool *pool = machine->pool;
    const struct result_case *best = contest_best(machine, contest, KIND_COMPETING, NULL);
    const char *text = best ? describe_lead(machine, contest, best) : "";
    GPtrArray *limits = pool_list(pool), *failed = pool_list(pool);
    FOR_EACH (struct result_case, entry, contest) {
        if (entry->status != CASE_OK)
            list_add_once(failed, entry->strategy);
        else if (strategy_kind(machine, entry->strategy) == KIND_LIMIT)
            list_add_once(limits,
                          pool_text(pool, "%s takes %s", entry->strategy, describe_value(pool, entry)));
        else if (strategy_kind(machine, entry->strategy) & (KIND_OURS | KIND_PLUGIN))
            text = pool_join(pool, text, " ", describe_standing(machine, contest, best, entry));
    }
    if (limits->len > 0)
        text = pool_join(pool, text, " ", pool_text(pool, "For scale, %s.", describe_list(pool, limits)));
    if (failed->len > 0)
        text = pool_join(pool, text, " ", pool_text(pool, "%s failed.", describe_list(pool, failed)));
    return text;
}

// Made-up traces get sentences only in a run that has no recording.
void add_findings(struct document *document, const struct machine *machine)
{
    const char *workload = NULL;
    FOR_EACH (struct topic, topic, machine->topics)
        FOR_EACH (GPtrArray, contest, topic->headlines) {
            if (!same(topic->suite, "replay") || json_object_size(first_case(contest)->params) > 0)
                continue;
            if (workload && workload_is_made_up(machine, topic->workload) &&
                !workload_is_made_up(machine, workload))
                return;
            if (!same(workload, topic->workload))
                document_add(document, BLOCK_HEADING, "Replaying %s",
                             on_machine(machine, describe_workload(machine, topic->workload)));
            workload = topic->workload;
            document_add(document, BLOCK_ITEM, "%s: %s", metric_words(topic->metric).title,
                         describe_contest_result(machine, contest));
        }
}
