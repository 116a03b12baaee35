#include "workload/calls.h"

enum {
    RECENT_BITS = 16
};

static uint64_t mix(uint64_t place, uint32_t number)
{
    return (place * 0x9E3779B97F4A7C15 + number) * 0x9E3779B97F4A7C15;
}

struct pair {
    uint64_t place;
    uint32_t detail, number;
};

static guint hash_pair(const void *key)
{
    const struct pair *pair = key;
    return (guint)(mix(pair->place, pair->detail) >> 32);
}

static gboolean are_equal_pairs(const void *first, const void *second)
{
    const struct pair *one = first, *other = second;
    return one->place == other->place && one->detail == other->detail;
}

// Numbers distinct pairs from 0, as they come.
static uint32_t number_pair(GHashTable *pairs, uint64_t place, uint32_t detail)
{
    struct pair pair = {place, detail, g_hash_table_size(pairs)};
    const struct pair *known = g_hash_table_lookup(pairs, &pair);
    if (!known)
        g_hash_table_add(pairs, g_memdup2(&pair, sizeof pair));
    return known ? known->number : pair.number;
}

void calls_expand(struct workload *workload, const GArray *calls)
{
    g_autoptr(GHashTable) sites = g_hash_table_new_full(hash_pair, are_equal_pairs, g_free, NULL);
    g_autofree uint32_t *site_of_call = g_new0(uint32_t, calls->len + 1); // plus one, once it is used
    workload->sites = g_renew(uint32_t, workload->sites, workload->send_count);
    for (size_t send = 0; send < workload->send_count; send++) {
        uint32_t index = workload->sends[send];
        const struct trace_call *call = &g_array_index(calls, struct trace_call, index);
        if (!site_of_call[index])
            site_of_call[index] =
                1 + number_pair(sites, call->place, workload->messages[call->message].selector);
        workload->sends[send] = call->message;
        workload->sites[send] = site_of_call[index] - 1;
    }
    workload->site_count = g_hash_table_size(sites);
}

uint32_t *calls_gather(const struct workload *workload, GArray *calls)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(hash_pair, are_equal_pairs, g_free, NULL);
    // The table is too slow to ask at every send, so recent answers stand in front of it.
    g_autofree uint32_t *recent = g_new0(uint32_t, 1 << RECENT_BITS);
    uint32_t *indexes = g_new(uint32_t, workload->send_count);
    for (size_t send = 0; send < workload->send_count; send++) {
        struct trace_call call = {workload_site(workload, send), workload->sends[send]};
        uint32_t *index = &recent[mix(call.place, call.message) >> (64 - RECENT_BITS)];
        const struct trace_call *guess = send ? &g_array_index(calls, struct trace_call, *index) : NULL;
        if (!guess || guess->place != call.place || guess->message != call.message) {
            *index = number_pair(known, call.place, call.message);
            if (*index == calls->len)
                g_array_append_val(calls, call);
        }
        indexes[send] = *index;
    }
    return indexes;
}
