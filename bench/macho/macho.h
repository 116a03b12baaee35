// One 64-bit Mach-O image: its load commands, and checked reads by address.
//
// Nothing in the file is trusted. The first bad read sets `error` and every read returns zero or an empty
// string from then on, so callers follow the format's structure and test for failure only in loops.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    MACHO_MOST_SEGMENTS = 255,
    MACHO_SYMBOL_SIZE = 16
};

enum macho_kind {
    MACHO_EXECUTABLE = 2,
    MACHO_LIBRARY = 6,
    MACHO_BUNDLE = 8
};

struct bytes {
    const uint8_t *start;
    uint64_t size;
};

struct macho_segment {
    uint64_t address;
    struct bytes contents, section_headers;
    bool writable;
};

struct macho_section {
    uint64_t address, size;
};

struct macho {
    GError *error;
    struct bytes file; // one architecture's part of a universal file
    const char *architecture;
    enum macho_kind kind;
    const char *install_name; // NULL unless it is a library
    GPtrArray *libraries;     // install names of those that load before it, in link order
    GPtrArray *links;         // the same with the upward links among them
    struct macho_segment segments[MACHO_MOST_SEGMENTS];
    uint32_t segment_count;
    uint64_t header_address;
    uint64_t text_allowance; // bytes of names still to be read, so that work grows only with the file
    struct bytes symbols, symbol_names, bind_opcodes, chained_fixups, external_relocations, export_trie;
};

// Which part of a universal file to read. With no name, arm64 is preferred to x86_64.
struct architecture_choice {
    const char *name;
    bool required;
};

// The names that `architecture_choice` accepts, ended by NULL.
extern const char *const macho_architectures[];

// By its first bytes alone.
bool macho_is_recognized(struct bytes file);
// Also of a universal file, by its first part.
bool macho_is_static_library(struct bytes file);

// Reads the load commands. `file` must outlive `macho`, and every string that is read from it.
void macho_open(struct macho *macho, struct bytes file, struct architecture_choice choice);
void macho_close(struct macho *macho);

// Both keep only the first problem.
void macho_refuse(struct macho *macho, const char *format, ...) G_GNUC_PRINTF(2, 3);
void macho_damaged(struct macho *macho, const char *what, uint64_t place);

// Reads within a range of bytes. `what` names the thing read, for the error.
struct bytes macho_part(struct macho *macho, struct bytes whole, uint64_t offset, uint64_t size,
                        const char *what);
uint64_t macho_number(struct macho *macho, struct bytes whole, uint64_t offset, unsigned width);
const char *macho_text(struct macho *macho, struct bytes whole, uint64_t offset);
// LEB128: seven bits to a byte, lowest first. Moves `offset` past it.
uint64_t macho_packed_number(struct macho *macho, struct bytes whole, uint64_t *offset);

const char *macho_symbol_name(struct macho *macho, uint64_t index);

// The bytes from an address to the end of its segment.
struct bytes macho_at(struct macho *macho, uint64_t address);

// A section of any data segment; its size is 0 if there is none.
struct macho_section macho_section(struct macho *macho, const char *name);
