// Sends from real call sites: how polymorphic the sites are, and what each form of site costs and saves.
#include "report/content/parts.h"

#include <math.h>

#define FORM "form"

// One list of entries for each workload.
static GPtrArray *site_sends(const struct machine *machine)
{
    const struct topic *topic = machine_topic(machine, "sites", "site_send");
    return topic ? entries_group(topic_select(topic, HELD_ALL, FORM), CONTENDER, FORM)
                 : pool_list(machine->pool);
}

// A send's time less that of known-imp, which looks nothing up. NAN if either is missing; noise can make it
// negative.
static double overhead(const GPtrArray *sends, const struct entry *entry)
{
    FOR_EACH (struct entry, known, sends)
        if (entry && same(known->contender, "known-imp"))
            return entry->value.value - known->value.value;
    return NAN;
}

static double site_bytes(const struct entry *entry)
{
    return number_at(entry->measured->counts, "code_bytes") +
           fmax(number_at(entry->measured->counts, "site_bytes"), 0);
}

static const struct entry *in_form(const struct entry *entry, json_t *form)
{
    const struct entry *other = entry_neighbour(entry->topic, entry, FORM, form);
    return other && !isnan(other->value.value) ? other : NULL;
}

// The baseline, or else the best rival, in the usual form. Rivals that also ran in the form of `best` come
// first.
static const struct entry *starting_point(const GPtrArray *sends, const struct entry *best)
{
    const struct entry *starts[2] = {0};
    FOR_EACH (struct entry, entry, sends) {
        if (!entry_rests(entry, FORM) || isnan(entry->value.value))
            continue;
        if (same(entry->contender, entry->topic->machine->baseline))
            return entry;
        const struct entry **start = &starts[!in_form(entry, json_object_get(best->point, FORM))];
        if (entry->kind & KIND_RIVALS && (!*start || entry->value.value < (*start)->value.value))
            *start = entry;
    }
    return starts[0] ? starts[0] : starts[1];
}

static const char *describe_change(const GPtrArray *sends, const struct entry *start,
                                   const struct entry *changed, const struct entry *best)
{
    struct pool *pool = start->topic->machine->pool;
    if (!changed)
        return "was not measured";

    double share = (start->value.value - changed->value.value) / (start->value.value - best->value.value);
    struct estimate ratio = entry_ratio(changed, start);
    return pool_text(pool, "gives %s, %s", format_time(overhead(sends, changed)).text,
                     ratio.high < 1  ? pool_text(pool, "%.0f%% of the gain", 100 * share)
                     : ratio.low > 1 ? "which is a loss"
                                     : "which is not a clear gain");
}

static void add_gain(struct document *document, const GPtrArray *sends)
{
    const struct entry *best = NULL;
    FOR_EACH (struct entry, entry, sends)
        if (entry->kind != KIND_LIMIT && !isnan(overhead(sends, entry)) &&
            (!best || entry->value.value < best->value.value))
            best = entry;
    const struct entry *start = best ? starting_point(sends, best) : NULL;
    if (!start || start == best)
        return;
    const char *opening = pool_text(
        document->pool, "On %s, the overhead is %s for %s %s, and least, %s, for %s %s.",
        on_machine(best->topic->machine, describe_workload(best->topic->machine, best->measured->workload)),
        format_time(overhead(sends, start)).text, start->contender, describe_place(start, FORM),
        format_time(overhead(sends, best)).text, best->contender, describe_place(best, FORM));
    if (!(entry_ratio(best, start).high < 1))
        document_add(document, BLOCK_ITEM, "%s This run cannot tell that from no gain.", opening);
    else if (same(start->contender, best->contender) || entry_rests(best, FORM))
        document_add(document, BLOCK_ITEM, "%s All of that gain comes from the %s.", opening,
                     entry_rests(best, FORM) ? "table" : "form");
    else
        document_add(document, BLOCK_ITEM, "%s Changing only the form %s. Changing only the table %s.",
                     opening,
                     describe_change(sends, start, in_form(start, json_object_get(best->point, FORM)), best),
                     describe_change(sends, start, in_form(best, json_object_get(start->point, FORM)), best));
}

void add_site_gains(struct document *document, const struct machine *machine)
{
    const GPtrArray *workloads = site_sends(machine);
    FOR_EACH (GPtrArray, sends, workloads)
        add_gain(document, sends);
}

static void add_polymorphism(struct document *document, const struct machine *machine,
                             const GPtrArray *workloads)
{
    static const char *const shares[] = {"one_class_sends", "same_as_last_sends", "among_last_two_sends"};
    struct pool *pool = document->pool;
    struct table *table =
        TABLE_NEW(pool, "Program", "Sites", "Sites that make 90% of the sends",
                  "Sends at sites with one class", "Same class as the site's last", "As one of its last two");
    FOR_EACH (GPtrArray, sends, workloads) {
        const char *name = first_entry(sends)->measured->workload;
        const json_t *facts = workload_facts(machine, name);
        table_add_row(pool, table);
        table_add_cell(pool, table,
                       (struct cell){describe_workload(machine, name),
                                     .detail = json_is_true(json_object_get(facts, "made_up_sites"))
                                                   ? "made-up sites"
                                                   : ""});
        table_add_cell(pool, table, number_cell(pool, number_at(facts, "sites"), NULL));
        table_add_cell(pool, table, number_cell(pool, number_at(facts, "sites_for_90_percent"), NULL));
        for (size_t index = 0; index < G_N_ELEMENTS(shares); index++) {
            double share = number_at(facts, shares[index]) / number_at(facts, "sends");
            table_add_cell(pool, table,
                           (struct cell){isfinite(share) ? pool_text(pool, "%.1f%%", 100 * share) : "–",
                                         .numeric = true, .value = share});
        }
    }
    document_add_table(document, on_machine(machine, "How polymorphic each program's call sites are"), table);
}

// The plot has the contenders that tried most of the forms, and the best in any form. The table has them all.
static void add_overheads(struct document *document, const GPtrArray *sends)
{
    struct pool *pool = document->pool;
    const struct topic *topic = first_entry(sends)->topic;
    const char *workload = first_entry(sends)->measured->workload;
    const char *setting =
        pool_join(pool, describe_workload(topic->machine, workload), ", ",
                  json_is_true(json_object_get(workload_facts(topic->machine, workload), "made_up_sites"))
                      ? "made-up sites"
                      : "");
    struct plot *plot = plot_new(topic, PLOT_SCATTER, pool_join(pool, workload, " ", "overhead"),
                                 pool_join(pool, setting, "; ", "lower and further left is better"));
    plot->title = "Dispatch overhead against bytes, for each form";
    plot->x_label = "Code and caches of the sites";
    plot->x_unit = "bytes";
    plot->y_label = "Overhead per send";
    const GPtrArray *forms = rankings_of(sends, false), *rows = rankings_rows(pool, forms);
    const GPtrArray *contenders = entries_group(sends, FORM, NULL);
    g_autoptr(GPtrArray) leaders = g_ptr_array_new();
    FOR_EACH (struct ranking, form, forms)
        for (int rivals = 0; rivals < 2; rivals++) {
            const struct standing *leader = ranking_best(form, rivals ? KIND_RIVALS : KIND_COMPETING, NULL);
            g_ptr_array_add(leaders, leader ? leader->entries->pdata[0] : NULL);
        }
    guint most_forms = 0;
    FOR_EACH (GPtrArray, entries, contenders)
        most_forms = MAX(most_forms, entries->len);
    FOR_EACH (GPtrArray, entries, contenders)
        FOR_EACH (struct entry, entry, entries)
            if ((2 * entries->len > most_forms || g_ptr_array_find(leaders, entry, NULL)) &&
                entry->kind != KIND_LIMIT && !isnan(overhead(sends, entry) + site_bytes(entry)))
                plot_add_mark(
                    pool, plot,
                    (struct series){entry->contender,
                                    pool_join(pool, entry->contender, ", ", text_at(entry->point, FORM)),
                                    .contender = entry->contender},
                    (struct mark){site_bytes(entry),
                                  {overhead(sends, entry), 0, INFINITY},
                                  .place = number_cell(pool, site_bytes(entry), "bytes").text});
    if (plot->series->len > 0)
        document_add_plot(document, plot);

    struct table *table = TABLE_NEW(pool, "Contender");
    FOR_EACH (struct ranking, form, forms)
        table_add_cell(
            pool, table,
            (struct cell){text_at(form->sample->point, FORM), .detail = describe_place(form->sample, FORM)});
    FOR_EACH (char, contender, rows) {
        table_add_row(pool, table);
        table_add_cell(pool, table, (struct cell){contender, .contender = contender});
        FOR_EACH (struct ranking, form, forms) {
            const struct standing *standing = ranking_find(form, contender);
            const struct entry *entry = standing ? first_entry(standing->entries) : NULL;
            struct cell cell =
                entry ? number_cell(pool, overhead(sends, entry), "ns") : ranking_cell(form, contender, NULL);
            cell.detail = entry && !isnan(site_bytes(entry))
                              ? number_cell(pool, site_bytes(entry), "bytes").text
                              : NULL;
            table_add_cell(pool, table, cell);
        }
    }
    document_add_table(
        document,
        on_machine(
            topic->machine,
            pool_join(pool, "Overhead per send, and the bytes of the sites' code and caches", ": ", setting)),
        table);
}

void add_sites(struct document *document, const struct machine *machine)
{
    const GPtrArray *workloads = site_sends(machine);
    add_site_gains(document, machine);
    add_polymorphism(document, machine, workloads);
    FOR_EACH (GPtrArray, sends, workloads)
        add_overheads(document, sends);
}
