#include "workload/builder.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

// Every array has room for at least the next power of two, so none needs a capacity of its own.
static size_t capacity(size_t count)
{
    return count <= 1 ? count : (size_t)1 << g_bit_storage(count - 1);
}

static void *with_room(void *array, size_t count, size_t extra, size_t entry_size)
{
    size_t needed = capacity(count + extra);
    return needed > capacity(count) ? g_realloc_n(array, needed, entry_size) : array;
}

#define APPEND(array, count, ...)                                                                            \
    ((array) = with_room((array), (count), 1, sizeof *(array)), (array)[(count)] = (__VA_ARGS__), (count)++)

// The slot that holds the name, or the empty one where it belongs.
static name_number *find_slot(const struct workload *workload, const char *text, size_t length)
{
    size_t mask = workload->name_slot_count - 1;
    for (size_t index = XXH3_64bits(text, length) & mask;; index = (index + 1) & mask) {
        name_number *slot = &workload->name_slots[index];
        if (*slot == NO_NAME)
            return slot;
        const char *candidate = workload_name(workload, *slot);
        if (strncmp(candidate, text, length) == 0 && candidate[length] == '\0')
            return slot;
    }
}

static void resize_slots(struct workload *workload, uint32_t count)
{
    g_free(workload->name_slots);
    workload->name_slots = memset(g_new(name_number, count), 0xFF, count * sizeof(name_number));
    workload->name_slot_count = count;
    for (name_number name = 0; name < workload->name_count; name++) {
        const char *text = workload_name(workload, name);
        *find_slot(workload, text, strlen(text)) = name;
    }
}

name_number workload_find_name(const struct workload *workload, const char *text)
{
    return *find_slot(workload, text, strlen(text));
}

uint32_t workload_find_class(const struct workload *workload, const char *name)
{
    name_number number = workload_find_name(workload, name);
    return number == NO_NAME ? NO_CLASS : workload->class_of_name[number];
}

struct workload *builder_new(const char *name)
{
    struct workload *workload = g_new0(struct workload, 1);
    resize_slots(workload, 1024);
    workload->name = builder_name(workload, name);
    return workload;
}

static void *copy_with_room(const void *array, size_t count, size_t entry_size)
{
    return memcpy(with_room(NULL, 0, count, entry_size), array, count * entry_size);
}

struct workload *builder_new_with_names(const struct workload *source)
{
    struct workload *workload = g_new(struct workload, 1);
    size_t count = source->name_count;
    *workload = (struct workload){
        .name = source->name,
        .name_bytes = copy_with_room(source->name_bytes, source->name_byte_count, 1),
        .name_byte_count = source->name_byte_count,
        .name_offsets = copy_with_room(source->name_offsets, count, sizeof(uint32_t)),
        .class_of_name = memset(with_room(NULL, 0, count, sizeof(uint32_t)), 0xFF, count * sizeof(uint32_t)),
        .name_count = source->name_count,
        .name_slots = copy_with_room(source->name_slots, source->name_slot_count, sizeof(name_number)),
        .name_slot_count = source->name_slot_count};
    return workload;
}

struct workload *builder_new_for_file(const char *path)
{
    g_autofree char *name = g_filename_display_basename(path);
    static const char *const endings[] = {".gz", ".json", ".log", ".txt"};
    for (size_t index = 0; index < G_N_ELEMENTS(endings); index++)
        if (g_str_has_suffix(name, endings[index]) && strcmp(name, endings[index]) != 0)
            name[strlen(name) - strlen(endings[index])] = '\0';
    return builder_new(name);
}

name_number builder_name_bytes(struct workload *workload, const char *text, size_t length)
{
    length = strnlen(text, length);
    name_number *slot = find_slot(workload, text, length);
    if (*slot != NO_NAME)
        return *slot;

    size_t offset = workload->name_byte_count;
    if (offset + length >= UINT32_MAX)
        g_error("a workload's names cannot exceed 4 GiB");
    workload->name_bytes = with_room(workload->name_bytes, offset, length + 1, 1);
    memcpy(workload->name_bytes + offset, text, length);
    workload->name_bytes[offset + length] = '\0';
    workload->name_byte_count += length + 1;

    name_number name = *slot = APPEND(workload->name_offsets, workload->name_count, (uint32_t)offset);
    workload->class_of_name = with_room(workload->class_of_name, name, 1, sizeof(uint32_t));
    workload->class_of_name[name] = NO_CLASS;
    if (workload->name_count > workload->name_slot_count / 2)
        resize_slots(workload, workload->name_slot_count * 4);
    return name;
}

name_number builder_name(struct workload *workload, const char *text)
{
    return builder_name_bytes(workload, text, strlen(text));
}

struct workload_image *builder_image(struct workload *workload, name_number name)
{
    struct workload_image image = {
        .name = name, .classes.first = workload->class_count, .categories.first = workload->category_count};
    uint32_t index = APPEND(workload->images, workload->image_count, image);
    return &workload->images[index];
}

struct workload_class *builder_class(struct workload *workload, name_number name, name_number superclass)
{
    struct workload_class class = {.name = name,
                                   .superclass_name = superclass,
                                   .superclass = NO_CLASS,
                                   .image = workload->image_count - 1};
    workload->images[class.image].classes.count++;
    uint32_t index = APPEND(workload->classes, workload->class_count, class);
    if (workload->class_of_name[name] == NO_CLASS)
        workload->class_of_name[name] = index;
    return &workload->classes[index];
}

struct workload_category *builder_category(struct workload *workload, name_number name,
                                           name_number class_name)
{
    struct workload_category category = {.name = name,
                                         .class_name = class_name,
                                         .class_index = NO_CLASS,
                                         .image = workload->image_count - 1,
                                         .attach_rank = NO_RANK};
    workload->images[category.image].categories.count++;
    uint32_t index = APPEND(workload->categories, workload->category_count, category);
    return &workload->categories[index];
}

void builder_set_attach_order(struct workload *workload, const uint32_t *order)
{
    for (uint32_t rank = 0; rank < workload->category_count; rank++)
        workload->categories[order[rank]].attach_rank = rank;
}

void builder_member(struct workload *workload, struct span *list, name_number name)
{
    if (list->first + list->count != workload->member_count) {
        uint32_t old_first = list->first;
        list->first = workload->member_count;
        for (uint32_t index = 0; index < list->count; index++)
            APPEND(workload->members, workload->member_count, workload->members[old_first + index]);
    }
    APPEND(workload->members, workload->member_count, name);
    list->count++;
}

uint32_t builder_message(struct workload *workload, struct trace_message message)
{
    return APPEND(workload->messages, workload->message_count, message);
}

void builder_chosen_category(struct workload *workload, uint32_t category)
{
    while (workload->chosen_category_count < workload->message_count)
        APPEND(workload->chosen_categories, workload->chosen_category_count, UNKNOWN_CATEGORY);
    workload->chosen_categories[workload->message_count - 1] = category;
}

void builder_send(struct workload *workload, uint32_t message)
{
    APPEND(workload->sends, workload->send_count, message);
}

void builder_sends(struct workload *workload, const uint32_t *messages, size_t count)
{
    if (count == 0)
        return;
    workload->sends = with_room(workload->sends, workload->send_count, count, sizeof *messages);
    memcpy(workload->sends + workload->send_count, messages, count * sizeof *messages);
    workload->send_count += count;
}

name_number builder_copy_name(struct workload *workload, const struct workload *source, name_number name)
{
    return name == NO_NAME ? NO_NAME : builder_name(workload, workload_name(source, name));
}

void builder_copy_members(struct workload *workload, struct span *list, const struct workload *source,
                          struct span source_list)
{
    for (uint32_t index = source_list.first; index < source_list.first + source_list.count; index++)
        builder_member(workload, list, builder_copy_name(workload, source, source->members[index]));
}

struct workload_class *builder_copy_class(struct workload *workload, const struct workload *source,
                                          uint32_t index)
{
    const struct workload_class *original = &source->classes[index];
    name_number name = builder_copy_name(workload, source, original->name);
    struct workload_class *copy =
        builder_class(workload, name, builder_copy_name(workload, source, original->superclass_name));
    copy->placeholder = original->placeholder;
    for (int kind = 0; kind < MEMBER_KINDS; kind++)
        builder_copy_members(workload, &copy->members[kind], source, original->members[kind]);
    return copy;
}

struct workload_category *builder_copy_category(struct workload *workload, const struct workload *source,
                                                uint32_t index)
{
    const struct workload_category *original = &source->categories[index];
    name_number name = builder_copy_name(workload, source, original->name);
    struct workload_category *copy =
        builder_category(workload, name, builder_copy_name(workload, source, original->class_name));
    copy->attach_rank = original->attach_rank;
    for (int kind = 0; kind < MEMBER_KINDS; kind++)
        builder_copy_members(workload, &copy->members[kind], source, original->members[kind]);
    return copy;
}

struct workload_image *builder_copy_image(struct workload *workload, const struct workload *source,
                                          uint32_t index)
{
    const struct workload_image *original = &source->images[index];
    struct workload_image *copy =
        builder_image(workload, builder_copy_name(workload, source, original->name));
    copy->late = original->late;
    copy->prelinked = original->prelinked;
    copy->loaded_before_send = original->loaded_before_send;
    builder_copy_members(workload, &copy->selector_references, source, original->selector_references);
    for (uint32_t offset = 0; offset < original->classes.count; offset++)
        builder_copy_class(workload, source, original->classes.first + offset);
    for (uint32_t offset = 0; offset < original->categories.count; offset++)
        builder_copy_category(workload, source, original->categories.first + offset);
    return copy;
}
