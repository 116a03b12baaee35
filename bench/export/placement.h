// Puts each class and category in a library, so that loading the libraries in order, each one's categories in
// attach order, gives the workload's winners. That is the one order on which all the runtimes agree.
#pragma once

#include "harness/scenario.h"

// There is a library for each image, and a late image's has that image's index.
struct placement {
    uint32_t *image_of_library;
    uint32_t *of_class, *of_category; // a library; unset for a category whose class is missing
    uint32_t moved;                   // how many are in another image's library
};

struct placement placement_new(const struct scenario *scenario);
void placement_clear(struct placement *placement);
typedef struct placement Placement;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Placement, placement_clear)

// A key in a hash table, for a selector on one side of a class.
static inline void *method_key(uint32_t class_index, int side, uint32_t selector)
{
    return (void *)((uintptr_t)selector << 32 ^ ((uintptr_t)selector * 0x9E3779B1 & UINT32_MAX) ^
                    (2 * class_index + (uint32_t)side));
}
