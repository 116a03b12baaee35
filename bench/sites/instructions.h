// The few instructions that site code is written in. x86_64.c and aarch64.c each encode them, and the one for
// this machine is compiled. An instruction's size never depends on the addresses in it.
//
// The code keeps the stream, its place in it, the table of calls and the sum in registers that calls
// preserve.
#pragma once

#include <stddef.h>
#include <stdint.h>

// How far a call, a jump or an address may lie from its instruction.
extern const size_t instruction_reach;

// Where the next instruction goes.
struct cursor {
    char *at;
};

// Registers that calls do not preserve.
enum place {
    RECEIVER, // the first argument
    SELECTOR, // the second
    CLASS,
    ENTRY,
    METHOD
};

// The code is this function, whose stream is given by its ends. It returns the sum of the sends' results.
typedef uintptr_t site_function(const uint32_t *sites_end, const uint32_t *messages_end,
                                ptrdiff_t minus_count, const void *calls, const void *version);
void emit_enter(struct cursor *code);
void emit_leave(struct cursor *code);

// Following the stream.
void emit_load_arguments(
    struct cursor *code); // the present send's, into RECEIVER and SELECTOR; spares METHOD
void emit_add_result(struct cursor *code);
void emit_advance_or_branch(struct cursor *code, const char *at_end);
void emit_load_site(struct cursor *code); // the present send's, for the next two
void emit_branch_if_site(struct cursor *code, uint32_t site, const char *target);
void emit_jump_by_site(struct cursor *code, char *const *table);

// Calls and jumps.
void emit_call(struct cursor *code, const char *target);
void emit_call_register(struct cursor *code, enum place target);
void emit_take_method(struct cursor *code); // the last call's result, into METHOD
void emit_jump_through(struct cursor *code, const void *pointer);

// Site caches. The loads that can race acquire. Each `nearby` is within the same site's code.
void emit_address(struct cursor *code, enum place to, const void *address);
void emit_load_class(struct cursor *code);                           // RECEIVER's, into CLASS
void emit_load_entry(struct cursor *code, const void *slot);         // into ENTRY
void emit_load_hashed_entry(struct cursor *code, const void *slots); // the same, from CLASS's slot
void emit_load_method(struct cursor *code);                          // ENTRY's, into METHOD
void emit_branch_if_nil(struct cursor *code, const char *nearby);
void emit_branch_if_other_class(struct cursor *code, const char *nearby);
void emit_branch_if_outdated(struct cursor *code, const char *nearby);
void emit_jump(struct cursor *code, const char *nearby);
