// The hash of a name, wherever objc4 does not dictate another.
//
// Hashing names is much of a launch, and a general-purpose hash spends most of that mispredicting branches on
// the length. This one takes 48 bytes at a time, enough for nine selectors in ten, and masks off whatever
// follows the name. Like strlen, it reads past the end but never into another page.
#pragma once

#include "vectors.h"

enum {
    HASH_BLOCK_BYTES = 48,
    SMALLEST_PAGE_BYTES = 4096
};

// Sanitizers would object to reading past the name, so their builds always take the copying path.
#ifdef DB_SANITIZED
#define MAY_READ_PAST_NAMES false
#else
#define MAY_READ_PAST_NAMES true
#endif

DB_INLINE uint64_t load_word(const void *address)
{
    uint64_t word;
    memcpy(&word, address, sizeof word);
    return word;
}

DB_INLINE uint64_t mix_words(const char *bytes, const char *mask, uint64_t first_key, uint64_t second_key)
{
    __uint128_t product = (__uint128_t)((load_word(bytes) & load_word(mask)) ^ first_key) *
                          ((load_word(bytes + 8) & load_word(mask + 8)) ^ second_key);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

__attribute__((cold, noinline)) static const char *copy_block(char *block, const char *name)
{
    return strncpy(block, name, HASH_BLOCK_BYTES);
}

DB_INLINE uint64_t db_name_hash(const char *name)
{
    static const _Alignas(64) uint64_t ones_then_zeros[2 * HASH_BLOCK_BYTES / 8] = {
        UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    for (uint64_t hash = UINT64_C(0x9E3779B97F4A7C15);; name += HASH_BLOCK_BYTES) {
        char copy[HASH_BLOCK_BYTES];
        const char *block = name;
        if (!MAY_READ_PAST_NAMES ||
            DB_UNLIKELY((uintptr_t)name % SMALLEST_PAGE_BYTES > SMALLEST_PAGE_BYTES - HASH_BLOCK_BYTES))
            block = copy_block(copy, name);
        uint64_t ends = bytes_equal(load_vector(block), 0) | bytes_equal(load_vector(block + 16), 0) << 16 |
                        (uint64_t)bytes_equal(load_vector(block + 32), 0) << 32;
        uint32_t length = first_lane(ends | UINT64_C(1) << HASH_BLOCK_BYTES);
        const char *mask = (const char *)ones_then_zeros + (HASH_BLOCK_BYTES - length);
        hash = mix_words(block, mask, hash, UINT64_C(0xD6E8FEB86659FD93)) +
               mix_words(block + 16, mask + 16, UINT64_C(0xBF58476D1CE4E5B9), UINT64_C(0x94D049BB133111EB)) +
               mix_words(block + 32, mask + 32, UINT64_C(0xC2B2AE3D27D4EB4F), UINT64_C(0xFF51AFD7ED558CCD));
        if (DB_LIKELY(ends))
            return (hash ^ hash >> 32) * UINT64_C(0xC4CEB9FE1A85EC53) ^ hash >> 40;
    }
}
