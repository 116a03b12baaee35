// tuned's selectors by name, at five bytes a slot: one byte of hash, and the name's address squeezed into
// four.
//
// A selector's number is the slot that it sits in, so slots never move. When a segment is full, another as
// large as all before it is added. The launch sizes the first, so most programs have one or two.
#pragma once

#include "selector.h"

enum {
    GROUP_SLOTS = sizeof(byte_vector),
    SMALLEST_SEGMENT = 256,
    MOST_SEGMENTS = 23, // the numbers then fill 30 bits
    MOST_NUMBERS = 1 << 30,
    REGISTRATION_BATCH = 32,
    WAS_CACHED = 0x80, // in a slot's mark; the other bits are hash, and 0 for no selector

    // A squeezed address is the index of an aligned window of the address space, and an offset in it.
    WINDOW_BITS = 20,
    MOST_WINDOWS = 1 << (32 - WINDOW_BITS),
    WINDOW_STEP = 16
};

struct segment {
    uint8_t *marks;
    uint32_t *names;
    uint32_t first_number, slots;
};

struct selector_table {
    uint32_t segment_count, number_limit;
    uint32_t room; // in the last segment, which alone takes new names
    uint32_t window_count, last_window;
    uintptr_t *windows;
    struct segment segments[MOST_SEGMENTS];
};

DB_INLINE const char *expand_address(const struct selector_table *table, uint32_t squeezed)
{
    return (const char *)(table->windows[squeezed >> WINDOW_BITS] + squeezed % (1U << WINDOW_BITS));
}

static size_t window_bytes(uint32_t count)
{
    return (count + WINDOW_STEP - 1) / WINDOW_STEP * WINDOW_STEP * sizeof(uintptr_t);
}

static bool move_to_window(db_heap *heap, struct selector_table *table, uintptr_t window)
{
    uint32_t index = 0;
    while (index < table->window_count && table->windows[index] != window)
        index++;
    if (index == table->window_count) {
        uintptr_t *windows = table->windows;
        if (index % WINDOW_STEP == 0)
            windows = index < MOST_WINDOWS
                          ? db_reallocate(heap, windows, window_bytes(index), window_bytes(index + 1))
                          : NULL;
        if (!windows)
            return false;
        table->windows = windows;
        table->windows[table->window_count++] = window;
    }
    table->last_window = index;
    return true;
}

DB_INLINE uintptr_t window_of(const char *name)
{
    return (uintptr_t)name >> WINDOW_BITS << WINDOW_BITS;
}

DB_INLINE uint8_t mark_of_hash(uint64_t hash)
{
    uint8_t mark = hash % WAS_CACHED;
    return (uint8_t)(mark + !mark);
}

DB_INLINE uint32_t home_group(const struct segment *segment, uint64_t hash)
{
    return (uint32_t)((hash >> 32) * (segment->slots / GROUP_SLOTS) >> 32) * GROUP_SLOTS;
}

// True with the name's slot, or false with the empty slot where it would go.
DB_INLINE bool find_in_segment(const struct selector_table *table, const struct segment *segment,
                               const char *name, uint64_t hash, uint32_t *slot)
{
    for (uint32_t group = home_group(segment, hash);;
         group = group + GROUP_SLOTS < segment->slots ? group + GROUP_SLOTS : 0) {
        byte_vector marks = load_vector(segment->marks + group);
        for (uint32_t alike = bytes_equal(marks & (WAS_CACHED - 1), mark_of_hash(hash)); alike;
             alike = without_first(alike)) {
            *slot = group + first_lane(alike);
            if (strcmp(expand_address(table, segment->names[*slot]), name) == 0)
                return true;
        }
        uint32_t empty = bytes_equal(marks, 0);
        if (DB_LIKELY(empty)) {
            *slot = group + first_lane(empty);
            return false;
        }
    }
}

// The name's number if it is in one of the oldest segments, or 0.
static uint32_t find_number(const struct selector_table *table, uint32_t segment_count, const char *name,
                            uint64_t hash)
{
    for (uint32_t index = 0, slot; index < segment_count; index++)
        if (find_in_segment(table, &table->segments[index], name, hash, &slot))
            return table->segments[index].first_number + slot;
    return 0;
}

DB_INLINE const struct segment *segment_of(const struct selector_table *table, uint32_t number)
{
    const struct segment *segment = table->segments;
    while (DB_UNLIKELY(number - segment->first_number >= segment->slots))
        segment++;
    return segment;
}

DB_INLINE const char *name_of_number(const struct selector_table *table, uint32_t number)
{
    const struct segment *segment = segment_of(table, number);
    return expand_address(table, segment->names[number - segment->first_number]);
}

DB_INLINE uint8_t *mark_of_number(const struct selector_table *table, uint32_t number)
{
    const struct segment *segment = segment_of(table, number);
    return &segment->marks[number - segment->first_number];
}

static size_t segment_bytes(size_t slots)
{
    return slots * (sizeof(uint8_t) + sizeof(uint32_t));
}

static bool add_segment(db_heap *heap, struct selector_table *table, size_t expected)
{
    size_t slots = (expected * 16 / 15 / GROUP_SLOTS + 1) * GROUP_SLOTS;
    slots = slots > table->number_limit ? slots : table->number_limit;
    slots = slots > SMALLEST_SEGMENT ? slots : SMALLEST_SEGMENT;
    uint8_t *marks =
        table->number_limit + slots <= MOST_NUMBERS ? db_allocate(heap, segment_bytes(slots)) : NULL;
    if (!marks)
        return false;
    memset(marks, 0, slots);

    // Tag 0 means an empty cache entry, so those numbers get a mark that is neither empty nor any name's.
    for (size_t slot = (uint16_t)-table->number_limit; slot < slots; slot += NUMBERS_PER_TAG_CYCLE)
        marks[slot] = WAS_CACHED;
    table->segments[table->segment_count++] =
        (struct segment){marks, (uint32_t *)(marks + slots), table->number_limit, (uint32_t)slots};
    table->number_limit += (uint32_t)slots;
    table->room = (uint32_t)slots / 16 * 15;
    return true;
}

// Readies the table to take this new name. `expected` counts it and those on their way.
static bool make_room_for(db_heap *heap, struct selector_table *table, const char *name, size_t expected)
{
    return (table->room || add_segment(heap, table, expected)) &&
           move_to_window(heap, table, window_of(name));
}

// Replaces names by selectors until one needs make_room_for, and returns how many it replaced. Working on
// copies of the table's fields keeps them in registers.
DB_INLINE size_t register_run(struct selector_table *table, db_selector *references, const uint64_t *hashes,
                              size_t count)
{
    const struct segment last = table->segments[table->segment_count - 1];
    const uintptr_t window = table->windows[table->last_window];
    const uint32_t window_bits = table->last_window << WINDOW_BITS, older_segments = table->segment_count - 1;
    uint32_t room = table->room;
    size_t done = 0;
    for (; done < count; done++) {
        const char *name = (const char *)references[done];
        uint64_t hash = hashes[done];
        uint32_t slot,
            number = DB_UNLIKELY(older_segments) ? find_number(table, older_segments, name, hash) : 0;
        if (!number) {
            if (!find_in_segment(table, &last, name, hash, &slot)) {
                if (DB_UNLIKELY(!room || window_of(name) != window))
                    break;
                room--;
                last.marks[slot] = mark_of_hash(hash);
                last.names[slot] = window_bits | (uint32_t)((uintptr_t)name - window);
            }
            number = last.first_number + slot;
        }
        references[done] = make_selector(number, fingerprint_of_hash(hash));
    }
    table->room = room;
    return done;
}

// Returns how many names it replaced by selectors: all, unless memory ran out. Hashing a batch first lets
// the table's cache misses overlap.
static size_t register_names(db_heap *heap, struct selector_table *table, db_selector *references,
                             size_t count, size_t expected, uint64_t seed)
{
    if (!table->window_count && !make_room_for(heap, table, (const char *)references[0], expected))
        return 0;
    for (size_t done = 0; done < count;) {
        size_t batch = count - done < REGISTRATION_BATCH ? count - done : REGISTRATION_BATCH;
        uint64_t hashes[REGISTRATION_BATCH];
        const struct segment first = table->segments[0];
        for (size_t index = 0; index < batch; index++) {
            __builtin_prefetch((void *)references[smaller_of(done + index + REGISTRATION_BATCH, count - 1)]);
            hashes[index] = db_seeded_name_hash((const char *)references[done + index], seed);
            __builtin_prefetch(first.marks + home_group(&first, hashes[index]));
            __builtin_prefetch(first.names + home_group(&first, hashes[index]), 1);
        }
        for (const uint64_t *hash = hashes; batch;) {
            size_t run = register_run(table, references + done, hash, batch);
            done += run, hash += run, batch -= run;
            if (batch && !make_room_for(heap, table, (const char *)references[done], expected - done))
                return done;
        }
    }
    return count;
}

static void release_selector_table(db_heap *heap, struct selector_table *table)
{
    for (uint32_t index = 0; index < table->segment_count; index++)
        db_free(heap, table->segments[index].marks, segment_bytes(table->segments[index].slots));
    db_free(heap, table->windows, window_bytes(table->window_count));
}
