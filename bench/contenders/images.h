// Turns a workload into the library's images, as a compiler and linker would. They serve one runtime.
#pragma once

#include "contenders/bodies.h"
#include "contenders/packed_names.h"

#include <dispatchbench/image.h>
#include <dispatchbench/runtime.h>

// The arrays are indexed like the workload's.
struct built_images {
    db_image **images;
    db_class **classes;
    db_category **categories;
    const db_selector **references; // for each of `members` that is a selector reference, its slot
    struct packed_names names;
    uint32_t image_count;
    struct load_plan *plan;
};

// The method at index N of `members` gets body N. Like GLib, it aborts when out of memory.
struct built_images *built_images_new(const struct workload *workload, const struct bodies *bodies);

// Loads these images together, and attaches their categories in the workload's order. That order is worked
// out beforehand for one image, for those before the first late one, for those up to the last late one, for
// all, and for any run of images whose categories attach image by image. Other runs are sorted in the call.
db_status built_images_load(const struct built_images *built, db_runtime *runtime, uint32_t first,
                            uint32_t count);

// Destroy the runtime first.
void built_images_free(struct built_images *built);
