#include "record/convert.h"

#include "support/error.h"
#include "workload/builder.h"

struct event {
    enum event_kind kind;
    uint32_t number;
    name_number first, second; // NO_NAME if empty
    bool added;
};

struct converter {
    struct workload *workload;
    GArray *events;
    uint32_t chunk_count;
    GHashTable *awaited;    // the names of classes that a category came before
    uint32_t *sends_before; // for each chunk and the end, how many places before it hold a send

    // The image being filled.
    name_number source;   // the file that it comes from, or NO_NAME for additions
    GArray *references;   // gathered from all of its modules
    GHashTable *referred; // the same, as a set
    GHashTable *parts;    // for each title, how many images have had it
    struct span *members; // of the last class or category; NULL drops them
};

static name_number take_name(struct workload *workload, const char **at, const char *end)
{
    size_t length = strnlen(*at, (size_t)(end - *at));
    g_autofree char *text = g_utf8_make_valid(*at, (gssize)MIN(length, WORKLOAD_NAME_LIMIT / 4));
    *at = MIN(*at + length + 1, end);
    return length == 0 ? NO_NAME : builder_name(workload, text);
}

static GArray *read_events(struct workload *workload, const struct spool *spool)
{
    GArray *events = g_array_new(TRUE, FALSE, sizeof(struct event)); // an empty one follows the last
    unsigned size = spool->journal_size;
    const char *at = spool->journal, *end = at + MIN(size, JOURNAL_SIZE);
    while (end - at > EVENT_HEADER_SIZE) {
        struct event event = {.kind = (unsigned char)*at};
        memcpy(&event.number, at + 1, sizeof event.number);
        at += EVENT_HEADER_SIZE;
        event.first = take_name(workload, &at, end);
        event.second = take_name(workload, &at, end);
        g_array_append_val(events, event);
    }
    return events;
}

static void finish_image(struct converter *converter)
{
    struct workload *workload = converter->workload;
    for (guint index = 0; index < converter->references->len; index++)
        builder_member(workload, &workload->images[workload->image_count - 1].selector_references,
                       g_array_index(converter->references, name_number, index));
    g_array_set_size(converter->references, 0);
    g_hash_table_remove_all(converter->referred);
}

// The modules of one file share an image, and so do additions with no send between them.
static void begin_change(struct converter *converter, const struct event *event)
{
    struct workload *workload = converter->workload;
    bool late = event->kind != EVENT_START_MODULE;
    uint64_t place = late ? converter->sends_before[MIN(event->number, converter->chunk_count)] : 0;
    converter->members = NULL;
    if (workload->image_count > 0) {
        const struct workload_image *last = &workload->images[workload->image_count - 1];
        place = MAX(place, last->loaded_before_send);
        if (last->late == late && converter->source == event->first &&
            (event->first != NO_NAME || place == last->loaded_before_send))
            return;
        finish_image(converter);
    }
    converter->source = event->first;
    g_autofree char *title = g_path_get_basename(
        event->first == NO_NAME ? "added while running" : workload_name(workload, event->first));
    void *key = GUINT_TO_POINTER(builder_name(workload, title));
    guint part = GPOINTER_TO_UINT(g_hash_table_lookup(converter->parts, key)) + 1;
    g_hash_table_insert(converter->parts, key, GUINT_TO_POINTER(part));
    g_autofree char *name = part == 1 ? g_strdup(title) : g_strdup_printf("%s (%u)", title, part);
    struct workload_image *image = builder_image(workload, builder_name(workload, name));
    image->late = late;
    image->loaded_before_send = place;
}

// Methods added to one class in a row share a category, as long as its lists fill one after the other.
static void begin_category(struct converter *converter, const struct event *event)
{
    struct workload *workload = converter->workload;
    if (converter->source == NO_NAME && workload->images[workload->image_count - 1].categories.count > 0) {
        struct workload_category *last = &workload->categories[workload->category_count - 1];
        if (last->class_name == event->second && last->name == event->first &&
            (last->members[CLASS_METHODS].count == 0 || event[1].kind == EVENT_CLASS_METHOD)) {
            converter->members = last->members;
            return;
        }
    }
    converter->members = builder_category(workload, event->first, event->second)->members;
    if (workload->class_of_name[event->second] == NO_CLASS)
        g_hash_table_add(converter->awaited, GUINT_TO_POINTER(event->second));
}

// GCC's runtime keeps a category until its class arrives in a late image. A workload skips such a category,
// as Apple's runtime does, so it is repeated in the image of its class.
static void repeat_waiting_categories(struct converter *converter, name_number class_name)
{
    struct workload *workload = converter->workload;
    const struct workload_image *image = &workload->images[workload->image_count - 1];
    if (!g_hash_table_remove(converter->awaited, GUINT_TO_POINTER(class_name)) || !image->late)
        return;
    for (uint32_t index = 0; index < image->categories.first; index++) {
        struct workload_category waiting = workload->categories[index];
        if (waiting.class_name == class_name)
            memcpy(builder_category(workload, waiting.name, class_name)->members, waiting.members,
                   sizeof waiting.members);
    }
}

static void begin_class(struct converter *converter, const struct event *event)
{
    struct workload *workload = converter->workload;
    repeat_waiting_categories(converter, event->first);
    if (workload->class_of_name[event->first] == NO_CLASS)
        converter->members = builder_class(workload, event->first, event->second)->members;
    else if (converter->source == NO_NAME) // made again after being disposed of
        converter->members =
            builder_category(workload, builder_name(workload, "MadeAgain"), event->first)->members;
    else // the runtime ignores a second definition
        converter->members = NULL;
}

static void add_to_image(struct converter *converter, const struct event *event)
{
    static const enum member_kind kinds[] = {[EVENT_INSTANCE_METHOD] = INSTANCE_METHODS,
                                             [EVENT_CLASS_METHOD] = CLASS_METHODS,
                                             [EVENT_PROTOCOL] = PROTOCOLS};
    switch (event->kind) {
    case EVENT_CLASS:
        begin_class(converter, event);
        break;
    case EVENT_CATEGORY:
        if (event->second != NO_NAME)
            begin_category(converter, event);
        break;
    case EVENT_INSTANCE_METHOD:
    case EVENT_CLASS_METHOD:
    case EVENT_PROTOCOL:
        if (converter->members)
            builder_member(converter->workload, &converter->members[kinds[event->kind]], event->first);
        break;
    case EVENT_REFERENCE:
        if (g_hash_table_add(converter->referred, GUINT_TO_POINTER(event->first)))
            g_array_append_val(converter->references, event->first);
        break;
    default:
        break;
    }
}

// Adds the batch that starts at `event`.
static void add_change(struct converter *converter, struct event *event, const struct event *end)
{
    event->added = true;
    begin_change(converter, event);
    while (++event < end && event->kind > EVENT_ADDITION)
        if (event->first != NO_NAME)
            add_to_image(converter, event);
}

// A +load can load or add things in the middle of its file's modules. They go after the whole file, so
// that no class is parted from a superclass in a later module.
static void add_images(struct converter *converter, bool late)
{
    struct event *events = (struct event *)converter->events->data, *end = events + converter->events->len;
    for (struct event *event = events; event < end; event++) {
        if (event->kind > EVENT_ADDITION || event->added || (event->kind != EVENT_START_MODULE) != late)
            continue;
        add_change(converter, event, end);
        for (struct event *other = event + 1; event->first != NO_NAME && other < end; other++)
            if (other->kind == event->kind && other->first == event->first)
                add_change(converter, other, end);
    }
    finish_image(converter);
}

// Stands in for a class that was used but never seen to be defined.
static void require_class(struct workload *workload, name_number name)
{
    if (name == NO_NAME || workload->class_of_name[name] != NO_CLASS)
        return;
    if (workload->class_count == 0 || !workload->classes[workload->class_count - 1].placeholder)
        builder_image(workload, builder_name(workload, "classes not seen"));
    builder_class(workload, name, NO_NAME)->placeholder = true;
}

// Until link_receivers(), a message's receiver is a name.
static void add_messages(struct converter *converter)
{
    struct workload *workload = converter->workload;
    uint32_t named = 0;
    for (guint index = 0; index < converter->events->len; index++) {
        const struct event *event = &g_array_index(converter->events, struct event, index);
        name_number first = event->first == NO_NAME ? builder_name(workload, "?") : event->first;
        if (event->kind == EVENT_MESSAGE)
            builder_message(workload,
                            (struct trace_message){first, NO_NAME, event->second, event->number != 0});
        else if (event->kind == EVENT_SELECTOR && named < workload->message_count)
            workload->messages[named++].selector = first;
    }
    workload->message_count = named;
}

static void link_receivers(struct workload *workload)
{
    for (uint32_t index = 0; index < workload->message_count; index++) {
        struct trace_message *message = &workload->messages[index];
        require_class(workload, message->receiver);
        message->receiver = workload->class_of_name[message->receiver];
    }
}

static size_t unpack_chunk(const uint16_t *words, uint32_t message_count, uint32_t *sends, uint64_t *lost)
{
    // The usual chunk is full of one-word sends, and this loop is vectorized.
    uint32_t limit = MIN(message_count, TWO_WORDS - 1), unusual = 0;
    for (size_t index = 0; index < CHUNK_WORDS; index++) {
        sends[index] = words[index] - 1U;
        unusual |= sends[index] >= limit;
    }
    if (!unusual)
        return CHUNK_WORDS;

    size_t count = 0;
    for (size_t index = 0; index < CHUNK_WORDS; index++) {
        uint32_t number = words[index];
        if (number >= TWO_WORDS && ++index < CHUNK_WORDS)
            number = (number - TWO_WORDS) << 16 | words[index];
        if (number > message_count)
            ++*lost;
        else if (number > 0)
            sends[count++] = number - 1;
    }
    return count;
}

// Returns how many were lost.
static uint64_t add_sends(struct converter *converter, const struct spool *spool)
{
    struct workload *workload = converter->workload;
    uint64_t lost = 0;
    for (uint32_t chunk = 0; chunk < converter->chunk_count; chunk++) {
        uint32_t sends[CHUNK_WORDS];
        size_t count = unpack_chunk(spool->chunks[chunk], workload->message_count, sends, &lost);
        builder_sends(workload, sends, count);
        converter->sends_before[chunk + 1] = (uint32_t)workload->send_count;
    }
    return lost;
}

struct workload *spool_convert(const struct spool *spool, uint64_t *lost_sends, GError **error)
{
    g_autofree char *program =
        g_utf8_make_valid(spool->program, (gssize)strnlen(spool->program, sizeof spool->program));
    g_autoptr(Workload) workload = builder_new(program);
    uint32_t chunk_count = spool->chunk_count;
    chunk_count = MIN(chunk_count, CHUNK_LIMIT);
    g_autofree uint32_t *sends_before = g_new0(uint32_t, chunk_count + 1);
    g_autoptr(GArray) events = read_events(workload, spool);
    g_autoptr(GArray) references = g_array_new(FALSE, FALSE, sizeof(name_number));
    g_autoptr(GHashTable) referred = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) awaited = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) parts = g_hash_table_new(NULL, NULL);
    struct converter converter = {.workload = workload,
                                  .events = events,
                                  .chunk_count = chunk_count,
                                  .sends_before = sends_before,
                                  .references = references,
                                  .referred = referred,
                                  .awaited = awaited,
                                  .parts = parts};
    add_messages(&converter);
    *lost_sends = add_sends(&converter, spool);
    add_images(&converter, false);
    add_images(&converter, true);
    for (uint32_t index = 0; index < workload->class_count; index++)
        require_class(workload, workload->classes[index].superclass_name);
    link_receivers(workload);
    builder_load_superclasses_in_time(workload);
    return builder_finish(workload, "the recording", error) ? g_steal_pointer(&workload) : NULL;
}
