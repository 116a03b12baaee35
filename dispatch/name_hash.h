// The hash of a name, wherever objc4 does not dictate another.
//
// Hashing names is much of a launch, and a general-purpose hash spends most of that mispredicting branches on
// the length. This one takes 48 bytes at a time, enough for nine selectors in ten, and masks off whatever
// follows the name. Like strlen, it reads past the end but never into another page.
#pragma once

#include "simd.h"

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

DB_INLINE uint64_t fold_block(const char *block, const char *mask, uint64_t seed)
{
    pair_vector sum = (pair_vector)(load_vector(block) & load_vector(mask)) +
                      (pair_vector)(load_vector(block + 16) & load_vector(mask + 16)) *
                          (pair_vector){0x9E37, 0x79B9, 0x7F4B, 0x7C15, 0xBF59, 0x476D, 0x1CE5, 0xE5B9} +
                      (pair_vector)(load_vector(block + 32) & load_vector(mask + 32)) *
                          (pair_vector){0xC2B3, 0xAE3D, 0x27D5, 0xEB4F, 0xFF51, 0xAFD7, 0xED55, 0x8CCD};
    uint64_t words[2];
    memcpy(words, &sum, sizeof words);
    __uint128_t product = (__uint128_t)(words[0] ^ seed) * (words[1] ^ UINT64_C(0xD6E8FEB86659FD93));
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

__attribute__((cold, noinline)) static const char *copy_block(char *block, const char *name)
{
    return strncpy(block, name, HASH_BLOCK_BYTES);
}

DB_INLINE uint64_t db_seeded_name_hash(const char *name, uint64_t seed)
{
    static const _Alignas(64) uint64_t ones_then_zeros[2 * HASH_BLOCK_BYTES / 8] = {
        UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    for (uint64_t hash = UINT64_C(0x9E3779B97F4A7C15) ^ seed;; name += HASH_BLOCK_BYTES) {
        char copy[HASH_BLOCK_BYTES];
        const char *block = name;
        if (!MAY_READ_PAST_NAMES ||
            DB_UNLIKELY((uintptr_t)name % SMALLEST_PAGE_BYTES > SMALLEST_PAGE_BYTES - HASH_BLOCK_BYTES))
            block = copy_block(copy, name);
        uint64_t ends = bytes_equal(load_vector(block), 0) | bytes_equal(load_vector(block + 16), 0) << 16 |
                        (uint64_t)bytes_equal(load_vector(block + 32), 0) << 32;
        uint32_t length = first_lane(ends | UINT64_C(1) << HASH_BLOCK_BYTES);
        const char *mask = (const char *)ones_then_zeros + (HASH_BLOCK_BYTES - length);
        hash = fold_block(block, mask, hash);
        if (DB_LIKELY(ends))
            return hash;
    }
}

DB_INLINE uint64_t db_name_hash(const char *name)
{
    return db_seeded_name_hash(name, 0);
}
