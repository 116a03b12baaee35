#include "workload/site_graph.h"

#include <stdlib.h>
#include <wchar.h>

enum {
    COUNTED_RUN = 256,
    RECENT_BITS = 13
};

// How often one site sends straight after another.
struct edge {
    uint32_t from, to, count;
};

struct edges {
    GArray *all;
    GHashTable *indexes; // in `all`, plus one
    // The table is too slow to ask at every send, so recent answers stand in front of it.
    uint32_t recent[1 << RECENT_BITS];
};

static guint hash_edge(const void *key)
{
    return (guint)((uintptr_t)key * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

static struct edge *find_edge(struct edges *edges, uint32_t from, uint32_t to)
{
    void *key = (void *)((uintptr_t)from << 32 | to);
    uint32_t *index = &edges->recent[hash_edge(key) >> (32 - RECENT_BITS)];
    struct edge *guess = *index ? &g_array_index(edges->all, struct edge, *index - 1) : NULL;
    if (guess && guess->from == from && guess->to == to)
        return guess;
    *index = GPOINTER_TO_UINT(g_hash_table_lookup(edges->indexes, key));
    if (!*index) {
        *index = g_array_append_vals(edges->all, &(struct edge){from, to, 0}, 1)->len;
        g_hash_table_insert(edges->indexes, key, GUINT_TO_POINTER(*index));
    }
    return &g_array_index(edges->all, struct edge, *index - 1);
}

static void count_run(struct site_graph *graph, struct edges *edges, size_t first, size_t end)
{
    const uint32_t *sites = graph->stream.sites;
    for (size_t send = first; send < end; send++) {
        graph->sites[sites[send]].sends++;
        if (send + 1 < graph->stream.count)
            find_edge(edges, sites[send], sites[send + 1])->count++;
    }
    graph->counted_sends += end - first;
}

static int commonest_first(const void *first, const void *second)
{
    uint32_t one = ((const struct edge *)first)->count, other = ((const struct edge *)second)->count;
    return (one < other) - (one > other);
}

// GLib's sort is stable, so of equally common successors the earliest comes first.
static void find_successors(struct site_graph *graph, size_t most_counted)
{
    struct edges edges = {
        g_array_new(FALSE, FALSE, sizeof(struct edge)), g_hash_table_new(hash_edge, NULL), {0}};
    size_t all = graph->stream.count, runs = all <= most_counted ? 1 : MAX(1, most_counted / COUNTED_RUN);
    for (size_t run = 0; run < runs; run++) {
        size_t first = all * run / runs;
        count_run(graph, &edges, first, all <= most_counted ? all : MIN(all, first + COUNTED_RUN));
    }
    g_array_sort(edges.all, commonest_first);
    for (guint index = 0; index < edges.all->len; index++) {
        struct edge edge = g_array_index(edges.all, struct edge, index);
        struct site *site = &graph->sites[edge.from];
        if (site->successor_count < SITE_SUCCESSORS)
            site->successors[site->successor_count++] = edge.to;
    }
    g_array_unref(edges.all);
    g_hash_table_unref(edges.indexes);
}

// The C library searches many wide characters at a time.
size_t find_number(const uint32_t *numbers, size_t first, size_t end, uint32_t wanted)
{
    _Static_assert(sizeof(wchar_t) == sizeof *numbers, "a number is a wide character");
    const wchar_t *all = (const wchar_t *)numbers;
    const wchar_t *found = first < end ? wmemchr(all + first, (wchar_t)wanted, end - first) : NULL;
    return found ? (size_t)(found - all) : MAX(first, end);
}

struct site_graph *site_graph_new(const struct workload *workload, size_t most_counted)
{
    struct site_graph *graph = g_new(struct site_graph, 1);
    *graph = (struct site_graph){.sites = g_new0(struct site, workload->site_count),
                                 .site_count = workload->site_count,
                                 .stream = {workload->sites, workload->sends, workload->send_count}};
    size_t send = 0;
    for (uint32_t site = 0; site < graph->site_count; site++) {
        send = find_number(workload->sites, send, workload->send_count, site);
        graph->sites[site].selector = workload->messages[workload->sends[send]].selector;
        graph->sites[site].first_message = workload->sends[send];
    }
    find_successors(graph, most_counted);
    return graph;
}

void site_graph_free(struct site_graph *graph)
{
    if (graph)
        g_free(graph->sites);
    g_free(graph);
}

// A site sends one selector, so its messages stand for its classes. They are kept plus one.
struct history {
    uint32_t sends, last, before_last;
};

static int busiest_first(const void *first, const void *second)
{
    uint32_t one = ((const struct history *)first)->sends, other = ((const struct history *)second)->sends;
    return (one < other) - (one > other);
}

struct site_polymorphism site_polymorphism(const struct workload *workload)
{
    struct site_polymorphism counts = {0};
    g_autofree struct history *sites = g_new0(struct history, workload->site_count);
    for (size_t send = 0; send < workload->send_count; send++) {
        struct history *site = &sites[workload_site(workload, send)];
        uint32_t message = workload->sends[send] + 1;
        counts.same_as_last_sends += message == site->last;
        counts.among_last_two_sends += message == site->last || message == site->before_last;
        site->before_last = message == site->last ? site->before_last : site->last;
        site->last = message;
        site->sends++;
    }
    qsort(sites, workload->site_count, sizeof *sites, busiest_first);
    uint64_t busier_sends = 0;
    for (const struct history *site = sites; site < sites + workload->site_count; site++) {
        counts.one_class_sends += site->before_last ? 0 : site->sends;
        counts.sites_for_90_percent += busier_sends * 10 < workload->send_count * 9;
        busier_sends += site->sends;
    }
    return counts;
}
