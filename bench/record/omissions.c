// Tells the user what a recording leaves out.
#include "record/spools.h"
#include "support/error.h"

#include <stdio.h>

static char *shown_name(const char name[PROGRAM_NAME_SIZE])
{
    g_autofree char *valid = spool_name(name);
    return printable(valid);
}

static void print_other_processes(const struct spools *spools)
{
    const struct spool *kept = spools->busiest.spools[spools->busiest.program_count - 1];
    size_t others = spools->claimed - MIN(spools->claimed, spools->busiest.program_count), named = 0;
    if (others == 0)
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t index = 0; index < SPOOL_PROCESSES; index++) {
        if (!spools->heads[index] || spools->heads[index]->process == kept->process)
            continue;
        g_autofree char *name = shown_name(spools->heads[index]->program);
        g_string_append_printf(names, "%s%s", named++ ? ", " : "", name);
    }
    if (named < others)
        g_string_append_printf(names, "%s%zu that could not be recorded", named ? " and " : "",
                               others - named);
    g_autofree char *name = shown_name(kept->program);
    fprintf(stderr, "dispatchbench: %zu processes used Objective-C; kept the busiest, %s, and left out %s\n",
            others + 1, name, names->str);
}

static void print_offspring(const struct spool *spool)
{
    g_autofree char *program = shown_name(spool->program);
    g_autofree char *child = shown_name(spool->first_child);
    unsigned forks = spool->fork_count, children = spool->child_count;
    if (forks > 0)
        fprintf(stderr, "dispatchbench: left out the sends of %u fork%s of %s\n", forks,
                forks == 1 ? "" : "s", program);
    if (children == 1)
        fprintf(stderr, "dispatchbench: left out %s, which %s started\n", child, program);
    if (children > 1)
        fprintf(stderr, "dispatchbench: left out %u programs that %s started; the first is %s\n", children,
                program, child);
}

void print_omissions(const struct spools *spools, size_t send_count, uint64_t lost_sends)
{
    print_other_processes(spools);
    const struct recorded_process *process = &spools->busiest;
    uint64_t chunks = 0;
    bool full = false;
    for (size_t index = 0; index < process->program_count; index++) {
        const struct spool *spool = process->spools[index];
        print_offspring(spool);
        chunks += spool->chunk_count;
        full |= spool->full;
        g_autofree char *program = shown_name(spool->program);
        g_autofree char *successor = shown_name(spool->successor);
        if (index + 1 < process->program_count)
            fprintf(
                stderr,
                "dispatchbench: %s called exec; the recording goes on, with any new code as late images\n",
                program);
        else if (*successor)
            fprintf(stderr, "dispatchbench: left out %s, which %s became by exec\n", successor, program);
    }
    if (full || chunks > CHUNK_LIMIT)
        fprintf(stderr, "dispatchbench: the recording reached %s, and keeps only %zu sends\n",
                spools->size < SPOOL_SIZE ? "the size limit of 'ulimit -f'" : "its size limit", send_count);
    if (lost_sends > 0)
        fprintf(stderr, "dispatchbench: %" G_GUINT64_FORMAT " sends were lost as the program ended\n",
                lost_sends);
}
