#include "contenders/layout.h"

#include "workload/made_up.h"

enum {
    HEAP_SPACERS = 64
};

static uint64_t layout_seed;

GRand *layout_stream(const char *purpose)
{
    return layout_seed == PLAIN_LAYOUT ? NULL : random_stream(layout_seed, purpose);
}

uint32_t layout_number(const char *purpose, uint32_t limit)
{
    g_autoptr(GRand) random = layout_stream(purpose);
    return random ? random_below(random, limit) : 0;
}

// The spacers have many sizes, because most allocators keep each size apart.
void layout_choose(uint64_t seed)
{
    static void *spacers[HEAP_SPACERS];
    layout_seed = seed;
    g_autoptr(GRand) random = layout_stream("heap");
    for (size_t index = 0; random && index < HEAP_SPACERS; index++)
        spacers[index] = g_realloc(spacers[index], 1 + random_below(random, 16U << index % 12));
}
