#pragma once

#include <stddef.h>

// Maps zeroed, writable pages as near to `target` as there is room, and all within `reach` of it. NULL, with
// errno set, if there is none.
void *map_nearby(const void *target, size_t bytes, size_t reach);
