// A workload's arrays as plain memory: freed, packed into a file, or mapped from one.
#include "support/error.h"
#include "workload/workload.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// Calls VISIT(array, count) on each of a workload's arrays.
#define EACH_ARRAY(VISIT)                                                                                    \
    VISIT(name_bytes, workload->name_byte_count)                                                             \
    VISIT(name_offsets, workload->name_count)                                                                \
    VISIT(class_of_name, workload->name_count)                                                               \
    VISIT(name_slots, workload->name_slot_count)                                                             \
    VISIT(members, workload->member_count)                                                                   \
    VISIT(classes, workload->class_count)                                                                    \
    VISIT(categories, workload->category_count)                                                              \
    VISIT(attach_order, workload->category_count)                                                            \
    VISIT(images, workload->image_count)                                                                     \
    VISIT(messages, workload->message_count)                                                                 \
    VISIT(chosen_categories, workload->chosen_category_count)                                                \
    VISIT(sends, workload->send_count)                                                                       \
    VISIT(sites, workload->site_count ? workload->send_count : 0)

// Returns where a part of `size` bytes goes, and moves *end past it. Parts start on a cache line.
static size_t place_part(size_t *end, size_t size)
{
    size_t start = *end;
    *end = (start + size + 63) & ~(size_t)63;
    return start;
}

static bool write_part(int descriptor, const char *part, size_t size, size_t *end)
{
    size_t start = place_part(end, size);
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(descriptor, part + done, size - done, (off_t)(start + done));
        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

bool workload_pack(const struct workload *workload, int descriptor, GError **error)
{
    size_t end = 0;
    bool written = write_part(descriptor, (const char *)workload, sizeof *workload, &end);
#define WRITE(array, count)                                                                                  \
    written = written && write_part(descriptor, (const char *)workload->array,                               \
                                    (count) * sizeof *workload->array, &end);
    EACH_ARRAY(WRITE)
    return (written && ftruncate(descriptor, (off_t)end) == 0) ||
           failure(error, "cannot hand over the workload: %s", g_strerror(errno));
}

struct workload *workload_map(int descriptor, GError **error)
{
    struct stat status;
    char *mapping = MAP_FAILED;
    // Every page is mapped now, so that no page fault falls inside a measurement.
    if (fstat(descriptor, &status) == 0)
        mapping = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED | MAP_POPULATE, descriptor, 0);
    if (mapping == MAP_FAILED) {
        failure(error, "cannot map the workload: %s", g_strerror(errno));
        return NULL;
    }
    size_t end = 0;
    g_autoptr(Workload) workload = g_memdup2(mapping + place_part(&end, sizeof *workload), sizeof *workload);
    workload->mapping = mapping;
    workload->mapping_size = (size_t)status.st_size;
#define POINT(array, count)                                                                                  \
    workload->array = (void *)(mapping + place_part(&end, (count) * sizeof *workload->array));
    EACH_ARRAY(POINT)
    if (end != workload->mapping_size) {
        failure(error, "cannot map the workload: it was not packed by this build");
        return NULL;
    }
    return g_steal_pointer(&workload);
}

void workload_free(struct workload *workload)
{
    if (!workload)
        return;
    if (workload->mapping) {
        munmap(workload->mapping, workload->mapping_size);
    } else {
#define FREE(array, count) g_free(workload->array);
        EACH_ARRAY(FREE)
    }
    g_free(workload);
}
