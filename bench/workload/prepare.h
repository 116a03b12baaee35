// Gets a workload ready to be replayed.
#pragma once

#include "workload/workload.h"

// What became of the trace. Every count but the lines is of sends. Unless the trace is made up, the first
// five add up to the sends that it had.
struct preparation {
    uint64_t agreed;        // the graph chooses the method that the real runtime chose; for a log, its class
    uint64_t differed;      // it chooses another, or none
    uint64_t forwarded;     // neither finds a method
    uint64_t unknown;       // it would differ, but a placeholder class may hold the method
    uint64_t unknown_class; // left out: the receiver is not in the graph
    uint64_t unanswered;    // left out: the graph has no such method, even with every image loaded
    uint64_t skipped_lines; // of the log: neither blank nor a whole send
    uint64_t first_skipped_line;
    char first_skipped_text[64];
    uint32_t observer_classes; // NSKVONotifying_ subclasses added from the log
    bool built_from_log;
    bool made_up_references;
    char digest[17]; // of the graph and the trace as prepared, in hexadecimal
};

// Opens the workload and gives it the sends of `log_path`, else its own, else a seeded made-up trace.
// Either may be NULL: with only a log, the classes are built from it; with neither, it is "textedit".
// Afterwards there is at least one send, some image refers to every selector sent, and `messages` are
// distinct by receiver, side and selector, in order of first use, and all answered once every image is
// loaded. Every send has a site.
struct workload *workload_prepare(const char *name_or_path, const char *log_path, uint64_t seed,
                                  struct preparation *preparation, GError **error);

// The same in place, for a workload that is already open. `source` names it in errors, and `preparation`
// starts zeroed.
bool workload_prepare_opened(struct workload *workload, const char *source, const char *log_path,
                             uint64_t seed, struct preparation *preparation, GError **error);

// A few lines for the terminal, each ended by a newline: the workload's size, how many sends agreed, what
// was skipped or left out, and what is made up or unknown. The user's text in them is already printable.
char *preparation_describe(const struct workload *workload, const struct preparation *preparation);

// Counts the sends that agree with the real runtime's choice, each late image arriving at its place.
void workload_count_agreement(const struct workload *workload, struct preparation *preparation);

// Equal for workloads that would be replayed alike, whatever their names and however they were saved.
uint64_t workload_digest(const struct workload *workload);
