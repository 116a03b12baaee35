// Turns a workload into the library's images, as a compiler and linker would. They serve one runtime.
#pragma once

#include "contenders/bodies.h"
#include "contenders/packed_names.h"

#include <dispatchbench/image.h>

// The arrays are indexed like the workload's.
struct built_images {
    db_image **images;
    db_class **classes;
    db_category **categories;
    const db_selector **references; // for each of `members` that is a selector reference, its slot
    struct packed_names names;
    uint32_t image_count;
};

// The method at index N of `members` gets body N. Like GLib, it aborts when out of memory.
struct built_images *built_images_new(const struct workload *workload, const struct bodies *bodies);

// Destroy the runtime first.
void built_images_free(struct built_images *built);
