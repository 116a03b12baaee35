// Tables of contenders by metric, shaded by the distance from the best.
#include "report/content/parts.h"
#include "report/content/words.h"

static struct cell heat_cell(const struct machine *machine, const GPtrArray *contest, const char *contender)
{
    static const double bounds[HEAT_LEVELS - 1] = {1.05, 1.25, 2, 4, 16};
    const struct result_case *entry = contest_find(contest, contender);
    const struct result_case *best = contest_best(machine, contest, KIND_COMPETING, NULL);
    struct cell cell = value_cell(machine->pool, entry);
    if (!succeeded(entry) || strategy_kind(machine, entry->strategy) == KIND_LIMIT ||
        !contest_best(machine, contest, KIND_COMPETING, best))
        return cell;
    struct estimate ratio = case_ratio(entry, best);
    cell.strong = entry == best;
    cell.detail = cell.strong ? "best" : ratio_text(machine->pool, ratio);
    cell.heat = 1;
    while (!cell.strong && cell.heat < HEAT_LEVELS && !(ratio.value < bounds[cell.heat - 1]))
        cell.heat++;
    return cell;
}

// The parameters on which all the contests agree.
static json_t *shared_params(const GPtrArray *contests)
{
    json_t *shared = json_copy(first_case(contests->pdata[0])->params), *value;
    const char *name;
    void *next;
    FOR_EACH (GPtrArray, contest, contests)
        json_object_foreach_safe (shared, next, name, value)
            if (!json_equal(value, json_object_get(first_case(contest)->params, name)))
                json_object_del(shared, name);
    return shared;
}

// Those who compete come first, in the order of the contests, and then the limits.
static GPtrArray *contenders_in(const struct machine *machine, const GPtrArray *contests)
{
    GPtrArray *names = pool_list(machine->pool);
    for (unsigned kind = KIND_OURS; kind <= KIND_LIMIT; kind <<= 1)
        FOR_EACH (GPtrArray, contest, contests)
            FOR_EACH (struct result_case, entry, contest)
                if (strategy_kind(machine, entry->strategy) == kind)
                    list_add_once(names, case_contender(entry));
    return names;
}

static void add_heat_table(struct document *document, const struct topic *topic, const GPtrArray *contests,
                           bool policies)
{
    struct pool *pool = document->pool;
    const struct machine *machine = topic->machine;
    if (contests->len == 0)
        return;
    g_autoptr(json_t) shared = shared_params(contests);
    if (policies)
        json_object_del(shared, "policy");
    const char *caption = pool_join(pool, topic->suite, " on ", describe_workload(machine, topic->workload));
    caption = pool_join(pool, caption, ": ", describe_params(pool, shared, NULL));

    json_object_update_new(shared, json_pack("{snsn}", "workload", "policy"));
    struct table *table = TABLE_NEW(pool, policies ? "Policy" : "Strategy");
    FOR_EACH (GPtrArray, contest, contests) {
        const char *setting = describe_setting(machine, first_case(contest), shared);
        table_add_cell(pool, table, (struct cell){first_case(contest)->metric, .detail = setting});
    }
    const GPtrArray *contenders = contenders_in(machine, contests);
    FOR_EACH (char, contender, contenders) {
        table_add_row(pool, table);
        table_add_text(pool, table, contender);
        FOR_EACH (GPtrArray, contest, contests)
            table_add_cell(pool, table, heat_cell(machine, contest, contender));
    }
    document_add_table(document, on_machine(machine, caption), table);
}

void add_heat_map(struct document *document, const GPtrArray *chapter, unsigned parts)
{
    GPtrArray *plain = pool_list(document->pool), *variants = pool_list(document->pool);
    GPtrArray *policies = pool_list(document->pool);
    FOR_EACH (struct topic, topic, chapter)
        FOR_EACH (GPtrArray, contest, topic->headlines) {
            const struct result_case *first = first_case(contest);
            bool variant = same(topic->suite, "replay") && json_object_size(first->params) > 0;
            g_ptr_array_add(variant                                        ? variants
                            : same(case_contender(first), first->strategy) ? plain
                                                                           : policies,
                            contest);
        }
    if (parts & HEAT_PLAIN) {
        add_heat_table(document, chapter->pdata[0], plain, false);
        add_heat_table(document, chapter->pdata[0], policies, true);
    }
    if (parts & HEAT_VARIANTS)
        add_heat_table(document, chapter->pdata[0], variants, false);
}
