// The sends of a recorded process, and the time that it took.
#include "record/events.h"
#include "workload/builder.h"
#include "workload/calls.h"

#define LOST UINT32_MAX

// Returns how many of the program's messages have a selector. The rest were not wholly written down.
static uint32_t add_messages(struct workload *workload, const struct event *first, const struct event *end,
                             GArray *methods)
{
    uint32_t start = workload->message_count, named = 0;
    const struct event *unnamed = first;
    for (const struct event *event = first; event < end; event++) {
        while (unnamed < event && unnamed->kind != EVENT_MESSAGE)
            unnamed++;
        if (event->kind != EVENT_SELECTOR || unnamed == event)
            continue;
        name_number receiver = unnamed->first == NO_NAME ? builder_name(workload, "?") : unnamed->first;
        name_number selector = event->first == NO_NAME ? builder_name(workload, "?") : event->first;
        named = builder_message(workload, (struct trace_message){receiver, selector, unnamed->second,
                                                                 unnamed->number != 0}) +
                1 - start;
        g_array_append_val(methods, unnamed->method);
        unnamed++;
    }
    return named;
}

// Returns the index in `calls`, or LOST, for each of the program's numbers, from 1.
static GArray *add_calls(GArray *calls, const struct event *first, const struct event *end,
                         struct span messages)
{
    GArray *indexes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (const struct event *event = first; event < end; event++) {
        if (event->kind != EVENT_CALL)
            continue;
        uint32_t index = event->number - 1 < messages.count ? calls->len : LOST;
        struct trace_call call = {event->address, messages.first + event->number - 1};
        if (index != LOST)
            g_array_append_val(calls, call);
        g_array_append_val(indexes, index);
    }
    return indexes;
}

// Returns how many were lost.
static uint64_t add_chunk(struct workload *workload, const uint16_t *words, const GArray *indexes)
{
    uint32_t sends[CHUNK_WORDS];
    size_t count = 0, lost = 0;
    for (size_t index = 0; index < CHUNK_WORDS; index++) {
        uint32_t number = words[index];
        if (number >= TWO_WORDS && ++index < CHUNK_WORDS)
            number = (number - TWO_WORDS) << 16 | words[index];
        uint32_t call = number - 1 < indexes->len ? g_array_index(indexes, uint32_t, number - 1) : LOST;
        if (call != LOST)
            sends[count++] = call;
        else
            lost += number != 0;
    }
    builder_sends(workload, sends, count);
    return lost;
}

uint64_t add_trace(struct workload *workload, const struct recorded_process *process,
                   const struct journal *journal, GArray *methods, uint32_t *sends_before)
{
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(struct trace_call));
    uint64_t lost = 0;
    for (size_t program = 0; program < process->program_count; program++) {
        const struct event *first = event_at(journal, journal->first_event[program]);
        const struct event *end = event_at(journal, journal->first_event[program + 1]);
        struct span messages = {.first = workload->message_count};
        messages.count = add_messages(workload, first, end, methods);
        g_autoptr(GArray) indexes = add_calls(calls, first, end, messages);
        uint32_t first_chunk = journal->first_chunk[program];
        for (uint32_t chunk = first_chunk; chunk < journal->first_chunk[program + 1]; chunk++) {
            lost += add_chunk(workload,
                              spool_chunk(process->spools[program], process->spool_size, chunk - first_chunk),
                              indexes);
            sends_before[chunk + 1] = (uint32_t)workload->send_count;
        }
    }
    if (workload->send_count == 0) // a file would not keep them
        workload->message_count = 0;
    calls_expand(workload, calls);
    return lost;
}

uint64_t own_cpu_time(const struct recorded_process *process, size_t send_count)
{
    double batches = 0, samples = 0, sampled_sends = 0;
    for (size_t program = 0; program < process->program_count; program++) {
        const struct spool *spool = process->spools[program];
        if (spool->full)
            return 0;
        batches += (double)spool->batch_time;
        samples += (double)spool->sample_time;
        sampled_sends += (double)spool->sample_sends;
    }
    double usual = sampled_sends > 0 ? samples / sampled_sends * (double)send_count : 0;
    // A process's clock runs on through exec.
    double own = (double)process->spools[process->program_count - 1]->process_time - batches - usual;
    // `usual` is an estimate, whose error would swamp a time that is not above it.
    return own > usual && own < (double)INT64_MAX ? (uint64_t)own : 0;
}
