#include "sites/nearby_memory.h"

#include <errno.h>
#include <stdint.h>
#include <sys/mman.h>

enum {
    STEP = 1 << 20
};

// Without MAP_FIXED the address is a hint, which the kernel takes only if the place is free.
static void *map_at(uintptr_t address, size_t bytes)
{
    void *mapping = mmap((void *)address, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping != MAP_FAILED && mapping != (void *)address)
        munmap(mapping, bytes);
    return mapping == (void *)address ? mapping : NULL;
}

void *map_nearby(const void *target, size_t bytes, size_t reach)
{
    uintptr_t centre = (uintptr_t)target - (uintptr_t)target % STEP;
    size_t span = bytes + STEP - bytes % STEP;
    for (size_t distance = 0; distance + span + STEP <= reach; distance += STEP) {
        void *mapping = centre > distance + span ? map_at(centre - distance - span, bytes) : NULL;
        if (mapping || (mapping = map_at(centre + STEP + distance, bytes)))
            return mapping;
    }
    errno = ENOMEM;
    return NULL;
}
