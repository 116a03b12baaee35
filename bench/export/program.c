#include "export/program.h"

#include "export/placement.h"
#include "harness/trace.h"
#include "support/error.h"

static const size_t item_bytes[PLAN_ARRAYS] = {[PLAN_TEXT] = 1,
                                               [PLAN_LIBRARIES] = sizeof(struct plan_library),
                                               [PLAN_CLASSES] = sizeof(struct plan_holder),
                                               [PLAN_CATEGORIES] = sizeof(struct plan_holder),
                                               [PLAN_MEMBERS] = sizeof(struct plan_member),
                                               [PLAN_BODIES] = sizeof(uint32_t),
                                               [PLAN_MESSAGES] = sizeof(struct plan_message),
                                               [PLAN_CALLS] = sizeof(struct plan_call),
                                               [PLAN_SENDS] = sizeof(uint32_t),
                                               [PLAN_LEGS] = sizeof(struct plan_leg),
                                               [PLAN_ANSWERS] = sizeof(struct plan_answer)};

struct writer {
    const struct scenario *scenario;
    const struct workload *workload;
    struct program *program;
    struct placement placement;
    uint32_t *planned_class; // for each of the workload's, or PLAN_NONE
    GHashTable *copies;      // of the present library's names
    uint32_t *listed_in;     // for each name, the last list that had it
    uint32_t *place_in_list; // and where
    uint32_t list_number;
};

char *exported_name(const char *name, bool is_selector)
{
    GString *text = g_string_new("x_");
    for (; *name; name++) {
        if (is_selector && *name == ':')
            g_string_append_c(text, '_');
        else if (g_ascii_isalnum(*name) && *name != 'Z')
            g_string_append_c(text, *name);
        else
            g_string_append_printf(text, "Z%02X", (unsigned char)*name);
    }
    return g_string_free(text, FALSE);
}

static uint32_t count_of(const struct writer *writer, enum plan_array array)
{
    return writer->program->arrays[array]->len;
}

static void append(const struct writer *writer, enum plan_array array, const void *item)
{
    g_array_append_vals(writer->program->arrays[array], item, 1);
}

// Takes over `text`. As in a binary, each library has one copy of each of its names.
static uint32_t add_text(const struct writer *writer, char *text)
{
    void *offset;
    if (!g_hash_table_lookup_extended(writer->copies, text, NULL, &offset)) {
        offset = GUINT_TO_POINTER(count_of(writer, PLAN_TEXT));
        g_array_append_vals(writer->program->arrays[PLAN_TEXT], text, (guint)strlen(text) + 1);
    }
    g_hash_table_insert(writer->copies, text, offset);
    return GPOINTER_TO_UINT(offset);
}

static uint32_t add_name(const struct writer *writer, name_number name, bool is_selector)
{
    return add_text(writer, exported_name(workload_name(writer->workload, name), is_selector));
}

static struct plan_run begin_list(struct writer *writer)
{
    writer->list_number++;
    return (struct plan_run){count_of(writer, PLAN_MEMBERS), 0};
}

// Source code cannot repeat a name in a list, so only the first stays. Returns its place.
static uint32_t add_member(struct writer *writer, struct plan_run *list, name_number name, uint32_t body)
{
    if (writer->listed_in[name] != writer->list_number) {
        writer->listed_in[name] = writer->list_number;
        writer->place_in_list[name] = list->count++;
        append(writer, PLAN_MEMBERS, &(struct plan_member){add_name(writer, name, true), body});
    }
    return writer->place_in_list[name];
}

static struct plan_run add_list(struct writer *writer, struct span source)
{
    struct plan_run list = begin_list(writer);
    for (uint32_t member = source.first; member < source.first + source.count; member++)
        add_member(writer, &list, writer->workload->members[member], member);
    return list;
}

// The runtime calls +load and +initialize by their real names. Apple's also needs +initialize in every root.
static void add_hook(struct writer *writer, struct plan_run *list, const char *hook, bool is_needed)
{
    name_number name = workload_find_name(writer->workload, hook);
    if (is_needed || (name != NO_NAME && writer->listed_in[name] == writer->list_number)) {
        append(writer, PLAN_MEMBERS, &(struct plan_member){add_text(writer, g_strdup(hook)), PLAN_NONE});
        list->count++;
    }
}

static void add_holder(struct writer *writer, enum plan_array array, struct plan_holder holder,
                       const struct span *members)
{
    G_STATIC_ASSERT((int)PLAN_LISTS == (int)MEMBER_KINDS);
    for (int kind = 0; kind < MEMBER_KINDS; kind++) {
        holder.lists[kind] = add_list(writer, members[kind]);
        if (kind == CLASS_METHODS) {
            add_hook(writer, &holder.lists[kind], "load", false);
            add_hook(writer, &holder.lists[kind], "initialize", holder.parent == PLAN_NONE);
        }
    }
    append(writer, array, &holder);
}

static uint32_t add_class(struct writer *writer, uint32_t index)
{
    if (index == NO_CLASS)
        return PLAN_NONE;
    if (writer->planned_class[index] == PLAN_NONE) {
        const struct workload_class *cls = &writer->workload->classes[index];
        uint32_t parent = add_class(writer, cls->superclass);
        writer->planned_class[index] = count_of(writer, PLAN_CLASSES);
        add_holder(writer, PLAN_CLASSES,
                   (struct plan_holder){add_name(writer, cls->name, false), .parent = parent}, cls->members);
    }
    return writer->planned_class[index];
}

// A workload's categories may share a name, so each gets its number.
static void add_category(struct writer *writer, uint32_t index)
{
    const struct workload_category *category = &writer->workload->categories[index];
    g_autofree char *name = exported_name(workload_name(writer->workload, category->name), false);
    add_holder(writer, PLAN_CATEGORIES,
               (struct plan_holder){add_text(writer, g_strdup_printf("%s_%u", name, index)),
                                    .parent = writer->planned_class[category->class_index]},
               category->members);
}

static void add_library(struct writer *writer, uint32_t number)
{
    const struct workload *workload = writer->workload;
    const struct workload_image *image = &workload->images[writer->placement.image_of_library[number]];
    g_hash_table_remove_all(writer->copies);
    char *file = g_strdup_printf("%u-%.40s", number, workload_name(workload, image->name));
    g_strcanon(file, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '-');
    struct plan_library library = {add_text(writer, g_strconcat(file, ".so", NULL)),
                                   .classes.first = count_of(writer, PLAN_CLASSES),
                                   .categories.first = count_of(writer, PLAN_CATEGORIES)};
    g_free(file);
    for (uint32_t index = 0; index < workload->class_count; index++)
        if (writer->placement.of_class[index] == number)
            add_class(writer, index);
    for (uint32_t place = 0; place < workload->category_count; place++) {
        uint32_t index = workload->attach_order[place];
        if (workload->categories[index].class_index != NO_CLASS &&
            writer->placement.of_category[index] == number)
            add_category(writer, index);
    }
    library.classes.count = count_of(writer, PLAN_CLASSES) - library.classes.first;
    library.categories.count = count_of(writer, PLAN_CATEGORIES) - library.categories.first;
    library.references = add_list(writer, image->selector_references);
    append(writer, PLAN_LIBRARIES, &library);
}

static void add_main_library(struct writer *writer)
{
    g_hash_table_remove_all(writer->copies);
    struct plan_library library = {add_text(writer, g_strdup("main.so")), .references = begin_list(writer)};
    for (guint index = 0; index < writer->scenario->questions->len; index++) {
        const struct question *question = scenario_question(writer->scenario, index);
        append(writer, PLAN_MESSAGES,
               &(struct plan_message){.to_class = question->to_class,
                                      .selector =
                                          add_member(writer, &library.references, question->selector, 0)});
    }
    writer->program->header.main_library = count_of(writer, PLAN_LIBRARIES);
    append(writer, PLAN_LIBRARIES, &library);
}

// Takes over `text`, which has the workload's own names, for a person to read.
static uint32_t add_description(const struct writer *writer, char *text)
{
    g_autofree char *taken = text;
    return add_text(writer, printable(taken));
}

static void describe_bodies(const struct writer *writer, const struct span *members, char *text)
{
    uint32_t description = add_description(writer, text);
    for (const struct span *list = members; list <= members + CLASS_METHODS; list++)
        for (uint32_t member = list->first; member < list->first + list->count; member++)
            *PROGRAM_ITEM(writer->program, PLAN_BODIES, uint32_t, member) = description;
}

static void add_descriptions(const struct writer *writer)
{
    const struct workload *workload = writer->workload;
    g_array_set_size(writer->program->arrays[PLAN_BODIES], workload->member_count);
    for (uint32_t index = 0; index < workload->class_count; index++)
        describe_bodies(writer, workload->classes[index].members,
                        g_strdup(workload_name(workload, workload->classes[index].name)));
    for (uint32_t index = 0; index < workload->category_count; index++) {
        const struct workload_category *category = &workload->categories[index];
        describe_bodies(writer, category->members,
                        g_strdup_printf("%s(%s)", workload_name(workload, category->class_name),
                                        workload_name(workload, category->name)));
    }
    for (guint index = 0; index < writer->scenario->questions->len; index++) {
        const struct question *question = scenario_question(writer->scenario, index);
        struct plan_message *message =
            PROGRAM_ITEM(writer->program, PLAN_MESSAGES, struct plan_message, index);
        message->receiver = writer->planned_class[question->class_index];
        message->description = add_description(
            writer, g_strdup_printf("%c[%s %s]", question->to_class ? '+' : '-',
                                    workload_name(workload, workload->classes[question->class_index].name),
                                    workload_name(workload, question->selector)));
    }
}

// A method that is hidden stays hidden, so an answer that is already the final one is not asked for again.
static void add_legs(const struct writer *writer)
{
    const struct scenario *scenario = writer->scenario;
    g_autoptr(Resolver) resolver = resolver_new(writer->workload);
    g_autofree uint32_t *answers = g_new0(uint32_t, scenario->questions->len + 1);
    uint32_t asked = 0;
    for (guint number = 0; number < scenario->legs->len; number++) {
        struct leg leg = g_array_index(scenario->legs, struct leg, number);
        uint32_t first = count_of(writer, PLAN_ANSWERS);
        for (uint32_t index = 0; index < leg.question_end; index++) {
            const struct question *question = scenario_question(scenario, index);
            if (index < asked && answers[index] == question->answers[AFTER_CHANGES])
                continue;
            uint32_t answer = trace_answer(resolver, question, leg.image_end);
            if (index >= asked || answer != answers[index])
                append(writer, PLAN_ANSWERS, &(struct plan_answer){index, answer});
            answers[index] = answer;
        }
        asked = leg.question_end;
        append(writer, PLAN_LEGS,
               &(struct plan_leg){leg.image_end + 1,
                                  leg.question_end,
                                  (uint32_t)leg.send_end,
                                  {first, count_of(writer, PLAN_ANSWERS) - first}});
    }
}

struct program *program_new(const struct scenario *scenario)
{
    const struct workload *workload = scenario->workload;
    struct program *program = g_new0(struct program, 1);
    for (int array = 0; array < PLAN_ARRAYS; array++)
        program->arrays[array] = g_array_new(FALSE, TRUE, (guint)item_bytes[array]);
    g_auto(Placement) placement = placement_new(scenario);
    g_autofree uint32_t *planned_class = g_new(uint32_t, workload->class_count);
    for (uint32_t index = 0; index < workload->class_count; index++)
        planned_class[index] = PLAN_NONE;
    g_autoptr(GHashTable) copies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree uint32_t *listed_in = g_new0(uint32_t, workload->name_count);
    g_autofree uint32_t *place_in_list = g_new0(uint32_t, workload->name_count);
    struct writer writer = {scenario, workload,  program,       placement, planned_class,
                            copies,   listed_in, place_in_list, 0};
    for (uint32_t number = 0; number <= workload->image_count; number++) {
        if (number == scenario->launch_images)
            add_main_library(&writer);
        if (number < workload->image_count)
            add_library(&writer, number);
    }
    add_descriptions(&writer);
    add_legs(&writer);
    program->moved = placement.moved;
    return program;
}

void program_free(struct program *program)
{
    for (int array = 0; array < PLAN_ARRAYS; array++)
        g_array_unref(program->arrays[array]);
    g_free(program);
}

GString *program_pack(const struct program *program)
{
    struct plan header = program->header;
    GString *bytes = g_string_new_len((const char *)&header, sizeof header);
    for (int array = 0; array < PLAN_ARRAYS; array++) {
        while (bytes->len % sizeof(uint64_t) != 0)
            g_string_append_c(bytes, '\0');
        header.arrays[array].offset = bytes->len;
        header.arrays[array].count = program->arrays[array]->len;
        g_string_append_len(bytes, program->arrays[array]->data,
                            (gssize)(program->arrays[array]->len * item_bytes[array]));
    }
    memcpy(bytes->str, &header, sizeof header);
    return bytes;
}
