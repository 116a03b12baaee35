// What a reader needs in order to trust a report: its caveats, the failures, the machine and the method.
#include "report/content/parts.h"
#include "report/content/words.h"
#include "report/plots/scale.h"

#include <math.h>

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
    FOR_EACH (struct result_case, entry, machine->cases) {
        if (entry->status == CASE_OK)
            continue;
        guint index = list_add_once(causes, pool_text(pool, "%s\1%s\1%d\1%s", entry->strategy,
                                                      entry->workload, entry->status, entry->error));
        if (index == groups->len)
            g_ptr_array_add(groups, pool_list(pool));
        g_ptr_array_add(groups->pdata[index], entry);
    }
    FOR_EACH (GPtrArray, group, groups) {
        const struct result_case *entry = first_case(group);
        const char *more = group->len > 1 ? pool_text(pool, " and %u more", group->len - 1) : "";
        const char *text =
            pool_text(pool, "%s %s in %s%s", pool_join(pool, entry->strategy, " on ", machine->name),
                      entry->status == CASE_FAILED ? "failed" : "gave a wrong answer",
                      describe_contest(machine, entry), more);
        text = pool_join(pool, text, ": ", entry->error);
        text = pool_join(pool, text, "; steps for explain: ", describe_arguments(pool, entry->steps));
        document_add(document, BLOCK_ITEM, "%s", text);
    }
}

void add_failures(struct document *document, const GPtrArray *machines)
{
    document_add(document, BLOCK_SECTION, "Failures");
    FOR_EACH (struct machine, machine, machines)
        add_failures_of(document, machine);
}

// The whole run's figure can hide a noisy suite, so the worst is named if it is twice that.
static const char *describe_noise(const struct machine *machine)
{
    double noise = result_noise(machine->result), worst = 2 * noise;
    const char *text = isnan(noise) ? "unknown" : pool_text(machine->pool, "%.1f%%", 100 * noise),
               *remark = "";
    const GPtrArray *chapters = machine_chapters(machine);
    FOR_EACH (GPtrArray, chapter, chapters) {
        struct result part = {.cases = pool_list(machine->pool)};
        FOR_EACH (struct topic, topic, chapter)
            g_ptr_array_extend(part.cases, topic->cases, NULL, NULL);
        if (result_noise(&part) > worst) {
            worst = result_noise(&part);
            remark = pool_text(machine->pool, "%.1f%% in %s", 100 * worst, first_case(part.cases)->suite);
        }
    }
    return pool_join(machine->pool, text, ", but ", remark);
}

static const char *describe_run(const struct machine *machine)
{
    struct pool *pool = machine->pool;
    guint failed = 0, rounds = 0;
    FOR_EACH (struct result_case, entry, machine->cases) {
        failed += entry->status != CASE_OK;
        rounds = MAX(rounds, entry->samples->len);
    }
    const char *text = pool_text(pool, "%s case%s in %u round%s", format_count(machine->cases->len).text,
                                 machine->cases->len == 1 ? "" : "s", rounds, rounds == 1 ? "" : "s");
    text = pool_join(pool, pool_join(pool, machine->name, ": ", text), " on ",
                     result_context_text(machine->result, "cpu"));
    text = pool_join(
        pool, text, ". ",
        rounds < 2 ? "Noise is unknown with fewer than two rounds, so no difference in time counts as clear."
                   : pool_text(pool, "Noise between rounds is %s.", describe_noise(machine)));
    if (json_is_true(context_value(machine, "interrupted")))
        text = pool_join(pool, text, " ", "The run was interrupted.");
    if (failed > 0)
        text = pool_text(pool, "%s %u failed; see Failures.", text, failed);
    return text;
}

void add_warnings(struct document *document, const GPtrArray *machines)
{
    FOR_EACH (struct machine, machine, machines)
        if (machine->cases->len > 0)
            document_add(document, BLOCK_PARAGRAPH, "%s", describe_run(machine));
    document_add(document, BLOCK_NOTE,
                 "The objc4 models follow Apple's source and have not been timed against Apple's runtime. "
                 "objc4-680 leaves out that version's cpuid barrier, which traps in virtual machines.");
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
                                           {"agreed", "Agreed with the log"},
                                           {"differed", "Differed"},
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
                table_add_cell(pool, table, count_cell(pool, workload, facts[index][0]));
        }
    }
    document_add_table(document, "The workloads", table);
}

static void add_strategy_table(struct document *document, const GPtrArray *machines)
{
    struct pool *pool = document->pool;
    struct table *table = TABLE_NEW(pool, "Strategy", "Kind", "Idea");
    GPtrArray *seen = pool_list(pool);
    FOR_EACH (struct machine, machine, machines) {
        const char *name;
        json_t *strategy;
        json_object_foreach (context_value(machine, "strategies"), name, strategy) {
            if (list_add_once(seen, name) + 1 < table->rows->len)
                continue;
            table_add_row(pool, table);
            table_add_text(pool, table, name);
            table_add_text(pool, table, describe_fact(pool, json_object_get(strategy, "kind")));
            table_add_text(pool, table, describe_fact(pool, json_object_get(strategy, "summary")));
        }
    }
    document_add_table(document, "The strategies", table);
}

void add_about(struct document *document, const GPtrArray *machines)
{
    document_add(
        document, BLOCK_PARAGRAPH,
        "Each round measures every strategy in a fresh process, in shuffled order. A value is the median of "
        "the rounds. A ratio is the median of the ratios within each round, so it can differ a little from "
        "the "
        "ratio of two values. A difference is within noise when its 95%% interval includes 1. Each interval "
        "stands alone, so among many comparisons about one in twenty equal pairs will look different. Noise "
        "is "
        "how far a typical time strays from round to round.");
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
    add_strategy_table(document, machines);
}
