#include "sites/site_sender.h"

#include "contenders/layout.h"
#include "workload/made_up.h"
#include "workload/site_graph.h"

#include <errno.h>

enum {
    COUNTED_SENDS = 1 << 18, // to find the sites' successors
    NEIGHBOURS = 64,         // sites that a layout keeps together, as one source file would
    GAP_LIMIT = 16,
    FIRST_GAP_LIMIT = 4096
};

_Static_assert(sizeof(struct call) == 16 && offsetof(struct call, selector) == 8, "as site code reads it");

struct site_sender {
    struct custom_sender sender;
    enum form form;
    const struct site_graph *graph;

    // Of the present trial.
    struct site_code *code;
    uint32_t bound_sites;
    uint64_t earlier_misses;
};

static struct site_sender *own(const struct trial *trial)
{
    return (struct site_sender *)trial->sender;
}

// Sites that were first used together stay together. The layout shuffles the groups and draws the gaps.
static struct placement *place(uint32_t site_count)
{
    g_autoptr(GRand) random = layout_stream("sites");
    uint32_t groups = (site_count + NEIGHBOURS - 1) / NEIGHBOURS;
    g_autofree uint32_t *order = g_new(uint32_t, groups);
    for (uint32_t group = 0; group < groups; group++)
        order[group] = group;
    if (random)
        random_shuffle(random, order, groups);
    struct placement *placements = g_new(struct placement, site_count), *next = placements;
    for (const uint32_t *group = order; group < order + groups; group++)
        for (uint32_t site = *group * NEIGHBOURS; site < MIN(site_count, (*group + 1) * NEIGHBOURS);
             site++, next++)
            *next = (struct placement){
                site, random ? random_below(random, next == placements ? FIRST_GAP_LIMIT : GAP_LIMIT) : 0};
    return placements;
}

static void open_trial(struct trial *trial)
{
    struct site_sender *self = own(trial);
    g_autofree struct placement *placements = place(self->graph->site_count);
    self->code =
        site_code_new(&(struct site_plan){self->form, self->graph->sites, self->graph->site_count, placements,
                                          trial->stage->send, trial->stage->lookup, trial->counting});
    if (!self->code)
        trial_fail(trial, "cannot map the code of %u call sites within reach of what they call: %s",
                   self->graph->site_count, g_strerror(errno));
    self->bound_sites = 0;
    self->earlier_misses = 0;
}

// Sites and messages are both numbered by first use, so those whose selectors are known include all in use.
static void bind_sites(struct site_sender *self, const struct trial *trial)
{
    for (; form_has_cache(self->form) && self->bound_sites < self->graph->site_count; self->bound_sites++) {
        uint32_t message = self->graph->sites[self->bound_sites].first_message;
        if (message >= trial->bound_questions)
            return;
        site_code_bind(self->code, self->bound_sites, trial->calls[message].selector);
    }
}

static uintptr_t run(const struct trial *trial, struct site_stream stream)
{
    bind_sites(own(trial), trial);
    return site_code_run(own(trial)->code, stream, trial->calls);
}

static uintptr_t send(struct trial *trial, struct stretch stretch)
{
    const uint32_t *sites = trial->scenario->sites + (stretch.order - trial_whole_order(trial).order);
    return run(trial, (struct site_stream){sites, stretch.order, stretch.count});
}

void site_sender_run_trace(struct trial *trial)
{
    if (trial_is_ok(trial))
        run(trial, own(trial)->graph->stream);
}

void site_sender_start_counting(struct trial *trial)
{
    own(trial)->earlier_misses = trial_is_ok(trial) ? site_code_counts(own(trial)->code).misses : 0;
}

// A strategy's counts come from its untimed pass, and the others have none.
static void count(const struct site_sender *self, struct trial *trial)
{
    if (!trial_is_ok(trial) || (!trial->counting && contender_can(trial->contender, CAN_USE_LIBRARY)))
        return;
    struct site_code_counts counts = site_code_counts(self->code);
    reading_count(trial->reading, "code_bytes", counts.code_bytes);
    reading_count(trial->reading, "site_bytes", counts.cache_bytes + db_site_bytes(trial->stage->runtime));
    reading_count(trial->reading, "covered_sends", trial->scenario->order->len);
    if (form_has_cache(self->form))
        reading_count(trial->reading, "site_misses", counts.misses - self->earlier_misses);
}

static void close_trial(struct trial *trial)
{
    count(own(trial), trial);
    g_clear_pointer(&own(trial)->code, site_code_free);
}

// A worker has one workload, so its cases share the graph.
static const struct site_graph *graph_of(const struct workload *workload)
{
    static struct site_graph *graph;
    if (!graph)
        graph = site_graph_new(workload, COUNTED_SENDS);
    g_assert(graph->stream.sites == workload->sites);
    return graph;
}

struct custom_sender *site_sender_new(const struct job *job, enum form form)
{
    form = is_known_imp(job->contender) ? FORM_KNOWN : form;
    struct site_sender *self = g_new(struct site_sender, 1);
    *self = (struct site_sender){.sender = {form_has_cache(form), open_trial, send, close_trial},
                                 .form = form,
                                 .graph = graph_of(job->workload)};
    return &self->sender;
}
