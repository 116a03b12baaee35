// tuned's selector: a 64-bit value that points at nothing, and carries all that a send or a search needs.
//
//   bits 63-48  tag          the low 16 bits of its number, never 0
//   bits 47-32  fingerprint  16 bits of its name's hash, never 0
//   bits 31-16  second slot  \ where it may sit in a class's cache: a hash of the tag,
//   bits 15-0   first slot   / xor twice the rest of the number; one is odd and one even
//
// A cache entry keeps only the tag. The slot that it sits in gives back the rest of the number, provided that
// the table has at least `fewest_slots`. So an entry is one word however many selectors there are.
#pragma once

#include "../../name_hash.h"

#include <dispatchbench/strategy.h>

enum {
    TAG_SHIFT = 48,
    FINGERPRINT_SHIFT = 32,
    SECOND_SLOT_SHIFT = 16,
    NUMBERS_PER_TAG_CYCLE = 1 << 16,
    SMALLEST_CACHE_SLOTS = 4
};

DB_INLINE uintptr_t smaller_of(uintptr_t one, uintptr_t other)
{
    return one < other ? one : other;
}

DB_INLINE uint16_t fingerprint_of_hash(uint64_t hash)
{
    uint16_t fingerprint = (uint16_t)(hash >> 8);
    return (uint16_t)(fingerprint + !fingerprint);
}

DB_INLINE uint16_t fingerprint_of(db_selector selector)
{
    return (uint16_t)(selector >> FINGERPRINT_SHIFT);
}

DB_INLINE uint32_t tag_of(uintptr_t selector_or_entry)
{
    return (uint32_t)(selector_or_entry >> TAG_SHIFT);
}

// The first slot of the tag's lowest number. Numbers are already scattered by their names' hashes, all but
// the low four bits, so this can be cheap.
DB_INLINE uint32_t first_slot_of_tag(uint32_t tag)
{
    return tag ^ tag >> 4;
}

// Its xor leads from either slot to the other, so an entry can be moved without knowing its selector.
DB_INLINE uint32_t step_of_tag(uint32_t tag)
{
    return tag * 0x9E3779B1U >> 16 | 1;
}

DB_INLINE db_selector make_selector(uint32_t number, uint16_t fingerprint)
{
    uint32_t tag = (uint16_t)number, first = first_slot_of_tag(tag) ^ number / NUMBERS_PER_TAG_CYCLE * 2;
    uint32_t upper = tag << (TAG_SHIFT - FINGERPRINT_SHIFT) | fingerprint;
    return upper * (UINT64_C(1) << FINGERPRINT_SHIFT) | (first ^ step_of_tag(tag)) << SECOND_SLOT_SHIFT |
           first;
}

DB_INLINE uint32_t number_of(db_selector selector)
{
    uint32_t tag = tag_of(selector);
    return tag + (uint16_t)(selector ^ first_slot_of_tag(tag)) * (NUMBERS_PER_TAG_CYCLE / 2U);
}

DB_INLINE uint32_t fewest_slots(uint32_t number_limit)
{
    uint32_t slots = SMALLEST_CACHE_SLOTS;
    while (slots / 2 * (uint64_t)NUMBERS_PER_TAG_CYCLE < number_limit)
        slots *= 2;
    return slots;
}
