// rbx counts up to 0, r12 holds the calls, r13 the sum, r14 and r15 the ends of the messages and the sites,
// and rbp the address of the version.
#include "sites/instructions.h"

#ifdef __x86_64__

#include <dispatchbench/sites.h>
#include <string.h>

const size_t instruction_reach = INT32_MAX;

// rdi, rsi, rdx, rcx and rax.
static const uint8_t numbers[] = {[RECEIVER] = 7, [SELECTOR] = 6, [CLASS] = 2, [ENTRY] = 1, [METHOD] = 0};

static void put(struct cursor *code, const void *bytes, size_t count)
{
    memcpy(code->at, bytes, count);
    code->at += count;
}

#define PUT(...) put(code, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static void put_word(struct cursor *code, uint32_t word)
{
    put(code, &word, sizeof word);
}

// These two end an instruction.
static void put_distance(struct cursor *code, const void *target)
{
    put_word(code, (uint32_t)((uintptr_t)target - (uintptr_t)code->at - 4));
}

static void put_short_distance(struct cursor *code, const char *target)
{
    PUT((uint8_t)((uintptr_t)target - (uintptr_t)code->at - 1));
}

void emit_enter(struct cursor *code)
{
    PUT(0x53, 0x55, 0x41, 0x54, 0x41, 0x55, 0x41, 0x56, 0x41, 0x57); // push rbx, rbp and r12 to r15
    PUT(0x50);                                                       // push rax, to align the stack
    PUT(0x49, 0x89, 0xff);                                           // mov r15, rdi
    PUT(0x49, 0x89, 0xf6);                                           // mov r14, rsi
    PUT(0x48, 0x89, 0xd3);                                           // mov rbx, rdx
    PUT(0x49, 0x89, 0xcc);                                           // mov r12, rcx
    PUT(0x4c, 0x89, 0xc5);                                           // mov rbp, r8
    PUT(0x45, 0x31, 0xed);                                           // xor r13d, r13d
}

void emit_leave(struct cursor *code)
{
    PUT(0x4c, 0x89, 0xe8);                                                 // mov rax, r13
    PUT(0x59, 0x41, 0x5f, 0x41, 0x5e, 0x41, 0x5d, 0x41, 0x5c, 0x5d, 0x5b); // pop rcx, r15 to r12, rbp and rbx
    PUT(0xc3);                                                             // ret
}

void emit_load_arguments(struct cursor *code)
{
    PUT(0x41, 0x8b, 0x34, 0x9e);       // mov esi, [r14 + 4 rbx]
    PUT(0x01, 0xf6);                   // add esi, esi
    PUT(0x49, 0x8b, 0x3c, 0xf4);       // mov rdi, [r12 + 8 rsi]
    PUT(0x49, 0x8b, 0x74, 0xf4, 0x08); // mov rsi, [r12 + 8 rsi + 8]
}

void emit_add_result(struct cursor *code)
{
    PUT(0x49, 0x01, 0xc5); // add r13, rax
}

void emit_advance_or_branch(struct cursor *code, const char *at_end)
{
    PUT(0x48, 0xff, 0xc3); // inc rbx
    PUT(0x0f, 0x84);       // jz
    put_distance(code, at_end);
}

void emit_load_site(struct cursor *code)
{
    PUT(0x41, 0x8b, 0x04, 0x9f); // mov eax, [r15 + 4 rbx]
}

void emit_branch_if_site(struct cursor *code, uint32_t site, const char *target)
{
    PUT(0x3d); // cmp eax, site
    put_word(code, site);
    PUT(0x0f, 0x84); // je
    put_distance(code, target);
}

void emit_jump_by_site(struct cursor *code, char *const *table)
{
    emit_address(code, ENTRY, table);
    PUT(0xff, 0x24, 0xc1); // jmp [rcx + 8 rax]
}

void emit_call(struct cursor *code, const char *target)
{
    PUT(0xe8);
    put_distance(code, target);
}

void emit_call_register(struct cursor *code, enum place target)
{
    PUT(0xff, 0xd0 | numbers[target]);
}

void emit_take_method(struct cursor *code)
{
    (void)code; // a result is in rax already
}

void emit_jump_through(struct cursor *code, const void *pointer)
{
    PUT(0xff, 0x25); // jmp [rip + distance]
    put_distance(code, pointer);
}

void emit_address(struct cursor *code, enum place to, const void *address)
{
    PUT(0x48, 0x8d, (uint8_t)(numbers[to] << 3 | 5)); // lea to, [rip + distance]
    put_distance(code, address);
}

void emit_load_class(struct cursor *code)
{
    PUT(0x48, 0x8b, 0x17); // mov rdx, [rdi]
}

void emit_load_entry(struct cursor *code, const void *slot)
{
    PUT(0x48, 0x8b, 0x0d); // mov rcx, [rip + distance]
    put_distance(code, slot);
}

void emit_load_hashed_entry(struct cursor *code, const void *slots)
{
    PUT(0x69, 0xc2); // imul eax, edx, factor
    put_word(code, DB_SITE_HASH_FACTOR);
    PUT(0xc1, 0xe8, 32 - DB_SITE_SLOT_BITS); // shr eax
    emit_address(code, ENTRY, slots);
    PUT(0x48, 0x8b, 0x0c, 0xc1); // mov rcx, [rcx + 8 rax]
}

void emit_load_method(struct cursor *code)
{
    PUT(0x48, 0x8b, 0x41, offsetof(struct db_site_entry, imp)); // mov rax, [rcx + offset]
}

void emit_branch_if_nil(struct cursor *code, const char *nearby)
{
    PUT(0x48, 0x85, 0xff, 0x74); // test rdi, rdi; jz
    put_short_distance(code, nearby);
}

void emit_branch_if_other_class(struct cursor *code, const char *nearby)
{
    PUT(0x48, 0x3b, 0x11, 0x75); // cmp rdx, [rcx]; jne
    put_short_distance(code, nearby);
}

void emit_branch_if_outdated(struct cursor *code, const char *nearby)
{
    PUT(0x48, 0x8b, 0x45, 0x00);                                               // mov rax, [rbp]
    PUT(0x48, 0x3b, 0x41, offsetof(struct db_versioned_entry, version), 0x75); // cmp rax, [rcx + offset]; jne
    put_short_distance(code, nearby);
}

void emit_jump(struct cursor *code, const char *nearby)
{
    PUT(0xeb);
    put_short_distance(code, nearby);
}

#endif
