// The symbols that a Mach-O image offers to others.
#pragma once

#include "macho/macho.h"

// Adds symbol -> address for each one. Names that the file does not hold whole are kept in `names`.
void read_exports(struct macho *macho, GHashTable *exports, GStringChunk *names);
