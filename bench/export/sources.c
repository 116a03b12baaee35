#include "export/sources.h"

#include "export/placement.h"
#include "report/folder.h"

// GCC's runtime walks all of its classes for each file, and does work that grows with the square of a file's
// size, so files are of middling size. Compilers are slow on long functions.
enum {
    MOST_HOLDERS_IN_FILE = 256,
    MOST_METHODS_IN_FILE = 2000,
    SELECTORS_IN_FUNCTION = 64
};

// One library's files.
struct unit {
    struct sources *sources;
    const struct program *program;
    const char *folder;
    char *stem;
    GString *text, *prerequisites;
    GHashTable *classes, *protocols, *methods; // that the present file has
    uint32_t files, holders, method_count;
};

void sources_add(struct sources *sources, char *name, GString *contents)
{
    struct folder_file file = {.name = name, .size = contents->len};
    file.contents = g_string_free(contents, FALSE);
    g_ptr_array_add(sources->files, g_memdup2(&file, sizeof file));
}

void sources_free_file(void *file)
{
    g_free((char *)((struct folder_file *)file)->name);
    g_free((char *)((struct folder_file *)file)->contents);
    g_free(file);
}

static const struct plan_library *library_at(const struct program *program, uint32_t index)
{
    return PROGRAM_ITEM(program, PLAN_LIBRARIES, struct plan_library, index);
}

static const struct plan_holder *class_at(const struct program *program, uint32_t index)
{
    return PROGRAM_ITEM(program, PLAN_CLASSES, struct plan_holder, index);
}

static struct plan_member member_at(const struct program *program, struct plan_run list, uint32_t index)
{
    return *PROGRAM_ITEM(program, PLAN_MEMBERS, struct plan_member, list.first + index);
}

static void write_names(GString *text, const struct program *program, struct plan_run list,
                        const char *before, const char *after)
{
    for (uint32_t index = 0; index < list.count; index++)
        g_string_append_printf(text, "%s%s%s", before,
                               program_text(program, member_at(program, list, index).name), after);
}

static GString *new_source(void)
{
    return g_string_new("#include \"image.inc\"\n\n");
}

static void end_file(struct unit *unit)
{
    g_string_append_printf(unit->prerequisites, " $(BUILD)/%s/%s-%u.o", unit->folder, unit->stem,
                           unit->files);
    sources_add(unit->sources, g_strdup_printf("%s/%s-%u.m", unit->folder, unit->stem, unit->files++),
                g_steal_pointer(&unit->text));
    g_hash_table_remove_all(unit->classes);
    g_hash_table_remove_all(unit->protocols);
    g_hash_table_remove_all(unit->methods);
    unit->holders = unit->method_count = 0;
}

// Declares a class, or a category if `category` is set. With `own` NULL it has only a name and a superclass.
static void write_interface(struct unit *unit, uint32_t class_index, const char *category,
                            const struct plan_holder *own)
{
    const struct program *program = unit->program;
    const struct plan_holder *cls = class_at(program, class_index);
    if (!category && !g_hash_table_add(unit->classes, GUINT_TO_POINTER(class_index)))
        return;
    uint32_t needed = category ? class_index : cls->parent;
    if (needed != PLAN_NONE)
        write_interface(unit, needed, NULL, NULL);
    const struct plan_run *lists = own ? own->lists : (const struct plan_run[PLAN_LISTS]){{0}};
    for (uint32_t index = 0; index < lists[PLAN_PROTOCOLS].count; index++) {
        uint32_t name = member_at(program, lists[PLAN_PROTOCOLS], index).name;
        if (g_hash_table_add(unit->protocols, GUINT_TO_POINTER(name)))
            g_string_append_printf(unit->text, "@protocol %s\n@end\n", program_text(program, name));
    }
    g_string_append_printf(unit->text, "%s@interface %s", needed == PLAN_NONE ? "ROOT_CLASS " : "",
                           program_text(program, cls->name));
    if (category)
        g_string_append_printf(unit->text, " (%s)", category);
    else if (needed != PLAN_NONE)
        g_string_append_printf(unit->text, " : %s", program_text(program, class_at(program, needed)->name));
    if (lists[PLAN_PROTOCOLS].count > 0) {
        g_string_append(unit->text, " <");
        write_names(unit->text, program, lists[PLAN_PROTOCOLS], "", ", ");
        g_string_append_c(g_string_truncate(unit->text, unit->text->len - 2), '>');
    }
    g_string_append(unit->text, needed == PLAN_NONE ? " { Class isa; }\n" : "\n");
    write_names(unit->text, program, lists[PLAN_PROPERTIES], "PROPERTY(", ")\n");
    write_names(unit->text, program, lists[PLAN_CLASS_PROPERTIES], "CLASS_PROPERTY(", ")\n");
    g_string_append(unit->text, "@end\n");
}

// Compilers differ in the order that they give one file's categories, so rivals never share a file.
static bool note_methods(const struct unit *unit, const struct plan_holder *category)
{
    bool meets_rival = false;
    for (int side = PLAN_INSTANCE_METHODS; side <= PLAN_CLASS_METHODS; side++)
        for (uint32_t index = 0; index < category->lists[side].count; index++) {
            struct plan_member member = member_at(unit->program, category->lists[side], index);
            if (member.body != PLAN_NONE)
                meets_rival |=
                    !g_hash_table_add(unit->methods, method_key(category->parent, side, member.name));
        }
    return meets_rival;
}

static void write_holder(struct unit *unit, uint32_t class_index, const struct plan_holder *holder,
                         bool is_category)
{
    const struct program *program = unit->program;
    if (unit->holders == MOST_HOLDERS_IN_FILE || unit->method_count >= MOST_METHODS_IN_FILE ||
        (is_category && note_methods(unit, holder))) {
        end_file(unit);
        unit->text = new_source();
        if (is_category)
            note_methods(unit, holder);
    }
    unit->holders++;
    const char *category = is_category ? program_text(program, holder->name) : NULL;
    write_interface(unit, class_index, category, holder);
    g_string_append_printf(unit->text, "@implementation %s",
                           program_text(program, class_at(program, class_index)->name));
    if (category)
        g_string_append_printf(unit->text, " (%s)", category);
    g_string_append_c(unit->text, '\n');
    write_names(unit->text, program, holder->lists[PLAN_PROPERTIES], "DYNAMIC(", ")\n");
    write_names(unit->text, program, holder->lists[PLAN_CLASS_PROPERTIES], "CLASS_DYNAMIC(", ")\n");
    for (int side = PLAN_INSTANCE_METHODS; side <= PLAN_CLASS_METHODS; side++) {
        unit->method_count += holder->lists[side].count;
        for (uint32_t index = 0; index < holder->lists[side].count; index++) {
            struct plan_member member = member_at(program, holder->lists[side], index);
            const char *name = program_text(program, member.name);
            if (member.body == PLAN_NONE)
                g_string_append_printf(unit->text, "+ (void)%s {}\n", name);
            else
                g_string_append_printf(unit->text, "%c (Number)%s { return %u; }\n", "-+"[side], name,
                                       member.body + 1);
        }
    }
    g_string_append(unit->text, "@end\n\n");
}

// Returns how many functions it took.
static uint32_t write_references(GString *text, const struct program *program, struct plan_run list)
{
    uint32_t functions = 0;
    for (uint32_t first = 0; first < list.count; first += SELECTORS_IN_FUNCTION) {
        g_string_append_printf(text, "KEPT void refer_%u(const void *volatile *next)\n{\n", functions++);
        write_names(text, program,
                    (struct plan_run){list.first + first, MIN(SELECTORS_IN_FUNCTION, list.count - first)},
                    "    *next++ = @selector(", ");\n");
        g_string_append(text, "}\n");
    }
    return functions;
}

static void write_link(GString *text, const char *folder, const struct program *program, uint32_t library)
{
    g_string_append_printf(text, " $(BUILD)/%s/%s", folder,
                           program_text(program, library_at(program, library)->file));
}

static void add_library(struct sources *sources, const char *folder, const struct program *program,
                        uint32_t number, uint32_t *library_of_class)
{
    const struct plan_library *library = library_at(program, number);
    const char *file = program_text(program, library->file);
    g_autofree char *stem = g_strndup(file, strcspn(file, "."));
    g_autoptr(GString) prerequisites = g_string_new(NULL);
    g_autoptr(GHashTable) classes = g_hash_table_new(NULL, NULL), protocols = g_hash_table_new(NULL, NULL),
                          methods = g_hash_table_new(NULL, NULL);
    struct unit unit = {sources,       program, folder,    stem,    new_source(),
                        prerequisites, classes, protocols, methods, .files = 0};
    g_autofree bool *is_linked = g_new0(bool, number + 1);
    for (uint32_t index = library->classes.first; index < library->classes.first + library->classes.count;
         index++) {
        const struct plan_holder *cls = class_at(program, index);
        library_of_class[index] = number;
        is_linked[cls->parent == PLAN_NONE ? number : library_of_class[cls->parent]] = true;
        write_holder(&unit, index, cls, false);
    }
    for (uint32_t index = 0; index < library->categories.count; index++) {
        const struct plan_holder *category =
            PROGRAM_ITEM(program, PLAN_CATEGORIES, struct plan_holder, library->categories.first + index);
        is_linked[library_of_class[category->parent]] = true;
        write_holder(&unit, category->parent, category, true);
    }
    write_references(unit.text, program, library->references);
    end_file(&unit);
    // On ELF, a library's categories attach after those of the libraries that it links.
    for (uint32_t other = number; other-- > 0;)
        if (is_linked[other] || (other + 1 == number && number < program->header.main_library))
            write_link(prerequisites, folder, program, other);
    g_string_append_printf(sources->rules, "$(BUILD)/%s/%s:%s | $(ARRIVAL)\n\t$(LINK_LIBRARY)\n", folder,
                           file, prerequisites->str);
}

static GString *selectors_source(const struct program *program, struct plan_run list)
{
    GString *text = g_string_append(new_source(), "ROOT_CLASS @interface Receiver\n");
    write_names(text, program, list, "- (Number)", ";\n");
    g_string_append(text, "@end\n\n");
    uint32_t functions = write_references(text, program, list);
    g_string_append_printf(
        text, "\nstatic const void *selectors[%u];\n\nconst void **sent_selectors(void)\n{\n", list.count);
    for (uint32_t index = 0; index < functions; index++)
        g_string_append_printf(text, "    refer_%u(selectors + %u);\n", index, index * SELECTORS_IN_FUNCTION);
    return g_string_append(text, "    return selectors;\n}\n");
}

void sources_add_program(struct sources *sources, const char *folder, const struct program *program)
{
    uint32_t main_library = (uint32_t)program->header.main_library,
             count = program->arrays[PLAN_LIBRARIES]->len;
    g_autofree uint32_t *library_of_class = g_new0(uint32_t, program->arrays[PLAN_CLASSES]->len + 1);
    for (uint32_t number = 0; number < count; number++)
        if (number != main_library)
            add_library(sources, folder, program, number, library_of_class);
    sources_add(sources, g_strconcat(folder, "/selectors.m", NULL),
                selectors_source(program, library_at(program, main_library)->references));
    sources_add(sources, g_strconcat(folder, "/plan.bin", NULL), program_pack(program));

    // Under Apple's runtime, the library that is linked first attaches last.
    GString *rules = sources->rules;
    g_string_append_printf(rules, "%s_LINKED =", folder);
    for (uint32_t number = main_library; number-- > 0;)
        write_link(rules, folder, program, number);
    g_string_append_printf(rules, "\n%s_LATE =", folder);
    for (uint32_t number = main_library + 1; number < count; number++)
        write_link(rules, folder, program, number);
    g_string_append_printf(rules,
                           "\n$(BUILD)/%s/launch: $(PLAYER) $(BUILD)/program/launched.o "
                           "$(BUILD)/%s/selectors.o $(%s_LINKED)\n\t$(LINK_PROGRAM)\n\n",
                           folder, folder, folder);
}
