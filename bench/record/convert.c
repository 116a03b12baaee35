#include "record/convert.h"

#include "record/events.h"
#include "support/error.h"
#include "workload/builder.h"

struct converter {
    struct workload *workload;
    GArray *events;
    GArray *waiting;        // the categories that came before their classes, oldest first
    GHashTable *repeats;    // for a category that waited for a late class, its index in that class's image
    uint32_t attached;      // how many categories have
    uint32_t *sends_before; // for each chunk and the end, how many places before it hold a send

    // The image being filled.
    name_number source;   // the file that it comes from, or NO_NAME for additions
    GArray *references;   // gathered from all of its modules
    GHashTable *referred; // the same, as a set
    GHashTable *parts;    // for each title, how many images have had it
    struct span *members; // of the last class or category; NULL drops them
    uint32_t category;    // that they belong to, or NO_CATEGORY
};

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
    uint64_t place = late ? converter->sends_before[event->number] : 0;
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

static struct workload_category *add_category(struct converter *converter, name_number name,
                                              name_number class_name)
{
    converter->category = converter->workload->category_count;
    struct workload_category *category = builder_category(converter->workload, name, class_name);
    converter->members = category->members;
    if (converter->workload->class_of_name[class_name] == NO_CLASS)
        g_array_append_val(converter->waiting, converter->category);
    else
        category->attach_rank = converter->attached++;
    return category;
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
            converter->category = workload->category_count - 1;
            return;
        }
    }
    add_category(converter, event->first, event->second);
}

// After each module, GCC's runtime attaches the waiting categories whose classes have come, newest first. A
// workload skips one whose class comes in a later load, as Apple's runtime does, so that one is repeated.
static void attach_waiting_categories(struct converter *converter)
{
    struct workload *workload = converter->workload;
    uint32_t image = workload->image_count - 1, *waiting = (uint32_t *)converter->waiting->data;
    guint count = converter->waiting->len, first_kept = count;
    for (guint place = count; place-- > 0;) {
        uint32_t index = waiting[place];
        struct workload_category category = workload->categories[index];
        if (workload->class_of_name[category.class_name] == NO_CLASS) {
            waiting[--first_kept] = index;
        } else if (category.image == image || !workload->images[image].late) {
            workload->categories[index].attach_rank = converter->attached++;
        } else {
            memcpy(add_category(converter, category.name, category.class_name)->members, category.members,
                   sizeof category.members);
            g_hash_table_insert(converter->repeats, GUINT_TO_POINTER(index),
                                GUINT_TO_POINTER(converter->category));
        }
    }
    g_array_remove_range(converter->waiting, 0, first_kept);
}

static void begin_class(struct converter *converter, const struct event *event)
{
    struct workload *workload = converter->workload;
    converter->category = NO_CATEGORY;
    if (workload->class_of_name[event->first] == NO_CLASS)
        converter->members = builder_class(workload, event->first, event->second)->members;
    else if (converter->source == NO_NAME || event->after_exec) // the first was disposed of, or is gone
        add_category(converter, builder_name(workload, "MadeAgain"), event->first);
    else // the runtime ignores a second definition
        converter->members = NULL;
}

static void add_to_image(struct converter *converter, struct event *event)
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
        if (converter->members) {
            builder_member(converter->workload, &converter->members[kinds[event->kind]], event->first);
            event->category = converter->category;
        }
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
    bool is_module = event->kind != EVENT_ADDITION;
    while (++event < end && event->kind > EVENT_ADDITION)
        if (event->first != NO_NAME)
            add_to_image(converter, event);
    if (is_module)
        attach_waiting_categories(converter);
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
            if (other->kind == event->kind && other->first == event->first &&
                other->after_exec == event->after_exec && !other->added)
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

static void link_messages(const struct converter *converter, const GArray *methods)
{
    struct workload *workload = converter->workload;
    uint32_t count = workload->message_count;
    workload->chosen_categories = g_new(uint32_t, count);
    workload->chosen_category_count = count;
    for (uint32_t index = 0; index < count; index++) {
        struct trace_message *message = &workload->messages[index];
        require_class(workload, message->receiver);
        message->receiver = workload->class_of_name[message->receiver];

        uint32_t method = g_array_index(methods, uint32_t, index);
        uint32_t category = method == NO_EVENT
                                ? UNKNOWN_CATEGORY
                                : g_array_index(converter->events, struct event, method).category;
        // A repeat follows its original, so its index is never 0.
        void *repeat = g_hash_table_lookup(converter->repeats, GUINT_TO_POINTER(category));
        workload->chosen_categories[index] = repeat ? GPOINTER_TO_UINT(repeat) : category;
    }
}

char *spool_name(const char name[PROGRAM_NAME_SIZE])
{
    return g_utf8_make_valid(name, (gssize)strnlen(name, PROGRAM_NAME_SIZE));
}

struct workload *spool_convert(const struct recorded_process *process, uint64_t *lost_sends, GError **error)
{
    g_autofree char *program = spool_name(process->spools[process->program_count - 1]->program);
    g_autoptr(Workload) workload = builder_new(program);
    struct journal journal = journal_read(process, workload);
    g_autoptr(GArray) events = journal.events;
    g_autofree uint32_t *sends_before = g_new0(uint32_t, journal.first_chunk[process->program_count] + 1);
    g_autoptr(GArray) methods = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    *lost_sends = add_trace(workload, process, &journal, methods, sends_before);
    workload->cpu_nanoseconds = own_cpu_time(process, workload->send_count);

    g_autoptr(GArray) references = g_array_new(FALSE, FALSE, sizeof(name_number));
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GHashTable) referred = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) repeats = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) parts = g_hash_table_new(NULL, NULL);
    struct converter converter = {.workload = workload,
                                  .events = events,
                                  .sends_before = sends_before,
                                  .references = references,
                                  .referred = referred,
                                  .waiting = waiting,
                                  .repeats = repeats,
                                  .parts = parts};
    add_images(&converter, false);
    add_images(&converter, true);
    for (uint32_t index = 0; index < workload->class_count; index++)
        require_class(workload, workload->classes[index].superclass_name);
    link_messages(&converter, methods);
    builder_load_superclasses_in_time(workload);
    return builder_finish(workload, "the recording", error) ? g_steal_pointer(&workload) : NULL;
}
