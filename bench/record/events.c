#include "record/events.h"

#include "workload/builder.h"

static name_number take_name(struct workload *workload, const char **at, const char *end)
{
    size_t length = strnlen(*at, (size_t)(end - *at));
    g_autofree char *text = g_utf8_make_valid(*at, (gssize)MIN(length, WORKLOAD_NAME_LIMIT / 4));
    *at = MIN(*at + length + 1, end);
    return length == 0 ? NO_NAME : builder_name(workload, text);
}

static void read_events(struct journal *journal, const struct recorded_process *process, size_t program,
                        struct workload *names)
{
    const struct spool *spool = process->spools[program];
    size_t size = spool->journal_size;
    uint32_t first_chunk = journal->first_chunk[program], chunk_count = spool->chunk_count;
    chunk_count = MIN(chunk_count, MIN(spool_chunk_limit(process->spool_size), CHUNK_LIMIT - first_chunk));
    const char *at = spool->data, *end = at + MIN(size, spool_journal_limit(process->spool_size));
    while (end - at > EVENT_HEADER_SIZE) {
        struct event event = {
            .kind = (unsigned char)*at, .after_exec = program > 0, .category = UNKNOWN_CATEGORY};
        memcpy(&event.number, at + 1, sizeof event.number);
        memcpy(&event.address, at + 1 + sizeof event.number, sizeof event.address);
        at += EVENT_HEADER_SIZE;
        event.first = take_name(names, &at, end);
        event.second = take_name(names, &at, end);
        event.method = journal->events->len;
        if (event.kind == EVENT_START_MODULE && event.after_exec)
            event.kind = EVENT_LATE_MODULE;
        if (event.kind <= EVENT_ADDITION)
            event.number = first_chunk + MIN(event.number, chunk_count);
        g_array_append_val(journal->events, event);
    }
    journal->first_event[program + 1] = journal->events->len;
    journal->first_chunk[program + 1] = first_chunk + chunk_count;
}

// What the module that starts at `start` defines, and the file that it is in.
static GBytes *module_contents(const struct journal *journal, uint32_t start, uint32_t *length)
{
    GByteArray *contents = g_byte_array_new();
    const struct event *event = event_at(journal, start);
    *length = 0;
    do {
        const uint32_t words[] = {*length ? event->kind : 0, event->first, event->second};
        g_byte_array_append(contents, (const guint8 *)words, sizeof words);
        ++*length;
    } while ((++event)->kind > EVENT_ADDITION && event->kind < EVENT_MESSAGE);
    return g_byte_array_free_to_bytes(contents);
}

static void pass_over_repeated_modules(const struct journal *journal)
{
    g_autoptr(GHashTable) starts =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (uint32_t start = 0, length; start < journal->events->len; start++) {
        struct event *module = event_at(journal, start);
        if (module->kind >= EVENT_ADDITION)
            continue;
        g_autoptr(GBytes) contents = module_contents(journal, start, &length);
        void *earlier;
        if (!g_hash_table_lookup_extended(starts, contents, NULL, &earlier)) {
            g_hash_table_insert(starts, g_steal_pointer(&contents), GUINT_TO_POINTER(start));
        } else if (module->after_exec) {
            module->added = true;
            for (uint32_t offset = 0; offset < length; offset++)
                module[offset].method = GPOINTER_TO_UINT(earlier) + offset;
        }
    }
}

// An address means the newest list that had it, since a list may be freed.
static void link_messages_to_methods(const struct journal *journal, size_t program)
{
    g_autoptr(GHashTable) lists = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t index = journal->first_event[program]; index < journal->first_event[program + 1]; index++) {
        struct event *event = event_at(journal, index);
        if ((event->kind == EVENT_INSTANCE_METHOD || event->kind == EVENT_CLASS_METHOD) && event->address) {
            g_hash_table_insert(lists, &event->address, event);
        } else if (event->kind == EVENT_MESSAGE) {
            const struct event *method = g_hash_table_lookup(lists, &event->address);
            event->method = method ? method->method : NO_EVENT;
        }
    }
}

struct journal journal_read(const struct recorded_process *process, struct workload *names)
{
    struct journal journal = {.events = g_array_new(TRUE, FALSE, sizeof(struct event))};
    for (size_t program = 0; program < process->program_count; program++)
        read_events(&journal, process, program, names);
    if (process->program_count > 1)
        pass_over_repeated_modules(&journal);
    for (size_t program = 0; program < process->program_count; program++)
        link_messages_to_methods(&journal, program);
    return journal;
}
