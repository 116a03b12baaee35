// A digest of a workload's content. It depends on the text of names, never on their numbers.
#include "workload/prepare.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct digest {
    const struct workload *workload;
    uint64_t value;
};

static void add_number(struct digest *digest, uint64_t number)
{
    digest->value = XXH3_64bits_withSeed(&number, sizeof number, digest->value);
}

static void add_name(struct digest *digest, name_number name)
{
    const char *text = name == NO_NAME ? "" : workload_name(digest->workload, name);
    digest->value = XXH3_64bits_withSeed(text, strlen(text), digest->value);
}

static void add_lists(struct digest *digest, const struct span *lists, size_t count)
{
    for (const struct span *list = lists; list < lists + count; list++) {
        add_number(digest, list->count);
        for (uint32_t offset = 0; offset < list->count; offset++)
            add_name(digest, digest->workload->members[list->first + offset]);
    }
}

uint64_t workload_digest(const struct workload *workload)
{
    struct digest digest = {workload, XXH3_64bits(workload->sends, workload->send_count * sizeof(uint32_t))};
    for (uint32_t index = 0; index < workload->image_count; index++) {
        const struct workload_image *image = &workload->images[index];
        add_number(&digest, image->loaded_before_send << 2 | (uint64_t)image->late << 1 | image->prelinked);
        add_number(&digest, (uint64_t)image->classes.count << 32 | image->categories.count);
        add_lists(&digest, &image->selector_references, 1);
    }
    for (uint32_t index = 0; index < workload->class_count; index++) {
        add_name(&digest, workload->classes[index].name);
        add_name(&digest, workload->classes[index].superclass_name);
        add_lists(&digest, workload->classes[index].members, MEMBER_KINDS);
    }
    for (uint32_t index = 0; index < workload->category_count; index++) {
        add_name(&digest, workload->categories[index].name);
        add_name(&digest, workload->categories[index].class_name);
        add_lists(&digest, workload->categories[index].members, MEMBER_KINDS);
    }
    if (workload_reorders_categories(workload))
        for (uint32_t place = 0; place < workload->category_count; place++)
            add_number(&digest, workload->attach_order[place]);
    for (uint32_t index = 0; index < workload->message_count; index++) {
        const struct trace_message *message = &workload->messages[index];
        add_number(&digest, (uint64_t)message->receiver << 1 | message->to_class);
        add_name(&digest, message->selector);
    }
    if (workload->site_count > 0 && !workload->sites_are_made_up)
        add_number(&digest, XXH3_64bits(workload->sites, workload->send_count * sizeof *workload->sites));
    return digest.value;
}
