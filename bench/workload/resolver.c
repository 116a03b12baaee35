#include "workload/resolver.h"

static uint32_t method_count(const struct span *members)
{
    return members[INSTANCE_METHODS].count + members[CLASS_METHODS].count;
}

static void define(struct resolver *resolver, uint32_t class_index, uint32_t category,
                   const struct span *members)
{
    struct span *span = &resolver->of_class[class_index];
    for (int kind = INSTANCE_METHODS; kind <= CLASS_METHODS; kind++) {
        for (uint32_t offset = 0; offset < members[kind].count; offset++) {
            uint32_t member = members[kind].first + offset;
            resolver->definitions[span->first + span->count++] = (struct definition){
                resolver->workload->members[member], class_index, category, member, kind == CLASS_METHODS};
        }
    }
}

static void define_categories(struct resolver *resolver)
{
    const struct workload *workload = resolver->workload;
    for (uint32_t place = workload->category_count; place-- > 0;) {
        uint32_t index = workload->attach_order[place];
        const struct workload_category *category = &workload->categories[index];
        if (category->class_index != NO_CLASS)
            define(resolver, category->class_index, index, category->members);
    }
}

static void index_selectors(struct resolver *resolver, uint32_t total)
{
    resolver->name_count = resolver->workload->name_count;
    resolver->by_selector = g_new(uint32_t, total + 1);
    struct span *spans = resolver->of_selector = g_new0(struct span, resolver->name_count);
    for (uint32_t index = 0; index < total; index++)
        spans[resolver->definitions[index].selector].count++;
    for (uint32_t name = 0, first = 0; name < resolver->name_count; name++) {
        uint32_t count = spans[name].count;
        spans[name] = (struct span){.first = first};
        first += count;
    }
    for (uint32_t index = 0; index < total; index++) {
        struct span *span = &spans[resolver->definitions[index].selector];
        resolver->by_selector[span->first + span->count++] = index;
    }
}

struct resolver *resolver_new(const struct workload *workload)
{
    struct span *spans = g_new0(struct span, workload->class_count + 1);
    for (uint32_t index = 0; index < workload->category_count; index++) {
        const struct workload_category *category = &workload->categories[index];
        if (category->class_index != NO_CLASS)
            spans[category->class_index].count += method_count(category->members);
    }
    uint32_t total = 0;
    for (uint32_t index = 0; index < workload->class_count; index++) {
        uint32_t count = spans[index].count + method_count(workload->classes[index].members);
        spans[index] = (struct span){.first = total};
        total += count;
    }

    struct resolver *resolver = g_new(struct resolver, 1);
    *resolver = (struct resolver){
        .workload = workload, .definitions = g_new0(struct definition, total + 1), .of_class = spans};
    define_categories(resolver);
    for (uint32_t index = 0; index < workload->class_count; index++)
        define(resolver, index, NO_CATEGORY, workload->classes[index].members);
    index_selectors(resolver, total);
    return resolver;
}

void resolver_free(struct resolver *resolver)
{
    g_free(resolver->definitions);
    g_free(resolver->of_class);
    g_free(resolver->by_selector);
    g_free(resolver->of_selector);
    g_free(resolver);
}

static const struct definition *find_in_class(const struct resolver *resolver, uint32_t class_index,
                                              struct trace_message message, uint64_t send)
{
    const struct workload *workload = resolver->workload;
    struct span own = resolver->of_class[class_index], named = resolver->of_selector[message.selector];
    const uint32_t *at = resolver->by_selector + named.first, *end = at + named.count;
    for (const uint32_t *high = end; at < high;) {
        const uint32_t *middle = at + (high - at) / 2;
        if (*middle < own.first)
            at = middle + 1;
        else
            high = middle;
    }
    for (; at < end && *at < own.first + own.count; at++) {
        const struct definition *definition = &resolver->definitions[*at];
        if (definition->class_method != message.to_class)
            continue;
        uint32_t image = definition->category == NO_CATEGORY
                             ? workload->classes[class_index].image
                             : workload->categories[definition->category].image;
        if (workload->images[image].loaded_before_send <= send)
            return definition;
    }
    return NULL;
}

const struct definition *resolver_find(const struct resolver *resolver, struct trace_message message,
                                       uint64_t send)
{
    if (message.selector >= resolver->name_count)
        return NULL;
    uint32_t root = message.receiver;
    for (uint32_t index = root; index != NO_CLASS; index = resolver->workload->classes[index].superclass) {
        const struct definition *found = find_in_class(resolver, index, message, send);
        if (found)
            return found;
        root = index;
    }
    if (!message.to_class)
        return NULL;
    message.to_class = false;
    return find_in_class(resolver, root, message, send);
}

bool resolver_passes_placeholder(const struct resolver *resolver, struct trace_message message,
                                 const struct definition *found)
{
    const struct workload_class *classes = resolver->workload->classes;
    for (uint32_t index = message.receiver; index != NO_CLASS; index = classes[index].superclass) {
        if (found && found->class_index == index && found->class_method == message.to_class)
            return false;
        if (classes[index].placeholder)
            return true;
    }
    return false;
}
