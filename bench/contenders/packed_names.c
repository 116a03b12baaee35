#include "contenders/packed_names.h"

#include "contenders/layout.h"
#include "workload/made_up.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

// A selector is often the address of its name, so collisions, and with them exact counts, depend on where the
// names lie. They get this address whenever it is free.
#define TEXT_ADDRESS ((void *)0x3000000000)

// In a drawn layout, so that neither a name's address nor its distance from its neighbours stays the same.
#define MOST_BYTES_BEFORE_TEXT 65536
#define MOST_BYTES_BEFORE_NAME 4

struct copy {
    size_t offset;
    uint32_t stamp; // which image made it
};

// It runs twice: first with no text, to measure.
struct packer {
    const struct workload *workload;
    struct packed_names names;
    struct copy *copies; // the newest one of each name
    uint32_t stamp;
    size_t used;
    GRand *random; // NULL in the plain layout
};

static void leave_gap(struct packer *packer, uint32_t limit)
{
    packer->used += packer->random ? random_below(packer->random, limit) : 0;
}

static const char *pack_name(struct packer *packer, name_number name)
{
    char *text = packer->names.text;
    struct copy *copy = &packer->copies[name];
    if (copy->stamp != packer->stamp) {
        const char *source = workload_name(packer->workload, name);
        size_t size = workload_name_bytes(packer->workload, name);
        leave_gap(packer, MOST_BYTES_BEFORE_NAME);
        *copy = (struct copy){packer->used, packer->stamp};
        if (text)
            memcpy(text + packer->used, source, size);
        packer->used += size;
    }
    return text ? text + copy->offset : NULL;
}

static void pack_lists(struct packer *packer, const struct span *lists, const struct span *end)
{
    for (const struct span *list = lists; list < end; list++)
        for (uint32_t member = list->first; member < list->first + list->count; member++)
            packer->names.of_member[member] = pack_name(packer, packer->workload->members[member]);
}

// A drawn layout links the classes and categories in another order. Each one's names keep theirs.
static void pack_members(struct packer *packer, const struct workload_image *image, enum member_kind first,
                         enum member_kind end)
{
    uint32_t classes = image->classes.count, count = classes + image->categories.count;
    g_autofree uint32_t *order = g_new(uint32_t, count);
    for (uint32_t index = 0; index < count; index++)
        order[index] = index;
    if (packer->random)
        random_shuffle(packer->random, order, count);
    for (uint32_t place = 0; place < count; place++) {
        uint32_t index = order[place];
        const struct span *lists =
            index < classes ? packer->workload->classes[image->classes.first + index].members
                            : packer->workload->categories[image->categories.first + index - classes].members;
        pack_lists(packer, lists + first, lists + end);
    }
}

// Selectors stay together, as they do in a section of their own.
static void pack_image(struct packer *packer, const struct workload_image *image)
{
    const struct workload *workload = packer->workload;
    packer->stamp++;
    pack_members(packer, image, INSTANCE_METHODS, PROTOCOLS);
    pack_lists(packer, &image->selector_references, &image->selector_references + 1);
    pack_members(packer, image, PROTOCOLS, MEMBER_KINDS);
    for (uint32_t index = image->classes.first; index < image->classes.first + image->classes.count; index++)
        packer->names.of_class[index] = pack_name(packer, workload->classes[index].name);
    for (uint32_t index = image->categories.first; index < image->categories.first + image->categories.count;
         index++)
        packer->names.of_category[index] = pack_name(packer, workload->categories[index].name);
}

static void pack_images(struct packer *packer)
{
    packer->random = layout_stream("names");
    packer->used = 0;
    leave_gap(packer, MOST_BYTES_BEFORE_TEXT);
    for (uint32_t index = 0; index < packer->workload->image_count; index++)
        pack_image(packer, &packer->workload->images[index]);
    g_clear_pointer(&packer->random, g_rand_free);
}

struct packed_names packed_names_new(const struct workload *workload)
{
    g_autofree struct copy *copies = g_new0(struct copy, workload->name_count);
    struct packer packer = {.workload = workload, .copies = copies};
    packer.names.of_member = g_new0(const char *, workload->member_count);
    packer.names.of_class = g_new0(const char *, workload->class_count);
    packer.names.of_category = g_new0(const char *, workload->category_count);
    pack_images(&packer);
    packer.names.text_bytes = MAX(packer.used, 1);
    packer.names.text = mmap(TEXT_ADDRESS, packer.names.text_bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (packer.names.text == MAP_FAILED)
        g_error("cannot map the names: %s", g_strerror(errno));
    pack_images(&packer);
    return packer.names;
}

void packed_names_clear(struct packed_names *names)
{
    g_free(names->of_member);
    g_free(names->of_class);
    g_free(names->of_category);
    munmap(names->text, names->text_bytes);
    *names = (struct packed_names){0};
}
