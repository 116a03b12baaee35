// The hash of a name, wherever objc4 does not dictate another.
#pragma once

#define XXH_INLINE_ALL
#include <string.h>
#include <xxhash.h>

static inline uint64_t db_name_hash(const char *name)
{
    return XXH3_64bits(name, strlen(name));
}
