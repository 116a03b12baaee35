// Links a built workload and checks what everything downstream relies on.
#include "support/error.h"
#include "support/suggest.h"
#include "workload/builder.h"

#include <inttypes.h>
#include <stdlib.h>

static bool check_names(const struct workload *workload, GError **error)
{
    for (name_number name = 0; name < workload->name_count; name++) {
        const char *text = workload_name(workload, name);
        if (strlen(text) > WORKLOAD_NAME_LIMIT)
            return bad_input(error, "the name '%.40s...' is longer than the limit of %d bytes", text,
                             WORKLOAD_NAME_LIMIT);
        if (!g_utf8_validate(text, -1, NULL))
            return bad_input(error, "the name '%.200s' is not valid UTF-8", text);
    }
    return true;
}

// Whether an image is there once `other` has loaded. Those that are not late load together.
static bool is_loaded_by(const struct workload *workload, uint32_t image, uint32_t other)
{
    return !workload->images[image].late || (workload->images[other].late && image <= other);
}

static void link_category(const struct workload *workload, struct workload_category *category)
{
    uint32_t index = workload->class_of_name[category->class_name];
    bool present =
        index != NO_CLASS && is_loaded_by(workload, workload->classes[index].image, category->image);
    category->class_index = present ? index : NO_CLASS;
}

// Starts the error with the class's place, and returns false.
static bool at_class(const struct workload *workload, uint32_t index, const char *key, GError **error)
{
    const struct workload_class *class = &workload->classes[index];
    g_prefix_error(error, "images[%u].classes[%u].%s (class %s): ", class->image,
                   index - workload->images[class->image].classes.first, key,
                   workload_name(workload, class->name));
    return false;
}

static bool link_class(struct workload *workload, uint32_t index, GError **error)
{
    struct workload_class *class = &workload->classes[index];
    uint32_t first = workload->class_of_name[class->name];
    if (first != index) {
        const struct workload_image *image = &workload->images[workload->classes[first].image];
        bad_input(error, "duplicate class; image '%s' already defines it",
                  workload_name(workload, image->name));
        return at_class(workload, index, "name", error);
    }
    if (class->superclass_name == NO_NAME)
        return true;
    class->superclass = workload->class_of_name[class->superclass_name];
    if (class->superclass != NO_CLASS) {
        uint32_t image = workload->classes[class->superclass].image;
        if (is_loaded_by(workload, image, class->image))
            return true;
        bad_input(error, "superclass '%s' arrives only later, in the late image '%s'; load that image first",
                  workload_name(workload, class->superclass_name),
                  workload_name(workload, workload->images[image].name));
        return at_class(workload, index, "superclass", error);
    }

    struct suggestion suggestion = {.typed = workload_name(workload, class->superclass_name)};
    for (uint32_t other = 0; other < workload->class_count; other++)
        if (other != index)
            suggestion_offer(&suggestion, workload_name(workload, workload->classes[other].name));
    g_autofree char *hint =
        suggestion.nearest ? g_strdup_printf("; did you mean '%s'?", suggestion.nearest) : g_strdup("");
    bad_input(error, "unknown superclass '%s'%s", suggestion.typed, hint);
    return at_class(workload, index, "superclass", error);
}

static bool report_cycle(const struct workload *workload, uint32_t start, GError **error)
{
    enum {
        MOST_SHOWN = 8
    };
    g_autoptr(GString) chain = g_string_new(NULL);
    uint32_t index = start;
    for (int shown = 0; shown == 0 || (index != start && shown < MOST_SHOWN); shown++) {
        g_string_append_printf(chain, "%s -> ", workload_name(workload, workload->classes[index].name));
        index = workload->classes[index].superclass;
    }
    bad_input(error, "superclass cycle: %s%s%s", chain->str, index == start ? "" : "... -> ",
              workload_name(workload, workload->classes[start].name));
    return at_class(workload, start, "superclass", error);
}

// Climbs from each class until it meets a known depth, so each link is followed twice in all.
static bool check_chains(const struct workload *workload, GError **error)
{
    const uint32_t climbing = UINT32_MAX;
    g_autofree uint32_t *depths = g_new0(uint32_t, workload->class_count);
    for (uint32_t start = 0; start < workload->class_count; start++) {
        uint32_t top = start, steps = 0;
        for (; top != NO_CLASS && depths[top] == 0; top = workload->classes[top].superclass, steps++)
            depths[top] = climbing;
        if (top != NO_CLASS && depths[top] == climbing)
            return report_cycle(workload, top, error);
        uint32_t depth = steps + (top == NO_CLASS ? 0 : depths[top]);
        if (depth > WORKLOAD_DEPTH_LIMIT) {
            bad_input(error, "%u classes deep, past the limit of %d", depth, WORKLOAD_DEPTH_LIMIT);
            return at_class(workload, start, "superclass", error);
        }
        for (uint32_t index = start; index != top; index = workload->classes[index].superclass)
            depths[index] = depth--;
    }
    return true;
}

// A late image with no place of its own arrives right after the one before it.
static bool place_late_images(struct workload *workload, GError **error)
{
    uint64_t previous = 0;
    for (uint32_t index = 0; index < workload->image_count; index++) {
        struct workload_image *image = &workload->images[index];
        uint64_t place = image->loaded_before_send;
        if (place != 0 && !image->late)
            return bad_input(
                error, "images[%u].loaded_before_send: only a late image has a place in the trace", index);
        if (place != 0 && place < previous)
            return bad_input(error,
                             "images[%u].loaded_before_send: images are in load order, but an earlier one "
                             "arrives before send %" PRIu64,
                             index, previous);
        if (image->late)
            image->loaded_before_send = previous = MAX(previous, place);
    }
    return true;
}

void builder_load_superclasses_in_time(struct workload *workload)
{
    for (bool moved = true; moved;) {
        moved = false;
        for (uint32_t index = 0; index < workload->class_count; index++) {
            const struct workload_class *class = &workload->classes[index];
            uint32_t superclass = class->superclass_name == NO_NAME
                                      ? NO_CLASS
                                      : workload->class_of_name[class->superclass_name];
            if (superclass == NO_CLASS ||
                is_loaded_by(workload, workload->classes[superclass].image, class->image))
                continue;
            struct workload_image *image = &workload->images[workload->classes[superclass].image];
            image->late = false;
            image->loaded_before_send = 0;
            moved = true;
        }
    }
}

// 0 for the images that load at start, and a rising number for each late one.
static uint64_t arrival(const struct workload *workload, uint32_t category)
{
    uint32_t image = workload->categories[category].image;
    return workload->images[image].late ? image + 1 : 0;
}

static int compare_attaching(const void *first, const void *second, void *context)
{
    const struct workload *workload = context;
    uint32_t one = *(const uint32_t *)first, other = *(const uint32_t *)second;
    uint64_t one_key = arrival(workload, one) << 32 | workload->categories[one].attach_rank;
    uint64_t other_key = arrival(workload, other) << 32 | workload->categories[other].attach_rank;
    return one_key != other_key ? (one_key > other_key) - (one_key < other_key)
                                : (one > other) - (one < other);
}

static void order_categories(struct workload *workload)
{
    workload->attach_order = g_renew(uint32_t, workload->attach_order, workload->category_count + 1);
    for (uint32_t index = 0; index < workload->category_count; index++)
        workload->attach_order[index] = index;
    qsort_r(workload->attach_order, workload->category_count, sizeof(uint32_t), compare_attaching, workload);
}

bool workload_reorders_categories(const struct workload *workload)
{
    const uint32_t *order = workload->attach_order;
    for (uint32_t place = 1; place < workload->category_count; place++)
        if (order[place] < order[place - 1] &&
            arrival(workload, order[place]) == arrival(workload, order[place - 1]))
            return true;
    return false;
}

bool builder_finish(struct workload *workload, const char *source, GError **error)
{
    for (uint32_t index = 0; index < workload->category_count; index++)
        link_category(workload, &workload->categories[index]);
    order_categories(workload);
    bool valid = check_names(workload, error);
    for (uint32_t index = 0; valid && index < workload->class_count; index++)
        valid = link_class(workload, index, error);
    valid = valid && check_chains(workload, error) && place_late_images(workload, error);
    if (!valid)
        g_prefix_error(error, "%s: ", source);
    return valid;
}
