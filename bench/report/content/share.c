// What dispatch costs each recorded program, as a share of the CPU time that the program itself took.
#include "report/content/parts.h"

#include <math.h>

#define RECORDED_ON "gcc-libobjc"

static double cpu_time(const struct ranking *run)
{
    return number_at(workload_facts(run->sample->topic->machine, run->sample->measured->workload),
                     "cpu_nanoseconds");
}

static double dispatch_time(const struct ranking *run, const struct standing *standing)
{
    return standing ? standing->value.value - ranking_find(run, "empty-call")->value.value : NAN;
}

// One ranking for each program whose share can be told.
static GPtrArray *whole_runs(const struct machine *machine)
{
    GPtrArray *runs = pool_list(machine->pool);
    const struct topic *topic = machine_topic(machine, HEADLINE_SUITE, "whole_run");
    const GPtrArray *all =
        topic ? rankings_of(topic_select(topic, HELD_ALL, NULL), false) : pool_list(machine->pool);
    FOR_EACH (struct ranking, run, all)
        if (cpu_time(run) > 0 && !workload_is_made_up(machine, run->sample->measured->workload) &&
            ranking_find(run, "empty-call") && ranking_best(run, KIND_COMPETING, NULL))
            g_ptr_array_add(runs, run);
    return runs;
}

static const char *percent(struct pool *pool, double share)
{
    return pool_text(pool, "%.*f%%", share < 0.0995, 100 * share);
}

// The runtime that the programs were recorded on, if it ran. It alone has a share of what was really spent.
static const struct standing *present_design(const struct ranking *run)
{
    const struct standing *standing = ranking_find(run, RECORDED_ON);
    return standing ? standing : ranking_best(run, KIND_RIVALS, NULL);
}

static double saving(const struct ranking *run, const struct standing *standing)
{
    return (dispatch_time(run, standing) - dispatch_time(run, ranking_best(run, KIND_COMPETING, NULL))) /
           cpu_time(run);
}

const char *describe_share(const struct machine *machine)
{
    struct pool *pool = machine->pool;
    const GPtrArray *runs = whole_runs(machine);
    const struct standing *first = runs->len > 0 ? present_design(runs->pdata[0]) : NULL;
    if (!first)
        return "";
    double shares[2] = {INFINITY, -INFINITY}, savings[2] = {INFINITY, -INFINITY};
    GPtrArray *programs = pool_list(pool);
    FOR_EACH (struct ranking, run, runs) {
        const struct standing *standing = ranking_find(run, first->contender);
        if (standing)
            list_add_once(programs, run->sample->measured->workload);
        shares[0] = fmin(shares[0], dispatch_time(run, standing) / cpu_time(run));
        shares[1] = fmax(shares[1], dispatch_time(run, standing) / cpu_time(run));
        savings[0] = fmin(savings[0], saving(run, standing));
        savings[1] = fmax(savings[1], saving(run, standing));
    }
    return pool_text(pool,
                     "With %s, dispatch is about %s of the CPU time of %s, and the best design would save %s "
                     "of that time. "
                     "CPU time was recorded on GCC's runtime, perhaps on another machine.",
                     first->contender,
                     describe_span(pool, percent(pool, shares[0]), percent(pool, shares[1])),
                     programs->len > 1 ? "a program" : describe_list(pool, programs),
                     describe_span(pool, percent(pool, savings[0]), percent(pool, savings[1])));
}

void add_share(struct document *document, const struct machine *machine)
{
    struct pool *pool = document->pool;
    const GPtrArray *runs = whole_runs(machine), *rows = rankings_rows(pool, runs);
    struct table *table = TABLE_NEW(pool, "Contender");
    FOR_EACH (struct ranking, run, runs)
        table_add_cell(
            pool, table,
            (struct cell){run->sample->measured->workload,
                          .detail = pool_text(pool, "%s of CPU time", format_time(cpu_time(run)).text)});
    FOR_EACH (char, contender, rows) {
        if (same(contender, "empty-call"))
            continue;
        table_add_row(pool, table);
        table_add_cell(pool, table, (struct cell){contender, .contender = contender});
        FOR_EACH (struct ranking, run, runs) {
            const struct standing *standing = ranking_find(run, contender);
            double share = dispatch_time(run, standing) / cpu_time(run);
            if (!standing)
                table_add_cell(pool, table, ranking_cell(run, contender, NULL));
            else
                table_add_cell(
                    pool, table,
                    (struct cell){percent(pool, share),
                                  saving(run, standing) > 0
                                      ? pool_text(pool, "best saves %s", percent(pool, saving(run, standing)))
                                      : "",
                                  .numeric = true, .value = share});
        }
    }
    document_add_table(
        document,
        on_machine(machine,
                   "Dispatch, and what the best design would save, as shares of the program's CPU time"),
        table);
}
