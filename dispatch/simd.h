// Compares 16 bytes at once. Only the two steps from a comparison to a bit mask depend on the processor.
#pragma once

#include <dispatchbench/strategy.h>
#include <string.h>

typedef uint8_t byte_vector __attribute__((vector_size(16)));
typedef uint16_t pair_vector __attribute__((vector_size(16)));
typedef uint32_t word_vector __attribute__((vector_size(16)));

#if defined(__x86_64__)
#include <emmintrin.h>

// Bit N is set if lane N of the comparison is true.
DB_INLINE uint32_t lanes_where(byte_vector comparison)
{
    return (uint32_t)_mm_movemask_epi8((__m128i)comparison);
}

// Two comparisons of eight lanes as one of sixteen.
DB_INLINE byte_vector join_comparisons(pair_vector low, pair_vector high)
{
    return (byte_vector)_mm_packs_epi16((__m128i)low, (__m128i)high);
}
#elif defined(__aarch64__)
#include <arm_neon.h>

DB_INLINE uint32_t lanes_where(byte_vector comparison)
{
    uint8x16_t bits = comparison & (byte_vector){1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    return vaddvq_u16(vreinterpretq_u16_u8(vzip1q_u8(bits, vextq_u8(bits, bits, 8))));
}

DB_INLINE byte_vector join_comparisons(pair_vector low, pair_vector high)
{
    return vuzp1q_u8((uint8x16_t)low, (uint8x16_t)high);
}
#else
#error "The vector code is written for x86-64 and AArch64"
#endif

DB_INLINE byte_vector load_vector(const void *address)
{
    byte_vector vector;
    memcpy(&vector, address, sizeof vector);
    return vector;
}

DB_INLINE uint32_t bytes_equal(byte_vector vector, uint8_t value)
{
    // Spreading a whole word is shorter than spreading a byte, which gcc may even take through memory.
    uint32_t word = value * 0x01010101U;
    return lanes_where((byte_vector)(vector == (byte_vector)(word_vector){word, word, word, word}));
}

// Which of the eight 16-bit numbers at `low`, then the eight at `high`, equal `value`.
DB_INLINE uint32_t pairs_equal(const uint16_t *low, const uint16_t *high, uint16_t value)
{
    return lanes_where(join_comparisons((pair_vector)((pair_vector)load_vector(low) == value),
                                        (pair_vector)((pair_vector)load_vector(high) == value)));
}

DB_INLINE uint32_t first_lane(uint64_t lanes)
{
    return (uint32_t)__builtin_ctzll(lanes);
}

DB_INLINE uint32_t without_first(uint32_t lanes)
{
    return lanes & (lanes - 1);
}
