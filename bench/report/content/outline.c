// The order of a report: the verdict and the three questions, and then the rest, folded away.
#include "report/content/parts.h"

typedef void part_function(struct document *document, const struct machine *machine);

static void add_for_each(struct document *document, const GPtrArray *machines, part_function *add_part)
{
    FOR_EACH (struct machine, machine, machines)
        add_part(document, machine);
}

static int compare_choices(const void *first, const void *second)
{
    const struct contender_choice *left = *(struct contender_choice *const *)first,
                                  *right = *(struct contender_choice *const *)second;
    return left->is_limit != right->is_limit ? left->is_limit - right->is_limit
                                             : strverscmp(left->name, right->name);
}

static void add_opening(struct document *document, const GPtrArray *machines)
{
    GPtrArray *names = pool_list(document->pool);
    const char *ours = "";
    FOR_EACH (struct machine, machine, machines)
        FOR_EACH (struct topic, topic, machine->topics)
            FOR_EACH (struct entry, entry, topic->entries) {
                if (same(entry->measured->strategy, "none") ||
                    list_add_once(names, entry->contender) < document->contenders->len)
                    continue;
                g_ptr_array_add(document->contenders, POOL_COPY(document->pool, struct contender_choice,
                                                                entry->contender, entry->kind == KIND_LIMIT));
                if (entry->kind == KIND_OURS)
                    ours = pool_text(document->pool, " %s is the authors' own design.", entry->contender);
            }
    g_ptr_array_sort(document->contenders, compare_choices);
    document->baseline = ((const struct machine *)machines->pdata[0])->baseline;
    document_add(document, BLOCK_PARAGRAPH,
                 "dispatchbench measures how Objective-C runtimes find the method for a message. It replays "
                 "real programs' "
                 "messages through models of Apple's objc4, real runtimes and other designs.%s",
                 ours);
}

static void add_run_line(struct document *document, const struct machine *machine)
{
    if (machine->cases->len > 0)
        document_add(document, BLOCK_NOTE, "%s", describe_run(machine));
    const char *doubts = describe_doubts(machine);
    if (*doubts)
        document_add(document, BLOCK_WARNING, "%s", pool_join(document->pool, machine->name, ": ", doubts));
}

static void add_named_verdict(struct document *document, const struct machine *machine)
{
    if (*machine->name)
        document_add(document, BLOCK_HEADING, "%s", machine->name);
    add_verdict(document, machine);
}

static void add_histories(struct document *document, const GPtrArray *machines, bool of_headline)
{
    FOR_EACH (struct machine, machine, machines)
        if (machine == machine->history->pdata[0])
            add_history_plots(document, machine->history, of_headline);
}

static void add_suite(struct document *document, const GPtrArray *machines, const struct topic *first)
{
    document_add_fold(document, pool_text(document->pool, "Suite: %s", first->suite), first->suite_summary);
    GPtrArray *metrics = pool_list(document->pool);
    FOR_EACH (struct machine, machine, machines)
        add_suite_tables(document, machine, first->suite);
    document_add(document, BLOCK_NOTE,
                 "Lower is better. " RATIO_MARKS ". A dash means that the contender was not measured there. "
                 "In a plot, a mark is a median and the thin line through it is a 95%% interval.");
    FOR_EACH (struct machine, machine, machines)
        FOR_EACH (struct topic, topic, machine->topics) {
            guint known = metrics->len;
            if (!same(topic->suite, first->suite) || list_add_once(metrics, topic->metric) < known)
                continue;
            document_add(document, BLOCK_HEADING, "%s%s", topic->title, topic->is_stress ? " (stress)" : "");
            document_add_lead(document, topic->explanation);
            FOR_EACH (struct machine, each, machines)
                FOR_EACH (struct topic, other, each->topics)
                    if (same(other->suite, topic->suite) && same(other->metric, topic->metric))
                        add_topic_plots(document, other);
        }
}

static void add_details(struct document *document, const GPtrArray *machines, const GPtrArray *current)
{
    document_add_fold(document, "Other metrics over time", "");
    add_histories(document, machines, false);
    document_add_fold(document, "Side by side",
                      "Times from different runs drift apart even on one machine. To tell a change from "
                      "drift, use dispatchbench versus or compare.");
    add_side_by_side(document, machines);
    document_add_fold(document, "Prelinked and other variants, beside the plain case", "");
    add_for_each(document, current, add_variant_table);
    document_add_fold(
        document, "How much of a program is dispatch",
        "Dispatch is whole_run less that of empty-call, so it includes loading classes. A program's CPU time "
        "was taken when it "
        "was recorded, on GCC's runtime and perhaps on another machine, so the shares are rough.");
    add_for_each(document, current, add_share);
    document_add_fold(
        document, "Call sites: the form or the table?",
        "A send is made by the code at its call site, in one of several forms, and behind that by the "
        "contender's table. "
        "Its dispatch overhead is its site_send less that of known-imp, which looks nothing up.");
    add_for_each(document, current, add_sites);
    document_add_fold(document, "Where tuned or a plug-in loses", "");
    add_for_each(document, current, add_loss_table);
    document_add_fold(document, "Allocators",
                      "Below 1x, the allocator is faster. " RATIO_MARKS
                      ". A launch includes the allocator's own start, "
                      "which the contender named empty shows alone.");
    add_for_each(document, current, add_allocator_table);
    document_add_fold(document, "Other findings", "");
    add_for_each(document, current, add_other_findings);
    GPtrArray *suites = pool_list(document->pool);
    FOR_EACH (struct machine, machine, current)
        FOR_EACH (struct topic, topic, machine->topics) {
            guint known = suites->len;
            if (list_add_once(suites, topic->suite) == known)
                add_suite(document, current, topic);
        }
}

struct document *report_compose(struct pool *pool, const GPtrArray *machines, const char *title)
{
    struct document *document = document_new(pool, title && *title ? title : "Method dispatch benchmarks");
    GPtrArray *current = pool_list(pool);
    FOR_EACH (struct machine, machine, machines)
        if (!machine->is_outdated)
            g_ptr_array_add(current, machine);
    add_opening(document, machines);
    add_for_each(document, current, add_run_line);

    add_for_each(document, current, add_audit);
    document_add(document, BLOCK_SECTION, "Verdict");
    add_for_each(document, current, add_named_verdict);
    bool has_verdict = document->plots->len > 0;
    add_failures(document, machines);
    document_add(document, BLOCK_SECTION, "History");
    add_histories(document, machines, true);
    document_add(document, BLOCK_SECTION, "Builds");
    document_add_lead(
        document,
        "A plug-in was built once for each value of a macro. Level lines are other contenders, for scale.");
    add_for_each(document, current, add_build_plots);
    document_add(document, BLOCK_SECTION, "Questions");
    add_questions(document, current);

    document_add(document, BLOCK_SECTION, "Details");
    document->opens_folds = !has_verdict; // the details are then what the reader came for
    add_details(document, machines, current);
    document->opens_folds = false;
    document_add(document, BLOCK_SECTION, "Cases");
    add_case_table(document, current);
    document_add(document, BLOCK_SECTION, "About");
    document_add_fold(document, "Terms", "");
    add_terms(document, machines);
    document_add_fold(document, "The run, the machine and the workloads", "");
    add_about(document, machines);
    return document;
}
