// The shared memory in which recorded processes leave their data for `dispatchbench record`.
// What is stored there outlives the process, so one that is killed loses nothing.
#pragma once

#include <stdatomic.h>
#include <stdint.h>
#include <sys/types.h>

// Holds the path of the file with the spool_header.
#define SPOOL_VARIABLE "DISPATCHBENCH_SPOOL"

enum {
    SPOOL_PROCESSES = 64,
    MESSAGE_LIMIT = 4000000,
    CALL_LIMIT = 4000000, // a call is one message from one place in the code
    // A thread takes a chunk at a time, so threads share nothing on the way of a send.
    CHUNK_WORDS = 256,
    CHUNK_LIMIT = 976562, // at most 250 million sends
    // A send is its call's number, from 1, in one word. A larger number takes two: this flag with the
    // high half, then the low half. Unused words are 0.
    TWO_WORDS = 0x8000,
    // A spool's file is sparse: only what is written takes memory. It is smaller under `ulimit -f`.
    SPOOL_SIZE = 768 << 20,
    SMALLEST_SPOOL = 64 << 10,
    SPOOL_PAGE = 4096,
    PROGRAM_NAME_SIZE = 256
};

struct spool_header {
    atomic_uint process_count;
    int files[SPOOL_PROCESSES]; // each spool's descriptor, beside the header's under /proc
};

// One for each program that uses Objective-C. A process has several if it calls exec.
struct spool {
    char program[PROGRAM_NAME_SIZE];
    pid_t process;
    atomic_uint chunk_count;
    atomic_uint journal_size; // covers whole batches of events only
    atomic_uint full;         // a limit was reached, and the recording stops there

    // What is not in the recording.
    char successor[PROGRAM_NAME_SIZE]; // the program that the process became by exec
    char first_child[PROGRAM_NAME_SIZE];
    atomic_uint child_count, fork_count; // programs started, and forks that sent messages

    // CPU time, in nanoseconds.
    uint64_t process_time;              // the latest reading, which includes the recorder's
    uint64_t batch_time;                // the recorder's, off the usual way of a send
    uint64_t sample_time, sample_sends; // what the usual way took for some sends

    _Alignas(SPOOL_PAGE) char data[]; // the journal, and then the chunks
};

// The parts of a spool of `size` bytes. The journal has a third.
static inline size_t spool_journal_limit(size_t size)
{
    return size / 3 / SPOOL_PAGE * SPOOL_PAGE;
}

static inline uint32_t spool_chunk_limit(size_t size)
{
    size_t count =
        (size - sizeof(struct spool) - spool_journal_limit(size)) / (CHUNK_WORDS * sizeof(uint16_t));
    return count < CHUNK_LIMIT ? (uint32_t)count : CHUNK_LIMIT;
}

static inline uint16_t *spool_chunk(const struct spool *spool, size_t size, size_t index)
{
    return (uint16_t *)(spool->data + spool_journal_limit(size)) + index * CHUNK_WORDS;
}

// An event in the journal is its kind as one byte, a 32-bit number, a 64-bit address, and two zero-ended
// strings. A change to the graph is a batch that starts with one of the first three kinds.
enum event_kind {
    EVENT_START_MODULE,    // file path
    EVENT_LATE_MODULE,     // file path; the number is the first chunk that follows it
    EVENT_ADDITION,        // a class or method made by the program; the number is as above
    EVENT_CLASS,           // name, superclass or ""
    EVENT_CATEGORY,        // name, class
    EVENT_INSTANCE_METHOD, // these three belong to the last class or category; a method has its list's
                           // address
    EVENT_CLASS_METHOD,
    EVENT_PROTOCOL,
    EVENT_REFERENCE, // selector
    // Receiver, implementer or "" if forwarded. The number is 1 for a class receiver, and the address is that
    // of the list that holds the method.
    EVENT_MESSAGE,
    EVENT_CALL,    // the number is a message's, from 1, and the address is in the code that sent it
    EVENT_SELECTOR // of the oldest message that has none yet
};

enum {
    EVENT_HEADER_SIZE = 1 + sizeof(uint32_t) + sizeof(uint64_t)
};
