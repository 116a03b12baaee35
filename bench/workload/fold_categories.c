#include "workload/fold_categories.h"

#include "workload/builder.h"
#include "workload/resolver.h"

struct merger {
    const struct workload *source;
    struct workload *copy;
    bool merges_system;
    bool *dropped;            // for each of the source's members
    uint32_t *first_category; // for each class, the newest of the categories to merge
    uint32_t *next_category;  // for each of those, the one before it
};

static bool is_merged(const struct merger *merger, uint32_t index)
{
    if (index == NO_CATEGORY)
        return false;
    const struct workload_category *category = &merger->source->categories[index];
    return category->class_index != NO_CLASS &&
           (merger->merges_system || !merger->source->images[category->image].prelinked);
}

// Source code cannot define a method twice, so of two that meet in the merging only the winner stays.
static void drop_losers(struct merger *merger)
{
    g_autoptr(Resolver) resolver = resolver_new(merger->source);
    g_autofree const struct definition **winners =
        g_new0(const struct definition *, 2 * (size_t)merger->source->name_count);
    for (uint32_t class = 0; class < merger->source->class_count; class ++) {
        struct span span = resolver->of_class[class];
        for (uint32_t index = span.first; index < span.first + span.count; index++) {
            const struct definition *definition = &resolver->definitions[index];
            const struct definition **winner =
                &winners[2 * (size_t)definition->selector + definition->class_method];
            if (!*winner || (*winner)->class_index != class)
                *winner = definition;
            else if (is_merged(merger, (*winner)->category) || is_merged(merger, definition->category))
                merger->dropped[definition->member] = true;
        }
    }
}

static void copy_list(struct merger *merger, struct span *list, struct span source_list)
{
    for (uint32_t index = source_list.first; index < source_list.first + source_list.count; index++) {
        if (!merger->dropped[index])
            builder_member(merger->copy, list, merger->source->members[index]);
    }
}

static void copy_class(struct merger *merger, uint32_t index)
{
    const struct workload_class *class = &merger->source->classes[index];
    struct workload_class *copy = builder_class(merger->copy, class->name, class->superclass_name);
    copy->placeholder = class->placeholder;
    for (int kind = 0; kind < MEMBER_KINDS; kind++) {
        for (uint32_t at = merger->first_category[index]; at != NO_CATEGORY; at = merger->next_category[at])
            copy_list(merger, &copy->members[kind], merger->source->categories[at].members[kind]);
        copy_list(merger, &copy->members[kind], class->members[kind]);
    }
}

static void copy_image(struct merger *merger, const struct workload_image *image)
{
    struct workload_image *copy = builder_image(merger->copy, image->name);
    copy->late = image->late;
    copy->prelinked = image->prelinked;
    copy_list(merger, &copy->selector_references, image->selector_references);
    for (uint32_t offset = 0; offset < image->classes.count; offset++)
        copy_class(merger, image->classes.first + offset);
    for (uint32_t index = image->categories.first; index < image->categories.first + image->categories.count;
         index++) {
        if (is_merged(merger, index))
            continue;
        const struct workload_category *category = &merger->source->categories[index];
        struct workload_category *kept = builder_category(merger->copy, category->name, category->class_name);
        kept->attach_rank = category->attach_rank;
        for (int kind = 0; kind < MEMBER_KINDS; kind++)
            copy_list(merger, &kept->members[kind], category->members[kind]);
    }
}

struct workload *workload_with_categories_folded(const struct workload *source)
{
    g_autofree bool *dropped = g_new0(bool, source->member_count);
    g_autofree uint32_t *first_category = g_new(uint32_t, source->class_count);
    g_autofree uint32_t *next_category = g_new(uint32_t, source->category_count);
    struct workload *copy = builder_new_with_names(source);

    struct merger merger = {source, copy, true, dropped, first_category, next_category};
    for (uint32_t index = 0; index < source->image_count; index++)
        merger.merges_system &= source->images[index].prelinked;
    for (uint32_t index = 0; index < source->class_count; index++)
        first_category[index] = NO_CATEGORY;
    for (uint32_t index = 0; index < source->category_count; index++) {
        if (is_merged(&merger, index)) {
            next_category[index] = first_category[source->categories[index].class_index];
            first_category[source->categories[index].class_index] = index;
        }
    }
    drop_losers(&merger);
    for (uint32_t index = 0; index < source->image_count; index++)
        copy_image(&merger, &source->images[index]);
    for (uint32_t index = 0; index < source->message_count; index++)
        builder_send(copy, builder_message(copy, source->messages[index]));
    if (!builder_finish(copy, "merged workload", NULL))
        g_error("merging categories made a valid workload invalid");
    return copy;
}
