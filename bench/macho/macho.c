#include "macho/macho.h"

#include "support/error.h"

#include <inttypes.h>

// As they read in little-endian order. A universal file's header is big-endian.
#define MAGIC_64 0xfeedfacfU
#define MAGIC_32 0xfeedfaceU
#define MAGIC_UNIVERSAL 0xbebafecaU
#define MAGIC_UNIVERSAL_64 0xbfbafecaU
#define MAGIC_ARCHIVE 0x72613c21U
#define MAGIC_ZIP 0x04034b50U
#define FLAG_IN_SHARED_CACHE 0x80000000U
#define COMMAND_REQUIRED_BY_LOADER 0x80000000U

enum {
    CPU_X86_64 = 0x01000007,
    CPU_ARM64 = 0x0100000c,
    SUBTYPE_ARM64E = 2,
    HEADER_SIZE = 32,
    OLDEST_JAVA_VERSION = 45,
    SEGMENT_COMMAND_SIZE = 72,
    SECTION_HEADER_SIZE = 80,
    SECTION_NAME_SIZE = 16,
    PROTECTION_WRITE = 2,
    TEXT_PER_FILE_BYTE = 64, // real files need less than 1
    USE_MARKER = 0x1a741800, // in place of a timestamp, says that a library command ends with flags
    USE_UPWARD = 4
};

enum load_command {
    SYMBOL_TABLE = 0x02,
    DYNAMIC_SYMBOL_TABLE = 0x0b,
    LOAD_LIBRARY = 0x0c,
    LIBRARY_IDENTITY = 0x0d,
    LOAD_WEAK_LIBRARY = 0x18,
    SEGMENT = 0x19,
    REEXPORT_LIBRARY = 0x1f,
    ENCRYPTION = 0x21,
    LOADER_INFO = 0x22,
    LOAD_UPWARD_LIBRARY = 0x23,
    ENCRYPTION_64 = 0x2c,
    EXPORT_TRIE = 0x33,
    CHAINED_FIXUPS = 0x34
};

const char *const macho_architectures[] = {"arm64", "arm64e", "x86_64", NULL};

void macho_refuse(struct macho *macho, const char *format, ...)
{
    if (macho->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    macho->error = g_error_new_valist(BENCH_ERROR, STATUS_BAD_INPUT, format, arguments);
    va_end(arguments);
}

void macho_damaged(struct macho *macho, const char *what, uint64_t place)
{
    macho_refuse(macho, "damaged: %s 0x%" PRIx64, what, place);
}

static uint64_t file_offset(const struct macho *macho, struct bytes whole, uint64_t offset)
{
    return (whole.start ? (uint64_t)(whole.start - macho->file.start) : 0) + offset;
}

struct bytes macho_part(struct macho *macho, struct bytes whole, uint64_t offset, uint64_t size,
                        const char *what)
{
    if (macho->error || size == 0)
        return (struct bytes){0};
    if (offset <= whole.size && size <= whole.size - offset)
        return (struct bytes){whole.start + offset, size};
    macho_refuse(macho, "damaged or cut short: %s at offset 0x%" PRIx64 " runs past the end of its data",
                 what, file_offset(macho, whole, offset));
    return (struct bytes){0};
}

uint64_t macho_number(struct macho *macho, struct bytes whole, uint64_t offset, unsigned width)
{
    struct bytes field = macho_part(macho, whole, offset, width, "a field");
    uint64_t value = 0;
    if (field.start)
        memcpy(&value, field.start, width);
    return GUINT64_FROM_LE(value);
}

const char *macho_text(struct macho *macho, struct bytes whole, uint64_t offset)
{
    const char *text = (const char *)macho_part(macho, whole, offset, 1, "a name").start;
    if (!text)
        return "";
    const char *end = memchr(text, 0, MIN(whole.size - offset, macho->text_allowance));
    if (!end) {
        macho_damaged(macho, "a name with no end starts at offset", file_offset(macho, whole, offset));
        return "";
    }
    macho->text_allowance -= (uint64_t)(end - text) + 1;
    return text;
}

uint64_t macho_packed_number(struct macho *macho, struct bytes whole, uint64_t *offset)
{
    uint64_t value = 0, byte = 0x80;
    for (unsigned shift = 0; byte & 0x80 && shift < 64; shift += 7) {
        byte = macho_number(macho, whole, (*offset)++, 1);
        value |= (byte & 0x7f) << shift;
    }
    return value;
}

const char *macho_symbol_name(struct macho *macho, uint64_t index)
{
    return macho_text(macho, macho->symbol_names,
                      macho_number(macho, macho->symbols, index * MACHO_SYMBOL_SIZE, 4));
}

struct bytes macho_at(struct macho *macho, uint64_t address)
{
    for (uint32_t index = 0; index < macho->segment_count && !macho->error; index++) {
        const struct macho_segment *segment = &macho->segments[index];
        uint64_t offset = address - segment->address;
        if (address != 0 && offset < segment->contents.size)
            return (struct bytes){segment->contents.start + offset, segment->contents.size - offset};
    }
    macho_damaged(macho, "a pointer leads outside the file's data, to address", address);
    return (struct bytes){0};
}

struct macho_section macho_section(struct macho *macho, const char *name)
{
    for (uint32_t index = 0; index < macho->segment_count; index++) {
        struct bytes headers = macho->segments[index].section_headers;
        for (uint64_t at = 0; at < headers.size; at += SECTION_HEADER_SIZE) {
            if (strncmp((const char *)headers.start + at, name, SECTION_NAME_SIZE) == 0)
                return (struct macho_section){macho_number(macho, headers, at + 32, 8),
                                              macho_number(macho, headers, at + 40, 8)};
        }
    }
    return (struct macho_section){0};
}

static const char *architecture_name(uint64_t cpu, uint64_t subtype)
{
    if (cpu == CPU_ARM64)
        return (subtype & 0xffffff) == SUBTYPE_ARM64E ? "arm64e" : "arm64";
    return cpu == CPU_X86_64 ? "x86_64" : NULL;
}

static uint64_t big_endian(struct macho *macho, struct bytes whole, uint64_t offset, unsigned width)
{
    return GUINT64_SWAP_LE_BE(macho_number(macho, whole, offset, width)) >> (64 - 8 * width);
}

// Narrows `macho->file` to one architecture, if the file holds it.
static bool take_slice(struct macho *macho, unsigned width, const char *wanted)
{
    uint64_t entry_size = width == 8 ? 32 : 20;
    struct bytes table = macho_part(macho, macho->file, 8, big_endian(macho, macho->file, 4, 4) * entry_size,
                                    "the table of architectures");
    for (uint64_t at = 0; at < table.size; at += entry_size) {
        const char *name =
            architecture_name(big_endian(macho, table, at, 4), big_endian(macho, table, at + 4, 4));
        if (name && g_strcmp0(name, wanted) == 0) {
            macho->file = macho_part(macho, macho->file, big_endian(macho, table, at + 8, width),
                                     big_endian(macho, table, at + 8 + width, width), name);
            return true;
        }
    }
    return false;
}

static uint64_t magic(struct macho *macho)
{
    return macho->file.size < 4 ? 0 : macho_number(macho, macho->file, 0, 4);
}

static bool is_universal(struct macho *macho)
{
    return magic(macho) == MAGIC_UNIVERSAL || magic(macho) == MAGIC_UNIVERSAL_64;
}

bool macho_is_recognized(struct bytes file)
{
    struct macho macho = {.file = file};
    if (file.size < 8)
        return false;
    // A Java class starts like a universal file, with its version in place of the count of parts.
    return magic(&macho) == MAGIC_64 || magic(&macho) == MAGIC_32 ||
           (is_universal(&macho) && big_endian(&macho, file, 4, 4) < OLDEST_JAVA_VERSION);
}

bool macho_is_static_library(struct bytes file)
{
    struct macho macho = {.file = file};
    uint64_t start =
        is_universal(&macho) ? big_endian(&macho, file, 16, magic(&macho) == MAGIC_UNIVERSAL ? 4 : 8) : 0;
    bool is_archive = macho_number(&macho, file, start, 4) == MAGIC_ARCHIVE;
    g_clear_error(&macho.error);
    return is_archive;
}

static void choose_slice(struct macho *macho, struct architecture_choice choice)
{
    if (!is_universal(macho))
        return;
    unsigned width = magic(macho) == MAGIC_UNIVERSAL ? 4 : 8;
    bool found = take_slice(macho, width, choice.name);
    for (const char *const *name = macho_architectures; *name && !found && !choice.required; name++)
        found = take_slice(macho, width, *name);
    if (!found)
        macho_refuse(macho, "this universal file has no %s code",
                     choice.required ? choice.name : "64-bit arm64 or x86_64");
}

static void read_header(struct macho *macho, struct architecture_choice choice)
{
    if (magic(macho) == MAGIC_32)
        macho_refuse(macho, "a 32-bit Mach-O file; only 64-bit ones can be read");
    else if (magic(macho) == MAGIC_ARCHIVE)
        macho_refuse(macho, "a static library; import the app or dynamic library that links it");
    else if (magic(macho) == MAGIC_ZIP)
        macho_refuse(macho, "a zip archive; unzip it and import the .app or .framework folder inside");
    else if (magic(macho) != MAGIC_64)
        macho_refuse(macho, "not a Mach-O file");

    struct bytes header = macho_part(macho, macho->file, 0, HEADER_SIZE, "the header");
    macho->architecture =
        architecture_name(macho_number(macho, header, 4, 4), macho_number(macho, header, 8, 4));
    if (!macho->architecture)
        macho_refuse(macho, "built for a processor other than arm64 or x86_64");
    else if (choice.required && strcmp(choice.name, macho->architecture) != 0)
        macho_refuse(macho, "has no %s code, only %s", choice.name, macho->architecture);

    uint64_t kind = macho_number(macho, header, 12, 4);
    if (kind == MACHO_EXECUTABLE || kind == MACHO_LIBRARY || kind == MACHO_BUNDLE)
        macho->kind = (enum macho_kind)kind;
    else
        macho_refuse(macho, "not a linked executable, library or bundle (an object file or a dSYM?)");
    if (macho_number(macho, header, 24, 4) & FLAG_IN_SHARED_CACHE)
        macho_refuse(macho, "taken from a dyld shared cache, so its names lie outside the file");
}

static void read_segment(struct macho *macho, struct bytes command)
{
    if (macho->segment_count == MACHO_MOST_SEGMENTS) {
        macho_refuse(macho, "has more than the limit of %d segments", MACHO_MOST_SEGMENTS);
        return;
    }
    struct macho_segment *segment = &macho->segments[macho->segment_count++];
    uint64_t offset = macho_number(macho, command, 40, 8);
    segment->address = macho_number(macho, command, 24, 8);
    segment->contents =
        macho_part(macho, macho->file, offset, macho_number(macho, command, 48, 8), "a segment");
    segment->writable = macho_number(macho, command, 60, 4) & PROTECTION_WRITE;
    segment->section_headers =
        macho_part(macho, command, SEGMENT_COMMAND_SIZE,
                   macho_number(macho, command, 64, 4) * SECTION_HEADER_SIZE, "a table of sections");
    if (offset == 0 && segment->contents.size > 0)
        macho->header_address = segment->address;
}

// The table whose file offset is at `field` of a command, followed by its count.
static struct bytes linked_table(struct macho *macho, struct bytes command, uint64_t field,
                                 uint64_t entry_size, const char *what)
{
    return macho_part(macho, macho->file, macho_number(macho, command, field, 4),
                      macho_number(macho, command, field + 4, 4) * entry_size, what);
}

static const char *library_name(struct macho *macho, struct bytes command)
{
    return macho_text(macho, command, macho_number(macho, command, 8, 4));
}

// An upward link says that the other library loads later. Its older form has a command of its own.
static bool links_upward(struct macho *macho, struct bytes command)
{
    return macho_number(macho, command, 12, 4) == USE_MARKER &&
           macho_number(macho, command, 24, 4) & USE_UPWARD;
}

static void read_command(struct macho *macho, struct bytes command)
{
    switch (macho_number(macho, command, 0, 4) & ~COMMAND_REQUIRED_BY_LOADER) {
    case SEGMENT:
        read_segment(macho, command);
        break;
    case SYMBOL_TABLE:
        macho->symbols = linked_table(macho, command, 8, MACHO_SYMBOL_SIZE, "the symbol table");
        macho->symbol_names = linked_table(macho, command, 16, 1, "the table of symbol names");
        break;
    case DYNAMIC_SYMBOL_TABLE:
        macho->external_relocations = linked_table(macho, command, 64, 8, "the table of relocations");
        break;
    case LOADER_INFO:
        macho->bind_opcodes = linked_table(macho, command, 16, 1, "the table of binds");
        macho->export_trie = linked_table(macho, command, 40, 1, "the table of exports");
        break;
    case EXPORT_TRIE:
        macho->export_trie = linked_table(macho, command, 8, 1, "the table of exports");
        break;
    case CHAINED_FIXUPS:
        macho->chained_fixups = linked_table(macho, command, 8, 1, "the table of chained fixups");
        break;
    case LIBRARY_IDENTITY:
        macho->install_name = library_name(macho, command);
        break;
    case LOAD_LIBRARY:
    case LOAD_WEAK_LIBRARY:
    case REEXPORT_LIBRARY:
        if (!links_upward(macho, command))
            g_ptr_array_add(macho->libraries, (gpointer)library_name(macho, command));
        G_GNUC_FALLTHROUGH;
    case LOAD_UPWARD_LIBRARY:
        g_ptr_array_add(macho->links, (gpointer)library_name(macho, command));
        break;
    case ENCRYPTION:
    case ENCRYPTION_64:
        if (macho_number(macho, command, 16, 4) != 0)
            macho_refuse(macho, "encrypted, as App Store downloads are; import the app as you built it");
        break;
    default:
        break;
    }
}

void macho_open(struct macho *macho, struct bytes file, struct architecture_choice choice)
{
    *macho = (struct macho){.file = file,
                            .text_allowance = file.size * TEXT_PER_FILE_BYTE,
                            .libraries = g_ptr_array_new(),
                            .links = g_ptr_array_new()};
    choose_slice(macho, choice);
    read_header(macho, choice);
    struct bytes commands = macho_part(macho, macho->file, HEADER_SIZE,
                                       macho_number(macho, macho->file, 20, 4), "the table of load commands");
    uint64_t at = 0;
    for (uint64_t left = macho_number(macho, macho->file, 16, 4); left > 0 && !macho->error; left--) {
        uint64_t size = macho_number(macho, commands, at + 4, 4);
        if (size < 8)
            macho_damaged(macho, "a load command is too short at offset", HEADER_SIZE + at);
        read_command(macho, macho_part(macho, commands, at, size, "a load command"));
        at += size;
    }
    if (at != commands.size || macho->segment_count == 0)
        macho_damaged(macho, "the load commands stop early, at offset", HEADER_SIZE + at);
}

void macho_close(struct macho *macho)
{
    g_clear_error(&macho->error);
    g_ptr_array_unref(macho->libraries);
    g_ptr_array_unref(macho->links);
}
