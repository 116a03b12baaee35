// Who serves malloc in this process. The loader only warns when a preload fails, and carries on.
#pragma once

#include <stdbool.h>

// The path of the library whose malloc is called.
const char *active_allocator(void);

// `preload` is the library as named in LD_PRELOAD, or NULL for the system's allocator.
bool allocator_is_active(const char *preload);
