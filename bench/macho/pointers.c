// Linkers have had three ways to say "this word points into another image": external relocations (up to
// Mac OS X 10.5), bind opcodes, and chained fixups. The first two become one table. A chained word
// describes itself, so it is decoded when read and the chains are never walked.
#include "macho/pointers.h"

#include "macho/exports.h"

enum {
    RELOCATION_SIZE = 8
};

enum bind_opcode {
    DONE = 0x00,
    SET_LIBRARY = 0x10,
    SET_LIBRARY_LONG = 0x20,
    SET_LIBRARY_SPECIAL = 0x30,
    SET_SYMBOL = 0x40,
    SET_TYPE = 0x50,
    SET_ADDEND = 0x60,
    SET_SEGMENT_AND_OFFSET = 0x70,
    ADVANCE = 0x80,
    BIND = 0x90,
    BIND_AND_ADVANCE = 0xa0,
    BIND_AND_ADVANCE_SCALED = 0xb0,
    BIND_TIMES_SKIPPING = 0xc0,
    THREADED = 0xd0
};

enum chain_format {
    CHAIN_ARM64E = 1,
    CHAIN_64 = 2,
    CHAIN_64_OFFSET = 6,
    CHAIN_ARM64E_OFFSET = 9,
    CHAIN_ARM64E_OFFSET_WIDE = 12
};

struct bind_machine {
    struct pointers *pointers;
    uint64_t next; // offset in the opcodes
    uint64_t address;
    uint64_t binds_left;
    const char *symbol;
};

static uint64_t low_bits(uint64_t word, unsigned count)
{
    return word & ((UINT64_C(1) << count) - 1);
}

static void read_relocations(struct pointers *pointers)
{
    struct macho *macho = pointers->macho;
    uint64_t base = 0; // of the first writable segment
    for (uint32_t index = macho->segment_count; index-- > 0;) {
        if (macho->segments[index].writable)
            base = macho->segments[index].address;
    }
    for (uint64_t at = 0; at < macho->external_relocations.size; at += RELOCATION_SIZE) {
        uint64_t entry = macho_number(macho, macho->external_relocations, at, RELOCATION_SIZE);
        g_hash_table_insert(pointers->binds, GSIZE_TO_POINTER(base + low_bits(entry, 32)),
                            (gpointer)macho_symbol_name(macho, low_bits(entry >> 32, 24)));
    }
}

static uint64_t next_byte(struct bind_machine *machine)
{
    struct macho *macho = machine->pointers->macho;
    return macho_number(macho, macho->bind_opcodes, machine->next++, 1);
}

static uint64_t next_number(struct bind_machine *machine)
{
    struct macho *macho = machine->pointers->macho;
    return macho_packed_number(macho, macho->bind_opcodes, &machine->next);
}

static void bind_run(struct bind_machine *machine, uint64_t count, uint64_t gap)
{
    struct macho *macho = machine->pointers->macho;
    if (count > machine->binds_left || !machine->symbol) {
        macho_damaged(macho, "an impossible bind is in the table of binds at byte", machine->next);
        return;
    }
    machine->binds_left -= count;
    for (; count > 0 && macho_at(macho, machine->address).start; count--) {
        g_hash_table_insert(machine->pointers->binds, GSIZE_TO_POINTER(machine->address),
                            (gpointer)machine->symbol);
        machine->address += sizeof(uint64_t) + gap;
    }
}

static void run_opcode(struct bind_machine *machine, uint64_t opcode, uint64_t operand)
{
    struct macho *macho = machine->pointers->macho;
    switch (opcode) {
    case DONE:
        machine->next = macho->bind_opcodes.size;
        break;
    case SET_LIBRARY:
    case SET_LIBRARY_SPECIAL:
    case SET_TYPE:
        break;
    case SET_LIBRARY_LONG:
    case SET_ADDEND:
        next_number(machine);
        break;
    case SET_SYMBOL:
        machine->symbol = macho_text(macho, macho->bind_opcodes, machine->next);
        machine->next += strlen(machine->symbol) + 1;
        break;
    case SET_SEGMENT_AND_OFFSET:
        machine->address = macho->segments[operand].address + next_number(machine);
        break;
    case ADVANCE:
        machine->address += next_number(machine);
        break;
    case BIND:
        bind_run(machine, 1, 0);
        break;
    case BIND_AND_ADVANCE:
        bind_run(machine, 1, next_number(machine));
        break;
    case BIND_AND_ADVANCE_SCALED:
        bind_run(machine, 1, operand * sizeof(uint64_t));
        break;
    case BIND_TIMES_SKIPPING: {
        uint64_t count = next_number(machine);
        bind_run(machine, count, next_number(machine));
        break;
    }
    case THREADED:
        macho_refuse(macho,
                     "uses the threaded binds of early arm64e, which cannot be read; try --arch arm64");
        break;
    default:
        macho_damaged(macho, "an unknown opcode is in the table of binds at byte", machine->next - 1);
    }
}

static void read_binds(struct pointers *pointers)
{
    struct macho *macho = pointers->macho;
    struct bind_machine machine = {.pointers = pointers, .binds_left = macho->file.size / sizeof(uint64_t)};
    while (machine.next < macho->bind_opcodes.size && !macho->error) {
        uint64_t byte = next_byte(&machine);
        run_opcode(&machine, byte & 0xf0, byte & 0x0f);
    }
}

// Each segment names its format, but the loader requires them all to agree.
static unsigned read_chain_format(struct macho *macho)
{
    struct bytes fixups = macho->chained_fixups;
    uint64_t starts = macho_number(macho, fixups, 4, 4);
    uint64_t segment_count = macho_number(macho, fixups, starts, 4);
    for (uint64_t index = 0; index < segment_count && !macho->error; index++) {
        uint64_t offset = macho_number(macho, fixups, starts + 4 + 4 * index, 4);
        if (offset != 0)
            return (unsigned)macho_number(macho, fixups, starts + offset + 6, 2);
    }
    return CHAIN_64; // the image has no pointers at all
}

static void read_chained_header(struct pointers *pointers)
{
    struct macho *macho = pointers->macho;
    struct bytes fixups = macho->chained_fixups;
    uint64_t import_format = macho_number(macho, fixups, 20, 4);
    unsigned format = read_chain_format(macho);
    bool known = format == CHAIN_64 || format == CHAIN_64_OFFSET || format == CHAIN_ARM64E ||
                 format == CHAIN_ARM64E_OFFSET || format == CHAIN_ARM64E_OFFSET_WIDE;
    uint64_t version = macho_number(macho, fixups, 0, 4), compression = macho_number(macho, fixups, 24, 4);
    if (!known || version != 0 || compression != 0 || import_format < 1 || import_format > 3) {
        macho_refuse(macho, "damaged, or uses an unknown kind of chained fixups (pointer format %u)", format);
        return;
    }
    pointers->chain_format = format;
    pointers->import_size = 2U << import_format;
    pointers->imports =
        macho_part(macho, fixups, macho_number(macho, fixups, 8, 4),
                   macho_number(macho, fixups, 16, 4) * pointers->import_size, "the table of imports");
    pointers->import_names = macho_number(macho, fixups, 12, 4);
}

void pointers_open(struct pointers *pointers, struct macho *macho)
{
    *pointers = (struct pointers){.macho = macho,
                                  .exports = g_hash_table_new(g_str_hash, g_str_equal),
                                  .export_names = g_string_chunk_new(4096),
                                  .binds = g_hash_table_new(NULL, NULL)};
    read_exports(macho, pointers->exports, pointers->export_names);
    read_relocations(pointers);
    read_binds(pointers);
    if (macho->chained_fixups.size > 0)
        read_chained_header(pointers);
}

void pointers_close(struct pointers *pointers)
{
    g_hash_table_unref(pointers->exports);
    g_string_chunk_free(pointers->export_names);
    g_hash_table_unref(pointers->binds);
}

// An image may bind to its own symbol, so that another image could replace it.
static struct pointer bound_to(const struct pointers *pointers, const char *symbol)
{
    uint64_t address = GPOINTER_TO_SIZE(g_hash_table_lookup(pointers->exports, symbol));
    return (struct pointer){address, address ? NULL : symbol};
}

static struct pointer imported(const struct pointers *pointers, uint64_t index)
{
    struct macho *macho = pointers->macho;
    uint64_t at = index * pointers->import_size;
    uint64_t name = pointers->import_size == 16 ? macho_number(macho, pointers->imports, at + 4, 4)
                                                : macho_number(macho, pointers->imports, at, 4) >> 9;
    return bound_to(pointers, macho_text(macho, macho->chained_fixups, pointers->import_names + name));
}

static struct pointer decode_chained(const struct pointers *pointers, uint64_t word)
{
    unsigned format = pointers->chain_format;
    uint64_t header = pointers->macho->header_address;
    uint64_t base = format == CHAIN_64 || format == CHAIN_ARM64E ? 0 : header;
    if (format == CHAIN_64 || format == CHAIN_64_OFFSET)
        return word >> 63 ? imported(pointers, low_bits(word, 24))
                          : (struct pointer){.address = base + low_bits(word, 36)};
    if (word >> 62 & 1)
        return imported(pointers, low_bits(word, format == CHAIN_ARM64E_OFFSET_WIDE ? 24 : 16));
    bool is_signed = word >> 63;
    return (struct pointer){.address = is_signed ? header + low_bits(word, 32) : base + low_bits(word, 43)};
}

struct pointer pointer_at(const struct pointers *pointers, uint64_t address)
{
    struct macho *macho = pointers->macho;
    uint64_t word = macho_number(macho, macho_at(macho, address), 0, 8);
    if (pointers->chain_format && word != 0)
        return decode_chained(pointers, word);
    const uint8_t *symbol = g_hash_table_lookup(pointers->binds, GSIZE_TO_POINTER(address));
    if (!symbol || macho->error)
        return (struct pointer){.address = word};
    // Reading the name again charges it to the allowance.
    return bound_to(pointers, macho_text(macho, macho->file, (uint64_t)(symbol - macho->file.start)));
}
