// Compares 16 bytes at once. Only the step from a comparison to a bit mask depends on the processor.
#pragma once

#include <dispatchbench/strategy.h>
#include <string.h>

typedef uint8_t byte_vector __attribute__((vector_size(16)));
typedef uint16_t pair_vector __attribute__((vector_size(16)));

// A set of bytes of a vector, with one bit for each that is in it.
typedef uint64_t byte_set;

#if defined(__x86_64__)
#include <emmintrin.h>
enum {
    BITS_PER_BYTE = 1
};
#define EVEN_BYTES UINT64_C(0x5555)

DB_INLINE byte_set bytes_where(byte_vector comparison)
{
    return (uint32_t)_mm_movemask_epi8((__m128i)comparison);
}
#elif defined(__aarch64__)
#include <arm_neon.h>
enum {
    BITS_PER_BYTE = 4
};
#define EVEN_BYTES UINT64_C(0x0101010101010101)

DB_INLINE byte_set bytes_where(byte_vector comparison)
{
    return (uint64_t)vshrn_n_u16((uint16x8_t)comparison, 4) & UINT64_C(0x1111111111111111);
}
#else
#error "tuned needs x86-64 or AArch64"
#endif

DB_INLINE byte_vector load_vector(const void *address)
{
    byte_vector vector;
    memcpy(&vector, address, sizeof vector);
    return vector;
}

DB_INLINE byte_set bytes_equal(byte_vector vector, uint8_t value)
{
    return bytes_where((byte_vector)(vector == value));
}

DB_INLINE byte_vector compare_pairs(const uint16_t *pairs, uint16_t value)
{
    return (byte_vector)((pair_vector)load_vector(pairs) == value);
}

// The first byte of each of eight 16-bit numbers that equals `value`.
DB_INLINE byte_set pairs_equal(const uint16_t *pairs, uint16_t value)
{
    return bytes_where(compare_pairs(pairs, value)) & EVEN_BYTES;
}

DB_INLINE uint32_t first_byte(byte_set set)
{
    return (uint32_t)__builtin_ctzll(set) / BITS_PER_BYTE;
}

DB_INLINE byte_set without_first(byte_set set)
{
    return set & (set - 1);
}
