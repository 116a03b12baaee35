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
    SMALLEST_CACHE_SLOTS = 8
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

// The slots of the tag's lowest number. Numbers are already scattered by their names' hashes, all but the low
// four bits, so these can be cheap.
DB_INLINE uint32_t first_slot_of_tag(uint32_t tag)
{
    return tag ^ tag >> 4;
}

DB_INLINE uint32_t second_slot_of_tag(uint32_t tag)
{
    return (tag * 0x9E3779B1U >> 16 | 1) ^ (first_slot_of_tag(tag) & 1);
}

// The one of the two that is odd or even like `slot`.
DB_INLINE uint32_t slot_like(uint32_t first, uint32_t second, uint32_t slot)
{
    return first ^ ((first ^ second) & -((first ^ slot) & 1));
}

DB_INLINE db_selector make_selector(uint32_t number, uint16_t fingerprint)
{
    uint32_t tag = (uint16_t)number, cycle = number / NUMBERS_PER_TAG_CYCLE;
    uint32_t slots = second_slot_of_tag(tag) << SECOND_SLOT_SHIFT | first_slot_of_tag(tag);
    uint32_t upper = tag << (TAG_SHIFT - FINGERPRINT_SHIFT) | fingerprint;
    return upper * (UINT64_C(1) << FINGERPRINT_SHIFT) | (slots ^ cycle * (2 | 2 << SECOND_SLOT_SHIFT));
}

// `offset` is what the rest of the number did to a slot of the tag's lowest number.
DB_INLINE uint32_t number_from(uint32_t tag, uint32_t offset)
{
    return tag + (uint16_t)offset * (NUMBERS_PER_TAG_CYCLE / 2U);
}

DB_INLINE uint32_t number_of(db_selector selector)
{
    uint32_t tag = (uint32_t)(selector >> TAG_SHIFT);
    return number_from(tag, (uint32_t)selector ^ first_slot_of_tag(tag));
}

// The number of the selector with this tag that has `slot` as one of its two, in a table with this mask.
DB_INLINE uint32_t number_at(uint32_t tag, uint32_t slot, uint32_t mask)
{
    return number_from(tag, (slot_like(first_slot_of_tag(tag), second_slot_of_tag(tag), slot) ^ slot) & mask);
}

DB_INLINE uint32_t fewest_slots(uint32_t number_limit)
{
    uint32_t slots = SMALLEST_CACHE_SLOTS;
    while (slots / 2 * (uint64_t)NUMBERS_PER_TAG_CYCLE < number_limit)
        slots *= 2;
    return slots;
}
