// The layout: where names, method bodies and heap blocks lie, and how names hash. Luck in these can move a
// time by more than a design does, so each round draws one, and every contender in the round gets the same.
#pragma once

#include <glib.h>
#include <stdint.h>

// Nothing is moved or shuffled. A process starts with this one, and counts are taken in it.
#define PLAIN_LAYOUT 0

// Holds for whatever this process builds from now on.
void layout_choose(uint64_t seed);

// The layout's numbers for one purpose, or NULL in the plain layout.
GRand *layout_stream(const char *purpose);

// The first of those, below `limit`, or 0 in the plain layout.
uint32_t layout_number(const char *purpose, uint32_t limit);
