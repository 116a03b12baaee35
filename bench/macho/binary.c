// Follows the __objc_ sections to the structures that Apple's runtime reads at load.
#include "macho/binary.h"

#include "macho/pointers.h"

#include <inttypes.h>

// Byte offsets of fields.
enum {
    WORD = 8,
    CLASS_METACLASS = 0,
    CLASS_SUPERCLASS = 8,
    CLASS_DATA = 32,
    DATA_NAME = 24,
    DATA_METHODS = 32,
    DATA_PROTOCOLS = 40,
    DATA_PROPERTIES = 64,
    CATEGORY_NAME = 0,
    CATEGORY_CLASS = 8,
    CATEGORY_MEMBERS = 16, // five lists, in the order of enum member_kind
    PROTOCOL_NAME = 8,
    LIST_ENTRIES = 8
};

#define LIST_SIZE_BITS 0x0000fffcU
#define LIST_IS_RELATIVE 0x80000000U
#define CLASS_DATA_FLAGS UINT64_C(7) // two of them mark Swift classes
#define DATA_IS_ROOT 0x2U
#define IMAGE_HAS_CLASS_PROPERTIES 0x40U
#define STUB_CLASS_MARK 1U
#define CLASS_SYMBOL_PREFIX "_OBJC_CLASS_$_"

// Swift fills in a generic or resilient superclass at run time, and leaves a null pointer in the file.
#define UNKNOWN_SUPERCLASS "UnknownSwiftSuperclass"

struct reader {
    struct macho macho;
    struct pointers pointers;
    struct binary *binary;
    GHashTable *class_names;   // by address
    bool has_class_properties; // older compilers leave that field out of categories
};

static uint64_t number_at(struct reader *reader, uint64_t address, unsigned width)
{
    return macho_number(&reader->macho, macho_at(&reader->macho, address), 0, width);
}

// The target of a pointer that can only be null or lead into this file.
static uint64_t follow(struct reader *reader, uint64_t address)
{
    struct pointer pointer = pointer_at(&reader->pointers, address);
    if (pointer.symbol)
        macho_damaged(&reader->macho, "class data points into another image at address", address);
    return pointer.address;
}

static const char *checked_name(struct reader *reader, const char *name, uint64_t address)
{
    if (!*name || !g_utf8_validate(name, -1, NULL))
        macho_damaged(&reader->macho, "an empty name, or one that is not UTF-8, is used at address", address);
    return name;
}

static const char *name_behind(struct reader *reader, uint64_t address)
{
    struct bytes text = macho_at(&reader->macho, follow(reader, address));
    return checked_name(reader, macho_text(&reader->macho, text, 0), address);
}

typedef const char *entry_reader(struct reader *reader, uint64_t entry);

static const char *relative_method_name(struct reader *reader, uint64_t entry)
{
    int64_t distance = (int32_t)number_at(reader, entry, 4);
    return name_behind(reader, entry + (uint64_t)distance); // by way of a selector reference
}

static const char *protocol_name(struct reader *reader, uint64_t entry)
{
    struct pointer protocol = pointer_at(&reader->pointers, entry);
    if (!protocol.symbol)
        return name_behind(reader, protocol.address + PROTOCOL_NAME);
    const char *name = strstr(protocol.symbol, "_$_");
    return checked_name(reader, name ? name + 3 : protocol.symbol, entry);
}

static struct span read_names(struct reader *reader, uint64_t first, uint64_t count, uint64_t step,
                              entry_reader *read_entry)
{
    GPtrArray *names = reader->binary->names;
    struct span span = {.first = names->len};
    // Every entry takes at least a word of the file, unless lists overlap.
    if (count > reader->macho.file.size / 4 - names->len)
        macho_damaged(&reader->macho, "a list with more entries than the file could hold is at address",
                      first);
    for (; span.count < count && !reader->macho.error; span.count++)
        g_ptr_array_add(names, (gpointer)read_entry(reader, first + span.count * step));
    return span;
}

static struct span read_list(struct reader *reader, uint64_t field, enum member_kind kind)
{
    uint64_t list = follow(reader, field);
    if (!list)
        return (struct span){0};
    if (kind == PROTOCOLS)
        return read_names(reader, list + LIST_ENTRIES, number_at(reader, list, WORD), WORD, protocol_name);

    uint64_t header = number_at(reader, list, 4), count = number_at(reader, list + 4, 4);
    bool relative = header & LIST_IS_RELATIVE;
    if (count > 0 && (header & LIST_SIZE_BITS) < (relative ? 12 : 2 * WORD))
        macho_damaged(&reader->macho, "a list whose entries are too small is at address", list);
    return read_names(reader, list + LIST_ENTRIES, count, header & LIST_SIZE_BITS,
                      relative ? relative_method_name : name_behind);
}

static uint64_t class_data(struct reader *reader, uint64_t class)
{
    return follow(reader, class + CLASS_DATA) & ~CLASS_DATA_FLAGS;
}

// A stub stands for a Swift class that is laid out at run time. Only its symbol, if any, names it.
static const char *stub_name(struct reader *reader, uint64_t stub)
{
    const char *exported = g_hash_table_lookup(reader->class_names, GSIZE_TO_POINTER(stub));
    if (exported)
        return checked_name(reader, g_string_chunk_insert_const(reader->binary->made_up_names, exported),
                            stub);
    g_autofree char *name = g_strdup_printf("SwiftClass_%" PRIx64 "@%s", stub, reader->binary->name);
    return g_string_chunk_insert_const(reader->binary->made_up_names, name);
}

static struct class_reference read_reference(struct reader *reader, uint64_t field)
{
    struct pointer class = pointer_at(&reader->pointers, field);
    if (class.symbol) {
        checked_name(reader, class_name_of_symbol(class.symbol), field);
        return (struct class_reference){.symbol = class.symbol};
    }
    uint64_t address = class.address & ~(uint64_t)STUB_CLASS_MARK;
    if (!address)
        return (struct class_reference){0};
    if (number_at(reader, address + CLASS_METACLASS, WORD) == STUB_CLASS_MARK)
        return (struct class_reference){.name = stub_name(reader, address)};
    return (struct class_reference){.name = name_behind(reader, class_data(reader, address) + DATA_NAME)};
}

static bool refers(struct class_reference reference)
{
    return reference.name || reference.symbol;
}

static void read_class(struct reader *reader, uint64_t address)
{
    uint64_t data = class_data(reader, address);
    uint64_t metaclass_data = class_data(reader, follow(reader, address + CLASS_METACLASS));
    struct declaration class = {.name = name_behind(reader, data + DATA_NAME)};
    class.base = read_reference(reader, address + CLASS_SUPERCLASS);
    if (!refers(class.base) && !(number_at(reader, data, 4) & DATA_IS_ROOT))
        class.base.name = UNKNOWN_SUPERCLASS;
    class.members[INSTANCE_METHODS] = read_list(reader, data + DATA_METHODS, INSTANCE_METHODS);
    class.members[CLASS_METHODS] = read_list(reader, metaclass_data + DATA_METHODS, CLASS_METHODS);
    class.members[PROTOCOLS] = read_list(reader, data + DATA_PROTOCOLS, PROTOCOLS);
    class.members[PROPERTIES] = read_list(reader, data + DATA_PROPERTIES, PROPERTIES);
    class.members[CLASS_PROPERTIES] = read_list(reader, metaclass_data + DATA_PROPERTIES, CLASS_PROPERTIES);
    g_array_append_val(reader->binary->classes, class);
    g_hash_table_insert(reader->class_names, GSIZE_TO_POINTER(address), (gpointer) class.name);
}

static void read_category(struct reader *reader, uint64_t address)
{
    // Swift and the linker leave some categories unnamed.
    uint64_t name = follow(reader, address + CATEGORY_NAME);
    bool named = name && number_at(reader, name, 1) != 0;
    struct declaration category = {.name = named ? name_behind(reader, address + CATEGORY_NAME)
                                                 : reader->binary->name};
    category.base = read_reference(reader, address + CATEGORY_CLASS);
    for (enum member_kind kind = 0; kind < MEMBER_KINDS; kind++) {
        if (kind != CLASS_PROPERTIES || reader->has_class_properties)
            category.members[kind] = read_list(reader, address + CATEGORY_MEMBERS + kind * WORD, kind);
    }
    if (refers(category.base)) // the runtime also skips a category with no class
        g_array_append_val(reader->binary->categories, category);
}

static void read_section(struct reader *reader, const char *name, void (*read)(struct reader *, uint64_t))
{
    struct macho_section section = macho_section(&reader->macho, name);
    if (section.size > 0)
        macho_part(&reader->macho, macho_at(&reader->macho, section.address), 0, section.size, name);
    for (uint64_t at = 0; at < section.size && !reader->macho.error; at += WORD)
        read(reader, follow(reader, section.address + at));
}

// Swift exports a class under symbols that are not its name, so they are matched by address.
static void name_exported_classes(struct reader *reader)
{
    GHashTableIter exports;
    g_hash_table_iter_init(&exports, reader->pointers.exports);
    for (gpointer symbol, address; g_hash_table_iter_next(&exports, &symbol, &address);) {
        gpointer name = g_hash_table_lookup(reader->class_names, address);
        if (name)
            g_hash_table_insert(reader->binary->exported_classes,
                                g_string_chunk_insert(reader->binary->made_up_names, symbol),
                                g_string_chunk_insert(reader->binary->made_up_names, name));
    }
}

static void read_metadata(struct reader *reader)
{
    GHashTableIter exports;
    g_hash_table_iter_init(&exports, reader->pointers.exports);
    for (gpointer symbol, address; g_hash_table_iter_next(&exports, &symbol, &address);) {
        if (g_str_has_prefix(symbol, CLASS_SYMBOL_PREFIX))
            g_hash_table_insert(reader->class_names, address, (gpointer)class_name_of_symbol(symbol));
    }
    struct macho_section info = macho_section(&reader->macho, "__objc_imageinfo");
    reader->has_class_properties =
        info.size > 0 && number_at(reader, info.address + 4, 4) & IMAGE_HAS_CLASS_PROPERTIES;
    read_section(reader, "__objc_classlist", read_class);
    read_section(reader, "__objc_catlist", read_category);
    read_section(reader, "__objc_catlist2", read_category);
    name_exported_classes(reader);
    struct macho_section references = macho_section(&reader->macho, "__objc_selrefs");
    reader->binary->selector_references =
        read_names(reader, references.address, references.size / WORD, WORD, name_behind);
}

struct binary *binary_read(const char *path, GBytes *contents, struct architecture_choice choice,
                           GError **error)
{
    size_t size;
    const uint8_t *start = g_bytes_get_data(contents, &size);
    struct reader reader = {.binary = g_new(struct binary, 1), .class_names = g_hash_table_new(NULL, NULL)};
    macho_open(&reader.macho, (struct bytes){start, size}, choice);
    pointers_open(&reader.pointers, &reader.macho);
    *reader.binary = (struct binary){.name = g_filename_display_basename(path),
                                     .contents = g_bytes_ref(contents),
                                     .made_up_names = g_string_chunk_new(256),
                                     .architecture = reader.macho.architecture,
                                     .install_name = reader.macho.install_name,
                                     .kind = reader.macho.kind,
                                     .libraries = g_ptr_array_ref(reader.macho.libraries),
                                     .links = g_ptr_array_ref(reader.macho.links),
                                     .classes = g_array_new(FALSE, FALSE, sizeof(struct declaration)),
                                     .categories = g_array_new(FALSE, FALSE, sizeof(struct declaration)),
                                     .names = g_ptr_array_new(),
                                     .exported_classes = g_hash_table_new(g_str_hash, g_str_equal)};
    read_metadata(&reader);
    if (reader.macho.error) {
        g_propagate_prefixed_error(error, g_steal_pointer(&reader.macho.error), "%s: ", path);
        g_clear_pointer(&reader.binary, binary_free);
    }
    g_hash_table_unref(reader.class_names);
    pointers_close(&reader.pointers);
    macho_close(&reader.macho);
    return reader.binary;
}

void binary_free(struct binary *binary)
{
    g_free(binary->name);
    g_bytes_unref(binary->contents);
    g_string_chunk_free(binary->made_up_names);
    g_ptr_array_unref(binary->libraries);
    g_ptr_array_unref(binary->links);
    g_array_unref(binary->classes);
    g_array_unref(binary->categories);
    g_ptr_array_unref(binary->names);
    g_hash_table_unref(binary->exported_classes);
    g_free(binary);
}

const char *class_name_of_symbol(const char *symbol)
{
    return g_str_has_prefix(symbol, CLASS_SYMBOL_PREFIX) ? symbol + strlen(CLASS_SYMBOL_PREFIX) : symbol;
}
