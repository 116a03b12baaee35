// What the pointers in a Mach-O image will hold once the loader has fixed them up.
#pragma once

#include "macho/macho.h"

// A place in this image, a symbol of another image, or neither: a null pointer.
struct pointer {
    uint64_t address;
    const char *symbol;
};

struct pointers {
    struct macho *macho;
    GHashTable *exports; // symbol -> address
    GStringChunk *export_names;
    GHashTable *binds; // address -> symbol, in files without chained fixups
    unsigned chain_format;
    struct bytes imports;
    unsigned import_size;
    uint64_t import_names; // offset in the chained fixups
};

void pointers_open(struct pointers *pointers, struct macho *macho);
void pointers_close(struct pointers *pointers);

struct pointer pointer_at(const struct pointers *pointers, uint64_t address);
