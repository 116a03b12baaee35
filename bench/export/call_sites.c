// The site graph as the list that carried/sites.inc turns into code.
#include "export/sources.h"
#include "harness/trace.h"
#include "workload/calls.h"
#include "workload/site_graph.h"

// They are all in one function, and a compiler's time grows faster than a function's size.
enum {
    MOST_SITES = 1024
};

static int busiest_first(const void *first, const void *second, void *graph)
{
    const struct site *sites = ((const struct site_graph *)graph)->sites;
    uint32_t one = sites[*(const uint32_t *)first].sends, other = sites[*(const uint32_t *)second].sends;
    return (one < other) - (one > other);
}

// Numbers the busiest sites in order of first use. The rest get PLAN_NONE.
static uint32_t *choose_sites(struct site_graph *graph, struct coverage *coverage)
{
    g_autofree uint32_t *ranked = g_new(uint32_t, graph->site_count);
    uint32_t *numbers = g_new0(uint32_t, graph->site_count);
    for (uint32_t site = 0; site < graph->site_count; site++)
        ranked[site] = site;
    g_qsort_with_data(ranked, (gint)graph->site_count, sizeof *ranked, busiest_first, graph);
    for (uint32_t rank = MOST_SITES; rank < graph->site_count; rank++)
        numbers[ranked[rank]] = PLAN_NONE;
    for (uint32_t site = 0; site < graph->site_count; site++) {
        if (numbers[site] != PLAN_NONE) {
            numbers[site] = coverage->sites++;
            coverage->sends += graph->sites[site].sends;
        }
    }
    return numbers;
}

static GString *list_sites(const struct program *program, const struct workload *traced,
                           const struct site_graph *graph, const uint32_t *numbers)
{
    g_autofree uint32_t *message_of = g_new0(uint32_t, traced->name_count); // one that sends the selector
    for (uint32_t index = 0; index < traced->message_count; index++)
        message_of[traced->messages[index].selector] = index;
    GString *text = g_string_new("#define SITES(DO)");
    for (uint32_t index = 0; index < graph->site_count; index++) {
        const struct site *site = &graph->sites[index];
        if (numbers[index] == PLAN_NONE)
            continue;
        g_autofree char *name = exported_name(workload_name(traced, site->selector), true);
        g_string_append_printf(
            text, " \\\n    DO(%u, %s, %u,", numbers[index], name,
            PROGRAM_ITEM(program, PLAN_MESSAGES, struct plan_message, message_of[site->selector])->selector);
        for (uint32_t next = 0; next < site->successor_count; next++)
            if (numbers[site->successors[next]] != PLAN_NONE)
                g_string_append_printf(text, " THEN(%u)", numbers[site->successors[next]]);
        g_string_append_c(text, ')');
    }
    const struct plan_library *main_library =
        PROGRAM_ITEM(program, PLAN_LIBRARIES, struct plan_library, program->header.main_library);
    g_string_append_printf(text, "\n#define SELECTOR_COUNT %u\n#define BODY_COUNT %u\n",
                           main_library->references.count, program->arrays[PLAN_BODIES]->len);
    return text;
}

struct coverage sources_add_sites(struct sources *sources, struct program *program,
                                  const struct scenario *scenario, const struct workload *traced)
{
    g_autoptr(SiteGraph) graph = site_graph_new(traced, EVERY_SEND);
    struct coverage coverage = {0};
    g_autofree uint32_t *numbers = choose_sites(graph, &coverage);
    sources_add(sources, g_strdup("app/sites.def"), list_sites(program, traced, graph, numbers));

    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(struct trace_call));
    g_autofree uint32_t *sends = calls_gather(traced, calls);
    g_array_append_vals(program->arrays[PLAN_SENDS], sends, (guint)traced->send_count);
    for (guint index = 0; index < calls->len; index++) {
        struct trace_call call = g_array_index(calls, struct trace_call, index);
        g_array_append_vals(program->arrays[PLAN_CALLS],
                            &(struct plan_call){numbers[call.place], call.message}, 1);
    }
    program->header.sum_of_run = trace_sum_of_legs(scenario, SUM_OF_RESULTS);
    for (size_t send = 0; send < traced->send_count; send++)
        program->header.sum_when_warm += scenario_summand(
            scenario, scenario_question(scenario, traced->sends[send])->answers[AFTER_CHANGES],
            SUM_OF_RESULTS);
    return coverage;
}
