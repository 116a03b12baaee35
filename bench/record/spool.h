// The shared memory in which recorded processes leave their data for `dispatchbench record`.
// What is stored there outlives the process, so one that is killed loses nothing.
#pragma once

#include <stdatomic.h>
#include <stdint.h>
#include <sys/types.h>

// Holds the path of the spool's file.
#define SPOOL_VARIABLE "DISPATCHBENCH_SPOOL"

enum {
    // The file is sparse: only what is written takes memory.
    SPOOL_HEADER_SIZE = 1 << 16,
    SPOOL_PROCESSES = 64,
    JOURNAL_SIZE = 256 << 20,
    MESSAGE_LIMIT = 4000000,
    // A thread takes a chunk at a time, so threads share nothing on the way of a send.
    CHUNK_WORDS = 256,
    CHUNK_LIMIT = 976562, // at most 250 million sends
    // A send is its message's number, from 1, in one word. A larger number takes two: this flag with the
    // high half, then the low half. Unused words are 0.
    TWO_WORDS = 0x8000
};

struct spool_header {
    atomic_uint process_count;
};

// One for each process that uses Objective-C, after the header.
struct spool {
    char program[256];
    atomic_uint chunk_count;
    atomic_uint journal_size; // covers whole batches of events only
    atomic_uint full;         // a limit was reached, and the recording stops there
    char journal[JOURNAL_SIZE];
    uint16_t chunks[CHUNK_LIMIT][CHUNK_WORDS];
};

// Where a process's spool starts in the file: on a page boundary, whatever the size of a page.
static inline off_t spool_offset(size_t index)
{
    return (off_t)(SPOOL_HEADER_SIZE * (1 + index * (sizeof(struct spool) / SPOOL_HEADER_SIZE + 1)));
}

// An event in the journal is its kind as one byte, a 32-bit number, and two zero-ended strings.
// A change to the graph is a batch that starts with one of the first three kinds.
enum event_kind {
    EVENT_START_MODULE,    // file path
    EVENT_LATE_MODULE,     // file path; the number is the first chunk that follows it
    EVENT_ADDITION,        // a class or method made by the program; the number is as above
    EVENT_CLASS,           // name, superclass or ""
    EVENT_CATEGORY,        // name, class
    EVENT_INSTANCE_METHOD, // these three belong to the last class or category
    EVENT_CLASS_METHOD,
    EVENT_PROTOCOL,
    EVENT_REFERENCE, // selector
    EVENT_MESSAGE,   // receiver, implementer or "" if forwarded; the number is 1 for a class receiver
    EVENT_SELECTOR   // of the oldest message that has none yet
};

enum {
    EVENT_HEADER_SIZE = 1 + sizeof(uint32_t)
};
