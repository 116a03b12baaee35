// Call sites for a trace that has none.
//
// A site is a selector as it follows another: code that has just sent one thing goes on to send the next. In
// some of these contexts every class shares one site, and in the rest each class has its own.
#include "workload/calls.h"
#include "workload/made_up.h"

// As in the bundled recordings: percentages of all sends.
enum {
    AT_POLYMORPHIC_SITES = 45,
    TO_ANOTHER_CLASS_THAN_LAST = 10
};

// Selectors that come before are told apart by only a few groups, which bounds the number of sites.
enum {
    GROUPS = 2
};

struct context {
    uint32_t sends, changes; // of class, from one send to the next
    uint32_t last_message;
    bool shared;
};

// Shares contexts, in a seeded order, while there is room under both percentages.
static void choose_shared(struct context *contexts, uint32_t count, size_t send_count, uint64_t seed)
{
    g_autoptr(GRand) random = random_stream(seed, "sites");
    g_autofree uint32_t *order = g_new(uint32_t, count);
    for (uint32_t index = 0; index < count; index++)
        order[index] = index;
    random_shuffle(random, order, count);
    size_t sends_left = send_count * AT_POLYMORPHIC_SITES / 100;
    size_t changes_left = send_count * TO_ANOTHER_CLASS_THAN_LAST / 100;
    for (uint32_t index = 0; index < count; index++) {
        struct context *context = &contexts[order[index]];
        context->shared =
            context->changes > 0 && context->sends <= sends_left && context->changes <= changes_left;
        sends_left -= context->shared ? context->sends : 0;
        changes_left -= context->shared ? context->changes : 0;
    }
}

void make_up_sites(struct workload *workload, uint64_t seed)
{
    // Selectors are numbered by first use, so that the order of a file's keys makes no difference.
    g_autofree uint32_t *number_of_name = g_new0(uint32_t, workload->name_count);
    g_autofree uint32_t *selector_of = g_new(uint32_t, workload->message_count);
    uint32_t selectors = 0;
    for (uint32_t index = 0; index < workload->message_count; index++) {
        uint32_t *number = &number_of_name[workload->messages[index].selector];
        *number = *number ? *number : ++selectors;
        selector_of[index] = *number - 1;
    }

    g_autofree struct context *contexts = g_new0(struct context, (size_t)selectors * GROUPS);
    uint32_t group = 0;
    for (size_t send = 0; send < workload->send_count; send++) {
        uint32_t message = workload->sends[send];
        struct context *context = &contexts[selector_of[message] * GROUPS + group];
        context->changes += context->sends++ > 0 && context->last_message != message;
        context->last_message = message;
        workload->sends[send] = message * GROUPS + group; // a call, until calls_expand()
        group = selector_of[message] % GROUPS;
    }
    choose_shared(contexts, selectors * GROUPS, workload->send_count, seed);

    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(struct trace_call));
    for (uint32_t index = 0; index < workload->message_count * GROUPS; index++) {
        uint32_t message = index / GROUPS;
        bool shared = contexts[selector_of[message] * GROUPS + index % GROUPS].shared;
        struct trace_call call = {shared ? index % GROUPS : GROUPS + index, message};
        g_array_append_val(calls, call);
    }
    calls_expand(workload, calls);
    workload->sites_are_made_up = true;
}
