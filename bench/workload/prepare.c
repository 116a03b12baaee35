#include "workload/prepare.h"

#include "support/error.h"
#include "workload/builder.h"
#include "workload/log.h"
#include "workload/made_up.h"

#include <inttypes.h>

// The count that a message belongs to when it is sent at this point.
static uint64_t *verdict(const struct resolver *resolver, uint32_t index, size_t send,
                         struct preparation *preparation)
{
    const struct workload *workload = resolver->workload;
    struct trace_message message = workload->messages[index];
    const struct definition *found = resolver_find(resolver, message, send);
    if (!found && message.implementer == NO_NAME)
        return &preparation->forwarded;
    uint32_t category = workload_chosen_category(workload, index);
    if (found && workload->classes[found->class_index].name == message.implementer &&
        (category == UNKNOWN_CATEGORY || category == found->category))
        return &preparation->agreed;
    return resolver_passes_placeholder(resolver, message, found) ? &preparation->unknown
                                                                 : &preparation->differed;
}

// Counts the sends in [first, end), during which no image arrives. `uses` is all zero before and after.
static void count_stretch(const struct resolver *resolver, size_t first, size_t end, uint32_t *uses,
                          struct preparation *preparation)
{
    const struct workload *workload = resolver->workload;
    for (size_t send = first; send < end; send++)
        uses[workload->sends[send]]++;
    // The messages in use are found by whichever way is shorter.
    bool by_send = end - first < workload->message_count;
    for (uint32_t step = 0; step < MIN(end - first, workload->message_count); step++) {
        uint32_t index = by_send ? workload->sends[first + step] : step;
        if (uses[index] == 0)
            continue;
        if (workload->messages[index].receiver != NO_CLASS)
            *verdict(resolver, index, first, preparation) += uses[index];
        uses[index] = 0;
    }
}

void workload_count_agreement(const struct workload *workload, struct preparation *preparation)
{
    g_autoptr(Resolver) resolver = resolver_new(workload);
    g_autofree uint32_t *uses = g_new0(uint32_t, workload->message_count + 1);
    size_t first = 0;
    for (uint32_t index = 0; index < workload->image_count; index++) {
        size_t end = CLAMP(workload->images[index].loaded_before_send, first, workload->send_count);
        count_stretch(resolver, first, end, uses, preparation);
        first = end;
    }
    count_stretch(resolver, first, workload->send_count, uses, preparation);
}

// What a message becomes, if not its new index.
#define NOT_SEEN UINT32_MAX
#define UNANSWERED (UINT32_MAX - 1)
#define UNKNOWN_CLASS (UINT32_MAX - 2)

static uint32_t keep_message(struct workload *workload, const struct resolver *resolver, GHashTable *kept,
                             struct trace_message message)
{
    if (message.receiver == NO_CLASS)
        return UNKNOWN_CLASS;
    uint64_t key = message_key(message);
    void *index;
    if (g_hash_table_lookup_extended(kept, &key, NULL, &index))
        return GPOINTER_TO_UINT(index);
    if (!resolver_find(resolver, message, ALL_IMAGES))
        return UNANSWERED;
    g_hash_table_insert(kept, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(workload->message_count));
    return builder_message(workload, message);
}

// Closes the gaps that dropped sends leave in the numbers of sites.
static void renumber_sites(struct workload *workload)
{
    g_autofree uint32_t *numbers = g_new0(uint32_t, workload->site_count); // plus one
    workload->site_count = 0;
    for (size_t send = 0; send < workload->send_count; send++) {
        uint32_t *number = &numbers[workload->sites[send]];
        *number = *number ? *number : ++workload->site_count;
        workload->sites[send] = *number - 1;
    }
}

// Drops the sends that cannot be replayed and merges equal messages. Late images keep their places.
static void keep_answerable(struct workload *workload, const struct resolver *resolver,
                            struct preparation *preparation)
{
    uint32_t old_count = workload->message_count;
    g_autofree struct trace_message *old = g_steal_pointer(&workload->messages);
    workload->message_count = workload->chosen_category_count = 0;
    g_autofree uint32_t *becomes = memset(g_new(uint32_t, old_count + 1), 0xFF, old_count * sizeof(uint32_t));
    g_autoptr(GHashTable) kept = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);

    size_t count = 0;
    uint32_t image = 0;
    for (size_t send = 0; send < workload->send_count; send++) {
        for (; image < workload->image_count && workload->images[image].loaded_before_send <= send; image++)
            workload->images[image].loaded_before_send = workload->images[image].late ? count : 0;
        uint32_t *fate = &becomes[workload->sends[send]];
        if (*fate == NOT_SEEN)
            *fate = keep_message(workload, resolver, kept, old[workload->sends[send]]);
        if (count < send && workload->site_count > 0)
            workload->sites[count] = workload->sites[send];
        if (*fate == UNANSWERED)
            preparation->unanswered++;
        else if (*fate == UNKNOWN_CLASS)
            preparation->unknown_class++;
        else
            workload->sends[count++] = *fate;
    }
    for (; image < workload->image_count; image++)
        workload->images[image].loaded_before_send = workload->images[image].late ? count : 0;
    bool dropped = count < workload->send_count;
    workload->send_count = count;
    if (dropped && workload->site_count > 0)
        renumber_sites(workload);
}

static bool has_references(const struct workload *workload)
{
    for (uint32_t index = 0; index < workload->image_count; index++)
        if (workload->images[index].selector_references.count > 0)
            return true;
    return false;
}

// A program can send selectors that it made from strings, which no image refers to.
static void refer_to_sent_selectors(struct workload *workload)
{
    g_autofree bool *referred = g_new0(bool, workload->name_count);
    for (uint32_t index = 0; index < workload->image_count; index++) {
        struct span references = workload->images[index].selector_references;
        for (uint32_t offset = 0; offset < references.count; offset++)
            referred[workload->members[references.first + offset]] = true;
    }
    for (uint32_t index = 0; index < workload->message_count; index++) {
        name_number selector = workload->messages[index].selector;
        if (!referred[selector])
            builder_member(workload, &workload->images[workload->image_count - 1].selector_references,
                           selector);
        referred[selector] = true;
    }
}

bool workload_prepare_opened(struct workload *workload, const char *source, const char *log_path,
                             uint64_t seed, struct preparation *preparation, GError **error)
{
    if (log_path || workload->send_count == 0) { // these tell of the workload's own trace
        workload->site_count = workload->chosen_category_count = 0;
        workload->cpu_nanoseconds = 0;
    }
    if (log_path && !log_read(workload, log_path, preparation, error))
        return false;

    g_autoptr(Resolver) resolver = resolver_new(workload);
    if (workload->send_count == 0)
        make_up_trace(workload, resolver, seed);
    else if (!workload->trace_is_made_up)
        workload_count_agreement(workload, preparation);
    keep_answerable(workload, resolver, preparation);
    if (workload->send_count == 0) {
        if (preparation->unknown_class + preparation->unanswered == 0)
            bad_input(error, "%s: no class has a method to send", source);
        else
            bad_input(error,
                      "%s: none of the sends can be replayed on the workload %s: %" PRIu64
                      " go to classes that it lacks, and %" PRIu64 " to methods that it lacks",
                      log_path ? log_path : source, workload_name(workload, workload->name),
                      preparation->unknown_class, preparation->unanswered);
        return false;
    }
    if (workload->site_count == 0)
        make_up_sites(workload, seed);
    preparation->made_up_references = !has_references(workload);
    if (preparation->made_up_references)
        make_up_references(workload, seed);
    else
        refer_to_sent_selectors(workload);
    g_snprintf(preparation->digest, sizeof preparation->digest, "%016" PRIx64, workload_digest(workload));
    return true;
}

struct workload *workload_prepare(const char *name_or_path, const char *log_path, uint64_t seed,
                                  struct preparation *preparation, GError **error)
{
    *preparation = (struct preparation){.built_from_log = log_path && !name_or_path};
    const char *source = name_or_path ? name_or_path : log_path ? log_path : "textedit";
    g_autoptr(Workload) workload =
        preparation->built_from_log ? builder_new_for_file(source) : workload_open(source, seed, error);
    return workload && workload_prepare_opened(workload, source, log_path, seed, preparation, error)
               ? g_steal_pointer(&workload)
               : NULL;
}
