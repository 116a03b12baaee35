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
    NUMBERS_PER_TAG_CYCLE = 1 << 16
};

DB_INLINE uint16_t fingerprint_of_hash(uint64_t hash)
{
    uint16_t fingerprint = (uint16_t)(hash >> 8);
    return (uint16_t)(fingerprint + !fingerprint);
}

DB_INLINE uint16_t fingerprint_of(db_selector selector)
{
    return (uint16_t)(selector >> FINGERPRINT_SHIFT);
}

// Both slots of the tag's lowest number. Numbers are already scattered by their names' hashes, all but the low
// four bits, so this can be cheap.
DB_INLINE uint32_t slots_of_tag(uint32_t tag)
{
    uint32_t first = tag ^ tag >> 4, second = tag * 0x9E3779B1U >> 17;
    return (2 * second + (~first & 1)) << SECOND_SLOT_SHIFT | first;
}

// Of the two slots in a selector's bits, the one that is odd or even like `slot`, with the bits above it.
DB_INLINE uint32_t slot_like(uint64_t slots, uint32_t slot)
{
    return (uint32_t)(slots >> ((slots ^ slot) & 1) * SECOND_SLOT_SHIFT);
}

DB_INLINE db_selector make_selector(uint32_t number, uint16_t fingerprint)
{
    uint32_t cycle = number / NUMBERS_PER_TAG_CYCLE;
    return (db_selector)number << TAG_SHIFT | (db_selector)fingerprint << FINGERPRINT_SHIFT |
           (slots_of_tag((uint16_t)number) ^ cycle * (2 | 2 << SECOND_SLOT_SHIFT));
}

// The number of the selector with this tag that has `slot` as one of its two, in a table with this mask.
DB_INLINE uint32_t number_at(uint32_t tag, uint32_t slot, uint32_t mask)
{
    uint32_t lowest = slot_like(slots_of_tag(tag), slot);
    return tag + (uint16_t)((lowest ^ slot) & mask) / 2U * NUMBERS_PER_TAG_CYCLE;
}

DB_INLINE uint32_t number_of(db_selector selector)
{
    return number_at((uint32_t)(selector >> TAG_SHIFT), (uint32_t)selector, UINT16_MAX);
}

DB_INLINE uint32_t fewest_slots(uint32_t number_limit)
{
    uint32_t slots = 2;
    while (slots / 2 * (uint64_t)NUMBERS_PER_TAG_CYCLE < number_limit)
        slots *= 2;
    return slots;
}
