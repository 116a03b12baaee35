// What a reader needs in order to trust a report: its caveats, the failures, the machine and the method.
#include "report/content/parts.h"

#include <math.h>

// A run is too noisy if it cannot decide more than this share of its comparisons.
static const double MOST_UNDECIDED = 1.0 / 3;

static json_t *context_value(const struct machine *machine, const char *key)
{
    return json_object_get(machine->result->context, key);
}

// Quoted for a POSIX shell where need be.
static const char *describe_arguments(struct pool *pool, const json_t *arguments)
{
    const char *text = "";
    for (size_t index = 0; index < json_array_size(arguments); index++) {
        const char *word = json_string_value(json_array_get(arguments, index));
        const char *home =
            g_str_has_prefix(word, "~/") ? "~/" : ""; // the shell expands it only outside quotes
        word += strlen(home);
        if (!g_regex_match_simple("\\A[A-Za-z0-9_.,/:=+@%-]+\\z", word, 0, 0))
            word = pool_keep(pool, g_shell_quote(word));
        text = pool_join(pool, text, " ", pool_join(pool, home, "", word));
    }
    return text;
}

// The seed is spelled out, so that the run repeats even if the default changes.
static const char *describe_command(const struct machine *machine)
{
    g_autoptr(json_t) command = json_copy(context_value(machine, "command"));
    bool complete =
        !same(json_string_value(json_array_get(command, 1)), "run") || !context_value(machine, "seed");
    for (size_t index = 0; index < json_array_size(command); index++)
        complete |= g_str_has_prefix(json_string_value(json_array_get(command, index)), "--seed");
    if (!complete) {
        json_array_append_new(command, json_string("--seed"));
        json_array_append(command, context_value(machine, "seed"));
    }
    return describe_arguments(machine->pool, command);
}

// One line for each contender and cause, since one crash can fail a hundred cases.
static void add_failures_of(struct document *document, const struct machine *machine)
{
    struct pool *pool = document->pool;
    GPtrArray *causes = pool_list(pool), *groups = pool_list(pool);
    FOR_EACH (struct topic, topic, machine->topics)
        FOR_EACH (struct entry, entry, topic->entries) {
            const struct result_case *measured = entry->measured;
            if (measured->status == CASE_OK)
                continue;
            guint index =
                list_add_once(causes, pool_text(pool, "%s\1%s\1%d\1%s", entry->contender, measured->workload,
                                                measured->status, measured->error));
            if (index == groups->len)
                g_ptr_array_add(groups, pool_list(pool));
            g_ptr_array_add(groups->pdata[index], entry);
        }
    FOR_EACH (GPtrArray, group, groups) {
        const struct entry *entry = first_entry(group);
        const char *more = group->len > 1 ? pool_text(pool, " and %u more", group->len - 1) : "";
        const char *text = on_machine(
            machine, pool_text(pool, "%s %s in %s%s", entry->contender,
                               entry->measured->status == CASE_FAILED ? "failed" : "gave a wrong answer",
                               describe_case(entry), more));
        text = pool_join(pool, text, ": ", entry->measured->error);
        text =
            pool_join(pool, text, "; steps for explain: ", describe_arguments(pool, entry->measured->steps));
        document_add(document, BLOCK_ITEM, "%s", text);
    }
}

void add_failures(struct document *document, const GPtrArray *machines)
{
    document_add(document, BLOCK_SECTION, "Failures");
    FOR_EACH (struct machine, machine, machines)
        add_failures_of(document, machine);
}

// The whole run's figure can hide a noisy metric, so the worst is named if it is twice that.
static const char *describe_noise(const struct machine *machine)
{
    double noise = result_noise(machine->result), worst = 2 * noise;
    const char *text = isnan(noise) ? "unknown" : pool_text(machine->pool, "%.1f%%", 100 * noise),
               *remark = "";
    FOR_EACH (struct topic, topic, machine->topics) {
        struct result part = {.cases = pool_list(machine->pool)};
        FOR_EACH (struct entry, entry, topic->entries)
            g_ptr_array_add(part.cases, (void *)entry->measured);
        if (result_noise(&part) > worst) {
            worst = result_noise(&part);
            remark = pool_text(machine->pool, "%.1f%% in %s", 100 * worst, topic->metric);
        }
    }
    return pool_join(machine->pool, text, ", and at worst ", remark);
}

static guint rounds_of(const struct machine *machine)
{
    guint rounds = 0;
    FOR_EACH (struct result_case, entry, machine->cases)
        rounds = MAX(rounds, entry->samples->len);
    return rounds;
}

const char *describe_run(const struct machine *machine)
{
    struct pool *pool = machine->pool;
    guint failed = 0, rounds = rounds_of(machine);
    FOR_EACH (struct result_case, entry, machine->cases)
        failed += entry->status != CASE_OK;
    const char *text = pool_text(pool, "%s case%s in %u round%s", format_count(machine->cases->len).text,
                                 machine->cases->len == 1 ? "" : "s", rounds, rounds == 1 ? "" : "s");
    text = pool_join(pool, pool_join(pool, machine->name, ": ", text), " on ",
                     result_context_text(machine->result, "cpu"));
    return pool_text(pool, "%s. The noise between rounds is %s.%s%s", text, describe_noise(machine),
                     json_is_true(context_value(machine, "interrupted")) ? " The run was interrupted." : "",
                     failed > 0 ? pool_text(pool, " %u failed; see Failures.", failed) : "");
}

const char *describe_doubts(const struct machine *machine)
{
    guint all = 0, undecided = 0;
    FOR_EACH (struct topic, topic, machine->topics) {
        const GPtrArray *central = rankings_of(topic_select(topic, HELD_ALL, NULL), true);
        FOR_EACH (struct ranking, ranking, central)
            FOR_EACH (struct standing, standing, ranking->standings) {
                struct estimate ratio = standing_ratio(standing, ranking->reference);
                if (standing == ranking->reference || isnan(ratio.value) || !same(topic->unit, "ns"))
                    continue;
                all++;
                undecided += ratio_certainty(ratio) == UNDECIDED;
            }
    }
    if (undecided <= all * MOST_UNDECIDED)
        return "";
    return rounds_of(machine) < 2
               ? "One round cannot measure noise, so no difference in time is sure."
               : pool_text(machine->pool,
                           "This run is too noisy to tell %u of %u comparisons; use more --rounds.",
                           undecided, all);
}

static const char *describe_fact(struct pool *pool, json_t *value)
{
    if (json_is_number(value))
        return pool_text(pool, "%s", format_count(json_number_value(value)).text);
    const char *text = json_is_string(value) ? json_string_value(value) : "", *name;
    json_t *member;
    json_object_foreach (value, name, member)
        text = pool_join(pool, text, ", ", pool_join(pool, name, " ", describe_fact(pool, member)));
    return *text ? text : "–";
}

static void add_machine_table(struct document *document, const GPtrArray *machines)
{
    static const char *const facts[][2] = {{"cpu", "Processor"},
                                           {"cores", "Cores"},
                                           {"system", "System"},
                                           {"compiler", "Compiler"},
                                           {"flags", "Flags"},
                                           {"libraries", "Libraries"},
                                           {"dispatchbench", "dispatchbench"},
                                           {"date", "Date"},
                                           {"label", "Label"},
                                           {"commit", "Commit"},
                                           {"mode", "Mode"},
                                           {"rounds", "Rounds"},
                                           {"seed", "Seed"}};
    struct pool *pool = document->pool;
    struct table *table = TABLE_NEW(pool, "Fact");
    FOR_EACH (struct machine, machine, machines)
        table_add_text(pool, table, *machine->name ? machine->name : "Value");
    for (size_t index = 0; index < G_N_ELEMENTS(facts); index++) {
        table_add_row(pool, table);
        table_add_text(pool, table, facts[index][1]);
        FOR_EACH (struct machine, machine, machines)
            table_add_text(pool, table, describe_fact(pool, context_value(machine, facts[index][0])));
    }
    table_add_row(pool, table);
    table_add_text(pool, table, "Noise");
    FOR_EACH (struct machine, machine, machines)
        table_add_text(pool, table, describe_noise(machine));
    document_add_table(document, machines->len > 1 ? "The machines" : "The machine", table);
}

static void add_workload_table(struct document *document, const GPtrArray *machines)
{
    static const char *const facts[][2] = {{"classes", "Classes"},
                                           {"categories", "Categories"},
                                           {"methods", "Methods"},
                                           {"selectors", "Selectors"},
                                           {"sends", "Sends"},
                                           {"agreed", "Agreed"},
                                           {"differed", "Differed"},
                                           {"forwarded", "Forwarded"},
                                           {"unanswered", "Unanswered"},
                                           {"unknown_class", "Unknown class"},
                                           {"skipped_lines", "Skipped lines"}};
    struct pool *pool = document->pool;
    struct table *table = TABLE_NEW(pool, "Workload");
    for (size_t index = 0; index < G_N_ELEMENTS(facts); index++)
        table_add_text(pool, table, facts[index][1]);
    GPtrArray *seen = pool_list(pool);
    FOR_EACH (struct machine, machine, machines) {
        const char *name;
        json_t *workload;
        json_object_foreach (context_value(machine, "workloads"), name, workload) {
            const char *digest = result_workload_digest(machine->result, name);
            if (list_add_once(seen, pool_join(pool, name, "\1", digest)) + 1 < table->rows->len)
                continue;
            table_add_row(pool, table);
            table_add_cell(pool, table, (struct cell){describe_workload(machine, name), .detail = digest});
            for (size_t index = 0; index < G_N_ELEMENTS(facts); index++)
                table_add_cell(pool, table, number_cell(pool, number_at(workload, facts[index][0]), NULL));
        }
    }
    document_add_table(document, "The workloads", table);
}

void add_about(struct document *document, const GPtrArray *machines)
{
    document_add(document, BLOCK_PARAGRAPH,
                 "Each round measures every contender in a fresh process, in shuffled order. A value is the "
                 "median of the rounds. A ratio "
                 "is the ratio of two such values, and its 95%% interval comes from the ratios within each "
                 "round. Each interval stands "
                 "alone, so among many comparisons about one in twenty equal pairs will look different.");
    FOR_EACH (struct machine, machine, machines) {
        const char *command = describe_command(machine);
        if (!*command)
            continue;
        document_add(document, BLOCK_PARAGRAPH,
                     "%s:", pool_join(document->pool, "To repeat the run", " of ", machine->name));
        document_add(document, BLOCK_CODE, "%s", command);
    }
    add_machine_table(document, machines);
    add_workload_table(document, machines);
}
